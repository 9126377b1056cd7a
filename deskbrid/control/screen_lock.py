"""Keeping input and capture away from a locked screen."""

from deskbrid.backends.desktop import Desktop, DesktopSource
from deskbrid.backends.ports import ScreenLock
from deskbrid.host.lockers import Lockers
from deskbrid.protocol.errors import PermissionDenied
from deskbrid.services import Service


class LockGuard(Service):
    def __init__(self, source: DesktopSource, lockers: Lockers) -> None:
        self._source, self._lockers = source, lockers

    def refuse_if_locked(self) -> None:
        if self._is_locked(self._source.current()):
            raise PermissionDenied(
                "The screen is locked, so input and capture are refused. Unlock it first.",
                locked=True,
            )

    def _is_locked(self, desktop: Desktop) -> bool:
        if isinstance(own := desktop.parts.get(ScreenLock), ScreenLock):
            return own.is_locked() or (
                not own.sees_every_lock and self._lockers.have_locked(desktop)
            )
        return self._lockers.have_locked(desktop)
