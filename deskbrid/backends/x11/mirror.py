"""A copy of the window manager's state, kept current by events."""

import contextlib
from collections.abc import Callable
from functools import partial
from time import monotonic
from typing import Protocol

from Xlib import X
from Xlib.protocol import event
from Xlib.protocol import request as core

from deskbrid import waiting
from deskbrid.backends.desktop import Observer
from deskbrid.backends.x11 import properties
from deskbrid.backends.x11.connection import Connection
from deskbrid.backends.x11.managed import ManagedWindow
from deskbrid.backends.x11.messages import Message
from deskbrid.backends.x11.monitors import RandrMonitors
from deskbrid.backends.x11.transport import Refused
from deskbrid.protocol.geometry import monitor_showing
from deskbrid.protocol.records import Monitor, Rect, Window, Workspace

_CHECK = "_NET_SUPPORTING_WM_CHECK"
_CHECK_PROPERTIES = (_CHECK, "_NET_WM_NAME")
_MANAGER_PROPERTIES = {_CHECK, "_NET_SUPPORTED", "I3_SOCKET_PATH"}
# These change often, and alter the record of no window but the focused one.
_FREQUENT_PROPERTIES = {"_NET_CLIENT_LIST", "_NET_ACTIVE_WINDOW", "_NET_CURRENT_DESKTOP"}
_ROOT_PROPERTIES = (
    *_MANAGER_PROPERTIES,
    *_FREQUENT_PROPERTIES,
    "_NET_NUMBER_OF_DESKTOPS",
    "_NET_DESKTOP_NAMES",
)
_MOST_WORKSPACES = 1024
_PROMPT_SECONDS = 0.005


