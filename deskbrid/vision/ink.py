"""A strip of any colours as tesseract reads best: large, black on white. This loads Pillow."""

import re
from functools import cache
from typing import NamedTuple

from PIL import Image, ImageChops, ImageOps

from deskbrid.protocol.geometry import edges, from_edges
from deskbrid.protocol.records import Rect
from deskbrid.vision.edges import Area

_HEIGHT = 36
_BORDER = 10
_LONGEST_SIDE = 32_000
_FAINTEST = 24
_WEIGHTS = (0.3, 0.5, 0.2, 0)
_SAME = bytes(range(256))
_SHADES = bytes(value // 16 for value in _SAME)
_INKED = bytes(255 * (value >= _FAINTEST) for value in _SAME)

Color = tuple[int, ...]


class Page(NamedTuple):
    image: Image.Image
    zoom: float
    source_size: tuple[int, int]

    def to_source(self, box: Rect) -> Rect:
        """Inside the source, and never empty."""
        left, top, right, bottom = (round((at - _BORDER) / self.zoom) for at in edges(box))
        width, height = self.source_size
        left, top = min(width - 1, max(0, left)), min(height - 1, max(0, top))
        right, bottom = max(left + 1, min(width, right)), max(top + 1, min(height, bottom))
        return from_edges(left, top, right, bottom)


def cut(image: Image.Image, strip: Area) -> Image.Image:
    """With a margin of one pixel, even at the picture's edge."""
    left, top, right, bottom = strip.left - 1, strip.top - 1, strip.right + 1, strip.bottom + 1
    box = max(0, left), max(0, top), min(image.width, right), min(image.height, bottom)
    if box == (left, top, right, bottom):
        return image.crop(box)
    whole = Image.new("RGB", (right - left, bottom - top), _background(image.crop(box)))
    whole.paste(image.crop(box), (box[0] - left, box[1] - top))
    return whole


def line_page(strip: Image.Image) -> Page | None:
    """None if nothing in the strip looks like ink."""
    backdrop = _backdrop(strip)
    ink = _without_shadow(strip, backdrop) or _ink(strip, backdrop)
    _erase_lines(ink)
    if not _even_out(ink):
        return None
    return _enlarged(ink, _HEIGHT / strip.height)


def whole_page(image: Image.Image, scale: float) -> Page:
    """For a caller who chose how tesseract is to divide the picture."""
    ink = _ink(image, Image.new("RGB", image.size, _background(image)))
    is_large = image.width * image.height > 10_000_000
    return _enlarged(ImageOps.autocontrast(ink), 1 if is_large else max(1, 2 / scale))


def _ink(image: Image.Image, backdrop: Image.Image) -> Image.Image:
    return ImageChops.difference(image, backdrop).convert("L", _WEIGHTS)


def _without_shadow(strip: Image.Image, backdrop: Image.Image) -> Image.Image | None:
    """Where light and dark strokes go together, one kind is a shadow. Otherwise None."""
    grey, behind = strip.convert("L"), backdrop.convert("L")
    layers = ImageChops.subtract(grey, behind), ImageChops.subtract(behind, grey)
    if min(peaks := [max(layer.tobytes()) for layer in layers]) < _FAINTEST:
        return None
    # The faint part of each is the texture of a wallpaper.
    light, dark = (
        _mapped(layer, bytes(peak // 4) + _SAME[: 256 - peak // 4])
        for layer, peak in zip(layers, peaks, strict=True)
    )
    columns = zip(light.getprojection()[0], dark.getprojection()[0], strict=True)
    if sum(map(all, columns)) < strip.width / 3:
        return None
    return dark if peaks[1] > 2.5 * peaks[0] else light


def _enlarged(ink: Image.Image, zoom: float) -> Page:
    zoom = min(zoom, _LONGEST_SIDE / max(ink.size))
    size = max(1, round(ink.width * zoom)), max(1, round(ink.height * zoom))
    large = ink.resize(size, Image.Resampling.LANCZOS)
    return Page(ImageChops.invert(ImageOps.expand(large, _BORDER)), zoom, ink.size)


def _background(image: Image.Image) -> Color:
    """The margin's, if that shows inside too. Going by shades, a gradient does not upset it."""
    shades = _mapped(image.convert("L"), _SHADES)
    everywhere = shades.histogram()
    inside = shades.crop((1, 1, max(1, image.width - 1), max(1, image.height - 1))).histogram()
    shade = _commonest([whole - part for whole, part in zip(everywhere, inside, strict=True)])
    if inside[shade] < sum(inside) / 4:
        shade = _commonest(everywhere)
    counts = image.histogram(_mapped(shades, bytes(shade) + b"\xff"))
    return tuple(_commonest(counts[start : start + 256]) for start in (0, 256, 512))


def _commonest(counts: list[int]) -> int:
    return counts.index(max(counts))


def _backdrop(strip: Image.Image) -> Image.Image:
    """What lies behind the letters. A highlight or a border shows in the outer rows too."""
    background, height = _background(strip), strip.height
    backdrop = Image.new("RGB", strip.size, background)
    spaces = _spaces(strip, backdrop)
    for y in (height - 1, 0, height - 2, 1):
        # Tall letters interrupt a highlight's top row. The feet of letters must not pass for one.
        for color, left, right in _runs(strip, y, background, 0 if y == height - 2 else 2, spaces):
            if right - left < 0.8 * height:
                if y == 0 and _share(strip, color, left, right) == 1:
                    backdrop.paste(color, (left, 0, right, height))
            elif _share(strip, color, left, right) >= 0.45:
                # In the margin it may go on as the highlight of another line.
                is_margin = y in (0, height - 1)
                while is_margin and left < right and _share(strip, color, left) < 0.75:
                    left += 1
                while is_margin and left < right and _share(strip, color, right - 1) < 0.75:
                    right -= 1
                backdrop.paste(color, (left, 0, right, height))
    return backdrop


def _spaces(strip: Image.Image, background: Image.Image) -> set[int]:
    """The columns between words, where the highlight of the line above or below may end."""
    ink, (width, height) = _ink(strip, background), strip.size
    wide = re.compile(b"\0{%d,}" % max(3, height // 4))
    return {
        x
        for box in ((0, 1, width, height - 2), (0, 2, width, height - 1))
        for space in wide.finditer(bytes(ink.crop(box).getprojection()[0]))
        for x in range(*space.span())
    }


def _share(strip: Image.Image, color: Color, left: int, right: int = 0) -> float:
    """How much of some columns, or of one, has the colour."""
    part = strip.crop((left, 0, right or left + 1, strip.height))
    area = part.width * part.height
    return sum(count for count, shown in part.getcolors(area) or () if shown == color) / area


def _runs(
    strip: Image.Image, y: int, background: Color, leap: int, spaces: set[int]
) -> list[tuple[Color, int, int]]:
    """The stretches of a row that have one colour, but for gaps that are no wider than a leap."""
    row = strip.crop((0, y, strip.width, y + 1)).tobytes()
    spans: dict[Color, list[list[int]]] = {}
    for x, color in enumerate(zip(row[::3], row[1::3], row[2::3], strict=True)):
        if color != background and x not in spaces:
            if (own := spans.setdefault(color, [])) and x - own[-1][1] <= leap:
                own[-1][1] = x + 1
            else:
                own.append([x, x + 1])
    return [(color, left, right) for color, own in spans.items() for left, right in own]


def _erase_lines(ink: Image.Image) -> None:
    """Underlines, and what shows in the margin of frames and of other lines of text."""
    width, height = ink.size
    inside = ink.crop((1, 1, width - 1, height - 1))
    limit = max(inside.tobytes()) // 2
    ink.paste(_mapped(ink, _SAME[:limit]))
    ink.paste(inside, (1, 1))
    line = re.compile(rb"([^\0-\x17])\1{%d,}" % (height * 3 // 2))
    for y in range(height * 3 // 4, height):
        if line.search((row := ink.crop((0, y, width, y + 1))).tobytes()):
            # What comes down from above is the tail of a letter.
            ink.paste(ImageChops.darker(row, ink.crop((0, y - 1, width, y))), (0, y))


def _even_out(ink: Image.Image) -> bool:
    """Bring each word to full strength, whatever its colour. False if there is none."""
    if (strongest := max(ink.tobytes())) < _FAINTEST:
        return False
    inked = _mapped(ink, _INKED)
    columns = bytes(inked.getprojection()[0])
    word = re.compile(rb"\0*\x01+(?:\0{1,%d}\x01+)*\0?" % max(1, ink.height // 5))
    for found in word.finditer(columns):
        part = ink.crop(box := (found.start(), 0, found.end(), ink.height))
        # A thin stroke never reaches its colour, and is not to be made bold.
        peak = max(part.tobytes())
        is_pale_icon = peak < strongest / 4 and len(found[0].strip(b"\0")) <= ink.height
        full = peak if peak < 0.7 * strongest else strongest
        ink.paste(0 if is_pale_icon else _mapped(part, _stretching(full)), box)
    return True


@cache
def _stretching(full: int) -> bytes:
    return bytes(min(255, round(value * 255 / full)) for value in _SAME)


def _mapped(grey: Image.Image, table: bytes) -> Image.Image:
    """Values past the table become 0. `point` is slow to take a table."""
    return Image.frombytes("L", grey.size, grey.tobytes().translate(table.ljust(256, b"\0")))
