"""Puts KDE Plasma together."""

import contextlib
import os
import re
import threading
from dataclasses import dataclass
from functools import partial

from deskbrid.backends import ports
from deskbrid.backends.desktop import Desktop, Observer, Options
from deskbrid.backends.kde import grant
from deskbrid.backends.kde.capture import SCREENSHOTS, KWinCapture
from deskbrid.backends.kde.fake_input import FakeInput
from deskbrid.backends.kde.keyboard import FakeKeyboard, KWinReader
from deskbrid.backends.kde.layouts import KWinLayouts
from deskbrid.backends.kde.monitors import KWinMonitors, KWinOutputManagement
from deskbrid.backends.kde.pointer import FakePointer
from deskbrid.backends.kde.script import KWIN
from deskbrid.backends.kde.spectacle import SpectacleCapture
from deskbrid.backends.kde.windows import KWinWindows
from deskbrid.backends.sessions import Session
from deskbrid.backends.wayland.recipe import Assembly, assemble, keymap_text
from deskbrid.host import programs
from deskbrid.host.bus.connection import Connection
from deskbrid.host.bus.errors import tolerating
from deskbrid.host.bus.remote import GONE, THE_BUS, Remote
from deskbrid.keyboard import xkb
from deskbrid.protocol.errors import NotSupported, PermissionDenied

_BUS = "DBUS_SESSION_BUS_ADDRESS"


def attach(session: Session, observer: Observer, options: Options) -> Desktop:
    with assemble(
        "kde", session, observer, options, make_monitors=KWinMonitors, brings_input=True
    ) as made:
        desktop, bus = made.desktop, Connection(session.variables[_BUS], THE_BUS)
        made.cleanup.callback(bus.close)
        (about,) = Remote(bus, KWIN, "/KWin", KWIN.name).call("supportInformation")
        desktop.version = found[1] if (found := re.search(r"KWin version: (\S+)", about)) else ""
        desktop.parts[ports.MonitorSettings] = KWinOutputManagement(made.monitors)
        del desktop.gaps["monitor.set_primary"]
        desktop.add(windows := KWinWindows(bus, made.monitors, observer))
        made.cleanup.callback(windows.stop)
        made.seat.focus = windows.focused_app
        desktop.add(layouts := KWinLayouts(bus, partial(keymap_text, made)))
        desktop.add(_Locker(bus))
        granted = _GrantedParts(made, session, bus, windows, layouts, not options.prefers_uinput)
        desktop.is_alive = granted.follow_grant
        granted.follow_grant()
        return desktop


class _Locker(ports.ScreenLock):
    mechanism = "KScreenLocker"

    def __init__(self, bus: Connection) -> None:
        self._locker = Remote(bus, KWIN, "/ScreenSaver", "org.freedesktop.ScreenSaver")

    def is_locked(self) -> bool:
        # KWin can be started without its locker.
        with tolerating(*GONE):
            return bool(self._locker.call("GetActive")[0])
        return False


@dataclass
class _GrantedParts:
    """Input and capture, which follow `deskbrid setup` and its undoing while the daemon runs."""

    made: Assembly
    session: Session
    bus: Connection
    windows: KWinWindows
    layouts: KWinLayouts
    serves_input: bool

    def __post_init__(self) -> None:
        self._lock, self._entry = threading.Lock(), str(grant.entry())
        self._was_made: bool | None = None
        self._cleanup = self.made.cleanup.enter_context(contextlib.ExitStack())

    def follow_grant(self) -> bool:
        """Asked before each request whether the desktop is alive."""
        if (is_made := os.path.exists(self._entry)) != self._was_made:
            with self._lock:
                if is_made != self._was_made:
                    self._renew()
                    self._was_made = is_made
        return self.bus.is_open

    def _renew(self) -> None:
        desktop, inputs = self.made.desktop, (ports.Keyboard, ports.Pointer) * self.serves_input
        self._cleanup.close()
        for port in (*inputs, ports.Capture):
            desktop.parts.pop(port, None)
            desktop.gaps.pop(port, None)
        try:
            device, refusal = FakeInput(self.session), ""
        except (NotSupported, PermissionDenied) as error:
            refusal = error.message
            desktop.gaps.update(dict.fromkeys(inputs, refusal))
        else:
            self._cleanup.callback(device.close)
            if inputs:
                desktop.add(FakePointer(device, self.windows.pointer_position))
                desktop.try_to_add([ports.Keyboard], partial(self._keyboard, device))
        desktop.try_to_add([ports.Capture], partial(self._capture, refusal))

    def _keyboard(self, device: FakeInput) -> ports.Port:
        xkb.library()
        reader = KWinReader(self.made.desktop, partial(keymap_text, self.made), self.layouts)
        keyboard = FakeKeyboard(device, reader, self.made.seat)
        self._cleanup.callback(keyboard.close)
        return keyboard

    def _capture(self, refusal: str) -> ports.Port:
        if not self.bus.bus.call("NameHasOwner", "s", SCREENSHOTS.name)[0]:
            raise SCREENSHOTS.missing()
        if not refusal:
            return self._cleanup.enter_context(contextlib.closing(KWinCapture(self.bus.address)))
        try:
            programs.require("spectacle", "kde-spectacle")
        except NotSupported:
            raise NotSupported(refusal) from None
        return SpectacleCapture(self.session.variables, self.made.monitors, refusal)
