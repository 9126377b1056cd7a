"""Conditions on windows, the clipboard and the person."""

import contextlib
from collections.abc import Sequence
from functools import partial
from typing import Annotated

from deskbrid.actions.common import WindowId
from deskbrid.backends.ports import SECRET_HINT, TEXT, Clipboard, Idle, Windows
from deskbrid.control.events import EventHub
from deskbrid.control.launching import windows_of
from deskbrid.control.matching import find_window, matching_windows
from deskbrid.policy.rights import Caller
from deskbrid.protocol.action import condition
from deskbrid.protocol.errors import InvalidParams, NotFound
from deskbrid.protocol.parameters import Param
from deskbrid.protocol.records import Window
from deskbrid.running.waits import Attempts, after, tapping

AppId = Annotated[str, Param("Its app id, in any case")]
Title = Annotated[str, Param("Part of its title, in any case")]


def _check_some(**given: object) -> None:
    if not given:
        raise InvalidParams("Say which window in params: window_id, app_id or title.")


_about_a_window = partial(condition, acts_as="windows.list", check=_check_some)


def _matching(
    windows: Sequence[Window], window_id: str | None, app_id: str | None, title: str | None
) -> Sequence[Window]:
    windows = windows_of(windows, app_id) if app_id else windows
    windows = matching_windows(windows, window_id) if window_id else windows
    return [each for each in windows if (title or "").casefold() in each["title"].casefold()]


def _await_window(
    windows: Windows, hub: EventHub, caller: Caller, *which: str | None, focused: bool = False
) -> Attempts:
    # Not window.closed, which can come after the list has lost the window.
    news = ("window.opened", "window.changed", "window.focused", "desktop.detached")
    with tapping(hub, *news) as tap:
        while True:
            heard = [data["window"] for data in tap.drain() if "window" in data]
            now = windows.windows()
            # It counts even if it was so for too short a time to be seen in the list.
            for each in (None, *(w for w in reversed(heard) if caller.rights.sees(w["app_id"]))):
                scene = [each, *(w for w in now if w["id"] != each["id"])] if each else now
                for window in _matching(scene, *which):
                    if window["is_focused"] or not focused:
                        return window
            yield tap.nap


@_about_a_window("window_exists")
def window_exists(
    windows: Windows,
    hub: EventHub,
    caller: Caller,
    /,
    *,
    window_id: WindowId | None = None,
    app_id: AppId | None = None,
    title: Title | None = None,
) -> Attempts:
    """A window matches all that is given. The value is the Window."""
    return _await_window(windows, hub, caller, window_id, app_id, title)


@_about_a_window("window_focused")
def window_focused(
    windows: Windows,
    hub: EventHub,
    caller: Caller,
    /,
    *,
    window_id: WindowId | None = None,
    app_id: AppId | None = None,
    title: Title | None = None,
) -> Attempts:
    """Such a window has the focus. The value is the Window."""
    return _await_window(windows, hub, caller, window_id, app_id, title, focused=True)


@_about_a_window("window_title")
def window_title(
    windows: Windows,
    hub: EventHub,
    caller: Caller,
    /,
    *,
    title: Title,
    window_id: WindowId | None = None,
    app_id: AppId | None = None,
) -> Attempts:
    """A window's title holds the text. The value is the Window."""
    if window_id and window_id.casefold() != "focused":
        # Named by its present title, the window would no longer match once that has changed.
        found = matching_windows(windows.windows(), window_id)
        if len(found) == 1 and window_id.casefold() not in found[0]["app_id"].casefold():
            window_id = found[0]["id"]
    return _await_window(windows, hub, caller, window_id, app_id, title)


@_about_a_window("window_gone")
def window_gone(
    windows: Windows,
    hub: EventHub,
    /,
    *,
    window_id: WindowId | None = None,
    app_id: AppId | None = None,
    title: Title | None = None,
) -> Attempts:
    """No window matches. The value is true."""
    with tapping(hub, "window.*", "desktop.detached") as tap:
        if window_id and window_id.casefold() == "focused":
            with contextlib.suppress(NotFound):
                window_id = find_window(windows, window_id)["id"]
        while _matching(windows.windows(), window_id, app_id, title):
            yield tap.nap
            tap.drain()
    return True


@condition("clipboard_contains", acts_as="clipboard.read")
def clipboard_contains(
    clipboard: Clipboard,
    hub: EventHub,
    /,
    *,
    text: Annotated[str, Param("Part of the copied text, exactly", "text")],
) -> Attempts:
    """The clipboard holds the text, and is not marked secret. The value is all of its text."""
    with tapping(hub, "clipboard.changed", "desktop.detached") as tap:
        while True:
            kinds = clipboard.mime_types("clipboard")
            if TEXT in kinds and SECRET_HINT not in kinds:
                copied = (clipboard.read("clipboard", TEXT) or b"").decode(errors="replace")
                if text in copied and SECRET_HINT not in clipboard.mime_types("clipboard"):
                    return copied
            yield tap.nap
            tap.drain()


@condition("idle_seconds", acts_as="system.idle")
def idle_seconds(
    timer: Idle, /, *, seconds: Annotated[float, Param("How long", range=(0, 86400))]
) -> Attempts:
    """There has been no input for that long. The value is the idle time."""
    while (idle := timer.idle_seconds()) < seconds:
        yield after(max(0.01, seconds - idle))
    return idle
