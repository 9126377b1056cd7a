"""What only some elements have: values, loose text, and other things to be named by."""

from itertools import zip_longest

from deskbrid.ui import roles
from deskbrid.ui.bus import atspi
from deskbrid.ui.bus.apps import Source
from deskbrid.ui.node import Node

_VALUE_CHARACTERS = 500
# Qt counts in UTF-16, where a character can take two.
_MOST_UNITS = 2 * _VALUE_CHARACTERS
_DOTS = "\u2022\u25cf"
_WITH_TEXT = ("textbox", "spinbutton", "terminal", "paragraph")
_AROUND_TEXT = {"alert", "cell", "dialog", "document", "group", "header", "listitem", "paragraph"}
_WITH_NUMBER = ("slider", "progressbar", "spinbutton")


def number_text(number: float) -> str:
    return f"{number:.10g}"


def abridged(text: str, length: int) -> str:
    more = f"… ({length} characters)" if length > _VALUE_CHARACTERS else ""
    return text[:_VALUE_CHARACTERS] + more


def find_masked(app: Source, nodes: list[Node]) -> None:
    """GTK 4 can hand out the text of an entry that shows dots. What it lays out gives it away."""
    if app.toolkit.is_gtk4:
        entries = [n for n in nodes if n.role == "textbox" and not n.bits & atspi.MULTI_LINE]
        queries = atspi.FIRST_LINE_AS_SHOWN, atspi.text_up_to(1)
        for node, shown, first in app.ask_each(entries, *queries):
            if first and shown and len(set(shown[0])) <= 1:
                node.is_password |= first in _DOTS or not shown[0].startswith(first)


def find_tick_boxes(app: Source, nodes: list[Node]) -> None:
    """In GTK 3's tables they are cells with no text."""
    if app.toolkit.is_gtk3:
        blank = [n for n in nodes if n.role == "cell" and not (n.name or n.children)]
        for node, action in app.ask_each(blank, atspi.action_name(0)):
            if action == "toggle":
                node.role = "checkbox"


def is_dots(text: str) -> bool:
    """A page can mask an ordinary field by its style."""
    return bool(text) and not text.strip(_DOTS)


def add_values(app: Source, nodes: list[Node]) -> None:
    find_masked(app, nodes)
    with_text = [
        node
        for node in nodes
        if (node.role in _WITH_TEXT or node.is_in_sheet)
        and not (node.is_password or (node.role == "paragraph" and node.children))
    ]
    counts = dict(app.ask_each(with_text, atspi.CHARACTER_COUNT))
    for node in with_text:
        node.value = None if counts[node] is None else ""
    filled = [node for node in with_text if counts[node]]
    calls = [(node.path, atspi.text_up_to(min(counts[node], _MOST_UNITS))) for node in filled]
    for node, text in zip(filled, app.ask(calls), strict=True):
        text = app.toolkit.unpadded(text or "").replace(atspi.EMBEDDED, "")
        length = len(text) if counts[node] <= _MOST_UNITS else counts[node]
        node.value, node.is_abridged = abridged(text, length), length > _VALUE_CHARACTERS
    # The text of Chromium's number field lags behind its number.
    with_number = [n for n in nodes if n.role in _WITH_NUMBER and (n.in_document or not n.value)]
    for node, number in app.ask_each(with_number, atspi.VALUE):
        if number or (number is not None and node.value != ""):
            node.value = number_text(number)
    _add_choices(app, [node for node in nodes if node.role == "combobox"])


def _add_choices(app: Source, boxes: list[Node]) -> None:
    """GTK 3's combobox knows its selection; on a web page, the hidden list inside it does."""
    holders = {node: node.path for node in boxes if app.toolkit.is_gtk3}
    lists = app.ask_each([node for node in boxes if node.in_document], atspi.child_at(0))
    holders |= {node: app.path_of(child) for node, child in lists if child}
    items = app.ask([(path, atspi.SELECTED_CHILD) for path in holders.values()])
    chosen = {node: app.path_of(item) for node, item in zip(holders, items, strict=True) if item}
    names = app.ask([(path, atspi.NAME) for path in chosen.values()])
    for node, name in zip(chosen, names, strict=True):
        node.value = name


def _may_hold_runs(node: Node) -> bool:
    """A name or a value stands for the text, unless there are elements in it too."""
    if not node.in_page or node.value is not None:
        return False
    if node.role in ("label", "statusbar"):
        return not node.name
    return node.role in _AROUND_TEXT and bool(node.children or not node.name)


def add_loose_text(app: Source, nodes: list[Node]) -> None:
    """Firefox and WebKit have no element for a run of text. It is in that of the box around it."""
    if app.toolkit.is_chromium or app.toolkit.is_qt:
        return
    runs = []
    for box, text in app.ask_each(list(filter(_may_hold_runs, nodes)), atspi.text_up_to(-1)):
        start, embedded, box.children = 0, box.children, []
        for piece, child in zip_longest((text or "").split(atspi.EMBEDDED), embedded):
            if piece and piece.strip():
                run = Node(box.path, box.bits, parent=box, in_document=True)
                run.name = app.toolkit.unpadded(piece)
                run.lasting_path, run.is_offscreen = f"{box.path}#{start}", box.is_offscreen
                run.run_extents = atspi.extents_of_text(start, len(piece), app.toolkit.origin)
                runs.append((run, run.run_extents))
                box.children.append(run)
            start += len(piece or "") + 1
            box.children += [child] if child else []
    places = app.ask([(run.path, query) for run, query in runs])
    for (run, _), extents in zip(runs, places, strict=True):
        run.bounds = atspi.area(extents)


def add_names(app: Source, nodes: list[Node]) -> None:
    """What else could name a field, or a control that shows only an icon."""
    nameless = [
        node
        for node in nodes
        if node.role in roles.CONTROLS and node.role not in ("cell", "listitem") and not node.name
    ]
    fields = [node for node in nodes if node.role in roles.FIELDS]
    for node, relations in app.ask_each([*{*fields, *nameless}], atspi.RELATIONS):
        node.labelled_by = tuple(
            app.path_of(target)
            for kind, targets in relations or ()
            if kind == atspi.LABELLED_BY
            for target in targets
        )
    for node, description in app.ask_each(nameless, atspi.DESCRIPTION):
        node.alias = description or ""
    entries = [node for node in nameless if node.role == "textbox"]
    for node, attributes in app.ask_each(entries, atspi.ATTRIBUTES):
        node.alias = (attributes or {}).get("placeholder-text") or node.alias
