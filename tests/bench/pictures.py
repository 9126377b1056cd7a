"""Screenshots beside scrot and differences beside ImageMagick, on a photograph at 720p and 4K."""

import itertools
import os
from unittest import mock

import Xlib.display
from PIL import Image, ImageChops

from tests.bench import scenes
from tests.bench.timing import tool
from tests.rigs.daemon import Daemon
from tests.rigs.x11 import X11Desktop


def rows(report):
    for name, size, runs in (("720p", "1280x720", 15), ("4K", "3840x2160", 5)):
        with X11Desktop(size=size) as desktop, Daemon(desktop) as daemon:
            with mock.patch.dict(os.environ, desktop.env):
                display = Xlib.display.Display()
            change = _wallpapers(display, desktop.size)
            _screenshots(report, desktop, daemon.client(), name, change, runs)
            _differences(report, desktop, daemon.client(), name, change, runs)
            display.close()


def _wallpapers(display, size):
    """A callable that leaves hardly a pixel as it was."""
    root, pixmaps = display.screen().root, []
    photograph = Image.open(scenes.PHOTOGRAPH).convert("RGB").resize(size)
    for picture in (photograph, ImageChops.offset(photograph, 9)):
        pixmaps.append(root.create_pixmap(*size, 24))
        pixmaps[-1].put_pil_image(root.create_gc(), 0, 0, picture)
    turns = itertools.cycle(pixmaps)

    def change():
        root.change_attributes(background_pixmap=next(turns))
        root.clear_area()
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
