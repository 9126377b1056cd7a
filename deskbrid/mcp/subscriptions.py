"""Events between two calls. A handle is a connection, on which the daemon queues them."""

import contextlib
import os
import socket
import threading
from collections import deque
from time import monotonic
from typing import Any

from deskbrid.link import parsed
from deskbrid.mcp.calls import Call
from deskbrid.mcp.connections import Connection, Pool
from deskbrid.mcp.results import TEXT_BYTES
from deskbrid.protocol.errors import DaemonUnreachable, InvalidParams, NotFound

MOST_SUBSCRIPTIONS = 16
_IDLE_SECONDS = 3600
# Events come in bursts: a window opens, and then it has the focus.
_BURST_SECONDS = 0.02
_ENDED = (
    "That subscription has ended: it was closed, went unread for an hour, or the daemon stopped. "
    "Subscribe again, and look at the desktop for what you missed."
)


class _Subscription:
    def __init__(self, connection: Connection, watch_id: str | None) -> None:
        self.connection, self.watch_id = connection, watch_id
        self.reading = threading.Lock()
        self.expiry: threading.Timer | None = None
        self._unread: deque[dict[str, Any]] = deque()
        self._last_read: list[dict[str, Any]] = []

    def read(self, seconds: float, after: int | None, call: Call) -> dict[str, object]:
        if after is not None:
            self._unread.extendleft(e for e in reversed(self._last_read) if e["seq"] > after)
            self._last_read = []
        until, size = monotonic() + seconds, sum(len(str(event)) for event in self._unread)
        try:
            while size < TEXT_BYTES // 2:
                if self._unread:
                    until = min(until, monotonic() + _BURST_SECONDS)
                if not (line := self.connection.next_line(call, until)):
                    break
                event = parsed(line)
                # Every watch's events reach every subscriber of file.*.
                if self.watch_id in (None, event["data"].get("watch_id", self.watch_id)):
                    del event["type"]
                    self._unread.append(event)
                    size += len(line)
                elif monotonic() > until + _BURST_SECONDS:
                    break
        except DaemonUnreachable:
            if not self._unread:
                raise
        self._last_read = list(self._unread)
        self._unread.clear()
        return {"events": self._last_read, "more": size >= TEXT_BYTES // 2}


class Subscriptions:
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._lock = threading.Lock()
        self._open: dict[str, _Subscription] = {}

    def perform(self, request: dict[str, Any], call: Call) -> object:
        """Any of the actions that last as long as their connection."""
        action = request["type"]
        if action in ("events.subscribe", "files.watch"):
            return self._add(request, call)
        key = "watch_id" if action == "files.unwatch" else "subscription_id"
        others = request.keys() - {"type", key, "timeout_ms", "dry_run"}
        if not isinstance(given := request.get(key), str) or others:
            raise InvalidParams(f"{action} takes {key} and nothing else here.")
        for handle, subscription in list(self._open.items()):
            if given in (handle, subscription.watch_id):
                if request.get("dry_run") is not True:
                    self._end(handle)
                return {key: given}
        raise NotFound(_ENDED)

    def read(self, handle: str, wait_ms: int, after: int | None, call: Call) -> object:
        if not (subscription := self._open.get(handle)):
            raise NotFound(_ENDED)
        if not subscription.reading.acquire(timeout=0.5):
            raise InvalidParams("Another call is reading that subscription. Wait for its result.")
        try:
            self._renew(handle)
            return subscription.read(wait_ms / 1000, after, call)
        except DaemonUnreachable:
            self._end(handle)
            raise NotFound(_ENDED) from None
        finally:
            subscription.reading.release()

    def _add(self, request: dict[str, Any], call: Call) -> object:
        handle, connection = f"sub-{os.urandom(6).hex()}", self._pool.dial(call)
        with contextlib.ExitStack() as unless_kept:
            unless_kept.callback(connection.close)
            if request["type"] == "files.watch":
                connection.data({"type": "events.subscribe", "events": ["file.*"]}, call)
            data = connection.data(request, call)
            if request.get("dry_run"):
                return data
            with self._lock:
                if len(self._open) >= MOST_SUBSCRIPTIONS:
                    raise InvalidParams(
                        f"The limit of {MOST_SUBSCRIPTIONS} subscriptions are open. End one with "
                        f"the action events.unsubscribe: {', '.join(self._open)}."
                    )
                self._open[handle] = _Subscription(connection, data.get("watch_id"))
            unless_kept.pop_all()
        self._renew(handle)
        return {"subscription_id": handle, **data}

    def _renew(self, handle: str) -> None:
        with self._lock:
            if subscription := self._open.get(handle):
                if subscription.expiry:
                    subscription.expiry.cancel()
                subscription.expiry = threading.Timer(_IDLE_SECONDS, self._end, (handle,))
                subscription.expiry.daemon = True
                subscription.expiry.start()

    def _end(self, handle: str) -> None:
        with self._lock:
            subscription = self._open.pop(handle, None)
        if subscription:
            if subscription.expiry:
                subscription.expiry.cancel()
            # This wakes a reader. The descriptor goes with the last reference, not from under it.
            with contextlib.suppress(OSError):
                subscription.connection.socket.shutdown(socket.SHUT_RDWR)
