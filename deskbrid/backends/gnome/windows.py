"""Windows and workspaces, through the extension."""

import contextlib
import logging
import select
import socket
import threading
from collections.abc import Sequence
from typing import Any

from deskbrid import waiting
from deskbrid.backends import ports
from deskbrid.backends.desktop import Observer
from deskbrid.backends.follower import WindowIds
from deskbrid.backends.gnome.monitors import DisplayConfig
from deskbrid.backends.gnome.shell import Extension, stalled
from deskbrid.backends.wayland.connection import Connection
from deskbrid.backends.wayland.seat import Focus
from deskbrid.protocol.errors import DeskbridError
from deskbrid.protocol.geometry import monitor_showing, overlap
from deskbrid.protocol.records import Monitor, Rect, Window, Workspace

log = logging.getLogger(__name__)

_RETRY_MS = 100


class ShellWindows(
    ports.Windows,
    ports.WindowStates,
    ports.WindowPlacement,
    ports.Surfaces,
    ports.Workspaces,
    ports.Visibility,
):
    """The Shell rings the bell as a change happens. So after a Wayland round trip, which costs a
    tenth of a call into the extension, a silent bell proves that the last answer still holds.
    """

    mechanism = Extension.mechanism

    def __init__(
        self,
        extension: Extension,
        bell: socket.socket,
        wayland: Connection,
        monitors: DisplayConfig,
        observer: Observer,
    ) -> None:
        self._extension, self._bell, self._wayland = extension, bell, wayland
        self._monitors, self._observer = monitors, observer
        self._lock, self._ids = threading.Lock(), WindowIds()
        self._windows: list[Window] = []
        self._workspaces: list[Workspace] = []
        self._x11: set[str] = set()
        self._is_stale = True
        self._refresh()
        threading.Thread(target=self._follow, name="follower", daemon=True).start()

    def windows(self) -> Sequence[Window]:
        self._catch_up()
        return self._windows

    def workspaces(self) -> Sequence[Workspace]:
        self._catch_up()
        return self._workspaces

    def focused_app(self) -> Focus:
        if not (window := next((each for each in self.windows() if each["is_focused"]), None)):
            return Focus(None, is_xwayland=False)
        return Focus(window["pid"], window["id"] in self._x11, window["app_id"], window["id"])

    def focus(self, window: Window) -> None:
        self._ask("Change", window, "s", "focus")

    def close(self, window: Window) -> None:
        self._ask("Change", window, "s", "close")

    def minimize(self, window: Window) -> None:
        self._ask("Change", window, "s", "minimize")

    def maximize(self, window: Window) -> None:
        self._ask("Change", window, "s", "maximize")

    def fullscreen(self, window: Window) -> None:
        self._ask("Change", window, "s", "fullscreen")

    def restore(self, window: Window) -> None:
        self._ask("Change", window, "s", "restore")

    def move_resize(self, window: Window, frame: Rect) -> None:
        self._ask("Place", window, "iiii", frame["x"], frame["y"], frame["width"], frame["height"])

    def size_step(self, window: Window) -> int:
        return super().size_step(window) if self._ask("Inspect", window)["is_resizable"] else 0

    def work_area(self, monitor: Monitor) -> Rect:
        area: Rect = self._extension.ask("WorkArea", "ii", monitor["x"], monitor["y"])
        return area

    def surface(self, window: Window) -> ports.Surface:
        seen = self._ask("Inspect", window)
        # Mutter's client rectangle leaves out its own decorations, but not the app's shadows.
        content = overlap(seen["content"], seen["frame"]) or seen["frame"]
        return ports.Surface(content, seen["content" if window["id"] in self._x11 else "buffer"])

    def switch(self, workspace_id: int) -> None:
        self._extension.ask("SwitchWorkspace", "i", workspace_id)

    def move_window(self, window: Window, workspace_id: int) -> None:
        self._ask("SendToWorkspace", window, "i", workspace_id)

    def is_showing(self, window: Window) -> bool:
        return bool(self._ask("Inspect", window)["is_showing"])

    def is_covered(self, window: Window) -> bool:
        seen = self._ask("Inspect", window)
        return seen["is_under_shell"] or any(overlap(seen["frame"], it) for it in seen["above"])

    def _ask(self, method: str, window: Window, signature: str = "", *arguments: object) -> Any:
        return self._extension.ask(method, f"u{signature}", int(window["native_id"]), *arguments)

    def _catch_up(self) -> None:
        with self._wayland:
            self._wayland.catch_up()
        self._refresh()

    def _refresh(self) -> None:
        with waiting.holding(self._lock, waiting.deadline(at_least=0.2), stalled):
            with contextlib.suppress(OSError):
                self._bell.recv(16, socket.MSG_DONTWAIT)
                self._is_stale = True
            if self._is_stale:
                self._take(self._extension.ask("Describe"))
                self._is_stale = False

    def _take(self, state: dict[str, Any]) -> None:
        ids, monitors = (
            self._ids.renew(w["id"] for w in state["windows"]),
            self._monitors.monitors(),
        )
        for each in state["windows"]:
            each["native_id"], each["id"] = str(each["id"]), ids[each["id"]]
            each["monitor"] = monitor_showing(each["geometry"], monitors)
        self._x11 = {each["id"] for each in state["windows"] if each.pop("is_x11")}
        self._windows, self._workspaces = state["windows"], state["workspaces"]
        # Whichever thread took the bell's byte must tell, and in order.
        self._observer.workspaces_are(self._workspaces)
        self._observer.windows_are(self._windows)

    def _follow(self) -> None:
        news = select.poll()
        news.register(self._bell, select.POLLIN)
        while not any(kind & ~select.POLLIN for _, kind in news.poll(self._wait_ms())):
            try:
                self._refresh()
            except DeskbridError as error:
                log.debug("%s", error.message)
        self._observer.lost()

    def _wait_ms(self) -> int | None:
        return _RETRY_MS if self._is_stale else None
