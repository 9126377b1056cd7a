"""Changing windows and workspaces, and returning only once the change can be seen."""

from collections.abc import Callable

from deskbrid import waiting
from deskbrid.backends.ports import WindowPlacement, Windows, WindowStates, Workspaces
from deskbrid.control.matching import check_workspace, label
from deskbrid.protocol.errors import BackendError, NotFound, timed_out
from deskbrid.protocol.geometry import describe, edges
from deskbrid.protocol.records import Rect, Window, Workspace

_SETTLE_SECONDS = 0.1
_IGNORED_SECONDS = 1.0


def look_up(windows: Windows, window: Window) -> Window | None:
    return next((now for now in windows.windows() if now["id"] == window["id"]), None)


def present(windows: Windows, window: Window) -> Window:
    if now := look_up(windows, window):
        return now
    raise NotFound(f"The window {label(window)} has closed.")


def _watch(
    windows: Windows, window: Window, done: Callable[[Window], bool], until: float
) -> Window | None:
    return waiting.wait_until(lambda: now if done(now := present(windows, window)) else None, until)


def _confirm(windows: Windows, window: Window, done: Callable[[Window], bool], verb: str) -> Window:
    if changed := _watch(windows, window, done, waiting.deadline()):
        return changed
    raise timed_out(
        f"The desktop did not {verb} {label(window)}. The window may not allow it, "
        "or a dialog may be in the way."
    )


def focus(windows: Windows, window: Window) -> Window:
    def has_it(now: Window) -> bool:
        return now["is_focused"] and not now["is_minimized"]

    windows.focus(window)
    if focused := _watch(windows, window, has_it, waiting.briefly(_IGNORED_SECONDS)):
        return focused
    # A manager that was still handing the focus on from a hidden window overrides the request.
    windows.focus(present(windows, window))
    return _confirm(windows, window, has_it, "focus")


def minimize(windows: Windows, states: WindowStates, window: Window) -> Window:
    states.minimize(window)
    return _confirm(windows, window, lambda now: now["is_minimized"], "minimize")


def maximize(windows: Windows, states: WindowStates, window: Window) -> Window:
    if window["is_minimized"] or window["is_fullscreen"]:
        window = restore(windows, states, window)
    states.maximize(window)
    return _confirm(windows, window, lambda now: now["is_maximized"], "maximize")


def fullscreen(windows: Windows, states: WindowStates, window: Window) -> Window:
    if window["is_minimized"]:
        window = focus(windows, window)
    states.fullscreen(window)
    return _confirm(windows, window, lambda now: now["is_fullscreen"], "give the full screen to")


def is_restored(window: Window) -> bool:
    return not (window["is_minimized"] or window["is_maximized"] or window["is_fullscreen"])


def restore(windows: Windows, states: WindowStates, window: Window) -> Window:
    states.restore(window)
    return _confirm(windows, window, is_restored, "restore")


def restored(windows: Windows, states: WindowStates, window: Window) -> Window:
    return window if is_restored(window) else restore(windows, states, window)


def move_resize(
    windows: Windows, placement: WindowPlacement, window: Window, wanted: Rect
) -> Window:
    """Place a restored window. The app may bend the size; being ignored is an error."""
    before = window["geometry"]
    if before == wanted:
        return window

    step = placement.size_step(window)

    def is_close(now: Window) -> bool:
        offsets = (abs(a - b) for a, b in zip(edges(now["geometry"]), edges(wanted), strict=True))
        return max(offsets) <= step

    def has_landed(now: Window) -> bool:
        frame = now["geometry"]
        was_resized = (frame["width"], frame["height"]) != (before["width"], before["height"])
        in_place = (frame["x"], frame["y"]) == (wanted["x"], wanted["y"])
        return frame == wanted or (in_place and was_resized and is_close(now))

    def has_answered(now: Window) -> bool:
        return now["geometry"] != before or is_close(now)

    placement.move_resize(window, wanted)
    if placed := _watch(windows, window, has_landed, waiting.briefly(_SETTLE_SECONDS)) or _watch(
        windows, window, has_answered, waiting.deadline(_IGNORED_SECONDS)
    ):
        return placed
    raise BackendError(
        f"{label(window)} stays {describe(before)}, not {describe(wanted)}. "
        "The app limits its size, or the window manager does not let it move."
    )


def switch_workspace(workspaces: Workspaces, workspace_id: int) -> Workspace:
    def arrived() -> Workspace | None:
        listed = workspaces.workspaces()
        return next((w for w in listed if w["id"] == workspace_id and w["is_active"]), None)

    check_workspace(workspaces, workspace_id)
    workspaces.switch(workspace_id)
    if workspace := waiting.wait_until(arrived, waiting.deadline()):
        return workspace
    raise timed_out(f"The desktop did not switch to workspace {workspace_id}.")


def move_to_workspace(
    windows: Windows, workspaces: Workspaces, window: Window, workspace_id: int
) -> Window:
    check_workspace(workspaces, workspace_id)
    workspaces.move_window(window, workspace_id)
    return _confirm(windows, window, lambda now: now["workspace_id"] == workspace_id, "move")
