"""Hyprland's windows and workspaces."""

import threading
from collections.abc import Sequence
from typing import Any

from deskbrid import waiting
from deskbrid.backends.follower import WindowIds
from deskbrid.backends.hyprland.ipc import Ipc, is_plain, stalled
from deskbrid.backends.ports import (
    Surface,
    Surfaces,
    Visibility,
    WindowPlacement,
    Windows,
    WindowStates,
    Workspaces,
)
from deskbrid.backends.wayland.seat import Focus
from deskbrid.host import quiet
from deskbrid.protocol.errors import NotFound, NotSupported
from deskbrid.protocol.geometry import edges, from_edges, overlap, rect
from deskbrid.protocol.records import Monitor, Rect, Window, Workspace

_HIDING_PLACE = "special:minimized"
# Bits of a client's `fullscreen`, and the dispatcher's own numbers for them.
_MAXIMIZED, _FULLSCREEN = 1, 2
_TOGGLE_MODE = {_MAXIMIZED: 1, _FULLSCREEN: 0}


class HyprlandWindows(Windows, WindowStates, WindowPlacement, Workspaces, Visibility, Surfaces):
    mechanism = "Hyprland IPC"

    def __init__(self, ipc: Ipc) -> None:
        self._ipc = ipc
        self._lock = threading.Lock()
        self._ids = WindowIds()
        #: From the bottom of the stack to the top.
        self._clients: dict[str, Any] = {}
        self._shown_workspaces: set[int] = set()
        self._border = 0
        #: Our ids, by Hyprland's addresses.
        self._unnumbered: dict[str, int] = {}
        #: Where each window that we minimised came from.
        self._homes: dict[str, int] = {}

    def windows(self) -> Sequence[Window]:
        # Under one lock, so that an older list can never replace a newer one.
        with waiting.holding(self._lock, waiting.deadline(at_least=0.2), stalled):
            listed, active, monitors, border = self._ipc.ask(
                "clients", "activewindow", "monitors", "getoption general:border_size"
            )
            # An address is used again, and only newer releases have stableId.
            clients = {
                (c["address"], c["pid"], c.get("stableId")): c for c in listed if c["mapped"]
            }
            ids = self._ids.renew(clients)
            self._clients = {ids[key]: client for key, client in clients.items()}
            self._homes = {key: home for key, home in self._homes.items() if key in self._clients}
            self._border = border["int"]
            kinds = ("activeWorkspace", "specialWorkspace")
            self._shown_workspaces = {self._id(each[kind]) for each in monitors for kind in kinds}
            names = {monitor["id"]: monitor["name"] for monitor in monitors}
            by_use = sorted(
                self._clients.items(), key=lambda pair: pair[1]["focusHistoryID"] % 99999
            )
            return [self._describe(*pair, active.get("address"), names) for pair in by_use]

    def _id(self, workspace: Any) -> int:
        """Since 0.57, a special or named workspace has an address in place of a negative id."""
        if "id" in workspace:
            return int(workspace["id"])
        return self._unnumbered.setdefault(workspace["address"], -1 - len(self._unnumbered))

    def _workspace_of(self, window: Window) -> int:
        return self._id(self._client(window)["workspace"])

    def _active_workspace(self) -> int:
        return self._id(self._ipc.ask("activeworkspace")[0])

    def _describe(
        self, window_id: str, client: Any, active: str, monitors: dict[int, str]
    ) -> Window:
        is_special = client["workspace"]["name"].startswith("special:")
        workspace_id = self._id(client["workspace"])
        is_hidden = is_special and workspace_id not in self._shown_workspaces
        state = int(client["fullscreen"])
        border = 0 if state & _FULLSCREEN else self._border
        (x, y), (width, height) = client["at"], client["size"]
        return {
            "id": window_id,
            "title": client["title"],
            "app_id": client["class"],
            "pid": client["pid"] if client["pid"] > 0 else None,
            "workspace_id": None if is_special or client["pinned"] else workspace_id,
            "monitor": None if is_hidden else monitors.get(client["monitor"]),
            "geometry": rect(x - border, y - border, width + 2 * border, height + 2 * border),
            "is_focused": client["address"] == active and not is_hidden,
            "is_minimized": is_hidden,
            "is_maximized": state == _MAXIMIZED,
            "is_fullscreen": bool(state & _FULLSCREEN),
            "native_id": client["address"],
        }

    def focused_app(self) -> Focus:
        (active,) = self._ipc.ask("activewindow")
        return Focus(
            active.get("pid"),
            active.get("xwayland", False),
            active.get("class", ""),
            active.get("address"),
        )

    def focus(self, window: Window) -> None:
        if self._client(window)["workspace"]["name"] == _HIDING_PLACE:
            home = self._homes.pop(window["id"], 0)
            self.move_window(window, home if home > 0 else self._active_workspace())
        # Raising gives the focus to whatever is under the pointer, so it comes first.
        if self._client(window)["floating"]:
            self._dispatch("raise", window)
        self._dispatch("focus", window)

    def close(self, window: Window) -> None:
        self._dispatch("close", window)

    def minimize(self, window: Window) -> None:
        if not window["is_minimized"]:
            self._homes[window["id"]] = self._workspace_of(window)
            self._dispatch("send", window, _HIDING_PLACE)

    def maximize(self, window: Window) -> None:
        if not window["is_maximized"]:
            self._toggle(window, _MAXIMIZED)

    def fullscreen(self, window: Window) -> None:
        if not window["is_fullscreen"]:
            self._toggle(window, _FULLSCREEN)

    def restore(self, window: Window) -> None:
        if window["is_minimized"]:
            self.focus(window)
        for state in (_FULLSCREEN, _MAXIMIZED):
            self.windows()
            if self._client(window)["fullscreen"] & state:
                self._toggle(window, state)

    def _toggle(self, window: Window, state: int) -> None:
        if not self._ipc.speaks_lua:
            self._dispatch("focus", window)
            # Otherwise it would be some other window that changes.
            if self._ipc.ask("activewindow")[0].get("address") != window["native_id"]:
                return
        self._dispatch("toggle_fullscreen", window, _TOGGLE_MODE[state])

    def move_resize(self, window: Window, frame: Rect) -> None:
        border = self._border
        self._dispatch("float", window)
        self._send_to_monitor(window, frame)
        # Resizing keeps the centre, so it comes first.
        size = max(1, frame["width"] - 2 * border), max(1, frame["height"] - 2 * border)
        self._dispatch("resize", window, *size)
        place = frame["x"] + border, frame["y"] + border
        self._dispatch("move", window, *place)
        if list(size) != self._client(window)["size"]:
            # When the app next paints, Hyprland holds it to its limits, again about the centre.
            quiet.let_app_settle(window["pid"])
            self._dispatch("move", window, *place)

    def size_step(self, window: Window) -> int:
        """Even a terminal gets the very frame that was asked for."""
        return 0

    def _send_to_monitor(self, window: Window, frame: Rect) -> None:
        """Moving leaves a window on its workspace, and it would come and go with that."""
        shares = {}
        for each in self._ipc.ask("monitors")[0]:
            size = [round(each[side] / each["scale"]) for side in ("width", "height")]
            area = rect(each["x"], each["y"], *size[:: -1 if each["transform"] % 2 else 1])
            if shared := overlap(frame, area):
                shares[each["id"], self._id(each["activeWorkspace"])] = (
                    shared["width"] * shared["height"]
                )
        if shares:
            monitor, workspace = max(shares, key=shares.__getitem__)
            if monitor != self._client(window)["monitor"]:
                self.move_window(window, workspace)

    def work_area(self, monitor: Monitor) -> Rect:
        for each in self._ipc.ask("monitors")[0]:
            if each["name"] == monitor["name"]:
                (left, top, right, bottom), reserved = edges(monitor), each["reserved"]
                return from_edges(
                    left + reserved[0], top + reserved[1], right - reserved[2], bottom - reserved[3]
                )
        raise NotFound(f"The monitor {monitor['name']} has gone.")

    def workspaces(self) -> Sequence[Workspace]:
        listed, active = self._ipc.ask("workspaces", "activeworkspace")
        names, active_id = {self._id(each): each["name"] for each in listed}, self._id(active)
        return [
            {"id": workspace_id, "name": name, "is_active": workspace_id == active_id}
            for workspace_id, name in sorted(names.items())
            if not name.startswith("special:")
        ]

    def can_create(self, workspace_id: int) -> bool:
        return workspace_id > 0

    def switch(self, workspace_id: int) -> None:
        # With workspace_back_and_forth, asking for the present one would leave it.
        if self._active_workspace() == workspace_id:
            return
        residents = [w for w in self.windows() if w["workspace_id"] == workspace_id]
        if workspace_id < 0 and residents:
            self._dispatch("focus", residents[0])
        else:
            self._ipc.dispatch("switch", self._selector(workspace_id))

    def move_window(self, window: Window, workspace_id: int) -> None:
        if self._workspace_of(window) != workspace_id:
            self._dispatch("send", window, self._selector(workspace_id))

    def _selector(self, workspace_id: int) -> str:
        """A named workspace has a negative id, which a dispatcher would take for a step back."""
        if workspace_id > 0:
            return str(workspace_id)
        names = {
            self._id(each): each.get("address", each["name"])
            for each in self._ipc.ask("workspaces")[0]
        }
        name = names.get(workspace_id, "")
        if not is_plain(name):
            raise NotSupported(
                "Hyprland reaches that workspace only by its name, which is not safe to pass. "
                "Name it with letters, digits, - and _ alone."
            )
        return f"name:{name}"

    def surface(self, window: Window) -> Surface:
        """Hyprland does not tell how wide an app's shadows are."""
        client = self._client(window)
        content = rect(*client["at"], *client["size"])
        return Surface(content, content)

    def is_showing(self, window: Window) -> bool:
        client = self._client(window)
        is_on_show = self._id(client["workspace"]) in self._shown_workspaces or client["pinned"]
        # Newer releases do not call a window behind a tab hidden.
        return bool(is_on_show and not client["hidden"] and client.get("acceptsInput", True))

    def is_covered(self, window: Window) -> bool:
        windows = self.windows()
        heights = {
            key: (
                c["workspace"]["name"].startswith("special:"),
                c["floating"] or c["fullscreen"] > 0,
                index,
            )
            for index, (key, c) in enumerate(self._clients.items())
        }
        self._client(window)
        return any(
            heights.get(other["id"], ()) > heights[window["id"]]
            and self.is_showing(other)
            and overlap(other["geometry"], window["geometry"])
            for other in windows
        )

    def _client(self, window: Window) -> Any:
        if client := self._clients.get(window["id"]):
            return client
        raise NotFound(f"The window {window['id']} has closed.")

    def _dispatch(self, name: str, window: Window, *values: str | int) -> None:
        self._ipc.dispatch(name, f"address:{self._client(window)['address']}", *values)
