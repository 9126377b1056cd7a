"""Putting windows back where a layout profile has them."""

import re
from collections.abc import Sequence

from deskbrid.backends.desktop import Desktop
from deskbrid.backends.ports import Monitors, WindowPlacement, Windows, WindowStates, Workspaces
from deskbrid.control import windows as control
from deskbrid.control.profiles import SavedWindow, saved_form
from deskbrid.protocol.geometry import edges, monitor_showing, overlap
from deskbrid.protocol.records import Window


def pair_up(saved: Sequence[SavedWindow], windows: Sequence[Window]) -> dict[int, Window]:
    """For each index into `saved`, the same app's window with the most alike title.

    Ids and pids do not survive a restart. Among equals, a window that is in place stays there.
    """
    entries, free = dict(enumerate(saved)), {window["id"]: window for window in windows}
    pairs: dict[int, Window] = {}

    def take(index: int, window: Window) -> None:
        if index in entries and window["id"] in free:
            del entries[index]
            pairs[index] = free.pop(window["id"])

    # The same titles first, which leaves few to compare each with each.
    for key in (_title_and_place, _title):
        alike: dict[object, list[Window]] = {}
        for window in reversed(free.values()):
            alike.setdefault(key(window), []).append(window)
        for index, entry in list(entries.items()):
            if same := alike.get(key(entry)):
                take(index, same.pop())

    words = {each["title"]: set(re.findall(r"\w+", each["title"])) for each in (*saved, *windows)}

    def likeness(pair: tuple[int, Window]) -> tuple[float, bool]:
        entry, window = saved[pair[0]], pair[1]
        old, new = words[entry["title"]], words[window["title"]]
        return len(old & new) / (len(old | new) or 1), entry["geometry"] == window["geometry"]

    candidates = [
        (index, window)
        for index, entry in entries.items()
        for window in free.values()
        if entry["app_id"] == window["app_id"]
    ]
    for index, window in sorted(candidates, key=likeness, reverse=True):
        take(index, window)
    return pairs


def _title(window: SavedWindow | Window) -> object:
    return window["app_id"], window["title"]


def _title_and_place(window: SavedWindow | Window) -> object:
    return _title(window), edges(window["geometry"])


def put_back(desktop: Desktop, entry: SavedWindow, window: Window) -> Window:
    windows, states = desktop.part(Windows), desktop.part(WindowStates)
    window = control.present(windows, window)
    if {**saved_form(window), "title": entry["title"]} == entry:
        return window
    window = control.restored(windows, states, window)
    if entry["workspace_id"] is not None and entry["workspace_id"] != window["workspace_id"]:
        workspaces = desktop.part(Workspaces)
        window = control.move_to_workspace(windows, workspaces, window, entry["workspace_id"])
    frame, monitors = entry["geometry"], desktop.part(Monitors).monitors()
    fills_monitor = entry["is_maximized"] or entry["is_fullscreen"]
    if fills_monitor:
        # Only the monitor matters, and the window keeps its own size to return to.
        frame = {**window["geometry"], "x": frame["x"], "y": frame["y"]}
    is_on_its_monitor = monitor_showing(entry["geometry"], monitors) == window["monitor"]
    # A window saved on a monitor that has since gone stays where it can be seen.
    if any(overlap(frame, each) for each in monitors) and not (fills_monitor and is_on_its_monitor):
        window = control.move_resize(windows, desktop.part(WindowPlacement), window, frame)
    if entry["is_maximized"]:
        window = control.maximize(windows, states, window)
    if entry["is_fullscreen"]:
        window = control.fullscreen(windows, states, window)
    return control.minimize(windows, states, window) if entry["is_minimized"] else window
