"""Choosing the user's desktop, and the recipe that serves it."""

import contextlib
import importlib
import os
from collections.abc import Mapping

from deskbrid.backends import sessions
from deskbrid.backends.desktop import Desktop, Observer, Options
from deskbrid.backends.sessions import Session
from deskbrid.backends.x11.address import AccessDenied
from deskbrid.host.libraries import require_modules
from deskbrid.protocol.errors import InvalidParams, NotSupported

_PINS = ("x11", "gnome", "kde", "sway", "hyprland", "wlroots", "console", "none")
_REMEDY = "Start the daemon inside a desktop session, or run: deskbrid daemon --headless"


def _await_answer(session: Session) -> None:
    from deskbrid.backends.wayland.connection import Connection

    connected = sessions.connect_unix(session.socket_path)
    with contextlib.closing(Connection(connected, session.name)) as wayland:
        wayland.sync()


class Detector:
    def __init__(self, options: Options, private: Mapping[str, str] | None = None) -> None:
        """`private` holds the variables of the daemon's own desktop, if it has one."""
        self._options, self._private = options, private
        self._pinned = "x11" if private else os.environ.get("DESKBRID_DESKTOP", "").lower()
        if self._pinned not in ("", *_PINS):
            raise InvalidParams(f"DESKBRID_DESKTOP must be one of {', '.join(_PINS)}.")
        #: Sessions that ran beside ours. When ours ends, keys meant for it must not go to them.
        self._neighbours: set[str] = set()

    def attach(self, observer: Observer) -> Desktop:
        """Raises NotSupported, with the reason, if there is no desktop or no telling which."""
        if self._pinned == "console":
            from deskbrid.backends.uinput.recipe import attach_console

            return attach_console(observer, self._options)
        session = self._choose()
        if session.desktop == "wlroots":
            # Sway and Hyprland are known by sockets that are not there while they start or stall.
            _await_answer(session)
            session = self._choose()
        if not self._private:
            self._neighbours = sessions.live_sessions().keys() - {session.name}
        if session.kind == "x11":
            return self._attach_x11(session, observer)
        name = self._pinned or session.desktop
        if name in sessions.FULL_DESKTOPS:
            sessions.find_bus(session)
        folder = "wayland" if name == "wlroots" else name
        recipe = importlib.import_module(f"deskbrid.backends.{folder}.recipe")
        desktop: Desktop = recipe.attach(session, observer, self._options)
        return desktop

    def environment(self) -> Mapping[str, str]:
        """That of the desktop which `attach` would choose. The desktop itself is asked nothing."""
        with contextlib.suppress(NotSupported):
            if self._pinned != "console":
                if (session := self._choose()).desktop in sessions.FULL_DESKTOPS:
                    sessions.find_bus(session)
                return session.variables
        return {}

    def sees_a_desktop(self) -> bool:
        with contextlib.suppress(NotSupported):
            return self._pinned == "console" or bool(self._choose())
        return bool(sessions.live_sessions())

    def _attach_x11(self, session: Session, observer: Observer) -> Desktop:
        try:
            require_modules("Xlib")
        except NotSupported as error:
            why = error.message
        else:
            from deskbrid.backends.x11.recipe import attach

            try:
                return attach(
                    session.address,
                    session.variables,
                    observer,
                    self._options,
                    allow_xwayland=bool(self._pinned),
                )
            except AccessDenied as error:
                why = error.message
        from deskbrid.backends.xtools.recipe import attach as attach_tools

        return attach_tools(session.address, session.variables, why)

    def _fits(self, session: Session) -> bool:
        is_any_compositor = self._pinned == "wlroots" and session.kind == "wayland"
        return is_any_compositor or self._pinned in ("", session.desktop)

    def _choose(self) -> Session:
        if self._private:
            session = sessions.x11_session(self._private)
            session.variables.update(self._private)
            return session
        if self._pinned == "none":
            raise NotSupported("There is no desktop, because DESKBRID_DESKTOP is none.")
        try:
            return self._named_by_environment()
        except NotSupported as error:
            problem = error.message
        found = (
            {} if self._pinned == "x11" and os.environ.get("DISPLAY") else sessions.live_sessions()
        )
        names = sorted(n for n in found.keys() - self._neighbours if self._fits(found[n]))
        if len(names) > 1:
            raise NotSupported(
                f"You have desktops on {' and '.join(names)}. Start the daemon with DISPLAY or "
                "WAYLAND_DISPLAY set to the one that you mean."
            )
        if not names:
            raise NotSupported(f"There is no desktop. {problem} {_REMEDY}")
        return found[names[0]]

    def _named_by_environment(self) -> Session:
        problem = NotSupported("Neither DISPLAY nor WAYLAND_DISPLAY names one.")
        display, wayland = os.environ.get("DISPLAY", ""), os.environ.get("WAYLAND_DISPLAY")
        if self._pinned != "x11":
            try:
                named = [sessions.wayland_session(wayland)] if wayland else []
            except NotSupported as error:
                named, problem = [], error
            # With only DISPLAY to go by, its Xwayland leads to the compositor.
            number = display.partition(".")[0]
            named = named or [
                c for c in sessions.compositors() if number and c.variables["DISPLAY"] == number
            ]
            if named and self._fits(named[0]):
                return named[0]
        if self._pinned not in ("", "x11"):
            raise NotSupported(f"DESKBRID_DESKTOP is {self._pinned}, and that is not running.")
        if not display or (sessions.is_xwayland(display) and not self._pinned):
            raise problem
        session = sessions.x11_session(os.environ)
        if self._pinned or os.path.exists(session.address.authority):
            return session
        # A server that restarts under the same name can have a new cookie file.
        return sessions.live_sessions().get(session.name, session)
