"""A region out of a larger picture. Importing this loads Pillow."""

from PIL import Image

from deskbrid.backends.ports import Frame
from deskbrid.backends.wayland.collage import box_in
from deskbrid.protocol.records import Rect


def cut(frame: Frame, shown: Rect, region: Rect) -> Frame:
    """`shown` is the part of the desktop that the frame has."""
    # Whatever the order of its colours, read as RGBX the buffer needs no copy.
    size = frame.width, frame.height
    whole = Image.frombuffer("RGBX", size, frame.pixels, "raw", "RGBX", frame.stride, 1)  # type: ignore[arg-type]
    scales = frame.width / shown["width"], frame.height / shown["height"]
    piece = whole.crop(box_in(region, shown, *scales))
    return Frame(*piece.size, piece.width * 4, frame.layout, memoryview(piece.tobytes()))
