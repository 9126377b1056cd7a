"""The pseudo-terminal itself, and typing into it."""

import contextlib
import fcntl
import os
import re
import select
import signal
import subprocess
import termios
import threading
from collections.abc import Mapping, Sequence

from deskbrid import waiting
from deskbrid.host import programs
from deskbrid.host.files import os_failure
from deskbrid.protocol.errors import BackendError, InvalidParams, timed_out

#: The kernel drops the rest of a longer line while it, and not the program, edits lines.
LINE_BYTES = 4095

_IUTF8 = 0o40000
_INPUT_FLAGS, _LOCAL_FLAGS = 0, 3
_CHUNK = 1 << 14
# Enter, Ctrl+C, Ctrl+D and Ctrl+U.
_LINE_ENDS = re.compile(rb"[\n\r\x03\x04\x15]")
_MODE_PATIENCE = 0.5
_RECHECK_MS = 50
# These describe the terminal that the daemon was started in.
_OTHER_TERMINAL = ("COLUMNS", "LINES", "TERMCAP", "TMUX", "TMUX_PANE", "STY", "TERM_PROGRAM")


class Device:
    def __init__(self, rows: int, cols: int) -> None:
        try:
            # With the program's end held open too, ours never reports a hang-up.
            self.descriptor, self._program_end = os.openpty()
        except OSError as error:
            raise os_failure("open a terminal", error) from None
        os.set_blocking(self.descriptor, False)
        settings = termios.tcgetattr(self.descriptor)
        settings[_INPUT_FLAGS] |= _IUTF8
        termios.tcsetattr(self.descriptor, termios.TCSANOW, settings)
        # A descriptor's number is reused as soon as it is closed.
        self._while_open, self._is_open = threading.Lock(), True
        self._typing = threading.Lock()
        self._line_length = 0
        self.resize(rows, cols)

    def start(
        self, command: Sequence[str], environment: Mapping[str, str], cwd: str | None
    ) -> "subprocess.Popen[bytes]":
        inherited = {k: v for k, v in programs.inherited().items() if k not in _OTHER_TERMINAL}
        return programs.start(
            command,
            {**inherited, "TERM": "xterm-256color", **environment},
            cwd,
            stream=self._program_end,
            prepare=_take_terminal,
        )

    def receive(self) -> bytes:
        """What is ready. Only for the thread that will close the device."""
        try:
            return os.read(self.descriptor, _CHUNK)
        except BlockingIOError:
            return b""

    def resize(self, rows: int, cols: int) -> None:
        with self._while_open:
            self._check_open()
            termios.tcsetwinsize(self.descriptor, (rows, cols))

    def answer(self, reply: bytes) -> None:
        """A program that has left its input full is not waiting for this."""
        with contextlib.suppress(BackendError):
            self._offer(reply)

    def type(self, data: bytes) -> None:
        """Blocks while the program keeps reading. An error says how much went in."""
        with waiting.holding(
            self._typing,
            waiting.deadline(),
            lambda: timed_out("Another write to this terminal is still going on.", bytes_written=0),
        ):
            self._refuse_long_line(data)
            self._send(data)

    def close(self) -> None:
        with self._while_open:
            self._is_open = False
            os.close(self.descriptor)
            os.close(self._program_end)

    def _refuse_long_line(self, data: bytes) -> None:
        if self._line_length + len(data) <= LINE_BYTES:
            return
        first, *others = map(len, _LINE_ENDS.split(data))
        # A shell that is starting, or finishing a command, is about to take over.
        if max([self._line_length + first, *others]) > LINE_BYTES and not waiting.wait_until(
            lambda: not self._is_canonical(), waiting.briefly(_MODE_PATIENCE)
        ):
            raise InvalidParams(
                f"The program reads whole lines, which have a limit of {LINE_BYTES} bytes, so "
                "nothing was written. Send shorter lines, or put the text in a file.",
                limit="terminal_line_bytes",
                value=LINE_BYTES,
            )

    def _send(self, data: bytes) -> None:
        written, until = 0, waiting.deadline()
        room = select.poll()
        room.register(self.descriptor, select.POLLOUT)
        try:
            while written < len(data):
                if count := self._offer(data[written : written + _CHUNK]):
                    *ended, line = _LINE_ENDS.split(data[written : written + count])
                    self._line_length = len(line) + (0 if ended else self._line_length)
                    written, until = written + count, waiting.deadline()
                elif waiting.remaining(until):
                    waiting.checkpoint()
                    room.poll(_RECHECK_MS)
                else:
                    raise timed_out(
                        f"The program stopped reading after {written} of {len(data)} bytes. "
                        "Send the rest when it reads again."
                    )
        except BackendError as error:
            error.details["bytes_written"] = written
            raise

    def _is_canonical(self) -> bool:
        with self._while_open:
            self._check_open()
            return bool(termios.tcgetattr(self.descriptor)[_LOCAL_FLAGS] & termios.ICANON)

    def _offer(self, data: bytes) -> int:
        with self._while_open:
            self._check_open()
            try:
                return os.write(self.descriptor, data)
            except BlockingIOError:
                return 0

    def _check_open(self) -> None:
        if not self._is_open:
            raise BackendError("The terminal's program has ended. terminal.create starts another.")


def _take_terminal() -> None:
    """Runs in the child, between fork and exec."""
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    # A daemon started by nohup or in the background ignores these, and would pass that on.
    for number in (signal.SIGHUP, signal.SIGQUIT, signal.SIGTSTP, signal.SIGTTIN, signal.SIGTTOU):
        signal.signal(number, signal.SIG_DFL)
