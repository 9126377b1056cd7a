"""The graphical sessions that this user has, and the variables that lead to each."""

import contextlib
import glob
import os
import socket
import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from deskbrid import waiting
from deskbrid.backends.x11.address import Address
from deskbrid.environments import about, environment_of, in_this_session, runtime_folder
from deskbrid.host.bus.errors import Peer
from deskbrid.host.bus.remote import THE_BUS
from deskbrid.host.libraries import require_modules
from deskbrid.protocol.errors import DeskbridError, NotSupported

_BUS = "DBUS_SESSION_BUS_ADDRESS"


class _FullDesktop(NamedTuple):
    #: In the name of the process that listens on the Wayland socket.
    program: str
    on_bus: Peer
    #: Xwayland's cookie file, in the runtime folder.
    cookies: str


FULL_DESKTOPS = {
    "gnome": _FullDesktop(
        "gnome-shell", Peer("org.gnome.Shell", "GNOME Shell"), ".mutter-Xwaylandauth.*"
    ),
    "kde": _FullDesktop("kwin_wayland", Peer("org.kde.KWin", "KWin"), "xauth_*"),
}


@dataclass
class Session:
    kind: Literal["x11", "wayland"]
    name: str
    variables: dict[str, str] = field(default_factory=dict)
    #: For Wayland: the compositor's socket and process.
    socket_path: str = ""
    pid: int = 0
    #: What DESKBRID_DESKTOP calls it.
    desktop: str = "x11"

    @property
    def address(self) -> Address:
        return Address.parse(self.variables["DISPLAY"], self.variables.get("XAUTHORITY"))

    def uses_input_devices(self) -> bool:
        """False for a nested or headless compositor."""
        try:
            links = [entry.path for entry in os.scandir(f"/proc/{self.pid}/fd")]
        except PermissionError:
            # Only a compositor with privileges of its own, for the real hardware, hides them.
            return True
        except OSError:
            return False
        return any(os.path.realpath(link).startswith("/dev/input/event") for link in links)


def connect_unix(path: str) -> socket.socket:
    connection = socket.socket(socket.AF_UNIX)
    connection.settimeout(waiting.remaining(waiting.deadline(at_least=0.2)))
    if failure := connection.connect_ex(path):
        connection.close()
        raise NotSupported(f"No compositor answers on {path} ({os.strerror(failure)}).")
    return connection


def _owner(path: str) -> tuple[int, int]:
    """The pid and uid of the process that listens there."""
    with connect_unix(path) as connection:
        credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    pid, uid, _ = struct.unpack("=iII", credentials)
    return pid, uid


def x11_session(variables: Mapping[str, str]) -> Session:
    """Raises NotSupported if no server is there."""
    chosen = {
        name: variables[name] for name in ("DISPLAY", "XAUTHORITY", _BUS) if variables.get(name)
    }
    session = Session("x11", "", chosen)
    session.name = session.address.name
    session.address.connect().close()
    return session


def wayland_session(display: str) -> Session:
    """Raises NotSupported if no compositor is there. The daemon's other variables may be stale."""
    path = os.path.join(runtime_folder(), display)
    pid, _ = _owner(path)
    variables = {"WAYLAND_DISPLAY": display, "XDG_SESSION_TYPE": "wayland"}
    # Mutter claims a second, higher display for its own services.
    displays = [name for name, owner in _x_displays() if owner == pid]
    variables["DISPLAY"] = min(displays, key=lambda name: (len(name), name), default="")
    if bus := os.environ.get(_BUS):
        variables[_BUS] = bus
    program = about(pid, "comm")
    desktop = next((name for name, it in FULL_DESKTOPS.items() if it.program in program), "wlroots")
    if desktop in FULL_DESKTOPS:
        with contextlib.suppress(OSError, ValueError):
            cookies = _runtime_files(FULL_DESKTOPS[desktop].cookies)
            variables["XAUTHORITY"] = max(cookies, key=os.path.getmtime)
    elif sway := _socket_of(pid, os.environ.get("SWAYSOCK"), "sway-ipc.*.sock"):
        desktop, variables["SWAYSOCK"] = "sway", sway
    elif hyprland := _socket_of(pid, None, "hypr/*/.socket2.sock"):
        desktop = "hyprland"
        variables["HYPRLAND_INSTANCE_SIGNATURE"] = os.path.basename(os.path.dirname(hyprland))
    return Session("wayland", os.path.basename(path), variables, path, pid, desktop)


