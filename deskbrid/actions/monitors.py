"""Monitors."""

import threading
from typing import Annotated

from deskbrid.actions.common import Height, MonitorName, Width, X, Y
from deskbrid.backends.ports import MonitorChange, Monitors, MonitorSettings
from deskbrid.control.matching import find_monitor
from deskbrid.protocol.action import action
from deskbrid.protocol.errors import InvalidParams
from deskbrid.protocol.parameters import Param
from deskbrid.protocol.records import Monitor, Rotation

_EXAMPLE = {"output": "HDMI-1"}
# 60 means 59.95 too.
_RATE_TOLERANCE = 0.5
# Two clients must not each disable one of the last two monitors.
_disabling = threading.Lock()


def _apply(
    monitors: Monitors, settings: MonitorSettings, monitor: Monitor, change: MonitorChange
) -> Monitor:
    settings.configure(monitor, change)
    # An output with nothing plugged in is listed only while it is enabled.
    gone: Monitor = {**monitor, "enabled": False, "primary": False, "width": 0, "height": 0}
    return next((now for now in monitors.monitors() if now["name"] == monitor["name"]), gone)


@action("monitor.list", effect="read")
def list_monitors(monitors: Monitors, /) -> list[Monitor]:
    """List the connected monitors."""
    return list(monitors.monitors())


@action("monitor.set_primary", effect="admin", example=_EXAMPLE)
def set_primary(
    monitors: Monitors, settings: MonitorSettings, /, *, output: MonitorName
) -> Monitor:
    """Make a monitor the primary one."""
    return _apply(monitors, settings, find_monitor(monitors, output), MonitorChange(primary=True))


@action(
    "monitor.set_resolution", effect="admin", example={**_EXAMPLE, "width": 1280, "height": 720}
)
def set_resolution(
    monitors: Monitors,
    settings: MonitorSettings,
    /,
    *,
    output: MonitorName,
    width: Width,
    height: Height,
    refresh_rate: Annotated[
        float | None, Param("In hertz; by default the nearest to the present one", range=(1, 1000))
    ] = None,
) -> Monitor:
    """Switch a monitor to one of its modes. Its neighbours stay edge to edge with it."""
    monitor = find_monitor(monitors, output)
    rate = refresh_rate or monitor["refresh_rate"]
    sized = [m for m in monitor["modes"] if (m["width"], m["height"]) == (width, height)]
    mode = min(sized, key=lambda mode: abs(mode["refresh_rate"] - rate), default=None)
    if mode and refresh_rate and abs(mode["refresh_rate"] - rate) > _RATE_TOLERANCE:
        mode = None
    if not mode and settings.takes_any_mode(monitor):
        mode = {"width": width, "height": height, "refresh_rate": rate}
    if not mode:
        offered = (
            "{width}x{height}@{refresh_rate:g}".format(**m) for m in sized or monitor["modes"]
        )
        raise InvalidParams(f"{monitor['name']} has no such mode. It has: {', '.join(offered)}.")
    return _apply(monitors, settings, monitor, MonitorChange(mode=mode))


@action("monitor.set_scale", effect="admin", example={**_EXAMPLE, "scale": 1.5})
def set_scale(
    monitors: Monitors,
    settings: MonitorSettings,
    /,
    *,
    output: MonitorName,
    scale: Annotated[float, Param("Monitor pixels for each desktop pixel", range=(0.25, 8))],
) -> Monitor:
    """Make everything on a monitor larger or smaller.

    On X11 this stretches the picture, as xrandr --scale does with the inverse factor.
    """
    return _apply(monitors, settings, find_monitor(monitors, output), MonitorChange(scale=scale))


@action("monitor.set_rotation", effect="admin", example={**_EXAMPLE, "rotation": "left"})
def set_rotation(
    monitors: Monitors,
    settings: MonitorSettings,
    /,
    *,
    output: MonitorName,
    rotation: Annotated[Rotation, Param("Which way to turn the picture")],
) -> Monitor:
    """Rotate a monitor's picture."""
    change = MonitorChange(rotation=rotation)
    return _apply(monitors, settings, find_monitor(monitors, output), change)


@action("monitor.set_position", effect="admin", example={**_EXAMPLE, "x": 1920, "y": 0})
def set_position(
    monitors: Monitors, settings: MonitorSettings, /, *, output: MonitorName, x: X, y: Y
) -> Monitor:
    """Move a monitor. On X11 all monitors then shift so that the desktop starts at 0,0."""
    change = MonitorChange(position={"x": x, "y": y})
    return _apply(monitors, settings, find_monitor(monitors, output), change)


@action("monitor.enable", effect="admin", example=_EXAMPLE)
def enable(monitors: Monitors, settings: MonitorSettings, /, *, output: MonitorName) -> Monitor:
    """Turn a monitor on, in its preferred mode, to the right of the others."""
    monitor = find_monitor(monitors, output, enabled=False)
    if monitor["enabled"]:
        return monitor
    return _apply(monitors, settings, monitor, MonitorChange(enabled=True))


@action("monitor.disable", effect="admin", example=_EXAMPLE)
def disable(monitors: Monitors, settings: MonitorSettings, /, *, output: MonitorName) -> Monitor:
    """Turn a monitor off, unless it is the last one."""
    with _disabling:
        monitor = find_monitor(monitors, output, enabled=False)
        if not monitor["enabled"]:
            return monitor
        if sum(each["enabled"] for each in monitors.monitors()) == 1:
            raise InvalidParams(f"{monitor['name']} is the last monitor that is on. It stays on.")
        return _apply(monitors, settings, monitor, MonitorChange(enabled=False))
