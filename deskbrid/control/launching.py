"""Starting an app and recognising its window."""

import contextlib
import os
import shutil
import threading
import weakref
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from deskbrid import waiting
from deskbrid.backends.ports import Windows
from deskbrid.control import windows as control
from deskbrid.host import programs
from deskbrid.host.apps import command_line
from deskbrid.host.apps.catalogue import Catalogue
from deskbrid.protocol.errors import BackendError, NotFound, timed_out
from deskbrid.protocol.phrases import quote
from deskbrid.protocol.records import Window

_LAUNCH_PATIENCE = 20
_turns: "weakref.WeakValueDictionary[str, threading.Semaphore]" = weakref.WeakValueDictionary()
_making_turn = threading.Lock()


@contextlib.contextmanager
def turn_of(app_id: str) -> Iterator[None]:
    """Of two requests for one app, the second must find the window of the first."""
    with _making_turn:
        turn = _turns.setdefault(os.path.basename(app_id).casefold(), threading.Semaphore())
    with waiting.holding(
        turn,
        waiting.deadline(_LAUNCH_PATIENCE),
        lambda: timed_out(f"Another request is still waiting for a window of {quote(app_id)}."),
    ):
        yield


class Entry(NamedTuple):
    #: What its windows may have for an app id.
    names: list[str]
    command: list[str]
    workdir: str | None


def entry_for(catalogue: Catalogue, app_id: str, env: Mapping[str, str] | None) -> Entry | None:
    """The installed app, for an id that is not a program's name."""
    if not shutil.which(app_id, path=(env or {}).get("PATH")):
        with contextlib.suppress(NotFound):
            app = catalogue.find(app_id)
            if (exec_line := app.main.text("Exec")) and not app.main.flag("Terminal"):
                (command,) = command_line.commands(app, exec_line, [])
                names = [app.main.text("StartupWMClass"), app.id, app.id.rpartition(".")[2]]
                return Entry(list(filter(None, names)), command, app.main.text("Path") or None)
    return None


def windows_of(windows: Sequence[Window], *app_ids: str) -> list[Window]:
    """Those of the first id that has any."""
    return next(filter(None, (_windows_of(windows, each) for each in app_ids)), [])


def _windows_of(windows: Sequence[Window], app_id: str) -> list[Window]:
    """mousepad finds org.xfce.mousepad and firefox finds firefox-esr; code does not find xcode."""
    wanted = os.path.basename(app_id).casefold() or app_id
    exact = [window for window in windows if window["app_id"].casefold() == wanted]
    return exact or [
        window
        for window in windows
        if (name := window["app_id"].casefold()).endswith(f".{wanted}")
        or name.startswith(f"{wanted}-")
    ]


def launch(
    windows: Windows,
    app_ids: Sequence[str],
    command: Sequence[str],
    environment: Mapping[str, str],
    workdir: str | None,
) -> Window:
    """The app's new window, once it has the focus."""
    known = {window["id"] for window in windows.windows()}
    process = programs.launch(command, environment, workdir)
    until = waiting.deadline(_LAUNCH_PATIENCE)

    def is_offspring(window: Window) -> bool:
        with contextlib.suppress(OSError):
            return window["pid"] is not None and os.getsid(window["pid"]) == process.pid
        return False

    def focused_window() -> Window | None:
        new = [window for window in windows.windows() if window["id"] not in known]
        if its := windows_of(new, *app_ids, command[0]) or list(filter(is_offspring, new)):
            with contextlib.suppress(NotFound):  # A splash screen has come and gone.
                return control.focus(windows, its[0])
        # Status 0 may be a launcher that handed over to a running instance.
        elif process.returncode:
            raise BackendError(
                f"{quote(command[0])} ended with status {process.returncode} and opened no window. "
                "To see why, run it with terminal.create.",
                exit_code=process.returncode,
            )
        elif waiting.remaining(until):
            waiting.checkpoint()
        return None

    if window := waiting.wait_until(focused_window, until):
        return window
    raise timed_out(
        f"{quote(command[0])} started, but no window of {quote(app_ids[0])} appeared in time.",
        pid=process.pid,
    )
