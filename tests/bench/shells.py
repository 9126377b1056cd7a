"""The large cases that GNOME and KWin share. Neither has a tool that types."""

import time

from tests.bench import scenes
from tests.bench.timing import tool
from tests.rigs.poll import PATIENCE, until
from tests.rigs.sandbox import SYSTEM_PYTHON, end

MANY_WINDOWS = 300
# Tiny, or painting them in software would be all that is timed.
_CROWD = """
import sys, gi
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
for number in range(int(sys.argv[1])):
    Gtk.Window(title=f"Window {number}", decorated=False, default_width=8, default_height=8).show()
Gtk.main()
"""


def listing(report, client, count, peer_name, peer, target):
    def ours():
        assert len(client.windows_list()) == count

    runs = 200 if count < MANY_WINDOWS else 50
    report(f"List {count} windows", peer_name, ours=ours, peer=peer, target=target, runs=runs)


def crowded_listing(report, desktop, client, peer_name, peer):
    before = len(client.windows_list())
    crowd = desktop.start(SYSTEM_PYTHON, "-c", _CROWD, MANY_WINDOWS - before)

    def await_count(count):
        until(lambda: len(client.windows_list(timeout_ms=PATIENCE * 1000)) == count, 4 * PATIENCE)

    await_count(MANY_WINDOWS)
    listing(report, client, MANY_WINDOWS, peer_name, peer, 2)
    end(crowd)
    await_count(before)


def long_text(report, client, terminal):
    def seconds_a_character(length):
        text, before, started = scenes.prose(length), terminal.text(), time.perf_counter()
        client.input_keyboard("type", text=text)
        until(lambda: terminal.text() == before + text)
        return (time.perf_counter() - started) / length

    growth = seconds_a_character(20_000) / seconds_a_character(2000)
    report.at_most("Type 20,000 characters", growth, 1.5, "x the time a character of 2,000")


def large_copy(report, desktop, client):
    text, paste = scenes.prose(10_000_000), tool(desktop, "wl-paste", "-n")
    owner = desktop.copy(data := text.encode())

    def ours():
        assert client.clipboard_read()["text"] == text

    def theirs():
        assert paste() == data

    report("Read a 10 MB clipboard", "wl-paste", ours=ours, peer=theirs, target=2, runs=5)
    end(owner)
