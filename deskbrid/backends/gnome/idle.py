"""Idle time, from Mutter's IdleMonitor."""

import contextlib
import threading

from deskbrid.backends.desktop import Observer
from deskbrid.backends.gnome.shell import SHELL
from deskbrid.backends.ports import Idle
from deskbrid.host.bus.connection import Connection
from deskbrid.host.bus.remote import Heard, Remote
from deskbrid.protocol.errors import DeskbridError


class IdleMonitor(Idle):
    mechanism = "Mutter's IdleMonitor"

    def __init__(self, bus: Connection, observer: Observer, threshold: float) -> None:
        path, interface = "/org/gnome/Mutter/IdleMonitor/Core", "org.gnome.Mutter.IdleMonitor"
        self._remote = Remote(bus, SHELL, path, interface)
        self._observer, self._threshold = observer, threshold
        self._lock, self._is_idle = threading.Lock(), False
        self._remote.listen("WatchFired", self._on_watch)
        with self._lock:
            (self._watch,) = self._remote.call("AddIdleWatch", "t", max(1, round(threshold * 1000)))

    def idle_seconds(self) -> float:
        return float(self._remote.call("GetIdletime")[0] / 1000)

    def _on_watch(self, signal: Heard) -> None:
        threading.Thread(target=self._tell, args=signal.body, name="idle", daemon=True).start()

    def _tell(self, watch: int) -> None:
        with self._lock, contextlib.suppress(DeskbridError):
            if watch == self._watch:
                # First, or input that comes just now would be missed.
                self._remote.call("AddUserActiveWatch")
            if (is_idle := self.idle_seconds() >= self._threshold - 0.002) == self._is_idle:
                return
            self._is_idle = is_idle
            if is_idle:
                self._observer.happened("input.idle", {"idle_seconds": self._threshold})
            else:
                self._observer.happened("input.active", {})
