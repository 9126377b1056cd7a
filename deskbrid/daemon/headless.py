"""A private desktop with no screen, which ends with the daemon."""

import contextlib
import ctypes
import os
import re
import select
import shutil
import signal
import socket
import subprocess
import tempfile
from collections.abc import Iterator, Sequence

from deskbrid import locations, waiting
from deskbrid.backends.x11.address import COOKIE, FAMILY_LOCAL, FAMILY_WILD
from deskbrid.environments import about, all_pids, environment_of
from deskbrid.host import programs
from deskbrid.host.files import write_atomically
from deskbrid.protocol.errors import BackendError, InvalidParams, NotSupported
from deskbrid.protocol.phrases import quote

START_PATIENCE = 20
_STOP_PATIENCE = 3
_PR_SET_PDEATHSIG = 1
_SIDES = range(64, 16385)
_LAUNCHER = "at-spi-bus-launcher"
_LAUNCHER_FOLDERS = "/usr/libexec:/usr/lib/at-spi2-core:/usr/lib:/usr/libexec/at-spi2"
# Any of these would lead an app to the user's own desktop.
_OTHER_DESKTOP = re.compile(
    "WAYLAND_.*|AT_SPI_BUS.*|DBUS_(SESSION|STARTER)_.*|SESSION_MANAGER|SWAYSOCK|I3SOCK|HYPRLAND_.*|KDE_.*|GNOME_.*"
    "|XDG_(CURRENT_DESKTOP|SESSION_.*)|DESKTOP_SESSION|.*_IM_MODULE|XMODIFIERS|GDK_BACKEND"
    "|QT_QPA_PLATFORM|SDL_VIDEODRIVER|MOZ_ENABLE_WAYLAND|NO_AT_BRIDGE|DESKBRID_DESKTOP"
)


def parse_size(size: str) -> tuple[int, int]:
    parts = re.fullmatch(r"([0-9]{1,5})[xX\u00d7]([0-9]{1,5})", size)
    if not parts or not all(int(side) in _SIDES for side in parts.groups()):
        raise InvalidParams(
            f"--headless takes a size such as 1280x720, each side from {_SIDES[0]} to "
            f"{_SIDES[-1]}, not {quote(size)}."
        )
    return int(parts[1]), int(parts[2])


class PrivateDesktop:
    """Make it on the main thread: its programs are told to end when that thread does."""

    def __init__(
        self, stack: contextlib.ExitStack, size: tuple[int, int], socket_path: str
    ) -> None:
        for program, package in (("Xvfb", "xvfb"), ("openbox", "openbox"), ("dbus-daemon", "dbus")):
            programs.require(program, package)
        if not (launcher := shutil.which(_LAUNCHER, path=_LAUNCHER_FOLDERS)):
            raise NotSupported(f"{_LAUNCHER} is missing. Install it: apt install at-spi2-core")
        for name in list(filter(_OTHER_DESKTOP.fullmatch, os.environ)):
            del os.environ[name]
        _sweep(parent := locations.runtime_folder())
        folder = tempfile.mkdtemp(prefix=f"deskbrid-desktop-{os.getpid()}-", dir=parent)
        stack.callback(shutil.rmtree, folder, ignore_errors=True)
        apps: set[int] = set()
        stack.callback(_await_end, apps, folder)
        self._stack, self._log_path = stack, f"{folder}/log"
        self._processes: dict[str, subprocess.Popen[bytes]] = {}
        authority = f"{folder}/Xauthority"
        #: What leads an app to this desktop.
        self.variables = {
            "XAUTHORITY": authority,
            "XDG_RUNTIME_DIR": folder,
            # With the user's own settings, Chromium would hand its window to the user's instance.
            "XDG_CONFIG_HOME": f"{folder}/config",
            "XDG_SESSION_TYPE": "x11",
            "DESKBRID_SOCKET": socket_path,
            **programs.WITH_TREE,
        }
        display = self.variables["DISPLAY"] = _unused_display()
        write_atomically(
            authority, _cookie_file(display), overwrite=False, mode=0o600, durable=False
        )
        screen = ["-screen", "0", f"{size[0]}x{size[1]}x24", "-noreset", "-nolisten", "tcp"]
        self._start_and_ask(["Xvfb", display, "-auth", authority, "-displayfd", "1", *screen])
        bus = [
            "--session",
            "--nofork",
            "--nopidfile",
            "--address=unix:runtime=yes",
            "--print-address",
        ]
        self.variables["DBUS_SESSION_BUS_ADDRESS"] = self._start_and_ask(["dbus-daemon", *bus])
        self._start([launcher, "--launch-immediately"])
        self._start(["openbox", "--sm-disable"], XDG_CACHE_HOME=folder)
        stack.callback(lambda: apps.update(_sessions_started()))

    def check(self) -> None:
        """Raise if one of its programs has ended."""
        for name, process in self._processes.items():
            if process.poll() is not None:
                raise self._failure(f"{name} ended with status {process.returncode}")

    def _start(self, command: Sequence[str], stdout: int = subprocess.DEVNULL, **more: str) -> None:
        prctl = ctypes.CDLL(None).prctl
        with open(self._log_path, "ab") as complaints:
            process = subprocess.Popen(
                command,
                env={**os.environ, **self.variables, **more},
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=complaints,
                # Ctrl+C must reach the daemon alone, which then ends these in order.
                start_new_session=True,
                # Even a daemon that is killed takes its desktop along.
                preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGTERM),
            )
        self._stack.callback(_end, process)
        self._processes[command[0]] = process

    def _start_and_ask(self, command: Sequence[str]) -> str:
        """Start a server, and return the line that it prints when it is ready."""
        reading, writing = os.pipe()
        self._start(command, writing)
        os.close(writing)
        with open(reading) as pipe:
            line = pipe.readline() if select.select([pipe], [], [], START_PATIENCE)[0] else ""
        if not line:
            raise self._failure(f"{command[0]} did not start")
        return line.strip()

    def _failure(self, what: str) -> BackendError:
        with open(self._log_path, errors="replace") as file:
            complaints = " ".join(file.read()[-500:].split())
        return BackendError(f"The private desktop's {what}. {complaints}")


