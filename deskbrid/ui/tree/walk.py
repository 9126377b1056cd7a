"""Reading a tree a level at a time, with all of a level's calls under way at once."""

import re
from collections.abc import Iterator, Sequence
from typing import Any

from deskbrid import waiting
from deskbrid.protocol import limits
from deskbrid.protocol.geometry import overlap
from deskbrid.ui import roles
from deskbrid.ui.bus import atspi
from deskbrid.ui.bus.apps import Source
from deskbrid.ui.node import Node
from deskbrid.ui.tree import crowds, details

_DEEPEST = 150
#: Of a table or list with more children, only those around the part on show are read.
_MOST_ITEMS = 150
_MOST_IN_ONE_CALL = 1000
_NODES_AT_ONCE = 1000
_COLLECTIONS = ("table", "tree", "list")
_OWN_CLASS, _ANY_CLASS = re.compile(r"(Gtk|Adw)[A-Z]\w+"), re.compile(r"([A-Z][a-z]+){2,}")
_UNSEEN = dict.fromkeys(map(ord, atspi.EMBEDDED + "\u200e\u200f\u2066\u2067\u2068\u2069"))


def _line_from(app: Source, path: str) -> list[str]:
    """The path, and those of the element's ancestors."""
    line: list[str] = []
    while path not in ("", atspi.NULL, atspi.ROOT) and len(line) < _DEEPEST:
        line.append(path)
        parent = app.ask_one(path, atspi.PARENT)
        path = app.path_of(parent) if parent else ""
    return line


