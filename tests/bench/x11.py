"""Xvfb at 1920x1080 with openbox and 17 windows."""

import contextlib
import itertools
import os
import subprocess
from unittest import mock

import psutil
import Xlib.display
from PIL import Image
from Xlib import X

from tests.bench import scenes
from tests.bench.timing import tool
from tests.rigs.apps import Apps
from tests.rigs.daemon import Daemon
from tests.rigs.x11 import X11Desktop

_WINDOWS = 17


def rows(report):
    with X11Desktop(size="1920x1080") as desktop, Daemon(desktop) as daemon:
        client = daemon.client()
        scenes.open_terminals(desktop, client, _WINDOWS - 1, "xterm", "-e")
        with Apps(desktop, client) as apps:
            app = apps.gtk()
            memory = psutil.Process(daemon.process.pid).memory_info().rss / 1e6
            report.at_most("Memory at rest, attached", memory, 24, "MB")
            _windows_and_pointer(report, desktop, client)
            _typing(report, desktop, client, app)
            _clipboard(report, desktop, client)
            _screenshots(report, desktop, client)


def _windows_and_pointer(report, desktop, client):
    wmctrl, xs = tool(desktop, "wmctrl", "-lGpx"), itertools.cycle((1915, 1916))
    moves = itertools.cycle([tool(desktop, "xdotool", "mousemove", x, 1075) for x in (1915, 1916)])

    def our_list():
        assert len(client.windows_list()) == _WINDOWS

    def their_list():
        assert wmctrl().count(b"\n") == _WINDOWS

    def our_move():
        assert client.input_mouse("move", x := next(xs), 1075) == {"x": x, "y": 1075}

    report("List 17 windows", "wmctrl -lGpx", ours=our_list, peer=their_list, target=20, runs=200)
    report(
        "Move the pointer",
        "xdotool",
        ours=our_move,
        peer=lambda: next(moves)(),
        target=10,
        runs=200,
    )


def _typing(report, desktop, client, app):
    for name, length, target, options in (
        ("Type 200 characters", 200, 6, {}),
        ("Enter 10,000 characters by paste", 10000, 100, {"method": "paste"}),
    ):
        text = scenes.prose(length)
        peer = tool(desktop, "xdotool", "type", text)
        scenes.typing(report, client, app, name, "xdotool type", peer, text, target, **options)


def _clipboard(report, desktop, client):
    xclip = ("xclip", "-selection", "clipboard")
    read = tool(desktop, *xclip, "-o")

    def paste():
        with contextlib.suppress(subprocess.CalledProcessError):
            return read()

    def copy(data):
        tool(desktop, *xclip, input=data, capture=False)()

    scenes.clipboard(report, client, "xclip", copy, paste, target=10)


def _screenshots(report, desktop, client):
    with mock.patch.dict(os.environ, desktop.env):
        display = Xlib.display.Display()
    root, scrot = display.screen().root, tool(desktop, "scrot", "-o", desktop.folder / "peer.png")

    def painter(width, height):
        window = root.create_window(
            1912, 0, width, height, 0, X.CopyFromParent, override_redirect=True
        )
        window.map()

        def paint(color):
            window.configure(stack_mode=X.Above)
            window.change_attributes(background_pixel=color)
            window.clear_area()
            display.sync()

        return paint

    # A line down the whole screen leaves no row of pixels as it was.
    every_row, a_corner = painter(2, 1080), painter(8, 20)
    shared = report, desktop, client
    scenes.png(*shared, "PNG, every row changed", "scrot", scrot, every_row, 5, 1.25)
    scenes.png(*shared, "PNG, little changed", "scrot", scrot, a_corner, 20, None)
    wallpaper = root.create_pixmap(*desktop.size, 24)
    photograph = Image.open(scenes.PHOTOGRAPH).convert("RGB").resize(desktop.size)
    wallpaper.put_pil_image(root.create_gc(), 0, 0, photograph)
    root.change_attributes(background_pixmap=wallpaper)
    root.clear_area()
    client.workspaces_switch(1)
    scenes.png(*shared, "PNG of a photograph", "scrot", scrot, every_row, 2, 1.5)
    display.close()
