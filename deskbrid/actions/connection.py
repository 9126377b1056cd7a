"""The daemon itself: its actions and its events."""

import contextlib
from typing import Annotated, Any, TypedDict

from deskbrid import __version__
from deskbrid.backends.desktop import DesktopSource
from deskbrid.control.events import Subscriber
from deskbrid.policy.rights import Caller
from deskbrid.protocol.action import ACTIONS, action, find_action
from deskbrid.protocol.errors import DeskbridError
from deskbrid.protocol.events import DESKTOP_EVENTS
from deskbrid.protocol.parameters import Param


class Pong(TypedDict):
    version: str


class Subscriptions(TypedDict):
    events: list[str]


class ActionSummary(TypedDict):
    """An action's name, its effect (read, change or admin) and what it does."""

    name: str
    effect: str
    summary: str


class ActionList(TypedDict):
    actions: list[ActionSummary]


class ActionDescription(ActionSummary):
    description: str
    schema: dict[str, Any]
    example: dict[str, Any]


Patterns = Annotated[list[str], Param("Event names or globs, such as window.*", positional=True)]


@action("ping", effect="read")
def ping() -> Pong:
    """Check that the daemon answers."""
    return {"version": __version__}


@action("events.subscribe", effect="read", example={"events": ["window.*", "input.*"]})
def subscribe(
    subscriber: Subscriber,
    source: DesktopSource,
    /,
    *,
    events: Patterns | None = None,
    initial: Annotated[bool, Param("First replay the present state as events")] = False,
) -> Subscriptions:
    """Receive events on this connection until it closes.

    With no patterns, every event comes. The reply lists the patterns that are now active, and
    comes before the first event.
    """
    patterns = events or ["*"]
    if any(map(DESKTOP_EVENTS.intersection, subscriber.matches(patterns).values())):
        with contextlib.suppress(DeskbridError):
            source.current()
    subscriber.subscribe(patterns, initial=initial)
    return {"events": subscriber.patterns}


@action("events.unsubscribe", effect="read")
def unsubscribe(subscriber: Subscriber, /, *, events: Patterns | None = None) -> Subscriptions:
    """End some of this connection's subscriptions, or all of them."""
    subscriber.unsubscribe(events)
    return {"events": subscriber.patterns}


def _summary(name: str) -> ActionSummary:
    found = find_action(name)
    return {"name": name, "effect": found.effect, "summary": found.summary}


@action("actions.list", effect="read")
def list_actions(caller: Caller, /) -> ActionList:
    """List every action that this connection's profile allows."""
    allowed = [name for name in sorted(ACTIONS) if caller.rights.passes(ACTIONS[name])]
    return {"actions": list(map(_summary, allowed))}


@action("actions.describe", effect="read", example={"name": "windows.tile"})
def describe(*, name: Annotated[str, Param("An action's name")]) -> ActionDescription:
    """Describe one action, with a JSON Schema of its parameters and an example."""
    found = find_action(name)
    return {
        **_summary(name),
        "description": found.description,
        "schema": found.schema(),
        "example": found.example,
    }
