"""Telling an app that has yet to join the accessibility bus from one that never will."""

import contextlib
import os
import re
import time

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
