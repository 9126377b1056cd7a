"""Processes, and the load on the machine."""

import contextlib
import functools
import os
import signal as signals
from typing import Annotated, Literal, TypedDict

from deskbrid import waiting
from deskbrid.host import processes, usage
from deskbrid.host.files import exact
from deskbrid.host.processes import Handle, Launcher
from deskbrid.host.usage import Process, Resources
from deskbrid.protocol.action import action
from deskbrid.protocol.errors import DeskbridError, InvalidParams, NotFound, timed_out
from deskbrid.protocol.parameters import Param
from deskbrid.protocol.phrases import did_you_mean, nearest, quote

_EXAMPLE = {"pid": 4242}
_STOP_PATIENCE, _WAIT_PATIENCE = 5, 30

Pid = Annotated[int, Param("A process id", range=(1, 2**31 - 1))]
Workdir = Annotated[str, Param("Where it starts; by default at home", "path")]
Variables = Annotated[dict[str, str], Param("More environment variables")]


class ProcessList(TypedDict):
    processes: list[Process]


class StartedProcess(TypedDict):
    pid: int


class EndedProcess(TypedDict):
    """exit_code is -N if signal N ended it, or null if it is not from a start or a launch."""

    pid: int
    exit_code: int | None


class SentSignal(TypedDict):
    pid: int
    signal: str


class ProcessPresence(TypedDict):
    exists: bool


def check_pid(pid: int, **_: object) -> None:
    if pid in (1, os.getpid()):
        which = "the init process" if pid == 1 else "the daemon itself"
        raise InvalidParams(f"pid {pid} is {which}. Name another process.")


def _check_signal(pid: int, signal: str) -> None:
    check_pid(pid)
    _signal_named(signal)


@functools.cache
def _signal_numbers() -> dict[str, int]:
    """By name without SIG. Of a signal's names the usual one comes first."""
    first, last = int(signals.SIGRTMIN), int(signals.SIGRTMAX)
    return {
        **{name[3:]: int(each) for name, each in signals.Signals.__members__.items()},
        **{f"RTMIN+{number - first}": number for number in range(first, last + 1)},
        **{f"RTMAX-{last - number}": number for number in range(first, last + 1)},
    }


def _signal_named(name: str) -> tuple[str, int]:
    known, wanted = _signal_numbers(), name.upper().removeprefix("SIG")
    for usual, number in known.items():
        if number == known.get(wanted) or name == str(number):
            return f"SIG{usual}", number
    close = [each.upper() for each in nearest(wanted, map(str.lower, known))[:1]]
    hint = did_you_mean(close, "Name one such as TERM, INT, HUP or KILL.")
    raise InvalidParams(f"There is no signal {quote(name)}. {hint}")


@action("process.list", effect="read", example={"sort": "memory", "limit": 5})
def list_processes(
    *,
    query: Annotated[
        str, Param("Only those with this in their name or command, in any case", "text")
    ] = "",
    sort: Annotated[
        Literal["pid", "memory", "cpu"], Param("The order; cpu measures for 0.2 s")
    ] = "pid",
    limit: Annotated[int | None, Param("The most to return", range=(1, 10000000))] = None,
) -> ProcessList:
    """List every user's processes."""
    found = usage.processes(query, measure_cpu=sort == "cpu")
    if sort != "pid":
        found.sort(key=lambda each: (each.get("cpu_percent"), each["memory_bytes"]), reverse=True)
    return {"processes": found[:limit]}


@action("process.start", effect="change", example={"command": ["xterm"]})
def start(
    launcher: Launcher,
    /,
    *,
    command: Annotated[list[str], Param("The program and its arguments", "command")],
    workdir: Workdir | None = None,
    env: Variables | None = None,
) -> StartedProcess:
    """Start a program that outlives the daemon.

    No shell reads the command. Its output is discarded; terminal.create is for reading it.
    """
    return {"pid": launcher.launch(command, env, workdir and exact(workdir))}


@action("process.stop", effect="admin", check=check_pid, example=_EXAMPLE)
def stop(
    launcher: Launcher,
    /,
    *,
    pid: Pid,
    force: Annotated[bool, Param("Send SIGKILL, which leaves it no time to save")] = False,
) -> EndedProcess:
    """Ask a process to end with SIGTERM, and wait up to 5 seconds until it has.

    If the daemon started it, the processes that it started in turn end too, even if it is gone.
    """
    # A stopped process sees SIGTERM only when it continues.
    numbers = (signals.SIGKILL,) if force else (signals.SIGTERM, signals.SIGCONT)
    until = waiting.deadline(_STOP_PATIENCE)
    if not (child := launcher.child(pid)):
        _end([pid], numbers, until)
        return {"pid": pid, "exit_code": None}
    # A later round is for what was forked during the one before.
    while members := processes.members_of({pid}):
        with contextlib.suppress(NotFound):
            _end(members, numbers, until)
        if not waiting.remaining(until) and (left := processes.members_of({pid})):
            raise _still_runs(left[0], numbers[0])
    return {"pid": pid, "exit_code": child.wait()}


def _end(pids: list[int], numbers: tuple[signals.Signals, ...], until: float) -> None:
    """One that cannot be signalled does not spare the others."""
    reached, failures = [], []
    for pid in pids:
        try:
            with Handle(pid) as handle, contextlib.suppress(NotFound):
                for number in numbers:
                    handle.send(number)
            reached.append(pid)
        except DeskbridError as failure:
            failures.append(failure)
    for pid in reached:
        with contextlib.suppress(NotFound), Handle(pid) as handle:
            if not handle.ends_by(until):
                raise _still_runs(pid, numbers[0])
    if failures:
        raise failures[0]


def _still_runs(pid: int, number: signals.Signals) -> DeskbridError:
    remedy = "It is stuck in the kernel." if number == signals.SIGKILL else "force kills it."
    return timed_out(f"Process {pid} still runs after {number.name}. {remedy}")


@action(
    "process.signal", effect="admin", check=_check_signal, example={**_EXAMPLE, "signal": "HUP"}
)
def send_signal(
    *,
    pid: Pid,
    signal: Annotated[str, Param("A name such as HUP, SIGUSR1 or RTMIN+3, or a number")],
) -> SentSignal:
    """Send a signal to one process."""
    name, number = _signal_named(signal)
    with Handle(pid) as handle:
        handle.send(number)
    return {"pid": pid, "signal": name}


@action("process.exists", effect="read", example=_EXAMPLE)
def exists(*, pid: Pid) -> ProcessPresence:
    """Say whether a process runs. A zombie does not."""
    return {"exists": processes.is_running(pid)}


@action("process.wait", effect="read", check=check_pid, example=_EXAMPLE)
def wait(launcher: Launcher, /, *, pid: Pid) -> EndedProcess:
    """Wait for a process to end, for 30 seconds unless timeout_ms says otherwise.

    One that has already gone counts as ended.
    """
    child = launcher.child(pid)
    with contextlib.suppress(NotFound), Handle(pid) as handle:
        if not handle.ends_by(waiting.deadline(_WAIT_PATIENCE)):
            raise timed_out(f"Process {pid} still runs. A larger timeout_ms waits longer.")
    return {"pid": pid, "exit_code": child.wait() if child else None}


@action("system.resources", effect="read", modules=("psutil",))
def resources() -> Resources:
    """Get the use of processors, memory and disks. Measuring takes 0.2 seconds."""
    return usage.resources()
