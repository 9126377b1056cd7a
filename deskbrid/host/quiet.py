"""Where an app gives no receipt for its events, its going to sleep is the next best sign."""

import contextlib
import glob
import os
import re
import time
from collections.abc import Callable
from typing import NamedTuple

from deskbrid import waiting
from deskbrid.environments import about, all_pids

# Longer than an app that is slow over each key ever pauses.
_QUIET_SECONDS = 0.04
_BASE_SECONDS, _SECONDS_PER_KEY = 0.2, 0.05
_SETTLE_SECONDS, _RECHECK_SECONDS = 1, 0.001
# Work can pass from one thread to another behind a single look.
_RESTS, _PAGE_RECHECK_SECONDS = 2, 0.005
_ACTIVITY = re.compile(rb"(?:^State|ctxt_switches):\s+(\w+)", re.MULTILINE)
_STALLED = {b"T", b"t", b"D"}


def allowance(keys: int) -> float:
    """The running time that any app is taken to need at most."""
    return _BASE_SECONDS + keys * _SECONDS_PER_KEY


def _thread_activity(pid: int | None) -> list[bytes]:
    """Each thread's state and how often it was scheduled. Empty if there is no such process."""
    activity = []
    for path in glob.glob(f"/proc/{pid}/task/*/status"):
        with contextlib.suppress(OSError), open(path, "rb") as status:
            activity += _ACTIVITY.findall(status.read())
    return activity


def wait_until_asleep(
    pid: int | None, keys: int, until: float, sync: Callable[[], object] = tuple
) -> bool:
    """False if it is still at work, or stopped, at the deadline.

    An app that never rests, or that cannot be watched, gets its allowance instead. `sync` makes
    a round trip to the server, since the app may be asleep only for want of its answer.
    """
    left, before = allowance(keys), _thread_activity(pid)
    for _ in waiting.steps(until):
        time.sleep(_QUIET_SECONDS)
        sync()
        now = _thread_activity(pid)
        if not _STALLED.intersection(now):
            left -= _QUIET_SECONDS
            if left <= 0 or (before and now in ([], before) and b"R" not in now):
                return True
        before = now
    return False


def is_asleep(pid: int | None) -> bool:
    """Neither at work nor stopped, at this moment; or not to be seen."""
    return not (_STALLED | {b"R"}).intersection(_thread_activity(pid))


def let_app_settle(pid: int | None) -> None:
    """A short wait for an app to answer the compositor. One that is busy or stopped goes on."""
    wait_until_asleep(pid, 0, waiting.briefly(_SETTLE_SECONDS))


def wait_for_main_thread(pid: int | None) -> None:
    """Briefly, until its event loop has run out of work."""
    until = time.monotonic() + _BASE_SECONDS
    while _is_at_work(f"/proc/{pid}") and waiting.remaining(until):
        time.sleep(_RECHECK_SECONDS)


def wait_for_children(pid: int | None) -> None:
    """Briefly, until none of the processes that it started is at work."""
    until = time.monotonic() + _QUIET_SECONDS
    children = about(pid, f"task/{pid}/children").split() if pid else []
    while any(_is_at_work(f"/proc/{child}") for child in children) and waiting.remaining(until):
        time.sleep(_RECHECK_SECONDS)


class Family:
    """The processes of an app that has several, as a browser has. Empty for any other app."""

    def __init__(self, pid: int | None) -> None:
        own = _stat(f"/proc/{pid}")
        alike = [
            folder
            for folder in map("/proc/{}".format, all_pids())
            if own
            and (other := _stat(folder))
            and (other.name, other.group) == (own.name, own.group)
        ]
        self.folders = alike if len(alike) > 1 else []

    def is_at_work(self) -> bool:
        return any(map(_has_thread_at_work, self.folders))

    def wait_for_rest(self, until: float) -> None:
        while self.is_at_work() and waiting.remaining(until):
            time.sleep(_QUIET_SECONDS)


class Pages:
    """A browser reads its keys at once, and queues any number for the page's own process."""

    def __init__(self, pid: int | None) -> None:
        own = _stat(f"/proc/{pid}")
        children = about(pid, f"task/{pid}/children").split() if pid else []
        others = filter(None, (_stat(f"/proc/{child}") for child in children))
        has_family = own and any(other.name == own.name for other in others)
        # Keys pass through the first process on their way to the others.
        self._watched = [f"/proc/{pid}", *Family(pid).folders] if has_family else []

    def __bool__(self) -> bool:
        return bool(self._watched)

    def catch_up(self, characters: int, until: float) -> bool:
        """False if one is still at work at the deadline.

        A process that runs for longer than the allowance is busy with something else, and is
        watched no more.
        """
        steps, began = waiting.steps(until), {each: _run_time(each) for each in self._watched}
        for folder, before in began.items():
            rests = 0
            while rests < _RESTS:
                if not _has_thread_at_work(folder):
                    rests += 1
                    continue
                if _run_time(folder) - before > allowance(characters):
                    self._watched = [each for each in self._watched if each != folder]
                    break
                if next(steps, None) is None:
                    return False
                rests = 0
                time.sleep(_PAGE_RECHECK_SECONDS)
        return True


class _Stat(NamedTuple):
    name: bytes
    state: bytes
    group: bytes
    ticks: int


def _stat(folder: str) -> _Stat | None:
    with contextlib.suppress(OSError, ValueError), open(f"{folder}/stat", "rb", 0) as stat:
        name, _, rest = stat.read().partition(b"(")[2].rpartition(b") ")
        state, _, group, *_, in_user, in_kernel, _ = rest.split(b" ", 13)
        return _Stat(name, state, group, int(in_user) + int(in_kernel))
    return None


def _is_at_work(folder: str) -> bool:
    return bool((stat := _stat(folder)) and stat.state in b"RD")


def _has_thread_at_work(folder: str) -> bool:
    return any(map(_is_at_work, glob.iglob(f"{folder}/task/*")))


def _run_time(folder: str) -> float:
    """Unlike the clock's time, it does not depend on the machine's load."""
    return stat.ticks / os.sysconf("SC_CLK_TCK") if (stat := _stat(folder)) else 0
