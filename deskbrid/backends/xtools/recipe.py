"""Puts a degraded X11 desktop together from whichever tools are installed."""

import contextlib
import shutil
from collections.abc import Mapping

from deskbrid.backends.desktop import Desktop
from deskbrid.backends.ports import Port, WindowPlacement, WindowStates
from deskbrid.backends.x11.address import Address
from deskbrid.backends.xtools.input import XdotoolKeyboard, XdotoolPointer
from deskbrid.backends.xtools.tools import Tools
from deskbrid.backends.xtools.windows import WmctrlWindows, XpropWindows
from deskbrid.protocol.errors import BackendError, NotSupported


def attach(address: Address, environment: Mapping[str, str], why: str) -> Desktop:
    """`why` says what kept python-xlib from serving, and how to mend that."""
    if not all(map(shutil.which, ("wmctrl", "xdotool"))):
        raise NotSupported(why)
    tools = Tools(environment)
    try:
        tools.run("xdotool", "getmouselocation")
    except BackendError:
        raise NotSupported(why) from None

    def is_alive() -> bool:
        with contextlib.suppress(NotSupported), address.connect():
            return True
        return False

    desktop = Desktop("x11", "", "x11", environment, close=lambda: None, is_alive=is_alive)
    desktop.details["display"] = address.name
    desktop.add((XpropWindows if shutil.which("xprop") else WmctrlWindows)(tools, why))
    desktop.add(XdotoolKeyboard(tools, why))
    desktop.add(XdotoolPointer(tools, why))
    for port in set(Port.__subclasses__()) - desktop.parts.keys():
        or_xprop = port in (WindowStates, WindowPlacement)
        desktop.gaps[port] = f"{why} Or install xprop: apt install x11-utils" if or_xprop else why
    return desktop
