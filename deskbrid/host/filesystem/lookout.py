"""Noticing changes to one path, which need not exist."""

import contextlib
import os
import select
import threading

from deskbrid.host.filesystem.inotify import Inotify
from deskbrid.protocol.errors import BackendError


class Lookout:
    """With the kernel's watches used up it notices nothing, so callers also look now and then."""

    def __init__(self, path: str) -> None:
        self._path = path
        self._kernel: Inotify | None = None
        self._ready = select.poll()
        self._watched: set[tuple[int, str]] = set()
        with contextlib.suppress(BackendError):
            self._kernel = Inotify()
            self._ready.register(self._kernel.descriptor, select.POLLIN)

    def renew(self) -> None:
        """Watch the deepest folders that exist on the way. Call this before each look."""
        self._watched = set()
        for path in {os.path.normpath(self._path), os.path.realpath(self._path)}:
            while self._kernel and path.strip("/"):
                path, name = os.path.split(path)
                with contextlib.suppress(OSError, BackendError):
                    self._watched.add((self._kernel.add(path), name))
                    break

    def sees_change(self, seconds: float) -> bool:
        if not (self._ready.poll(seconds * 1000) and self._kernel):
            return False
        notices = list(self._kernel.read())
        return any(not n.name or (n.number, n.name) in self._watched for n in notices)

    def close(self) -> None:
        if self._kernel:
            # The kernel takes many milliseconds over this.
            threading.Thread(target=self._kernel.close, name="lookout", daemon=True).start()
