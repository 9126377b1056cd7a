"""Running other programs. Arguments are always lists, and never meet a shell."""

import contextlib
import os
import subprocess
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence

from deskbrid import waiting
from deskbrid.host import scopes
from deskbrid.host.files import os_failure
from deskbrid.protocol.errors import BackendError, InvalidParams, NotFound, NotSupported, timed_out
from deskbrid.protocol.phrases import quote

# These address the daemon's own service manager or launch, and would mislead an app.
_PRIVATE_PREFIXES = (
    "LISTEN_",
    "NOTIFY_SOCKET",
    "WATCHDOG_",
    "INVOCATION_ID",
    "JOURNAL_STREAM",
    "SYSTEMD_EXEC_PID",
    "MANAGERPID",
    "MEMORY_PRESSURE_",
    "CREDENTIALS_DIRECTORY",
    "RUNTIME_DIRECTORY",
    "STATE_DIRECTORY",
    "DESKTOP_STARTUP_ID",
    "XDG_ACTIVATION_TOKEN",
)
#: Qt and Chromium decide as they start whether to offer an accessibility tree.
WITH_TREE = {"QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1", "ACCESSIBILITY_ENABLED": "1"}


def require(program: str, package: str) -> None:
    import shutil  # With its compressors, half a megabyte that a daemon at rest can spare.

    if shutil.which(program) is None:
        raise NotSupported(f"The program {program} is missing. Install it: apt install {package}")


def run(
    command: Sequence[str],
    environment: Mapping[str, str],
    *,
    stdin: str = "",
    patience: float = waiting.PATIENCE,
) -> str:
    """What a short-lived tool prints."""
    return run_raw(command, environment, stdin, patience).decode(errors="replace")


def run_raw(
    command: Sequence[str], environment: Mapping[str, str], stdin: str, patience: float
) -> bytes:
    try:
        done = subprocess.run(
            command,
            input=stdin.encode(),
            capture_output=True,
            env={**os.environ, **environment},
            timeout=waiting.remaining(waiting.deadline(patience, at_least=0.5)),
        )
    except subprocess.TimeoutExpired:
        raise timed_out(f"{command[0]} did not finish in time.") from None
    except OSError as error:
        raise os_failure(f"run {command[0]}", error) from None
    if done.returncode:
        complaint = done.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise BackendError(f"{command[0]} failed: {complaint or f'status {done.returncode}'}")
    return done.stdout


def inherited() -> dict[str, str]:
    """The part of the daemon's environment that its programs get."""
    public = {k: v for k, v in os.environ.items() if not k.startswith(_PRIVATE_PREFIXES)}
    return {**WITH_TREE, **public}


def start(
    command: Sequence[str],
    environment: Mapping[str, str],
    workdir: str | None,
    *,
    stream: int = subprocess.DEVNULL,
    prepare: Callable[[], None] | None = None,
) -> "subprocess.Popen[bytes]":
    """Start a program in a session of its own, with exactly this environment."""
    with _starting(command):
        return subprocess.Popen(
            command,
            cwd=_folder(workdir),
            env=environment,
            stdin=stream,
            stdout=stream,
            stderr=stream,
            start_new_session=True,
            preexec_fn=prepare,
        )


def launch(
    command: Sequence[str], environment: Mapping[str, str], workdir: str | None
) -> "subprocess.Popen[bytes]":
    """Start an app so that it outlives the daemon."""
    environment = {**inherited(), **environment}
    if manager := scopes.manager():
        require("systemd-run", "systemd")
        with _starting(command):
            process = scopes.start(manager, command, environment, _folder(workdir))
    else:
        process = start(command, environment, workdir)

    def reap() -> None:
        process.wait()
        waiting.wake()

    threading.Thread(target=reap, name=f"reap-{process.pid}", daemon=True).start()
    return process


def _folder(workdir: str | None) -> str:
    if workdir is not None and not os.path.isdir(workdir):
        raise NotFound(f"The workdir {quote(workdir)} is not a folder.")
    home = os.path.expanduser("~")
    return workdir or (home if os.path.isdir(home) else "/")


@contextlib.contextmanager
def _starting(command: Sequence[str]) -> Iterator[None]:
    if not command[0]:
        raise InvalidParams("The command's first word is empty. It must name a program.")
    try:
        yield
    except OSError as error:
        failure = os_failure(f"start {quote(command[0])}", error)
        if isinstance(failure, NotFound) and " " in command[0]:
            remedy = "No shell reads a command: give each of its words as an item of the list."
            failure = NotFound(f"{failure.message} {remedy}")
        raise failure from None
