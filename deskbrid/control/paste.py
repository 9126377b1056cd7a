"""Entering long text through the clipboard, which ends as it began."""

import re

from deskbrid import waiting
from deskbrid.backends.ports import SECRET_HINT, TEXT, Clipboard, Keyboard
from deskbrid.control.matching import label
from deskbrid.control.typist import let_app_read
from deskbrid.keyboard import keysyms
from deskbrid.protocol.errors import timed_out
from deskbrid.protocol.records import Selection, Window

# An app may ask again, and must not get the old content then.
_SECOND_READ_SECONDS = 0.05
_PASTES_PRIMARY = re.compile(r"[uk]?xterm|koi8rxterm|u?rxvt.*|mlterm|eterm|aterm")
_TERMINALS = re.compile(
    r".*term(inal|inator|inology|ite|it)?(-server)?|(.*\.)?(konsole|yakuake|alacritty|kitty"
    r"|foot|footclient|tilix|ghostty|ptyxis|console|kgx|guake|tilda|sakura|contour|blackbox)"
    r"|st(-256color)?|rio|hyper|tabby"
)


def shortcut_of(app_id: str) -> tuple[Selection, list[str]]:
    """Which selection an app pastes, and on which keys."""
    name = app_id.lower()
    if _PASTES_PRIMARY.fullmatch(name):
        return "primary", ["shift", "Insert"]
    if _TERMINALS.fullmatch(name):
        return "clipboard", ["ctrl", "shift", "v"]
    return "clipboard", ["ctrl", "y" if name == "emacs" else "v"]


def paste(keyboard: Keyboard, clipboard: Clipboard, window: Window, text: str) -> None:
    selection, keys = shortcut_of(window["app_id"])
    offered = ((kind, clipboard.read(selection, kind)) for kind in clipboard.mime_types(selection))
    previous = {kind: data for kind, data in offered if data is not None}
    readers: set[int | None] = set()

    def on_read(pid: int | None) -> None:
        readers.add(pid)
        waiting.wake()

    def app_has_read() -> bool:
        # A clipboard manager may be first.
        return bool(readers & {window["pid"], None} if window["pid"] else readers)

    clipboard.write(selection, {TEXT: text.encode(), SECRET_HINT: b"secret"}, on_read)
    try:
        # Chromium reads each new copy at once, which is no sign that it has pasted.
        let_app_read(keyboard)
        readers.clear()
        keyboard.tap(keysyms.of_combo(keys))
        if not waiting.wait_until(app_has_read, waiting.deadline()):
            raise timed_out(
                f"{label(window)} did not paste on {'+'.join(keys)}. Put the cursor in a text "
                'field, or leave out "method".'
            )
        until = waiting.briefly(waiting.PATIENCE)
        while app_has_read() and waiting.remaining(until):
            readers.clear()
            let_app_read(keyboard)
            waiting.wait_until(app_has_read, waiting.briefly(_SECOND_READ_SECONDS))
    finally:
        # Unless someone has copied something newer meanwhile.
        if SECRET_HINT in clipboard.mime_types(selection):
            clipboard.write(selection, previous)
