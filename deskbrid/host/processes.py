"""Signalling and awaiting processes, by handles that a reused pid cannot mislead."""

import contextlib
import errno
import os
import select
import signal
import subprocess
import threading
from collections.abc import Mapping, Sequence, Set
from time import monotonic
from typing import Self

from deskbrid import waiting
from deskbrid.backends.desktop import DesktopSource
from deskbrid.environments import all_pids
from deskbrid.host import programs
from deskbrid.host.files import os_failure
from deskbrid.protocol import limits
from deskbrid.protocol.errors import DeskbridError, NotFound
from deskbrid.services import Service

_GRACE_SECONDS = 0.5
_CHECKPOINT_SECONDS = 0.25


class Handle:
    def __init__(self, pid: int) -> None:
        self.pid = pid
        try:
            self.descriptor = os.pidfd_open(pid)
        except OSError as error:
            # The last two are for a thread's id.
            if error.errno in (errno.ESRCH, errno.EINVAL, errno.ENOENT):
                raise _no_such_process(pid) from None
            raise os_failure(f"look at process {pid}", error) from None

    def send(self, number: int) -> None:
        try:
            signal.pidfd_send_signal(self.descriptor, number)
        except ProcessLookupError:
            raise _no_such_process(self.pid) from None
        except OSError as error:
            raise os_failure(f"signal process {self.pid}", error) from None

    def has_ended(self, seconds: float = 0) -> bool:
        """Waits that long for it. A zombie has ended."""
        ending = select.poll()
        ending.register(self.descriptor, select.POLLIN)
        return bool(ending.poll(seconds * 1000))

    def ends_by(self, until: float) -> bool:
        while not self.has_ended(min(waiting.remaining(until), _CHECKPOINT_SECONDS)):
            if not waiting.remaining(until):
                return False
            waiting.checkpoint()
        return True

    def close(self) -> None:
        os.close(self.descriptor)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def _no_such_process(pid: int) -> NotFound:
    return NotFound(f"There is no process {pid}. process.list names those that run.")


def is_running(pid: int) -> bool:
    with contextlib.suppress(NotFound), Handle(pid) as handle:
        return not handle.has_ended()
    return False


def members_of(sessions: Set[int]) -> list[int]:
    members = []
    for pid in all_pids():
        try:
            if os.getsid(pid) in sessions and is_running(pid):
                members.append(pid)
        except (OSError, DeskbridError):
            continue
    return members


def signal_sessions(sessions: Set[int], *numbers: int) -> list[int]:
    """Signal every running process of these sessions that we may, and say which those were."""
    reached = []
    for pid in members_of(sessions):
        with contextlib.suppress(OSError, DeskbridError), Handle(pid) as handle:
            # Asked again now that the handle holds the process, in case its pid was reused.
            if os.getsid(pid) in sessions:
                for number in numbers:
                    handle.send(number)
                reached.append(pid)
    return reached


def end_sessions(sessions: Set[int]) -> None:
    """Hang up on them, and kill what stays. Jobs have groups of their own, but share a session."""
    # The second kill is for what was forked during the first.
    for numbers in ((signal.SIGHUP, signal.SIGCONT), (signal.SIGKILL,), (signal.SIGKILL,)):
        if not (sessions and (reached := signal_sessions(sessions, *numbers))):
            return
        until = monotonic() + _GRACE_SECONDS
        for pid in reached:
            with contextlib.suppress(DeskbridError), Handle(pid) as handle:
                handle.has_ended(waiting.remaining(until))


class Launcher(Service):
    """Starts programs on the desktop, if there is one, and remembers how they ended."""

    def __init__(self, source: DesktopSource) -> None:
        self._source = source
        self._lock = threading.Lock()
        self._started: dict[int, subprocess.Popen[bytes]] = {}

    def environment(self, more: Mapping[str, str] | None) -> dict[str, str]:
        return {**self._source.environment(), **(more or {})}

    def launch(
        self, command: Sequence[str], env: Mapping[str, str] | None, workdir: str | None
    ) -> int:
        process = programs.launch(command, self.environment(env), workdir)
        with self._lock:
            self._started.pop(process.pid, None)
            self._started[process.pid] = process
            ended = [pid for pid, each in self._started.items() if each.returncode is not None]
            for pid in ended[: -limits.HISTORY_ENTRIES]:
                del self._started[pid]
        return process.pid

    def child(self, pid: int) -> "subprocess.Popen[bytes] | None":
        """The process, if we started it and its pid has not gone to another since."""
        process = self._started.get(pid)
        is_reused = process and process.returncode is not None and is_running(pid)
        return None if is_reused else process
