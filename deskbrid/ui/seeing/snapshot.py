"""A window as an indented text, and what has changed in it."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from deskbrid.control.matching import find_window, label
from deskbrid.protocol.errors import NotSupported
from deskbrid.protocol.phrases import quote
from deskbrid.ui.bus import atspi
from deskbrid.ui.node import Node, View
from deskbrid.ui.seeing.elements import line_of, refs_of
from deskbrid.ui.seeing.memory import MEMORY
from deskbrid.ui.seeing.scene import Scene


class Entry(NamedTuple):
    node: Node
    ref: str
    depth: int
    line: str


def is_listed(node: Node) -> bool:
    is_blank = node.is_in_sheet and not node.value and not node.bits & atspi.FOCUSED
    return not (node.names_a_field or is_blank)


def _listed(root: Node) -> Iterator[tuple[Node, int]]:
    stack = [(root, 0)]
    while stack:
        node, depth = stack.pop()
        yield node, depth
        stack += [(child, depth + 1) for child in reversed(node.children) if is_listed(child)]


class Taken(NamedTuple):
    snapshot_id: str
    view: View
    entries: list[Entry]
    #: What the snapshot lacks, and why.
    notes: list[str]
    #: The lines of the earlier snapshot, if `entries` has only what changed since.
    before: dict[str, str] | None
    gone: list[str]

    def text(self) -> str:
        if self.before is None:
            lines = _as_text(self.entries)
        else:
            lines = _changes_as_text(self.before, self.entries, self.gone)
        notes = list(self.notes)
        if self.view.blocked_by is not None:
            notes.append(f"The dialog {quote(self.view.blocked_by)} keeps input from this window.")
        if self.view.reading:
            notes.append("Read by OCR, since the window has no accessibility tree.")
        return "\n".join([*(lines or ["(No change.)"]), *(f"({note})" for note in notes)])


def take(scene: Scene, window_id: str | None, max_nodes: int, since: str | None) -> Taken:
    earlier_id, before = MEMORY.snapshot(since) if since else ("", None)
    scene.refresh()
    window = find_window(scene.windows_port, window_id or "focused")
    view = scene.view(window)
    if not (view.app or view.reading):
        raise NotSupported(f"{label(window)} cannot be read. {view.problem}")
    entries, left_out = _entries_of(view, max_nodes)
    notes = [view.problem] if view.problem else []
    if left_out:
        notes.append(f"{left_out} more elements. Raise max_nodes, or use ui.find.")
    snapshot_id = MEMORY.keep_snapshot(window["id"], {entry.ref: entry.line for entry in entries})
    if before is None or earlier_id != window["id"] or view.is_silent:
        return Taken(snapshot_id, view, entries, notes, None, [])
    changed = [entry for entry in entries if before.get(entry.ref) != entry.line]
    return Taken(snapshot_id, view, changed, notes, before, _gone_from(view, before))


def _entries_of(view: View, max_nodes: int) -> tuple[list[Entry], int]:
    """In reading order, and how many were left out. What is scrolled away goes first."""
    listed = list(_listed(view.root))
    if left_out := max(0, len(listed) - max_nodes):
        ranked = sorted(range(len(listed)), key=lambda index: listed[index][0].is_offscreen)
        listed = [listed[index] for index in sorted(ranked[:max_nodes])]
    refs = refs_of(view, [node for node, _ in listed])
    pairs = zip(listed, refs, strict=True)
    return [Entry(node, ref, depth, line_of(node, ref)) for (node, depth), ref in pairs], left_out


def _as_text(entries: Sequence[Entry]) -> list[str]:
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


def _gone_from(view: View, refs: Iterable[str]) -> list[str]:
    """What `max_nodes` leaves out has not gone."""
    present = {(view.window["id"], node.key) for node, _ in _listed(view.root)}
    return [ref for ref in refs if MEMORY.element(ref) not in present]


def _changes_as_text(
    before: dict[str, str], changed: Sequence[Entry], gone: list[str]
) -> list[str]:
    top = min((entry.depth for entry in changed), default=0)
    return [f"- {before[ref]}" for ref in gone] + [
        f"{'~' if entry.ref in before else '+'} {'  ' * (entry.depth - top)}{entry.line}"
        for entry in changed
    ]
