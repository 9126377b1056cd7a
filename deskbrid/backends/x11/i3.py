"""i3, which needs its own IPC to float and hide windows and to make workspaces."""

from weakref import WeakKeyDictionary

from Xlib import Xutil

from deskbrid.backends import i3ipc
from deskbrid.backends.x11.managed import ALL_DESKTOPS, ManagedWindow
from deskbrid.backends.x11.mirror import Mirror
from deskbrid.backends.x11.windows import EwmhWindows
from deskbrid.protocol.geometry import rect
from deskbrid.protocol.records import Monitor, Rect, Window


class I3Windows(EwmhWindows):
    mechanism = "EWMH and i3 IPC"
    reads_wm_state = True

    def __init__(self, mirror: Mirror) -> None:
        super().__init__(mirror)
        self._ipc = i3ipc.Ipc(mirror.root["I3_SOCKET_PATH"].text)
        self._workspace_ids = i3ipc.WorkspaceIds()
        self._promised: WeakKeyDictionary[ManagedWindow, Rect] = WeakKeyDictionary()

    def gaps(self) -> dict[type | str, str]:
        return super().gaps() | {"windows.maximize": "i3 cannot maximise. Use windows.fullscreen."}

    def is_maximized(self, window: ManagedWindow) -> bool:
        """Newer releases tell a lone tile that it is, and no request can undo that."""
        return False

    def is_minimized(self, window: ManagedWindow) -> bool:
        """In the scratchpad. To i3, "hidden" is a tab behind another."""
        return (
            window.properties["_NET_WM_DESKTOP"].number == ALL_DESKTOPS
            and window.properties["WM_STATE"].number != Xutil.NormalState
        )

    def frame_of(self, window: ManagedWindow) -> Rect:
        """i3 tells the X server of a hidden window's new place only when it shows it."""
        if window.properties["WM_STATE"].number == Xutil.NormalState:
            self._promised.pop(window, None)
        return self._promised.get(window) or super().frame_of(window)

    def workspace_id(self, index: int, name: str) -> int:
        """The workspace's number: its index shifts whenever an empty one disappears."""
        return self._workspace_ids.of(
            name, self._mirror.root["_NET_DESKTOP_NAMES"].text.split("\0")
        )

    def can_create(self, workspace_id: int) -> bool:
        return workspace_id >= 0

    def minimize(self, window: Window) -> None:
        self._command(window, "move scratchpad")

    def move_resize(self, window: Window, frame: Rect) -> None:
        self._command(window, i3ipc.place(frame))
        with self._x:
            managed = self._managed(window)
        if managed.properties["WM_STATE"].number != Xutil.NormalState:
            for container in i3ipc.descendants(self._ipc.ask(i3ipc.GET_TREE)):
                if any(node["window"] == managed.xid for node in container["nodes"]):
                    with self._x:
                        self._promised[managed] = rect(**container["rect"])
                        self._mirror.invalidate(managed)

    def work_area(self, monitor: Monitor) -> Rect:
        for workspace in self._ipc.ask(i3ipc.GET_WORKSPACES):
            if workspace["output"] == monitor["name"]:
                return rect(**workspace["rect"])
        return super().work_area(monitor)

    def switch(self, workspace_id: int) -> None:
        if workspace_id < 0:
            return super().switch(workspace_id)
        self._ipc.command(i3ipc.switch_to(workspace_id))
        self._await_manager()

    def move_window(self, window: Window, workspace_id: int) -> None:
        if workspace_id < 0:
            return super().move_window(window, workspace_id)
        self._command(window, i3ipc.move_to(workspace_id))

    def _command(self, window: Window, text: str) -> None:
        with self._x:
            xid = self._managed(window).xid
        self._ipc.command(f"[id={xid}] {text}")
        self._await_manager()
