"""Headless GNOME Shell at 1920x1080 with 17 windows, and the large cases."""

import os
from urllib.parse import unquote

import psutil
from jeepney import MatchRule

from tests.bench import scenes, shells
from tests.bench.timing import tool
from tests.rigs.apps import Apps
from tests.rigs.daemon import Daemon
from tests.rigs.gnome import SHELL, GnomeDesktop
from tests.rigs.poll import PATIENCE, until

_WINDOWS = 17
# The Shell lists windows only for the portal, so the peer asks an extension too, as scripts do.
_LIST = """global.display.list_all_windows().map(w => {
    const {x, y, width, height} = w.get_frame_rect();
    return [w.get_id(), w.title, w.wm_class, w.get_pid(), x, y, width, height];
})"""
_PORTAL = "org.freedesktop.portal"


def rows(report):
    with GnomeDesktop(size="1920x1080") as desktop, Daemon(desktop) as daemon:
        client = daemon.client()
        with Apps(desktop, client) as apps:
            line = _fill_screen(desktop, client, apps)
            memory = psutil.Process(daemon.process.pid).memory_info().rss / 1e6
            report.at_most("Memory at rest, attached", memory, 24, "MB")
            shells.listing(report, client, _WINDOWS, "gdbus call", _gdbus(desktop, _WINDOWS), 10)
            _screenshot(report, desktop, client, line, "PNG, every row changed")
    with GnomeDesktop() as desktop, Daemon(desktop) as daemon:
        client, gdbus = daemon.client(), _gdbus(desktop, shells.MANY_WINDOWS)
        shells.crowded_listing(report, desktop, client, "gdbus call", gdbus)
        shells.large_copy(report, desktop, client)
        shells.long_text(report, client, Apps(desktop, client).foot())


def rows_at_4k(report):
    with GnomeDesktop(size="3840x2160") as desktop, Daemon(desktop) as daemon:
        line = _fill_screen(desktop, client := daemon.client(), Apps(desktop, client))
        _screenshot(report, desktop, client, line, "PNG at 4K, every row changed", runs=3)


def _fill_screen(desktop, client, apps):
    """Returns a window that has a part in every row."""
    scenes.open_terminals(desktop, client, _WINDOWS - 1, "foot", "--")
    line, (width, height) = apps.gtk(color="red"), desktop.size
    client.windows_move_resize(line.id, x=width - 200, y=0, width=200, height=height)
    return line


def _gdbus(desktop, count):
    call = ("gdbus", "call", "-e", "-d", SHELL, "-o", "/test/Person", "-m", "test.Person.Run")
    gdbus = tool(desktop, *call, _LIST.replace("\n", ""))

    def theirs():
        assert gdbus().count(b"],[") >= count - 1

    return theirs


def _screenshot(report, desktop, client, line, name, runs=15):
    desktop.start_portal()("yes")
    answered = MatchRule(type="signal", interface=f"{_PORTAL}.Request", member="Response")

    def portal():
        """From a connection that is open already, so that the peer pays for no process."""
        with desktop.bus.connection.filter(answered) as answers:
            screenshot = (
                f"{_PORTAL}.Desktop",
                "/org/freedesktop/portal/desktop",
                f"{_PORTAL}.Screenshot",
            )
            desktop.bus.call(*screenshot, "Screenshot", "sa{sv}", "", {})
            answer = desktop.bus.connection.recv_until_filtered(answers, timeout=PATIENCE)
        path = unquote(answer.body[1]["uri"][1].removeprefix("file://"))
        os.replace(path, desktop.folder / "peer.png")

    def paint(color):
        """This also waits for the portal's flash to fade."""
        line.set_color(f"#{color:06x}")
        until(
            lambda: (
                desktop.screen().getpixel((desktop.size[0] - 20, 500)) == tuple(color.to_bytes(3))
            )
        )

    scenes.png(report, desktop, client, name, "the portal", portal, paint, 2, 1.5, runs)
