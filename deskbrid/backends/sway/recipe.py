"""Puts Sway together."""

import contextlib
from functools import partial

from deskbrid.backends import i3ipc
from deskbrid.backends.desktop import Desktop, Observer, Options
from deskbrid.backends.follower import Follower
from deskbrid.backends.sessions import Session
from deskbrid.backends.sway.layouts import SwayLayouts
from deskbrid.backends.sway.windows import NO_MAXIMIZE, SwayWindows
from deskbrid.backends.wayland.lock import LockerPrograms
from deskbrid.backends.wayland.recipe import assemble
from deskbrid.protocol.errors import BackendError
from deskbrid.protocol.phrases import quote


def attach(session: Session, observer: Observer, options: Options) -> Desktop:
    with assemble("sway", session, observer, options) as made:
        desktop, path = made.desktop, session.variables["SWAYSOCK"]
        ipc = made.cleanup.enter_context(contextlib.closing(i3ipc.Ipc(path)))
        desktop.version = ipc.ask(i3ipc.GET_VERSION)["human_readable"]
        desktop.add(windows := SwayWindows(ipc, made.seat))
        desktop.add(layouts := SwayLayouts(ipc))
        desktop.add(LockerPrograms(made.monitors.wayland.socket.getpeername()))
        desktop.gaps["windows.maximize"] = NO_MAXIMIZE
        made.seat.focus = windows.focused_app
        made.seat.has_replaced_keymap = layouts.has_replaced_our_keymap
        made.seat.check_keys_get_through = partial(_refuse_in_binding_mode, ipc)
        # Unlike real motion, this does not make the focus follow the pointer.
        made.seat.return_pointer_to_apps = partial(ipc.command, "seat - cursor move 0 0")
        events = i3ipc.Ipc(path).subscribe("window", "workspace")
        made.cleanup.callback(Follower(events, windows, windows, observer).close)
        return desktop


def _refuse_in_binding_mode(ipc: i3ipc.Ipc) -> None:
    if (mode := ipc.ask(i3ipc.GET_BINDING_STATE)["name"]) != "default":
        raise BackendError(
            f"Sway is in the mode {quote(mode)}, whose bindings would take the keys, so nothing "
            "was sent. Leave it first."
        )
