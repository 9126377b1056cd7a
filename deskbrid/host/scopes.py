"""Starting an app in a systemd scope, since stopping a service ends all that is left in it."""

import contextlib
import marshal
import os
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence

from deskbrid import waiting
from deskbrid.protocol.errors import BackendError, timed_out

_PATIENCE = 10
_IN_SCOPE = b"\0"


def manager() -> str | None:
    """systemd-run's option for the manager whose service we are, if it will make us a scope."""
    if "INVOCATION_ID" not in os.environ:
        return None
    with open("/proc/self/cgroup", errors="replace") as file:
        return manager_of(file.read(), os.getuid())


def manager_of(cgroups: str, uid: int) -> str | None:
    for line in cgroups.splitlines():
        _, controller, path = line.split(":", 2)
        if controller in ("", "name=systemd") and path.endswith(".service"):
            if f"/user@{uid}.service/" in path:
                return "--user"
            return "--system" if uid == 0 else None
    return None


def start(
    option: str, command: Sequence[str], environment: Mapping[str, str], folder: str
) -> "subprocess.Popen[bytes]":
    """Returns once the program runs, with the pid that it keeps. OSError if it cannot be run.

    Some releases of systemd-run expand a `$` in arguments, and none says whether its exec worked.
    So it starts scope_entry.py, which takes the command from a socket.
    """
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            process = subprocess.Popen(
                [
                    *("systemd-run", option, "--scope", "--quiet", "--collect"),
                    f"--unit=app-deskbrid-{os.urandom(8).hex()}",
                    "--description=An app that Deskbrid started",
                    *("--", sys.executable, "-I", "-S", "scope_entry.py"),
                ],
                cwd=os.path.dirname(__file__),
                stdin=theirs.fileno(),
                stdout=subprocess.DEVNULL,
                stderr=theirs.fileno(),
                start_new_session=True,
            )
        variables = {os.fsencode(k): os.fsencode(v) for k, v in environment.items()}
        order = marshal.dumps((list(map(os.fsencode, command)), variables, os.fsencode(folder)))
        try:
            _check(_exchange(ours, order))
        except BaseException:
            process.kill()
            process.wait()
            raise
    return process


def _exchange(link: socket.socket, order: bytes) -> bytes:
    link.settimeout(waiting.remaining(waiting.deadline(_PATIENCE, at_least=0.5)))
    report = b""
    try:
        # If systemd-run has failed, what it said is still there to be read.
        with contextlib.suppress(ConnectionError):
            link.sendall(order)
            link.shutdown(socket.SHUT_WR)
        with contextlib.suppress(ConnectionError):
            while part := link.recv(4096):
                report += part
    except TimeoutError:
        raise timed_out("systemd did not make a scope for the app in time.") from None
    return report


def _check(report: bytes) -> None:
    complaint, in_scope, number = report.partition(_IN_SCOPE)
    if not in_scope:
        reason = " ".join(complaint.decode(errors="replace").split())
        raise BackendError(f"systemd-run made no scope for the app: {reason or 'no reason given'}")
    if number:
        raise OSError(int(number), os.strerror(int(number)))
