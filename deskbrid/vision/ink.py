"""A strip of any colours as tesseract reads best: large, black on white. This loads Pillow."""

from typing import NamedTuple

from PIL import Image, ImageChops, ImageOps

from deskbrid.protocol.geometry import edges, from_edges
from deskbrid.protocol.records import Rect
from deskbrid.vision.layout import commonest, shades_of

_HEIGHT = 36
_BORDER = 10
_FAINTEST = 20


class Page(NamedTuple):
    image: Image.Image
    zoom: float

    def to_source(self, box: Rect) -> Rect:
        left, top, right, bottom = (round((at - _BORDER) / self.zoom) for at in edges(box))
        return from_edges(left, top, max(left + 1, right), max(top + 1, bottom))


def line_page(strip: Image.Image) -> Page | None:
    """None if it is too faint to be text."""
    ink = ImageChops.difference(strip, Image.new("RGB", strip.size, _background(strip))).convert(
        "L"
    )
    strongest = max(ink.tobytes())
    if strongest < _FAINTEST:
        return None
    ink = ink.point(lambda value: min(255, value * 255 // strongest))
    return _enlarged(ink, _HEIGHT / strip.height)


def whole_page(image: Image.Image, scale: float) -> Page:
    """For a caller who chose how tesseract is to divide the picture."""
    ink = ImageChops.difference(image, Image.new("RGB", image.size, _background(image)))
    return _enlarged(ImageOps.autocontrast(ink.convert("L")), max(1, 2 / scale))


def _enlarged(ink: Image.Image, zoom: float) -> Page:
    size = max(1, round(ink.width * zoom)), max(1, round(ink.height * zoom))
    large = ink.resize(size, Image.Resampling.BICUBIC)
    return Page(ImageOps.invert(ImageOps.expand(large, _BORDER)), zoom)


def _background(image: Image.Image) -> tuple[int, ...]:
    """The commonest colour of the commonest shade, which a gradient does not upset."""
    shades = shades_of(image)
    shade = commonest(shades.tobytes())
    counts = image.histogram(shades.point(lambda value: 255 * (value == shade)))
    bands = (counts[start : start + 256] for start in (0, 256, 512))
    return tuple(band.index(max(band)) for band in bands)
