"""The Python client: `from deskbrid import Client`."""

import base64
import contextlib
import os
import threading
from collections import deque
from collections.abc import Iterator
from typing import Any, Self, cast

from deskbrid.generated.methods import ActionMethods
from deskbrid.link import Link, data_of
from deskbrid.locations import as_the_caller_means
from deskbrid.protocol.errors import DaemonUnreachable
from deskbrid.protocol.records import Event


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
        self._events: deque[Event] = deque()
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
        while (message := link.receive())["type"] == "event":
            self._events.append(cast(Event, message))
        return message

    def start(self, action: str, /, **params: object) -> str:
        """Run an action as a job, and return its id for `jobs_get` at once."""
        return cast(str, self.call(action, **params, **{"async": True})["job_id"])

    def next_event(self, timeout: float | None = None) -> Event:
        """The next event after `events_subscribe`. Raises TimeoutError after `timeout` seconds."""
        with self._lock:
            if self._events:
                return self._events.popleft()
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
