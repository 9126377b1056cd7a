"""Whether the app that gets the keys keeps up with them."""

import os
import time

from deskbrid import waiting
from deskbrid.backends.wayland.backlog import unread_bytes
from deskbrid.protocol.errors import timed_out

# About half of a socket's buffer. A compositor disconnects an app whose socket is full.
_DANGEROUS_BYTES = 100_000
_RECHECK_SECONDS = 0.002


class AppQueues:
    """The app is told from the others by its queue having grown since `before_keys`."""

    def __init__(self, socket_path: str) -> None:
        self._path = os.fsencode(socket_path)
        self._before: dict[int, int] = {}
        self._behind: set[int] = set()

    def before_keys(self) -> None:
        self._before = unread_bytes(self._path)
        if any(self._before.get(app, 0) > _DANGEROUS_BYTES for app in self._behind):
            # The focus may be elsewhere next time.
            self._behind = set()
            raise timed_out("The focused app stopped reading its keys, and more would end it.")

    def wait_until_read(self, deadline: float) -> bool:
        while True:
            queues = unread_bytes(self._path).items()
            self._behind = {app for app, size in queues if size > self._before.get(app, 0)}
            if not self._behind or not waiting.remaining(deadline):
                return not self._behind
            time.sleep(_RECHECK_SECONDS)