class Dialect(Protocol):
    """The points on which window managers read the same properties differently."""

    #: It changes on every window of both workspaces at a switch.
    reads_wm_state: bool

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
        self.root = properties.Properties(x, x.root, _ROOT_PROPERTIES)
        #: The running window manager's name, which may be empty; None without one.
        self.manager: str | None = None
        #: By X id, least recently used first.
        self.managed: dict[int, ManagedWindow] = {}
        self.windows: list[Window] = []
        self.workspaces: list[Workspace] = []
        self._monitors, self._observer, self._choose_dialect = monitors, observer, choose_dialect
        self._dialect: Dialect
        self._monitors_used: list[Monitor] = []
        self._stale: set[ManagedWindow] = set()
        #: X ids, of windows and frames alike.
        self._moved: set[int] = set()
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
        """Call without the lock. Waits until the manager has dealt with all that was sent before.

        Every manager must pass on a request to resize a window that it does not manage, and
        it takes its requests in order.
        """
        with self.x:
            self._echo_sent += 1
            wanted, width = self._echo_sent, self._echo_sent % 30000 + 1
            self.x.send(core.ConfigureWindow, window=self._echo_window, attrs={"width": width})

            def has_answered() -> bool:
                return self._echo_heard >= wanted

            # Most answers come sooner than the listener could pass them on.
            self.x.handle_events_until(has_answered, min(until, monotonic() + _PROMPT_SECONDS))
            self.x.flush()
        return bool(waiting.wait_until(has_answered, until))

    def invalidate(self, window: ManagedWindow) -> None:
        self._stale.add(window)

    def _on_property(self, change: Message) -> None:
        x, atom = self.x, change.atom
        if change.window == x.root:
            self.root.changed(atom)
        elif window := self.managed.get(change.window):
            is_wanted = self._dialect.reads_wm_state or atom != x.atom("WM_STATE")
            if window.properties.changed(atom) and is_wanted:
                self._stale.add(window)
        elif change.window == self.root[_CHECK].number and atom in map(x.atom, _CHECK_PROPERTIES):
            self.root.changed(x.atom(_CHECK))

    def _on_configure(self, change: Message) -> None:
        if change.window == self._echo_window:
            self._echo_heard = self._echo_sent - (self._echo_sent + 1 - change.width) % 30000
            self.x.announce(waiting.wake)
        else:
            self._moved.add(change.window)

    def _on_reparent(self, change: Message) -> None:
        if window := self.managed.get(change.window):
            window.was_reparented = True
            self._stale.add(window)

    def _on_destroy(self, change: Message) -> None:
        if self.managed.pop(change.window, None):
            # The server may already have given the number to a new window.
            self.root.changed(self.x.atom("_NET_CLIENT_LIST"))
        elif change.window == self.root[_CHECK].number:
            self.root.changed(self.x.atom(_CHECK))

    def _refresh(self) -> None:
        """Whatever a stalled server interrupts stays marked, and is done next time."""
        if self.root.stale:
            self.root.post()
            self._root_news |= self.root.collect()
        if self._monitors_used is not self._monitors.current:
            self._monitors_used = self._monitors.current
            self._root_news.add("monitors")
        if self._moved:
            for window in self.managed.values():
                if window.xid in self._moved or window.frame in self._moved:
                    window.has_moved = True
                    self._stale.add(window)
            self._moved.clear()
        if not self._root_news and not self._stale:
            return
        if self._root_news & _MANAGER_PROPERTIES:
            self.manager = self._manager_name()
            self._dialect = self._choose_dialect(self)
            self._stale.update(self.managed.values())
        if self._root_news:
            self._follow_client_list()
            self._read_workspaces()
        self._refresh_stale_windows()
        self._rewrite_records()
        self._stale, self._root_news = set(), set()
        self.windows = [each.record for each in reversed(self.managed.values()) if each.record]
        self.x.announce(partial(self._observer.workspaces_are, self.workspaces))
        self.x.announce(partial(self._observer.windows_are, self.windows))

    def _manager_name(self) -> str | None:
        """One that was killed leaves the root's properties, and its window's id may be reused."""
        with contextlib.suppress(Refused):
            if (check := self.root[_CHECK].number) and check != self.x.root:
                # One that is starting may not have set the window's properties yet.
                self.x.select_events(check, X.PropertyChangeMask | X.StructureNotifyMask)
                if properties.get(self.x, check, _CHECK).number == check:
                    return properties.get(self.x, check, "_NET_WM_NAME").text
        return None

    def _follow_client_list(self) -> None:
        listed = set(self.root["_NET_CLIENT_LIST"].numbers if self.manager is not None else ())
        self.managed = {xid: window for xid, window in self.managed.items() if xid in listed}
        if new := listed - self.managed.keys():
            # With no history of their use, the higher in the stack counts as more recent.
            stack = properties.get(self.x, self.x.root, "_NET_CLIENT_LIST_STACKING").numbers
            height = {xid: n for n, xid in enumerate(stack)}
            for xid in sorted(new, key=lambda xid: height.get(xid, len(height))):
                self.managed[xid] = window = ManagedWindow(self.x, xid)
                self._stale.add(window)
        if active := self.managed.pop(self.root["_NET_ACTIVE_WINDOW"].number or 0, None):
            self.managed[active.xid] = active

    def _read_workspaces(self) -> None:
        count = (self.root["_NET_NUMBER_OF_DESKTOPS"].number or 1) * (self.manager is not None)
        given = dict(enumerate(self.root["_NET_DESKTOP_NAMES"].text.split("\0")))
        names = [given.get(index) or str(index) for index in range(min(count, _MOST_WORKSPACES))]
        active = self.root["_NET_CURRENT_DESKTOP"].number or 0
        self.workspaces = [
            {"id": self._dialect.workspace_id(n, name), "name": name, "is_active": n == active}
            for n, name in enumerate(names)
        ]

    def _refresh_stale_windows(self) -> None:
        under_way = {w: w.refresh() for w in self._stale if self.managed.get(w.xid) is w}
        while under_way:
            for window, steps in list(under_way.items()):
                try:
                    next(steps)
                except StopIteration:
                    del under_way[window]
                except Refused:
                    del under_way[window], self.managed[window.xid]

    def _rewrite_records(self) -> None:
        active = self.root["_NET_ACTIVE_WINDOW"].number
        alters_all = not self._root_news <= _FREQUENT_PROPERTIES
        for window in self.managed.values() if self._root_news else self._stale:
            is_focused = window.xid == active
            was_focused = bool(window.record and window.record["is_focused"])
            is_outdated = alters_all or is_focused != was_focused or window in self._stale
            if is_outdated and self.managed.get(window.xid) is window:
                window.record = None if window.is_furniture else self._describe(window, is_focused)

    def _describe(self, window: ManagedWindow, is_focused: bool) -> Window:
        frame = self._dialect.frame_of(window)
        index = window.properties["_NET_WM_DESKTOP"].number
        on_one = index is not None and index < len(self.workspaces)
        return {
            "id": window.id,
            "title": window.title,
            "app_id": window.app_id,
            "pid": window.pid,
            "workspace_id": self.workspaces[index or 0]["id"] if on_one else None,
            "monitor": monitor_showing(frame, self._monitors_used),
            "geometry": frame,
            "is_focused": is_focused,
            "is_minimized": self._dialect.is_minimized(window),
            "is_maximized": self._dialect.is_maximized(window),
            "is_fullscreen": window.is_in("FULLSCREEN"),
            "native_id": f"{window.xid:#010x}",
        }
