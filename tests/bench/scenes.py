"""The rows that every desktop is timed on. A desktop's module supplies the peers."""

import itertools
import os
from pathlib import Path

from PIL import Image

from tests.rigs.pictures import differing_box
from tests.rigs.poll import becomes, until

PROSE = (
    "The quick brown fox jumps over the lazy dog, while 12 wizards (and Zoe) box; "
    "pack my bag with five dozen liquor jugs! "
)
PHOTOGRAPH = Path("/usr/share/backgrounds/picosdeeuropa_by_Aitzol_Berasategi.jpg")


def prose(length):
    return (PROSE * (length // len(PROSE) + 1))[:length]


def open_terminals(desktop, client, count, *terminal):
    """A grid of terminals full of text."""
    for number in range(count):
        listing = f"ls -l /usr/bin | tail -n +{number * 40 + 1} | head -40; exec cat"
        desktop.start(*terminal, "sh", "-c", listing)
    until(lambda: len(client.windows_list()) == count)
    width, height = desktop.size[0] // 4, desktop.size[1] // 4
    for number, window in enumerate(client.windows_list()):
        x, y = number % 4 * width, number // 4 % 4 * height
        client.windows_move_resize(window["id"], x=x, y=y, width=width - 10, height=height - 10)


def typing(report, client, app, name, peer_name, peer, text, target, runs=6, **options):
    def until_the_app_has_it(send):
        def work():
            send()
            app.wait_for_length(len(text))
            assert app.text() == text

        return work

    report(
        name,
        peer_name,
        ours=until_the_app_has_it(lambda: client.input_keyboard("type", text=text, **options)),
        peer=until_the_app_has_it(peer),
        before=app.clear,
        target=target,
        runs=runs,
        peer_runs=3 if len(text) < 1000 else 1,
    )


def png(report, desktop, client, name, peer_name, peer, change, target, most_bytes, runs=15):
    """`peer` writes peer.png in the desktop's folder. `change` alters the screen."""
    ours, colors = desktop.folder / "ours.png", itertools.cycle((0xFF0000, 0x00FF00))

    def shoot():
        return client.screenshot(output=ours, overwrite=True)

    def before():
        change(next(colors))

    report(name, peer_name, ours=shoot, peer=peer, before=before, target=target, runs=runs)
    # KWin blends its windows' corners anew for each picture, and they take dozens to settle.
    becomes(lambda: differing_box(Image.open(shoot()["path"]), desktop.screen()), None, 180)
    if most_bytes:
        growth = os.path.getsize(ours) / os.path.getsize(desktop.folder / "peer.png")
        report.at_most("  its size", growth, most_bytes, f"x {peer_name}'s")


def clipboard(report, client, peer_name, copy, paste, target):
    text = prose(200)

    def ours():
        client.clipboard_write(text)
        assert client.clipboard_read()["text"] == text

    def peer():
        copy(text.encode())
        while paste() != text.encode():
            pass

    report("Clipboard write and read", peer_name, ours=ours, peer=peer, target=target, runs=100)
