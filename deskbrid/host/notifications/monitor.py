"""Every app's notifications, overheard on their way to the server."""

import os
import threading
import time
from functools import partial
from typing import TYPE_CHECKING, Literal, TypedDict, get_args

from deskbrid import waiting
from deskbrid.control.events import EventHub
from deskbrid.host.bus.buses import SessionBus
from deskbrid.host.bus.remote import THE_BUS, Heard, plain
from deskbrid.host.bus.watch import Watch
from deskbrid.host.notifications import markup
from deskbrid.host.recent import Recent
from deskbrid.host.session import SessionVariables
from deskbrid.protocol import limits
from deskbrid.protocol.errors import timed_out
from deskbrid.services import Service

if TYPE_CHECKING:
    from deskbrid.host.bus.connection import Connection

Urgency = Literal["low", "normal", "critical"]

NAME = "org.freedesktop.Notifications"
NOTIFY_SIGNATURE = "susssasa{sv}i"
URGENCIES: tuple[Urgency, ...] = get_args(Urgency)
TEXT_CHARACTERS = 65536
_EVENTS = ("notification.received", "notification.closed", "notification.action")
_MARKERS = "org.deskbrid.CaughtUp"
_RULES = (
    f"type='method_call',interface='{NAME}',member='Notify'",
    f"type='method_return',sender='{NAME}'",
    f"type='signal',sender='{NAME}',interface='{NAME}'",
    f"type='method_call',member='NameHasOwner',arg0namespace='{_MARKERS}'",
)
_REASONS = {1: "expired", 2: "dismissed", 3: "closed"}
_MOST_UNANSWERED = 256
MOST_ACTIONS = 64


class Notification(TypedDict):
    """notification_id is null if the app did not wait for one. actions maps keys to labels."""

    notification_id: int | None
    timestamp: float
    app_name: str
    urgency: str
    icon: str
    actions: dict[str, str]
    body: str
    title: str


class NotificationMonitor(Service):
    mechanism = "a D-Bus monitor"

    def __init__(self, bus: SessionBus, variables: SessionVariables, hub: EventHub) -> None:
        self._bus, self._hub = bus, hub
        self._kept: Recent[Notification] = Recent()
        self._unanswered: dict[tuple[str, int], Notification] = {}
        self._markers: dict[str, threading.Event] = {}
        #: By id, when each of the latest was closed.
        self.closed_at: dict[int, float] = {}
        self.watch = Watch(bus, self._overhear, partial(hub.is_wanted, *_EVENTS), always=True)
        hub.on_demand(_EVENTS, self.watch.refresh)
        variables.on_change.append(self.watch.refresh_soon)
        # So that the history starts before the daemon says that it is listening.
        self.watch.refresh_soon(wait_seconds=0.5)

    def check(self) -> None:
        self._bus.require(THE_BUS)

    def history(self) -> list[Notification]:
        """Newest first, with all that the bus has carried so far."""
        self.catch_up()
        return self._kept.newest_first()

    def clear(self) -> int:
        self.catch_up()
        return self._kept.clear()

    def catch_up(self) -> None:
        """A monitor cannot send, so it waits to overhear a question from our other connection."""
        self.watch.require()
        marker = f"{_MARKERS}.m{os.urandom(8).hex()}"
        self._markers[marker] = heard = threading.Event()
        try:
            self._bus.connection().bus.tell("NameHasOwner", "s", marker)
            if not heard.wait(waiting.remaining(waiting.deadline())):
                raise timed_out("The session bus did not answer in time.")
        finally:
            del self._markers[marker]

    def _overhear(self, connection: "Connection") -> None:
        self._unanswered = {}
        connection.become_monitor(_RULES, self._hear)

    def _hear(self, message: Heard) -> None:
        what, body = (message.kind, message.member, message.signature), message.body
        if what == ("method_call", "Notify", NOTIFY_SIGNATURE):
            if not message.wants_reply:
                return self._received(_notification(message))
            # Only the server's reply has the id. It also drops the copy that a proxy forwards.
            self._unanswered[message.sender, message.serial] = _notification(message)
            if len(self._unanswered) > _MOST_UNANSWERED:
                del self._unanswered[next(iter(self._unanswered))]
        elif what == ("method_return", "", "u"):
            if asked := self._unanswered.pop((message.destination, message.serial), None):
                self._received({**asked, "notification_id": body[0]})
        elif what == ("signal", "NotificationClosed", "uu"):
            self._closed(*body)
        elif what == ("signal", "ActionInvoked", "us"):
            self._hub.publish(
                "notification.action", {"notification_id": body[0], "action": body[1]}
            )
        elif message.member == "NameHasOwner" and (heard := self._markers.get(body[0])):
            heard.set()

    def _received(self, notification: Notification) -> None:
        self._kept.add(notification, len(str(notification).encode()))
        self._hub.publish("notification.received", notification)
        waiting.wake()

    def _closed(self, notification_id: int, reason: int) -> None:
        self.closed_at.pop(notification_id, None)
        self.closed_at[notification_id] = time.monotonic()
        if len(self.closed_at) > limits.HISTORY_ENTRIES:
            del self.closed_at[next(iter(self.closed_at))]
        data = {"notification_id": notification_id, "reason": _REASONS.get(reason, "unknown")}
        self._hub.publish("notification.closed", data)
        waiting.wake()


def _notification(call: Heard) -> Notification:
    app_name, _, icon, title, body, actions, variants, _ = call.body
    hints, longest = plain(variants), limits.NAME_CHARACTERS
    words = [word[:longest] for word in actions[: 2 * MOST_ACTIONS]]
    if markup.PLAIN_HINT not in hints:
        body = markup.as_text(body[: len("&amp;") * TEXT_CHARACTERS])
    return {
        "notification_id": None,
        "timestamp": time.time(),
        "app_name": app_name[:longest],
        "urgency": next(
            (u for n, u in enumerate(URGENCIES) if hints.get("urgency") == n), "normal"
        ),
        "icon": icon[:longest],
        "actions": dict(zip(words[::2], words[1::2], strict=False)),
        "body": body[:TEXT_CHARACTERS],
        "title": title[:longest],
    }
