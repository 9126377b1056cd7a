"""Learning that an app has read the keys that were sent to it.

Apps take their events in order, so the answer to a later ping is a receipt for the earlier keys.
"""

import itertools
from collections.abc import Callable
from functools import partial

from Xlib import X
from Xlib.protocol import event
from Xlib.protocol import request as core

from deskbrid import waiting
from deskbrid.backends.x11.connection import Connection
from deskbrid.backends.x11.focus import KeyboardFocus
from deskbrid.backends.x11.messages import Message
from deskbrid.backends.x11.properties import owner_pid
from deskbrid.backends.x11.transport import Refused
from deskbrid.host.quiet import wait_for_main_thread, wait_until_asleep

#: Takes the number of keys sent and a deadline. False means that the app is still behind.
Receipt = Callable[[int, float], bool]


class Receipts:
    def __init__(self, x: Connection, focus: KeyboardFocus) -> None:
        self._x, self._focus = x, focus
        self._tokens = itertools.count(1)
        self._awaited = (0, 0)
        self._answered = False
        x.on(X.ClientMessage, event.ClientMessage, self._on_message)
        x.on(X.DestroyNotify, event.DestroyNotify, self._on_destroy)

    def wait_if_it_answers_pings(self, until: float) -> bool:
        window, pings = self._focus.top_level()
        return self._ping(window, until) if pings else True

    def let_app_take_keymap(self, until: float) -> bool:
        """Chromium hears of a new keymap on a second connection, which keys could overtake."""
        window, pings = self._focus.top_level()
        if not pings:
            return True
        if not self._ping(window, until):
            return False
        wait_for_main_thread(owner_pid(self._x, window))
        return True

    def best_available(self) -> Receipt:
        """A receipt from the app that has the keyboard now, before any keys move the focus."""
        window, pings = self._focus.top_level()
        asleep = partial(wait_until_asleep, sync=self._x.sync)
        if self._focus.is_grabbed():
            # The keys go to a menu or launcher, which may not be the focused app.
            return lambda keys, until: (
                asleep(None, keys, until) and (not pings or self._ping(window, until))
            )
        if pings:
            return lambda _, until: self._ping(window, until)
        return partial(
            asleep, owner_pid(self._x, window) if window and not self._x.address.host else None
        )

    def _ping(self, window: int, until: float) -> bool:
        x, token = self._x, next(self._tokens)
        self._awaited, self._answered = (token, window), False
        # Qt answers to the second mask, and GTK to the first.
        x.select_events(x.root, X.SubstructureNotifyMask | X.StructureNotifyMask)
        x.select_events(window, X.StructureNotifyMask)
        ping = x.client_message(window, "WM_PROTOCOLS", (x.atom("_NET_WM_PING"), token, window))
        x.send_event(window, ping)
        try:
            x.ask(core.GetWindowAttributes, window=window)
            return any(
                x.handle_events_until(lambda: self._answered, step) for step in waiting.steps(until)
            )
        except Refused:
            return True  # The keys closed it.
        finally:
            x.select_events(x.root, 0)
            x.select_events(window, 0)
            x.flush()

    def _on_message(self, message: Message) -> None:
        self._answered |= message.data[0] == 32 and tuple(message.data[1][1:3]) == self._awaited

    def _on_destroy(self, change: Message) -> None:
        self._answered |= change.window == self._awaited[1]
