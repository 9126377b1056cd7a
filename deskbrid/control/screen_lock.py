"""Keeping input and capture away from a locked screen."""

from deskbrid.backends.desktop import DesktopSource
from deskbrid.backends.ports import ScreenLock
from deskbrid.host.lockers import Lockers
from deskbrid.protocol.errors import PermissionDenied
from deskbrid.services import Service


class LockGuard(Service):
    def __init__(self, source: DesktopSource, lockers: Lockers) -> None:
        self._source, self._lockers = source, lockers

    def refuse_if_locked(self) -> None:
        desktop = self._source.current()
        own = desktop.parts.get(ScreenLock)
        if own.is_locked() if isinstance(own, ScreenLock) else self._lockers.have_locked(desktop):
            raise PermissionDenied(
                "The screen is locked, so input and capture are refused. Unlock it first.",
                locked=True,
            )
