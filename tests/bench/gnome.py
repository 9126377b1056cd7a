"""Headless GNOME Shell at 1920x1080 with 17 windows."""

import os
from urllib.parse import unquote

import psutil
from jeepney import MatchRule

from tests.bench import scenes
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
        scenes.open_terminals(desktop, client, _WINDOWS - 1, "foot", "--")
        with Apps(desktop, client) as apps:
            line = apps.gtk(color="red")
            client.windows_move_resize(line.id, x=1720, y=0, width=200, height=1080)
            memory = psutil.Process(daemon.process.pid).memory_info().rss / 1e6
            report.at_most("Memory at rest, attached", memory, 24, "MB")
            _windows(report, desktop, client)
            _screenshot(report, desktop, client, line)


def _windows(report, desktop, client):
    call = ("gdbus", "call", "-e", "-d", SHELL, "-o", "/test/Person", "-m", "test.Person.Run")
    gdbus = tool(desktop, *call, _LIST.replace("\n", ""))

    def ours():
        assert len(client.windows_list()) == _WINDOWS

    def theirs():
        assert gdbus().count(b'"foot"') >= _WINDOWS - 1

    report("List 17 windows", "gdbus call", ours=ours, peer=theirs, target=10, runs=200)


def _screenshot(report, desktop, client, line):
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
        until(lambda: desktop.screen().getpixel((1900, 500)) == tuple(color.to_bytes(3)))

    scenes.png(
        report, desktop, client, "PNG, every row changed", "the portal", portal, paint, 2, 1.5
    )
