"""A window as an indented text, and what has changed in it."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from deskbrid.ui import atspi
from deskbrid.ui.memory import MEMORY
from deskbrid.ui.node import Node, View
from deskbrid.ui.scene import refs_of

_NAME_CHARACTERS = 500
_to_json = json.JSONEncoder(ensure_ascii=False).encode


class Entry(NamedTuple):
    node: Node
    ref: str
    depth: int
    line: str


def line_of(node: Node, ref: str) -> str:
    """Text is quoted as in JSON, so that none can pass for another element."""
    name = node.name if len(node.name) <= _NAME_CHARACTERS else node.name[:_NAME_CHARACTERS] + "…"
    words = [node.role, *([_to_json(name)] if name else []), f"[{ref}]", *node.states()]
    if node.value:
        words += "=", _to_json(node.value)
    if node.unread:
        words.append(f"(+{node.unread} not read)")
    return " ".join(words)


def is_listed(node: Node) -> bool:
    is_blank = node.is_in_sheet and not node.value and not node.bits & atspi.FOCUSED
    return not (node.names_a_field or is_blank)


def _listed(root: Node) -> Iterator[tuple[Node, int]]:
    stack = [(root, 0)]
    while stack:
        node, depth = stack.pop()
        yield node, depth
        stack += [(child, depth + 1) for child in reversed(node.children) if is_listed(child)]


def entries_of(view: View, max_nodes: int) -> tuple[list[Entry], int]:
    """In reading order, and how many were left out. What is scrolled away goes first."""
    listed = list(_listed(view.root))
    if left_out := max(0, len(listed) - max_nodes):
        ranked = sorted(range(len(listed)), key=lambda index: listed[index][0].is_offscreen)
        listed = [listed[index] for index in sorted(ranked[:max_nodes])]
    refs = refs_of(view, [node for node, _ in listed])
    pairs = zip(listed, refs, strict=True)
    return [Entry(node, ref, depth, line_of(node, ref)) for (node, depth), ref in pairs], left_out


def as_text(entries: Sequence[Entry]) -> list[str]:
    """The cells of a row share a line."""
    lines: list[str] = []
    last: Entry | None = None
    for entry in entries:
        if last and last.depth == entry.depth and _is_same_row(last.node, entry.node):
            lines[-1] += f" |{entry.line.removeprefix(entry.node.role)}"
        else:
            lines.append("  " * entry.depth + entry.line)
        last = entry
    return lines


def _is_same_row(left: Node, right: Node) -> bool:
    if left.role != right.role or left.role not in ("cell", "header"):
        return False
    return bool(left.bounds and right.bounds and left.bounds["y"] == right.bounds["y"])


def gone_from(view: View, refs: Iterable[str]) -> list[str]:
    """What `max_nodes` leaves out has not gone."""
    present = {(view.window["id"], node.key) for node, _ in _listed(view.root)}
    return [ref for ref in refs if MEMORY.element(ref) not in present]


def changes_as_text(before: dict[str, str], changed: Sequence[Entry], gone: list[str]) -> list[str]:
    top = min((entry.depth for entry in changed), default=0)
    return [f"- {before[ref]}" for ref in gone] + [
        f"{'~' if entry.ref in before else '+'} {'  ' * (entry.depth - top)}{entry.line}"
        for entry in changed
    ]
