"""Publishing events: a bounded queue for each subscriber, so that a slow one slows nobody."""

import fnmatch
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple, Protocol

from deskbrid.protocol import codec, limits
from deskbrid.protocol.errors import InvalidParams, PermissionDenied
from deskbrid.protocol.events import EVENTS, RAW_INPUT_EVENTS
from deskbrid.protocol.phrases import did_you_mean, nearest, quote
from deskbrid.services import ConnectionService

Happening = tuple[str, Mapping[str, object]]
_BATCH_BYTES = 1 << 16


class Hearing(Protocol):
    """The events that a connection has the right to."""

    name: str

    def hears(self, event: str) -> bool: ...

    def admits(self, data: Mapping[str, Any]) -> bool: ...


class Published:
    """An event. It is encoded once, by the first subscriber that sends it on."""

    def __init__(self, name: str, data: Mapping[str, Any], seq: int) -> None:
        self.name, self.data, self.seq = name, data, seq
        self._line = b""

    def line(self) -> bytes:
        self._line = self._line or codec.encode(
            {
                "type": "event",
                "event": self.name,
                "data": self.data,
                "seq": self.seq,
                "timestamp": time.time(),
            }
        )
        return self._line


class _Queued(NamedTuple):
    name: str
    seq: int
    line: bytes


class EventHub:
    def __init__(self, *, raw_input_events: bool) -> None:
        #: Held while state changes and its events go out, so that `initial` leaves no gap.
        self.lock = threading.RLock()
        #: The present state as events.
        self.present: Callable[[], Iterable[Happening]] = tuple
        self.offered = EVENTS.keys() - (() if raw_input_events else RAW_INPUT_EVENTS)
        self.subscribers: set[Subscriber] = set()
        self._seq = 0
        self._suppliers: list[tuple[frozenset[str], Callable[[], object]]] = []

    def on_demand(self, names: Iterable[str], callback: Callable[[], object]) -> None:
        """Call back when a connection starts or stops wanting one of these events.

        It runs with no lock held and before the reply, so a subscriber misses nothing after that.
        """
        self._suppliers.append((frozenset(names), callback))

    def is_wanted(self, *names: str) -> bool:
        with self.lock:
            return any(not each.wanted.isdisjoint(names) for each in self.subscribers)

    def demand_changed(self, names: frozenset[str]) -> None:
        for supplied, callback in self._suppliers:
            if supplied & names:
                callback()

    def publish(
        self, name: str, data: Mapping[str, object], to: "Subscriber | None" = None
    ) -> None:
        with self.lock:
            self.deliver(name, data, (to,) if to else self.subscribers)

    def deliver(
        self,
        name: str,
        data: Mapping[str, object],
        audience: "Iterable[Subscriber]",
        unasked: "Subscriber | None" = None,
    ) -> None:
        """To those of the audience who want it, and to one more who need not. Hold the lock."""
        self._seq += 1
        event = None
        for subscriber in audience:
            if name in subscriber.wanted and subscriber is not unasked and subscriber.admits(data):
                subscriber.put(event := event or Published(name, data, self._seq))
        if unasked:
            unasked.put(event or Published(name, data, self._seq))


