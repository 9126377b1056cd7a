"""Where keys would go right now, as the server itself has it."""

import contextlib
from collections.abc import Iterator

from Xlib import X
from Xlib.protocol import request as core

from deskbrid.backends.x11 import properties
from deskbrid.backends.x11.connection import Connection
from deskbrid.backends.x11.transport import Refused


class KeyboardFocus:
    def __init__(self, x: Connection) -> None:
        self._x = x
        self._unmapped = x.create_window()

    def ancestry(self) -> Iterator[int]:
        """The window that gets the keys, then those above it, short of the root."""
        x = self._x
        window = x.ask(core.GetInputFocus).focus
        if window in (X.PointerRoot, x.root):
            window = x.ask(core.QueryPointer, window=x.root).child
        with contextlib.suppress(Refused):
            while window not in (X.NONE, x.root):
                yield window
                window = x.ask(core.QueryTree, window=window).parent

    def top_level(self) -> tuple[int, bool]:
        """The app's window that gets the keys, or 0; and whether it answers _NET_WM_PING."""
        innermost = 0
        with contextlib.suppress(Refused):
            for window in self.ancestry():
                innermost = innermost or window
                if (protocols := properties.get(self._x, window, "WM_PROTOCOLS")).numbers:
                    return window, protocols.has("_NET_WM_PING")
        return innermost, False

    def is_nowhere(self) -> bool:
        """With no window to focus, a manager parks the focus on its own check window."""
        parked = properties.get(self._x, self._x.root, "_NET_SUPPORTING_WM_CHECK").number
        return next(self.ancestry(), parked) == parked

    def is_grabbed(self) -> bool:
        """A grab on an unmapped window always fails, and its reason tells."""
        attempt = self._x.ask(
            core.GrabKeyboard,
            owner_events=False,
            grab_window=self._unmapped,
            time=X.CurrentTime,
            pointer_mode=X.GrabModeAsync,
            keyboard_mode=X.GrabModeAsync,
        )
        return bool(attempt.status == X.AlreadyGrabbed)
