"""A connection that only listens, and comes back when its bus does."""

import contextlib
import threading
from collections.abc import Callable
from time import monotonic, sleep
from typing import TYPE_CHECKING

from deskbrid import waiting
from deskbrid.host.bus.buses import Bus
from deskbrid.protocol.errors import BackendError, DeskbridError, timed_out

if TYPE_CHECKING:
    from deskbrid.host.bus.connection import Connection

_FIRST_RETRY_SECONDS, _LONGEST_RETRY_SECONDS = 0.05, 5.0
_RESTART_SECONDS = 60


class Watch:
    """Retries while someone waits for its events, and for a minute after its bus has gone.

    Otherwise a missing bus costs nothing until the next `refresh`.
    """

    def __init__(
        self,
        bus: Bus,
        set_up: Callable[["Connection"], None],
        has_audience: Callable[[], bool],
        *,
        always: bool = False,
    ) -> None:
        """Unless `always`, it is connected only while it has an audience."""
        self._bus, self._set_up = bus, set_up
        self._has_audience, self._always = has_audience, always
        self._lock, self._retrying = threading.Lock(), threading.Lock()
        self._connection: Connection | None = None
        self._hopeful_until = 0.0

    def require(self) -> None:
        """Connect, move or hang up now, as need be. Raises if it cannot connect."""
        with waiting.holding(
            self._lock, waiting.deadline(), lambda: timed_out("The bus did not answer in time.")
        ):
            is_wanted = self._is_wanted()
            if held := self._connection:
                if is_wanted and held.is_open and held.address == self._bus.address():
                    return
                self._connection = None
                held.close()
            if is_wanted:
                self._connect()

    def refresh(self) -> bool:
        """`require`, for callers who can do without."""
        try:
            self.require()
        except DeskbridError:
            if self._is_worth_retrying() and self._retrying.acquire(blocking=False):
                threading.Thread(target=self._retry, name="bus-retry", daemon=True).start()
            return False
        return True

    def refresh_soon(self, wait_seconds: float = 0) -> None:
        """`refresh` on another thread, for callers whom a hung bus must not hold up."""
        if self._is_wanted():
            thread = threading.Thread(target=self.refresh, name="bus-watch", daemon=True)
            thread.start()
            thread.join(wait_seconds)

    def _is_wanted(self) -> bool:
        return self._always or self._has_audience()

    def _connect(self) -> None:
        with contextlib.ExitStack() as on_failure:
            connection = self._bus.dial(self._closed)
            on_failure.callback(connection.close)
            self._set_up(connection)
            self._connection = connection
            if not connection.is_open:
                raise BackendError("The bus hung up. Try again.")
            on_failure.pop_all()

    def _closed(self) -> None:
        if (held := self._connection) and not held.is_open:
            self._hopeful_until = monotonic() + _RESTART_SECONDS
            self.refresh()

    def _is_worth_retrying(self) -> bool:
        return self._has_audience() or monotonic() < self._hopeful_until

    def _retry(self) -> None:
        delay = _FIRST_RETRY_SECONDS
        try:
            while self._is_worth_retrying():
                sleep(delay)
                delay = min(delay * 2, _LONGEST_RETRY_SECONDS)
                if self.refresh():
                    return
        finally:
            self._retrying.release()
