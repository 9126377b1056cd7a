"""How far the compositor's clients are behind, as the kernel sees it.

A compositor disconnects an app whose socket is full, so keys must not outrun their reader.
"""

import os
import socket
import struct
import time

from deskbrid import waiting
from deskbrid.protocol.errors import timed_out

_NETLINK_SOCK_DIAG, _SOCK_DIAG_BY_FAMILY, _DUMP = 4, 20, 0x301
_ESTABLISHED = 1 << 1
_SHOW_NAME_AND_QUEUES = 0x11
_NAME, _QUEUES = 0, 4
_MESSAGE, _ATTRIBUTE = struct.Struct("=IH14xI8x"), struct.Struct("=HH")
_REQUEST = struct.pack(
    "=IHHIIBBHIIIQ",
    *(40, _SOCK_DIAG_BY_FAMILY, _DUMP, 0, 0),
    *(socket.AF_UNIX, 0, 0, _ESTABLISHED, 0, _SHOW_NAME_AND_QUEUES, 0),
)
# About half of a socket's buffer.
_DANGEROUS_BYTES = 100_000
_RECHECK_SECONDS = 0.002


class AppQueues:
    """The app that gets the keys is told from the others by its queue having grown."""

    def __init__(self, socket_path: str) -> None:
        self._path = os.fsencode(socket_path)
        self._before: dict[int, int] = {}
        self._behind: set[int] = set()

    def can_be_seen(self) -> bool:
        return bool(self._before or _unread_bytes(self._path))

    def focus_moved(self) -> None:
        self._behind = set()

    def before_keys(self) -> None:
        self._before = _unread_bytes(self._path)
        if any(self._before.get(app, 0) > _DANGEROUS_BYTES for app in self._behind):
            raise timed_out("The focused app stopped reading its keys, and more would end it.")

    def wait_until_read(self, deadline: float) -> bool:
        steps = waiting.steps(deadline)
        while True:
            queues = _unread_bytes(self._path).items()
            self._behind = {app for app, size in queues if size > self._before.get(app, 0)}
            if not self._behind or next(steps, None) is None:
                return not self._behind
            time.sleep(_RECHECK_SECONDS)


def _unread_bytes(path: bytes) -> dict[int, int]:
    """By inode, for each connection accepted on `path`. Empty if none can be seen."""
    backlog: dict[int, int] = {}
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
                        backlog[inode] = struct.unpack("=II", found[_QUEUES])[1]
    except OSError:
        return {}


def _attributes(message: bytes) -> dict[int, bytes]:
    found, start = {_NAME: b""}, _MESSAGE.size
    while start < len(message):
        length, kind = _ATTRIBUTE.unpack_from(message, start)
        found[kind] = message[start + _ATTRIBUTE.size : start + length]
        start += length + 3 & ~3
    return found
