"""Which pixels differ between two pictures of one size. Importing this loads Pillow."""

from functools import reduce
from typing import NamedTuple

from PIL import Image, ImageChops

from deskbrid.protocol.geometry import edges, rect
from deskbrid.protocol.records import Rect
from deskbrid.vision import images, png, strips
from deskbrid.vision.files import opaque


class Change(NamedTuple):
    box: Rect
    #: Of the box: 255 where a pixel differs.
    mask: Image.Image
    pixels: int


def compare(before: Image.Image, after: Image.Image, tolerance: int) -> list[Change]:
    """A pixel differs if any of its colours, or its opacity, does by more than the tolerance."""
    if "RGBA" in (before.mode, after.mode):
        # Multiplied by its opacity, the colour of what cannot be seen makes no difference.
        before, after = (image.convert("RGBA").convert("RGBa") for image in (before, after))
    marks = [255 * (value > tolerance) for value in range(256)]

    def in_strip(top: int) -> Change | None:
        strip = 0, top, after.width, min(after.height, top + strips.ROWS)
        distance = ImageChops.difference(before.crop(strip), after.crop(strip))
        # With an opacity, getbbox looks at nothing else.
        if distance.mode == "RGB" and not distance.getbbox():
            return None
        mask = reduce(ImageChops.lighter, distance.split()).point(marks)
        if not (box := mask.getbbox()):
            return None
        mask = mask.crop(box)
        return Change(rect(box[0], top + box[1], *mask.size), mask, mask.histogram()[255])

    return list(filter(None, strips.side_by_side(in_strip, range(0, after.height, strips.ROWS))))


def as_png(after: Image.Image, changes: list[Change]) -> bytes:
    """The later picture in pale grey, and in red what changed."""
    pale = opaque(after).convert("L").point([170 + value // 3 for value in range(256)])
    image = pale.convert("RGB")
    for change in changes:
        image.paste((255, 0, 0), edges(change.box), change.mask)
    return png.encode(images.to_frame(image))
