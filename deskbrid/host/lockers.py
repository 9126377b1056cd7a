"""Whether a desktop's screen is locked, as screen savers and logind tell it."""

import contextlib
import threading
from collections.abc import Callable
from functools import partial
from time import monotonic
from typing import TYPE_CHECKING

from deskbrid import waiting
from deskbrid.backends.desktop import Desktop
from deskbrid.environments import environment_of
from deskbrid.host.bus.buses import Bus, SessionBus, SystemBus
from deskbrid.host.bus.errors import Peer, tolerating
from deskbrid.host.bus.remote import PROPERTIES, Heard, Remote
from deskbrid.host.systemd.logind import Logind
from deskbrid.protocol.errors import DeskbridError, NotSupported
from deskbrid.services import Service

if TYPE_CHECKING:
    from deskbrid.host.bus.connection import Connection

_SAVERS = [f"org.{maker}.ScreenSaver" for maker in ("freedesktop", "gnome", "xfce", "mate")]
# GNOME's is only a relay to this name of the Shell's, and runs once someone has called it.
_SHIELD = "org.gnome.Shell.ScreenShield"
_SAVERS += ["org.cinnamon.ScreenSaver", _SHIELD]
_RETRY_SECONDS, _SECOND_CHANCE_SECONDS = 5, 0.25


class _Source:
    """Asks once, and again only after a signal, so that input pays nothing for it."""

    def __init__(
        self,
        bus: Bus,
        listen: Callable[["Connection", Callable[[Heard], None]], None],
        ask: Callable[[Desktop], bool],
    ) -> None:
        self._bus, self._listen, self._ask = bus, listen, ask
        self._lock = threading.Lock()
        self._connection: Connection | None = None
        self._signals = 0
        #: The count of signals and the desktop that the answer is good for.
        self._known: tuple[int, object] = (-1, None)
        self._is_locked, self._retry_at = False, 0.0
        self._hangs = False

    def is_locked(self, desktop: Desktop) -> bool:
        with self._lock:
            now = self._signals, desktop.environment
            is_current = self._connection and self._connection.is_open and self._known == now
            if not is_current and monotonic() >= self._retry_at:
                hangs = self._hangs or (self._connection and self._connection.has_stalled)
                # Every client relies on the answer, so no one's timeout may cut it short.
                with waiting.apart():
                    (self._refresh_aside if hangs else self._refresh)(desktop, now)
            return self._is_locked

    def _refresh_aside(self, desktop: Desktop, now: tuple[int, object]) -> None:
        """What has hung once must not hold up all input again and again."""
        self._retry_at = monotonic() + _RETRY_SECONDS
        (asking := threading.Thread(target=self._refresh, args=(desktop, now), daemon=True)).start()
        asking.join(_SECOND_CHANCE_SECONDS)

    def _refresh(self, desktop: Desktop, now: tuple[int, object]) -> None:
        try:
            if (connection := self._bus.connection()) is not self._connection:
                self._listen(connection, self._heard)
                self._connection = connection
            self._is_locked, self._known = self._ask(desktop), now
            self._hangs, self._retry_at = False, 0
        except NotSupported:
            self._is_locked, self._retry_at = False, monotonic() + _RETRY_SECONDS
            self._hangs = False
        except DeskbridError:
            # A locker that hangs is as it last was.
            self._hangs, self._retry_at = True, monotonic() + _RETRY_SECONDS

    def _heard(self, signal: Heard) -> None:
        # A saver can announce the lock and then be too busy to answer.
        self._is_locked |= signal.member == "ActiveChanged" and signal.body == (True,)
        self._signals += 1
        self._hangs, self._retry_at = False, 0


class Lockers(Service):
    def __init__(self, session: SessionBus, system: SystemBus, logind: Logind) -> None:
        self._savers = _Source(session, _listen_to_savers, partial(_a_saver_is_active, session))
        self._logind = _Source(system, _listen_to_logind, partial(_session_is_locked, logind))

    def have_locked(self, desktop: Desktop) -> bool:
        is_private = "DESKBRID_SOCKET" in desktop.environment
        return self._savers.is_locked(desktop) or (
            not is_private and self._logind.is_locked(desktop)
        )


def _saver(connection: "Connection", name: str) -> Remote:
    interface = "org.gnome.ScreenSaver" if name == _SHIELD else name
    path = "/" + interface.replace(".", "/")
    return Remote(connection, Peer(name, "The screen saver"), path, interface)


def _listen_to_savers(connection: "Connection", heard: Callable[[Heard], None]) -> None:
    for name in _SAVERS:
        _saver(connection, name).at("/").listen("ActiveChanged", heard, below=True)
        connection.bus.listen("NameOwnerChanged", heard, arg0=name)


def _a_saver_is_active(bus: SessionBus, desktop: Desktop) -> bool:
    connection = bus.connection()
    for name in set(connection.bus.call("ListNames")[0]).intersection(_SAVERS):
        # GNOME has a stand-in for freedesktop's, which only takes inhibitors.
        with contextlib.suppress(NotSupported), tolerating("UnknownObject", "Failed"):
            if _saver(connection, name).call("GetActive")[0]:
                (pid,) = connection.bus.call("GetConnectionUnixProcessID", "s", name)
                variables = environment_of(pid)
                if _is_on(desktop, variables.get("XDG_SESSION_TYPE"), variables.get("DISPLAY")):
                    return True
    return False


def _listen_to_logind(connection: "Connection", heard: Callable[[Heard], None]) -> None:
    manager = Remote(connection, Logind.peer, *Logind.root)
    manager.at(manager.path, PROPERTIES).listen("PropertiesChanged", heard, below=True)
    manager.listen("SessionRemoved", heard)


def _session_is_locked(logind: Logind, desktop: Desktop) -> bool:
    with contextlib.suppress(NotSupported):
        session = logind.main_session().get_all()
        return session["LockedHint"] and _is_on(desktop, session["Type"], session.get("Display"))
    return False


def _is_on(desktop: Desktop, session_type: str | None, display: str | None) -> bool:
    """A desktop under Xvfb shares the user's buses, but not the user's lock. In doubt, it does."""
    if session_type in ("x11", "wayland") and session_type != desktop.session_type:
        return False
    ours = desktop.environment.get("DISPLAY", "").partition(".")[0]
    return desktop.session_type != "x11" or (display or "").partition(".")[0] in ("", ours)
