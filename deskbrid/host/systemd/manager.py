"""One service manager, the system's or the user's, and what it says about its units."""

import time
from typing import Any, TypedDict

from deskbrid.host.bus.errors import Peer
from deskbrid.host.bus.remote import Remote
from deskbrid.protocol.errors import NotFound
from deskbrid.protocol.phrases import did_you_mean, nearest, quote

NAME = "org.freedesktop.systemd1"
ROOT = "/org/freedesktop/systemd1", f"{NAME}.Manager"
UNIT, SERVICE = f"{NAME}.Unit", f"{NAME}.Service"
PEERS = {
    "system": Peer(NAME, "systemd", "Boot the machine with systemd.", asks_polkit=True),
    "user": Peer(
        NAME,
        "The user's systemd",
        "Install dbus-user-session, log in again, and start the daemon without --headless.",
    ),
}
_NEVER = (0, 2**64 - 1)


class Unit(TypedDict):
    name: str
    load_state: str
    active_state: str
    sub_state: str
    description: str


class UnitStatus(Unit):
    """unit_file_state says whether it is enabled. Only a service has main_pid and result."""

    unit_file_state: str | None
    main_pid: int | None
    result: str | None


class Timer(TypedDict):
    """The times are in seconds since 1970, and null for never."""

    name: str
    active_state: str
    sub_state: str
    activates: str
    next_run: float | None
    last_run: float | None


def _unit(row: tuple[Any, ...]) -> Unit:
    name, description, load_state, active_state, sub_state = row[:5]
    return {
        "name": name,
        "load_state": load_state,
        "active_state": active_state,
        "sub_state": sub_state,
        "description": description,
    }


def _loaded(manager: Remote, pattern: str) -> dict[str, Unit]:
    """By object path. systemd also lists units that others merely mention."""
    (rows,) = manager.call("ListUnitsByPatterns", "asas", [], [pattern])
    return {r[6]: _unit(r) for r in sorted(rows) if (r[2], r[3]) != ("not-found", "inactive")}


def _installed(manager: Remote, pattern: str) -> list[str]:
    (files,) = manager.call("ListUnitFilesByPatterns", "asas", [], [pattern], patience=15)
    return [path.rpartition("/")[2] for path, _ in files if "@." not in path]


def services(manager: Remote, *, installed: bool = False) -> list[Unit]:
    units = {unit["name"]: unit for unit in _loaded(manager, "*.service").values()}
    if installed:
        others = [name for name in _installed(manager, "*.service") if name not in units]
        (rows,) = manager.call("ListUnitsByNames", "as", others, patience=15)
        units.update((row[0], _unit(row)) for row in rows)
    return [units[name] for name in sorted(units)]


def status(manager: Remote, name: str) -> UnitStatus:
    ((row,),) = manager.call("ListUnitsByNames", "as", [name])
    unit = _unit(row)
    if (unit["load_state"], unit["active_state"]) == ("not-found", "inactive"):
        raise _no_such_unit(manager, name)
    # GetAll would send three hundred properties.
    wanted = [(UNIT, "UnitFileState")]
    if unit["name"].endswith(".service"):
        wanted += [(SERVICE, "MainPID"), (SERVICE, "Result")]
    file_state, *more = manager.at(row[6]).get_several(*wanted)
    main_pid, result = more or (None, None)
    return {
        **unit,
        "unit_file_state": file_state or None,
        "main_pid": main_pid or None,
        "result": result,
    }


def _no_such_unit(manager: Remote, name: str) -> NotFound:
    stem, _, suffix = name.rpartition(".")
    stems = (other.rpartition(".")[0] for other in _installed(manager, f"*.{suffix}"))
    close = [f"{other}.{suffix}" for other in nearest(stem, stems)[:1] if other != stem]
    hint = did_you_mean(close, "Check scope, and see service.list with installed.")
    return NotFound(f"{manager.peer.title} has no unit {quote(name)}. {hint}", nearest=close)


def timers(manager: Remote) -> list[Timer]:
    units = _loaded(manager, "*.timer")
    # systemd converts to this clock even for a timer that counts the time asleep.
    boot = time.time() - time.monotonic()
    found: list[Timer] = []
    for path, timer in manager.get_all_of(units, f"{NAME}.Timer").items():
        clocks = (0.0, timer["NextElapseUSecRealtime"]), (boot, timer["NextElapseUSecMonotonic"])
        due = [round(zero + micros / 1e6, 6) for zero, micros in clocks if micros not in _NEVER]
        last = timer["LastTriggerUSec"]
        found.append(
            {
                "name": units[path]["name"],
                "active_state": units[path]["active_state"],
                "sub_state": units[path]["sub_state"],
                "activates": timer["Unit"],
                "next_run": min(due, default=None),
                "last_run": None if last in _NEVER else last / 1e6,
            }
        )
    return found
