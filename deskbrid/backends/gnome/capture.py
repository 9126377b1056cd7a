"""Screenshots, which GNOME gives only as PNG: through the extension, or else the portal."""

import contextlib
import io
import math
import os
import queue
import socket
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import unquote_to_bytes, urlsplit

from deskbrid import waiting
from deskbrid.backends.gnome.shell import Extension
from deskbrid.backends.ports import Capture, Frame, Monitors
from deskbrid.host.bus.connection import Connection
from deskbrid.host.bus.errors import Peer
from deskbrid.host.bus.remote import Heard, Remote, plain
from deskbrid.host.files import trying_to
from deskbrid.protocol.errors import BackendError, PermissionDenied, timed_out
from deskbrid.protocol.geometry import bounds, edges, overlap
from deskbrid.protocol.records import Rect

if TYPE_CHECKING:
    from PIL.Image import Image

_PATIENCE = 10
_MOST_STRIPS, _STRIP_PIXELS = 8, 100_000
# The first time, the portal asks the user.
_PORTAL_PATIENCE = 30
_PORTAL = Peer(
    "org.freedesktop.portal.Desktop",
    "The screenshot portal",
    "Run deskbrid setup, then log out and in again.",
)


def _decode(png: bytes) -> "Image":
    from PIL import PngImagePlugin

    return PngImagePlugin.PngImageFile(io.BytesIO(png))


def _frame(image: "Image") -> Frame:
    pixels = (image if image.mode == "RGBA" else image.convert("RGBA")).tobytes()
    return Frame(image.width, image.height, image.width * 4, "RGBX", memoryview(pixels))


class ShellCapture(Capture):
    mechanism = Extension.mechanism

    def __init__(self, extension: Extension, monitors: Monitors) -> None:
        self._extension, self._monitors = extension, monitors

    @contextlib.contextmanager
    def capture(self, region: Rect) -> Iterator[Frame]:
        from concurrent.futures import ThreadPoolExecutor

        areas, until = self._strips(region), waiting.deadline(_PATIENCE, at_least=0.1)
        with contextlib.ExitStack() as sockets:
            with contextlib.ExitStack() as sent:
                pairs = [socket.socketpair() for _ in areas]
                streams = [sockets.enter_context(ours) for ours, _ in pairs]
                theirs = [sent.enter_context(each).fileno() for _, each in pairs]
                call = self._extension.remote.begin("Capture", "aha(iiii)", theirs, areas)
            with ThreadPoolExecutor(len(areas), "capture") as pool:
                strips = list(pool.map(partial(_receive, until), streams))
        self._extension.answer(call)
        if not (strips[0] and all(strips)):
            raise BackendError("GNOME Shell gave no picture. Try again.")
        pixels = memoryview(b"".join(strip.pixels for strip in strips if strip))
        yield replace(strips[0], height=len(pixels) // strips[0].stride, pixels=pixels)

    def _strips(self, region: Rect) -> list[tuple[int, int, int, int]]:
        """Compression is most of the Shell's work, and it gives each picture a thread."""
        count = min(
            len(os.sched_getaffinity(0)),
            _MOST_STRIPS,
            region["width"] * region["height"] // _STRIP_PIXELS,
        )
        step = region["height"]
        if count > 1:
            shown = [each for each in self._monitors.monitors() if overlap(each, region)]
            # Each strip gets the highest scale that it touches, and must end on a whole pixel.
            scale = max((each["scale"] for each in shown), default=1.0)
            is_spanned = any(
                each["scale"] == scale and (overlap(each, region) or each)["height"] == step
                for each in shown
            )
            if is_spanned and scale.is_integer():
                step = math.ceil(step / count)
        _, top, _, bottom = edges(region)
        return [
            (region["x"], y, region["width"], min(step, bottom - y))
            for y in range(top, bottom, step)
        ]


def _receive(until: float, stream: socket.socket) -> Frame | None:
    stream.settimeout(waiting.remaining(until) or 0.001)
    try:
        png = b"".join(iter(lambda: stream.recv(1 << 18), b""))
    except TimeoutError:
        raise timed_out("GNOME Shell did not take the screenshot in time.") from None
    return _frame(_decode(png)) if png else None


class PortalCapture(Capture):
    mechanism = "the screenshot portal"

    def __init__(self, bus: Connection, monitors: Monitors, why: str) -> None:
        self._monitors = monitors
        self._portal = Remote(
            bus, _PORTAL, "/org/freedesktop/portal/desktop", "org.freedesktop.portal.Screenshot"
        )
        self.degraded = f"The portal asks the user once, and flashes the screen each time. {why}"

    @contextlib.contextmanager
    def capture(self, region: Rect) -> Iterator[Frame]:
        path = self._take()
        with trying_to("read the portal's screenshot"):
            with open(path, "rb") as file:
                image = _decode(file.read())
            # The portal puts it among the user's own pictures.
            os.unlink(path)
        scale = image.width / bounds(m for m in self._monitors.monitors() if m["enabled"])["width"]
        left, top, right, bottom = (round(edge * scale) for edge in edges(region))
        yield _frame(image.crop((left, top, max(right, left + 1), max(bottom, top + 1))))

    def _take(self) -> bytes:
        token, answers = f"deskbrid{os.urandom(8).hex()}", queue.SimpleQueue[Heard]()
        sender = self._portal.connection.unique_name[1:].replace(".", "_")
        request = self._portal.at(
            f"{self._portal.path}/request/{sender}/{token}", "org.freedesktop.portal.Request"
        )
        with request.listen("Response", answers.put):
            options = {"handle_token": ("s", token), "interactive": ("b", False)}
            self._portal.call("Screenshot", "sa{sv}", "", options, patience=_PATIENCE)
            for step in waiting.steps(waiting.deadline(_PORTAL_PATIENCE)):
                with contextlib.suppress(queue.Empty):
                    refusal, results = answers.get(timeout=waiting.remaining(step)).body
                    if refusal:
                        raise PermissionDenied(f"The screenshot portal refused. {_PORTAL.remedy}")
                    return unquote_to_bytes(urlsplit(plain(results)["uri"]).path)
        request.tell("Close")
        raise timed_out("The screenshot portal did not answer in time. Allow it when GNOME asks.")