def _unused_display() -> str:
    """Left to itself Xvfb takes :0, which a login screen will want and stale variables name."""
    while True:
        number = 1000 + int.from_bytes(os.urandom(2)) % 50000
        if not any(map(os.path.lexists, (f"/tmp/.X11-unix/X{number}", f"/tmp/.X{number}-lock"))):
            return f":{number}"


def _cookie_file(display: str) -> bytes:
    """python-xlib finds only an entry for this host; a container, only one for any host."""
    cookie, entries = os.urandom(16), b""
    for family, host in ((FAMILY_LOCAL, os.uname().nodename), (FAMILY_WILD, "")):
        fields = host.encode(), display.lstrip(":").encode(), COOKIE, cookie
        entries += family.to_bytes(2) + b"".join(len(field).to_bytes(2) + field for field in fields)
    return entries


def _sweep(parent: str) -> None:
    """Remove the folders of daemons that were killed. A live desktop's bus answers."""
    for name in os.listdir(parent):
        found = re.fullmatch(r"deskbrid-desktop-([0-9]+)-\w+", name)
        if found and not os.path.exists(f"/proc/{found[1]}"):
            with socket.socket(socket.AF_UNIX) as probe:
                if probe.connect_ex(f"{parent}/{name}/bus"):
                    shutil.rmtree(f"{parent}/{name}", ignore_errors=True)


def _living() -> Iterator[tuple[int, int, int]]:
    """Each process, its parent and its session."""
    for pid in all_pids():
        if (fields := about(pid, "stat").rpartition(")")[2].split()) and fields[0] != "Z":
            yield pid, int(fields[1]), int(fields[3])


def _sessions_started() -> set[int]:
    return {pid for pid, parent, session in _living() if (parent, session) == (os.getpid(), pid)}


def _await_end(sessions: set[int], folder: str) -> None:
    """An app that loses its display saves its settings, which would make the folder anew.

    The variable finds one that has left its session; Chromium overwrites its variables.
    """

    def have_ended() -> bool:
        return not any(
            session in sessions or environment_of(pid).get("XDG_RUNTIME_DIR") == folder
            for pid, _, session in _living()
        )

    waiting.wait_until(have_ended, waiting.deadline(_STOP_PATIENCE))


def _end(process: "subprocess.Popen[bytes]") -> None:
    """Its group too: the services that a bus has started."""
    with contextlib.suppress(ProcessLookupError):
        os.killpg(process.pid, signal.SIGTERM)
        try:
            process.wait(_STOP_PATIENCE)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
