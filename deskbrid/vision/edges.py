"""The upright edges of a picture, which letters have on any theme, less those of frames.

Pillow and regular expressions do the work that is done for each pixel. This loads Pillow.
"""

import bisect
import re
from dataclasses import dataclass
from typing import NamedTuple

from PIL import Image, ImageChops

from deskbrid import waiting

# Blue counts for more than the eye gives it, or a terminal's blue on black would not show.
_WEIGHTS = (0.35, 0.5, 0.25, 0)
_CONTRAST, _FRAME_CONTRAST = 26, 10
_RULE_LENGTH = 100
_ROUNDED_SIDE = 16
_THICKEST_STROKE = 19
# What is left of a frame without its rules is no wider.
_CORNER = 3
# Empty bytes after each row keep a match from running on into the next.
_PADDING = 4

# Written out, a run's start is found by a string search. The lines of a grid interrupt each other.
_STRAIGHT = re.compile(b"\xff" * 11 + rb"\xff*(?:\0{1,3}\xff{11,})*")
_LEVEL = re.compile(b"\xff" * 9 + rb"\xff*")
# Upright edges that are close, or that the top of a stroke (0x80) joins.
_EDGES_OF_A_WORD = re.compile(rb"\xff\xff*(?:(?:[\0\x80]{1,2}|\x80{3,56})\xff+)*")


class Rule(NamedTuple):
    """The straight side of a window, a pane, a cell or a button."""

    x: int
    top: int
    bottom: int


@dataclass(slots=True)
class Area:
    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    def take(self, other: "Area") -> None:
        self.left, self.top = min(self.left, other.left), min(self.top, other.top)
        self.right, self.bottom = max(self.right, other.right), max(self.bottom, other.bottom)


def find_blobs(image: Image.Image, scale: float) -> tuple[list[Area], list[Rule], Image.Image]:
    """The bounds of each run of close letters or other edges; the rules; and all other edges."""
    upright, downwards = _marked(_steps(image, 1, 0), _CONTRAST), _steps(image, 0, 1)
    level = _LevelLines(ImageChops.subtract(_marked(downwards, _FRAME_CONTRAST), upright))
    upright, rules = _without_rules(upright, level, scale)
    blobs = _blobs(ImageChops.lighter(upright, _marked(downwards, _CONTRAST, 0x80)))

    def is_of_frame(blob: Area) -> bool:
        if blob.width <= _CORNER:
            start, end = (bisect.bisect(rules, (x,)) for x in (blob.left - 1, blob.right + 1))
            if any(r.top <= blob.bottom and blob.top <= r.bottom for r in rules[start:end]):
                return True
        return blob.height >= max(_ROUNDED_SIDE, blob.width) and level.enclose(blob, 1, reach=7)

    return [blob for blob in blobs if not is_of_frame(blob)], rules, upright


def _steps(image: Image.Image, dx: int, dy: int) -> Image.Image:
    """How much each pixel differs from the one to its left, or the one above."""
    shifted = image.copy()
    shifted.paste(image, (dx, dy))
    return ImageChops.difference(image, shifted).convert("L", _WEIGHTS)


def _marked(steps: Image.Image, contrast: int, mark: int = 0xFF) -> Image.Image:
    return steps.point([mark * (step >= contrast) for step in range(256)])


class _LevelLines:
    def __init__(self, edges: Image.Image) -> None:
        self._stride, self._height = edges.width + _PADDING, edges.height
        rows = edges.tobytes("raw", "L", self._stride)
        #: For each pixel, the length of the line that it lies on.
        self._lengths = bytearray(len(rows))
        for line in _LEVEL.finditer(rows):
            length = len(line[0])
            self._lengths[line.start() : line.end()] = bytes([min(255, length)]) * length

    def enclose(self, side: Area, slack: int, reach: int) -> bool:
        """Whether lines run off from both its ends. Those of an E are too short to count."""
        left, right = max(0, side.left - reach), max(0, min(self._stride, side.right + reach))

        def longest(first: int, last: int) -> int:
            starts = (y * self._stride for y in range(max(0, first), min(self._height, last + 1)))
            return max(b"".join(self._lengths[at + left : at + right] for at in starts), default=0)

        return (
            longest(side.top - slack, side.top + 1) >= side.height
            and longest(side.bottom - 1, side.bottom + slack) >= side.height
        )


def _without_rules(
    edges: Image.Image, level: _LevelLines, scale: float
) -> tuple[Image.Image, list[Rule]]:
    stride, rules = edges.height + _PADDING, []
    original = edges.transpose(Image.Transpose.TRANSPOSE).tobytes("raw", "L", stride)
    columns = bytearray(original)

    def is_rule(x: int, top: int, length: int) -> bool:
        if length >= _RULE_LENGTH * scale:
            return True
        if length > _THICKEST_STROKE:
            return level.enclose(Area(x, top, x + 1, top + length), 2, reach=4)
        # The end of a thick stroke looks like that of a low frame, but nothing is in it.
        for way in (-1, 1):
            if level.enclose(Area(x + 4 * way, top, x + 4 * way + 1, top + length), 2, reach=0):
                inside = (
                    (x + way * far) * stride + top + length // 2 for far in range(2, length - 2)
                )
                return any(original[at] for at in inside if 0 <= at < len(original))
        return False

    for run in _STRAIGHT.finditer(original):
        x, top = divmod(run.start(), stride)
        if is_rule(x, top, length := len(run[0])):
            columns[run.start() : run.end()] = bytes(length)
            rules.append(Rule(x, top, top + length))
    turned = Image.frombytes("L", edges.size[::-1], bytes(columns), "raw", "L", stride)
    return turned.transpose(Image.Transpose.TRANSPOSE), rules


def _blobs(edges: Image.Image) -> list[Area]:
    """Groups of edges that touch, or nearly do along a row, by union and find."""
    stride = edges.width + _PADDING
    rows = edges.tobytes("raw", "L", stride)
    areas: list[Area] = []
    parents: list[int] = []
    above: list[tuple[int, int, int]] = []
    for y in range(edges.height):
        if not y % 256:
            waiting.checkpoint()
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
                    parents[other] = own
                    areas[own].take(areas[other])
            if own < 0:
                parents.append(own := len(areas))
                areas.append(Area(left, y, right, y + 1))
            else:
                area = areas[own]
                area.bottom = y + 1
                if left < area.left:
                    area.left = left
                if right > area.right:
                    area.right = right
            here.append((left, right, own))
        above = here
    return [area for number, area in enumerate(areas) if parents[number] == number]
