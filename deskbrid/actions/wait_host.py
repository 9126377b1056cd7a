"""Conditions on notifications, terminals, processes and files."""

import contextlib
import os
from collections.abc import Callable
from functools import partial
from typing import Annotated

from deskbrid import waiting
from deskbrid.actions.processes import Pid, check_pid
from deskbrid.actions.terminals import TerminalId
from deskbrid.control.events import EventHub
from deskbrid.host.bus.buses import JEEPNEY
from deskbrid.host.files import exact, readable, trying_to
from deskbrid.host.filesystem.lookout import Lookout
from deskbrid.host.filesystem.reading import open_regular
from deskbrid.host.notifications.monitor import NotificationMonitor
from deskbrid.host.processes import Handle, Launcher
from deskbrid.host.terminal.registry import Terminals
from deskbrid.protocol import limits
from deskbrid.protocol.action import condition
from deskbrid.protocol.errors import NotFound
from deskbrid.protocol.parameters import Param
from deskbrid.running.waits import PATIENCE, Attempts, after, tapping

# /proc, /sys and network file systems have no events.
_FILE_RECHECK_SECONDS = 1

Text = Annotated[str, Param("The text, exactly")]
Path = Annotated[str, Param("The file; its folder need not exist yet", "path")]


@condition("notification", acts_as="notification.received", modules=JEEPNEY)
def notification(
    monitor: NotificationMonitor,
    hub: EventHub,
    /,
    *,
    text: Annotated[str, Param("Part of its title or body, in any case")] = "",
    title: Annotated[str, Param("Part of its title, in any case")] = "",
    app_name: Annotated[str, Param("Part of its app's name, in any case")] = "",
    since: Annotated[
        float | None,
        Param("Also those from this timestamp on", implies="notification.history"),
    ] = None,
) -> Attempts:
    """A notification arrives that matches all that is given. The value is the Notification."""
    with tapping(hub, "notification.received") as tap:
        monitor.watch.require()
        kept = [] if since is None else [n for n in monitor.history() if n["timestamp"] >= since]
        # The first nap only marks that it listens.
        yield after(0)
        while True:
            for each in (*reversed(kept), *tap.drain()):
                parts = f"{each['title']}\n{each['body']}", each["title"], each["app_name"]
                pairs = zip((text, title, app_name), parts, strict=True)
                if all(wanted.casefold() in part.casefold() for wanted, part in pairs):
                    return each
            kept = []
            yield tap.nap


@condition("terminal_output", acts_as="terminal.read")
def terminal_output(terminals: Terminals, /, *, terminal_id: TerminalId, text: Text) -> Attempts:
    """A terminal's unread output holds the text, and stays unread. The value is true."""
    terminal, until = terminals.find(terminal_id), waiting.deadline(PATIENCE)
    while not terminal.prints(text, until):
        if waiting.remaining(until):
            raise NotFound(
                f"The program in {terminal_id} ended without printing that. See terminal.read.",
                exit_code=terminal.exit_code,
            )
        yield after(0)
    return True


@condition("process_exits", acts_as="process.wait", check=check_pid)
def process_exits(launcher: Launcher, /, *, pid: Pid) -> Attempts:
    """A process has ended. The value is as from process.wait."""
    child = launcher.child(pid)
    with contextlib.suppress(NotFound), Handle(pid) as handle:
        while not handle.has_ended():
            yield handle.has_ended
    return {"pid": pid, "exit_code": child.wait() if child else None}


def _await_file(path: str, is_met: Callable[[str], bool]) -> Attempts:
    path = exact(path)

    def look() -> dict[str, object] | None:
        with contextlib.suppress(FileNotFoundError):
            if is_met(path):
                return {"path": readable(path), "size": os.stat(path).st_size}
        return None

    with trying_to(f"watch {path}"):
        if found := look():
            return found
        with contextlib.closing(Lookout(path)) as lookout:
            while True:
                lookout.renew()
                if found := look():
                    return found
                yield after(_FILE_RECHECK_SECONDS, lookout.sees_change)


def _holds(wanted: bytes, path: str) -> bool:
    with open_regular(path) as file:
        seen = b""
        while block := file.read(limits.MIB):
            if wanted in (seen := seen[-len(wanted) :] + block):
                return True
            waiting.checkpoint()
    return False


@condition("file_exists", acts_as="files.list")
def file_exists(*, path: Path) -> Attempts:
    """A file or folder exists. The value is its path and size."""
    return _await_file(path, lambda name: bool(os.stat(name)))


@condition("file_content", acts_as="files.read")
def file_content(*, path: Path, text: Text) -> Attempts:
    """A file holds the text, in UTF-8. The value is its path and size."""
    return _await_file(path, partial(_holds, text.encode()))
