"""The text that an element holds."""

from collections.abc import Iterator

from deskbrid.protocol import limits
from deskbrid.protocol.errors import InvalidParams, PermissionDenied
from deskbrid.protocol.phrases import quote
from deskbrid.ui.bus import atspi
from deskbrid.ui.bus.apps import App
from deskbrid.ui.node import Node, View


def whole_text(app: App, node: Node) -> str | None:
    count = app.ask_one(node.path, atspi.CHARACTER_COUNT)
    if count and count > limits.ELEMENT_CHARACTERS:
        raise InvalidParams(
            f"The text has {count} characters, past the limit of {limits.ELEMENT_CHARACTERS}."
        )
    # GTK 4 does not take -1 for the end.
    text: str | None = app.ask_one(node.path, atspi.text_up_to(count)) if count else None
    return "" if count == 0 else text and app.toolkit.unpadded(text)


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
    for each in _with_text(node):
        box = each.bounds
        is_beside = last and box and abs(box["y"] - last["y"]) < last["height"] / 2
        piece = each.name if each.value is None else _content(view, each.entry)
        text += ("" if last is None else " " if is_beside else "\n") + piece
        last = box or last or view.window["geometry"]
    return text


def _with_text(node: Node) -> Iterator[Node]:
    """An item has taken the text inside it for its name, and still holds its links."""
    is_item = node.role in ("cell", "heading", "listitem") and node.name
    if is_item:
        yield node
    for child in node.children:
        if child.is_password or (is_item and child.role == "link" and child.name in node.name):
            continue
        if child.value is not None or not child.children:
            yield child
        if child.children:
            yield from _with_text(child)


def _content(view: View, node: Node) -> str:
    if view.app and node.is_abridged:
        return (whole_text(view.app, node) or "").replace(atspi.EMBEDDED, "")
    if not node.value and node.children and node.role == "textbox":
        return "\n".join(text_of(view, child) for child in node.children)
    return node.value or ""
