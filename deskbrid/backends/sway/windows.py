"""Sway's windows and workspaces. Commands hold only numbers and fixed words, never a name."""

from collections.abc import Sequence
from functools import partial

from deskbrid.backends import i3ipc
from deskbrid.backends.ports import (
    Surface,
    Surfaces,
    Visibility,
    WindowPlacement,
    Windows,
    WindowStates,
    Workspaces,
)
from deskbrid.backends.sway.tree import Leaf, Tree
from deskbrid.backends.wayland.seat import Focus, Seat
from deskbrid.host import quiet
from deskbrid.protocol.errors import BackendError, NotFound, NotSupported
from deskbrid.protocol.geometry import overlap, rect
from deskbrid.protocol.records import Monitor, Rect, Window, Workspace

NO_MAXIMIZE = "Sway cannot maximise a window. Use windows.tile with the preset fill."
_MARK = "_deskbrid"


class SwayWindows(Windows, WindowStates, WindowPlacement, Workspaces, Visibility, Surfaces):
    mechanism = "Sway IPC"

    def __init__(self, ipc: i3ipc.Ipc, seat: Seat) -> None:
        self._ipc, self._seat, self._tree = ipc, seat, Tree(ipc)
        self._hidden_tiles: set[str] = set()

    def windows(self) -> Sequence[Window]:
        return self._tree.windows()

    def focused_app(self) -> Focus:
        if not (leaf := self._tree.focused()):
            return Focus(None, is_xwayland=False)
        window = leaf.window
        return Focus(
            window["pid"], leaf.node["shell"] == "xwayland", window["app_id"], window["id"]
        )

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
        before = window["geometry"]
        if not leaf.layer or any(frame[key] != before[key] for key in ("width", "height")):
            self._command(window, i3ipc.place(frame))
            # The tree shows the size that was asked for until the app answers with its own.
            quiet.let_app_settle(window["pid"])
        self._command(window, f"move absolute position {frame['x']:d} px {frame['y']:d} px")
        if not leaf.node["visible"] and (home := window["workspace_id"]) is not None:
            # Sway moves a window that it places to the workspace that shows there.
            self.windows()
            now = self._tree.leaf(window).window
            if now["monitor"] == window["monitor"] and now["workspace_id"] != home:
                self.move_window(now, home)

    def _on_its_own(self, window: Window) -> Leaf:
        if (leaf := self._tree.leaf(window)).layer and leaf.node["type"] != "floating_con":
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
            {
                "id": self._tree.workspace_ids.of(name, names),
                "name": name,
                "is_active": each["focused"],
            }
            for name, each in zip(names, listed, strict=True)
        ]

    def can_create(self, workspace_id: int) -> bool:
        return workspace_id >= 0

    def switch(self, workspace_id: int) -> None:
        if self._is_active(workspace_id):
            return
        if workspace_id >= 0:
            self._move_focus(i3ipc.switch_to(workspace_id))
        else:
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
        node = self._tree.leaf(window).node
        frame, inner = node["rect"], node["window_rect"]
        # A title bar is not part of the rect, though window_rect may count it in.
        top = max(0, inner["y"] - node["deco_rect"]["height"])
        if node["border"] == "none":
            # Until a new window has drawn itself, only its size allows for its decorations.
            top = max(top, frame["height"] - inner["height"] - inner["x"])
        content = rect(frame["x"] + inner["x"], frame["y"] + top, inner["width"], inner["height"])
        return Surface(content, content)

    def is_showing(self, window: Window) -> bool:
        return bool(self._tree.leaf(window).node["visible"])

    def is_covered(self, window: Window) -> bool:
        layer = self._tree.leaf(window).layer
        return not window["is_fullscreen"] and any(
            other.node["visible"]
            and other.layer > layer
            and overlap(other.window["geometry"], window["geometry"])
            for other in self._tree.leaves.values()
        )

    def _command(self, window: Window, text: str, *, moves_focus: bool = False) -> None:
        run = self._move_focus if moves_focus else self._ipc.command
        try:
            run(f"[con_id={int(window['native_id'])}] {text}")
        except BackendError:
            self.windows()
            self._tree.leaf(window)
            raise

    def _move_focus(self, command: str) -> None:
        """Sway closes the menus of a window that loses the focus, with two faults.

        Before 1.9 it disconnects an app that is still drawing one. And it closes them too late for
        the next window to get the keys, so one of the two must give up the focus and get it back.
        """
        if left := self._tree.focused():
            self._seat.let_app_react(left.window["pid"])
            left = self._tree.focused()
        self._ipc.command(command, after=_out_and_back(left))
        if left and left.window["is_fullscreen"] and (entered := self._tree.focused()):
            self._ipc.command("nop", after=_out_and_back(entered))


def _out_and_back(leaf: Leaf | None) -> list[str]:
    """This does nothing to a full-screen window."""
    return ["focus parent", f"[con_id={leaf.node['id']:d}] focus"] if leaf else []
