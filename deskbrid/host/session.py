"""The variables that lead to the user's session: the desktop's if there is one."""

from collections.abc import Callable, Mapping

from deskbrid.backends.desktop import DesktopSource
from deskbrid.control.events import EventHub, Subscriber
from deskbrid.services import Service


class _Alarm(Subscriber):
    def __init__(self, hub: EventHub, ring: Callable[[], None]) -> None:
        super().__init__(hub)
        self._ring = ring

    def put(self, event: object) -> None:
        self._ring()


class SessionVariables(Service):
    """Remembers the answer, since looking for a desktop that is not there reads all of /proc."""

    def __init__(self, source: DesktopSource, hub: EventHub) -> None:
        #: Called when a desktop comes or goes. They must not block.
        self.on_change: list[Callable[[], None]] = []
        self._source = source
        self._changes = 0
        self._known: tuple[int, Mapping[str, str]] = (-1, {})
        _Alarm(hub, self._changed).subscribe(["desktop.*"], initial=False)

    def current(self) -> Mapping[str, str]:
        """What to lay over the daemon's own environment."""
        changes, (known_at, variables) = self._changes, self._known
        if known_at != changes:
            variables = self._source.environment()
            self._known = changes, variables
        return variables

    def _changed(self) -> None:
        self._changes += 1
        for callback in self.on_change:
            callback()
