"""How far the compositor's clients are behind, as the kernel sees it.

A compositor disconnects an app whose socket is full, so input must not outrun its reader. GTK
ends if the other direction is full, and sends an input method up to 4 kB of its text for each key.
"""

import os
import socket
import struct
import time
from typing import NamedTuple

from deskbrid import waiting
from deskbrid.backends.wayland.seat import Seat
from deskbrid.host.descriptors import sockets_of
from deskbrid.protocol.errors import timed_out

_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _DUMP = 4, 20, 0x301
_ESTABLISHED = 1 << 1
_SHOW_NAME_PEER_AND_QUEUES = 0x15
_NAME, _PEER, _QUEUES = 0, 2, 4
_MESSAGE, _ATTRIBUTE = struct.Struct("=IH14xI8x"), struct.Struct("=HH")
_REQUEST = struct.pack(
    "=IHHIIBBHIIIQ",
    *(40, _SOCK_DIAG_BY_FAMILY, _DUMP, 0, 0),
    *(socket.AF_UNIX, 0, 0, _ESTABLISHED, 0, _SHOW_NAME_PEER_AND_QUEUES, 0),
)
# About half of a socket's buffer.
_DANGEROUS_BYTES = 100_000
_UNCHECKED_KILOBYTES = 32
# Every app hears of a new keymap or copy. One that gets more is taking keys, as a launcher may.
_NEWS_BYTES = 8000
_RECHECK_SECONDS, _OVERDUE_SECONDS = 0.001, 0.02


class _Queue(NamedTuple):
    #: What the app has sent, and the compositor has yet to read.
    unheard: int
    unread: int
    #: The inode of the app's own end.
    peer: int


class AppQueues:
    """The app that gets the keys is told from the others by its queue having grown."""

    def __init__(self, socket_path: str, seat: Seat | None = None) -> None:
        self._path, self.seat = os.fsencode(socket_path), seat
        self._before: dict[int, int] = {}
        self._growing: set[int] = set()

    def can_be_seen(self) -> bool:
        return bool(self._before or _queues(self._path))

    def begin(self) -> None:
        """What apps have left unread so far is no sign that one is behind."""
        self._before = {app: queue.unread for app, queue in _queues(self._path).items()}

    def focus_moved(self) -> None:
        self._growing = set()

    def before_keys(self) -> None:
        self.begin()
        if any(self._before.get(app, 0) > _DANGEROUS_BYTES for app in self._growing):
            raise timed_out("An app stopped reading its keys, and more would end it.")

    def wait_until_read(self, deadline: float) -> bool:
        steps, started = waiting.steps(deadline), time.monotonic()
        bystanders: set[int] | None = None
        while True:
            queues = _queues(self._path)
            growth = {app: each.unread - self._before.get(app, 0) for app, each in queues.items()}
            self._growing = {app for app, size in growth.items() if size > 0}
            waited = time.monotonic() - started
            if self._growing and bystanders is None and waited > _OVERDUE_SECONDS:
                bystanders = self._unfocused(queues)
            is_behind = any(each.unheard > _NEWS_BYTES for each in queues.values()) or any(
                app not in (bystanders or ()) or growth[app] > _NEWS_BYTES for app in self._growing
            )
            if not is_behind or next(steps, None) is None:
                return not is_behind
            # Looking often would take the processor from an app that is already slow.
            time.sleep(min(_RECHECK_SECONDS + waited / 10, _OVERDUE_SECONDS))

    def _unfocused(self, queues: dict[int, _Queue]) -> set[int]:
        """Empty if there is no telling. Xwayland's own connection is not among them."""
        if not self.seat:
            return set()
        focus = self.seat.focus()
        own = sockets_of(focus.pid)
        others = {app for app, queue in queues.items() if queue.peer not in own}
        return others if focus.is_xwayland or len(others) < len(queues) else set()


class PointerPace:
    """Looks only now and then, until some app's socket is nearly full."""

    def __init__(self, socket_path: str) -> None:
        self._path = os.fsencode(socket_path)
        self._unchecked = 0
        self._sizes: dict[int, int] = {}

    def before_events(self, kilobytes: int = 1) -> None:
        """The kernel charges about a kilobyte for the smallest write."""
        self._unchecked += kilobytes
        if self._unchecked < _UNCHECKED_KILOBYTES and not self._sizes:
            return
        before, self._sizes, self._unchecked = self._sizes, self._nearly_full(), 0
        fed = {app for app, size in self._sizes.items() if size > before.get(app, size)}
        if fed and not waiting.wait_until(
            lambda: fed.isdisjoint(self._nearly_full()), waiting.deadline()
        ):
            raise timed_out("The app under the pointer stopped reading, and more would end it.")

    def _nearly_full(self) -> dict[int, int]:
        queues = _queues(self._path).items()
        return {app: queue.unread for app, queue in queues if queue.unread > _DANGEROUS_BYTES}


def client_sockets(socket_path: str) -> set[int]:
    """The inodes of the clients' own ends."""
    return {queue.peer for queue in _queues(os.fsencode(socket_path)).values()}


def _queues(path: bytes) -> dict[int, _Queue]:
    """By inode, for each connection accepted on `path`. Empty if none can be seen."""
    backlog: dict[int, _Queue] = {}
    try:
        with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
            kernel.send(_REQUEST)
            while True:
                data, start = kernel.recv(1 << 16), 0
                while start < len(data):
                    if struct.unpack_from("=4xH", data, start)[0] != _SOCK_DIAG_BY_FAMILY:
                        return backlog
                    length, _, inode = _MESSAGE.unpack_from(data, start)
                    message, start = data[start : start + length], start + (length + 3 & ~3)
                    if (
                        path in message
                        and (found := _attributes(message))[_NAME].rstrip(b"\0") == path
                    ):
                        sizes = struct.unpack("=II", found[_QUEUES])
                        backlog[inode] = _Queue(*sizes, *struct.unpack("=I", found[_PEER]))
    except OSError:
        return {}


def _attributes(message: bytes) -> dict[int, bytes]:
    found, start = {_NAME: b"", _PEER: bytes(4)}, _MESSAGE.size
    while start < len(message):
        length, kind = _ATTRIBUTE.unpack_from(message, start)
        found[kind] = message[start + _ATTRIBUTE.size : start + length]
        start += length + 3 & ~3
    return found
