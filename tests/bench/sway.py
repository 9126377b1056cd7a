"""Headless Sway at 1920x1080 with 17 windows, and then with 300."""

import contextlib
import itertools
import json
import subprocess
import time

import psutil

from tests.bench import scenes
from tests.bench.timing import tool
from tests.rigs.apps import Apps
from tests.rigs.daemon import Daemon
from tests.rigs.poll import becomes, until
from tests.rigs.wayland import SwayDesktop

_WINDOWS, _MANY_WINDOWS, _A_WORKSPACE = 17, 300, 30


def rows(report):
    with SwayDesktop(size="1920x1080") as desktop, Daemon(desktop) as daemon:
        client = daemon.client()
        scenes.open_terminals(desktop, client, _WINDOWS - 1, "foot", "--")
        with Apps(desktop, client) as apps:
            app = apps.gtk()
            client.windows_move_resize(app.id, x=700, y=400, width=420, height=300)
            memory = psutil.Process(daemon.process.pid).memory_info().rss / 1e6
            report.at_most("Memory at rest, attached", memory, 24, "MB")
            _listing(report, desktop, client, _WINDOWS, target=5, runs=200)
            _changes(report, desktop, client, _WINDOWS)
            client.windows_focus(app.id)
            for length, target, runs in ((10, 2, 15), (200, 4, 6)):
                name, text = f"Type {length} characters", scenes.prose(length)
                wtype = tool(desktop, "wtype", text)
                scenes.typing(report, client, app, name, "wtype", wtype, text, target, runs)
            _long_text(report, desktop, client, apps)
            _clipboard(report, desktop, client)
            screenshot(report, desktop, client, apps, "PNG, every row changed", 3)
            _open_many(desktop, client, app)
            _listing(report, desktop, client, _MANY_WINDOWS, target=2, runs=20)
            _changes(report, desktop, client, _MANY_WINDOWS)


def _long_text(report, desktop, client, apps):
    """Into a terminal, since wtype outruns a GTK text view and has it disconnected."""
    terminal, text = apps.foot(), scenes.prose(2000)

    def until_it_has_it(send):
        def work():
            wanted = terminal.text() + text
            send()
            becomes(terminal.text, wanted)

        return work

    ours = until_it_has_it(lambda: client.input_keyboard("type", text=text))
    peer = until_it_has_it(tool(desktop, "wtype", text))
    report("Type 2,000 characters", "wtype", ours=ours, peer=peer, target=4, runs=3, peer_runs=1)
    apps.quit(terminal)


def _open_many(desktop, client, app):
    for count in range(len(client.windows_list()), _MANY_WINDOWS, _A_WORKSPACE):
        desktop.swaymsg(f"workspace {10 + count}; layout tabbed")
        for number in range(count, total := min(count + _A_WORKSPACE, _MANY_WINDOWS)):
            app.open_window(f"Window {number}")
        becomes(lambda: len(client.windows_list()), total)
    desktop.swaymsg("workspace 1")


def _listing(report, desktop, client, count, **options):
    swaymsg = tool(desktop, "swaymsg", "--raw", "-t", "get_tree")

    def ours():
        assert len(client.windows_list()) == count

    def theirs():
        assert json.loads(swaymsg())["nodes"]

    report(f"List {count} windows", "swaymsg -t get_tree", ours=ours, peer=theirs, **options)


def _changes(report, desktop, client, count):
    """The peer is handed Sway's own id, and does not look at what came of its command."""
    first, second = [each for each in client.windows_list() if each["app_id"] == "foot"][:2]

    def row(name, choices, ours, command):
        peers = [tool(desktop, "swaymsg", command(each)) for each in choices]
        turns = itertools.cycle(range(len(choices)))
        report(
            f"{name}, of {count} windows",
            "swaymsg",
            ours=lambda: ours(choices[next(turns)]),
            peer=lambda: peers[next(turns)](),
            # Sway paints the last change meanwhile.
            before=lambda: time.sleep(0.05),
            target=2,
            runs=10,
        )

    row(
        "Focus one",
        (first, second),
        lambda window: client.windows_focus(window["id"]),
        lambda window: f"[con_id={window['native_id']}] focus",
    )
    row(
        "Move one",
        (20, 0),
        lambda x: client.windows_move_resize(first["id"], x=x, y=0),
        lambda x: f"[con_id={first['native_id']}] move absolute position {x} 0",
    )
    row("Switch workspace", (2, 1), client.workspaces_switch, "workspace number {}".format)
    client.workspaces_switch(1)


def _clipboard(report, desktop, client):
    read = tool(desktop, "wl-paste", "-n")

    def paste():
        with contextlib.suppress(subprocess.CalledProcessError):
            return read()

    def copy(data):
        tool(desktop, "wl-copy", input=data, capture=False)()

    scenes.clipboard(report, client, "wl-copy and wl-paste", copy, paste, target=10)
    text = scenes.prose(10_000_000)

    def ours():
        client.clipboard_write(text)
        assert client.clipboard_read()["text"] == text

    def peer():
        copy(data := text.encode())
        while paste() != data:
            pass

    report("  10 MB", "wl-copy and wl-paste", ours=ours, peer=peer, target=2, runs=5)


def screenshot(report, desktop, client, apps, name, target):
    line, grim = apps.gtk(color="red"), tool(desktop, "grim", desktop.folder / "peer.png")
    client.windows_move_resize(line.id, x=desktop.size[0] - 120, y=-50, width=200, height=2300)
    pixel = tool(desktop, "grim", "-g", f"{desktop.size[0] - 20},500 1x1", "-t", "ppm", "-")

    def paint(color):
        line.set_color(f"#{color:06x}")
        until(lambda: pixel().endswith(color.to_bytes(3)))

    scenes.png(report, desktop, client, name, "grim", grim, paint, target, 1.5)
    apps.quit(line)
