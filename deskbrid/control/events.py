"""Publishing events: a bounded queue for each subscriber, so that a slow one slows nobody."""

import fnmatch
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

from deskbrid.protocol import codec, limits
from deskbrid.protocol.errors import InvalidParams
from deskbrid.protocol.events import EVENTS, RAW_INPUT_EVENTS
from deskbrid.protocol.phrases import did_you_mean, nearest, quote
from deskbrid.services import ConnectionService

Happening = tuple[str, Mapping[str, object]]
_BATCH = 256


class _Queued(NamedTuple):
    name: str
    seq: int
    line: bytes


def _encode(name: str, data: Mapping[str, object], seq: int) -> _Queued:
    event = {"type": "event", "event": name, "data": data, "seq": seq, "timestamp": time.time()}
    return _Queued(name, seq, codec.encode(event))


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
            self._seq += 1
            queued = None
            for subscriber in (to,) if to else self.subscribers:
                if name in subscriber.wanted:
                    queued = queued or _encode(name, data, self._seq)
                    subscriber.put(queued)


class Subscriber(ConnectionService):
    """One connection's subscriptions and queue."""

    def __init__(self, hub: EventHub) -> None:
        self.wanted: frozenset[str] = frozenset()
        self._hub = hub
        self._patterns: dict[str, list[str]] = {}
        self._ready = threading.Condition()
        self._queue: deque[_Queued] = deque()
        self._dropped = self._last_dropped_seq = 0
        self._paused = self._closed = False

    @property
    def patterns(self) -> list[str]:
        return list(self._patterns)

    def subscribe(self, patterns: list[str], *, initial: bool) -> None:
        """Events wait until `resume`, so that the reply can go out first."""
        if len({*self._patterns, *patterns}) > limits.EVENT_PATTERNS:
            raise InvalidParams(
                f"A connection has a limit of {limits.EVENT_PATTERNS} event patterns.",
                limit="event_patterns",
                value=limits.EVENT_PATTERNS,
            )
        added = {pattern: self._matching(pattern) for pattern in patterns}
        before = self.wanted
        with self._hub.lock:
            self._paused = True
            self._use({**self._patterns, **added})
            if initial:
                replayed = {name for names in added.values() for name in names}
                for name, data in self._hub.present():
                    if name in replayed:
                        self._hub.publish(name, data, to=self)
        self._hub.demand_changed(before ^ self.wanted)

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
            self._queue = deque(queued for queued in self._queue if queued.name in self.wanted)
        self._hub.demand_changed(before ^ self.wanted)

    def _use(self, patterns: dict[str, list[str]]) -> None:
        self._patterns = patterns
        self.wanted = frozenset(name for names in patterns.values() for name in names)
        (self._hub.subscribers.add if patterns else self._hub.subscribers.discard)(self)

    def _matching(self, pattern: str) -> list[str]:
        """A pattern that can never match is a mistake, and waiting on it would never end."""
        if len(pattern) <= limits.PATTERN_CHARACTERS:
            if names := fnmatch.filter(self._hub.offered, pattern):
                return names
            if fnmatch.filter(RAW_INPUT_EVENTS, pattern):
                raise InvalidParams(f'{pattern} needs "raw_input_events": true in the config.')
        families = sorted({name.partition(".")[0] + ".*" for name in EVENTS})
        hint = did_you_mean(
            nearest(pattern, [*families, *EVENTS])[:1], f"Try {', '.join(families)}."
        )
        raise InvalidParams(f"No event matches {quote(pattern)}. {hint}")

    def put(self, queued: _Queued) -> None:
        with self._ready:
            if len(self._queue) == limits.QUEUED_EVENTS:
                self._dropped += 1
                self._last_dropped_seq = self._queue.popleft().seq
            self._queue.append(queued)
            self._ready.notify()

    def wait(self) -> bool:
        """Block until there is something to take; False once closed."""
        with self._ready:
            self._ready.wait_for(lambda: (self._queue and not self._paused) or self._closed)
            return not self._closed

    def take(self) -> bytes:
        with self._ready:
            if self._paused:
                return b""
            batch = [self._queue.popleft() for _ in range(min(_BATCH, len(self._queue)))]
            if self._dropped:
                notice = _encode("events.dropped", {"count": self._dropped}, self._last_dropped_seq)
                batch.insert(0, notice)
                self._dropped = 0
        return b"".join(queued.line for queued in batch)

    def stop(self) -> None:
        self.unsubscribe(None)
        with self._ready:
            self._closed = True
            self._ready.notify()
