"""Between captured frames and Pillow's images. Importing this loads Pillow."""

from typing import cast

from PIL import Image

from deskbrid.backends.ports import Frame
from deskbrid.protocol.geometry import edges, from_edges
from deskbrid.protocol.records import Rect
from deskbrid.vision import strips

# Averaging whole blocks first is several times faster, and from this ratio on it does not show.
_REDUCING_GAP = 1.5


def to_image(frame: Frame) -> Image.Image:
    size = frame.width, frame.height
    return Image.frombytes("RGB", size, bytes(frame.pixels), "raw", frame.layout, frame.stride)


def to_frame(image: Image.Image) -> Frame:
    return Frame(*image.size, image.width * 3, "RGB", memoryview(image.tobytes()))


def as_it_lies(frame: Frame) -> tuple[Image.Image, str]:
    """An image that may be the frame's own memory, and the order of its colours: RGB or BGR."""
    if frame.layout not in ("RGBX", "BGRX"):
        return to_image(frame), "RGB"
    size = frame.width, frame.height
    image = Image.frombuffer(
        "RGBX", size, cast(bytes, frame.pixels), "raw", "RGBX", frame.stride, 1
    )
    return image, frame.layout[:3]


def shrunk(frame: Frame, max_size: int | None) -> Frame:
    shrink = (max_size or 0) / max(frame.width, frame.height)
    if not 0 < shrink < 1:
        return frame
    width, height = (max(1, round(side * shrink)) for side in (frame.width, frame.height))
    (image, order), step = as_it_lies(frame), 2 * strips.ROWS

    def band(top: int) -> bytes:
        bottom = min(height, top + step)
        box = 0, top * frame.height / height, frame.width, bottom * frame.height / height
        part = image.resize((width, bottom - top), Image.Resampling.HAMMING, box, _REDUCING_GAP)
        return part.tobytes("raw", "RGBX")

    pixels = b"".join(strips.side_by_side(band, range(0, height, step)))
    return Frame(width, height, width * 4, f"{order}X", memoryview(pixels))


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
