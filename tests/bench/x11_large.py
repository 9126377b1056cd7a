"""Xvfb with openbox: each action among 3 and 300 windows, and texts and copies of every size."""

import itertools
import subprocess

from tests.bench import scenes
from tests.bench.timing import tool
from tests.rigs.apps import Apps
from tests.rigs.daemon import Daemon
from tests.rigs.poll import until
from tests.rigs.sandbox import SYSTEM_PYTHON
from tests.rigs.x11 import X11Desktop

# Each line of input is a new first word for every title.
_CROWD = """
import sys, Xlib.display
display = Xlib.display.Display()
root, windows = display.screen().root, []
for n in range(int(sys.argv[1])):
    windows.append(window := root.create_window(n % 20 * 80, n // 20 * 60, 120, 40, 0, 0))
    window.set_wm_class("crowd", "Crowd")
    window.set_wm_name(f"Window {n}.")
    window.set_wm_normal_hints(flags=1)
    window.map()
display.sync()
for word in sys.stdin:
    for n, window in enumerate(windows):
        window.set_wm_name(f"{word.strip()} {n}.")
    display.sync()
    print(flush=True)
"""


def rows(report):
    for count in (3, 300):
        with X11Desktop(size="1920x1080") as desktop, Daemon(desktop) as daemon:
            _windows(report, desktop, daemon.client(), count)
    with X11Desktop(size="1920x1080") as desktop, Daemon(desktop) as daemon:
        client = daemon.client()
        _clipboard(report, desktop, client)
        with Apps(desktop, client) as apps:
            _input(report, desktop, client, apps.gtk())
            _long_text(report, desktop, client, apps.xterm())
    with X11Desktop(server="Xorg") as desktop, Daemon(desktop) as daemon:
        _monitors(report, desktop, daemon.client())


def _in_turn(*works):
    turns = itertools.cycle(works)
    return lambda: next(turns)()


def _there_and_back(report, desktop, name, ours, peer_words, values, runs=40):
    """Both sides draw on one cycle of values, so that each run changes something."""
    turns = itertools.cycle(values)
    peers = {value: tool(desktop, *peer_words(value)) for value in values}
    report(
        name,
        " ".join(peer_words(values[0])[:2]),
        ours=lambda: ours(next(turns)),
        peer=lambda: peers[next(turns)](),
        target=2,
        runs=runs,
    )


def _windows(report, desktop, client, count):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    crowd = desktop.start(SYSTEM_PYTHON, "-c", _CROWD, count, **pipes)
    until(lambda: len(client.windows_list(timeout_ms=30000)) == count, patience=60)
    ids = {window["native_id"]: window["id"] for window in client.windows_list()[:2]}
    first, wmctrl, rounds = next(iter(ids)), tool(desktop, "wmctrl", "-lGpx"), itertools.count()
    search = tool(desktop, "xdotool", "search", "--name", r"^Window 1\.")

    def our_list():
        assert len(client.windows_list()) == count

    def their_list():
        assert wmctrl().count(b"\n") == count

    def rename_all():
        crowd.stdin.write(b"%d\n" % next(rounds))
        crowd.stdin.flush()
        crowd.stdout.readline()

    lists = {"ours": our_list, "peer": their_list, "target": 2}
    report(f"List {count} windows", "wmctrl -lGpx", **lists, runs=20)
    report(
        "  find one by title",
        "xdotool search",
        ours=lambda: client.windows_get("Window 1."),
        peer=search,
        target=2,
        runs=20,
        peer_runs=2,
    )
    shared = report, desktop
    _there_and_back(
        *shared,
        "  focus one",
        lambda xid: client.windows_focus(ids[xid]),
        lambda xid: ("xdotool", "windowactivate", "--sync", xid),
        list(ids),
    )
    _there_and_back(
        *shared,
        "  move one",
        lambda x: client.windows_move_resize(ids[first], x=x, y=900),
        lambda x: ("xdotool", "windowmove", "--sync", first, x, 900),
        (100, 400),
    )
    workspaces, shown = itertools.cycle((1, 0)), tool(desktop, "xdotool", "get_desktop")

    def their_switch():
        tool(desktop, "wmctrl", "-s", number := next(workspaces))()
        while int(shown()) != number:
            pass

    report(
        "  switch the workspace",
        "wmctrl -s, xdotool",
        ours=lambda: client.workspaces_switch(next(workspaces)),
        peer=their_switch,
        target=2,
        runs=10,
    )
    report("  list them as all change title", "wmctrl -lGpx", **lists, before=rename_all, runs=10)


def _clipboard(report, desktop, client):
    text, xclip = scenes.prose(10_000_000), ("xclip", "-selection", "clipboard")
    data = text.encode()
    paste = tool(desktop, *xclip, "-o")

    def our_read():
        assert client.clipboard_read()["text"] == text

    def their_read():
        assert paste() == data

    def our_write():
        client.clipboard_write(text)
        their_read()

    def their_write():
        desktop.copy(data)
        their_read()

    report("Copy 10 MB to an app", "xclip", ours=our_write, peer=their_write, target=2, runs=5)
    desktop.copy(data)
    report("Read 10 MB from an app", "xclip -o", ours=our_read, peer=their_read, target=2, runs=5)


def _input(report, desktop, client, app):
    text = scenes.prose(10)
    peer = tool(desktop, "xdotool", "type", text)
    scenes.typing(report, client, app, "Type 10 characters", "xdotool type", peer, text, 2, 12)
    _there_and_back(
        report,
        desktop,
        "Press a key",
        lambda key: client.input_keyboard("key", key=key),
        lambda key: ("xdotool", "key", "--delay", 0, key),
        ("Left", "Right"),
    )
    middle = app.window["geometry"]["x"] + 100, app.window["geometry"]["y"] + 100
    report(
        "Click",
        "xdotool click",
        ours=lambda: client.input_mouse("click", *middle),
        peer=tool(desktop, "xdotool", "mousemove", *middle, "click", "--delay", 0, 1),
        target=2,
        runs=40,
    )


def _long_text(report, desktop, client, terminal):
    """A terminal, since a text view lays its paragraph out anew for each key."""
    text = scenes.prose(20_000)

    def until_it_has_arrived(send):
        def work():
            wanted = terminal.text() + text
            send()
            until(lambda: terminal.text() == wanted, patience=60)

        return work

    report(
        "Type 20,000 characters",
        "xdotool type --delay 0",
        ours=until_it_has_arrived(lambda: client.input_keyboard("type", text=text)),
        peer=until_it_has_arrived(tool(desktop, "xdotool", "type", "--delay", 0, text)),
        target=2,
        runs=3,
        peer_runs=1,
    )


def _monitors(report, desktop, client):
    xrandr = tool(desktop, "xrandr", "--current")
    report("List monitors", "xrandr", ours=client.monitor_list, peer=xrandr, target=2, runs=40)
    _there_and_back(
        report,
        desktop,
        "Set a resolution",
        lambda size: client.monitor_set_resolution("DUMMY0", *size),
        lambda size: ("xrandr", "--output", "DUMMY0", "--mode", "{}x{}".format(*size)),
        ((800, 600), (1024, 768)),
        runs=10,
    )
