"""The system bus and the session bus, each dialled when needed and again once it has gone."""

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from time import monotonic
from typing import TYPE_CHECKING

from deskbrid import waiting
from deskbrid.environments import runtime_folder
from deskbrid.host.bus.errors import Peer
from deskbrid.host.bus.remote import THE_BUS, Remote
from deskbrid.host.libraries import require_modules
from deskbrid.host.session import SessionVariables
from deskbrid.protocol.errors import DeskbridError, NotSupported, timed_out
from deskbrid.services import Service

if TYPE_CHECKING:
    from deskbrid.host.bus.connection import Connection

#: For the `modules` of an action.
JEEPNEY = ("jeepney",)

_SESSION_ADDRESS = "DBUS_SESSION_BUS_ADDRESS"
# Read before a headless daemon clears its environment.
_SYSTEM_ADDRESS = (
    os.environ.get("DBUS_SYSTEM_BUS_ADDRESS") or "unix:path=/var/run/dbus/system_bus_socket"
)


class Bus(Service, ABC):
    _itself: Peer

    def __init__(self) -> None:
        self._dialling = threading.Lock()
        self._shared: Connection | None = None
        self._stalled_until = 0.0

    @abstractmethod
    def address(self) -> str: ...

    def dial(self, on_close: Callable[[], None] | None = None) -> "Connection":
        """A new connection, which the caller closes."""
        require_modules(*JEEPNEY)
        from deskbrid.host.bus.connection import Connection

        return Connection(self.address(), self._itself, on_close)

    def connection(self) -> "Connection":
        """The connection that requests share."""
        address = self.address()
        with waiting.holding(
            self._dialling,
            waiting.deadline(),
            lambda: timed_out(f"{self._itself.title} did not answer in time."),
        ):
            if self._shared and self._shared.address != address:
                self._shared.close()
            if not (self._shared and self._shared.is_open):
                self._shared = self.dial()
            return self._shared

    def remote(self, peer: Peer, path: str, interface: str) -> Remote:
        return Remote(self.connection(), peer, path, interface)

    def require(self, peer: Peer, *, or_startable: bool = True) -> None:
        """Raise NotSupported unless the peer is there. This starts nothing."""
        # system.capabilities asks once for each action, and must not wait that many times.
        if monotonic() < self._stalled_until:
            raise NotSupported(f"{self._itself.title} does not answer. Restart it.")
        try:
            bus = self.connection().bus
            is_there = peer is THE_BUS or bus.call("NameHasOwner", "s", peer.name)[0]
            if not (
                is_there or (or_startable and peer.name in bus.call("ListActivatableNames")[0])
            ):
                raise peer.missing()
        except NotSupported:
            raise
        except DeskbridError as error:
            self._stalled_until = monotonic() + 2 * waiting.PATIENCE
            raise NotSupported(error.message) from None


class SystemBus(Bus):
    _itself = Peer(THE_BUS.name, "The system bus", "Install and start it: apt install dbus")

    def address(self) -> str:
        return _SYSTEM_ADDRESS


class SessionBus(Bus):
    _itself = Peer(
        THE_BUS.name,
        "The session bus",
        "Start the daemon in a desktop session, or with: dbus-run-session deskbrid daemon",
    )

    def __init__(self, variables: SessionVariables) -> None:
        super().__init__()
        self._variables = variables
        self._last_resort = f"unix:path={runtime_folder()}/bus"

    def address(self) -> str:
        variables = self._variables.current()
        if "DESKBRID_SOCKET" in variables:
            # Only a private desktop sets that, and its end must not leave us on the user's bus.
            self._last_resort = variables[_SESSION_ADDRESS]
        return (
            variables.get(_SESSION_ADDRESS) or os.environ.get(_SESSION_ADDRESS) or self._last_resort
        )


class SystemService(Service):
    """A client of one program on the system bus."""

    peer: Peer
    #: The path and interface of its main object.
    root: tuple[str, str]

    def __init__(self, bus: SystemBus) -> None:
        self._bus = bus

    def check(self) -> None:
        self._bus.require(self.peer)

    def manager(self) -> Remote:
        return self._bus.remote(self.peer, *self.root)
