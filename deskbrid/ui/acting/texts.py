"""Getting an element's text, and setting it."""

import math

from deskbrid import waiting
from deskbrid.protocol.errors import BackendError, InvalidParams
from deskbrid.protocol.phrases import quote
from deskbrid.protocol.records import Window
from deskbrid.ui.acting import clicking, ocr_fields
from deskbrid.ui.acting.hands import Hands
from deskbrid.ui.bus import atspi
from deskbrid.ui.bus.apps import App
from deskbrid.ui.node import Node, View
from deskbrid.ui.seeing.contents import text_of, whole_text
from deskbrid.ui.seeing.locator import Need
from deskbrid.ui.tree.details import abridged, find_masked, is_dots, number_text

_NUMERIC = ("slider", "spinbutton")
_FOCUS_SECONDS, _READ_BACK_SECONDS = 1, 2.5
_BREAKS = str.maketrans("\u2028\u2029", "\n\n")


def _takes_text(node: Node) -> bool:
    if node.role == "combobox":
        return node.is_editable or node.entry is not node
    is_field = node.role in ("textbox", "document", "paragraph", "cell")
    return node.role in _NUMERIC or (is_field and node.is_editable) or _is_disabled_field(node)


def _is_disabled_field(node: Node) -> bool:
    return node.role == "textbox" and not node.is_enabled


TAKES_TEXT = Need(_takes_text, "a field that takes text", is_for_input=True)


def set_text(hands: Hands, view: View, field: Node, text: str) -> None:
    """Returns once the field is seen to hold the text."""
    if not view.app:
        return ocr_fields.set_text(hands, view, field, text)
    node = field.entry
    if node.role in _NUMERIC:
        field.value = _set_number(view.app, hands, view, node, text)
        return
    if "\n" in text and node.role != "document" and not node.bits & atspi.MULTI_LINE:
        raise InvalidParams(f"{quote(field.name)} holds one line, and the text has a line break.")
    if node.is_in_sheet:
        return _fill_cell(hands, view, node, text)
    put_text(hands, view, field, text)
    read_back(hands, view, field, text)
    field.value = None if node.is_password else abridged(text, len(text))
    view.refresh(field)


def _fill_cell(hands: Hands, view: View, cell: Node, text: str) -> None:
    def is_current() -> bool:
        again = hands.scene.again(view, cell)
        return bool(again and again[1].bits & atspi.FOCUSED)

    clicking.click_for_real(hands, view, cell)
    if not waiting.wait_until(is_current, waiting.deadline()):
        raise BackendError(f"The cell {cell.name} takes no focus. Nothing was typed.")
    hands.press(view.window, "Delete", *["F2"] * bool(text))
    if text:
        hands.enter(view.window, text, is_prose=True)
        hands.press(view.window, "Return")

    def shows_it() -> bool:
        again = hands.scene.again(view, cell)
        cell.value = again[1].value if again else None
        # A formula shows its result.
        return cell.value == abridged(text, len(text)) or bool(text[:1] == "=" and cell.value)

    if not waiting.wait_until(shows_it, waiting.briefly(_READ_BACK_SECONDS)):
        raise BackendError(
            f"The cell {cell.name} shows {quote(cell.value)} instead. The sheet has reformatted or "
            "refused the text.",
            value=cell.value,
        )


def _set_number(app: App, hands: Hands, view: View, node: Node, text: str) -> str:
    least, greatest = app.ask([(node.path, atspi.LEAST_VALUE), (node.path, atspi.GREATEST_VALUE)])
    try:
        number = float(text)
    except ValueError:
        number = math.nan
    has_range = least is not None and greatest is not None and least < greatest
    if not (least <= number <= greatest if has_range else math.isfinite(number)):
        span = f" from {number_text(least)} to {number_text(greatest)}" if has_range else ""
        raise InvalidParams(f"{quote(node.name)} takes a number{span}, not {quote(text)}.")
    if node.role == "spinbutton" and node.in_document:
        put_text(hands, view, node, text)
    else:
        app.tell(node.path, atspi.set_value(number))

    def present() -> float:
        now: float | None = app.ask_one(node.path, atspi.VALUE)
        return math.nan if now is None else now

    if not waiting.wait_until(
        lambda: math.isclose(present(), number, rel_tol=1e-6), waiting.briefly(1)
    ):
        raise BackendError(f"{quote(node.name)} holds {number_text(present())}, not {quote(text)}.")
    return number_text(number)


def put_text(hands: Hands, view: View, field: Node, text: str) -> None:
    app, node = view.reachable_app, field.entry
    setter = atspi.method("EditableText.SetTextContents", "s", text)
    # Firefox says that it has set a page's field, and leaves it as it was.
    is_settable = not node.in_page and app.implements(node.path, "EditableText")
    if not (is_settable and app.tell(node.path, setter)):
        window = give_focus(hands, view, node)
        hands.press(window, "ctrl+a", *([] if text else ["BackSpace"]))
        if text:
            hands.enter(
                window,
                text,
                is_prose=node.role in ("document", "paragraph"),
                wait_for_text=lambda: read_back(hands, view, field, text),
            )


def give_focus(hands: Hands, view: View, field: Node) -> Window:
    app, node, window = view.reachable_app, field.entry, hands.focus(view.window)

    def has_focus() -> bool:
        states = app.ask_each([field, *node.walk()], atspi.STATE)
        return any(atspi.state_bits(state) & atspi.FOCUSED for _, state in states)

    if not has_focus():
        is_asked = app.tell(node.path, atspi.GRAB_FOCUS)
        if not (is_asked and waiting.wait_until(has_focus, waiting.briefly(_FOCUS_SECONDS))):
            clicking.click_for_real(hands, view, node)
            # GTK 4 gives the focus to a part of the entry that it does not list.
            if not (app.toolkit.is_gtk4 or waiting.wait_until(has_focus, waiting.deadline())):
                raise BackendError(f"{quote(field.name)} takes no focus. Nothing was typed.")
    return window


def held(hands: Hands, view: View, field: Node) -> str | None:
    """What a field holds now."""
    text = whole_text(view.reachable_app, node := field.entry)
    if text is None or atspi.EMBEDDED in text:
        again = hands.scene.again(view, node)
        return again and text_of(*again)
    return text


def read_back(hands: Hands, view: View, field: Node, text: str) -> None:
    app, node = view.reachable_app, field.entry
    now: str | None = None

    def holds_it() -> bool:
        nonlocal now
        find_masked(app, [node])
        if node.is_password:
            # Qt and Chromium count in UTF-16, and Qt may say 0 for a password.
            lengths = len(text), len(text.encode("utf-16-le")) // 2, *[0][: app.toolkit.is_qt]
            return app.ask_one(node.path, atspi.CHARACTER_COUNT) in lengths
        now = held(hands, view, node)
        node.is_password = bool(node.in_document and now and is_dots(now) and now != text)
        return now is not None and now.translate(_BREAKS) in (text, text.replace("\r\n", "\n"))

    if not waiting.wait_until(holds_it, waiting.briefly(_READ_BACK_SECONDS)):
        raise BackendError(
            f"The {field.role} {quote(field.name)} holds "
            f"{'something else' if now is None else quote(now)} instead. "
            "The app limits or rewrites its text.",
            value=now and abridged(now, len(now)),
        )
