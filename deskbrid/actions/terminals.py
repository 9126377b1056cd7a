"""Terminals."""

import contextlib
import os
import pwd
from typing import Annotated, NotRequired, TypedDict

from deskbrid import waiting
from deskbrid.actions.processes import Variables, Workdir
from deskbrid.host.files import exact
from deskbrid.host.processes import Launcher
from deskbrid.host.terminal.output import KEPT_BYTES
from deskbrid.host.terminal.registry import Terminals
from deskbrid.host.terminal.session import Terminal
from deskbrid.policy.rights import Caller
from deskbrid.protocol.action import ACTIONS, action
from deskbrid.protocol.errors import InvalidParams
from deskbrid.protocol.parameters import Param

_EXAMPLE = {"terminal_id": "term_1"}
_UNTIL_PATIENCE = 10

TerminalId = Annotated[str, Param("An id from terminal.create")]
Rows = Annotated[int, Param("The height in lines", range=(1, 1000))]
Cols = Annotated[int, Param("The width in characters", range=(2, 1000))]
WaitMs = Annotated[
    int, Param("The longest wait; by default 10 s with until, else none", range=(0, 86400000))
]
Until = Annotated[str, Param("Wait for this text")]


class TerminalState(TypedDict):
    """exit_code is null while the program runs, and -N if signal N ended it."""

    terminal_id: str
    pid: int
    rows: int
    cols: int
    exit_code: int | None
    unread_bytes: int
    command: list[str]


class TerminalList(TypedDict):
    terminals: list[TerminalState]


class TerminalInput(TypedDict):
    bytes_written: int


class TerminalOutput(TypedDict):
    output: str
    matched: NotRequired[bool]
    closed: bool
    exit_code: int | None
    dropped_bytes: int


class TerminalCursor(TypedDict):
    """row and col count from 0."""

    row: int
    col: int
    visible: bool


class TerminalScreen(TypedDict):
    lines: list[str]
    cursor: TerminalCursor
    matched: NotRequired[bool]


def _state(terminal: Terminal) -> TerminalState:
    return {
        "terminal_id": terminal.id,
        "pid": terminal.pid,
        "rows": terminal.size[0],
        "cols": terminal.size[1],
        "exit_code": terminal.exit_code,
        "unread_bytes": terminal.unread_bytes,
        "command": terminal.command,
    }


def _users_shell() -> str:
    shell = os.environ.get("SHELL")
    with contextlib.suppress(KeyError):
        shell = shell or pwd.getpwuid(os.getuid()).pw_shell
    return shell or "/bin/sh"


def _end_of_wait(wait_ms: int | None, until: str | None) -> float:
    if wait_ms is None and until:
        return waiting.deadline(_UNTIL_PATIENCE)
    return waiting.briefly((wait_ms or 0) / 1000)


@action("terminal.create", effect="change")
def create(
    terminals: Terminals,
    launcher: Launcher,
    /,
    *,
    command: Annotated[
        list[str] | None, Param("A program and its arguments", "command", positional=True)
    ] = None,
    shell: Annotated[str | None, Param("Or a shell; by default the user's")] = None,
    cwd: Workdir | None = None,
    env: Variables | None = None,
    rows: Rows = 24,
    cols: Cols = 80,
) -> TerminalState:
    """Start a shell or a program in a terminal with no window.

    The terminal outlives this connection and ends with the daemon. When its program ends, so do
    the jobs that it left, even under nohup; process.start is for what should stay.
    """
    if command and shell:
        raise InvalidParams("terminal.create takes either shell or command, not both.")
    command, folder = command or [shell or _users_shell()], cwd and exact(cwd)
    return _state(terminals.create(command, launcher.environment(env), folder, (rows, cols)))


