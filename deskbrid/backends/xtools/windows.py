"""Windows and workspaces, through wmctrl, with xprop for what wmctrl cannot show."""

import contextlib
import re
import threading
from collections.abc import Sequence

from deskbrid import waiting
from deskbrid.backends.follower import WindowIds
from deskbrid.backends.ports import (
    Monitors,
    WindowPlacement,
    Windows,
    WindowStates,
    Workspaces,
)
from deskbrid.backends.xtools.tools import Tools
from deskbrid.protocol.errors import BackendError
from deskbrid.protocol.geometry import from_edges, plain_monitor, rect
from deskbrid.protocol.records import Monitor, Rect, Window, Workspace

_WINDOW = re.compile(
    r"^(0x[0-9a-f]{8}) +(-?\d+) +(\d+) +(-?\d+) +(-?\d+) +(\d+) +(\d+) +(.*?) {2,}\S+ ?(.*)$",
    re.MULTILINE,
)
_WORKSPACE = re.compile(
    r"^(\d+) +([*-]) DG: .*? WA: (?:(-?\d+),(-?\d+) (\d+)x(\d+)|N/A) +(.*)$", re.MULTILINE
)
_MAXIMIZED = "maximized_vert,maximized_horz"
_SCREEN = "root"


class WmctrlWindows(Windows, Workspaces, Monitors):
    mechanism = "wmctrl"
    _shortcomings = "Without xprop, geometry is approximate and window states read as false."

    def __init__(self, tools: Tools, why: str) -> None:
        self._tools = tools
        self._ids = WindowIds()
        self._listing = threading.Lock()
        self.degraded = f"Slow, with no events and all monitors as one. {self._shortcomings} {why}"

    def windows(self) -> Sequence[Window]:
        with self._listing:
            rows = _WINDOW.findall(self._list_windows())
            ids = self._ids.renew((row[0], row[2]) for row in rows)
        active = 0
        with contextlib.suppress(BackendError):  # It fails when nothing has the focus.
            active = int(self._tools.run("xdotool", "getactivewindow"))
        windows: list[Window] = [
            {
                "id": ids[xid, pid],
                "title": "" if title == "N/A" else title,
                "app_id": _class_of(names),
                "pid": int(pid) or None,
                "workspace_id": None if workspace == "-1" else int(workspace),
                "monitor": _SCREEN,
                "geometry": rect(*map(int, geometry)),
                "is_focused": int(xid, 16) == active,
                "is_minimized": False,
                "is_maximized": False,
                "is_fullscreen": False,
                "native_id": xid,
            }
            for xid, workspace, pid, *geometry, names, title in reversed(rows)
        ]
        return sorted(windows, key=lambda window: not window["is_focused"])

    def _list_windows(self) -> str:
        until = waiting.deadline()
        while True:
            try:
                return self._tools.run("wmctrl", "-lGpx")
            except BackendError as error:
                # wmctrl dies of a closed window that the manager still lists.
                if "X Error" not in error.message or not waiting.remaining(until):
                    raise

    def focus(self, window: Window) -> None:
        self._tools.run("wmctrl", "-ia", window["native_id"])

    def close(self, window: Window) -> None:
        self._tools.run("wmctrl", "-ic", window["native_id"])

    def workspaces(self) -> Sequence[Workspace]:
        return [
            {"id": int(number), "name": name, "is_active": mark == "*"}
            for number, mark, *_, name in _WORKSPACE.findall(self._tools.run("wmctrl", "-d"))
        ]

    def switch(self, workspace_id: int) -> None:
        self._tools.run("wmctrl", "-s", workspace_id)

    def move_window(self, window: Window, workspace_id: int) -> None:
        self._tools.run("wmctrl", "-ir", window["native_id"], "-t", workspace_id)

    def monitors(self) -> Sequence[Monitor]:
        width, height = map(int, self._tools.run("xdotool", "getdisplaygeometry").split())
        return [{**plain_monitor(0, _SCREEN, rect(0, 0, width, height)), "primary": True}]


class XpropWindows(WmctrlWindows, WindowStates, WindowPlacement):
    """A change is offered only where it can be observed, and that takes xprop."""

    mechanism = "wmctrl and xprop"
    _shortcomings = "Tiled windows cannot be moved."

    def windows(self) -> Sequence[Window]:
        windows = []
        for window in super().windows():
            with contextlib.suppress(BackendError):  # It has closed.
                state, borders, shadow = self._inspect(window)
                inner = window["geometry"]
                # wmctrl counts the offset inside the frame twice.
                x, y = inner["x"] - borders[0], inner["y"] - borders[2]
                left, right, top, bottom = (b - s for b, s in zip(borders, shadow, strict=True))
                window["geometry"] = from_edges(
                    x - left, y - top, x + inner["width"] + right, y + inner["height"] + bottom
                )
                window["is_minimized"] = "_HIDDEN" in state
                window["is_maximized"] = state.count("_MAXIMIZED") == 2
                window["is_fullscreen"] = "_FULLSCREEN" in state
                windows.append(window)
        return windows

    def _inspect(self, window: Window) -> tuple[str, list[int], list[int]]:
        names = "_NET_WM_STATE", "_NET_FRAME_EXTENTS", "_GTK_FRAME_EXTENTS"
        lines = self._tools.run("xprop", "-notype", "-id", window["native_id"], *names).splitlines()
        borders, shadow = (
            [*map(int, re.findall(r"\d+", line)), 0, 0, 0, 0][:4] for line in lines[1:3]
        )
        return lines[0], borders, shadow

    def minimize(self, window: Window) -> None:
        self._tools.run("xdotool", "windowminimize", window["native_id"])

    def maximize(self, window: Window) -> None:
        self._change(window, "-b", f"add,{_MAXIMIZED}")

    def fullscreen(self, window: Window) -> None:
        self._change(window, "-b", "add,fullscreen")

    def restore(self, window: Window) -> None:
        if window["is_minimized"]:
            self.focus(window)
        self._change(window, "-b", "remove,fullscreen")
        self._change(window, "-b", f"remove,{_MAXIMIZED}")

    def move_resize(self, window: Window, frame: Rect) -> None:
        _, borders, shadow = self._inspect(window)
        width = frame["width"] - sum(borders[:2]) + sum(shadow[:2])
        height = frame["height"] - sum(borders[2:]) + sum(shadow[2:])
        x, y, north_west = frame["x"] - shadow[0], frame["y"] - shadow[2], 1
        self._change(window, "-e", f"{north_west},{x},{y},{max(1, width)},{max(1, height)}")

    def work_area(self, monitor: Monitor) -> Rect:
        for _, mark, *area, _ in _WORKSPACE.findall(self._tools.run("wmctrl", "-d")):
            if mark == "*" and all(area):
                return rect(*map(int, area))
        return rect(0, 0, monitor["width"], monitor["height"])

    def _change(self, window: Window, *arguments: str) -> None:
        self._tools.run("wmctrl", "-ir", window["native_id"], *arguments)


def _class_of(names: str) -> str:
    """wmctrl joins the instance and the class with a dot, and both may hold dots themselves."""
    parts = names.split(".")
    return "" if names == "N/A" else ".".join(parts[len(parts) // 2 :])
