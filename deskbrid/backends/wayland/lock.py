"""wlroots compositors tell of no screen lock, but a locker is their client only while it locks."""

import glob
import time

from deskbrid.backends.ports import ScreenLock
from deskbrid.backends.wayland.backlog import client_sockets
from deskbrid.environments import about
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


def _lockers() -> list[int]:
    """On any desktop. A packager's wrapper may add to the name."""
    pids = (int(folder.removeprefix("/proc/")) for folder in glob.iglob("/proc/[0-9]*"))
    return [pid for pid in pids if about(pid, "comm").lstrip(".").startswith(_LOCKERS)]
