"""Showing and closing notifications."""

import time

from deskbrid import waiting
from deskbrid.host.bus.buses import SessionBus
from deskbrid.host.bus.errors import Peer, tolerating
from deskbrid.host.bus.remote import Remote
from deskbrid.host.notifications import markup
from deskbrid.host.notifications.monitor import (
    NAME,
    NOTIFY_SIGNATURE,
    URGENCIES,
    NotificationMonitor,
    Urgency,
)
from deskbrid.protocol.errors import NotFound, NotSupported
from deskbrid.services import Service

_PEER = Peer(NAME, "The notification server", "Start one, such as dunst: apt install dunst")
_CLOSE_SECONDS = 1


class NotificationServer(Service):
    mechanism = NAME

    def __init__(self, bus: SessionBus, monitor: NotificationMonitor) -> None:
        self._bus, self._monitor = bus, monitor

    def check(self) -> None:
        self._bus.require(_PEER)

    def _remote(self) -> Remote:
        return self._bus.remote(_PEER, "/org/freedesktop/Notifications", NAME)

    def send(
        self,
        *,
        app_name: str,
        replaces_id: int,
        icon: str,
        title: str,
        body: str,
        actions: dict[str, str],
        urgency: Urgency,
        expire_ms: int,
    ) -> int:
        server = self._remote()
        self._monitor.watch.refresh()
        hints: dict[str, object] = {"urgency": ("y", URGENCIES.index(urgency))}
        escaped = markup.escape(body)
        # Most notifications are the same to every server, and need no question first.
        if actions or escaped != body:
            (capabilities,) = server.call("GetCapabilities")
            if actions and "actions" not in capabilities:
                raise NotSupported("This notification server has no buttons. Leave actions out.")
            if "body-markup" in capabilities:
                body = escaped
            else:
                hints[markup.PLAIN_HINT] = "b", True
        buttons = [word for pair in actions.items() for word in pair]
        arguments = app_name, replaces_id, icon, title, body, buttons, hints, expire_ms
        return int(server.call("Notify", NOTIFY_SIGNATURE, *arguments)[0])

    def close(self, notification_id: int) -> None:
        server, closed_at = self._remote(), self._monitor.closed_at
        self._monitor.catch_up()
        asked = time.monotonic()
        # Most servers succeed for any id, and may tell only the app that sent the notification.
        # The specification has the others send an error, but does not name it.
        with tolerating("Failed", "InvalidId", "InvalidArgs"):
            server.call("CloseNotification", "u", notification_id)
        if not waiting.wait_until(
            lambda: closed_at.get(notification_id, 0) > asked, waiting.briefly(_CLOSE_SECONDS)
        ):
            raise NotFound(
                f"No notification {notification_id} is open. It may have expired; "
                "notification.history has the ids."
            )
