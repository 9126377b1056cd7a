"""Naming each field after its visible label: by relation, then by place, never by order."""

import re

from deskbrid.protocol.geometry import edges
from deskbrid.protocol.records import Rect
from deskbrid.ui import roles
from deskbrid.ui.node import Node

_LONGEST_LABEL = 80
_FARTHEST_LEFT, _FARTHEST_ABOVE, _SLACK = 400, 30, 4
_MOST_PAIRS = 250_000
_RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff]")


def name_fields(root: Node, by_key: dict[str, Node]) -> None:
    """`by_key` also has what was pruned."""
    nodes = list(root.walk())
    # The entry in a combobox goes by the combobox.
    inner = {child for node in nodes if node.role == "combobox" for child in node.children}
    unlabelled = []
    for node in nodes:
        if labels := _tied_labels(node, by_key):
            _name_after(node, labels)
        elif node not in inner and node.bounds and _wants_label(node):
            unlabelled.append(node)
    free = [
        node
        for node in nodes
        if (node.role == "label" or (node.role in ("cell", "header") and node.in_document))
        and not (node.names_a_field or node.is_in_sheet)
        and _could_label(node.name.strip())
    ]
    _pair_by_place(unlabelled, free, [node for node in nodes if node.role in roles.CONTROLS])
    for node in nodes:
        node.name = node.name.strip() or node.alias


def _tied_labels(field: Node, by_key: dict[str, Node]) -> list[Node]:
    if (
        field.name
        and field.in_document
        and any(above.role == "textbox" for above in field.ancestors())
    ):
        return []  # The day, month and year of a date share one label.
    return [
        each
        for holder in filter(None, map(by_key.get, field.labelled_by))
        # Qt ties a field to the box around it, too.
        if holder.role == "label" or holder not in (field, *field.ancestors())
        # GTK 4 ties a combobox to its own choice.
        if not (field.role == "combobox" and field in holder.ancestors())
        for each in holder.walk()
        if each.role == "label" and each.name.strip()
    ]


def _could_label(text: str) -> bool:
    """A sentence near a field is a message."""
    return len(text) <= _LONGEST_LABEL and not (text.endswith((".", "!")) and text.count(" ") > 2)


def _wants_label(node: Node) -> bool:
    if node.role in ("checkbox", "radio"):
        return not node.name
    if node.role in ("button", "calendar"):
        return not (node.name or node.alias)
    # A page's author names a field on purpose, and any text may lie beside it.
    return node.role in roles.FIELDS and not (node.name and node.in_document)


def _name_after(field: Node, labels: list[Node]) -> None:
    field.alias, field.is_labelled = field.name or field.alias, True
    field.name = " ".join(label.name.strip() for label in labels).rstrip(":\uff1a \xa0")
    for label in labels:
        label.names_a_field = True


def _pair_by_place(fields: list[Node], labels: list[Node], controls: list[Node]) -> None:
    """The nearest pairs first, so that a label goes to one field alone."""
    pairs = [
        (distance, field, label)
        for field in fields[: _MOST_PAIRS // (len(labels) + len(controls) + 1)]
        for label in labels
        if field.bounds
        and label.bounds
        and (distance := _distance(label.bounds, field.bounds, field.role)) is not None
    ]
    named = set()
    for (side, _), field, label in sorted(pairs, key=lambda pair: pair[0]):
        if field in named or label.names_a_field:
            continue
        if side == "trailing" and not _RIGHT_TO_LEFT.search(label.name):
            continue
        # These take only a label that is plainly one. GTK 3's switch is a toggle button.
        is_choosy = field.name or (field.role == "button" and field.role_number != roles.TOGGLE)
        if is_choosy and not label.name.rstrip().endswith(":"):
            continue
        if side != "beside" or not any(_is_between(label, each, field) for each in controls):
            named.add(field)
            _name_after(field, [label])


def _distance(label: Rect, field: Rect, role: str) -> tuple[str, int] | None:
    """Which side the label is on, in words that sort by preference, and how far."""
    left, top, right, bottom = edges(label)
    field_left, field_top, field_right, field_bottom = edges(field)
    shared = min(bottom, field_bottom) - max(top, field_top)
    if 2 * shared >= min(label["height"], field["height"]):
        if role in ("checkbox", "radio") and -_SLACK <= left - field_right <= _FARTHEST_ABOVE:
            return "after", left - field_right
        if -_SLACK <= field_left - right <= _FARTHEST_LEFT:
            return "beside", field_left - right + abs(top - field_top)
        if -_SLACK <= left - field_right <= _FARTHEST_ABOVE:
            return "trailing", left - field_right
    elif -_SLACK <= field_top - bottom <= _FARTHEST_ABOVE and field_left < right:
        return (
            None if left >= field_right else ("over", field_top - bottom + abs(left - field_left))
        )
    return None


def _is_between(label: Node, other: Node, field: Node) -> bool:
    if other is field or not (label.bounds and other.bounds and field.bounds):
        return False
    left, top, right, bottom = edges(other.bounds)
    middle = label.bounds["y"] + label.bounds["height"] // 2
    return (
        top <= middle < bottom
        and left >= edges(label.bounds)[2] - _SLACK
        and right <= field.bounds["x"] + _SLACK
    )
