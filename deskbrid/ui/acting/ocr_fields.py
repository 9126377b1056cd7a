"""Filling a field in a window that has no tree: the box that lies right of its label."""

from deskbrid import waiting
from deskbrid.backends.ports import Capture, Monitors
from deskbrid.control.paste import is_terminal
from deskbrid.control.targets import on_screen
from deskbrid.protocol.errors import BackendError, InvalidParams, NotSupported
from deskbrid.protocol.geometry import edges, from_edges, overlap, rect
from deskbrid.protocol.phrases import quote
from deskbrid.protocol.records import Rect
from deskbrid.ui.acting import clicking
from deskbrid.ui.acting.hands import Hands
from deskbrid.ui.bus import atspi
from deskbrid.ui.node import Node, View
from deskbrid.ui.tree import placement
from deskbrid.vision import images
from deskbrid.vision.text import find_text

_NARROWEST_FIELD, _GAP = 24, 3
_BLINK_SECONDS, _READ_BACK_SECONDS = 2, 3


def _field_beside(hands: Hands, view: View, label: Rect) -> Rect | None:
    """The first wide stretch that is brighter, or in a dark theme darker, than the label's ground.

    A button is neither.
    """
    desktop = hands.scene.desktop
    _, top, right, bottom = edges(label)
    end = edges(placement.content_of(desktop, view.window))[2]
    if end - right < _NARROWEST_FIELD:
        return None
    strip = on_screen(desktop.part(Monitors), from_edges(right + _GAP, top, end, bottom))
    with desktop.part(Capture).capture(strip) as frame:
        grey = images.to_image(frame).convert("L").resize((strip["width"], strip["height"]), 0)
    rows, width = grey.tobytes(), grey.width
    ground = rows[0]
    # Text in the field leaves a column of it clear somewhere.
    extreme = max if ground >= 128 else min
    shades = [extreme(rows[x::width]) for x in range(width)]
    start = 0
    for x, shade in enumerate([*shades, ground]):
        if extreme(shade, ground) == ground:
            if x - start >= _NARROWEST_FIELD:
                return rect(strip["x"] + start, top, x - start, bottom - top)
            start = x + 1
    return None


def _pixels_of(hands: Hands, field: Rect) -> bytes:
    desktop = hands.scene.desktop
    # An empty field's cursor lies at its very edge.
    left, top, right, bottom = edges(field)
    area = on_screen(desktop.part(Monitors), from_edges(left - _GAP, top, right + _GAP, bottom))
    with desktop.part(Capture).capture(area) as frame:
        return images.to_image(frame).tobytes()


def set_text(hands: Hands, view: View, label: Node, text: str) -> None:
    if not text.isprintable():
        raise InvalidParams(
            "Without an accessibility tree, only one line of plain text can be set."
        )
    is_form = label.bounds and not is_terminal(view.window["app_id"])
    if not (field := label.bounds and is_form and _field_beside(hands, view, label.bounds)):
        raise NotSupported(
            f"The window has no accessibility tree, and no field shows beside {quote(label.name)}. "
            "Click where the text goes, and use input.keyboard."
        )
    label.role, label.bounds, label.bits = "textbox", field, label.bits | atspi.EDITABLE
    before = _pixels_of(hands, field)
    # Toolkits differ on the keys that select all, and agree on three clicks.
    clicking.click_for_real(hands, view, label, times=3)
    # With no cursor or selection here, the keys would go to another field.
    if not waiting.wait_until(
        lambda: _pixels_of(hands, field) != before, waiting.briefly(_BLINK_SECONDS)
    ):
        raise BackendError(
            f"The box beside {quote(label.name)} shows no cursor when clicked, so nothing was "
            "typed. If it is not disabled, use input.keyboard."
        )
    hands.press(view.window, "BackSpace")
    if text:
        hands.enter(view.window, text)

    def shows_it() -> bool:
        reading = hands.scene.pixels(view.window).reading
        found = find_text(reading, text) if reading else []
        return any(match.whole_words and overlap(match.box, field) for match in found)

    if text.strip() and not waiting.wait_until(shows_it, waiting.briefly(_READ_BACK_SECONDS)):
        raise BackendError(
            f"The text was typed beside {quote(label.name)}, but OCR does not see it there. "
            "The field may hide or cut it; a screenshot will tell.",
            typed=len(text),
        )
    label.value = text
