"""The screen lock, which is part of KWin."""

from time import monotonic

from deskbrid.backends.kde.script import KWIN
from deskbrid.backends.ports import ScreenLock
from deskbrid.host.bus.connection import Connection
from deskbrid.host.bus.errors import tolerating
from deskbrid.host.bus.remote import GONE, Remote

# KWin keeps keys from apps at once, but counts as locked only when its prompt has started.
_PROMPT_SECONDS = 30


class ScreenLocker(ScreenLock):
    mechanism = "KScreenLocker"

    def __init__(self, bus: Connection) -> None:
        self._locker = Remote(bus, KWIN, "/ScreenSaver", "org.freedesktop.ScreenSaver")
        self._locking_until = 0.0
        self._locker.at(self._locker.path, "org.kde.screensaver").listen(
            "AboutToLock", lambda _: self._expect_prompt(_PROMPT_SECONDS)
        )
        self._locker.listen("ActiveChanged", lambda _: self._expect_prompt(0))

    def _expect_prompt(self, seconds: float) -> None:
        self._locking_until = monotonic() + seconds

    def is_locked(self) -> bool:
        # KWin can be started without its locker.
        with tolerating(*GONE):
            return self._locker.call("GetActive")[0] or monotonic() < self._locking_until
        return False
