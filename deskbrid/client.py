"""The Python client: `from deskbrid import Client`."""

import base64
import contextlib
import os
import threading
import time
from collections import deque
from collections.abc import Iterator
from typing import Any, Self, cast

from deskbrid.generated.methods import ActionMethods
from deskbrid.link import Link, data_of, parsed
from deskbrid.locations import as_the_caller_means
from deskbrid.protocol import codec, limits
from deskbrid.protocol.errors import DaemonUnreachable
from deskbrid.protocol.records import Event

_DROPPED = "events.dropped"


class Client(ActionMethods):
    """One connection to the daemon, with a method for each action: `windows.list` is
    `windows_list()`. An error is raised as the subclass of `DeskbridError` for its code.

    Threads may share a client; their requests take turns. After `profile_use`, every connection
    that it makes has that profile.
    """

    def __init__(self, socket_path: str | os.PathLike[str] | None = None) -> None:
        self._link: Link | None = Link(os.fspath(socket_path or ""))
        self.socket_path = self._link.path
        self._lock = threading.Lock()
        self._events = _Backlog()
        self._profiles: list[str] = []

    def call(self, action: str, /, **params: object) -> Any:
        """Run any action by name, and return its data. Blocks until the daemon replies."""
        request = {name: _on_wire(value) for name, value in params.items() if value is not None}
        with self._lock:
            is_new = self._link is None
            link = self._link = self._link or Link(self.socket_path)
            try:
                for name in self._profiles if is_new else ():
                    data_of(self._ask(link, {"type": "profile.use", "name": name}))
                message = self._ask(link, {**request, "type": action})
            except BaseException:
                # A reply that is still to come must not pass for the next request's.
                self.close()
                raise
            data = data_of(message)
            if action == "profile.use":
                self._profiles = data.get("profiles", self._profiles)
        return data

    def _ask(self, link: Link, request: dict[str, object]) -> dict[str, Any]:
        link.send(request)
        while (line := link.receive_line()).startswith(codec.EVENT):
            self._events.add(line)
        return parsed(line)

    def start(self, action: str, /, **params: object) -> str:
        """Run an action as a job, and return its id for `jobs_get` at once.

        Its job.finished waits for `next_event`. Past 4,096 unread events the oldest are dropped.
        """
        return cast(str, self.call(action, **params, **{"async": True})["job_id"])

    def next_event(self, timeout: float | None = None) -> Event:
        """The next event after `events_subscribe`. Raises TimeoutError after `timeout` seconds."""
        with self._lock:
            if event := self._events.take():
                return event
            if not (link := self._link):
                raise DaemonUnreachable("The connection is closed, and its subscriptions with it.")
            link.socket.settimeout(timeout)
            try:
                return cast(Event, link.receive())
            finally:
                with contextlib.suppress(OSError):
                    link.socket.settimeout(None)

    def events(
        self, *patterns: str, initial: bool = False, timeout: float | None = None
    ) -> "EventStream":
        """Subscribe now, on a connection of its own, and iterate over the events.

        With `timeout`, a wait of that many seconds for one event raises TimeoutError.
        """
        client = Client(self.socket_path)
        try:
            for name in self._profiles:
                client.profile_use(name)
            client.events_subscribe(events=list(patterns) or None, initial=initial)
        except BaseException:
            client.close()
            raise
        return EventStream(client, timeout)

    def close(self) -> None:
        """Another call connects anew."""
        if link := self._link:
            self._link = None
            link.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _Backlog:
    """Events that came before a reply. They may never be read, so the daemon's limits apply."""

    def __init__(self) -> None:
        self._lines: deque[bytearray] = deque()
        self._bytes = self._dropped = self._last_dropped_seq = 0

    def add(self, line: bytearray) -> None:
        self._bytes += len(line)
        while self._lines and (
            len(self._lines) == limits.QUEUED_EVENTS or self._bytes > limits.QUEUED_EVENT_BYTES
        ):
            oldest = self._take_oldest()
            self._dropped += oldest["data"]["count"] if oldest["event"] == _DROPPED else 1
            self._last_dropped_seq = oldest["seq"]
        self._lines.append(line)

    def take(self) -> Event | None:
        if count := self._dropped:
            self._dropped = 0
            return {
                "type": "event",
                "event": _DROPPED,
                "data": {"count": count},
                "seq": self._last_dropped_seq,
                "timestamp": time.time(),
            }
        return self._take_oldest() if self._lines else None

    def _take_oldest(self) -> Event:
        self._bytes -= len(self._lines[0])
        return cast(Event, parsed(self._lines.popleft()))


class EventStream(Iterator[Event]):
    def __init__(self, client: Client, timeout: float | None) -> None:
        self._client, self._timeout = client, timeout

    def __next__(self) -> Event:
        return self._client.next_event(self._timeout)

    def close(self) -> None:
        self._client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _on_wire(value: object) -> object:
    if isinstance(value, bytes):
        return base64.b64encode(value).decode()
    return as_the_caller_means(os.fspath(value)) if isinstance(value, os.PathLike) else value
