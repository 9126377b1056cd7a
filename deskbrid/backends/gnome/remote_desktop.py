"""A session of Mutter's RemoteDesktop, which needs no extension and asks the user nothing."""

import threading
from collections.abc import Callable

from deskbrid import waiting
from deskbrid.backends.gnome.shell import locked, object_of, stalled
from deskbrid.host.bus.connection import Connection
from deskbrid.host.bus.remote import Remote
from deskbrid.protocol.errors import DeskbridError

SESSION = "org.gnome.Mutter.RemoteDesktop.Session"


class RemoteSession:
    """Made on first use, and again after the lock screen or the user has ended it."""

    def __init__(
        self,
        bus: Connection,
        set_up: Callable[[Remote], None],
        on_end: Callable[[], object] = tuple,
    ) -> None:
        self._manager = object_of(bus, "org.gnome.Mutter.RemoteDesktop")
        self._set_up, self._on_end = set_up, on_end
        self._lock = threading.Lock()
        self.current: Remote | None = None
        #: For hearing the signals of our sessions. Mutter broadcasts Closed.
        self.any = self._manager.at(self._manager.path, SESSION)
        self.any.listen("Closed", lambda signal: self._forget(signal.path), below=True)

    def get(self) -> Remote:
        with waiting.holding(self._lock, waiting.deadline(at_least=0.2), stalled):
            if not (session := self.current):
                try:
                    session = self._manager.at(self._manager.call("CreateSession")[0], SESSION)
                    self._set_up(session)
                except DeskbridError as error:
                    raise (locked() if "inhibited" in error.message else error) from None
                self.current = session
            return session

    def stop(self) -> None:
        if session := self.current:
            self._forget(session.path)
            session.tell("Stop")

    def _forget(self, path: str) -> None:
        if self.current and self.current.path == path:
            self.current = None
            self._on_end()