def find_bus(session: Session) -> None:
    """Put in a full desktop's variables the bus that this very compositor is on."""
    require_modules("jeepney")
    from deskbrid.host.bus.connection import Connection

    compositor = FULL_DESKTOPS[session.desktop].on_bus
    for address in _possible_buses(session):
        with (
            contextlib.suppress(DeskbridError),
            contextlib.closing(Connection(address, THE_BUS)) as connection,
        ):
            (pid,) = connection.bus.call("GetConnectionUnixProcessID", "s", compositor.name)
            # KWin's socket belongs to its parent, kwin_wayland_wrapper.
            if pid == session.pid or f"\nPPid:\t{session.pid}\n" in about(pid, "status"):
                session.variables[_BUS] = address
                return
    raise NotSupported(
        f"{compositor.title} runs on {session.name}, but not yet on any session bus that can be "
        f"found. Start the daemon inside that session, or with its {_BUS}."
    )


def _possible_buses(session: Session) -> Iterator[str]:
    # A compositor with privileges hides its environment, which its apps then give away.
    own = environment_of(session.pid)
    likely = [own.get(_BUS), os.environ.get(_BUS), f"unix:path={runtime_folder()}/bus"]
    yield from filter(None, dict.fromkeys(likely))
    yield from {
        variables[_BUS]
        for _, variables in in_this_session()
        if variables.get("WAYLAND_DISPLAY") == session.name
        and variables.get(_BUS) not in (None, *likely)
    }


def _runtime_files(pattern: str) -> list[str]:
    return glob.glob(f"{glob.escape(runtime_folder())}/{pattern}")


def _socket_of(pid: int, first: str | None, pattern: str) -> str | None:
    for path in filter(None, (first, *_runtime_files(pattern))):
        with contextlib.suppress(NotSupported):
            if _owner(path)[0] == pid:
                return path
    return None


def _x_displays() -> Iterator[tuple[str, int]]:
    """Each display with the pid in its lock file, which for Xwayland is the compositor's.

    Connecting would tell as well, but would make the compositor start Xwayland.
    """
    for path in glob.glob("/tmp/.X[0-9]*-lock"):
        with contextlib.suppress(OSError, ValueError), open(path) as lock:
            yield (
                f":{path.removeprefix('/tmp/.X').removesuffix('-lock')}",
                int(lock.read(20).strip("\0")),
            )


def is_xwayland(display: str) -> bool:
    """Whether the display was claimed by something other than an X server: a compositor."""
    with contextlib.suppress(OSError, KeyError):
        pid = dict(_x_displays())[display.partition(".")[0]]
        with open(f"/proc/{pid}/comm") as name:
            return not name.read().lower().startswith(("x", "nxagent"))
    return False


def compositors() -> list[Session]:
    found = []
    for path in sorted(_runtime_files("wayland-*[0-9]")):
        with contextlib.suppress(NotSupported):
            if _owner(path)[1] == os.getuid():
                found.append(wayland_session(os.path.basename(path)))
    return found


def live_sessions() -> dict[str, Session]:
    """By name: the user's compositors, and the X displays that the user's programs run on."""
    live = {session.name: session for session in compositors()}
    displays = {
        (variables["DISPLAY"], variables.get("XAUTHORITY")): variables
        for _, variables in in_this_session()
        # A display on a host is another machine's screen, forwarded by ssh.
        if variables.get("DISPLAY", "").startswith(":") and not is_xwayland(variables["DISPLAY"])
    }
    for variables in displays.values():
        with contextlib.suppress(NotSupported):
            session = x11_session(variables)
            if session.name not in live or os.path.exists(session.address.authority):
                live[session.name] = session
    return live
