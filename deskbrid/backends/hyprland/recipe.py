"""Puts Hyprland together."""

from functools import partial

from deskbrid.backends.desktop import Desktop, Observer, Options
from deskbrid.backends.follower import Follower
from deskbrid.backends.hyprland.ipc import Ipc
from deskbrid.backends.hyprland.keyboard import HyprlandKeyboard
from deskbrid.backends.hyprland.layouts import HyprlandLayouts
from deskbrid.backends.hyprland.lock import HyprlandLock
from deskbrid.backends.hyprland.windows import HyprlandWindows
from deskbrid.backends.ports import Clipboard, MonitorSettings
from deskbrid.backends.sessions import Session, connect_unix
from deskbrid.backends.wayland.clipboard import DataControl
from deskbrid.backends.wayland.output_settings import OutputManagement
from deskbrid.backends.wayland.recipe import assemble
from deskbrid.environments import runtime_folder
from deskbrid.protocol.records import Point


def attach(session: Session, observer: Observer, options: Options) -> Desktop:
    folder = f"{runtime_folder()}/hypr/{session.variables['HYPRLAND_INSTANCE_SIGNATURE']}"
    ipc = Ipc(folder)

    def ask_position() -> Point:
        (place,) = ipc.ask("cursorpos")
        return {"x": place["x"], "y": place["y"]}

    def repaint() -> None:
        """The flag r refreshes every monitor."""
        ipc.request("r/version")

    keyboard = partial(HyprlandKeyboard, ipc)
    with assemble("hyprland", session, observer, options, ask_position, keyboard) as made:
        desktop = made.desktop
        desktop.version = ipc.ask("version")[0].get("version", "")
        desktop.add(windows := HyprlandWindows(ipc))
        desktop.add(HyprlandLayouts(ipc))
        desktop.add(HyprlandLock(ipc))
        if isinstance(settings := desktop.parts.get(MonitorSettings), OutputManagement):
            settings.repaint = repaint
        if isinstance(clipboard := desktop.parts.get(Clipboard), DataControl):
            clipboard.hears_of_emptying = False
        made.seat.focus = windows.focused_app
        events = connect_unix(f"{folder}/.socket2.sock")
        made.cleanup.callback(Follower(events, windows, windows, observer).close)
        return desktop
