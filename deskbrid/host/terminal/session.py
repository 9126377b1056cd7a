"""One terminal: its program from start to end, and those who read from it."""

import re
import select
import threading
from collections.abc import Mapping, Sequence
from dataclasses import replace
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

from deskbrid import waiting
from deskbrid.control.events import EventHub
from deskbrid.host import processes
from deskbrid.host.libraries import require_modules
from deskbrid.host.terminal.device import Device
from deskbrid.host.terminal.output import Cursor, Output, Search, at_most
from deskbrid.protocol import limits
from deskbrid.protocol.errors import NotSupported

if TYPE_CHECKING:
    from deskbrid.host.terminal.screen import Screen

# Where is the cursor, are you well, and what are you?
_QUERY = re.compile(rb"\x1b\[(?:[56]n|0?c)")
_QUERY_OVERLAP = 3
_QUIET_SECONDS, _GAP_SECONDS = 0.05, 0.002
_REST_PER_DRAWING = 10
_CHECKPOINT_SECONDS = 0.25
# More than the kernel can hold. A program that left the session could print for ever.
_LAST_READS = 512


class Reading(NamedTuple):
    text: str
    matched: bool
    dropped_bytes: int
    #: The program has ended, and nothing is left to read.
    closed: bool


class View(NamedTuple):
    lines: list[str]
    cursor: tuple[int, int, bool]
    matched: bool


