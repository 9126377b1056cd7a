"""Puts KDE Plasma together."""

import contextlib
import os
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from deskbrid.backends import ports
from deskbrid.backends.desktop import Desktop, Observer, Options
from deskbrid.backends.kde import grant
from deskbrid.backends.kde.capture import SCREENSHOTS, KWinCapture
from deskbrid.backends.kde.fake_input import FakeInput
from deskbrid.backends.kde.keyboard import FakeKeyboard, KWinReader
from deskbrid.backends.kde.layouts import KWinLayouts
from deskbrid.backends.kde.locker import ScreenLocker
from deskbrid.backends.kde.monitors import KWinMonitors, KWinOutputManagement
from deskbrid.backends.kde.pointer import FakePointer
from deskbrid.backends.kde.script import KWIN
from deskbrid.backends.kde.spectacle import SpectacleCapture
from deskbrid.backends.kde.windows import KWinWindows
from deskbrid.backends.sessions import Session
from deskbrid.backends.wayland.recipe import Assembly, assemble
from deskbrid.backends.wayland.seat_keymap import keymap_text
from deskbrid.host import programs
from deskbrid.host.bus.connection import Connection
from deskbrid.host.bus.remote import THE_BUS, Remote
from deskbrid.keyboard import xkb
from deskbrid.protocol.errors import NotSupported, PermissionDenied

_BUS = "DBUS_SESSION_BUS_ADDRESS"
_INPUT = ports.Keyboard, ports.Pointer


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
        keymap = partial(keymap_text, made.monitors.wayland, made.seat.proxy)
        desktop.add(layouts := KWinLayouts(bus, keymap))
        desktop.add(ScreenLocker(bus))
        granted = _GrantedParts(made, session, bus, windows, layouts, not options.prefers_uinput)
        desktop.is_alive = granted.follow_grant
        granted.follow_grant()
        return desktop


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
        self._refusal, self._has_capture_changed = "", False
        self._cleanup = self.made.cleanup.enter_context(contextlib.ExitStack())
        self._capture = self.made.cleanup.enter_context(
            contextlib.closing(KWinCapture(self.bus.address, self.made.monitors))
        )
        # KWin offers screenshots only some time after it has started.
        self.bus.bus.listen("NameOwnerChanged", self._on_capture_changed, arg0=SCREENSHOTS.name)

    def _on_capture_changed(self, _: object) -> None:
        self._has_capture_changed = True

    def follow_grant(self) -> bool:
        """Asked before each request whether the desktop is alive."""
        is_made = os.path.exists(self._entry)
        if self.bus.is_open and (is_made != self._was_made or self._has_capture_changed):
            with self._lock:
                if is_made != self._was_made:
                    self._renew_input()
                    self._was_made, self._has_capture_changed = is_made, True
                if self._has_capture_changed:
                    self._has_capture_changed = False
                    self._renew(ports.Capture, self._choose_capture)
        return self.bus.is_open

    def _renew(self, port: type, build: Callable[[], ports.Port]) -> None:
        desktop = self.made.desktop
        try:
            desktop.parts[port] = build()
            desktop.gaps.pop(port, None)
        except NotSupported as error:
            desktop.gaps[port] = error.message

    def _renew_input(self) -> None:
        self._cleanup.close()
        try:
            device, self._refusal = FakeInput(self.session), ""
        except (NotSupported, PermissionDenied) as error:
            self._refusal = error.message
            if self.serves_input:
                self.made.desktop.gaps |= dict.fromkeys(_INPUT, error.message)
            return
        self._cleanup.callback(device.close)
        if self.serves_input:
            position = self.windows.pointer_position
            self._renew(ports.Pointer, partial(FakePointer, device, self.made.monitors, position))
            self._renew(ports.Keyboard, partial(self._keyboard, device))

    def _keyboard(self, device: FakeInput) -> ports.Port:
        xkb.library()
        reader = KWinReader(self.made.desktop, self.layouts)
        keyboard = FakeKeyboard(device, reader, self.made.seat)
        self._cleanup.callback(keyboard.close)
        return keyboard

    def _choose_capture(self) -> ports.Port:
        self._capture.close()
        if not self.bus.bus.call("NameHasOwner", "s", SCREENSHOTS.name)[0]:
            raise SCREENSHOTS.missing()
        if not self._refusal:
            return self._capture
        try:
            programs.require("spectacle", "kde-spectacle")
        except NotSupported:
            raise NotSupported(self._refusal) from None
        return SpectacleCapture(self.session.variables, self.made.monitors, self._refusal)
