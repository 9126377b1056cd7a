"""Captured frames as image files. Importing this loads Pillow."""

import io
from typing import Literal, NamedTuple

from PIL import Image

from deskbrid.backends.ports import Frame
from deskbrid.protocol.geometry import edges, from_edges
from deskbrid.protocol.records import Rect
from deskbrid.vision.png import PngEncoder

_JPEG_QUALITY = 85
_png = PngEncoder()


class Encoded(NamedTuple):
    data: bytes
    width: int
    height: int
    format: Literal["png", "jpeg"]


def to_image(frame: Frame) -> Image.Image:
    size = frame.width, frame.height
    return Image.frombytes("RGB", size, bytes(frame.pixels), "raw", frame.layout, frame.stride)


def on_desktop(box: Rect, size: tuple[int, int], region: Rect) -> Rect:
    """The area that covers a box in an image of the region."""
    left, top, right, bottom = edges(box)
    x, y, width, height = region["x"], region["y"], region["width"], region["height"]
    return from_edges(
        x + left * width // size[0],
        y + top * height // size[1],
        x - (-right * width // size[0]),
        y - (-bottom * height // size[1]),
    )


def to_frame(image: Image.Image) -> Frame:
    return Frame(*image.size, image.width * 3, "RGB", memoryview(image.tobytes()))


def shrunk(frame: Frame, max_size: int | None) -> Frame:
    shrink = (max_size or 0) / max(frame.width, frame.height)
    if not 0 < shrink < 1:
        return frame
    width, height = (max(1, round(side * shrink)) for side in (frame.width, frame.height))
    return to_frame(to_image(frame).resize((width, height), Image.Resampling.HAMMING))


def encode(frame: Frame, image_format: str, max_size: int | None) -> Encoded:
    frame = shrunk(frame, max_size)
    if image_format == "png":
        return Encoded(_png.encode(frame), frame.width, frame.height, "png")
    file = io.BytesIO()
    # Halving the colour resolution, as JPEG does by default, smears coloured text.
    to_image(frame).save(file, "JPEG", quality=_JPEG_QUALITY, subsampling=0)
    return Encoded(file.getvalue(), frame.width, frame.height, "jpeg")


def within(max_bytes: int, image: Encoded, frame: Frame, *, may_be_jpeg: bool) -> Encoded:
    """The image, or a smaller file of its frame. Pixels are given up last."""
    while len(image.data) > max_bytes:
        side = max(image.width, image.height)
        if image.format == "png" and may_be_jpeg:
            image = encode(frame, "jpeg", side)
        else:
            smaller = int(side * 0.95 * (max_bytes / len(image.data)) ** 0.5)
            image = encode(frame, image.format, max(1, smaller))
    return image
