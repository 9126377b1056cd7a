"""Running under a service manager: its socket, its readiness protocol and its journal."""

import contextlib
import logging
import os
import socket
from collections.abc import Iterator

from deskbrid import locations
from deskbrid.environments import about
from deskbrid.link import peer_of
from deskbrid.protocol import codec
from deskbrid.protocol.errors import DeskbridError, InvalidParams
from deskbrid.protocol.request import reply

_FIRST_DESCRIPTOR = 3
_PRIORITIES = {"DEBUG": 7, "INFO": 6, "WARNING": 4, "ERROR": 3, "CRITICAL": 2}


class Supervisor:
    """Takes the manager's variables out of the environment, so that no child acts on them."""

    def __init__(self) -> None:
        self._notify_address = os.environ.pop("NOTIFY_SOCKET", "")
        #: The socket that the manager listens on for us, if it does.
        self.listener = _inherited_listener()
        self._installation = _installation()

    def notify(self, state: str) -> None:
        if address := self._notify_address:
            address = f"\0{address[1:]}" if address.startswith("@") else address
            sender = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
            with sender, contextlib.suppress(OSError):
                sender.sendto(state.encode(), address)

    def has_successor(self) -> bool:
        """Whether the manager would start newer code, if we ended now."""
        return bool(self.listener) and _installation() not in (self._installation, None)

    @contextlib.contextmanager
    def reporting_failure(self) -> Iterator[None]:
        """Give the error to the clients that wait. Unanswered, they would start us for ever."""
        try:
            yield
        except DeskbridError as error:
            if self.listener:
                _answer_all(self.listener, codec.encode(reply(error, None, "start")))
            raise


def _inherited_listener() -> socket.socket | None:
    pid, count, _ = (os.environ.pop(f"LISTEN_{name}", "") for name in ("PID", "FDS", "FDNAMES"))
    if pid != str(os.getpid()):
        return None
    with contextlib.suppress(OSError):
        listener = socket.socket(fileno=_FIRST_DESCRIPTOR)
        listener.set_inheritable(False)
        is_listening = listener.getsockopt(socket.SOL_SOCKET, socket.SO_ACCEPTCONN)
        is_path = isinstance(listener.getsockname(), str)
        if count == "1" and is_listening and is_path and listener.type == socket.SOCK_STREAM:
            return listener
    raise InvalidParams(
        "The service manager must pass one listening Unix socket. "
        "Give the socket unit one ListenStream=PATH, and leave Accept= off."
    )


def is_held_by_systemd(connection: socket.socket) -> bool:
    return about(peer_of(connection)[0], "comm") == "systemd\n"


def _answer_all(listener: socket.socket, line: bytes) -> None:
    listener.setblocking(False)
    with contextlib.suppress(BlockingIOError):
        while True:
            with listener.accept()[0] as connection, contextlib.suppress(OSError):
                connection.settimeout(1)
                connection.send(line)
                # Closing with its request unread would look like a crash to the client.
                connection.recv(1 << 16)
    listener.setblocking(True)


def _installation() -> tuple[int, int] | None:
    try:
        status = os.stat(locations.__file__)
    except OSError:
        return None
    return status.st_ino, status.st_ctime_ns


class _ForJournal(logging.Formatter):
    """The journal adds the time, and reads each line's priority from its prefix."""

    def format(self, record: logging.LogRecord) -> str:
        prefix = f"<{_PRIORITIES[record.levelname]}>"
        return prefix + super().format(record).replace("\n", f"\n{prefix}")


def log_to_standard_error(level: str) -> None:
    handler, stream = logging.StreamHandler(), os.fstat(2)
    # The variable alone may be left over from a terminal that is itself a service.
    if os.environ.get("JOURNAL_STREAM") == f"{stream.st_dev}:{stream.st_ino}":
        handler.setFormatter(_ForJournal())
    logging.basicConfig(
        level=level.upper(), format="%(asctime)s %(levelname)s %(message)s", handlers=[handler]
    )
    logging.getLogger("PIL").setLevel(logging.INFO)
