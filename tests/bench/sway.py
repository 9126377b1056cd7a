"""Headless Sway at 1920x1080 with 17 windows."""

import contextlib
import json
import subprocess

import psutil

from tests.bench import scenes
from tests.bench.timing import tool
from tests.rigs.apps import Apps
from tests.rigs.daemon import Daemon
from tests.rigs.poll import until
from tests.rigs.wayland import SwayDesktop

_WINDOWS = 17


def rows(report):
    with SwayDesktop(size="1920x1080") as desktop, Daemon(desktop) as daemon:
        client = daemon.client()
        scenes.open_terminals(desktop, client, _WINDOWS - 1, "foot", "--")
        with Apps(desktop, client) as apps:
            app = apps.gtk()
            client.windows_move_resize(app.id, x=700, y=400, width=420, height=300)
            memory = psutil.Process(daemon.process.pid).memory_info().rss / 1e6
            report.at_most("Memory at rest, attached", memory, 24, "MB")
            _windows(report, desktop, client)
            text = scenes.prose(200)
            wtype = tool(desktop, "wtype", text)
            scenes.typing(report, client, app, "Type 200 characters", "wtype", wtype, text, 4)
            _clipboard(report, desktop, client)
            _screenshot(report, desktop, client, apps)


def _windows(report, desktop, client):
    swaymsg = tool(desktop, "swaymsg", "--raw", "-t", "get_tree")

    def ours():
        assert len(client.windows_list()) == _WINDOWS

    def theirs():
        assert json.loads(swaymsg())["nodes"]

    report("List 17 windows", "swaymsg -t get_tree", ours=ours, peer=theirs, target=5, runs=200)


def _clipboard(report, desktop, client):
    read = tool(desktop, "wl-paste", "-n")

    def paste():
        with contextlib.suppress(subprocess.CalledProcessError):
            return read()

    def copy(data):
        tool(desktop, "wl-copy", input=data, capture=False)()

    scenes.clipboard(report, client, "wl-copy and wl-paste", copy, paste, target=10)


def _screenshot(report, desktop, client, apps):
    line = apps.gtk(color="red")
    client.windows_move_resize(line.id, x=1800, y=-50, width=200, height=1200)

    def paint(color):
        line.set_color(f"#{color:06x}")
        until(lambda: desktop.screen().getpixel((1900, 500)) == tuple(color.to_bytes(3)))

    grim = tool(desktop, "grim", desktop.folder / "peer.png")
    scenes.png(report, desktop, client, "PNG, every row changed", "grim", grim, paint, 3, 1.5)
