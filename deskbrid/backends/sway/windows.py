"""Sway's windows and workspaces. Commands hold only numbers and fixed words, never a name."""

import threading
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from deskbrid import waiting
from deskbrid.backends import i3ipc
from deskbrid.backends.follower import WindowIds
from deskbrid.backends.ports import (
    Surface,
    Surfaces,
    Visibility,
    WindowPlacement,
    Windows,
    WindowStates,
    Workspaces,
)
from deskbrid.backends.wayland.seat import Focus, Seat
from deskbrid.host import quiet
from deskbrid.protocol.errors import BackendError, NotFound, NotSupported
from deskbrid.protocol.geometry import overlap, rect
from deskbrid.protocol.records import Monitor, Rect, Window, Workspace

NO_MAXIMIZE = "Sway cannot maximise a window. Use windows.tile with the preset fill."
_SCRATCHPAD = "__i3_scratch"
_MARK = "_deskbrid"
_DEFAULT_SEAT = "seat0"


class _Leaf(NamedTuple):
    node: Any
    workspace: Any
    monitor: str
    is_tab: bool
    #: 0 if tiled, and higher for each floating container nearer the top.
    layer: int


class SwayWindows(Windows, WindowStates, WindowPlacement, Workspaces, Visibility, Surfaces):
    mechanism = "Sway IPC"

    def __init__(self, ipc: i3ipc.Ipc, seat: Seat) -> None:
        self._ipc, self._seat = ipc, seat
        self._lock = threading.Lock()
        self._ids, self._workspace_ids = WindowIds(), i3ipc.WorkspaceIds()
        self._tree_text = ""
        self._names: list[str] = []
        self._hidden_tiles: set[str] = set()
        self._leaves: dict[str, _Leaf] = {}
        #: The leaves' nodes, by Sway's own ids.
        self._nodes: dict[int, Any] = {}
        self._windows: list[Window] = []

    def windows(self) -> Sequence[Window]:
        # Under one lock, so that an older tree can never replace a newer one.
        with waiting.holding(self._lock, waiting.deadline(at_least=0.2), i3ipc.stalled):
            if (text := self._ipc.ask_for_text(i3ipc.GET_TREE)) != self._tree_text:
                self._read(i3ipc.parse(text))
                self._tree_text = text
            return self._windows

    def _read(self, tree: Any) -> None:
        leaves = [
            leaf
            for output in _by_focus(tree)
            for workspace in _by_focus(output)
            for leaf in _leaves_of(workspace, workspace, output["name"])
        ]
        self._names = [space["name"] for output in tree["nodes"] for space in output["nodes"]]
        self._nodes = {leaf.node["id"]: leaf.node for leaf in leaves}
        ids = self._ids.renew(self._nodes)
        self._leaves = {ids[leaf.node["id"]]: leaf for leaf in leaves}
        # The tree orders the focus only within each container.
        recency = {window["id"]: index for index, window in enumerate(self._windows)}
        windows = [self._describe(window_id, leaf) for window_id, leaf in self._leaves.items()]
        self._windows = sorted(
            windows, key=lambda w: (not w["is_focused"], recency.get(w["id"], -1))
        )

    def _describe(self, window_id: str, leaf: _Leaf) -> Window:
        node, is_hidden = leaf.node, leaf.workspace["name"] == _SCRATCHPAD
        x, y, width, height = (node["rect"][key] for key in ("x", "y", "width", "height"))
        # A tab's title is in its parent's bar. Any other lies just above the rect.
        title_bar = 0 if leaf.is_tab else node["deco_rect"]["height"]
        return {
            "id": window_id,
            "title": node["name"] or "",
            "app_id": _app_id(node),
            "pid": node["pid"] or None,
            "workspace_id": None
            if is_hidden
            else self._workspace_ids.of(leaf.workspace["name"], self._names),
            "monitor": None if is_hidden else leaf.monitor,
            "geometry": rect(x, y - title_bar, width, height + title_bar),
            "is_focused": node["focused"],
            "is_minimized": is_hidden,
            "is_maximized": False,
            "is_fullscreen": bool(node["fullscreen_mode"]),
            "native_id": str(node["id"]),
        }

    def focused_app(self) -> Focus:
        if not (node := self._focused_node()):
            return Focus(None, is_xwayland=False)
        return Focus(node["pid"] or None, node["shell"] == "xwayland", _app_id(node), node["id"])

    def _focused_node(self) -> Any:
        """None unless a window has the focus. Seats tell which for far less than the tree does."""
        seats = self._ipc.ask(i3ipc.GET_SEATS)
        wanted = next((seat["focus"] for seat in seats if seat["name"] == _DEFAULT_SEAT), 0)
        if wanted not in self._nodes:
            self.windows()
        return self._nodes.get(wanted)

    def focus(self, window: Window) -> None:
        if not window["is_minimized"]:
            return self._command(window, "focus", moves_focus=not window["is_focused"])
        self._command(window, "scratchpad show", moves_focus=True)
        if window["id"] in self._hidden_tiles:
            self._hidden_tiles.discard(window["id"])
            self._command(window, "floating disable")

    def close(self, window: Window) -> None:
        self._command(window, "kill")

    def minimize(self, window: Window) -> None:
        if not window["is_minimized"]:
            if not self._on_its_own(window).layer:
                self._hidden_tiles.add(window["id"])
            hide = "fullscreen disable, move scratchpad"
            self._command(window, hide, moves_focus=window["is_focused"])

    def maximize(self, window: Window) -> None:
        raise NotSupported(NO_MAXIMIZE)

    def fullscreen(self, window: Window) -> None:
        self._command(window, "fullscreen enable", moves_focus=not window["is_focused"])

    def restore(self, window: Window) -> None:
        if window["is_minimized"]:
            self.focus(window)
        if window["is_fullscreen"]:
            self._command(window, "fullscreen disable")
            quiet.let_app_settle(window["pid"])

    def move_resize(self, window: Window, frame: Rect) -> None:
        if not (leaf := self._on_its_own(window)).layer:
            # An app that starts to float may change its decorations, and with them its size.
            self._command(window, "floating enable")
            quiet.let_app_settle(window["pid"])
        self._command(window, i3ipc.place(frame))
        if any(frame[key] != window["geometry"][key] for key in ("width", "height")):
            # The tree shows the size that was asked for until the app answers with its own.
            quiet.let_app_settle(window["pid"])
            self._command(window, f"move absolute position {frame['x']:d} px {frame['y']:d} px")

        now = next((each for each in self.windows() if each["id"] == window["id"]), window)
        has_been_fetched = not leaf.node["visible"] and now["monitor"] == window["monitor"]
        if has_been_fetched and window["workspace_id"] not in (None, now["workspace_id"]):
            # Sway moves a window that it places to the workspace that shows there.
            self.move_window(now, window["workspace_id"] or 0)

    def _on_its_own(self, window: Window) -> _Leaf:
        if (leaf := self._leaf(window)).layer and leaf.node["type"] != "floating_con":
            raise NotSupported(
                "The window floats in a group, which Sway moves or hides only as a whole. "
                "Take it out of the group first."
            )
        return leaf

    def work_area(self, monitor: Monitor) -> Rect:
        for workspace in self._ipc.ask(i3ipc.GET_WORKSPACES):
            if workspace["output"] == monitor["name"] and workspace["visible"]:
                return rect(**workspace["rect"])
        raise NotFound(f"The monitor {monitor['name']} has gone.")

    def workspaces(self) -> Sequence[Workspace]:
        listed = self._ipc.ask(i3ipc.GET_WORKSPACES)
        names = [each["name"] for each in listed]
        return [
            {"id": self._workspace_ids.of(name, names), "name": name, "is_active": each["focused"]}
            for name, each in zip(names, listed, strict=True)
        ]

    def can_create(self, workspace_id: int) -> bool:
        return workspace_id >= 0

    def switch(self, workspace_id: int) -> None:
        if workspace_id >= 0:
            self._move_focus(i3ipc.switch_to(workspace_id))
        elif not self._is_active(workspace_id):
            self.focus(self._resident_of(workspace_id))

    def move_window(self, window: Window, workspace_id: int) -> None:
        if window["is_minimized"]:
            self.focus(window)
        is_focused = window["is_focused"] or window["is_minimized"]
        move = partial(self._command, window, moves_focus=is_focused)
        if workspace_id >= 0:
            return move(i3ipc.move_to(workspace_id))
        if self._is_active(workspace_id):
            return move("move --no-auto-back-and-forth container to workspace current")
        resident = self._resident_of(workspace_id)
        if resident["id"] != window["id"]:
            self._command(resident, f"mark --add {_MARK}")
            try:
                move(f"move container to mark {_MARK}")
            finally:
                self._ipc.command(f"unmark {_MARK}")

    def _is_active(self, workspace_id: int) -> bool:
        return any(each["is_active"] and each["id"] == workspace_id for each in self.workspaces())

    def _resident_of(self, workspace_id: int) -> Window:
        for window in self.windows():
            if window["workspace_id"] == workspace_id:
                return window
        raise NotSupported("An empty workspace with no number cannot be reached. Give it a number.")

    def surface(self, window: Window) -> Surface:
        """Sway does not tell how wide an app's shadows are."""
        node = self._leaf(window).node
        frame, inner = node["rect"], node["window_rect"]
        # A title bar is not part of the rect, though window_rect may count it in.
        top = max(0, inner["y"] - node["deco_rect"]["height"])
        if node["border"] == "none":
            # Until a new window has drawn itself, only its size allows for its decorations.
            top = max(top, frame["height"] - inner["height"] - inner["x"])
        content = rect(frame["x"] + inner["x"], frame["y"] + top, inner["width"], inner["height"])
        return Surface(content, content)

    def is_showing(self, window: Window) -> bool:
        return bool(self._leaf(window).node["visible"])

    def is_covered(self, window: Window) -> bool:
        layer = self._leaf(window).layer
        return not window["is_fullscreen"] and any(
            (leaf := self._leaves.get(other["id"]))
            and leaf.node["visible"]
            and leaf.layer > layer
            and overlap(other["geometry"], window["geometry"])
            for other in self._windows
        )

    def _leaf(self, window: Window) -> _Leaf:
        if leaf := self._leaves.get(window["id"]):
            return leaf
        raise NotFound(f"The window {window['id']} has closed.")

    def _command(self, window: Window, text: str, *, moves_focus: bool = False) -> None:
        run = self._move_focus if moves_focus else self._ipc.command
        try:
            run(f"[con_id={int(window['native_id'])}] {text}")
        except BackendError:
            self.windows()
            self._leaf(window)
            raise

    def _move_focus(self, command: str) -> None:
        """Sway closes the menus of a window that loses the focus, with two faults.

        Before 1.9 it disconnects an app that is still drawing one. And it closes them too late for
        the next window to get the keys, so one of the two must give up the focus and get it back.
        """
        if left := self._focused_node():
            self._seat.let_app_react(left["pid"])
            left = self._focused_node()
        self._ipc.command(command, after=_out_and_back(left))
        if left and left["fullscreen_mode"] and (entered := self._focused_node()):
            self._ipc.command("nop", after=_out_and_back(entered))


def _out_and_back(node: Any) -> list[str]:
    """This does nothing to a full-screen window."""
    return ["focus parent", f"[con_id={node['id']:d}] focus"] if node else []


def _app_id(node: Any) -> str:
    return node["app_id"] or node.get("window_properties", {}).get("class") or ""


def _by_focus(node: Any) -> list[Any]:
    order = {child: index for index, child in enumerate(node.get("focus", ()))}
    children = (*node["nodes"], *node["floating_nodes"])
    return sorted(children, key=lambda child: order.get(child["id"], len(order)))


def _leaves_of(parent: Any, workspace: Any, monitor: str, layer: int = 0) -> Iterator[_Leaf]:
    floating = {node["id"]: height for height, node in enumerate(parent["floating_nodes"], 1)}
    for node in _by_focus(parent):
        own_layer = floating.get(node["id"], layer)
        if "pid" in node:
            is_tab = parent["layout"] in ("tabbed", "stacked") and node["id"] not in floating
            yield _Leaf(node, workspace, monitor, is_tab, own_layer)
        else:
            yield from _leaves_of(node, workspace, monitor, own_layer)
