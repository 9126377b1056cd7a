"""Reaching the daemon of `deskbrid mcp`, and starting it where that is right."""

import contextlib
import os
import re
import signal
import sys
import threading
from collections.abc import Callable
from time import monotonic
from typing import TYPE_CHECKING

from deskbrid import locations
from deskbrid.mcp.calls import Call
from deskbrid.mcp.connections import Connection
from deskbrid.protocol.errors import DaemonUnreachable

if TYPE_CHECKING:
    from subprocess import Popen

_START_PATIENCE = 50
_RETURN_PATIENCE = 3
_STOP_PATIENCE = 10
_RETRY_SECONDS = 0.05
_PR_SET_PDEATHSIG = 1
_SETTINGS = re.compile(
    "LANG|LANGUAGE|LC_[A-Z]+|SHELL|DESKBRID_SOCKET|XDG_([A-Z]+_(HOME|DIRS)|CURRENT_DESKTOP)"
)


def _restore_settings() -> None:
    """Hosts strip the variables that lead to the user's config, apps and language."""
    from deskbrid.environments import login_environment

    login = login_environment()
    for name in filter(_SETTINGS.fullmatch, login):
        os.environ.setdefault(name, login[name])
    folders = f"{os.environ.get('PATH', os.defpath)}:{login.get('PATH', '')}".split(":")
    os.environ["PATH"] = ":".join(dict.fromkeys(filter(None, folders)))


class SharedDaemon:
    """The user's own, which outlives this process."""

    def __init__(self, socket_path: str | None) -> None:
        self._chosen, self._path = socket_path, locations.socket_path(socket_path)
        # Someone else's daemon may have served another desktop or machine, or been stopped on
        # purpose. One of ours in its place would hand the agent the desktop in front of the user.
        self._may_start = not socket_path
        self._has_started = False
        self._starting = threading.Lock()
        self._process: Popen[bytes] | None = None

    def connect(self, call: Call) -> Connection:
        with contextlib.suppress(DaemonUnreachable):
            return self._join()
        call.expect_delay()
        if not self._may_start:
            return self._await_return(call)
        with self._starting:
            if not self._has_started:
                _restore_settings()
                self._path = locations.socket_path(self._chosen)
            with contextlib.suppress(DaemonUnreachable):
                return self._join()
            self._has_started = True
            complaint = self._start(call)
        try:
            # Of two daemons that start together one gives way, and either will do.
            return Connection(self._path)
        except DaemonUnreachable:
            raise DaemonUnreachable(f"The daemon did not start. {complaint}") from None

    def _join(self) -> Connection:
        connection = Connection(self._path)
        self._may_start = self._may_start and self._has_started
        return connection

    def _await_return(self, call: Call) -> Connection:
        until = monotonic() + _RETURN_PATIENCE
        while monotonic() < until:
            call.wait(-1, monotonic() + _RETRY_SECONDS)
            with contextlib.suppress(DaemonUnreachable):
                return Connection(self._path)
        return Connection(self._path)

    def _start(self, call: Call) -> str:
        """Returns once it listens or has failed, with its last words."""
        log_path = f"{locations.runtime_folder()}/deskbrid.log"
        reading, writing = os.pipe()
        with open(log_path, "a+b", opener=lambda path, flags: os.open(path, flags, 0o600)) as log:
            start = log.tell()
            threading.Thread(
                target=self._run, args=(writing, os.dup(log.fileno())), name="daemon", daemon=True
            ).start()
            try:
                # Not for `call` to cancel: the daemon would fail to greet a closed pipe.
                Call().wait(reading, monotonic() + _START_PATIENCE)
            finally:
                os.close(reading)
            said = os.pread(log.fileno(), 1 << 16, start).decode(errors="replace").splitlines()
        return said[-1].removeprefix("deskbrid: ") if said else f"See {log_path}."

    def _run(self, greeting: int, log: int) -> None:
        import subprocess

        environment = dict(os.environ)
        # Hosts strip it, and apps need it to find the compositor, the bus and the sound server.
        if locations.runtime_folder() == (usual := f"/run/user/{os.getuid()}"):
            environment["XDG_RUNTIME_DIR"] = usual
        with open(greeting, "wb") as stdout, open(log, "ab") as stderr:
            process = self._process = subprocess.Popen(
                [sys.executable, "-m", "deskbrid", "daemon", "--socket", self._path, *self._more()],
                cwd=os.path.dirname(os.path.dirname(locations.__file__)),
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
                preexec_fn=self._tie(),
            )
        process.wait()

    def _more(self) -> list[str]:
        return []

    def _tie(self) -> Callable[[], object] | None:
        return None

    def stop(self) -> None:
        """This process is ending."""


class PrivateDaemon(SharedDaemon):
    """One with a desktop and a socket of its own, which ends with this process."""

    def __init__(self, size: str) -> None:
        super().__init__(f"{locations.runtime_folder()}/deskbrid-mcp-{os.urandom(4).hex()}.sock")
        self._may_start, self._size = True, size

    def _more(self) -> list[str]:
        # The config's port belongs to the user's own daemon.
        return [f"--headless={self._size}", "--mcp-port=0"]

    def _tie(self) -> Callable[[], object]:
        import ctypes

        # The signal comes when the thread that started it ends, and `_run` lasts as long as we do.
        prctl = ctypes.CDLL(None).prctl
        return lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGTERM)

    def stop(self) -> None:
        if self._process:
            import subprocess

            self._process.terminate()
            with contextlib.suppress(subprocess.TimeoutExpired):
                self._process.wait(_STOP_PATIENCE)
            # No daemon will have this socket again, to take over a pause.
            with contextlib.suppress(OSError):
                os.rmdir(f"{self._path}.paused")
