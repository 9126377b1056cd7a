"""Where the widgets of GTK 4.18 really are.

It adds up the places of a widget's ancestors without their borders and padding, and tells those
in no other way. But padding takes room, so what a box's children leave free is a limit to it.
That gives an estimate for `bounds`, and a range that is safe to click in. Where the range is too
wide for the element, labels that OCR finds nearby narrow it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from deskbrid.protocol.geometry import bounds, edges, from_edges, overlap
from deskbrid.protocol.records import Rect
from deskbrid.ui.bus import atspi
from deskbrid.ui.bus.apps import App
from deskbrid.ui.names import plain
from deskbrid.ui.node import Node, Span, View
from deskbrid.ui.tree import placement
from deskbrid.vision.text import Reading, find_text

#: More room than this is taken to be simply unused.
_ROOMIEST = 72
#: Allowed for where the children overflow, and so set no limit.
_UNDER_OVERFLOW = 8
_INK_SLACK = 2
_SMALLEST_TARGET = 4
_MOST_LANDMARKS = 40
_AXES = 0, 1


class _Landmark(NamedTuple):
    node: Node
    #: How far it may be from its bounds, along each axis.
    spans: Sequence[Span]


def allow_for(app: App, root: Node, nodes: Sequence[Node]) -> None:
    """Move each to its likeliest place. `nodes` are unpruned, with parents before children."""
    boxes = {node: node.bounds for node in nodes}
    bare = [node for node in nodes if not node.bounds]
    boxes |= {node: atspi.area(extents) for node, extents in app.ask_each(bare, app.extents)}
    inside: dict[Node | None, list[Rect]] = {}
    for node, box in boxes.items():
        if box:
            inside.setdefault(node.parent, []).append(box)
    shifts: dict[Node | None, placement.Mapping] = {}
    for node, box in boxes.items():
        _, x, y = node.shift = shifts.get(node.parent, node.shift)
        node.bounds = placement.to_desktop(node.bounds, node.shift)
        if box and node is root:
            # A window's own place is given from inside its padding.
            x, y = -box["x"], -box["y"]
        elif box and node in inside:
            (right, across), (down, along) = (_inset(box, inside[node], axis) for axis in _AXES)
            x, y, node.play = x + right, y + down, (across, along)
        shifts[node] = 1, x, y


def _inset(box: Rect, children: list[Rect], axis: int) -> tuple[int, Span]:
    """The likeliest padding before the children, and how far the true one may be from that."""
    start, end = edges(box)[axis::2]
    first, last = edges(bounds(children))[axis::2]
    before, after = first - start, end - last
    if len(children) == 1 and edges(children[0]) != edges(box) and _is_same_size(box, children[0]):
        return after, (0, 0)  # A stack's page and its widget both count the widget's margin.
    if before < 0 or after < 0:
        return 0, (0, _UNDER_OVERFLOW)
    likeliest = max(0, after - before) // 2 if after <= _ROOMIEST else 0
    return likeliest, (-likeliest, min(after, _ROOMIEST) - likeliest)


def _is_same_size(one: Rect, other: Rect) -> bool:
    return (one["width"], one["height"]) == (other["width"], other["height"])


def sure_part(view: View, node: Node, reading: Reading | None = None) -> Rect | None:
    """What is on show of the element, whatever the paddings are."""
    landmarks = [_Landmark(view.root, [(0, 0), (0, 0)])]
    if reading:
        landmarks += _landmarks(view, node, reading, landmarks[0])
    part: Rect | None = None
    for each in (node, *node.ancestors()):
        if each is not node and each.is_popup:
            break
        if each is node or each is view.root or (each.is_scroller and each.bounds):
            if not (each.bounds and (spans := _spans(view, each, landmarks))):
                return None
            left, top, right, bottom = edges(each.bounds)
            (least_x, most_x), (least_y, most_y) = spans
            sure = from_edges(left + most_x, top + most_y, right + least_x, bottom + least_y)
            if not (part := overlap(sure, part or sure)):
                return None
    return part if part and min(part["width"], part["height"]) >= _SMALLEST_TARGET else None


def _spans(view: View, node: Node, landmarks: Sequence[_Landmark]) -> list[Span] | None:
    """How far it may be from its bounds. None if the landmarks contradict each other."""
    scale = view.mapping[0] if view.mapping else 1
    own, spans = set(node.ancestors()), []
    for axis in _AXES:
        lows, highs = [], []
        for mark in landmarks:
            # The padding of a box that holds both moves both alike.
            other = set(mark.node.ancestors())
            plays = [box.play[axis] for box in own - other]
            plays += [(-box.play[axis][1], -box.play[axis][0]) for box in other - own]
            lows.append(mark.spans[axis][0] + round(scale * sum(low for low, _ in plays)))
            highs.append(mark.spans[axis][1] + round(scale * sum(high for _, high in plays)))
        if max(lows) > min(highs):
            return None
        spans.append((max(lows), min(highs)))
    return spans


def _landmarks(view: View, target: Node, reading: Reading, root: _Landmark) -> Iterator[_Landmark]:
    """The nearest labels that cannot be mistaken. The ink of each lies within its true place."""
    labels = [node for node in view.by_key.values() if node.role == "label" and node.bounds]
    counts = Counter(plain(label.name) for label in labels)
    around = {target, *target.ancestors()}
    labels.sort(key=lambda label: -len(around.intersection((label, *label.ancestors()))))
    for label in labels[:_MOST_LANDMARKS]:
        name = plain(label.name)
        if not (name and counts[name] == 1 and label.bounds):
            continue
        inks = [match.box for match in find_text(reading, label.name) if match.exact]
        if len(inks) == 1:
            box, ink = edges(label.bounds), edges(inks[0])
            spans = [
                (ink[axis + 2] - box[axis + 2] - _INK_SLACK, ink[axis] - box[axis] + _INK_SLACK)
                for axis in _AXES
            ]
            if _spans(view, label, [root, mark := _Landmark(label, spans)]):
                yield mark
