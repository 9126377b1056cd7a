"""Captured frames as image files. Importing this loads Pillow."""

from typing import Literal, NamedTuple

from deskbrid.backends.ports import Frame
from deskbrid.vision import images, jpeg, png


class Encoded(NamedTuple):
    data: bytes
    width: int
    height: int
    format: Literal["png", "jpeg"]


def encode(frame: Frame, image_format: Literal["png", "jpeg"], max_size: int | None) -> Encoded:
    frame = images.shrunk(frame, max_size)
    data = png.encode(frame) if image_format == "png" else jpeg.encode(frame)
    return Encoded(data, frame.width, frame.height, image_format)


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
