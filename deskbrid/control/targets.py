"""A target is a monitor, a region or a window: the part of the desktop that an action looks at."""

from typing import NamedTuple

from deskbrid.backends.desktop import Desktop
from deskbrid.backends.ports import Monitors, Visibility, Windows
from deskbrid.control.matching import find_monitor, find_window, label
from deskbrid.protocol.errors import InvalidParams
from deskbrid.protocol.geometry import bounds, describe, overlap
from deskbrid.protocol.records import Rect, Window


class Target(NamedTuple):
    #: What can be captured of it.
    region: Rect
    #: Whether part of it is off the screen.
    clipped: bool
    window: Window | None


def check_target(*alternatives: str, **given: object) -> None:
    """For an action's `check`. The alternatives are parameters that stand in for a target."""
    names = [*alternatives, "monitor", "region", "window_id"]
    if len(given.keys() & names) > 1:
        raise InvalidParams(f"Give only one of {', '.join(names[:-1])} and {names[-1]}.")


def find_target(
    desktop: Desktop,
    monitor: str | None = None,
    region: Rect | None = None,
    window_id: str | None = None,
) -> Target:
    """With none of the three, the whole desktop."""
    monitors = desktop.part(Monitors)
    window = _showing_window(desktop, window_id) if window_id else None
    wanted = (
        window["geometry"] if window else find_monitor(monitors, monitor) if monitor else region
    )
    shown = on_screen(monitors, wanted)
    return Target(shown, wanted is not None and bounds([wanted]) != shown, window)


def on_screen(monitors: Monitors, wanted: Rect | None) -> Rect:
    shown = [monitor for monitor in monitors.monitors() if monitor["enabled"]]
    screen = bounds(shown)
    if wanted is None:
        return screen
    if not any(overlap(wanted, monitor) for monitor in shown):
        raise InvalidParams(
            f"{describe(wanted)} is on no monitor. The desktop is {describe(screen)}."
        )
    return overlap(wanted, screen) or screen


def _showing_window(desktop: Desktop, window_id: str) -> Window:
    window = find_window(desktop.part(Windows), window_id)
    if not desktop.part(Visibility).is_showing(window):
        raise InvalidParams(
            f"{label(window)} is hidden or on another workspace. Use windows.focus first."
        )
    return window
