"""Pixels from the screen, through shared memory where the server allows it."""

import contextlib
import mmap
import os
from collections.abc import Iterator

from Xlib import X
from Xlib.protocol import request as core

from deskbrid import waiting
from deskbrid.backends.ports import Capture, Frame, Visibility
from deskbrid.backends.x11 import extensions
from deskbrid.backends.x11.connection import Connection
from deskbrid.backends.x11.managed import area_of, xid_of
from deskbrid.backends.x11.messages import Message
from deskbrid.backends.x11.transport import Refused
from deskbrid.protocol.errors import BackendError, NotFound, NotSupported
from deskbrid.protocol.geometry import overlap
from deskbrid.protocol.records import Rect, Window

# By bits per pixel, red mask and little-endianness.
_LAYOUTS = {
    (32, 0xFF0000, True): "BGRX",
    (32, 0xFF0000, False): "XRGB",
    (32, 0x0000FF, True): "RGBX",
    (24, 0xFF0000, True): "BGR",
    (16, 0xF800, True): "BGR;16",
    (16, 0x7C00, True): "BGR;15",
}
_ALL_PLANES = 0xFFFFFFFF
_KEEP_MEMORY_SECONDS = 30


class X11Capture(Capture, Visibility):
    def __init__(self, x: Connection) -> None:
        screen = x.setup
        layout = _LAYOUTS.get((screen.bits_per_pixel, screen.red_mask, screen.little_endian))
        if layout is None:
            raise NotSupported(f"Capture needs a colour depth of 15, 16 or 24, not {screen.depth}.")
        self._x, self._layout = x, layout
        self._segment = x.new_id()
        self._memory: mmap.mmap | None = None
        self._unused = waiting.Lull(_KEEP_MEMORY_SECONDS, self._give_memory_back)
        self._opcode = self._shared_memory_opcode()
        self.mechanism = "MIT-SHM" if self._opcode else "GetImage"

    def _shared_memory_opcode(self) -> int | None:
        """Only descriptors are used: in a container, a System V id would name the wrong memory."""
        if self._x.address.host or not self._x.has_extension("MIT-SHM"):
            return None
        opcode = self._x.extension("MIT-SHM").opcode
        version = self._x.ask(extensions.ShmQueryVersion, opcode=opcode)
        return opcode if (version.major, version.minor) >= (1, 2) else None

    @contextlib.contextmanager
    def capture(self, region: Rect) -> Iterator[Frame]:
        x, width, height = self._x, region["width"], region["height"]
        stride = (width * x.setup.bits_per_pixel + 31) // 32 * 4
        fields = {"drawable": x.root, "plane_mask": _ALL_PLANES, "format": X.ZPixmap, **region}
        with x:
            x.events.clear()
            if memory := self._shared_memory(stride * height):
                x.ask(extensions.ShmGetImage, opcode=self._opcode, segment=self._segment, **fields)
                pixels = memoryview(memory)[: stride * height]
            else:
                pixels = memoryview(x.ask(core.GetImage, **fields).data)
            yield Frame(width, height, stride, self._layout, pixels)

    def _shared_memory(self, size: int) -> mmap.mmap | None:
        if not self._opcode:
            return None
        self._unused.poke()
        if self._memory is None or len(self._memory) < size:
            self._detach()
            descriptor = os.memfd_create("deskbrid-capture")
            try:
                os.ftruncate(descriptor, size)
                self._x.send(extensions.ShmAttachFd, opcode=self._opcode, segment=self._segment)
                self._x.pass_descriptor(descriptor)
                self._memory = mmap.mmap(descriptor, size, prot=mmap.PROT_READ)
                self._x.sync_checked()
            except Refused:
                # A relay such as socat looks like a local server but drops descriptors.
                self._memory, self._opcode, self.mechanism = None, None, "GetImage"
            finally:
                os.close(descriptor)
        return self._memory

    def _detach(self) -> None:
        if self._memory is not None:
            self._memory = None
            self._x.send(extensions.ShmDetach, opcode=self._opcode, segment=self._segment)
            self._x.flush()

    def _give_memory_back(self) -> None:
        with contextlib.suppress(BackendError), self._x:
            self._detach()

    def is_showing(self, window: Window) -> bool:
        with self._x, contextlib.suppress(Refused):
            attributes = self._x.ask(core.GetWindowAttributes, window=xid_of(window))
            return attributes.map_state == X.IsViewable and not window["is_minimized"]
        return False

    def is_covered(self, window: Window) -> bool:
        x, top = self._x, xid_of(window)
        with x:
            stack = list(x.ask(core.QueryTree, window=x.root).children)
            try:
                while top not in stack:
                    top = x.ask(core.QueryTree, window=top).parent
            except Refused:
                raise NotFound(f"The window {window['id']} has closed.") from None
            above = [
                (
                    x.post(core.GetWindowAttributes, window=xid),
                    x.post(core.GetGeometry, drawable=xid),
                )
                for xid in stack[stack.index(top) + 1 :]
            ]
            return any(self._shows_over(window["geometry"], *asked) for asked in above)

    def _shows_over(self, area: Rect, attributes: Message, geometry: Message) -> bool:
        try:
            self._x.wait(attributes)
            shows = attributes.map_state == X.IsViewable and attributes.win_class == X.InputOutput
            return shows and overlap(area_of(self._x.wait(geometry)), area) is not None
        except Refused:
            return False
