"""systemd's services, timers and journal."""

from typing import Annotated, Literal, TypedDict

from deskbrid.host.bus.buses import JEEPNEY
from deskbrid.host.systemd import manager
from deskbrid.host.systemd.journal import MOST_ENTRIES, Journal, JournalEntry, Priority
from deskbrid.host.systemd.manager import Timer, Unit, UnitStatus
from deskbrid.host.systemd.names import Scope, unit_name
from deskbrid.host.systemd.units import Systemd
from deskbrid.protocol.action import action
from deskbrid.protocol.parameters import Param

Name = Annotated[str, Param("A unit's name; a bare one gets .service")]
Whose = Annotated[Scope, Param("The system's units or the user's")]
_EXAMPLE = {"name": "cups"}


class Units(TypedDict):
    units: list[Unit]


class Timers(TypedDict):
    timers: list[Timer]


class JournalEntries(TypedDict):
    entries: list[JournalEntry]


def _check_name(name: str = "", unit: str = "", **_: object) -> None:
    if name or unit:
        unit_name(name or unit)


@action("service.list", effect="read", example={"state": "failed"}, modules=JEEPNEY)
def list_services(
    systemd: Systemd,
    /,
    *,
    scope: Whose = "system",
    state: Annotated[
        Literal["active", "inactive", "failed", "running", "exited"] | None,
        Param("Only services with this active_state or sub_state"),
    ] = None,
    installed: Annotated[bool, Param("Also those that systemd has not loaded")] = False,
) -> Units:
    """List the services that systemd has loaded, by name."""
    units = manager.services(systemd.manager(scope), installed=installed)
    return {"units": [u for u in units if state in (None, u["active_state"], u["sub_state"])]}


@action("service.status", effect="read", example=_EXAMPLE, modules=JEEPNEY, check=_check_name)
def status(systemd: Systemd, /, *, name: Name, scope: Whose = "system") -> UnitStatus:
    """Describe one unit."""
    return manager.status(systemd.manager(scope), unit_name(name))


@action("service.start", effect="admin", example=_EXAMPLE, modules=JEEPNEY, check=_check_name)
def start(systemd: Systemd, /, *, name: Name, scope: Whose = "system") -> UnitStatus:
    """Start a unit, and wait until systemd says that it has started.

    A failure is an error with the unit's last journal lines. A service of Type=simple never says
    that it is ready, so it must last 0.3 seconds; service.changed tells if it fails later.
    """
    return systemd.run_job(scope, "start", unit_name(name))


@action("service.stop", effect="admin", example=_EXAMPLE, modules=JEEPNEY, check=_check_name)
def stop(systemd: Systemd, /, *, name: Name, scope: Whose = "system") -> UnitStatus:
    """Stop a unit, and wait until it has stopped."""
    return systemd.run_job(scope, "stop", unit_name(name))


@action("service.restart", effect="admin", example=_EXAMPLE, modules=JEEPNEY, check=_check_name)
def restart(systemd: Systemd, /, *, name: Name, scope: Whose = "system") -> UnitStatus:
    """Stop a unit if it runs, then start it as service.start does."""
    return systemd.run_job(scope, "restart", unit_name(name))


@action("service.enable", effect="admin", example=_EXAMPLE, modules=JEEPNEY, check=_check_name)
def enable(systemd: Systemd, /, *, name: Name, scope: Whose = "system") -> UnitStatus:
    """Have a unit start at boot or login. This does not start it now."""
    return systemd.set_enabled(scope, unit_name(name), True)


@action("service.disable", effect="admin", example=_EXAMPLE, modules=JEEPNEY, check=_check_name)
def disable(systemd: Systemd, /, *, name: Name, scope: Whose = "system") -> UnitStatus:
    """Undo service.enable. This does not stop the unit."""
    return systemd.set_enabled(scope, unit_name(name), False)


@action("timer.list", effect="read", modules=JEEPNEY)
def list_timers(systemd: Systemd, /, *, scope: Whose = "system") -> Timers:
    """List the timers, with their last and next runs."""
    return {"timers": manager.timers(systemd.manager(scope))}


@action(
    "journal.query", effect="read", example={"unit": "cups", "since": "today"}, check=_check_name
)
def query(
    journal: Journal,
    /,
    *,
    unit: Annotated[str | None, Param("Only this unit's entries", positional=True)] = None,
    scope: Whose = "system",
    since: Annotated[str | None, Param("A time such as 2026-01-31 14:00, today or -10min")] = None,
    until: Annotated[str | None, Param("A time, as for since")] = None,
    priority: Annotated[Priority | None, Param("Only this priority and worse")] = None,
    tail: Annotated[int, Param("How many of the newest", range=(1, MOST_ENTRIES))] = 100,
) -> JournalEntries:
    """Read the newest entries of the journal, oldest first.

    A number for since or until counts seconds from 1970, as timestamp does. Give one with a
    fraction as a string.
    """
    since, until = (
        f"@{when}" if when and when.replace(".", "", 1).isdigit() else when
        for when in (since, until)
    )
    unit = unit and unit_name(unit)
    return {
        "entries": journal.query(scope, unit, tail, since=since, until=until, priority=priority)
    }
