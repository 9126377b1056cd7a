"""From an app's coordinates to the desktop's.

A toolkit's top-level element may stand for the window's frame, its content or its buffer with
the shadows; its origin may be the screen's or its own; and its pixels may be scaled. Whichever
of these has the element's size tells which.
"""

import contextlib

from deskbrid.backends.desktop import Desktop
from deskbrid.backends.ports import Surfaces
from deskbrid.protocol.errors import NotSupported
from deskbrid.protocol.geometry import rect
from deskbrid.protocol.records import Rect, Window

#: A scale, then an offset.
Mapping = tuple[float, float, float]

# A scale other than 1 must fit clearly better.
_SCALED_PENALTY = 24
_WIDEST_BORDERS, _TALLEST_TITLE = 24, 50
CLOSE_FIT = 8
LOOSE_FIT = _SCALED_PENALTY + 2 * CLOSE_FIT


def areas_of(desktop: Desktop, window: Window) -> list[Rect]:
    """What the top-level element may stand for. Empty if the desktop does not tell."""
    areas = [window["geometry"]]
    with contextlib.suppress(NotSupported):
        surface = desktop.part(Surfaces).surface(window)
        areas = [surface.buffer, surface.content, *areas]
    return [area for area in areas if area["width"] > 0]


def content_of(desktop: Desktop, window: Window) -> Rect:
    with contextlib.suppress(NotSupported):
        return desktop.part(Surfaces).surface(window).content
    return window["geometry"]


def fit(anchors: list[Rect], areas: list[Rect]) -> tuple[float, Mapping] | None:
    """How badly the best anchor fits the best area, in pixels, and the mapping between them."""
    fits = []
    for anchor in anchors:
        for area in areas:
            # Desktops scale in steps of a twentieth, or of an eighth.
            ratio = area["width"] / anchor["width"]
            steps = [round(ratio * n) / n for n in (4, 8, 20)] + [1 / max(1, round(4 / ratio) / 4)]
            for scale in dict.fromkeys([1.0, *(step for step in steps if abs(step - 1) > 0.15)]):
                spare_x = area["width"] - anchor["width"] * scale
                spare_y = area["height"] - anchor["height"] * scale
                misfit = abs(spare_x) + abs(spare_y) + _SCALED_PENALTY * (scale != 1)
                x, y = area["x"] - anchor["x"] * scale, area["y"] - anchor["y"] * scale
                # What is left over is the app's own border, and a title bar on top of that.
                if 0 <= spare_x <= _WIDEST_BORDERS and -2 <= spare_y - spare_x <= _TALLEST_TITLE:
                    x, y = x + spare_x / 2, y + spare_y - spare_x / 2
                    misfit = min(misfit, CLOSE_FIT + _SCALED_PENALTY * (scale != 1))
                # A window that is being resized must not pass for a scaled one.
                if scale == 1 or misfit <= LOOSE_FIT:
                    fits.append((misfit, (scale, x, y)))
    return min(fits, key=lambda each: each[0], default=None)


def to_desktop(area: Rect | None, mapping: Mapping | None) -> Rect | None:
    if not (area and mapping):
        return None
    scale, x, y = mapping
    return rect(
        round(area["x"] * scale + x),
        round(area["y"] * scale + y),
        max(1, round(area["width"] * scale)),
        max(1, round(area["height"] * scale)),
    )
