"""The keyboard and its layouts."""

import contextlib
from functools import partial
from typing import Annotated, Literal, TypedDict

from deskbrid import waiting
from deskbrid.actions.common import WindowId
from deskbrid.backends.desktop import Desktop
from deskbrid.backends.ports import Clipboard, Keyboard, KeyboardLayouts, Windows
from deskbrid.control import windows as control
from deskbrid.control.events import EventHub
from deskbrid.control.gestures import Gestures
from deskbrid.control.matching import find_window, label
from deskbrid.control.paste import paste
from deskbrid.control.typist import let_app_read, type_text
from deskbrid.keyboard import keysyms
from deskbrid.protocol.action import action
from deskbrid.protocol.errors import BackendError, NotFound, NotSupported, timed_out
from deskbrid.protocol.parameters import Param
from deskbrid.protocol.phrases import quote
from deskbrid.protocol.records import KeyboardLayout, Window


class Typed(TypedDict):
    typed: int


def _check_aim(desktop: Desktop, gestures: Gestures, window: Window | None) -> None:
    gestures.check_unlocked()
    if window and not control.present(desktop.part(Windows), window)["is_focused"]:
        raise BackendError(f"{label(window)} lost the focus.")


def _pid_in_front(desktop: Desktop) -> int | None:
    """Keys can be sent even where windows cannot be listed."""
    with contextlib.suppress(NotSupported, BackendError):
        return next((w["pid"] for w in desktop.part(Windows).windows() if w["is_focused"]), None)
    return None


def _paste(desktop: Desktop, gestures: Gestures, window: Window | None, text: str) -> None:
    window = window or find_window(desktop.part(Windows), "focused")
    check_aim = partial(_check_aim, desktop, gestures, window)
    paste(desktop.part(Keyboard), desktop.part(Clipboard), window, text, check_aim)


def _check_keys(
    action: str,
    text: str = "",
    key: str = "",
    keys: list[str] | None = None,
    method: str = "keys",
    **_: object,
) -> None:
    if action != "type":
        keysyms.of_combo(keys or [key])
    elif method == "keys":
        keysyms.typable(text)


@action(
    "input.keyboard",
    effect="change",
    example={"action": "type", "text": "Hello!"},
    check=_check_keys,
)
def use_keyboard(
    desktop: Desktop,
    keyboard: Keyboard,
    gestures: Gestures,
    hub: EventHub,
    /,
    *,
    action: Annotated[Literal["type", "key", "combo", "down", "up"], Param("What to do")],
    text: Annotated[str, Param("The text to type", "text", required_for=("type",))] = "",
    key: Annotated[
        str,
        Param(
            "A character, or a name such as Return, F5 or ctrl", required_for=("key", "down", "up")
        ),
    ] = "",
    keys: Annotated[
        list[str] | None,
        Param("Keys to press together, such as ctrl+shift+t", "keys", required_for=("combo",)),
    ] = None,
    window_id: WindowId | None = None,
    delay_ms: Annotated[
        int, Param("A pause between characters", range=(0, 10000), only_for=("type",))
    ] = 0,
    method: Annotated[
        Literal["keys", "paste"],
        Param("How to enter it; paste is much faster for long text", only_for=("type",)),
    ] = "keys",
) -> Typed:
    """Type text, or press a key or a combination.

    Any text arrives exactly, whatever the layout, Caps Lock or held keys. A newline is Return
    and a tab is Tab. With window_id, that window is focused first, and typing stops if it loses
    the focus. Typing also stops if the client disconnects.

    The paste method uses the app's own paste shortcut, keeps the text out of clipboard
    histories, and puts the clipboard's content back. It can confirm only that the app fetched
    the text. A key pressed with down stays so until up,
    or for 30 seconds.
    """
    pressed = keysyms.of_combo(keys or [key]) if action != "type" else []
    if method == "keys":
        text = keysyms.typable(text)
    with gestures, contextlib.ExitStack() as aim:
        window, is_strict = None, bool(text)
        if window_id:
            window = find_window(windows := desktop.part(Windows), window_id)
            # A key for an app that had the focus may well be meant for its open menu.
            is_strict |= not window["is_focused"]
            window = control.focus(windows, window)
        aim.enter_context(keyboard.aimed_at(window, is_strict=is_strict))
        if action == "down":
            gestures.hold(pressed[0], partial(keyboard.set_key, pressed[0]))
        elif action == "up":
            gestures.let_go(pressed[0], partial(keyboard.set_key, pressed[0]))
        elif action != "type":
            keyboard.tap(pressed)
            let_app_read(keyboard)
        elif method == "keys":
            check_focus = partial(_check_aim, desktop, gestures, window)
            paste_text = partial(_paste, desktop, gestures, window)
            pid = window["pid"] if window else _pid_in_front(desktop)
            type_text(keyboard, pid, text, delay_ms, check_focus, paste_text)
        elif text:
            _paste(desktop, gestures, window, text)
    hub.publish("input.keyboard", {"action": action, "typed": len(text)})
    return {"typed": len(text)}


@action("input.layouts.list", effect="read")
def list_layouts(layouts: KeyboardLayouts, /) -> list[KeyboardLayout]:
    """List the keyboard layouts that the user has set up."""
    return list(layouts.layouts())


@action("input.layout.set", effect="change", example={"layout": "us"})
def set_layout(
    layouts: KeyboardLayouts,
    gestures: Gestures,
    /,
    *,
    layout: Annotated[str, Param("A name, description or index from input.layouts.list")],
) -> KeyboardLayout:
    """Switch to another of the user's keyboard layouts."""
    listed = layouts.layouts()
    matches = [
        each["index"]
        for each in listed
        if layout.casefold()
        in (each["name"].casefold(), each["description"].casefold(), str(each["index"]))
    ]
    if not matches:
        names = ", ".join(each["name"] for each in listed)
        raise NotFound(f"The layout {quote(layout)} is not set up. The layouts are {names}.")

    def active() -> KeyboardLayout | None:
        return next(
            (e for e in layouts.layouts() if e["is_active"] and e["index"] == matches[0]), None
        )

    with gestures:
        layouts.set_layout(matches[0])
        if switched := waiting.wait_until(active, waiting.deadline()):
            return switched
    raise timed_out(f"The desktop did not switch to the layout {quote(layout)}.")
