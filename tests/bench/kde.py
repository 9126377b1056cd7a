"""Headless KWin at 1920x1080 with 17 windows. It paints in software."""

from tests.bench import scenes
from tests.bench.timing import tool
from tests.rigs.apps import Apps
from tests.rigs.daemon import Daemon
from tests.rigs.kde import KWIN, KdeDesktop
from tests.rigs.poll import until

_WINDOWS = 17


def rows(report):
    with KdeDesktop(size="1920x1080") as desktop, Daemon(desktop) as daemon:
        client = daemon.client()
        scenes.open_terminals(desktop, client, _WINDOWS - 1, "xterm", "-e")
        with Apps(desktop, client) as apps:
            line = apps.gtk(color="red")
            client.windows_move_resize(line.id, x=1800, y=-50, width=200, height=1200)
            _windows(report, desktop, client)
            _screenshot(report, desktop, client, line)


def _windows(report, desktop, client):
    """KWin has no call that lists windows. The peer makes the cheapest one that it has."""
    qdbus = tool(desktop, "/usr/lib/qt5/bin/qdbus", KWIN, "/KWin", f"{KWIN}.currentDesktop")

    def ours():
        assert len(client.windows_list()) == _WINDOWS

    report("List 17 windows", "one qdbus call", ours=ours, peer=qdbus, target=10, runs=200)


def _screenshot(report, desktop, client, line):
    def paint(color):
        line.set_color(f"#{color:06x}")
        until(lambda: desktop.screen().getpixel((1900, 500)) == tuple(color.to_bytes(3)))

    peer = tool(desktop, "spectacle", "-b", "-n", "-f", "-o", desktop.folder / "peer.png")
    scenes.png(report, desktop, client, "PNG, every row changed", "Spectacle", peer, paint, 2, None)
