"""Where a picture has text: strips that each hold one line on one background.

Letters are found by their upright edges, which show on any theme. Importing this loads Pillow.
"""

import re
from dataclasses import dataclass
from typing import NamedTuple

from PIL import Image, ImageChops

from deskbrid import waiting

Box = tuple[int, int, int, int]

_EDGE_CONTRAST = 26
# Blue counts for more than the eye gives it, or a terminal's blue on black would not show.
_WEIGHTS = (0.35, 0.5, 0.25, 0)
_SHADES = 16
# In heights of a line.
_LETTER_GAP, _WORD_GAP = 0.35, 1.2
# These are in logical pixels.
_RULE_LENGTH = 72
_TALLEST_LINE = 120
_SMALLEST_LETTER = 5

# An upright edge, which the lines of a grid may interrupt.
_RULE = re.compile(rb"\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff\xff+(?:\0{1,2}\xff{12,})*")
_EDGES_OF_A_WORD = re.compile(rb"\xff\xff*(?:\0{1,2}\xff+)*")


class Rule(NamedTuple):
    """A long upright edge, such as a window's or a pane's."""

    x: int
    top: int
    bottom: int


@dataclass(slots=True)
class Strip:
    left: int
    top: int
    right: int
    bottom: int
    #: The background's brightness, in sixteenths.
    shade: int = 0

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    def take(self, other: "Strip") -> None:
        self.left, self.top = min(self.left, other.left), min(self.top, other.top)
        self.right, self.bottom = max(self.right, other.right), max(self.bottom, other.bottom)

    def with_margin(self, size: tuple[int, int]) -> Box:
        """One pixel more on each side. The last edge already lies beyond the ink."""
        right, bottom = min(size[0], self.right), min(size[1], self.bottom + 1)
        return max(0, self.left - 1), max(0, self.top - 1), right, bottom


def find_strips(image: Image.Image, scale: float) -> tuple[list[Strip], list[Rule]]:
    edges, rules = _without_rules(_upright_edges(image), round(_RULE_LENGTH * scale))
    waiting.checkpoint()
    blobs = [blob for blob in _blobs(edges) if blob.height <= _TALLEST_LINE * scale]
    words, shades = _joined(blobs, image.height, _LETTER_GAP), shades_of(image).tobytes()
    for word in words:
        word.shade = _background_shade(word, shades, image.size)
    waiting.checkpoint()
    strips = _with_their_marks(_joined(words, image.height, _WORD_GAP))
    return [strip for strip in strips if _could_be_text(strip)], rules


