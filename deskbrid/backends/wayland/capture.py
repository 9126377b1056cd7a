"""Pixels from the compositor, through ext-image-copy-capture or wlr-screencopy."""

import contextlib
import threading
from collections.abc import Iterator
from typing import NamedTuple

from deskbrid import waiting
from deskbrid.backends.ports import Capture, Frame
from deskbrid.backends.wayland.connection import Buffer, Proxy
from deskbrid.backends.wayland.outputs import Output, WaylandMonitors
from deskbrid.protocol.errors import BackendError, NotSupported, timed_out
from deskbrid.protocol.geometry import overlap
from deskbrid.protocol.records import Rect

# Pillow's raw modes by wl_shm format, best first.
_LAYOUTS = {1: "BGRX", 0: "BGRX", 0x34324258: "RGBX", 0x34324241: "RGBX"}
# The only one that wlroots offers on NVIDIA's driver.
_LAYOUTS[0x34324742] = "RGB"
_UPSIDE_DOWN = 1
# What each wl_output transform becomes in a buffer whose rows are in reverse.
_INVERTED = (6, 5, 4, 7, 2, 1, 0, 3)
_KEEP_MEMORY_SECONDS = 30
_EXT = "ext_image_copy_capture_manager_v1"


class Picture(NamedTuple):
    """Of one monitor."""

    frame: Frame
    area: Rect
    scale: float
    #: The wl_output transform that the frame has had.
    transform: int


class WaylandCapture(Capture):
    def __init__(self, monitors: WaylandMonitors) -> None:
        self._monitors = monitors
        self._wayland = wayland = monitors.wayland
        self._sources = None
        if wayland.version_of(_EXT):
            self._sources = wayland.bind("ext_output_image_capture_source_manager_v1")
        self._manager = wayland.bind(_EXT if self._sources else "zwlr_screencopy_manager_v1")
        self.mechanism = "ext-image-copy-capture" if self._sources else "wlr-screencopy"
        self._shm = wayland.bind("wl_shm")
        self._buffers: dict[str, Buffer] = {}
        self._in_use = threading.Lock()
        self._unused = waiting.Lull(_KEEP_MEMORY_SECONDS, self._give_memory_back)

    @contextlib.contextmanager
    def capture(self, region: Rect) -> Iterator[Frame]:
        with waiting.holding(self._in_use, waiting.deadline(10), self._wayland.stalled):
            self._unused.poke()
            with self._wayland:
                outputs = [each for each in self._monitors.outputs if overlap(each.area, region)]
            if not outputs:
                raise BackendError("The monitors changed during the capture. Try again.")
            copy = self._copy_by_session if self._sources else self._copy_by_frame
            pictures = list(map(copy, outputs))
            frame, area, _, transform = pictures[0]
            if len(pictures) > 1 or area != region or transform:
                from deskbrid.backends.wayland.collage import collage

                frame = collage(region, pictures)
            yield frame

    def _copy_by_frame(self, output: Output) -> Picture:
        with contextlib.ExitStack() as objects:
            with self._wayland:
                frame = self._own(
                    objects, self._manager.send("capture_output", False, output.proxy)
                )
            self._await(frame, "buffer", output)
            with self._wayland:
                buffer = self._buffer(output, *frame.latest["buffer"])
                frame.send("copy", buffer.proxy)
            self._await(frame, "ready", output)
            is_inverted = frame.value("flags", 0) & _UPSIDE_DOWN
            transform = _INVERTED[output.transform] if is_inverted else output.transform
            return _picture(buffer, output, transform)

    def _copy_by_session(self, output: Output) -> Picture:
        """A new session each time: only its first frame comes without waiting for a change."""
        assert self._sources
        formats: list[int] = []
        with contextlib.ExitStack() as objects:
            with self._wayland:
                source = self._own(objects, self._sources.send("create_source", output.proxy))
                session = self._own(objects, self._manager.send("create_session", source, 0))
                session.on(shm_format=formats.append)
            self._await(session, "done", output)
            with self._wayland:
                width, height = session.latest["buffer_size"]
                best = next((each for each in _LAYOUTS if each in formats), -1)
                stride = width * len(_LAYOUTS.get(best, ""))
                buffer = self._buffer(output, best, width, height, stride)
                frame = self._own(objects, session.send("create_frame"))
                frame.send("attach_buffer", buffer.proxy)
                frame.send("damage_buffer", 0, 0, width, height)
                frame.send("capture")
            self._await(frame, "ready", output)
            # Not the monitor's own: since 0.57, Hyprland has turned the picture upright.
            return _picture(buffer, output, frame.value("transform", output.transform))

    def _own(self, objects: contextlib.ExitStack, proxy: Proxy) -> Proxy:
        def destroy() -> None:
            with self._wayland:
                proxy.send("destroy")
                self._wayland.flush()

        objects.callback(destroy)
        endings = ("buffer", "ready", "done", "failed", "stopped")
        return proxy.on(**dict.fromkeys(endings, self._wayland.wake))

    def _await(self, proxy: Proxy, event: str, output: Output) -> None:
        endings = {event, "failed", "stopped"}
        if not self._wayland.wait_for(
            lambda: endings & proxy.latest.keys(), self._wayland.deadline()
        ):
            raise timed_out(f"No picture of {output.name} came in time. It may be asleep.")
        if event not in proxy.latest:
            raise BackendError(
                f"The compositor gave no picture of {output.name}. It may be asleep."
            )

    def _buffer(self, output: Output, *shape: int) -> Buffer:
        if shape[0] not in _LAYOUTS:
            raise NotSupported(
                f"Capture needs 8 bits a colour, and {output.name} has another depth."
            )
        if (kept := self._buffers.get(output.name)) and kept.shape == shape:
            return kept
        if kept:
            kept.proxy.send("destroy")
        self._buffers[output.name] = Buffer(self._shm, *shape)
        return self._buffers[output.name]

    def _give_memory_back(self) -> None:
        with self._in_use, contextlib.suppress(BackendError), self._wayland:
            while self._buffers:
                self._buffers.popitem()[1].proxy.send("destroy")
            self._wayland.flush()


def _picture(buffer: Buffer, output: Output, transform: int) -> Picture:
    pixel_format, width, height, stride = buffer.shape
    frame = Frame(width, height, stride, _LAYOUTS[pixel_format], memoryview(buffer.memory))
    return Picture(frame, output.area, output.scale, transform)
