"""Finding the user's desktop, and choosing the parts that serve it."""

import contextlib
import glob
import os
from collections.abc import Iterator, Mapping

from deskbrid.backends.desktop import Desktop, Observer, Options
from deskbrid.backends.x11.address import AccessDenied, Address
from deskbrid.host.libraries import require_modules
from deskbrid.protocol.errors import InvalidParams, NotSupported

_SESSION_VARIABLES = ("DISPLAY", "XAUTHORITY", "DBUS_SESSION_BUS_ADDRESS")
_PINS = ("x11", "none")
_REMEDY = "Start the daemon inside a desktop session, or run: deskbrid daemon --headless"


class Detector:
    def __init__(self, options: Options, private: Mapping[str, str] | None = None) -> None:
        """`private` holds the variables of the daemon's own desktop, if it has one."""
        self._options, self._private = options, private
        self._pinned = "x11" if private else os.environ.get("DESKBRID_DESKTOP", "").lower()
        if self._pinned not in ("", *_PINS):
            raise InvalidParams(
                f"DESKBRID_DESKTOP must be {' or '.join(_PINS)}, not {self._pinned}."
            )
        #: Displays that ran beside ours. When ours ends, keys meant for it must not go to them.
        self._neighbours: set[str] = set()

    def attach(self, observer: Observer) -> Desktop:
        """Raises NotSupported, with the reason, if there is no desktop or no telling which."""
        session = self._choose_session()
        address = _address(session)
        if not self._pinned:
            self._neighbours = self._live_sessions().keys() - {address.name}
        try:
            require_modules("Xlib")
        except NotSupported as error:
            why = error.message
        else:
            from deskbrid.backends.x11.recipe import attach

            try:
                pinned = bool(self._pinned)
                return attach(address, session, observer, self._options, allow_xwayland=pinned)
            except AccessDenied as error:
                why = error.message
        from deskbrid.backends.xtools.recipe import attach as attach_tools

        return attach_tools(address, session, why)

    def sees_a_desktop(self) -> bool:
        with contextlib.suppress(NotSupported):
            return bool(self._choose_session())
        return bool(self._live_sessions())

    def _choose_session(self) -> Mapping[str, str]:
        if self._private:
            return self._private
        if self._pinned == "none":
            raise NotSupported("There is no desktop, because DESKBRID_DESKTOP is none.")
        own, problem = _session_of(os.environ), "DISPLAY is not set."
        if "DISPLAY" in own:
            try:
                _address(own).connect().close()
            except NotSupported as error:
                problem = error.message
            else:
                # A server that restarts under the same name can have a new cookie file.
                if self._pinned or os.path.exists(_address(own).authority):
                    return own
                return self._live_sessions().get(_address(own).name, own)
        found = {} if self._pinned and "DISPLAY" in own else self._live_sessions()
        names = sorted(found.keys() - self._neighbours)
        if len(names) > 1:
            raise NotSupported(
                f"You have desktops on {' and '.join(names)}. Start the daemon with DISPLAY set "
                "to the one that you mean."
            )
        if not names:
            raise NotSupported(f"There is no desktop. {problem} {_REMEDY}")
        return found[names[0]]

    def _live_sessions(self) -> dict[str, dict[str, str]]:
        """By display: the X sessions that this user's programs run in."""
        runtime = _runtime_folder(os.environ)
        sessions = {
            tuple(session.items()): session
            for variables in _environments_of_own_processes()
            # A private desktop has a runtime folder of its own, which keeps it out of this.
            if _runtime_folder(variables) == runtime
            and "DISPLAY" in (session := _session_of(variables))
        }
        live: dict[str, dict[str, str]] = {}
        for session in sessions.values():
            with contextlib.suppress(NotSupported):
                address = _address(session)
                # A display on a host is another machine's screen, forwarded by ssh.
                if not address.host and (
                    address.name not in live or os.path.exists(address.authority)
                ):
                    address.connect().close()
                    live[address.name] = session
        return live


def _session_of(variables: Mapping[str, str]) -> dict[str, str]:
    return {name: variables[name] for name in _SESSION_VARIABLES if variables.get(name)}


def _address(session: Mapping[str, str]) -> Address:
    return Address.parse(session["DISPLAY"], session.get("XAUTHORITY"))


def _runtime_folder(variables: Mapping[str, str]) -> str:
    return variables.get("XDG_RUNTIME_DIR") or f"/run/user/{os.getuid()}"


def _environments_of_own_processes() -> Iterator[dict[str, str]]:
    for path in glob.iglob("/proc/[0-9]*/environ"):
        with contextlib.suppress(OSError), open(path, "rb") as file:
            if os.fstat(file.fileno()).st_uid == os.getuid():
                yield dict(
                    entry.partition("=")[::2] for entry in os.fsdecode(file.read()).split("\0")
                )
