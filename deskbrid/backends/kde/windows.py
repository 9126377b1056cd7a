"""KWin's windows and virtual desktops, through our script."""

import logging
import threading
from collections.abc import Sequence
from typing import Any

from deskbrid.backends import ports
from deskbrid.backends.desktop import Observer
from deskbrid.backends.follower import WindowIds
from deskbrid.backends.kde.script import KEEP_ALIVE_SECONDS, KWIN, Script
from deskbrid.backends.wayland.outputs import WaylandMonitors
from deskbrid.backends.wayland.seat import Focus
from deskbrid.host import quiet
from deskbrid.host.bus.connection import Connection
from deskbrid.host.bus.remote import Remote
from deskbrid.protocol.errors import DeskbridError, NotFound
from deskbrid.protocol.geometry import monitor_showing, overlap, rect
from deskbrid.protocol.records import Monitor, Point, Rect, Window, Workspace

log = logging.getLogger(__name__)


class KWinWindows(
    ports.Windows,
    ports.WindowStates,
    ports.WindowPlacement,
    ports.Workspaces,
    ports.Visibility,
    ports.Surfaces,
):
    mechanism = "a KWin script"

    def __init__(self, bus: Connection, monitors: WaylandMonitors, observer: Observer) -> None:
        self._monitors, self._observer = monitors, observer
        self._news, self._is_closed = threading.Event(), False
        self._script = Script(bus, self._news.set)
        self._kwin = Remote(bus, KWIN, "/KWin", KWIN.name)
        self._lock, self._ids = threading.Lock(), WindowIds()
        self._read_from: tuple[object, object] = None, None
        self._facts: dict[str, Any] = {}
        self._windows: list[Window] = []
        self._report()
        threading.Thread(target=self._follow, name="kwin", daemon=True).start()

    def stop(self) -> None:
        self._is_closed = True
        self._news.set()
        self._script.close()

    def _report(self) -> None:
        self._observer.workspaces_are(self.workspaces())
        self._observer.windows_are(self._current())

    def _follow(self) -> None:
        while True:
            self._news.wait(KEEP_ALIVE_SECONDS)
            self._news.clear()
            if self._is_closed:
                return
            try:
                self._report()
            except DeskbridError as error:
                log.debug("%s", error.message)

    def windows(self) -> Sequence[Window]:
        self._script.ask("look")
        return self._current()

    def _current(self) -> list[Window]:
        with self._lock:
            state, monitors = self._script.state, self._monitors.current
            if state is not self._read_from[0] or monitors is not self._read_from[1]:
                self._read_from = state, monitors
                ids = self._ids.renew(facts["id"] for facts in state["windows"])
                self._facts = {ids[facts["id"]]: facts for facts in state["windows"]}
                self._windows = [_describe(*each, monitors) for each in self._facts.items()]
            return self._windows

    def focused_app(self) -> Focus:
        focused = next((window for window in self.windows() if window["is_focused"]), None)
        if not focused or not (facts := self._facts.get(focused["id"])):
            return Focus(None, is_xwayland=False)
        return Focus(focused["pid"], facts["is_x11"], focused["app_id"], focused["id"])

    def pointer_position(self) -> Point:
        x, y = self._script.ask("pointer")
        return {"x": x, "y": y}

    def _ask(self, operation: str, window: Window, *numbers: int) -> Any:
        return self._script.ask(operation, window["native_id"], *numbers)

    def focus(self, window: Window) -> None:
        self._ask("focus", window)

    def close(self, window: Window) -> None:
        self._ask("close", window)

    def minimize(self, window: Window) -> None:
        self._ask("minimize", window)

    def maximize(self, window: Window) -> None:
        self._ask("maximize", window)

    def fullscreen(self, window: Window) -> None:
        self._ask("fullscreen", window)

    def restore(self, window: Window) -> None:
        self._ask("restore", window)

    def move_resize(self, window: Window, frame: Rect) -> None:
        self._ask("place", window, frame["x"], frame["y"], frame["width"], frame["height"])
        is_resized = any(frame[key] != window["geometry"][key] for key in ("width", "height"))
        if is_resized and self._facts.get(window["id"], {}).get("is_x11"):
            # An X window has the size at once, and its app may then ask for a rounder one.
            quiet.let_app_settle(window["pid"])

    def size_step(self, window: Window) -> int:
        is_resizable = self._facts.get(window["id"], {}).get("is_resizable")
        return super().size_step(window) if is_resizable else 0

    def work_area(self, monitor: Monitor) -> Rect:
        return rect(*self._script.ask("workArea", "", monitor["x"] + 1, monitor["y"] + 1))

    def surface(self, window: Window) -> ports.Surface:
        self.windows()
        if not (facts := self._facts.get(window["id"])):
            raise NotFound(f"The window {window['id']} has closed.")
        frame = rect(*facts["frame"])
        # KWin 5 has no client area to tell. There the frame cuts the shadows off the buffer.
        content = overlap(rect(*facts["client"]), frame) or frame
        return ports.Surface(content, rect(*facts["buffer"]))

    def workspaces(self) -> Sequence[Workspace]:
        names = self._script.ask("desktopNames")
        return [
            {"id": number, "name": name, "is_active": number == self._script.state["desktop"]}
            for number, name in enumerate(names, 1)
        ]

    def switch(self, workspace_id: int) -> None:
        self._script.ask("switchTo", "", workspace_id)

    def move_window(self, window: Window, workspace_id: int) -> None:
        self._ask("moveTo", window, workspace_id)

    def is_showing(self, window: Window) -> bool:
        # A script is not told of "Peek at Desktop", which hides every window.
        return self._ask("isShowing", window) and not self._kwin.get("showingDesktop")

    def is_covered(self, window: Window) -> bool:
        return any(overlap(rect(*box), window["geometry"]) for box in self._ask("above", window))


def _describe(window_id: str, facts: Any, monitors: Sequence[Monitor]) -> Window:
    frame = rect(*facts["frame"])
    return {
        "id": window_id,
        "title": facts["title"],
        "app_id": facts["app_id"],
        "pid": facts["pid"] if facts["pid"] > 0 else None,
        "workspace_id": next(iter(facts["desktops"]), None),
        "monitor": monitor_showing(frame, monitors),
        "geometry": frame,
        "is_focused": facts["is_focused"],
        "is_minimized": facts["is_minimized"],
        "is_maximized": facts["is_maximized"],
        "is_fullscreen": facts["is_fullscreen"],
        "native_id": facts["id"],
    }
