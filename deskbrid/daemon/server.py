"""The Unix socket, and a thread for each of its connections."""

import contextlib
import errno
import fcntl
import os
import select
import signal
import socket
import socketserver
import stat
import threading
from collections.abc import Callable, Iterable
from typing import Any

from deskbrid import waiting
from deskbrid.control.events import Subscriber
from deskbrid.daemon.dispatch import Dispatcher
from deskbrid.daemon.framing import Requests
from deskbrid.daemon.supervision import is_held_by_systemd
from deskbrid.host.files import os_failure
from deskbrid.link import peer_is_trusted, peer_of
from deskbrid.protocol import limits
from deskbrid.protocol.errors import BackendError, DeskbridError, InvalidParams, PermissionDenied
from deskbrid.services import Services

_STOP_THE_UNIT = " To take its place, run: systemctl --user stop deskbrid.socket"
_CROWD, _QUIET_SECONDS = 16, 2


class _Connection(socketserver.BaseRequestHandler):
    server: "Server"
    request: socket.socket

    def handle(self) -> None:
        self._writing = threading.Lock()
        self._requests = Requests(self.request)
        services = self.server.dispatcher.admit(peer_of(self.request)[0])
        self._subscriber = subscriber = services[Subscriber]
        # With no events asked for, poll reports only a full close, not the end of input.
        self._hangup = select.poll()
        self._hangup.register(self.request, 0)
        sender = None
        try:
            while self._answer_next(services):
                subscriber.resume()
                if (subscriber.wanted or subscriber.expects_more) and not sender:
                    sender = threading.Thread(target=self._send_events, name="events", daemon=True)
                    sender.start()
            if subscriber.wanted:
                self._hangup.poll()
        except OSError:
            pass
        finally:
            services.stop()
            if sender:
                with contextlib.suppress(OSError):
                    self.request.shutdown(socket.SHUT_RDWR)
                sender.join()

    def _answer_next(self, services: Services) -> bool:
        try:
            if not (line := self._requests.next()):
                return False
            size = len(line)
            reply = self.server.dispatcher.answer(line, services, self._interruption)
        except InvalidParams as too_long:
            size, reply = limits.REQUEST_BYTES, self.server.dispatcher.line(too_long)
        with self._writing:
            size += self._send(reply)
        if size > limits.MIB:
            self.server.memory_freed.poke()
        return True

    def _send(self, pieces: Iterable[bytes]) -> int:
        size = 0
        try:
            for piece in pieces:
                size += len(piece)
                self.request.sendall(piece)
        except OSError:
            pass  # A client that has stopped reading still gets the rest of its requests done.
        return size

    def _send_events(self) -> None:
        while self._subscriber.wait():
            with self._writing:
                self._send([self._subscriber.take()])

    def _interruption(self) -> DeskbridError | None:
        if self.server.is_stopping or self._hangup.poll(0):
            return BackendError(
                "The request was cut short: its client left or the daemon is stopping."
            )
        return None


def _return_free_memory() -> None:
    """glibc keeps what was freed: after 200 clients or a long line, more than is in use."""
    import ctypes

    if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
        trim(0)


class Server(socketserver.ThreadingUnixStreamServer):
    daemon_threads = True
    request_queue_size = limits.CONNECTIONS
    dispatcher: Dispatcher

    def __init__(self, place: str | socket.socket) -> None:
        """Claims a path, or borrows a listener. Connections wait in the backlog until `start`."""
        self.path: str = place if isinstance(place, str) else place.getsockname()
        self.is_stopping = False
        #: Asked when a client arrives and finds no other. If so, it is left for the next daemon.
        self.may_retire: Callable[[], bool] = lambda: False
        self._open: set[socket.socket] = set()
        self.memory_freed = waiting.Lull(_QUIET_SECONDS, _return_free_memory)
        self._inode: int | None = None
        super().__init__(self.path, _Connection, bind_and_activate=False)
        if not isinstance(place, str):
            self.socket.close()
            self.socket = place
            return
        try:
            self._claim()
        except OSError as error:
            raise os_failure(f"listen on {place}", error) from None

    def _claim(self) -> None:
        folder = os.path.dirname(self.path)
        os.makedirs(folder, 0o700, exist_ok=True)
        turn = os.open(folder, os.O_RDONLY)
        try:
            # Of two daemons that start together, one must see the other listening.
            fcntl.flock(turn, fcntl.LOCK_EX)
            self._remove_if_stale()
            os.fchmod(self.socket.fileno(), 0o600)
            self.server_bind()
            self.server_activate()
            self._inode = os.lstat(self.path).st_ino
        finally:
            os.close(turn)

    def _remove_if_stale(self) -> None:
        if not os.path.lexists(self.path):
            return
        if not stat.S_ISSOCK(os.lstat(self.path).st_mode):
            raise InvalidParams(f"{self.path} exists and is not a socket. Choose another path.")
        with socket.socket(socket.AF_UNIX) as probe:
            probe.setblocking(False)
            if (outcome := probe.connect_ex(self.path)) in (0, errno.EAGAIN):
                raise DeskbridError(
                    f"A daemon is already running on {self.path}. "
                    "To run another beside it, give it its own socket with --socket."
                    + (_STOP_THE_UNIT if not outcome and is_held_by_systemd(probe) else "")
                )
        if outcome != errno.ECONNREFUSED:
            raise OSError(outcome, os.strerror(outcome))
        os.unlink(self.path)

    def start(self, dispatcher: Dispatcher) -> None:
        self.dispatcher = dispatcher
        # With no poll interval, a daemon at rest never wakes.
        threading.Thread(
            target=self.serve_forever, args=(None,), name="accept", daemon=True
        ).start()

    def stop(self) -> None:
        self.is_stopping = True
        with contextlib.suppress(OSError):
            if os.lstat(self.path).st_ino == self._inode:
                os.unlink(self.path)

    def get_request(self) -> tuple[socket.socket, Any]:
        if not self._open and self.may_retire():
            self.is_stopping = True
            signal.raise_signal(signal.SIGTERM)
        if self.is_stopping:
            # A borrowed socket outlives us, and so do the connections that we leave in it.
            threading.Event().wait()
        return super().get_request()

    def verify_request(self, request: Any, client_address: Any) -> bool:
        error: DeskbridError
        if not peer_is_trusted(request):
            error = PermissionDenied("This daemon serves only the user who started it.")
            self.dispatcher.record_stranger(peer_of(request)[0])
        elif len(self._open) < limits.CONNECTIONS:
            self._open.add(request)
            return True
        else:
            error = InvalidParams(
                f"The daemon has its limit of {limits.CONNECTIONS} connections. Close some.",
                limit="connections",
                value=limits.CONNECTIONS,
            )
        with contextlib.suppress(OSError):
            request.send(b"".join(self.dispatcher.line(error)))
        return False

    def shutdown_request(self, request: Any) -> None:
        self._open.discard(request)
        if len(self._open) >= _CROWD:
            self.memory_freed.poke()
        super().shutdown_request(request)
