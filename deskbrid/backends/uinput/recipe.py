"""Adds the kernel's input to a compositor, or makes a desktop of the console."""

import contextlib
import logging
import os
from collections.abc import Callable

from deskbrid.backends import ports
from deskbrid.backends.desktop import Desktop, Observer, Options
from deskbrid.backends.uinput.compositor import Compositor
from deskbrid.backends.uinput.console import Console
from deskbrid.backends.uinput.device import new_keyboard, new_pointer
from deskbrid.backends.uinput.keyboard import KernelKeyboard
from deskbrid.backends.uinput.outlet import Outlet, Reader
from deskbrid.backends.uinput.pointer import KernelPointer
from deskbrid.backends.uinput.raw_input import RawInput
from deskbrid.backends.uinput.ydotool import find_ydotool
from deskbrid.keyboard import xkb
from deskbrid.protocol.errors import DeskbridError, NotSupported

log = logging.getLogger(__name__)


def add_input(desktop: Desktop, keymap_text: Callable[[], str | None]) -> None:
    """Supply whichever of the keyboard and the pointer a compositor has no protocol for.

    The devices are made now, so that the compositor has picked them up by their first use.
    """
    compositor = Compositor(desktop, keymap_text)
    for port, build in ((ports.Keyboard, _keyboard), (ports.Pointer, _pointer)):
        if port not in desktop.parts:
            try:
                desktop.add(build(desktop, compositor))
                desktop.gaps.pop(port, None)
            except DeskbridError as error:
                desktop.gaps[port] = error.message


def attach_console(observer: Observer, options: Options) -> Desktop:
    """Raises NotSupported, with the remedy, if there is no way to type."""
    desktop = Desktop("console", os.uname().release, "tty", {}, lambda: None)
    console = Console()
    console.keymap()
    desktop.add(_keyboard(desktop, console))
    if options.raw_input_events:
        try:
            _close_with(desktop, report_raw_input(observer))
        except NotSupported as error:
            log.warning("There will be no raw input events. %s", error.message)
    return desktop


def report_raw_input(observer: Observer) -> Callable[[], None]:
    """Report physical keys and buttons, until the result is called."""
    return RawInput(observer).stop


def _keyboard(desktop: Desktop, reader: Reader) -> ports.Port:
    xkb.library()
    keyboard = KernelKeyboard(_keyboard_outlet(), reader)
    _close_with(desktop, keyboard.close)
    return keyboard


def _keyboard_outlet() -> Outlet:
    try:
        return new_keyboard()
    except NotSupported as error:
        if ydotool := find_ydotool():
            return ydotool
        raise NotSupported(
            f"No ydotoold of version 1 or later is listening. {error.message}"
        ) from None


def _pointer(desktop: Desktop, reader: Reader) -> ports.Port:
    monitors = desktop.part(ports.Monitors)
    try:
        device = new_pointer()
    except NotSupported as error:
        if not find_ydotool():
            raise
        raise NotSupported(
            f"ydotoold's pointer is relative and accelerated, so clicks would miss. {error.message}"
        ) from None
    _close_with(desktop, device.close)
    return KernelPointer(device, reader, monitors)


def _close_with(desktop: Desktop, close: Callable[[], None]) -> None:
    both = contextlib.ExitStack()
    both.callback(desktop.close)
    both.callback(close)
    desktop.close = both.close
