"""Elements for a window that has no tree: the text that OCR finds in it."""

from collections import Counter
from collections.abc import Iterable

from deskbrid.protocol.geometry import bounds
from deskbrid.protocol.records import Rect, Window
from deskbrid.ui.bus import atspi
from deskbrid.ui.node import Node, View
from deskbrid.vision.text import Reading, find_text

PREFIX = "ocr:"


def _nodes(found: Iterable[tuple[str, Rect]]) -> list[Node]:
    """Text keeps its identity as long as it is the same one of its kind, counted from the top."""
    seen: Counter[str] = Counter()
    nodes = []
    for text, box in found:
        seen[text] += 1
        nodes.append(Node(f"{PREFIX}{seen[text]}:{text}", atspi.ENABLED, name=text, bounds=box))
    return nodes


def view_of(window: Window, reading: Reading | None, problem: str = "") -> View:
    root = Node("", atspi.ENABLED, "window", name=window["title"], bounds=window["geometry"])
    root.children = _nodes(
        (" ".join(word.text for word in label), bounds(word.box for word in label))
        for line in (reading.lines if reading else ())
        for label in line.labels
    )
    return View(window, root, problem=problem, reading=reading)


def phrases(view: View, text: str) -> tuple[list[Node], bool]:
    """Where the window shows the text, and whether that is exact."""
    matches = [match for match in find_text(view.reading or Reading(()), text) if match.whole_words]
    if exact := [match.box for match in matches if match.exact]:
        return [node for node in view.root.children if node.bounds in exact], True
    nodes = _nodes((match.text, match.box) for match in matches)
    for node in nodes:
        node.path = f"{PREFIX}part {node.path.removeprefix(PREFIX)}"
    return nodes, False


def part_at(view: View, path: str) -> Node | None:
    """The phrase within a longer text that `phrases` gave this path."""
    if not path.startswith(f"{PREFIX}part "):
        return None
    return next((n for n in phrases(view, path.split(":", 2)[2])[0] if n.path == path), None)
