"""The seat: making virtual devices on it, and what is known of the app that it serves."""

import contextlib
import math
import os
import re
import time
from collections.abc import Callable
from typing import NamedTuple

from deskbrid import waiting
from deskbrid.backends.wayland.connection import Connection, Proxy
from deskbrid.backends.wayland.xwayland import Xwayland
from deskbrid.host import quiet
from deskbrid.host.processes import is_running
from deskbrid.protocol.errors import DeskbridError
from deskbrid.protocol.records import Window

POINTER, KEYBOARD = 1, 2
# Lets apps other than the focused one take up a new device.
_BIND_SECONDS = 0.15
_CLOSING_SECONDS = _REACTION_SECONDS = 1
_CHROMIUM_APP_IDS = re.compile("(google-)?chrom(e|ium)|brave|vivaldi|microsoft-edge|code", re.I)


class Focus(NamedTuple):
    pid: int | None
    is_xwayland: bool
    app_id: str = ""
    #: Tells one window from another, where the desktop can.
    window: object = None

    @property
    def is_chromium(self) -> bool:
        """On Wayland itself; Electron apps too."""
        with contextlib.suppress(OSError):
            folder = os.path.dirname(os.readlink(f"/proc/{self.pid}/exe"))
            return not self.is_xwayland and os.path.exists(
                f"/proc/{self.pid}/root{folder}/resources.pak"
            )
        return bool(_CHROMIUM_APP_IDS.match(self.app_id))


def now_ms() -> int:
    return int(time.monotonic() * 1000) & 0xFFFFFFFF or 1


class Seat:
    def __init__(self, wayland: Connection, xwayland: Xwayland) -> None:
        self._wayland, self.xwayland = wayland, xwayland
        self.proxy = wayland.bind("wl_seat", 3)
        self._last_input = -math.inf
        # A desktop that knows better replaces these.
        self.focus: Callable[[], Focus] = self.focus_by_xwayland
        self.check_keys_get_through: Callable[[], None] = lambda: None
        self.return_pointer_to_apps: Callable[[], None] | None = None
        self.has_replaced_keymap: Callable[[], bool] | None = None

    def focus_by_xwayland(self) -> Focus:
        """For a compositor that tells no pids."""
        try:
            pid = self.xwayland.focused_pid() if self.xwayland.is_running() else None
        except DeskbridError:
            return Focus(None, is_xwayland=True)
        return Focus(pid, is_xwayland=pid is not None)

    def device(self, capability: int, create: Callable[[], Proxy]) -> Callable[[], Proxy]:
        """Returns what gives the device. Its first call must be made without the lock.

        Apps listen for a kind of input only once the seat has such a device, so on a seat with
        none, ours is made at once and its first events wait for them.
        """
        device: Proxy | None = None
        ready_at: float | None = None

        def make(only_if_first: bool) -> None:
            nonlocal device, ready_at
            self._wayland.catch_up()
            is_first = not self.proxy.value("capabilities", 0) & capability
            if is_first or not only_if_first:
                device = create()
                self._wayland.flush()
                ready_at = time.monotonic() + _BIND_SECONDS if is_first else None

        def get() -> Proxy:
            nonlocal ready_at
            while device is None:
                with self._wayland:
                    make(only_if_first=False)
            if ready_at is not None:
                time.sleep(waiting.remaining(ready_at))
                ready_at = None
                if pid := self.focus().pid:
                    quiet.let_app_settle(pid)
            self._last_input = time.monotonic()
            return device

        make(only_if_first=True)
        return get

    def let_app_react(self, pid: int | None) -> None:
        """Briefly, until it has drawn any menu that our last key or click has it open."""

        def sync() -> None:
            with self._wayland:
                self._wayland.catch_up()

        if waiting.remaining(self._last_input + _REACTION_SECONDS):
            quiet.wait_until_asleep(pid, 0, waiting.briefly(_REACTION_SECONDS), sync)
            self._last_input = -math.inf
        quiet.wait_for_main_thread(pid)

    def let_it_close(self, window: Window) -> None:
        """Return may close a window, and the next keys must not get there first."""
        pid, focus, until = window["pid"], self.focus(), waiting.briefly(_CLOSING_SECONDS)

        def sync() -> None:
            if focus.is_xwayland:
                self.xwayland.catch_up(waiting.deadline(at_least=_CLOSING_SECONDS))
            # A terminal sleeps while its shell decides to exit.
            quiet.wait_for_children(pid)

        quiet.wait_until_asleep(pid, 0, until, sync)
        if pid and pid == focus.pid and not is_running(pid):
            waiting.wait_until(lambda: self.focus() != focus, waiting.briefly(_CLOSING_SECONDS / 2))

    def await_x_app(self, keys: int, until: float) -> bool:
        focus = self.focus()
        # Its apps sleep while Xwayland compiles a keymap, too.
        return not focus.is_xwayland or quiet.wait_until_asleep(
            focus.pid, keys, until, lambda: self.xwayland.catch_up(until)
        )