@action("terminal.write", effect="change", example={**_EXAMPLE, "input": "ls"})
def write(
    terminals: Terminals,
    /,
    *,
    terminal_id: TerminalId,
    input: Annotated[str, Param("What to type, control characters included", "text")],
    enter: Annotated[bool, Param("Press Enter afterwards")] = False,
) -> TerminalInput:
    """Type into a terminal.

    A newline runs a command, and U+0003 is Ctrl+C. If the program stops reading, the error has
    bytes_written. A line that the kernel would cut short is refused.
    """
    data = input.encode() + (b"\r" if enter else b"")
    terminals.find(terminal_id).device.type(data)
    return {"bytes_written": len(data)}


@action("terminal.read", effect="read", example={**_EXAMPLE, "wait_ms": 1000})
def read(
    terminals: Terminals,
    caller: Caller,
    /,
    *,
    terminal_id: TerminalId,
    until: Until | None = None,
    wait_ms: WaitMs | None = None,
    max_bytes: Annotated[
        int, Param("The most bytes of output to take", range=(1, KEPT_BYTES))
    ] = KEPT_BYTES,
    raw: Annotated[bool, Param("Keep escape sequences and carriage returns")] = False,
) -> TerminalOutput:
    """Take the output that has not been read yet, as plain text.

    With until, the output ends with that text and the rest stays unread; matched is false if the
    wait ran out, the program ended or max_bytes came first. A terminal echoes what is typed, and
    that can match too. Without until, a wait ends once output has come and paused.

    closed is true once the program has ended and all is read. dropped_bytes counts older output
    that was lost, since a terminal keeps 1 MiB. Under a profile that may not write to terminals,
    the output stays unread for those who may.
    """
    terminal = terminals.find(terminal_id)
    takes = caller.rights.passes(ACTIONS["terminal.write"])
    reading = terminal.read(max_bytes, _end_of_wait(wait_ms, until), until, raw=raw, takes=takes)
    result: TerminalOutput = {
        "output": reading.text,
        "closed": reading.closed,
        "exit_code": terminal.exit_code,
        "dropped_bytes": reading.dropped_bytes,
    }
    if until:
        result["matched"] = reading.matched
    return result


@action("terminal.screen", effect="read", example=_EXAMPLE, modules=("pyte",))
def screen(
    terminals: Terminals,
    /,
    *,
    terminal_id: TerminalId,
    until: Until | None = None,
    wait_ms: WaitMs | None = None,
) -> TerminalScreen:
    """Get what a terminal shows, for full-screen programs such as vim.

    It takes nothing away from terminal.read. With until, matched says whether that text is on
    the screen.
    """
    if wait_ms and not until:
        raise InvalidParams("wait_ms goes with until, the text to wait for.")
    lines, (row, col, visible), matched = terminals.find(terminal_id).view(
        _end_of_wait(wait_ms, until), until
    )
    result: TerminalScreen = {
        "lines": lines,
        "cursor": {"row": row, "col": col, "visible": visible},
    }
    if until:
        result["matched"] = matched
    return result


@action("terminal.resize", effect="change", example={**_EXAMPLE, "rows": 40, "cols": 120})
def resize(
    terminals: Terminals, /, *, terminal_id: TerminalId, rows: Rows, cols: Cols
) -> TerminalState:
    """Change a terminal's size, and tell its program."""
    terminal = terminals.find(terminal_id)
    terminal.resize(rows, cols)
    return _state(terminal)


@action("terminal.list", effect="read")
def list_terminals(terminals: Terminals, /) -> TerminalList:
    """List the terminals, oldest first.

    One whose program has ended stays until terminal.kill, or until its place is needed.
    """
    return {"terminals": [_state(terminal) for terminal in terminals.all()]}


@action("terminal.kill", effect="change", example=_EXAMPLE)
def kill(terminals: Terminals, /, *, terminal_id: TerminalId) -> TerminalState:
    """Close a terminal, and end its program and jobs.

    They get SIGHUP, and SIGKILL half a second later. Unread output is discarded.
    """
    terminal = terminals.find(terminal_id)
    terminals.kill(terminal)
    return _state(terminal)
