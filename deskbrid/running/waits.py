"""Waiting for a condition.

A condition is a generator. It starts listening, and only then looks, so that nothing can happen
unnoticed in between. It yields a `Nap` while it is not met, and returns its value once it is.
"""

import contextlib
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping
from time import monotonic, sleep
from typing import Any

from deskbrid import waiting
from deskbrid.control.events import EventHub, Published, Subscriber
from deskbrid.protocol import limits
from deskbrid.protocol.errors import DeskbridError, NotFound
from deskbrid.protocol.request import Request
from deskbrid.running.performer import Performer

PATIENCE = 30
#: Waits up to that many seconds for a reason to look again, and says whether there is one.
Nap = Callable[[float], bool]
Attempts = Generator[Nap, None, Any]

_INTERRUPTION_SECONDS = 0.1
#: These are met by something happening, where the others are met by a state.
_NEED_A_HEAD_START = ("screenshot_changed", "notification")


class Tap(Subscriber):
    """Collects events for a condition."""

    def __init__(self, hub: EventHub) -> None:
        super().__init__(hub)
        self._heard: deque[Mapping[str, Any]] = deque(maxlen=limits.QUEUED_EVENTS)
        self._rung = threading.Event()

    def put(self, event: Published) -> None:
        self._heard.append(event.data)
        self._rung.set()

    def nap(self, seconds: float) -> bool:
        return self._rung.wait(seconds)

    def drain(self) -> list[Mapping[str, Any]]:
        self._rung.clear()
        return [self._heard.popleft() for _ in range(len(self._heard))]


@contextlib.contextmanager
def tapping(hub: EventHub, *patterns: str) -> Iterator[Tap]:
    tap = Tap(hub)
    try:
        tap.subscribe(list(patterns), initial=False)
        yield tap
    finally:
        tap.stop()


def after(seconds: float, or_sooner: Nap | None = None) -> Nap:
    """For what has no event."""
    due = monotonic() + seconds

    def nap(longest: float) -> bool:
        has_reason = (or_sooner or sleep)(min(longest, waiting.remaining(due)))
        return bool(has_reason) or not waiting.remaining(due)

    return nap


def anticipate(performer: Performer, step: Request, cleanup: contextlib.ExitStack) -> None:
    """Let a wait in a batch see what the step before it causes, however fast that is."""
    for condition in step.inner:
        if condition.action.name in _NEED_A_HEAD_START and not step.dry_run:
            # What it is to watch may not exist yet.
            with contextlib.suppress(DeskbridError):
                next(attempts := performer.perform(condition))
                performer.head_starts[id(condition)] = attempts
                cleanup.callback(attempts.close)
                cleanup.callback(performer.head_starts.pop, id(condition), None)


def wait(performer: Performer, condition: Request) -> object:
    until = waiting.deadline(PATIENCE)
    early = performer.head_starts.pop(id(condition), None)
    attempts: Attempts = early or performer.perform(condition)
    with contextlib.closing(attempts):
        while True:
            try:
                nap = next(attempts)
            except StopIteration as met:
                return met.value
            except DeskbridError as error:
                # A look that the wait's own end cut short says nothing about the desktop.
                if error.details.get("timed_out") and not waiting.remaining(until):
                    raise not_met(condition) from None
                raise
            while True:
                waiting.stop_if_interrupted()
                if not (left := waiting.remaining(until)):
                    raise not_met(condition)
                if nap(min(left, _INTERRUPTION_SECONDS)):
                    break


def not_met(condition: Request) -> NotFound:
    return NotFound(
        f"The condition {condition.action.name} was not met in time. "
        "A larger timeout_ms waits longer.",
        timed_out=True,
    )
