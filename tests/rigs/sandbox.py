"""A home, a runtime folder and an environment that lead nowhere near the user's own."""

import contextlib
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
#: Debian's, which has the oldest libraries that we support, and GTK.
SYSTEM_PYTHON = "/usr/bin/python3"
DESKBRID = [SYSTEM_PYTHON, str(CHECKOUT / "deskbrid.py")]
# A run that is told to end must still close its sandboxes, whose processes the signal misses.
signal.signal(signal.SIGTERM, signal.default_int_handler)


class Sandbox(contextlib.ExitStack):
    """Ends the processes that it started, and removes its folder, when it is closed."""

    daemon_command = DESKBRID

    def __init__(self):
        super().__init__()
        # Directly in /tmp, since a socket's path has only 107 bytes.
        self.folder = Path(tempfile.mkdtemp(prefix="deskbrid-test-", dir="/tmp"))
        self.callback(shutil.rmtree, self.folder, ignore_errors=True)
        self.home, self.runtime = self.folder / "home", self.folder / "run"
        self.home.mkdir()
        self.runtime.mkdir(0o700)
        self.env = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(self.home),
            "XDG_RUNTIME_DIR": str(self.runtime),
            "LANG": "C.UTF-8",
            "SHELL": "/bin/sh",
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={self.runtime}/no-bus",
            "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={self.runtime}/no-system-bus",
            "PULSE_SERVER": f"unix:{self.runtime}/pulse/native",
            "NO_AT_BRIDGE": "1",
            "GTK_A11Y": "none",
            "GSETTINGS_BACKEND": "memory",
        }

    def hand_over(self):
        """All that closing would end so far. Unlike `pop_all`, this makes no second sandbox."""
        taken = contextlib.ExitStack()
        taken._exit_callbacks, self._exit_callbacks = self._exit_callbacks, taken._exit_callbacks
        return taken

    def environment(self, changes=None):
        """A value of None removes a variable."""
        merged = {**self.env, **(changes or {})}
        return {name: str(value) for name, value in merged.items() if value is not None}

    def start(self, *command, env=None, **options):
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        process = subprocess.Popen(
            list(map(str, command)),
            env=self.environment(env),
            start_new_session=True,
            **{**quiet, **options},
        )
        self.callback(end, process)
        return process

    def run(self, *command, env=None, check=True, input=b"", timeout=60, **options):
        done = subprocess.run(
            list(map(str, command)),
            env=self.environment(env),
            input=input,
            capture_output=True,
            timeout=timeout,
            **options,
        )
        assert not (check and done.returncode), f"{command} failed: {done.stderr.decode()}"
        return done

    def output(self, *command, **options):
        return self.run(*command, **options).stdout.decode(errors="replace")


class DesktopSandbox(Sandbox):
    """One with a display server. A rig supplies `start_server` and `physical_key`."""

    #: False where only the keys of the user's own layouts can be pressed.
    can_lend_keys = True
    #: True where keys wait for a modifier on another keyboard to be let go.
    waits_for_held_modifiers = False
    #: The width of a line that the desktop draws outside its frames, as part of their shadow.
    outline = 0
    #: True where the desktop offers a copied text after its owner has gone.
    keeps_copies = False

    def __enter__(self):
        try:
            self.start_server()
        except BaseException:
            self.close()
            raise
        return self

    def stop_server(self):
        end(self.server)

    def physical_tap(self, evdev_code):
        for pressed in (True, False):
            self.physical_key(evdev_code, pressed)


def end(process):
    """End a process that `Sandbox.start` made, with its group."""
    if process.poll() is None:
        with contextlib.suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
            os.killpg(process.pid, signal.SIGCONT)
        try:
            process.wait(10)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            process.wait()
    for pipe in filter(None, (process.stdin, process.stdout, process.stderr)):
        with contextlib.suppress(OSError):
            pipe.close()


@contextlib.contextmanager
def stopped(process):
    process.send_signal(signal.SIGSTOP)
    try:
        os.waitid(os.P_PID, process.pid, os.WSTOPPED)
        yield
    finally:
        process.send_signal(signal.SIGCONT)
