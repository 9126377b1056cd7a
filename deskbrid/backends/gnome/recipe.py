"""Puts GNOME together: all of it with our extension, and what Mutter offers anyone without."""

import contextlib
import socket
import threading
import time

from deskbrid.backends import ports
from deskbrid.backends.desktop import Desktop, Observer, Options
from deskbrid.backends.gnome.capture import PortalCapture, ShellCapture
from deskbrid.backends.gnome.clipboard import MutterClipboard, Primary
from deskbrid.backends.gnome.devices import Devices, ShellDevices
from deskbrid.backends.gnome.idle import IdleMonitor
from deskbrid.backends.gnome.keyboard import ShellKeyboard
from deskbrid.backends.gnome.monitors import DisplayConfig
from deskbrid.backends.gnome.remote_devices import RemoteDevices
from deskbrid.backends.gnome.shell import SHELL, Extension, ScreenShield, object_of
from deskbrid.backends.gnome.windows import ShellWindows
from deskbrid.backends.sessions import Session, connect_unix
from deskbrid.backends.wayland.connection import Connection as Wayland
from deskbrid.backends.wayland.recipe import add_raw_input
from deskbrid.backends.wayland.seat import KEYBOARD, POINTER, Focus, Seat
from deskbrid.backends.wayland.xwayland import Xwayland
from deskbrid.host import quiet
from deskbrid.host.bus.connection import Connection
from deskbrid.protocol.errors import NotSupported

_NEED_EXTENSION = (
    *(ports.Windows, ports.WindowStates, ports.WindowPlacement, ports.Surfaces),
    *(ports.Workspaces, ports.Visibility, ports.KeyboardLayouts, "input.mouse.position"),
)
_BIND_SECONDS = 0.15
# Its keys would make the detour through IBus, and their modifiers would overtake them.
_NO_UINPUT = "On GNOME, uinput cannot type exactly. Start the daemon without DESKBRID_INPUT."


def attach(session: Session, observer: Observer, options: Options) -> Desktop:
    def start_over(*_: object) -> None:
        """The daemon attaches again, to whatever there is then."""
        threading.Thread(target=observer.lost, name="gnome", daemon=True).start()

    cleanup = contextlib.ExitStack()
    with contextlib.ExitStack() as on_failure:
        on_failure.push(cleanup)
        wayland = Wayland(connect_unix(session.socket_path), session.name)
        cleanup.callback(wayland.close)
        wayland.catch_up()
        seat = Seat(wayland, Xwayland(session.variables["DISPLAY"]))
        wayland.catch_up()
        had_devices = not (KEYBOARD | POINTER) & ~seat.proxy.value("capabilities", 0)
        wayland.listen("wayland", observer.lost)
        bus = Connection(session.variables["DBUS_SESSION_BUS_ADDRESS"], SHELL, start_over)
        cleanup.callback(bus.close)

        version = object_of(bus, SHELL.name).get("ShellVersion")
        desktop = Desktop("gnome", version, "wayland", session.variables, cleanup.close)
        desktop.details["display"] = session.name
        desktop.add(monitors := DisplayConfig(bus, observer))
        desktop.add(idle := IdleMonitor(bus, observer, options.idle_seconds))
        desktop.add(ScreenShield(bus))

        extension = Extension(bus)
        extension.remote.listen("Ready", start_over)
        devices: Devices
        primary: Primary | str
        try:
            bell = cleanup.enter_context(extension.attach())
        except NotSupported as error:
            why = primary = error.message
            desktop.gaps.update(dict.fromkeys(_NEED_EXTENSION, why))
            desktop.add(PortalCapture(bus, monitors, why))
            devices = RemoteDevices(bus, session.pid, idle, why)
            seat.focus = lambda: Focus(None, is_xwayland=False)
        else:
            cleanup.callback(bell.shutdown, socket.SHUT_RDWR)
            desktop.add(windows := ShellWindows(extension, bell, wayland, monitors, observer))
            desktop.add(ShellCapture(extension, monitors))
            devices, primary = ShellDevices(extension), Primary(extension)
            seat.focus = windows.focused_app
            if not had_devices:
                # Apps listen for a kind of input only once they have heard of such a device.
                time.sleep(_BIND_SECONDS)
                quiet.let_app_settle(seat.focus().pid)
        desktop.add(devices)
        desktop.add(ShellKeyboard(devices, wayland, seat))
        if options.prefers_uinput:
            desktop.gaps.update(dict.fromkeys((ports.Keyboard, ports.Pointer), _NO_UINPUT))
        desktop.add(clipboard := MutterClipboard(bus, observer, primary))
        cleanup.callback(clipboard.copies.stop)
        clipboard.copies.start()
        add_raw_input(cleanup, session, observer, options)
        on_failure.pop_all()
    return desktop
