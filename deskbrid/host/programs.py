"""Running other programs. Arguments are always lists, and never meet a shell."""

import os
import shutil
import subprocess
import threading
from collections.abc import Mapping, Sequence

from deskbrid import waiting
from deskbrid.host.files import os_failure
from deskbrid.protocol.errors import BackendError, NotFound, NotSupported, timed_out
from deskbrid.protocol.phrases import quote

# These address the daemon's own service manager or launch, and would mislead an app.
_PRIVATE_PREFIXES = (
    "LISTEN_",
    "NOTIFY_SOCKET",
    "WATCHDOG_",
    "INVOCATION_ID",
    "JOURNAL_STREAM",
    "DESKTOP_STARTUP_ID",
)


def require(program: str, package: str) -> None:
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
    return done.stdout.decode(errors="replace")


def launch(
    command: Sequence[str], environment: Mapping[str, str], workdir: str | None
) -> "subprocess.Popen[bytes]":
    """Start an app in a session of its own, so that it outlives the daemon."""
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(_PRIVATE_PREFIXES)}
    home = os.path.expanduser("~")
    if workdir is not None and not os.path.isdir(workdir):
        raise NotFound(f"The workdir {quote(workdir)} is not a folder.")
    try:
        process = subprocess.Popen(
            command,
            cwd=workdir or (home if os.path.isdir(home) else "/"),
            env={**inherited, **environment},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    except OSError as error:
        raise os_failure(f"start {quote(command[0])}", error) from None

    def reap() -> None:
        process.wait()
        waiting.wake()

    threading.Thread(target=reap, name=f"reap-{process.pid}", daemon=True).start()
    return process
