"""A copy of the window manager's state, kept current by events."""

import contextlib
from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

from Xlib import X
from Xlib.protocol import event
from Xlib.protocol import request as core

from deskbrid import waiting
from deskbrid.backends.desktop import Observer
from deskbrid.backends.x11.connection import Connection
from deskbrid.backends.x11.managed import ManagedWindow
from deskbrid.backends.x11.monitors import RandrMonitors
from deskbrid.backends.x11.properties import Properties
from deskbrid.backends.x11.transport import Refused
from deskbrid.protocol.geometry import monitor_showing
from deskbrid.protocol.records import Monitor, Rect, Window, Workspace

_MANAGER_PROPERTIES = {"_NET_SUPPORTING_WM_CHECK", "_NET_SUPPORTED", "I3_SOCKET_PATH"}
_ROOT_PROPERTIES = (
    *_MANAGER_PROPERTIES,
    "_NET_CLIENT_LIST",
    "_NET_ACTIVE_WINDOW",
    "_NET_CURRENT_DESKTOP",
    "_NET_NUMBER_OF_DESKTOPS",
    "_NET_DESKTOP_NAMES",
)
_MOST_WORKSPACES = 1024


class Dialect(Protocol):
    """The points on which window managers read the same properties differently."""

    def is_minimized(self, window: ManagedWindow) -> bool: ...

    def is_maximized(self, window: ManagedWindow) -> bool: ...

    def frame_of(self, window: ManagedWindow) -> Rect: ...

    def workspace_id(self, index: int, name: str) -> int: ...


