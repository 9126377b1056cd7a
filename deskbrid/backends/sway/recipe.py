"""Puts Sway together."""

import contextlib

from deskbrid.backends import i3ipc
from deskbrid.backends.desktop import Desktop, Observer, Options
from deskbrid.backends.follower import Follower
from deskbrid.backends.sessions import Session
from deskbrid.backends.sway.layouts import SwayLayouts
from deskbrid.backends.sway.windows import NO_MAXIMIZE, SwayWindows
from deskbrid.backends.wayland.recipe import assemble


def attach(session: Session, observer: Observer, options: Options) -> Desktop:
    with assemble("sway", session, observer, options) as made:
        desktop, path = made.desktop, session.variables["SWAYSOCK"]
        ipc = made.cleanup.enter_context(contextlib.closing(i3ipc.Ipc(path)))
        desktop.version = ipc.ask(i3ipc.GET_VERSION)["human_readable"]
        desktop.add(windows := SwayWindows(ipc))
        desktop.add(SwayLayouts(ipc))
        desktop.gaps["windows.maximize"] = NO_MAXIMIZE
        made.seat.focus = windows.focused_app
        events = i3ipc.Ipc(path).subscribe("window", "workspace")
        made.cleanup.callback(Follower(events, windows, windows, observer).close)
        return desktop
