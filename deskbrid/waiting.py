"""Deadlines, and waiting for the desktop to change.

Each wait has a patience of its own, so long work that keeps making progress is never cut off.
A request's `timeout_ms` replaces them all with one deadline.
"""

import contextlib
import threading
from collections.abc import Callable, Iterator
from time import monotonic, sleep
from typing import TypeVar

from deskbrid.protocol.errors import DeskbridError, timed_out

T = TypeVar("T")

PATIENCE = 2.5
# Not every change has an event on every desktop.
_RECHECK_SECONDS = 0.05
_ABANDONED_SECONDS = 2


#: Gives the reason for a request to stop now, if there is one.
Interruption = Callable[[], DeskbridError | None]


class _Request(threading.local):
    expires: float | None = None
    interruption: Interruption | None = None


_request = _Request()
_changed = threading.Condition()
_changes = 0


def begin(timeout_ms: int | None, interruption: Interruption | None) -> None:
    """This thread starts on a request."""
    _request.expires = None if timeout_ms is None else monotonic() + timeout_ms / 1000
    _request.interruption = interruption


@contextlib.contextmanager
def apart() -> Iterator[None]:
    """The block is no part of the request: it has its own patience and is not interrupted."""
    outer = _request.expires, _request.interruption
    begin(None, None)
    try:
        yield
    finally:
        _request.expires, _request.interruption = outer


@contextlib.contextmanager
def within(timeout_ms: int | None) -> Iterator[None]:
    """A part of the request, whose own timeout can only shorten the request's."""
    outer = _request.expires
    if timeout_ms is not None:
        _request.expires = briefly(timeout_ms / 1000)
    try:
        yield
    finally:
        _request.expires = outer


def deadline(patience: float = PATIENCE, *, at_least: float = 0) -> float:
    """When a wait that starts now must fail."""
    if _request.expires is None:
        return monotonic() + patience
    return max(_request.expires, monotonic() + at_least)


def briefly(seconds: float) -> float:
    """The deadline of a wait whose end is no failure, which `timeout_ms` can only shorten."""
    return min(deadline(seconds), monotonic() + seconds)


def remaining(until: float) -> float:
    return max(0.0, until - monotonic())


@contextlib.contextmanager
def holding(
    lock: "threading.Lock | threading.RLock | threading.Semaphore",
    until: float,
    late: Callable[[], DeskbridError],
) -> Iterator[None]:
    """Hold a lock that a stalled thread may never give up."""
    if not lock.acquire(timeout=remaining(until)):
        raise late()
    try:
        yield
    finally:
        lock.release()


def checkpoint() -> None:
    """Stop long work between two steps if its time is up or nobody waits for it."""
    if _request.expires is not None and monotonic() >= _request.expires:
        raise timed_out("The request ran past its timeout_ms.")
    stop_if_interrupted()


def stop_if_interrupted() -> None:
    if _request.interruption is not None and (reason := _request.interruption()):
        raise reason


def steps(until: float) -> Iterator[float]:
    """Short deadlines up to `until`, for a long wait that nothing can wake.

    They also end a little after the request is interrupted, so that it can tidy up.
    """
    while remaining(until):
        if _request.interruption is not None and _request.interruption():
            until = min(until, monotonic() + _ABANDONED_SECONDS)
        yield min(until, monotonic() + _RECHECK_SECONDS)


def pause(seconds: float) -> None:
    """Let time pass inside a gesture, which stays interruptible."""
    until = monotonic() + seconds
    while left := remaining(until):
        sleep(min(left, _RECHECK_SECONDS))
        checkpoint()


def wake() -> None:
    """Something changed: have every `wait_until` look again."""
    global _changes
    with _changed:
        _changes += 1
        _changed.notify_all()


def wait_until(probe: Callable[[], T | None], until: float) -> T | None:
    """The probe's first true result, or None once the deadline has passed."""
    while True:
        seen = _changes
        if result := probe():
            return result
        if not (left := remaining(until)):
            return None
        with _changed:
            if seen == _changes:
                _changed.wait(min(left, _RECHECK_SECONDS))


class Lull:
    """Calls back once, when `poke` has not been called for a while."""

    def __init__(self, seconds: float, callback: Callable[[], None]) -> None:
        self._seconds, self._callback = seconds, callback
        self._lock = threading.Lock()
        self._due: float | None = None

    def poke(self) -> None:
        with self._lock:
            if self._due is None:
                threading.Thread(target=self._wait, name="lull", daemon=True).start()
            self._due = monotonic() + self._seconds

    def _wait(self) -> None:
        while True:
            with self._lock:
                if not (left := remaining(self._due or 0)):
                    self._due = None
                    break
            sleep(left)
        self._callback()
