"""Drawing each control's ref on a screenshot. Importing this loads Pillow."""

import functools
from typing import Any

from PIL import ImageDraw, ImageFont

from deskbrid.backends.desktop import Desktop
from deskbrid.backends.ports import Frame
from deskbrid.protocol.geometry import contains, edges, overlap, rect
from deskbrid.protocol.records import Rect, Window
from deskbrid.ui import roles
from deskbrid.ui.node import Node, View
from deskbrid.ui.seeing.elements import line_of, refs_of
from deskbrid.ui.seeing.scene import Scene
from deskbrid.ui.seeing.snapshot import is_listed
from deskbrid.ui.service import Accessibility
from deskbrid.vision import images

_MOST_MARKS = 300
_COLOURS = ("#c4001a", "#0047c2", "#00702b", "#8a00b0", "#9c4a00")
_FONT_PIXELS = 11


class Marks:
    """Of one window, the focused by default: no desktop tells what covers the others."""

    def __init__(
        self, desktop: Desktop, accessibility: Accessibility, window: Window | None, region: Rect
    ) -> None:
        self._region = region
        self._marks: list[tuple[Node, str, Rect]] = []
        scene = Scene(desktop, accessibility)
        focused = next((each for each in scene.refresh() if each["is_focused"]), None)
        if window := window or focused:
            shown = _on_show(view := scene.view(window), region)
            refs = refs_of(view, list(shown))
            self._marks = list(zip(shown, refs, shown.values(), strict=True))

    def lines(self) -> list[str]:
        return [line_of(node, ref) for node, ref, _ in self._marks]

    def drawn_on(self, frame: Frame) -> Frame:
        """The frame shows the region, at any scale."""
        image = images.to_image(frame)
        pen, scale = ImageDraw.Draw(image), image.width / self._region["width"]
        corner = edges(self._region)[:2] * 2
        tags: list[tuple[Rect, str, str]] = []
        for number, (_, ref, area) in enumerate(self._marks):
            left, top, right, bottom = (
                round((edge - at) * scale) for edge, at in zip(edges(area), corner, strict=True)
            )
            colour = _COLOURS[number % len(_COLOURS)]
            pen.rectangle((left, top, right, bottom), outline=colour)
            _, _, width, height = map(int, pen.textbbox((0, 0), ref, _font()))
            # At the right a tag hides least of the text, and a narrow control gets it outside.
            is_roomy = right - left > 2.5 * width
            outside = [y for y in (top - height + 2, bottom - 2) if 0 <= y <= image.height - height]
            places = [
                rect(max(0, x), y, width + 2, height)
                for y in ([top, *outside] if is_roomy else [*outside, top])
                for x in (right - width - 2, left)
            ]
            free = (each for each in places if not any(overlap(each, tag[0]) for tag in tags))
            tags.append((next(free, places[0]), ref, colour))
        for place, ref, colour in tags:
            pen.rectangle(edges(place), fill=colour)
            pen.text((place["x"] + 1, place["y"] - 1), ref, fill="white", font=_font())
        return images.to_frame(image)


def _on_show(view: View, region: Rect) -> dict[Node, Rect]:
    shown = {}
    for node in list(view.root.walk())[1:]:
        is_wanted = (
            node.is_enabled and is_listed(node) and (node.role in roles.CONTROLS or not view.app)
        )
        part = view.visible_part(node) if is_wanted and not node.is_offscreen else None
        if part := part and overlap(part, region):
            shown[node] = part
    # An open menu hides what is under it.
    covers = [area for node, area in shown.items() if node.is_in_popup]
    clear = [
        (node, area)
        for node, area in shown.items()
        if node.is_in_popup or not any(contains(cover, *_middle(area)) for cover in covers)
    ]
    return dict(clear[:_MOST_MARKS])


def _middle(area: Rect) -> tuple[int, int]:
    return area["x"] + area["width"] // 2, area["y"] + area["height"] // 2


@functools.cache
def _font() -> Any:
    try:
        return ImageFont.truetype("DejaVuSans-Bold.ttf", _FONT_PIXELS)
    except OSError:
        return ImageFont.load_default()