def shades_of(image: Image.Image) -> Image.Image:
    return image.convert("L").point([value // _SHADES for value in range(256)])


def commonest(values: bytes) -> int:
    return max(set(values), key=values.count)


def _background_shade(blob: Strip, shades: bytes, size: tuple[int, int]) -> int:
    left, top, right, bottom = blob.with_margin(size)

    def rows(*numbers: int) -> bytes:
        return b"".join(shades[y * size[0] + left : y * size[0] + right] for y in numbers)

    around, rim = commonest(rows(top, bottom - 1)), rows(blob.top, blob.bottom - 1)
    # The edge of a tight highlight makes one blob with the letters on it.
    is_highlight = blob.width > blob.height and rim.count(around) < len(rim) / 5
    return commonest(rows(*range(blob.top, blob.bottom))) if is_highlight else around


def _upright_edges(image: Image.Image) -> Image.Image:
    shifted = image.crop((-1, 0, image.width - 1, image.height))
    shifted.paste(image.crop((0, 0, 1, image.height)))
    steps = ImageChops.difference(image, shifted).convert("L", _WEIGHTS)
    return steps.point(lambda step: 255 * (step >= _EDGE_CONTRAST))


def _without_rules(edges: Image.Image, length: int) -> tuple[Image.Image, list[Rule]]:
    stride = edges.height + 3
    columns = bytearray(edges.transpose(Image.Transpose.TRANSPOSE).tobytes("raw", "L", stride))
    spans = [found.span() for found in _RULE.finditer(columns) if len(found[0]) >= length]
    for start, end in spans:
        columns[start:end] = bytes(end - start)
    turned = Image.frombytes("L", edges.size[::-1], bytes(columns), "raw", "L", stride)
    rules = [Rule(start // stride, start % stride, end % stride) for start, end in spans]
    return turned.transpose(Image.Transpose.TRANSPOSE), rules


def _blobs(edges: Image.Image) -> list[Strip]:
    """The bounds of each group of edges that touch, or nearly do along a row."""
    stride = edges.width + 3
    rows = edges.tobytes("raw", "L", stride)
    boxes: list[list[int]] = []
    parents: list[int] = []
    above: list[tuple[int, int, int]] = []
    for y in range(edges.height):
        origin, here, at, count = y * stride, [], 0, len(above)
        for run in _EDGES_OF_A_WORD.finditer(rows, origin, origin + stride):
            left, right, own = run.start() - origin, run.end() - origin, -1
            while at < count and above[at][1] < left:
                at += 1
            touching = at
            while touching < count and above[touching][0] <= right:
                other = above[touching][2]
                touching += 1
                while parents[other] != other:
                    parents[other] = other = parents[parents[other]]
                if own < 0:
                    own = other
                elif own != other:
                    parents[other], box, merged = own, boxes[own], boxes[other]
                    box[:3] = min(box[0], merged[0]), min(box[1], merged[1]), max(box[2], merged[2])
            if own < 0:
                parents.append(own := len(boxes))
                boxes.append([left, y, right, y + 1])
            else:
                box = boxes[own]
                box[0], box[2], box[3] = min(box[0], left), max(box[2], right), y + 1
            here.append((left, right, own))
        above = here
    return [Strip(*box) for number, box in enumerate(boxes) if parents[number] == number]


def _joined(blobs: list[Strip], height: int, gap: float) -> list[Strip]:
    """From left to right, each blob continues a strip that ends on its rows, or starts one."""
    strips: list[Strip] = []
    latest = [-1] * height
    for blob in sorted(blobs, key=lambda blob: blob.left):
        nearby = sorted(set(latest[blob.top : blob.bottom]) - {-1})
        fitting = [number for number in nearby if _continues(strips[number], blob, gap)]
        if fitting:
            number = max(fitting, key=lambda number: _shared_rows(strips[number], blob))
            strips[number].take(blob)
        else:
            number = len(strips)
            strips.append(blob)
        strip = strips[number]
        if strip.height >= _SMALLEST_LETTER:
            latest[strip.top : strip.bottom] = [number] * strip.height
    return strips


def _shared_rows(first: Strip, second: Strip) -> int:
    return min(first.bottom, second.bottom) - max(first.top, second.top)


def _continues(strip: Strip, blob: Strip, gap: float) -> bool:
    short, tall = (blob, strip) if blob.height <= strip.height else (strip, blob)
    if blob.left - strip.right > gap * tall.height or _shared_rows(strip, blob) < short.height / 2:
        return False
    if blob.height < _SMALLEST_LETTER:
        return True
    if abs(strip.shade - blob.shade) > 1 and blob.left >= strip.right:
        return False
    if short is blob and blob.width <= strip.height < strip.width / 2:
        return True
    # A button's border or an icon stands out both above and below the letters.
    overhang = min(short.top - tall.top, tall.bottom - short.bottom)
    return overhang < max(3, 0.3 * short.height) and tall.height <= 2.2 * short.height


def _with_their_marks(strips: list[Strip]) -> list[Strip]:
    """Dots, accents, quotes and underscores go to the line that they lie by."""
    kept: list[Strip] = []
    cell = 32
    grid: dict[tuple[int, int], list[tuple[Strip, Strip]]] = {}
    for strip in sorted(strips, key=lambda strip: -strip.height):
        hosts = [
            (_shared_rows(core, strip), id(host), host)
            for core, host in grid.get((strip.left // cell, strip.top // cell), ())
            if _is_mark_of(core, strip)
        ]
        if hosts:
            max(hosts)[2].take(strip)
        elif _could_be_text(strip):
            kept.append(strip)
            core, reach = Strip(strip.left, strip.top, strip.right, strip.bottom), strip.height
            for x in range((core.left - 2 * reach) // cell, (core.right + reach) // cell + 1):
                for y in range((core.top - reach) // cell, (core.bottom + reach) // cell + 1):
                    grid.setdefault((x, y), []).append((core, strip))
    return kept


def _is_mark_of(line: Strip, mark: Strip) -> bool:
    gap = max(line.left - mark.right, mark.left - line.right)
    is_small = mark.height <= 0.45 * line.height and mark.width <= line.height
    if not is_small or (mark.height >= _SMALLEST_LETTER and line.width < line.height):
        return False
    return gap <= 0.8 * line.height and -_shared_rows(line, mark) <= 0.2 * line.height


def _could_be_text(strip: Strip) -> bool:
    return strip.height >= _SMALLEST_LETTER and strip.width > max(2, strip.height / 4)
