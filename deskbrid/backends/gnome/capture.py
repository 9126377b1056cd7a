"""Screenshots, which GNOME gives only as PNG: through the extension, or else the portal."""

import contextlib
import io
import os
import queue
from collections.abc import Iterator
from typing import TYPE_CHECKING
from urllib.parse import unquote_to_bytes, urlsplit

from deskbrid import waiting
from deskbrid.backends.gnome.shell import Extension
from deskbrid.backends.ports import Capture, Frame, Monitors
from deskbrid.host.bus.connection import Connection
from deskbrid.host.bus.errors import Peer
from deskbrid.host.bus.remote import Heard, Remote, plain
from deskbrid.host.files import trying_to
from deskbrid.protocol.errors import PermissionDenied, timed_out
from deskbrid.protocol.geometry import bounds, edges
from deskbrid.protocol.records import Rect

if TYPE_CHECKING:
    from PIL.Image import Image

_PATIENCE = 10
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

    def __init__(self, extension: Extension) -> None:
        self._extension = extension

    @contextlib.contextmanager
    def capture(self, region: Rect) -> Iterator[Frame]:
        area = region["x"], region["y"], region["width"], region["height"]
        with self._extension.streaming("Capture", "iiii", *area) as (stream, call):
            stream.settimeout(waiting.remaining(waiting.deadline(_PATIENCE, at_least=0.1)))
            try:
                png = b"".join(iter(lambda: stream.recv(1 << 18), b""))
            except TimeoutError:
                raise timed_out("GNOME Shell did not take the screenshot in time.") from None
            self._extension.answer(call)
        yield _frame(_decode(png))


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
