"""Desktop notifications."""

import os.path
from typing import Annotated, TypedDict

from deskbrid.actions.clipboard import Cleared
from deskbrid.host.bus.buses import JEEPNEY
from deskbrid.host.notifications.monitor import (
    MOST_ACTIONS,
    TEXT_CHARACTERS,
    Notification,
    NotificationMonitor,
    Urgency,
)
from deskbrid.host.notifications.server import NotificationServer
from deskbrid.protocol import limits
from deskbrid.protocol.action import action
from deskbrid.protocol.errors import InvalidParams
from deskbrid.protocol.parameters import Param
from deskbrid.protocol.phrases import quote

_IDS = (1, 2**32 - 1)


class NotificationId(TypedDict):
    notification_id: int


class NotificationHistory(TypedDict):
    entries: list[Notification]


def _check_content(
    body: str = "", icon: str = "", actions: dict[str, str] | None = None, **_: object
) -> None:
    for name, size, limit, unit in (
        ("body", len(body), TEXT_CHARACTERS, "characters"),
        ("icon", len(icon), limits.NAME_CHARACTERS, "characters"),
        ("actions", len(actions or ()), MOST_ACTIONS, "buttons"),
    ):
        if size > limit:
            raise InvalidParams(
                f"{name} is past the limit of {limit} {unit}.",
                limit=f"notification_{name}",
                value=limit,
            )
    for name, text in (("body", body), ("icon", icon)):
        if "\0" in text:
            raise InvalidParams(f"{name} must not hold a NUL character.")
    # The server would look in its own folder, and silently show no icon.
    if "/" in icon and not icon.startswith(("/", "~", "file://")):
        raise InvalidParams(f"icon must be a name or an absolute path, not {quote(icon)}.")


@action(
    "notification.send",
    effect="change",
    example={"title": "Build finished", "body": "All tests passed"},
    modules=JEEPNEY,
    check=_check_content,
)
def send(
    server: NotificationServer,
    /,
    *,
    title: Annotated[str, Param("The first line")],
    body: Annotated[str, Param("Plain text, never read as markup", "text", positional=True)] = "",
    urgency: Annotated[Urgency, Param("A critical one usually stays until dismissed")] = "normal",
    icon: Annotated[str, Param("An icon's name, or an image's absolute path", "text")] = "",
    actions: Annotated[
        dict[str, str] | None, Param("Buttons, as keys with labels; default is a click on it")
    ] = None,
    app_name: Annotated[str, Param("Who it is from")] = "Deskbrid",
    expire_ms: Annotated[
        int | None, Param("How long to show it; 0 is until dismissed", range=(0, 2**31 - 1))
    ] = None,
    replaces_id: Annotated[int | None, Param("Update this notification", range=_IDS)] = None,
) -> NotificationId:
    """Show a notification.

    A press of one of its buttons comes as the event notification.action.
    """
    notification_id = server.send(
        app_name=app_name,
        replaces_id=replaces_id or 0,
        icon=os.path.expanduser(icon),
        title=title,
        body=body,
        actions=actions or {},
        urgency=urgency,
        expire_ms=-1 if expire_ms is None else expire_ms,
    )
    return {"notification_id": notification_id}


@action("notification.close", effect="change", example={"notification_id": 7}, modules=JEEPNEY)
def close(
    server: NotificationServer,
    /,
    *,
    notification_id: Annotated[int, Param("The id of any app's notification", range=_IDS)],
) -> NotificationId:
    """Take a notification off the screen."""
    server.close(notification_id)
    return {"notification_id": notification_id}


@action("notification.history", effect="read", example={"limit": 5}, modules=JEEPNEY)
def history(
    monitor: NotificationMonitor,
    /,
    *,
    limit: Annotated[
        int, Param("The most entries to return", range=(1, 1000000))
    ] = limits.HISTORY_ENTRIES,
    query: Annotated[str, Param("Only those whose app, title or body holds this", "text")] = "",
) -> NotificationHistory:
    """List every app's notifications since the daemon started, newest first.

    The history is in memory only. Bodies are the text that was shown, with no markup.
    """
    entries = [
        entry
        for entry in monitor.history()
        if query.casefold() in f"{entry['app_name']}\n{entry['title']}\n{entry['body']}".casefold()
    ]
    return {"entries": entries[:limit]}


@action("notification.history.clear", effect="change", modules=JEEPNEY)
def clear_history(monitor: NotificationMonitor, /) -> Cleared:
    """Forget the history of notifications."""
    return {"cleared": monitor.clear()}
