"""Where each tiling preset puts a window."""

from typing import Literal

from deskbrid.protocol.errors import InvalidParams
from deskbrid.protocol.geometry import describe, from_edges
from deskbrid.protocol.records import Rect

Preset = Literal[
    "left",
    "right",
    "top",
    "bottom",
    "top_left",
    "top_right",
    "bottom_left",
    "bottom_right",
    "center",
    "fill",
]


def tile_frame(area: Rect, preset: Preset, padding: int, frame: Rect) -> Rect:
    """`padding` is the gap to the area's edges, and between two neighbouring tiles."""
    sides = preset.split("_")

    def span(start: int, length: int, own: int, first: str, second: str) -> tuple[int, int]:
        low, high = start + padding, start + length - padding
        middle = (low + high - padding) // 2
        if preset == "center":
            low += max(0, high - low - own) // 2
            return low, min(high, low + own)
        return middle + padding if second in sides else low, middle if first in sides else high

    left, right = span(area["x"], area["width"], frame["width"], "left", "right")
    top, bottom = span(area["y"], area["height"], frame["height"], "top", "bottom")
    if right <= left or bottom <= top:
        raise InvalidParams(f"A padding of {padding} leaves no room in {describe(area)}.")
    return from_edges(left, top, right, bottom)
