"""For compositors whose events say that something changed, but not all that did."""

import contextlib
import logging
import os
import select
import socket
import threading
from collections.abc import Hashable, Iterable

from deskbrid.backends.desktop import Observer
from deskbrid.backends.ports import Windows, Workspaces, new_window_id
from deskbrid.protocol.errors import DeskbridError

log = logging.getLogger(__name__)

_POLL_MS = 100


class WindowIds:
    """Our ids for a compositor's own, which it may use again. Use under the query's lock."""

    def __init__(self) -> None:
        self._ids: dict[Hashable, str] = {}

    def renew(self, present: Iterable[Hashable]) -> dict[Hashable, str]:
        self._ids = {key: self._ids.get(key) or new_window_id() for key in present}
        return self._ids


class Follower:
    """Asks for the whole state after each event, and polls for moves while anyone wants them."""

    def __init__(
        self, events: socket.socket, windows: Windows, workspaces: Workspaces, observer: Observer
    ) -> None:
        self._events, self._observer = events, observer
        self._windows, self._workspaces = windows, workspaces
        self._bell, self._ringer = socket.socketpair()
        self._ringer.setblocking(False)
        self._polls = False
        self._report()
        observer.follow_geometry(self._set_polling)
        threading.Thread(target=self._follow, name="follower", daemon=True).start()

    def close(self) -> None:
        self._ringer.close()

    def _set_polling(self, wanted: bool) -> None:
        self._polls = wanted
        with contextlib.suppress(OSError):
            self._ringer.send(b".")

    def _report(self) -> None:
        self._observer.workspaces_are(self._workspaces.workspaces())
        self._observer.windows_are(self._windows.windows())

    def _follow(self) -> None:
        news = select.poll()
        for source in (self._events, self._bell):
            news.register(source, select.POLLIN)
        is_behind = False
        with self._events, self._bell, contextlib.suppress(OSError):
            while True:
                ready = news.poll(_POLL_MS if self._polls or is_behind else None)
                if not all(os.read(descriptor, 1 << 20) for descriptor, _ in ready):
                    break
                try:
                    self._report()
                    is_behind = False
                except DeskbridError as error:
                    log.debug("%s", error.message)
                    is_behind = True
        self._observer.lost()