class Terminal:
    def __init__(
        self,
        terminal_id: str,
        hub: EventHub,
        command: Sequence[str],
        environment: Mapping[str, str],
        cwd: str | None,
        size: tuple[int, int],
    ) -> None:
        self.id, self.command, self.size = terminal_id, list(command), size
        self.exit_code: int | None = None
        self._hub, self._output = hub, Output()
        self._unread, self._unrendered, self._unannounced = (Cursor(self._output) for _ in range(3))
        self._unmatched = ""
        # Whoever needs both takes _rendering first.
        self._rendering, self._changed = threading.Lock(), threading.Condition()
        self._screen: Screen | None = None
        self.device = Device(*size)
        try:
            self._process = self.device.start(command, environment, cwd)
            self._handle = processes.Handle(self._process.pid)
        except BaseException:
            self.device.close()
            raise
        self.pid = self._process.pid
        self._reaping = threading.Lock()
        self._thread = threading.Thread(target=self._run, name=terminal_id, daemon=True)
        self._thread.start()

    @property
    def unread_bytes(self) -> int:
        return self._output.end - max(self._unread.position, self._output.start)

    def read(
        self, size: int, until: float, wanted: str | None, *, raw: bool, takes: bool
    ) -> Reading:
        """Takes nothing before the wait is over, so a client that gives up loses nothing."""
        with self._changed:
            end = None
            if wanted:
                end = self._await_match(wanted, until, raw)
            else:
                self._await_lull(until, raw)
            unread = self._unread if takes else replace(self._unread)
            dropped = unread.skip_lost()
            size = size if end is None else min(size, end - unread.position)
            data = at_most(unread.peek(), size) if size > 0 else bytearray()
            text = unread.consume(data, raw=raw)
            matched = end is not None and unread.position >= end
            if takes:
                seen = self._unmatched + text if wanted and not matched else ""
                self._unmatched = seen[-limits.NAME_CHARACTERS :]
            is_all = self._output.is_complete and unread.position >= self._output.end
            return Reading(text, matched, dropped, is_all)

    def prints(self, wanted: str, until: float) -> bool:
        """Whether the text is in the unread output by then. Takes nothing."""
        with self._changed:
            return self._await_match(wanted, until, raw=False) is not None

    def view(self, until: float, wanted: str | None) -> View:
        while True:
            seen, is_last, began = self._output.end, self._output.is_complete, monotonic()
            with self._rendering:
                screen = self._render()
                lines, cursor = screen.lines(), screen.cursor()
            # Lines lose their last spaces, as in a prompt.
            shown = "\n".join(line.ljust(self.size[1]) for line in lines)
            matched = wanted is not None and (wanted in shown or wanted in "\n".join(lines))
            if matched or is_last or not wanted or not waiting.remaining(until):
                return View(lines, cursor, matched)
            # Drawing each piece of a flood would hold up the thread that takes it in.
            rest = min(_QUIET_SECONDS, _REST_PER_DRAWING * (monotonic() - began))
            with self._changed:
                self._await_output(seen, until)
                self._await_pause(_GAP_SECONDS, min(until, monotonic() + rest))

    def resize(self, rows: int, cols: int) -> None:
        with self._rendering:
            screen = self._render() if _can_render() else None
            self.device.resize(rows, cols)
            self.size = rows, cols
            if screen:
                screen.resize(rows, cols)

    def hang_up(self) -> None:
        """Blocks for up to a second, while its programs take their leave."""
        with self._reaping:
            # Until the leader is reaped, no other session can have its id.
            if self._process.returncode is None:
                processes.end_sessions({self.pid})

    def has_ended(self, until: float) -> bool:
        self._thread.join(waiting.remaining(until))
        return not self._thread.is_alive()

    def _await_output(self, seen: int, until: float) -> bool:
        """Whether more came in time."""
        while self._output.end == seen:
            if self._output.is_complete or not (left := waiting.remaining(until)):
                return False
            self._changed.wait(min(left, _CHECKPOINT_SECONDS))
            if waiting.remaining(until):
                waiting.checkpoint()
        return True

    def _await_pause(self, seconds: float, until: float) -> None:
        while waiting.remaining(until):
            if not self._await_output(self._output.end, min(until, monotonic() + seconds)):
                return

    def _await_match(self, wanted: str, until: float, raw: bool) -> int | None:
        origin, search = None, None
        while True:
            # Another client may have read meanwhile.
            if not search or origin != self._unread.position:
                origin = self._unread.position
                search = Search(replace(self._unread), wanted, self._unmatched, raw=raw)
            end = search.end_of_match()
            if end is not None or not waiting.remaining(until):
                return end
            if not self._await_output(self._output.end, until):
                return None

    def _await_lull(self, until: float, raw: bool) -> None:
        ahead = replace(self._unread)
        while waiting.remaining(until) and not ahead.consume(ahead.peek(), raw=raw):
            if not self._await_output(self._output.end, until):
                return
        self._await_pause(_QUIET_SECONDS, until)

    def _render(self) -> "Screen":
        from deskbrid.host.terminal.screen import Screen

        self._screen = self._screen or Screen(*self.size, self.device.answer)
        with self._changed:
            data = self._unrendered.peek()
            self._unrendered.position += len(data)
        self._screen.feed(data.decode(errors="replace"))
        return self._screen

    def _run(self) -> None:
        events = select.poll()
        for descriptor in (self.device.descriptor, self._handle.descriptor):
            events.register(descriptor, select.POLLIN)
        try:
            recent = b""
            while self._handle.descriptor not in dict(events.poll()):
                self._take_in(data := self.device.receive())
                recent = recent[-_QUERY_OVERLAP:] + data
                if b"\x1b" in recent and _QUERY.search(recent) and _can_render():
                    with self._rendering:
                        self._render()
        finally:
            self._finish()

    def _take_in(self, data: bytes) -> None:
        with self._changed:
            self._output.append(data)
            self._changed.notify_all()
        # No lock is needed: only this thread changes the output.
        if not self._hub.is_wanted("terminal.output"):
            self._unannounced.position = self._output.end
        elif text := self._unannounced.consume(self._unannounced.peek()):
            self._hub.publish("terminal.output", {"terminal_id": self.id, "output": text})

    def _finish(self) -> None:
        self.hang_up()
        for _ in range(_LAST_READS):
            if not (data := self.device.receive()):
                break
            self._take_in(data)
        self.device.close()
        self._handle.close()
        with self._reaping:
            exit_code = self._process.wait()
        with self._changed:
            self.exit_code, self._output.is_complete = exit_code, True
            self._changed.notify_all()
        self._hub.publish("terminal.exited", {"terminal_id": self.id, "exit_code": exit_code})


def _can_render() -> bool:
    try:
        require_modules("pyte")
    except NotSupported:
        return False
    return True
