"""One request's time in the server: waiting, and being cancelled."""

import os
import select
import threading
from collections.abc import Callable
from time import monotonic

# Most requests are answered sooner, and need no second thread and no way to be woken.
_QUICK_SECONDS = 0.05


class Cancelled(Exception):
    """Nobody wants the reply any more."""


class Call:
    def __init__(self, on_slow: Callable[[], None] | None = None, client: int = -1) -> None:
        """`on_slow` runs once, before any long wait. If the `client` socket hangs up, it ends."""
        self.is_slow = self.is_cancelled = False
        self._on_slow, self._client = on_slow, client
        self._slow_at = monotonic() + _QUICK_SECONDS
        self._lock = threading.Lock()
        self._alarm = -1

    def cancel(self) -> None:
        with self._lock:
            self.is_cancelled = True
            if self._alarm >= 0:
                os.eventfd_write(self._alarm, 1)

    def expect_delay(self) -> None:
        if not self.is_slow:
            self.is_slow = True
            if self._on_slow:
                self._on_slow()

    def wait(self, descriptor: int, until: float | None = None) -> bool:
        """Whether there is something to read by then; a `descriptor` of -1 only lets time pass."""
        watched = select.poll()
        if descriptor >= 0:
            watched.register(descriptor, select.POLLIN)
        if not self.is_slow:
            if watched.poll(_milliseconds(min(until or self._slow_at, self._slow_at))):
                return True
            if until and until <= self._slow_at:
                return False
            self.expect_delay()
        with self._lock:
            self._alarm = os.eventfd(self.is_cancelled)
        try:
            watched.register(self._alarm, select.POLLIN)
            if self._client >= 0:
                watched.register(self._client, select.POLLRDHUP)
            ready = watched.poll(_milliseconds(until) if until else None)
        finally:
            with self._lock:
                os.close(self._alarm)
                self._alarm = -1
        if any(each != descriptor for each, _ in ready):
            raise Cancelled
        return bool(ready)


def _milliseconds(until: float) -> float:
    return max(0.0, until - monotonic()) * 1000
