"""ydotoold's device. Its socket takes one `struct input_event` in each datagram."""

import contextlib
import fcntl
import os
import socket
import struct
import termios
import time
from collections.abc import Iterator, Sequence

from deskbrid import waiting
from deskbrid.backends.uinput import codes, nodes
from deskbrid.backends.uinput.outlet import Outlet
from deskbrid.protocol.errors import BackendError, timed_out

_SOCKET_NAME = ".ydotool_socket"
_RECHECK_SECONDS = 0.001


class Ydotool(Outlet):
    """Connects for each write, and so outlasts a restart of ydotoold."""

    mechanism = "ydotoold"

    def __init__(self, path: str) -> None:
        self._path = path

    def node(self) -> nodes.Node | None:
        found = [node for node in nodes.present() if node.name == nodes.YDOTOOL_NAME]
        return found[0] if len(found) == 1 else None

    def write(self, reports: Sequence[codes.Report]) -> None:
        # Releasing keys must still work when the request's time is up.
        until = waiting.deadline(at_least=1)
        try:
            with _connected(self._path) as line:
                line.settimeout(waiting.remaining(until))
                # Once it has taken the empty report, it has passed on all before it.
                for event in codes.encode([*reports, ()]):
                    line.send(event)
                while _unread_bytes(line):
                    if not waiting.remaining(until):
                        raise TimeoutError
                    time.sleep(_RECHECK_SECONDS)
        except TimeoutError:
            raise timed_out("ydotoold has stopped reading its socket. Restart it.") from None
        except OSError as error:
            raise BackendError(
                f"Cannot reach ydotoold at {self._path}: {error.strerror}. Start it again."
            ) from None

    def close(self) -> None:
        """The device is ydotoold's, and stays."""


def find_ydotool() -> Ydotool | None:
    for path in _socket_paths():
        with contextlib.suppress(OSError), _connected(path):
            return Ydotool(path)
    return None


def _socket_paths() -> Iterator[str]:
    if named := os.environ.get("YDOTOOL_SOCKET"):
        yield named
        return
    for folder in filter(None, (os.environ.get("XDG_RUNTIME_DIR"), "/tmp")):
        yield os.path.join(folder, _SOCKET_NAME)


@contextlib.contextmanager
def _connected(path: str) -> Iterator[socket.socket]:
    # Anyone can put a socket in /tmp, and would learn all that is typed.
    if path != os.environ.get("YDOTOOL_SOCKET") and os.lstat(path).st_uid not in (0, os.getuid()):
        raise PermissionError(0, "The socket is another user's")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as line:
        line.connect(path)
        yield line


def _unread_bytes(line: socket.socket) -> int:
    return int(struct.unpack("i", fcntl.ioctl(line, termios.TIOCOUTQ, bytes(4)))[0])
