"""Headless KWin at 1920x1080 with 17 windows, and the large cases. It paints in software."""

from tests.bench import scenes, shells
from tests.bench.timing import tool
from tests.rigs.apps import Apps
from tests.rigs.daemon import Daemon
from tests.rigs.kde import KWIN, KdeDesktop
from tests.rigs.poll import until

_WINDOWS = 17


def rows(report):
    with KdeDesktop(size="1920x1080") as desktop, Daemon(desktop) as daemon:
        client = daemon.client()
        # KWin has no call that lists windows. The peer makes the cheapest one that it has.
        qdbus = tool(desktop, "/usr/lib/qt5/bin/qdbus", KWIN, "/KWin", f"{KWIN}.currentDesktop")
        shells.crowded_listing(report, desktop, client, "one qdbus call", qdbus)
        shells.large_copy(report, desktop, client)
        with Apps(desktop, client) as apps:
            shells.long_text(report, client, apps.xterm())
        with Apps(desktop, client) as apps:
            line = _fill_screen(desktop, client, apps)
            shells.listing(report, client, _WINDOWS, "one qdbus call", qdbus, 10)
            _screenshot(report, desktop, client, line, "PNG, every row changed")


def rows_at_4k(report):
    with KdeDesktop(size="3840x2160") as desktop, Daemon(desktop) as daemon:
        line = _fill_screen(desktop, client := daemon.client(), Apps(desktop, client))
        _screenshot(report, desktop, client, line, "PNG at 4K, every row changed")


def _fill_screen(desktop, client, apps):
    """Returns a window that has a part in every row."""
    scenes.open_terminals(desktop, client, _WINDOWS - 1, "xterm", "-e")
    line, (width, height) = apps.gtk(color="red"), desktop.size
    client.windows_move_resize(line.id, x=width - 120, y=-50, width=200, height=height + 120)
    return line


def _screenshot(report, desktop, client, line, name):
    def paint(color):
        line.set_color(f"#{color:06x}")
        until(
            lambda: (
                desktop.screen().getpixel((desktop.size[0] - 20, 500)) == tuple(color.to_bytes(3))
            )
        )

    peer = tool(desktop, "spectacle", "-b", "-n", "-f", "-o", desktop.folder / "peer.png")
    scenes.png(report, desktop, client, name, "Spectacle", peer, paint, 2, None)
