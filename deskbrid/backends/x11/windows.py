"""Windows and workspaces under any window manager that follows EWMH."""

import contextlib
from collections.abc import Iterator, Sequence

from Xlib import X, Xutil
from Xlib.protocol import request as core

from deskbrid import waiting
from deskbrid.backends.ports import (
    Surface,
    Surfaces,
    WindowPlacement,
    Windows,
    WindowStates,
    Workspaces,
)
from deskbrid.backends.x11.managed import ManagedWindow, xid_of
from deskbrid.backends.x11.mirror import Mirror
from deskbrid.backends.x11.properties import owner_pid
from deskbrid.backends.x11.work_area import work_area
from deskbrid.host import quiet
from deskbrid.protocol.errors import NotFound, timed_out
from deskbrid.protocol.records import Monitor, Rect, Window, Workspace

PORTS = (Windows, WindowStates, WindowPlacement, Workspaces, Surfaces)

# Managers obey a pager without asking whether it is stealing focus.
_PAGER = 2
_REMOVE, _ADD = 0, 1
_MAXIMIZED = ("MAXIMIZED_VERT", "MAXIMIZED_HORZ")
_ALL_FOUR_VALUES = 0xF00
_ANIMATION_SECONDS = 0.5
_HINTS_NEEDED = {
    "windows.maximize": "_NET_WM_STATE_MAXIMIZED_VERT",
    "windows.fullscreen": "_NET_WM_STATE_FULLSCREEN",
    "workspaces.switch": "_NET_CURRENT_DESKTOP",
    "workspaces.move_window": "_NET_WM_DESKTOP",
}
#: The allowance, as for so many keys, that lets a compositor finish sliding a workspace in.
_SLIDING_WORK = 10


