"""What a window's process tells: which app on the bus is its own, or whether one is to come."""

import contextlib
import os
import re
import time
from collections.abc import Sequence

from deskbrid.protocol.records import Window
from deskbrid.ui.bus.apps import App

_JOINING_SECONDS = 15
_WAKING_SECONDS = 1


def is_about_to_join(pid: int | None, woken_at: float) -> bool:
    """`woken_at` is when accessibility was switched on, which a running app may answer."""
    with contextlib.suppress(OSError), open(f"/proc/{pid}/stat", "rb") as stat:
        started = int(stat.read().rpartition(b") ")[2].split()[19]) / os.sysconf("SC_CLK_TCK")
        is_young = time.clock_gettime(time.CLOCK_BOOTTIME) - started < _JOINING_SECONDS
        is_waking = time.monotonic() - woken_at < _WAKING_SECONDS
        return (is_young or is_waking) and has_loaded(pid, rb"atk-bridge|gtk-4|Qt[56]Gui")
    return False


def has_loaded(pid: int | None, libraries: bytes) -> bool:
    """`libraries` is a pattern for what follows "lib" in their names."""
    with contextlib.suppress(OSError), open(f"/proc/{pid}/maps", "rb") as maps:
        return bool(re.search(b"/lib(%b)" % libraries, maps.read()))
    return False


def apps_of(window: Window, apps: Sequence[App]) -> list[App]:
    """Those that may have drawn the window."""
    if window["pid"] is None:
        return list(apps)
    own = [app for app in apps if app.pid == window["pid"]]
    return own or [app for app in apps if _shares_sandbox(app.pid, window["pid"])]


def _shares_sandbox(proxy: int | None, pid: int) -> bool:
    """A Flatpak app reaches the bus through a proxy, which is in the same scope."""
    with contextlib.suppress(OSError), open(f"/proc/{proxy}/comm") as name:
        if name.read() == "xdg-dbus-proxy\n":
            with open(f"/proc/{proxy}/cgroup") as one, open(f"/proc/{pid}/cgroup") as other:
                return "flatpak" in (scope := one.read()) and scope == other.read()
    return False
