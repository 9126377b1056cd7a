"""Cutting a client's bytes into requests."""

import codecs
import select
import socket
from collections.abc import Iterator

from deskbrid.protocol import limits
from deskbrid.protocol.errors import InvalidParams

_NEXT_LINE_MS = 500


class Requests:
    """One request a line. An indented object, as jq and documents print it, also counts as one."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._unread = bytearray()
        self._arrival = select.poll()
        self._arrival.register(connection, select.POLLIN)

    def __iter__(self) -> Iterator[bytes | InvalidParams]:
        while True:
            end = self._line_end(0)
            if end <= len(b"\xef\xbb\xbf{ \r\n") and self._peek(end) == b"{":
                end = self._object_end(end)
            if end > limits.REQUEST_BYTES + 1:
                yield InvalidParams(
                    f"The request is longer than the limit of {limits.REQUEST_BYTES >> 20} MiB.",
                    limit="request_bytes",
                    value=limits.REQUEST_BYTES,
                )
                self._skip_line(end)
            elif not end:
                return
            else:
                request = self._peek(end)
                del self._unread[:end]
                if request:
                    yield request

    def _peek(self, end: int) -> bytes:
        return bytes(self._unread[:end]).removeprefix(codecs.BOM_UTF8).strip()

    def _line_end(self, start: int) -> int:
        """Just past the next newline; or the end of what came, at EOF or beyond the limit."""
        while (newline := self._unread.find(b"\n", start)) < 0:
            start = len(self._unread)
            if start > limits.REQUEST_BYTES + 1 or not self._receive():
                return start
        return newline + 1

    def _object_end(self, end: int) -> int:
        """A lone brace that nothing continues is a bad line, and gets its answer soon."""
        while end <= limits.REQUEST_BYTES:
            if end == len(self._unread) and not (
                self._arrival.poll(_NEXT_LINE_MS) and self._receive()
            ):
                break
            first = self._unread[end]
            if first not in b' \t"}':
                break
            end = self._line_end(end)
            if first == ord("}"):
                break
        return end

    def _skip_line(self, end: int) -> None:
        while end:
            is_whole = self._unread[end - 1] == ord("\n")
            del self._unread[:end]
            end = 0 if is_whole else self._line_end(0)

    def _receive(self) -> bool:
        received = self._connection.recv(1 << 16)
        self._unread += received
        return bool(received)
