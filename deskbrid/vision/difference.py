"""Which pixels differ between two pictures of one size. Importing this loads Pillow."""

from functools import reduce
from typing import NamedTuple

from PIL import Image, ImageChops

from deskbrid.backends.ports import Frame
from deskbrid.protocol.geometry import edges, rect
from deskbrid.protocol.records import Rect
from deskbrid.vision.files import opaque
from deskbrid.vision.png import PngEncoder

_png = PngEncoder()


class Change(NamedTuple):
    box: Rect
    #: Of the box: 255 where a pixel differs.
    mask: Image.Image

    @property
    def pixels(self) -> int:
        return self.mask.histogram()[255]


def compare(before: Image.Image, after: Image.Image, tolerance: int) -> Change | None:
    """A pixel differs if any of its colours, or its opacity, does by more than the tolerance."""
    if "RGBA" in (before.mode, after.mode):
        # Multiplied by its opacity, the colour of what cannot be seen makes no difference.
        before, after = (image.convert("RGBA").convert("RGBa") for image in (before, after))
    distance = ImageChops.difference(before, after)
    # With an opacity, getbbox looks at nothing else.
    rough = distance.getbbox() if distance.mode == "RGB" else (0, 0, *distance.size)
    if not rough:
        return None
    largest = reduce(ImageChops.lighter, distance.crop(rough).split())
    mask = largest.point([255 * (value > tolerance) for value in range(256)])
    if not (box := mask.getbbox()):
        return None
    mask = mask.crop(box)
    return Change(rect(rough[0] + box[0], rough[1] + box[1], *mask.size), mask)


def as_png(after: Image.Image, change: Change | None) -> bytes:
    """The later picture in pale grey, and in red what changed."""
    pale = opaque(after).convert("L").point([170 + value // 3 for value in range(256)])
    image = pale.convert("RGB")
    if change:
        image.paste((255, 0, 0), edges(change.box), change.mask)
    pixels = memoryview(image.tobytes())
    return _png.encode(Frame(image.width, image.height, image.width * 3, "RGB", pixels))
