"""Entering text through the clipboard, which ends as it began."""

import contextlib
import re
import threading
import time
from collections.abc import Callable
from typing import ClassVar

from deskbrid import waiting
from deskbrid.backends.ports import SECRET_HINT, TEXT, Clipboard, Keyboard
from deskbrid.control.matching import label
from deskbrid.control.typist import let_app_read
from deskbrid.host import quiet
from deskbrid.keyboard import keysyms
from deskbrid.protocol.errors import DeskbridError, timed_out
from deskbrid.protocol.records import Selection, Window

# An app may ask again, and must not get the old content then.
_SECOND_READ_SECONDS = 0.05
_LEAST_PATIENCE, _GRACE_SECONDS, _LONGEST_STALL_SECONDS = 0.5, 5, 300
_OURS = "application/x-deskbrid-paste"
_PASTES_PRIMARY = re.compile(r"[uk]?xterm|koi8rxterm|u?rxvt.*|mlterm|eterm|aterm")
_TERMINALS = re.compile(
    r".*term(inal|inator|inology|ite|it)?(-server)?|(.*\.)?(konsole|yakuake|alacritty|kitty"
    r"|foot|footclient|tilix|ghostty|ptyxis|console|kgx|guake|tilda|sakura|contour|blackbox)"
    r"|st(-256color)?|rio|hyper|tabby"
)


def is_terminal(app_id: str) -> bool:
    return bool(_PASTES_PRIMARY.fullmatch(name := app_id.lower()) or _TERMINALS.fullmatch(name))


def shortcut_of(app_id: str, *, has_latin_keys: bool = True) -> tuple[Selection, list[str]]:
    """Which selection an app pastes, and on which keys."""
    name = app_id.lower()
    if _PASTES_PRIMARY.fullmatch(name):
        return "primary", ["shift", "Insert"]
    if not has_latin_keys:
        is_primary = _TERMINALS.fullmatch(name) and not name.endswith(("konsole", "yakuake"))
        return "primary" if is_primary else "clipboard", ["shift", "Insert"]
    if _TERMINALS.fullmatch(name):
        return "clipboard", ["ctrl", "shift", "v"]
    return "clipboard", ["ctrl", "y" if name == "emacs" else "v"]


def paste(
    keyboard: Keyboard,
    clipboard: Clipboard,
    window: Window,
    text: str,
    wait_for_text: Callable[[], object] = tuple,
) -> None:
    """A caller who can see the text arrive keeps it on the clipboard through `wait_for_text`."""
    otherwise = (
        "add a keyboard layout that has these characters"
        if keyboard.must_paste(text)
        else 'leave out "method"'
    )
    selection, keys = shortcut_of(window["app_id"], has_latin_keys=not keyboard.must_paste("v"))
    loan = _Loan(clipboard, selection, window["pid"])
    loan.offer(text)
    may_still_paste = False
    try:
        # Chromium reads each new copy at once, which is no sign that it has pasted.
        if not keyboard.wait_until_read(waiting.deadline(at_least=_LEAST_PATIENCE)):
            raise timed_out(f"{label(window)} stopped reading its input. Nothing was pasted.")
        quiet.let_app_settle(window["pid"])
        waiting.checkpoint()
        loan.readers.clear()
        may_still_paste = True
        with keyboard.holds_aside():
            keyboard.tap(keysyms.of_combo(keys))
        if not waiting.wait_until(loan.was_read, waiting.deadline(at_least=_LEAST_PATIENCE)):
            has_read = keyboard.wait_until_read(time.monotonic() + _SECOND_READ_SECONDS)
            may_still_paste = not (has_read and keyboard.gives_receipts())
            raise timed_out(
                f"{label(window)} did not paste on {'+'.join(keys)}. Put the cursor in a text "
                f"field, or {otherwise}."
            )
        may_still_paste, until = False, time.monotonic() + waiting.PATIENCE
        # Chromium reads once on the key, and again when the page's own process gets to it.
        family = quiet.Family(window["pid"])
        while (loan.was_read() or family.is_at_work()) and waiting.remaining(until):
            loan.readers.clear()
            family.wait_for_rest(until)
            let_app_read(keyboard)
            waiting.wait_until(loan.was_read, time.monotonic() + _SECOND_READ_SECONDS)
        # Keys that came before the app had put the text in would overtake it.
        quiet.wait_for_main_thread(window["pid"])
        wait_for_text()
    finally:
        if may_still_paste:
            # The shortcut is still in the app's queue, and must not paste what was there before.
            loan.offer("")
            threading.Thread(target=loan.give_back_later, name="paste", daemon=True).start()
        else:
            loan.give_back()


class _Loan:
    """The clipboard, borrowed."""

    #: By selection, the loan that has yet to be given back.
    _open: ClassVar[dict[Selection, "_Loan"]] = {}

    def __init__(self, clipboard: Clipboard, selection: Selection, pid: int | None) -> None:
        self._clipboard, self._selection, self._pid = clipboard, selection, pid
        self.readers: set[int | None] = set()
        kinds = clipboard.mime_types(selection)
        if _OURS in kinds and selection in self._open:
            self._previous: dict[str, bytes] = self._open[selection]._previous
        else:
            offered = ((kind, clipboard.read(selection, kind)) for kind in kinds)
            self._previous = {kind: data for kind, data in offered if data is not None}
        self._open[selection] = self

    def offer(self, text: str) -> None:
        content = {TEXT: text.encode(), SECRET_HINT: b"secret", _OURS: b""}
        self._clipboard.write(self._selection, content, self._on_read)

    def _on_read(self, pid: int | None) -> None:
        self.readers.add(pid)
        waiting.wake()

    def was_read(self) -> bool:
        # A clipboard manager may be first.
        return bool(self.readers & {self._pid, None} if self._pid else self.readers)

    def give_back(self) -> None:
        """Unless someone has copied, or borrowed, since."""
        if self._open.get(self._selection) is self:
            if _OURS in self._clipboard.mime_types(self._selection):
                self._clipboard.write(self._selection, self._previous)
            self._open.pop(self._selection, None)

    def give_back_later(self) -> None:
        until = time.monotonic() + _LONGEST_STALL_SECONDS
        while not waiting.wait_until(self.was_read, time.monotonic() + _GRACE_SECONDS):
            if not waiting.remaining(until) or quiet.is_asleep(self._pid):
                break
        quiet.let_app_settle(self._pid)
        with contextlib.suppress(DeskbridError):
            self.give_back()
