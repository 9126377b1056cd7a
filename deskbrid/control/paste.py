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
from deskbrid.environments import about
from deskbrid.host import quiet
from deskbrid.keyboard import keysyms
from deskbrid.protocol.errors import DeskbridError, timed_out
from deskbrid.protocol.records import Selection, Window

# An app may ask again, and must not get the old content then.
_SECOND_READ_SECONDS = 0.05
_LEAST_PATIENCE, _GRACE_SECONDS, _LONGEST_STALL_SECONDS = 0.5, 5, 300
_PAGE_PATIENCE = 10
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


def _name_of(window: Window) -> str:
    """Its user can give a terminal any app id."""
    program = about(window["pid"], "comm").strip() if window["pid"] else ""
    return program if is_terminal(program) else window["app_id"]


def paste(
    keyboard: Keyboard,
    clipboard: Clipboard,
    window: Window,
    text: str,
    check_aim: Callable[[], None],
    wait_for_text: Callable[[], object] = tuple,
) -> None:
    """A caller who can see the text arrive keeps it on the clipboard through `wait_for_text`."""
    otherwise = (
        "add a keyboard layout that has these characters"
        if keyboard.must_paste(text)
        else 'leave out "method"'
    )
    selection, keys = shortcut_of(_name_of(window), has_latin_keys=not keyboard.must_paste("v"))
    loan = _Loan(clipboard, selection, window["pid"])
    loan.offer(text)
    may_still_paste = False
    try:
        # Chromium reads each new copy at once, which is no sign that it has pasted.
        if not keyboard.wait_until_read(waiting.deadline(at_least=_LEAST_PATIENCE)):
            raise timed_out(f"{label(window)} stopped reading its input. Nothing was pasted.")
        quiet.let_app_settle(window["pid"])
        (family := quiet.Family(window["pid"])).wait_for_rest(waiting.briefly(_LEAST_PATIENCE))
        never_rests = family.is_at_work()
        waiting.checkpoint()
        check_aim()
        loan.readers.clear()
        may_still_paste = True
        with keyboard.holds_aside():
            keyboard.tap(keysyms.of_combo(keys))
        if not waiting.wait_until(loan.reads, waiting.deadline(at_least=_LEAST_PATIENCE)):
            has_read = keyboard.wait_until_read(time.monotonic() + _SECOND_READ_SECONDS)
            may_still_paste = not (has_read and keyboard.gives_receipts())
            raise timed_out(
                f"{label(window)} did not paste on {'+'.join(keys)}. Put the cursor in a text "
                f"field, or {otherwise}."
            )
        if not _await_last_read(keyboard, loan, family, never_rests):
            raise timed_out(f"{label(window)} was too busy to paste. Check its text, and retry.")
        may_still_paste = False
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


def _await_last_read(
    keyboard: Keyboard, loan: "_Loan", family: quiet.Family, never_rests: bool
) -> bool:
    """Chromium reads once on the key, and again when the page's own process gets to it.

    Its read of the new copy can come late and pass for one of those, so rest is the surer sign.
    """
    seen, is_overdue = 0, False
    soon = time.monotonic() + waiting.PATIENCE
    late = max(soon, waiting.deadline(_PAGE_PATIENCE))

    def has_read_again() -> bool:
        return loan.reads() > seen

    while has_read_again() or family.is_at_work():
        seen = loan.reads()
        is_overdue = seen == 1 and not waiting.remaining(soon)
        if not waiting.remaining(soon if seen > 1 and never_rests else late):
            break
        family.wait_for_rest(time.monotonic() + _LEAST_PATIENCE)
        let_app_read(keyboard)
        waiting.wait_until(has_read_again, time.monotonic() + _SECOND_READ_SECONDS)
    # It drops a paste that its page gets to too late.
    return not is_overdue or loan.reads() > 1


class _Loan:
    """The clipboard, borrowed."""

    #: By selection, the loan that has yet to be given back.
    _open: ClassVar[dict[Selection, "_Loan"]] = {}

    def __init__(self, clipboard: Clipboard, selection: Selection, pid: int | None) -> None:
        self._clipboard, self._selection, self.pid = clipboard, selection, pid
        self.readers: list[int | None] = []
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
        self.readers.append(pid)
        waiting.wake()

    def reads(self) -> int:
        # A clipboard manager may be first.
        return sum(not self.pid or reader in (self.pid, None) for reader in self.readers)

    def give_back(self) -> None:
        """Unless someone has copied, or borrowed, since."""
        if self._open.get(self._selection) is self:
            if _OURS in self._clipboard.mime_types(self._selection):
                self._clipboard.write(self._selection, self._previous)
            self._open.pop(self._selection, None)

    def give_back_later(self) -> None:
        until = time.monotonic() + _LONGEST_STALL_SECONDS
        family, seen = quiet.Family(self.pid), self.reads()
        while not waiting.wait_until(
            lambda: self.reads() > seen, time.monotonic() + _GRACE_SECONDS
        ):
            is_idle = quiet.is_asleep(self.pid) and not family.is_at_work()
            if is_idle or not waiting.remaining(until):
                break
        family.wait_for_rest(min(until, time.monotonic() + _PAGE_PATIENCE))
        quiet.let_app_settle(self.pid)
        with contextlib.suppress(DeskbridError):
            self.give_back()
