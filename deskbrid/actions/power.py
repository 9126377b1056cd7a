"""Power, login sessions, batteries and the backlight."""

from typing import Annotated, TypedDict

from deskbrid.host.backlight import Backlights, Brightness
from deskbrid.host.battery import BatteryStatus, UPower
from deskbrid.host.bus.buses import JEEPNEY
from deskbrid.host.systemd.inhibitors import KINDS, Inhibitor, Inhibitors
from deskbrid.host.systemd.logind import Logind, LoginSession, PowerAction
from deskbrid.protocol.action import action
from deskbrid.protocol.errors import InvalidParams
from deskbrid.protocol.parameters import Param
from deskbrid.protocol.phrases import quote

Device = Annotated[str | None, Param("One of devices; by default the panel's own")]


class PowerDone(TypedDict):
    action: str


class LoginSessions(TypedDict):
    sessions: list[LoginSession]


class InhibitorId(TypedDict):
    inhibitor_id: str


class InhibitorList(TypedDict):
    inhibitors: list[Inhibitor]


@action("system.power", effect="admin", example={"action": "lock"}, modules=JEEPNEY)
def power(logind: Logind, /, *, action: Annotated[PowerAction, Param("What to do")]) -> PowerDone:
    """Suspend, hibernate, reboot or shut down the machine; or lock or end the user's session.

    lock replies once the screen locker has confirmed. The others reply once logind has begun,
    since the daemon may not be there afterwards. Inhibitors hold even root back. lock and logout
    act on the user's login session, also from a headless daemon.
    """
    logind.perform(action)
    return {"action": action}


@action("system.sessions", effect="read", modules=JEEPNEY)
def sessions(logind: Logind, /) -> LoginSessions:
    """List who is logged in."""
    return {"sessions": logind.sessions()}


def _check_kinds(what: list[str] | None = None, **_: object) -> None:
    if unknown := [kind for kind in what or () if kind not in KINDS]:
        raise InvalidParams(f"what takes {', '.join(KINDS)}, not {quote(unknown[0])}.")


@action(
    "system.inhibit",
    effect="admin",
    example={"why": "A backup is running"},
    modules=JEEPNEY,
    check=_check_kinds,
)
def inhibit(
    inhibitors: Inhibitors,
    /,
    *,
    what: Annotated[
        list[str] | None,
        Param(f"Any of {', '.join(KINDS)}; by default sleep and idle", positional=True),
    ] = None,
    why: Annotated[str, Param("The reason that people are shown")] = "A script asked for it",
) -> InhibitorId:
    """Keep the machine from sleeping, idling or shutting down.

    It lasts until system.release_inhibit or the daemon's end, whatever becomes of the connection.
    """
    return {"inhibitor_id": inhibitors.take(what or ["sleep", "idle"], why)}


@action(
    "system.release_inhibit",
    effect="admin",
    example={"inhibitor_id": "inhibitor-5f3a09c1"},
    modules=JEEPNEY,
)
def release_inhibit(
    inhibitors: Inhibitors, /, *, inhibitor_id: Annotated[str, Param("An id from system.inhibit")]
) -> InhibitorId:
    """End an inhibitor."""
    inhibitors.release(inhibitor_id)
    return {"inhibitor_id": inhibitor_id}


@action("system.inhibitors", effect="read", modules=JEEPNEY)
def list_inhibitors(inhibitors: Inhibitors, /) -> InhibitorList:
    """List what holds back sleep or shutdown, whichever program asked."""
    return {"inhibitors": inhibitors.everyones()}


@action("system.battery", effect="read", modules=JEEPNEY)
def battery(upower: UPower, /) -> BatteryStatus:
    """Get the machine's charge, and each battery's, those of mice and headsets too.

    percentage and state are null on a machine with no battery.
    """
    return upower.status()


@action("system.backlight.get", effect="read")
def get_backlight(backlights: Backlights, /, *, device: Device = None) -> Brightness:
    """Get the brightness of a built-in screen."""
    return backlights.get(device)


@action("system.backlight.set", effect="admin", example={"percent": 60})
def set_backlight(
    backlights: Backlights,
    /,
    *,
    percent: Annotated[int, Param("0 turns some screens off", range=(0, 100))],
    device: Device = None,
) -> Brightness:
    """Set the brightness of a built-in screen."""
    return backlights.set(device, percent)
