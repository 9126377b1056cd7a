"""Puts a Wayland desktop together from the protocols that its compositor offers."""

import contextlib
import logging
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass

from deskbrid.backends import ports
from deskbrid.backends.desktop import Desktop, Observer, Options
from deskbrid.backends.sessions import Session, connect_unix
from deskbrid.backends.wayland.capture import WaylandCapture
from deskbrid.backends.wayland.clipboard import DataControl
from deskbrid.backends.wayland.connection import Connection
from deskbrid.backends.wayland.idle import IdleNotifications
from deskbrid.backends.wayland.keyboard import VirtualKeyboard
from deskbrid.backends.wayland.lock import LockerPrograms
from deskbrid.backends.wayland.output_settings import OutputManagement
from deskbrid.backends.wayland.outputs import WaylandMonitors
from deskbrid.backends.wayland.pointer import VirtualPointer
from deskbrid.backends.wayland.seat import Seat
from deskbrid.backends.wayland.seat_keymap import keymap_text
from deskbrid.backends.wayland.toplevels import ForeignToplevels
from deskbrid.backends.wayland.xwayland import Xwayland
from deskbrid.protocol.errors import NotSupported
from deskbrid.protocol.records import Point

log = logging.getLogger(__name__)

_NOT_ON_SEAT = "The compositor reads no input device."


@dataclass
class Assembly:
    """A desktop in the making, for a compositor's own recipe to add to."""

    desktop: Desktop
    monitors: WaylandMonitors
    seat: Seat
    #: Closed with the desktop.
    cleanup: contextlib.ExitStack


@contextlib.contextmanager
def assemble(
    name: str,
    session: Session,
    observer: Observer,
    options: Options,
    ask_position: Callable[[], Point] | None = None,
    make_keyboard: Callable[[Connection, Seat], ports.Keyboard] = VirtualKeyboard,
    *,
    make_monitors: Callable[[Connection, Observer], WaylandMonitors] = WaylandMonitors,
    brings_input: bool = False,
) -> Iterator[Assembly]:
    """The block runs with the shared parts in place and the listener at work.

    With `brings_input` it adds the keyboard and pointer itself, unless uinput is preferred.
    """
    cleanup = contextlib.ExitStack()
    with contextlib.ExitStack() as on_failure:
        on_failure.push(cleanup)
        wayland = Connection(connect_unix(session.socket_path), session.name)
        cleanup.callback(wayland.close)
        wayland.catch_up()
        desktop = Desktop(name, "", "wayland", session.variables, cleanup.close)
        desktop.details["display"] = session.name
        monitors = make_monitors(wayland, observer)
        seat = Seat(wayland, Xwayland(session.variables["DISPLAY"]))
        wayland.catch_up()
        desktop.add(monitors)
        desktop.gaps["monitor.set_primary"] = "Wayland has no primary monitor."
        add = desktop.try_to_add
        add([ports.MonitorSettings], lambda: OutputManagement(monitors))
        add([ports.Capture], lambda: WaylandCapture(monitors))
        add([ports.Clipboard], lambda: DataControl(wayland, seat, session.pid, observer))
        add(
            [ports.Idle],
            lambda: IdleNotifications(wayland, seat.proxy, observer, options.idle_seconds),
        )
        if not options.prefers_uinput:
            add([ports.Keyboard], lambda: make_keyboard(wayland, seat))
            add([ports.Pointer], lambda: VirtualPointer(monitors, seat, ask_position))
        wayland.catch_up()
        wayland.listen("wayland", observer.lost)
        if isinstance(clipboard := desktop.parts.get(ports.Clipboard), DataControl):
            cleanup.callback(clipboard.copies.stop)
            clipboard.copies.start()
        assembly = Assembly(desktop, monitors, seat, cleanup)
        lacking = {ports.Keyboard, ports.Pointer} - desktop.parts.keys()
        if brings_input and not options.prefers_uinput:
            lacking.clear()
        _add_devices(assembly, session, observer, options, lacking)
        yield assembly
        on_failure.pop_all()


def attach(session: Session, observer: Observer, options: Options) -> Desktop:
    """Any compositor that has no recipe of its own."""
    with assemble("wlroots", session, observer, options) as made:
        desktop = made.desktop
        desktop.add(LockerPrograms(made.monitors.wayland.socket.getpeername()))
        with made.monitors.wayland as wayland:
            desktop.try_to_add(
                [ports.Windows, ports.WindowStates],
                lambda: ForeignToplevels(made.monitors, made.seat.proxy, observer),
            )
            wayland.catch_up()
        if isinstance(windows := desktop.parts.get(ports.Windows), ForeignToplevels):
            made.seat.focus = lambda: windows.focused_app(made.seat.focus_by_xwayland())
        places = "This compositor does not let other programs see or set where windows are."
        desktop.gaps.update(dict.fromkeys((ports.WindowPlacement, ports.Visibility), places))
        desktop.gaps[ports.Workspaces] = "Only Sway and Hyprland have workspaces that we can use."
        desktop.gaps[ports.KeyboardLayouts] = "This compositor does not show its keyboard layouts."
        return desktop


def _add_devices(
    made: Assembly, session: Session, observer: Observer, options: Options, lacking: Set[type]
) -> None:
    """uinput and evdev reach the machine's own seat, so only a compositor on it may use them."""
    if not (lacking or options.raw_input_events):
        return
    import deskbrid.backends.uinput.recipe as uinput

    is_on_seat = session.uses_input_devices()
    for port in lacking:
        made.desktop.gaps[port] = (
            "" if is_on_seat else f"There is no virtual input protocol. {_NOT_ON_SEAT}"
        )
    if lacking and is_on_seat:
        uinput.add_input(made.desktop, lambda: keymap_text(made.monitors.wayland, made.seat.proxy))
    add_raw_input(made.cleanup, session, observer, options)


def add_raw_input(
    cleanup: contextlib.ExitStack, session: Session, observer: Observer, options: Options
) -> None:
    if options.raw_input_events:
        import deskbrid.backends.uinput.recipe as uinput

        try:
            if not session.uses_input_devices():
                raise NotSupported(_NOT_ON_SEAT)
            cleanup.callback(uinput.report_raw_input(observer))
        except NotSupported as error:
            log.warning("There will be no raw input events. %s", error.message)