class Walk:
    def __init__(
        self, app: Source, until: float, *, with_hidden: bool = False, around: str = ""
    ) -> None:
        """At `until` it stops going deeper.

        Given a path `around`, it leaves out what is scrolled away, except in that element's parent.
        """
        self._line = _line_from(app, around)
        self._app, self._until, self._with_hidden = app, until, with_hidden
        self._seen: set[str] = {atspi.NULL}
        self._joints: set[Node] = set()
        self._count = 0
        #: Why something was left out.
        self.problem = ""
        #: The paths of what is in lists and tables, which apps make and drop as they go.
        self.fleeting: set[str] = set()

    def read(self, paths: Sequence[str]) -> list[Node]:
        """The trees at these paths, without what is hidden or has been read before."""
        top = Node("", 0)
        level, every = [(top, path) for path in paths], []
        for depth in range(_DEEPEST + 1):
            pending, level = level, []
            for start in range(0, len(pending), _NODES_AT_ONCE):
                part = pending[start : start + _NODES_AT_ONCE]
                is_spent = self._count >= limits.ELEMENTS or not waiting.remaining(self._until)
                if depth == _DEEPEST or (depth and is_spent):
                    self.problem = (
                        f"The tree is too large or slow: {self._count} elements were read."
                    )
                    for parent, _ in part:
                        parent.unread += 1
                    continue
                nodes = self._showing(part)
                level += self._describe(nodes)
                every += nodes
        details.find_tick_boxes(self._app, every)
        details.add_values(self._app, every)
        details.add_names(self._app, every)
        details.add_loose_text(self._app, every)
        return top.children

    def _showing(self, candidates: list[tuple[Node, str]]) -> list[Node]:
        fresh = []
        for parent, path in candidates:
            if path not in self._seen:
                fresh.append(Node(path, 0, parent=parent))
            if parent.role in _COLLECTIONS or parent.path in self.fleeting:
                self.fleeting.add(path)
        # GTK 4 lists only what it shows, and its early releases do not say so.
        showing = atspi.VISIBLE if self._app.toolkit.is_gtk4 else atspi.SHOWING
        kept = []
        for node, state in self._app.ask_each(fresh, atspi.STATE):
            parent, node.bits = node.parent, atspi.state_bits(state)
            node.is_offscreen = not node.bits & showing
            if is_joint := not node.bits and self._is_joint(node):
                self._joints.add(node)
            if is_joint or parent in self._joints:
                node.is_offscreen = parent.is_offscreen
            if self._app.toolkit.is_gtk4 and parent.path and not parent.is_enabled:
                node.bits &= ~(atspi.ENABLED | atspi.SENSITIVE)  # It tells only the widget's own.
            is_scrolled_away = parent.in_scroller and node.bits & atspi.VISIBLE
            if self._line and node.is_offscreen and is_scrolled_away:
                is_scrolled_away = node.path in self._line or self._is_near(node)
            is_wanted = not node.is_offscreen or is_scrolled_away or self._with_hidden
            if is_wanted and not node.bits & atspi.DEFUNCT and node.path not in self._seen:
                self._seen.add(node.path)
                kept.append(node)
        if not self._with_hidden:
            hidden = self._hidden([node for node in kept if node.is_offscreen])
            kept = [node for node in kept if node not in hidden]
        self._count += len(kept)
        return kept

    def _is_joint(self, node: Node) -> bool:
        """Where another process takes over, the elements on either side have no state at all."""
        child = self._app.ask_one(node.path, atspi.child_at(0))
        return bool(child) and not self._app.path_of(child).startswith("/")

    def _is_near(self, node: Node) -> bool:
        return any(above.path in self._line[:2] for above in node.ancestors())

    def _hidden(self, unseen: list[Node]) -> set[Node]:
        """Those that no scrolling would show."""
        nowhere = []
        hidden = set()
        for node, extents in self._app.ask_each(unseen, self._app.extents):
            node.bounds = atspi.area(extents)
            if not node.bounds:
                hidden.add(node)
                if extents and min(extents[2:]) > 1 and node.parent.role == "group":
                    nowhere.append(node)
        # GTK 3 gives no place for either kind. Only a parent that overflows can have the other.
        parents = {n.parent for n in nowhere if n.parent and not n.parent.is_offscreen}
        fitting = set()
        for parent, extents in self._app.ask_each(list(parents), self._app.extents):
            pane = next((each for each in parent.ancestors() if each.is_scroller), None)
            box = atspi.area(extents)
            if not (box and pane and pane.bounds) or overlap(box, pane.bounds) == box:
                fitting.add(parent)
        return hidden - {node for node in nowhere if node.parent not in fitting}

    def _describe(self, nodes: list[Node]) -> list[tuple[Node, str]]:
        """Returns the next level."""
        parents, crowded, placed = [], [], []
        singly: list[tuple[Node, str]] = []
        for node, number, name, count in self._basics(nodes):
            if number is None or number in roles.DECORATIONS:
                continue
            parent = node.parent
            parent.children.append(node)
            node.role_number, node.role = number, self._role(node, number, count)
            if self._app.toolkit.is_gtk4 and name == "GtkFileChooserWidget":
                node.role_number = roles.FILE_CHOOSER
            node.name, node.is_password = (
                self._clean(name or "", node.role),
                number == roles.PASSWORD,
            )
            node.in_document = parent.in_document or node.role == "document"
            node.in_page = parent.in_page or number == roles.WEB_PAGE
            if parent.is_sheet:
                # A sheet makes its cells anew whenever they are asked for.
                node.lasting_path = f"{parent.path}#{name}"
            node.in_scroller = parent.in_scroller or node.is_scroller
            is_plain = node.role == "group" and not (node.name or node.is_scroller)
            if not (node.bounds or is_plain or (node.is_offscreen and not self._with_hidden)):
                placed.append(node)
            if count and not node.is_password and not self._is_closed_list(node):
                is_windowed = node.role in _COLLECTIONS and not (
                    node.in_document or self._with_hidden
                )
                if not 0 < count <= (_MOST_ITEMS if is_windowed else limits.ELEMENTS):
                    crowded.append((node, count % (1 << 32)))
                elif count > _MOST_IN_ONE_CALL or node in self._joints:
                    # Asked for them all, GTK 3 is silent for seconds, and omits another process's.
                    items = self._app.ask([(node.path, atspi.child_at(i)) for i in range(count)])
                    singly += [(node, self._app.path_of(item)) for item in items if item]
                else:
                    parents.append(node)
        calls = [(node.path, self._app.extents) for node in placed]
        answers = self._app.ask(calls + [(node.path, atspi.CHILDREN) for node in parents])
        for node, extents in zip(placed, answers, strict=False):
            node.bounds = atspi.area(extents)
        listed = zip(parents, answers[len(placed) :], strict=True)
        level = [(node, self._app.path_of(child)) for node, each in listed for child in each or ()]
        for node, count in crowded:
            level += [(node, path) for path in crowds.some_children(self._app, node, count)]
            if node.unread and not self.problem:
                self.problem = "Of a long list, only the part on show was read."
        return level + singly

    def _basics(self, nodes: list[Node]) -> Iterator[tuple[Any, ...]]:
        """Each node with its role, name and number of children, which need not all be asked again.

        Only a field changes its role, as it hides its text. For a plain box that had a few children
        the old count does, since the list of them is asked for anyway.
        """
        known = self._app.lasting
        if len(known) > 2 * limits.ELEMENTS:
            known.clear()
        queries = atspi.ROLE, atspi.NAME, atspi.CHILD_COUNT
        kept = [known.get(node.path, (None, None, None)) for node in nodes]
        calls = [
            (node.path, query)
            for node, facts in zip(nodes, kept, strict=True)
            for query, fact in zip(queries, facts, strict=True)
            if fact is None
        ]
        answers = iter(self._app.ask(calls))
        for node, facts in zip(nodes, kept, strict=True):
            number, name, count = (next(answers) if fact is None else fact for fact in facts)
            role = roles.BY_NUMBER.get(number, "group")
            if role not in roles.FIELDS and None not in (name, count):
                is_box = role not in (*_COLLECTIONS, "menuitem") and 0 < count <= _MOST_ITEMS
                is_mute = number in roles.DECORATIONS
                known[node.path] = (
                    number,
                    "" if is_mute or (number == roles.FILLER and not name) else None,
                    count if is_box or is_mute else None,
                )
            yield node, number, name, count

    def _role(self, node: Node, number: int, child_count: int | None) -> str:
        role, parent = roles.BY_NUMBER.get(number, "group"), node.parent or node
        if number == roles.SECTION and node.is_editable and not parent.is_editable:
            node.bits |= atspi.MULTI_LINE
            return "textbox"  # A part of a page that is contenteditable.
        if number == roles.TEXT and parent.in_page and not node.bits & atspi.FOCUSABLE:
            return "label"  # WebKit's bullet.
        if role == "menuitem" and child_count and self._app.toolkit.is_qt:
            return "menu"
        # Qt calls a box with a border a frame.
        is_inner = number in (roles.FRAME, roles.FILE_CHOOSER) and parent.path
        return "group" if is_inner else role

    def _clean(self, name: str, role: str) -> str:
        """Early GTK 4 names a widget that has no name after its class, and may say one twice."""
        if self._app.toolkit.is_gtk4:
            if (_ANY_CLASS if role in ("group", "textbox") else _OWN_CLASS).fullmatch(name):
                return ""
            bare = name.replace("_", "", 1)
            if role == "button" and bare == f"{(half := bare[: len(bare) // 2])} {half}":
                return half
        return name if name.isascii() else name.translate(_UNSEEN)

    def _is_closed_list(self, node: Node) -> bool:
        """Qt calls all the items of a closed combobox showing."""
        if self._with_hidden or not (node.role == "list" and node.parent):
            return False
        return node.parent.role == "combobox" and not atspi.area(
            self._app.ask_one(node.path, self._app.extents)
        )
