"""From the tree that a toolkit has to the one that a person sees."""

from deskbrid.protocol.geometry import bounds, edges, overlap
from deskbrid.protocol.records import Rect
from deskbrid.ui import roles
from deskbrid.ui.bus import atspi
from deskbrid.ui.node import Node

_KEPT_EMPTY = roles.CONTROLS | {
    *("calendar", "canvas", "document", "list", "progressbar", "table", "terminal")
}
_IN_OWN_ORDER = ("table", "tree", "list", "menu", "menubar", "row")


def prune(root: Node) -> None:
    root.children = _pruned_children(root, root.bounds)


def _pruned_children(node: Node, clip: Rect | None) -> list[Node]:
    if node.is_popup:
        clip = None
    elif node.bounds and node.is_scroller:
        clip = (clip and overlap(clip, node.bounds)) or node.bounds
    parts = [part for child in node.children if (part := _pruned(child, clip))]
    if len(parts) > 1 and not node.in_document and node.role not in _IN_OWN_ORDER:
        parts = _in_reading_order(parts)
    children = [child for part in parts for child in part]
    return _joined(children) if node.in_document and node.role != "row" else children


def _pruned(node: Node, clip: Rect | None) -> list[Node]:
    """What takes the node's place."""
    if node.role == "menubar" and not node.bounds:
        return []  # LibreOffice's own, when the toolkit's shows instead.
    node.children = children = _pruned_children(node, clip)
    if clip and node.bounds and not overlap(clip, node.bounds):
        node.is_offscreen = True
    if node.role == "table":
        _name_tick_boxes(children)
    if node.role == "combobox":
        _settle_combobox(node)
    elif _only_arranges(node):
        node.name = ""
    elif children:
        _absorb_caption(node)
    if not node.in_document:
        node.name = node.name.strip()
    above = node.parent
    if above and node.role == above.role == "menu" and node.name in ("", above.name):
        return children  # Qt has one element for a menu's title, and another for its items.
    is_real = node.bounds or node.is_offscreen
    if node.unread or (node.role in _KEPT_EMPTY and (node.role != "cell" or node.name)):
        return [node] if is_real or node.children or node.unread else []
    if node.name and 0 < len(children) <= 2 and node.role in ("group", "toolbar"):
        first = children[0]
        if (
            first.role in roles.CONTROLS
            and not node.in_document
            and not any(child.name for child in children)
        ):
            first.alias = node.name
            return children
    if node.children:
        is_plain = node.role in ("group", "paragraph", "label", "cell") and not node.name
        return node.children if is_plain or node.role == "label" else [node]
    is_telling = node.name.strip() or node.value or node.is_editable
    return [node] if is_telling and is_real and node.role != "group" else []


def _name_tick_boxes(cells: list[Node]) -> None:
    """After the first text in their row."""
    rows = {c.bounds["y"]: c for c in reversed(cells) if c.role == "cell" and c.bounds}
    for box in cells:
        is_bare = box.role == "checkbox" and not box.name
        if is_bare and box.bounds and (cell := rows.get(box.bounds["y"])):
            box.name, cell.names_a_field = cell.name, True


def _only_arranges(node: Node) -> bool:
    """Its name, if it has one, is just the text inside it."""
    if node.role == "cell" and node.in_document:
        return any(child.role in roles.CONTROLS for child in node.children)
    if node.role in ("group", "row") and node.name:
        inside = "".join(
            each.value or each.name for child in node.children for each in child.walk()
        )
        return inside.replace(" ", "") == node.name.replace(" ", "")
    return False


def _absorb_caption(node: Node) -> None:
    """A button and the label inside it are one thing."""
    inner = ("label", "image", "cell") if node.role == "cell" else ("label", "image")
    plain = [child for child in node.children if child.role in inner and not child.children]
    if node.role == "tab":  # GTK 3's holds its whole page.
        plain = [c for c in plain if c.bounds and node.bounds and overlap(c.bounds, node.bounds)]
    # GTK 4 calls a tab "Tab", or leaves the mark of its mnemonic in.
    is_misnamed = node.role == "tab" and plain and (node.name == "Tab" or "_" in node.name)
    if is_misnamed or (node.role in roles.CAPTIONED and not node.name.strip()):
        texts = [child for child in plain if child.role != "image"] or plain
        node.name = " ".join(child.name.strip() for child in texts)
        node.bits |= sum({child.bits & atspi.CHECKED for child in plain})
    is_captioned = node.role in roles.CAPTIONED
    repeats = {
        child
        for child in plain
        if (is_captioned and (child.role == "image" or child.name.strip() in node.name))
        or child.name.strip() in (node.name, node.value)
        or node.role == "menuitem"  # Its shortcut.
    }
    parts = [child for child in node.children if child.role != "menu"]
    if node.role == "button" and [(part.role, part.children) for part in parts] == [("button", [])]:
        # GTK 4's menu button has a name, and the button inside it has the action.
        (button,) = parts
        node.path, node.name, repeats = button.path, node.name or button.name, {button}
        node.bits = button.bits | node.bits & (atspi.HAS_POPUP | atspi.EXPANDED)
    node.children = [child for child in node.children if child not in repeats]


def _settle_combobox(node: Node) -> None:
    """Toolkits show the choice as its name, as a selected item, or as something inside it."""
    inside = list(node.walk())[1:]
    entry = next((each for each in inside if each.role == "textbox"), None)
    # Later GTK 4 names the button after the box's label, and has the choice inside that.
    faces = [each for each in inside if each.role in ("button", "label") and not each.children]
    shown = [each.name for each in faces if each.name]
    chosen = [each.name for each in inside if each.bits & atspi.SELECTED]
    if entry:
        node.value = entry.value
    elif node.value is None:
        node.value = next(iter(shown or chosen), "" if node.in_document else node.name)
    if node.name == node.value:
        node.name = ""
    is_closed = node.in_document and not node.bits & atspi.EXPANDED
    lists = [each for each in node.children if each.role in ("list", "menu") and each.children]
    node.children = ([entry] if entry else []) + ([] if is_closed else lists)


def _joined(nodes: list[Node]) -> list[Node]:
    """A web page splits a sentence wherever its style changes."""
    joined: list[Node] = []
    for node in nodes:
        last = joined[-1] if joined else None
        if (
            last
            and last.role == node.role == "label"
            and last.parent is node.parent
            and node.parent
            and node.parent.role in ("paragraph", "heading")
            and last.bounds
            and node.bounds
        ):
            last.name, last.bounds = last.name + node.name, bounds([last.bounds, node.bounds])
        else:
            joined.append(node)
    return joined


def _in_reading_order(parts: list[list[Node]]) -> list[list[Node]]:
    """Row by row, and each from the left. GTK 3 lists a grid's children backwards."""
    placed, unplaced = [], []
    for part in parts:
        if areas := [node.bounds for node in part if node.bounds]:
            placed.append((edges(areas[0] if len(areas) == 1 else bounds(areas)), part))
        else:
            unplaced.append(part)
    keyed, row, row_bottom = [], 0, None
    for (left, top, _, bottom), part in sorted(placed, key=lambda each: each[0][1]):
        if row_bottom is None or top >= row_bottom - min(4, (bottom - top) // 2):
            row, row_bottom = row + 1, bottom
        keyed.append(((row, left, top), part))
    return [part for _, part in sorted(keyed, key=lambda each: each[0])] + unplaced
