"""The screen lock, which is part of KWin."""

from deskbrid.backends.kde.script import KWIN
from deskbrid.backends.ports import ScreenLock
from deskbrid.host.bus.connection import Connection
from deskbrid.host.bus.errors import tolerating
from deskbrid.host.bus.remote import GONE, Heard, Remote


class ScreenLocker(ScreenLock):
    mechanism = "KScreenLocker"

    def __init__(self, bus: Connection) -> None:
        self._locker = Remote(bus, KWIN, "/ScreenSaver", "org.freedesktop.ScreenSaver")
        # KWin keeps keys from apps at once, but is active only when its prompt has started.
        self._is_locking = False
        self._locker.at(self._locker.path, "org.kde.screensaver").listen("AboutToLock", self._hear)
        self._locker.listen("ActiveChanged", self._hear)

    def _hear(self, signal: Heard) -> None:
        self._is_locking = signal.member == "AboutToLock"

    def is_locked(self) -> bool:
        # KWin can be started without its locker.
        with tolerating(*GONE):
            return self._locker.call("GetActive")[0] or self._is_locking
        return False
