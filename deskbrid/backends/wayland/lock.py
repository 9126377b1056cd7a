"""wlroots compositors tell of no screen lock, but a locker is their client only while it locks."""

import time
from collections.abc import Iterator

from deskbrid.backends.ports import ScreenLock
from deskbrid.backends.wayland.backlog import client_sockets
from deskbrid.environments import about, all_pids_then_newcomers
from deskbrid.host.descriptors import sockets_of

_LOCKERS = ("swaylock", "gtklock", "hyprlock", "waylock")
# Less than a locker takes from connecting to showing its prompt.
_FRESH_SECONDS = 0.01


class LockerPrograms(ScreenLock):
    mechanism = "Lockers' connections"
    sees_every_lock = False

    def __init__(self, socket_path: str) -> None:
        self._path = socket_path
        #: When it was seen, the clients then, and whether a locker was among them.
        self._seen = 0.0, set[int](), False

    def is_locked(self) -> bool:
        seen_at, known, is_locked = self._seen
        if (now := time.monotonic()) > seen_at + _FRESH_SECONDS:
            if (clients := client_sockets(self._path)) != known:
                is_locked = any(clients & sockets_of(pid) for pid in _lockers())
            self._seen = now, clients, is_locked
        return is_locked


def _lockers() -> Iterator[int]:
    """On any desktop. A packager's wrapper may add to the name."""
    # swaylock -f forks once it has locked, and a miss would stand until the clients change.
    pids = all_pids_then_newcomers()
    return (pid for pid in pids if about(pid, "comm").lstrip(".").startswith(_LOCKERS))
