"""The service.changed event."""

from typing import TYPE_CHECKING

from deskbrid.control.events import EventHub
from deskbrid.host.bus.errors import tolerating
from deskbrid.host.bus.remote import PROPERTIES, Heard, Remote, plain
from deskbrid.host.systemd.manager import NAME, PEERS, ROOT, UNIT, services
from deskbrid.host.systemd.names import Scope, unit_at

if TYPE_CHECKING:
    from deskbrid.host.bus.connection import Connection

EVENT = "service.changed"
_AT_REST = ("inactive", "dead")


def report_changes(hub: EventHub, scope: Scope, connection: "Connection") -> None:
    """Publish for as long as the connection lasts."""
    manager = Remote(connection, PEERS[scope], *ROOT)
    states: dict[str, tuple[str, str]] = {}

    def changed(signal: Heard) -> None:
        name, unit = unit_at(signal.path), plain(signal.body[1])
        if not name.endswith(".service") or "ActiveState" not in unit:
            return
        # systemd repeats the state whenever anything else about the unit changes.
        before, state = states.pop(name, _AT_REST), (unit["ActiveState"], unit["SubState"])
        if state != _AT_REST:
            states[name] = state
        if state != before:
            data = {"name": name, "scope": scope, "active_state": state[0], "sub_state": state[1]}
            hub.publish(EVENT, data)

    def restarted(signal: Heard) -> None:
        if signal.body[2]:
            manager.tell("Subscribe")

    connection.bus.listen("NameOwnerChanged", restarted, arg0=NAME)
    is_running = connection.bus.call("NameHasOwner", "s", NAME)[0]
    if is_running:
        states.update((u["name"], (u["active_state"], u["sub_state"])) for u in services(manager))
    units = manager.at(f"{manager.path}/unit", PROPERTIES)
    units.listen("PropertiesChanged", changed, below=True, arg0=UNIT)
    if is_running:
        with tolerating("AlreadySubscribed"):
            manager.call("Subscribe")
