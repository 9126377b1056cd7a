"""Windows."""

from typing import Annotated, TypedDict

from deskbrid import waiting
from deskbrid.actions.common import Height, MonitorName, Width, WindowId, X, Y
from deskbrid.backends.desktop import Desktop
from deskbrid.backends.ports import Monitors, WindowPlacement, Windows, WindowStates
from deskbrid.control import launching
from deskbrid.control import windows as control
from deskbrid.control.matching import find_monitor, find_window
from deskbrid.control.tiling import Preset, tile_frame
from deskbrid.host.apps.catalogue import Catalogue
from deskbrid.policy.rights import Caller
from deskbrid.protocol.action import action
from deskbrid.protocol.errors import InvalidParams
from deskbrid.protocol.geometry import rect
from deskbrid.protocol.parameters import Param
from deskbrid.protocol.records import Window

_EXAMPLE = {"window_id": "xterm"}


class Closed(TypedDict):
    window_id: str
    closed: bool


class Activated(TypedDict):
    launched: bool
    window: Window


@action("windows.list", effect="read")
def list_windows(windows: Windows, /) -> list[Window]:
    """List the windows, most recently used first."""
    return list(windows.windows())


@action("windows.get", effect="read", example={"window_id": "focused"})
def get(windows: Windows, /, *, window_id: WindowId) -> Window:
    """Describe one window."""
    return find_window(windows, window_id)


@action("windows.focus", effect="change", example=_EXAMPLE)
def focus(windows: Windows, /, *, window_id: WindowId) -> Window:
    """Give a window the keyboard, even if it is minimised or on another workspace."""
    return control.focus(windows, find_window(windows, window_id))


@action("windows.minimize", effect="change", example=_EXAMPLE)
def minimize(windows: Windows, states: WindowStates, /, *, window_id: WindowId) -> Window:
    """Hide a window. On i3 and Sway it goes to the scratchpad."""
    return control.minimize(windows, states, find_window(windows, window_id))


@action("windows.maximize", effect="change", example=_EXAMPLE)
def maximize(windows: Windows, states: WindowStates, /, *, window_id: WindowId) -> Window:
    """Make a window fill its monitor's work area."""
    return control.maximize(windows, states, find_window(windows, window_id))


@action("windows.fullscreen", effect="change", example=_EXAMPLE)
def fullscreen(windows: Windows, states: WindowStates, /, *, window_id: WindowId) -> Window:
    """Make a window fill its whole monitor. windows.restore undoes it."""
    return control.fullscreen(windows, states, find_window(windows, window_id))


@action("windows.restore", effect="change", example=_EXAMPLE)
def restore(windows: Windows, states: WindowStates, /, *, window_id: WindowId) -> Window:
    """Bring a window back from being minimised, maximised or full-screen."""
    return control.restore(windows, states, find_window(windows, window_id))


@action("windows.close", effect="change", example=_EXAMPLE)
def close(windows: Windows, /, *, window_id: WindowId) -> Closed:
    """Ask a window to close, as its close button does.

    closed is false if the app stays, for instance to ask about unsaved work. A window_id that
    matches several windows is refused.
    """
    window = find_window(windows, window_id, only_one=True)
    known = {each["id"] for each in windows.windows()}

    def has_reacted() -> bool:
        now = windows.windows()
        asks = any(w["id"] not in known and w["pid"] == window["pid"] for w in now)
        return asks or all(each["id"] != window["id"] for each in now)

    windows.close(window)
    waiting.wait_until(has_reacted, waiting.deadline())
    return {"window_id": window["id"], "closed": control.look_up(windows, window) is None}


def _check_some_change(**given: object) -> None:
    if given.keys() == {"window_id"}:
        raise InvalidParams("windows.move_resize needs at least one of x, y, width and height.")


@action(
    "windows.move_resize",
    effect="change",
    example={**_EXAMPLE, "x": 100, "y": 80, "width": 800, "height": 600},
    check=_check_some_change,
)
def move_resize(
    windows: Windows,
    states: WindowStates,
    placement: WindowPlacement,
    /,
    *,
    window_id: WindowId,
    x: X | None = None,
    y: Y | None = None,
    width: Width | None = None,
    height: Height | None = None,
) -> Window:
    """Move or resize a window's visible frame.

    What is left out stays as it is. A maximised, full-screen or tiled window leaves that state
    first. An app can bend the size, as a terminal does; the reply has the real one.
    """
    window = control.restored(windows, states, find_window(windows, window_id))
    now = window["geometry"]
    wanted = rect(
        now["x"] if x is None else x,
        now["y"] if y is None else y,
        width or now["width"],
        height or now["height"],
    )
    return control.move_resize(windows, placement, window, wanted)


@action("windows.tile", effect="change", example={**_EXAMPLE, "preset": "left"})
def tile(
    windows: Windows,
    states: WindowStates,
    placement: WindowPlacement,
    monitors: Monitors,
    /,
    *,
    window_id: WindowId,
    preset: Annotated[Preset, Param("Where to put it")],
    monitor: MonitorName | None = None,
    padding: Annotated[int, Param("The gap around it, in pixels", range=(0, 10000))] = 0,
) -> Window:
    """Put a window in a half or a corner of a monitor, clear of the panels.

    The monitor is by default the window's own. center keeps the window's size.
    """
    window = find_window(windows, window_id)
    area = placement.work_area(find_monitor(monitors, monitor or window["monitor"] or "primary"))
    tile_frame(area, preset, padding, window["geometry"])  # Refuses before anything changes.
    window = control.restored(windows, states, window)
    wanted = tile_frame(area, preset, padding, window["geometry"])
    return control.move_resize(windows, placement, window, wanted)


@action("windows.activate_or_launch", effect="change", example={"app_id": "xterm"})
def activate_or_launch(
    desktop: Desktop,
    windows: Windows,
    caller: Caller,
    catalogue: Catalogue,
    /,
    *,
    app_id: Annotated[str, Param("The app id of its windows, in any case, or one from apps.list")],
    command: Annotated[
        list[str] | None,
        Param(
            "The program and its arguments; by default the app id, or its desktop entry's",
            "command",
            implies="process.start",
        ),
    ] = None,
    workdir: Annotated[str | None, Param("Where it starts; by default at home", "path")] = None,
    env: Annotated[dict[str, str] | None, Param("More environment variables")] = None,
) -> Activated:
    """Focus an app's window, starting the app if it has none.

    Waits up to 20 seconds for the window. The app does not end with the daemon, unless the
    desktop is the daemon's own.
    """
    caller.rights.require_app(app_id)
    with launching.turn_of(app_id):
        names, running = [app_id], launching.windows_of(windows.windows(), app_id)
        if not (running or command) and (app := launching.entry_for(catalogue, app_id, env)):
            names, command, workdir = app.names, app.command, workdir or app.workdir
            running = launching.windows_of(windows.windows(), *names)
        if running:
            return {"launched": False, "window": control.focus(windows, running[0])}
        caller.rights.require("process.start", "Launching an app")
        caller.rights.refuse_if_denied("apps.launch", "Launching an app")
        environment = {**desktop.environment, **(env or {})}
        window = launching.launch(windows, names, command or [app_id], environment, workdir)
    return {"launched": True, "window": window}
