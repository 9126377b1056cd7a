"""Lockers that tell no bus of their lock, and can be seen only on the X server."""

import contextlib

from Xlib import X
from Xlib.protocol import event
from Xlib.protocol import request as core

from deskbrid.backends.ports import ScreenLock
from deskbrid.backends.x11 import properties
from deskbrid.backends.x11.connection import Connection
from deskbrid.backends.x11.focus import KeyboardFocus
from deskbrid.backends.x11.messages import Message
from deskbrid.backends.x11.transport import Refused
from deskbrid.environments import about

_CLASSES = ("i3lock", "xsecurelock")
# Its window has no properties at all.
_PROGRAM = "slock"
_XSCREENSAVER = "_SCREENSAVER_STATUS"


class X11Lock(ScreenLock):
    """Events say where to look, so that input on an unlocked screen costs no round trip."""

    mechanism = "Lockers' windows and properties"
    sees_every_lock = False

    def __init__(self, x: Connection) -> None:
        """The connection must be getting the root's substructure and property events."""
        self._x, self._focus = x, KeyboardFocus(x)
        self._status = properties.Properties(x, x.root, [_XSCREENSAVER])
        #: Windows on the root that are not yet known to be no locker's.
        self._suspects: set[int] = set(x.ask(core.QueryTree, window=x.root).children)
        x.on(X.MapNotify, event.MapNotify, self._on_map)
        x.on(X.UnmapNotify, event.UnmapNotify, lambda gone: self._suspects.discard(gone.window))
        x.on(X.PropertyNotify, event.PropertyNotify, self._on_property)

    def is_locked(self) -> bool:
        with self._x:
            self._x.exchange(0)
            self._x.handle_events()
            return (
                bool(self._suspects and self._has_lockers_window())
                or self._xscreensaver_has_locked()
            )

    def _on_map(self, mapped: Message) -> None:
        if mapped.override:
            self._suspects.add(mapped.window)

    def _on_property(self, change: Message) -> None:
        if change.window == self._x.root:
            self._status.changed(change.atom)

    def _has_lockers_window(self) -> bool:
        asked = {xid: self._x.post(core.GetWindowAttributes, window=xid) for xid in self._suspects}
        self._suspects = {xid for xid in asked if self._is_lockers(xid, asked[xid])}
        return bool(self._suspects)

    def _is_lockers(self, window: int, attributes: Message) -> bool:
        x = self._x
        with contextlib.suppress(Refused):
            if x.wait(attributes).override_redirect and attributes.map_state == X.IsViewable:
                if name := properties.get(x, window, "WM_CLASS").text:
                    return name.rpartition("\0")[2] in _CLASSES
                pid = None if x.address.host else properties.owner_pid(x, window)
                return bool(pid and about(pid, "comm").strip() == _PROGRAM)
        return False

    def _xscreensaver_has_locked(self) -> bool:
        if self._status.stale:
            self._status.post()
            self._status.collect()
        state = self._status[_XSCREENSAVER].number
        # One that was killed leaves its status behind, but not its grab.
        return state in (self._x.atom("LOCK"), self._x.atom("AUTH")) and self._focus.is_grabbed()
