"""Screenshots beside scrot and differences beside ImageMagick, on a photograph at 720p and 4K."""

import itertools
import os
from unittest import mock

import Xlib.display
from PIL import Image

from tests.bench import scenes
from tests.bench.timing import tool
from tests.rigs.daemon import Daemon
from tests.rigs.x11 import X11Desktop

_MOST_CHANGES = 200


def rows(report):
    for name, size, runs in (("720p", "1280x720", 15), ("4K", "3840x2160", 5)):
        with X11Desktop(size=size) as desktop, Daemon(desktop) as daemon:
            with mock.patch.dict(os.environ, desktop.env):
                display = Xlib.display.Display()
            change = _wallpaper(display, desktop.size)
            _screenshots(report, desktop, daemon.client(), name, change, runs)
            _differences(report, desktop, daemon.client(), name, change, runs)
            display.close()


def _wallpaper(display, size):
    """A callable that slides it, which leaves hardly a pixel as it was."""
    root, wider = display.screen().root, (size[0] + _MOST_CHANGES, size[1])
    pixmap, pen, offsets = root.create_pixmap(*wider, 24), root.create_gc(), itertools.count()
    pixmap.put_pil_image(pen, 0, 0, Image.open(scenes.PHOTOGRAPH).convert("RGB").resize(wider))

    def change():
        root.copy_area(pen, pixmap, next(offsets), 0, *size, 0, 0)
        display.sync()

    return change


def _screenshots(report, desktop, client, name, change, runs):
    def row(kind, suffix, width, *options):
        def ours():
            path = desktop.folder / f"ours.{suffix}"
            client.screenshot(output=path, overwrite=True, max_size=width)
            assert Image.open(path).width == width

        peer = tool(desktop, "scrot", "-o", *options, desktop.folder / f"peer.{suffix}")
        label = " ".join(("scrot", *options))
        report(f"{kind} at {name}", label, ours=ours, peer=peer, before=change, target=2, runs=runs)

    for kind, suffix, *options in (("PNG", "png"), ("JPEG", "jpg", "-q", "85")):
        row(kind, suffix, desktop.size[0], *options)
        # scrot cannot shrink without writing the whole picture too.
        row("  shrunk to 1024", suffix, 1024, *options, "-t", "1024x576")


def _differences(report, desktop, client, name, change, runs):
    paths, counts = [desktop.folder / "before.png", desktop.folder / "after.png"], set()
    for path in paths:
        change()
        client.screenshot(output=path)
    command = "compare", "-precision", "9", "-metric", "AE", *paths, "null:"
    report(
        f"Diff at {name}",
        "compare",
        ours=lambda: counts.add(client.screenshot_diff(*paths)["changed_pixels"]),
        peer=lambda: counts.add(int(desktop.run(*command, check=False).stderr)),
        target=2,
        runs=runs,
    )
    assert len(counts) == 1 and counts != {0}