class Subscriber(ConnectionService):
    """One connection's subscriptions and queue."""

    def __init__(self, hub: EventHub) -> None:
        self.wanted: frozenset[str] = frozenset()
        #: Whether an event may come although it is not in `wanted`.
        self.expects_more = False
        self.rights: Hearing | None = None
        self._hub = hub
        self._patterns: dict[str, list[str]] = {}
        self._ready = threading.Condition()
        self._queue: deque[_Queued] = deque()
        self._bytes = self._dropped = self._last_dropped_seq = 0
        self._paused = self._closed = False

    @property
    def patterns(self) -> list[str]:
        return list(self._patterns)

    def matches(self, patterns: list[str]) -> dict[str, list[str]]:
        """The events of each pattern, or the reason why it cannot be added."""
        if len({*self._patterns, *patterns}) > limits.EVENT_PATTERNS:
            raise InvalidParams(
                f"A connection has a limit of {limits.EVENT_PATTERNS} event patterns.",
                limit="event_patterns",
                value=limits.EVENT_PATTERNS,
            )
        return {pattern: self._matching(pattern) for pattern in patterns}

    def subscribe(self, patterns: list[str], *, initial: bool) -> None:
        """Events wait until `resume`, so that the reply can go out first."""
        added, before = self.matches(patterns), self.wanted
        with self._hub.lock:
            self._paused = True
            self._use({**self._patterns, **added})
            if initial:
                replayed = {name for names in added.values() for name in names}
                for name, data in self._hub.present():
                    if name in replayed:
                        self._hub.publish(name, data, to=self)
        self._hub.demand_changed(before ^ self.wanted)

    def restrict(self, rights: Hearing) -> None:
        """From now on, for the subscriptions that it has too."""
        before = self.wanted
        with self._hub.lock:
            self.rights = rights
            kept = {p: list(filter(rights.hears, names)) for p, names in self._patterns.items()}
            self._use({pattern: names for pattern, names in kept.items() if names})
        self._hub.demand_changed(before ^ self.wanted)

    def admits(self, data: Mapping[str, Any]) -> bool:
        return not self.rights or self.rights.admits(data)

    def expect(self) -> None:
        """An event will come unasked. It waits until `resume`, so that the reply is first."""
        self.expects_more = self._paused = True

    def resume(self) -> None:
        if self._paused:
            with self._ready:
                self._paused = False
                self._ready.notify()

    def unsubscribe(self, patterns: list[str] | None) -> None:
        for pattern in patterns or ():
            if pattern not in self._patterns:
                raise InvalidParams(
                    f"This connection has no subscription {quote(pattern)}. "
                    f"It has: {', '.join(self._patterns) or 'none'}."
                )
        before = self.wanted
        with self._hub.lock, self._ready:
            self._use({p: n for p, n in self._patterns.items() if patterns and p not in patterns})
            ended = before - self.wanted - {"job.finished"}
            self._queue = deque(queued for queued in self._queue if queued.name not in ended)
            self._bytes = sum(len(queued.line) for queued in self._queue)
        self._hub.demand_changed(before ^ self.wanted)

    def _use(self, patterns: dict[str, list[str]]) -> None:
        self._patterns = patterns
        self.wanted = frozenset(name for names in patterns.values() for name in names)
        (self._hub.subscribers.add if patterns else self._hub.subscribers.discard)(self)

    def _matching(self, pattern: str) -> list[str]:
        """A pattern that can never match is a mistake, and waiting on it would never end."""
        if len(pattern) <= limits.PATTERN_CHARACTERS:
            if names := fnmatch.filter(self._hub.offered, pattern):
                return self._permitted(pattern, names)
            if fnmatch.filter(RAW_INPUT_EVENTS, pattern):
                raise InvalidParams(f'{pattern} needs "raw_input_events": true in the config.')
        families = sorted({name.partition(".")[0] + ".*" for name in EVENTS})
        hint = did_you_mean(
            nearest(pattern, [*families, *EVENTS])[:1], f"Try {', '.join(families)}."
        )
        raise InvalidParams(f"No event matches {quote(pattern)}. {hint}")

    def _permitted(self, pattern: str, names: list[str]) -> list[str]:
        if self.rights and not (names := list(filter(self.rights.hears, names))):
            raise PermissionDenied(
                f"The profile {self.rights.name} allows no event that {pattern} matches.",
                profile=self.rights.name,
            )
        return names

    def put(self, event: Published) -> None:
        """Called with the hub's lock held, so it must not block."""
        queued = _Queued(event.name, event.seq, event.line())
        with self._ready:
            if self._closed:
                return
            self._bytes += len(queued.line)
            while self._queue and (
                len(self._queue) == limits.QUEUED_EVENTS or self._bytes > limits.QUEUED_EVENT_BYTES
            ):
                self._dropped += 1
                self._last_dropped_seq = self._take_oldest().seq
            self._queue.append(queued)
            self._ready.notify()

    def _take_oldest(self) -> _Queued:
        self._bytes -= len(self._queue[0].line)
        return self._queue.popleft()

    def wait(self) -> bool:
        """Block until there is something to take; False once closed."""
        with self._ready:
            self._ready.wait_for(lambda: (self._queue and not self._paused) or self._closed)
            return not self._closed

    def take(self) -> bytes:
        with self._ready:
            if self._paused:
                return b""
            lines, rest = [], max(0, self._bytes - _BATCH_BYTES)
            while self._bytes > rest:
                lines.append(self._take_oldest().line)
            if self._dropped:
                count = {"count": self._dropped}
                lines.insert(0, Published("events.dropped", count, self._last_dropped_seq).line())
                self._dropped = 0
        return b"".join(lines)

    def stop(self) -> None:
        self.unsubscribe(None)
        with self._ready:
            self._closed = True
            self._ready.notify()
