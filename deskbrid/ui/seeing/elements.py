"""An element as a caller gets it: a ref, a record or a line of text."""

import json
from collections.abc import Sequence

from deskbrid.protocol.records import Element
from deskbrid.ui import roles
from deskbrid.ui.node import Node, View
from deskbrid.ui.seeing.memory import MEMORY

_NOISE = ("", "dodefault", "showcontextmenu", "clickancestor")
_NAME_CHARACTERS = 500
_to_json = json.JSONEncoder(ensure_ascii=False).encode


def refs_of(view: View, nodes: Sequence[Node]) -> list[str]:
    return MEMORY.refs(view.window["id"], (node.key for node in nodes))


def elements_of(view: View, nodes: Sequence[Node]) -> list[Element]:
    controls = [node for node in nodes if node.role in roles.CONTROLS or node.in_document]
    actions = view.app.actions(controls) if view.app and not view.is_silent else {}
    return [
        {
            "ref": ref,
            "role": node.role,
            "name": node.name,
            "value": node.value,
            "states": node.states(),
            "bounds": node.bounds,
            # GTK 4 adds every command that the widget knows, as in clipboard.copy.
            "actions": [a for a in actions.get(node, ()) if a not in _NOISE and "." not in a],
            "window_id": view.window["id"],
            "source": view.source,
        }
        for node, ref in zip(nodes, refs_of(view, nodes), strict=True)
    ]


def as_elements(matches: Sequence[tuple[View, Node]]) -> list[Element]:
    views = dict.fromkeys(view for view, _ in matches)
    return [e for view in views for e in elements_of(view, [n for v, n in matches if v is view])]


def line_of(node: Node, ref: str) -> str:
    """Text is quoted as in JSON, so that none can pass for another element."""
    name = node.name if len(node.name) <= _NAME_CHARACTERS else node.name[:_NAME_CHARACTERS] + "…"
    words = [node.role, *([_to_json(name)] if name else []), f"[{ref}]", *node.states()]
    if node.value:
        words += "=", _to_json(node.value)
    if node.unread:
        words.append(f"(+{node.unread} not read)")
    return " ".join(words)
