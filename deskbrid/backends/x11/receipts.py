"""Learning that an app has read the keys that were sent to it.

Apps take their events in order, so the answer to a later ping is a receipt for the earlier keys.
"""

import contextlib
import glob
import itertools
import re
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from Xlib import X
from Xlib.protocol import event
from Xlib.protocol import request as core

from deskbrid import waiting
from deskbrid.backends.x11.connection import Connection
from deskbrid.backends.x11.properties import Properties, owner_pid
from deskbrid.backends.x11.transport import Refused

# Longer than an app that is slow over each key ever pauses.
_QUIET_SECONDS = 0.04
# All that can be done for an app that gives no sign.
_BASE_SECONDS, _SECONDS_PER_KEY = 0.2, 0.05
_ACTIVITY = re.compile(rb"(?:^State|ctxt_switches):\s+(\w+)", re.MULTILINE)
_STALLED = {b"T", b"t", b"D"}

#: Takes the number of keys sent and a deadline. False means that the app is still behind.
Receipt = Callable[[int, float], bool]


class Receipts:
    def __init__(self, x: Connection) -> None:
        self._x = x
        self._tokens = itertools.count(1)
        self._awaited = (0, 0)
        self._answered = False
        self._unmapped = x.create_window()
        x.on(X.ClientMessage, event.ClientMessage, self._on_message)
        x.on(X.DestroyNotify, event.DestroyNotify, self._on_destroy)

    def wait_if_it_answers_pings(self, until: float) -> bool:
        window, pings = self._focused()
        return self._ping(window, until) if pings else True

    def best_available(self) -> Receipt:
        """A receipt from the app that has the keyboard now, before any keys move the focus."""
        window, pings = self._focused()
        if self._keyboard_is_grabbed():
            # The keys go to a menu or launcher, which may not be the focused app.
            return lambda keys, until: (
                _wait_blindly(keys) and (not pings or self._ping(window, until))
            )
        if pings:
            return lambda _, until: self._ping(window, until)
        pid = window and not self._x.address.host and owner_pid(self._x, window)
        if pid and _thread_activity(pid):
            return partial(_wait_until_asleep, self._x, pid)
        return lambda keys, _: _wait_blindly(keys)

    def _focused(self) -> tuple[int, bool]:
        """The top-level window that gets the keys, or 0; and whether it answers _NET_WM_PING."""
        x = self._x
        window = x.ask(core.GetInputFocus).focus
        if window in (X.PointerRoot, x.root):
            window = x.ask(core.QueryPointer, window=x.root).child
        ancestor = window
        with contextlib.suppress(Refused):
            while ancestor not in (0, x.root):
                properties = Properties(x, ancestor, ["WM_PROTOCOLS"]).fetch()
                if properties.numbers("WM_PROTOCOLS"):
                    return ancestor, properties.has("WM_PROTOCOLS", "_NET_WM_PING")
                ancestor = x.ask(core.QueryTree, window=ancestor).parent
        return window, False

    def _keyboard_is_grabbed(self) -> bool:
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

    def _ping(self, window: int, until: float) -> bool:
        x, token = self._x, next(self._tokens)
        self._awaited, self._answered = (token, window), False
        x.select_events(x.root, X.SubstructureNotifyMask)
        x.select_events(window, X.StructureNotifyMask)
        ping = x.client_message(window, "WM_PROTOCOLS", (x.atom("_NET_WM_PING"), token, window))
        x.send_event(window, ping)
        try:
            x.ask(core.GetWindowAttributes, window=window)
            return x.handle_events_until(lambda: self._answered, until)
        except Refused:
            return True  # The keys closed it.
        finally:
            x.select_events(x.root, 0)
            x.select_events(window, 0)
            x.flush()

    def _on_message(self, message: Any) -> None:
        self._answered |= message.data[0] == 32 and tuple(message.data[1][1:3]) == self._awaited

    def _on_destroy(self, change: Any) -> None:
        self._answered |= change.window == self._awaited[1]


def _allowance(keys: int) -> float:
    return _BASE_SECONDS + keys * _SECONDS_PER_KEY


def _wait_blindly(keys: int) -> bool:
    time.sleep(_allowance(keys))
    return True


def _thread_activity(pid: int) -> list[bytes]:
    """Each thread's state and how often it was scheduled. Empty once the process has gone."""
    activity = []
    for path in glob.glob(f"/proc/{pid}/task/*/status"):
        with contextlib.suppress(OSError), open(path, "rb") as status:
            activity += _ACTIVITY.findall(status.read())
    return activity


def _wait_until_asleep(x: Connection, pid: int, keys: int, until: float) -> bool:
    """For apps that answer no ping, such as xterm and Tk: one that sleeps has nothing to read.

    An app that never rests gets a fixed allowance of running time instead.
    """
    allowance, before = _allowance(keys), _thread_activity(pid)
    while waiting.remaining(until):
        time.sleep(_QUIET_SECONDS)
        x.sync()  # It may be asleep only because the server is slow to answer it.
        now = _thread_activity(pid)
        if not _STALLED.intersection(now):
            allowance -= _QUIET_SECONDS
            if allowance <= 0 or (now == before and b"R" not in now):
                return True
        before = now
    return False
