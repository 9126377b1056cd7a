"""The seat: making virtual devices on it, and what is known of the app that it serves."""

import contextlib
import os
import re
import time
from collections.abc import Callable
from typing import NamedTuple

from deskbrid import waiting
from deskbrid.backends.wayland.connection import Connection, Proxy
from deskbrid.backends.x11.address import Address
from deskbrid.host import quiet
from deskbrid.protocol.errors import NotSupported

POINTER, KEYBOARD = 1, 2
# Lets apps other than the focused one take up a new device.
_BIND_SECONDS = 0.15
_UNKNOWN_APP_KEYS = 2
# Little-endian, version 11, no cookie.
_X_GREETING = b"l\0\x0b".ljust(12, b"\0")
_CHROMIUM_APP_IDS = re.compile("(google-)?chrom(e|ium)|brave|vivaldi|microsoft-edge|code", re.I)


class Focus(NamedTuple):
    pid: int | None
    is_xwayland: bool
    app_id: str = ""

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
    def __init__(self, wayland: Connection, x_display: str) -> None:
        self._wayland, self._x_display = wayland, x_display
        self.proxy = wayland.bind("wl_seat", 3)
        #: A desktop that knows its focused app replaces this.
        self.focus: Callable[[], Focus] = lambda: Focus(None, is_xwayland=True)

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
            return device

        make(only_if_first=True)
        return get

    def await_x_app(self, keys: int, until: float) -> bool:
        pid, is_xwayland, _ = self.focus()
        if not is_xwayland:
            return True
        if not pid:
            return quiet.wait_until_asleep(pid, _UNKNOWN_APP_KEYS, until)
        return quiet.wait_until_asleep(pid, keys, until, lambda: self._await_x_server(until))

    def _await_x_server(self, until: float) -> None:
        """Its apps sleep while it compiles a keymap. Even its refusal shows that it has done."""
        with (
            contextlib.suppress(OSError, NotSupported),
            Address.parse(self._x_display, None).connect() as server,
        ):
            server.settimeout(waiting.remaining(until))
            server.sendall(_X_GREETING)
            server.recv(1)
