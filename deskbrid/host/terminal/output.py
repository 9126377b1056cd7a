"""The newest output of a terminal, and places in it. Callers do the locking."""

import bisect
from dataclasses import dataclass

from deskbrid.host.terminal import text
from deskbrid.protocol import limits

KEPT_BYTES = limits.MIB


class Output:
    """Positions count every byte that the program has printed."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self.start = self.end = 0
        self.is_complete = False

    def append(self, data: bytes) -> None:
        self._kept += data
        self.end += len(data)
        if len(self._kept) > KEPT_BYTES:
            excess = text.next_boundary(self._kept, len(self._kept) - KEPT_BYTES)
            del self._kept[:excess]
            self.start += excess

    def since(self, position: int) -> bytearray:
        """What is kept from there on, in whole characters and escape sequences."""
        data = self._kept[max(0, position - self.start) :]
        if not self.is_complete:
            del data[text.whole_length(data) :]
        return data


@dataclass
class Cursor:
    """One consumer's place in the output."""

    output: Output
    position: int = 0
    context: str = text.LINE_START

    def skip_lost(self) -> int:
        """Move up to what is still kept, and say how many bytes were missed."""
        lost = max(0, self.output.start - self.position)
        self.position += lost
        return lost

    def peek(self) -> bytearray:
        self.skip_lost()
        return self.output.since(self.position)

    def preview(self, data: bytearray, *, raw: bool) -> str:
        return data.decode(errors="replace") if raw else text.plain(data, self.context)[0]

    def consume(self, data: bytearray, *, raw: bool = False) -> str:
        """Move past the start of what `peek` gave."""
        self.position += len(data)
        plain, self.context = text.plain(data, self.context)
        return data.decode(errors="replace") if raw else plain


class Search:
    """Looks for a text in output as it comes, at each byte only once."""

    def __init__(self, cursor: Cursor, wanted: str, before: str, *, raw: bool) -> None:
        """`before` is text already read, in which a match may begin."""
        self._cursor, self._wanted, self._raw = cursor, wanted, raw
        self._before = self._overlap(before)

    def end_of_match(self) -> int | None:
        data = self._cursor.peek()
        start, context = self._cursor.position, self._cursor.context
        seen = self._before + self._cursor.consume(data, raw=self._raw)
        if self._wanted not in seen:
            self._before = self._overlap(seen)
            return None
        self._cursor.context = context

        def holds_match(length: int) -> bool:
            part = data[: text.whole_length(data[:length])]
            return self._wanted in self._before + self._cursor.preview(part, raw=self._raw)

        # Mostly the text stands in the output as it is, which saves bisecting.
        literal = (self._wanted if self._raw else self._wanted.replace("\n", "\r\n")).encode()
        length = data.find(literal) + len(literal)
        if not holds_match(length) or holds_match(length - 1):
            length = bisect.bisect_left(range(len(data)), True, key=holds_match)
        return start + length

    def _overlap(self, seen: str) -> str:
        return seen[max(0, len(seen) - len(self._wanted) + 1) :]


def at_most(data: bytearray, size: int) -> bytearray:
    """As much as fits, but never less than one character or escape sequence."""
    if len(data) <= size:
        return data
    return data[: text.whole_length(data[:size]) or text.next_boundary(data, 1)]
