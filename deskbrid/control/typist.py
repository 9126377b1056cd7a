"""Typing text: in runs, at the app's pace, and only while it is wanted."""

import bisect
import re
from collections.abc import Callable
from typing import cast

from deskbrid import waiting
from deskbrid.backends.ports import Keyboard
from deskbrid.host import quiet
from deskbrid.protocol.errors import DeskbridError, timed_out

# A run ends after Return or Tab, since either may move the focus.
_RUN = re.compile(r"[^\n\t]{0,255}[\n\t]|[^\n\t]{1,256}")
_APP_PATIENCE, _PAGE_PATIENCE = 20, 60
_LAST_KEYS_PATIENCE = 1


def type_text(
    keyboard: Keyboard,
    pid: int | None,
    text: str,
    delay_ms: int,
    check_focus: Callable[[], None],
    paste: Callable[[str], None],
) -> None:
    """A failure says in `details.typed` how many characters were surely sent."""
    typed, part = 0, ""
    try:
        keyboard.check_text(text)
        if pages := quiet.Pages(pid):
            pages.catch_up(0, waiting.briefly(_LAST_KEYS_PATIENCE))
            check_focus()
        while found := _RUN.match(text, typed):
            if typed:
                waiting.pause(delay_ms / 1000)
                if not keyboard.wait_until_read(waiting.deadline(_APP_PATIENCE)):
                    waiting.checkpoint()
                    raise timed_out("The focused app stopped reading its keys.")
                _await_page(pages, part)
                waiting.checkpoint()
                check_focus()
            run = text[typed] if delay_ms else found[0]
            if part := _start_with_keys(keyboard, run):
                keyboard.type(part)
            else:
                paste(part := run.rstrip("\n\t"))
            typed += len(part)
        let_app_read(keyboard)
        _await_page(pages, part)
    except DeskbridError as error:
        error.details["typed"] = typed = typed + cast(int, error.details.get("typed", 0))
        error.message += f" Stopped after {typed} of {len(text)} characters."
        raise


def _await_page(pages: quiet.Pages, sent: str) -> None:
    if not pages.catch_up(len(sent), waiting.deadline(_PAGE_PATIENCE)):
        waiting.stop_if_interrupted()
        raise timed_out("The page is still working through its keys.")


def _start_with_keys(keyboard: Keyboard, run: str) -> str:
    """It may be a command, as vim's i is, which an app would take for text if it were pasted."""
    if not (line := run.rstrip("\n\t")) or not keyboard.must_paste(line):
        return run
    ends = range(1, len(line))
    return line[: bisect.bisect_left(ends, True, key=lambda end: keyboard.must_paste(line[:end]))]


def let_app_read(keyboard: Keyboard) -> None:
    """The keys are in the app's queue, so its being busy with them is no failure."""
    keyboard.wait_until_read(waiting.briefly(_LAST_KEYS_PATIENCE))