class Mirror:
    def __init__(
        self,
        x: Connection,
        monitors: RandrMonitors,
        observer: Observer,
        choose_dialect: Callable[["Mirror"], Dialect],
    ) -> None:
        self.x = x
        self.root = Properties(x, x.root, _ROOT_PROPERTIES)
        #: The running window manager's name, which may be empty; None without one.
        self.manager: str | None = None
        #: By X id, least recently used first.
        self.managed: dict[int, ManagedWindow] = {}
        self.windows: list[Window] = []
        self.workspaces: list[Workspace] = []
        self._monitors, self._observer, self._choose_dialect = monitors, observer, choose_dialect
        self._dialect: Dialect
        self._records: dict[ManagedWindow, Window] = {}
        self._monitors_used: list[Monitor] = []
        self._stale: set[ManagedWindow] = set()
        self._root_news: set[str] = set()
        self._echo_window = x.create_window()
        self._echo_sent = self._echo_heard = 1
        x.select_events(
            x.root, X.PropertyChangeMask | X.SubstructureNotifyMask | X.StructureNotifyMask
        )
        x.on(X.PropertyNotify, event.PropertyNotify, self._on_property)
        x.on(X.ConfigureNotify, event.ConfigureNotify, self._on_configure)
        x.on(X.ReparentNotify, event.ReparentNotify, self._on_reparent)
        x.on(X.DestroyNotify, event.DestroyNotify, self._on_destroy)
        x.after_events(self._refresh)

    def await_manager(self, until: float) -> bool:
        """Wait, without the lock, until the manager has dealt with all that was sent before.

        Every manager must pass on a request to resize a window that it does not manage, and
        it takes its requests in order.
        """
        with self.x:
            self._echo_sent += 1
            wanted, width = self._echo_sent, self._echo_sent % 30000 + 1
            self.x.send(core.ConfigureWindow, window=self._echo_window, attrs={"width": width})
            self.x.catch_up()
        return bool(waiting.wait_until(lambda: self._echo_heard >= wanted, until))

    def invalidate(self, window: ManagedWindow) -> None:
        self._stale.add(window)

    def _on_property(self, change: Any) -> None:
        if change.window == self.x.root:
            self.root.changed(change.atom)
        elif (window := self.managed.get(change.window)) and window.properties.changed(change.atom):
            self._stale.add(window)

    def _on_configure(self, change: Any) -> None:
        if change.window == self._echo_window:
            self._echo_heard = self._echo_sent - (self._echo_sent + 1 - change.width) % 30000
            self.x.announce(waiting.wake)
        elif window := self.managed.get(change.window):
            self._stale.add(window)
        else:
            self._stale.update(w for w in self.managed.values() if w.frame == change.window)

    def _on_reparent(self, change: Any) -> None:
        if window := self.managed.get(change.window):
            window.reparented = True
            self._stale.add(window)

    def _on_destroy(self, change: Any) -> None:
        if self.managed.pop(change.window, None):
            # The server may already have given the number to a new window.
            self.root.changed(self.x.atom("_NET_CLIENT_LIST"))
        elif change.window == self.root.number("_NET_SUPPORTING_WM_CHECK"):
            self.root.changed(self.x.atom("_NET_SUPPORTING_WM_CHECK"))

    def _refresh(self) -> None:
        """Whatever a stalled server interrupts stays marked, and is done next time."""
        if self.root.stale:
            self.root.post()
            self._root_news |= self.root.collect()
        if self._monitors_used is not self._monitors.current:
            self._monitors_used = self._monitors.current
            self._root_news.add("monitors")
        if not self._root_news and not self._stale:
            return
        if self._root_news & _MANAGER_PROPERTIES:
            self.manager = self._manager_name()
            self._dialect = self._choose_dialect(self)
        if self._root_news:
            self._follow_client_list()
            self._read_workspaces()
        self._refresh_stale_windows()
        outdated = set(self.managed.values()) if self._root_news else self._stale
        self._records = {
            window: self._describe(window) if window in outdated else self._records[window]
            for window in reversed(self.managed.values())
            if not window.is_furniture
        }
        self._stale, self._root_news = set(), set()
        self.windows = list(self._records.values())
        self.x.announce(partial(self._observer.workspaces_are, self.workspaces))
        self.x.announce(partial(self._observer.windows_are, self.windows))

    def _manager_name(self) -> str | None:
        # A manager that was killed leaves its properties behind, but not its window.
        with contextlib.suppress(Refused):
            if check := self.root.number("_NET_SUPPORTING_WM_CHECK"):
                return Properties(self.x, check, ["_NET_WM_NAME"]).fetch().text("_NET_WM_NAME")
        return None

    def _follow_client_list(self) -> None:
        listed = set(self.root.numbers("_NET_CLIENT_LIST") if self.manager is not None else ())
        self.managed = {xid: window for xid, window in self.managed.items() if xid in listed}
        if new := listed - self.managed.keys():
            # With no history of their use, the higher in the stack counts as more recent.
            stack = Properties(self.x, self.x.root, ["_NET_CLIENT_LIST_STACKING"]).fetch()
            height = {xid: n for n, xid in enumerate(stack.numbers("_NET_CLIENT_LIST_STACKING"))}
            for xid in sorted(new, key=lambda xid: height.get(xid, len(height))):
                with contextlib.suppress(Refused):
                    self.managed[xid] = window = ManagedWindow(self.x, xid)
                    self._stale.add(window)
        if active := self.managed.pop(self.root.number("_NET_ACTIVE_WINDOW") or 0, None):
            self.managed[active.xid] = active

    def _read_workspaces(self) -> None:
        count = (self.root.number("_NET_NUMBER_OF_DESKTOPS") or 1) * (self.manager is not None)
        given = dict(enumerate(self.root.text("_NET_DESKTOP_NAMES").split("\0")))
        names = [given.get(index) or str(index) for index in range(min(count, _MOST_WORKSPACES))]
        active = self.root.number("_NET_CURRENT_DESKTOP") or 0
        self.workspaces = [
            {"id": self._dialect.workspace_id(n, name), "name": name, "is_active": n == active}
            for n, name in enumerate(names)
        ]

    def _refresh_stale_windows(self) -> None:
        for step in (ManagedWindow.post_refresh, ManagedWindow.collect_refresh):
            for window in self._stale:
                try:
                    if self.managed.get(window.xid) is window:
                        step(window)
                except Refused:
                    del self.managed[window.xid]

    def _describe(self, window: ManagedWindow) -> Window:
        frame = self._dialect.frame_of(window)
        index = window.properties.number("_NET_WM_DESKTOP")
        on_one = index is not None and index < len(self.workspaces)
        return {
            "id": window.id,
            "title": window.title,
            "app_id": window.app_id,
            "pid": window.pid,
            "workspace_id": self.workspaces[index or 0]["id"] if on_one else None,
            "monitor": monitor_showing(frame, self._monitors_used),
            "geometry": frame,
            "is_focused": window.xid == self.root.number("_NET_ACTIVE_WINDOW"),
            "is_minimized": self._dialect.is_minimized(window),
            "is_maximized": self._dialect.is_maximized(window),
            "is_fullscreen": window.is_in("FULLSCREEN"),
            "native_id": f"{window.xid:#010x}",
        }
