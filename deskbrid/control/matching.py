"""Finding the window, workspace or monitor that a caller means."""

from collections.abc import Callable, Sequence

from deskbrid.backends.ports import WINDOW_ID, Monitors, Windows, Workspaces
from deskbrid.protocol.errors import InvalidParams, NotFound
from deskbrid.protocol.phrases import did_you_mean, nearest, quote
from deskbrid.protocol.records import Monitor, Window

_NAMED_IN_ERRORS = 10


def matching_windows(windows: Sequence[Window], selector: str) -> list[Window]:
    """The windows that match by the first rule that any does, in the order given."""
    wanted = selector.casefold()
    rules: list[Callable[[Window], bool]]
    if WINDOW_ID.fullmatch(selector):
        rules = [lambda window: window["id"] == wanted]
    elif wanted == "focused":
        rules = [lambda window: window["is_focused"]]
    else:
        rules = [
            # A plain number, as Sway has, is more likely part of a title.
            lambda window: wanted.startswith("0x") and window["native_id"] == wanted,
            lambda window: window["app_id"].casefold() == wanted,
            lambda window: window["title"].casefold() == wanted,
            lambda window: wanted in window["app_id"].casefold(),
            lambda window: wanted in window["title"].casefold(),
        ]
    return next(filter(None, (list(filter(rule, windows)) for rule in rules)), [])


def find_window(port: Windows, selector: str, *, only_one: bool = False) -> Window:
    """The most recently used match. With `only_one`, several matches are an error."""
    windows = port.windows()
    found = matching_windows(windows, selector)
    if only_one and len(found) > 1:
        listed = "; ".join(map(label, found[:_NAMED_IN_ERRORS]))
        raise InvalidParams(
            f"{quote(selector)} matches {len(found)} windows: {listed}. Give one id.",
            matches=[{"id": w["id"], "app_id": w["app_id"], "title": w["title"]} for w in found],
        )
    if found:
        return found[0]
    if selector.casefold() == "focused":
        raise NotFound(
            "Window not found: no window has the focus. Give a window_id from windows.list."
        )
    apps = list(dict.fromkeys(window["app_id"].lower() for window in windows if window["app_id"]))
    open_apps = f"Open apps: {', '.join(apps[:_NAMED_IN_ERRORS]) or 'none'}."
    hint = did_you_mean(nearest(selector, apps)[:1], open_apps)
    if WINDOW_ID.fullmatch(selector):
        hint = "It has closed; windows.list gives the present ids."
    raise NotFound(f"Window not found: {quote(selector)}. {hint}")


def label(window: Window) -> str:
    return f"{window['id']} ({window['app_id']} {quote(window['title'])})"


def check_workspace(port: Workspaces, workspace_id: int) -> None:
    ids = [workspace["id"] for workspace in port.workspaces()]
    if workspace_id not in ids and not port.can_create(workspace_id):
        raise NotFound(f"There is no workspace {workspace_id}. The ids are {ids}.")


def find_monitor(port: Monitors, selector: str, *, enabled: bool = True) -> Monitor:
    """By name, id or the word primary."""
    monitors, wanted = port.monitors(), selector.casefold()
    for monitor in monitors:
        if wanted in (
            monitor["name"].casefold(),
            str(monitor["id"]),
            monitor["primary"] and "primary",
        ):
            if enabled and not monitor["enabled"]:
                raise InvalidParams(f"{monitor['name']} is disabled. Use monitor.enable first.")
            return monitor
    names = ", ".join(monitor["name"] for monitor in monitors)
    raise NotFound(f"There is no monitor {quote(selector)}. The monitors are {names}.")
