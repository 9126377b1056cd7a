"""The text that an element holds."""

from deskbrid.protocol import limits
from deskbrid.protocol.errors import InvalidParams, PermissionDenied
from deskbrid.protocol.phrases import quote
from deskbrid.ui.bus import atspi
from deskbrid.ui.bus.apps import App
from deskbrid.ui.node import Node, View
from deskbrid.ui.tree.details import VALUE_CHARACTERS


def whole_text(app: App, node: Node) -> str | None:
    count = app.ask_one(node.path, atspi.CHARACTER_COUNT)
    if count and count > limits.ELEMENT_CHARACTERS:
        raise InvalidParams(
            f"The text has {count} characters, past the limit of {limits.ELEMENT_CHARACTERS}."
        )
    # GTK 4 does not take -1 for the end.
    text: str | None = app.ask_one(node.path, atspi.text_up_to(count)) if count else None
    return "" if count == 0 else text


def text_of(view: View, node: Node) -> str:
    """A field's content; or, of anything else, the text in and below it."""
    if node.is_password:
        raise PermissionDenied(f"{quote(node.name)} is a password field, which is never read.")
    if view.reading and node is view.root:
        return view.reading.text
    if node.value is not None or node.role == "textbox":
        return _content(view, node.entry)
    if not node.children:
        return "" if node.role == "document" else node.name
    text, last = "", None
    for each in list(node.walk())[1:]:
        if not (each.is_password or (each.children and each.value is None)):
            box = each.bounds
            is_beside = last and box and abs(box["y"] - last["y"]) < last["height"] / 2
            piece = each.name if each.value is None else _content(view, each)
            text += ("" if last is None else " " if is_beside else "\n") + piece
            last = box or last or view.window["geometry"]
    return text


def _content(view: View, node: Node) -> str:
    if view.app and len(node.value or "") > VALUE_CHARACTERS:
        return (whole_text(view.app, node) or "").replace(atspi.EMBEDDED, "")
    if not node.value and node.children and node.role == "textbox":
        return "\n".join(text_of(view, child) for child in node.children)
    return node.value or ""
