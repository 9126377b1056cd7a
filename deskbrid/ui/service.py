"""The accessibility bus, and what the daemon remembers of elements. Cheap until first used."""

import contextlib
import threading
from collections.abc import Iterator
from typing import TYPE_CHECKING

from deskbrid import waiting
from deskbrid.control.screen_lock import LockGuard
from deskbrid.host.bus.buses import Bus, SessionBus
from deskbrid.host.bus.errors import Peer
from deskbrid.host.bus.remote import THE_BUS, Remote
from deskbrid.protocol.errors import DeskbridError, NotSupported
from deskbrid.services import Service
from deskbrid.vision.reading import ScreenReader

if TYPE_CHECKING:
    from deskbrid.host.bus.connection import Connection
    from deskbrid.ui.bus.apps import Apps

_REMEDY = "Install it and log in again: apt install at-spi2-core"
_LAUNCHER = Peer("org.a11y.Bus", "The accessibility bus", _REMEDY)
REGISTRY = Peer("org.a11y.atspi.Registry", "The accessibility registry", _REMEDY)
_EVENTS = ("object:state-changed", "object:children-changed", "object:property-change", "window:")


class AccessibilityBus(Bus):
    _itself = _LAUNCHER._replace(name=THE_BUS.name)

    def __init__(self, session: SessionBus) -> None:
        super().__init__()
        self._session = session
        self._asked_on: Connection | None = None
        self._address = ""

    def describe(self) -> str:
        """For system.health. This switches nothing on."""
        try:
            self.require(REGISTRY)
        except NotSupported as error:
            lack = "Without it, ui actions see only what OCR reads."
            cause, _, remedy = error.message.rpartition(". ")
            raise NotSupported(f"There is no accessibility bus. {lack} {cause}. {remedy}") from None
        return "AT-SPI"

    def address(self) -> str:
        launcher = self._launcher(_LAUNCHER.name)
        if launcher.connection is not self._asked_on or not (self._shared and self._shared.is_open):
            (self._address,) = launcher.call("GetAddress")
            self._asked_on = launcher.connection
        return self._address

    def switch_on(self) -> bool:
        """Whether it was off. ScreenReaderEnabled, its neighbour, would start a screen reader."""
        status = self._launcher("org.a11y.Status")
        if was_off := not status.get("IsEnabled"):
            status.set("IsEnabled", "b", True)
        return was_off

    def _launcher(self, interface: str) -> Remote:
        return self._session.remote(_LAUNCHER, "/org/a11y/bus", interface)


class Accessibility(Service):
    """Without a bus every window is read by OCR, so `system.health` is what tells of its lack."""

    mechanism = "AT-SPI, or else OCR"

    def __init__(self, bus: AccessibilityBus, reader: ScreenReader, guard: LockGuard) -> None:
        self.bus, self.reader, self.guard = bus, reader, guard
        #: Rises with each event that `listening` hears.
        self.changes = 0
        self._lock = threading.Lock()
        self._apps: Apps | None = None

    def apps(self) -> "Apps":
        from deskbrid.ui.bus.apps import Apps

        connection = self.bus.connection()
        with self._lock:
            if not self._apps or self._apps.connection is not connection:
                self._apps = Apps(connection, was_off=self.bus.switch_on())
            return self._apps

    @contextlib.contextmanager
    def listening(self) -> Iterator[None]:
        """Within the block, changes in apps' trees call `waiting.wake`, if there is a bus.

        Apps report them only while someone listens, so at rest they cost nothing.
        """
        with contextlib.ExitStack() as stack:
            with contextlib.suppress(DeskbridError):
                connection = self.bus.dial()
                stack.callback(connection.close)
                for kind in ("Object", "Window"):
                    rule = f"type='signal',interface='org.a11y.atspi.Event.{kind}'"
                    connection.signals.listen_by_rule(rule, self._changed)
                registry = Remote(connection, REGISTRY, "/org/a11y/atspi/registry", REGISTRY.name)
                for event in _EVENTS:
                    registry.tell("RegisterEvent", "sass", event, [], "")
            yield

    def _changed(self, _: object) -> None:
        self.changes += 1
        waiting.wake()