class EwmhWindows(Windows, WindowStates, WindowPlacement, Workspaces, Surfaces):
    mechanism = "EWMH"
    reads_wm_state = False

    def __init__(self, mirror: Mirror) -> None:
        self._mirror, self._x = mirror, mirror.x

    def gaps(self) -> dict[type | str, str]:
        """What the running manager cannot do. An empty reason means that it can."""
        manager, root = self._mirror.manager, self._mirror.root
        absent = f"No window manager runs on {self._x.address.name}. Start one, such as openbox."
        gaps: dict[type | str, str] = dict.fromkeys(PORTS, absent if manager is None else "")
        for action, hint in _HINTS_NEEDED.items():
            lacking = f"The window manager {manager} does not support {hint}."
            gaps[action] = "" if root["_NET_SUPPORTED"].has(hint) else lacking
        return gaps

    def is_minimized(self, window: ManagedWindow) -> bool:
        return window.is_in("HIDDEN") and not window.is_in("SHADED")

    def is_maximized(self, window: ManagedWindow) -> bool:
        return all(map(window.is_in, _MAXIMIZED))

    def frame_of(self, window: ManagedWindow) -> Rect:
        # An earlier manager may have left its own extents behind.
        sets_extents = self._mirror.root["_NET_SUPPORTED"].has("_NET_FRAME_EXTENTS")
        return window.visible_frame(manager_sets_extents=sets_extents)

    def workspace_id(self, index: int, name: str) -> int:
        return index

    def windows(self) -> Sequence[Window]:
        with self._x:
            self._x.catch_up()
            return self._mirror.windows

    def workspaces(self) -> Sequence[Workspace]:
        with self._x:
            self._x.catch_up()
            return self._mirror.workspaces

    def focus(self, window: Window) -> None:
        with self._changing(window) as managed:
            if window["workspace_id"] is not None and not window["is_focused"]:
                # Left to themselves, some managers fetch the window instead.
                self._request_workspace(window["workspace_id"])
            self._tell(managed.xid, "_NET_ACTIVE_WINDOW", _PAGER, X.CurrentTime)

    def close(self, window: Window) -> None:
        with self._changing(window) as managed:
            self._tell(managed.xid, "_NET_CLOSE_WINDOW", X.CurrentTime, _PAGER)

    def minimize(self, window: Window) -> None:
        with self._changing(window) as managed:
            if managed.is_in("SHADED"):
                # Some managers call every shaded window hidden, so the change would not show.
                self._set_state(managed, _REMOVE, "SHADED")
            self._tell(managed.xid, "WM_CHANGE_STATE", Xutil.IconicState)
            # Openbox ignores that for a window on another workspace, and takes this.
            self._set_state(managed, _ADD, "HIDDEN")

    def maximize(self, window: Window) -> None:
        with self._changing(window) as managed:
            self._set_state(managed, _ADD, *_MAXIMIZED)

    def fullscreen(self, window: Window) -> None:
        with self._changing(window) as managed:
            self._set_state(managed, _ADD, "FULLSCREEN")

    def restore(self, window: Window) -> None:
        if window["is_minimized"]:
            self.focus(window)
        with self._changing(window) as managed:
            self._set_state(managed, _REMOVE, "FULLSCREEN", "SHADED")
            self._set_state(managed, _REMOVE, *_MAXIMIZED)

    def move_resize(self, window: Window, frame: Rect) -> None:
        with self._x:
            managed = self._managed(window)
            is_pinned = any(map(managed.is_in, (*_MAXIMIZED, "SHADED")))
        if is_pinned:
            # Snapping to half a screen maximises one way, which `is_maximized` does not show.
            self.restore(window)
        with self._changing(window) as managed:
            now, inner = self.frame_of(managed), managed.client_area
            self._tell(
                managed.xid,
                "_NET_MOVERESIZE_WINDOW",
                X.NorthWestGravity | _ALL_FOUR_VALUES | _PAGER << 12,
                frame["x"] - managed.shadow[0],
                frame["y"] - managed.shadow[2],
                max(1, frame["width"] + inner["width"] - now["width"]),
                max(1, frame["height"] + inner["height"] - now["height"]),
            )

    def size_step(self, window: Window) -> int:
        with self._x:
            return self._managed(window).size_step

    def surface(self, window: Window) -> Surface:
        with self._x:
            managed = self._managed(window)
            return Surface(managed.content_area, managed.client_area, managed.is_in("MODAL"))

    def work_area(self, monitor: Monitor) -> Rect:
        with self._x:
            self._x.catch_up()
            return work_area(self._x, self._mirror.managed, monitor)

    def switch(self, workspace_id: int) -> None:
        with self._x:
            self._request_workspace(workspace_id)
        self._await_manager()
        self._let_compositor_paint()

    def _let_compositor_paint(self) -> None:
        """Until its next frame, a screenshot shows the workspace that was left."""
        with self._x:
            selection = self._x.atom(f"_NET_WM_CM_S{self._x.address.screen}")
            owner = self._x.ask(core.GetSelectionOwner, selection=selection).owner
            pid = owner_pid(self._x, owner) if owner and not self._x.address.host else None
        if pid:
            quiet.wait_until_asleep(pid, _SLIDING_WORK, waiting.briefly(1))

    def move_window(self, window: Window, workspace_id: int) -> None:
        with self._changing(window) as managed:
            self._tell(managed.xid, "_NET_WM_DESKTOP", self._index(workspace_id), _PAGER)

    def _request_workspace(self, workspace_id: int) -> None:
        index = self._index(workspace_id)
        if not self._mirror.workspaces[index]["is_active"]:
            self._tell(self._x.root, "_NET_CURRENT_DESKTOP", index, X.CurrentTime)

    def _index(self, workspace_id: int) -> int:
        for index, workspace in enumerate(self._mirror.workspaces):
            if workspace["id"] == workspace_id:
                return index
        raise NotFound(f"Workspace {workspace_id} has gone.")

    def _managed(self, window: Window) -> ManagedWindow:
        managed = self._mirror.managed.get(xid_of(window))
        if managed is None or managed.id != window["id"]:
            raise NotFound(f"The window {window['id']} has closed.")
        return managed

    @contextlib.contextmanager
    def _changing(self, window: Window) -> Iterator[ManagedWindow]:
        """Holds the lock for the block, then waits for the manager to act on what it sent."""
        with self._x:
            managed = self._managed(window)
            yield managed
        self._await_manager()
        waiting.wait_until(lambda: self._is_at_rest(managed), waiting.briefly(_ANIMATION_SECONDS))

    def _is_at_rest(self, managed: ManagedWindow) -> bool:
        """Whether a click at the window's geometry would find it there, if it shows at all."""
        with self._x:
            return not managed.in_motion or self.is_minimized(managed)

    def _await_manager(self) -> None:
        if not self._mirror.await_manager(self._x.deadline()):
            raise timed_out(f"The window manager {self._mirror.manager} did not answer in time.")

    def _set_state(self, managed: ManagedWindow, change: int, *states: str) -> None:
        first, second = (*(self._x.atom(f"_NET_WM_STATE_{state}") for state in states), 0)[:2]
        self._tell(managed.xid, "_NET_WM_STATE", change, first, second, _PAGER)

    def _tell(self, window: int, message: str, *values: int) -> None:
        mask = X.SubstructureRedirectMask | X.SubstructureNotifyMask
        self._x.send_event(self._x.root, self._x.client_message(window, message, values), mask)
