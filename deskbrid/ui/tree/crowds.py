"""The part on show of an element with too many children to list. A sheet has billions."""

from deskbrid.ui import roles
from deskbrid.ui.bus import atspi
from deskbrid.ui.bus.apps import Source
from deskbrid.ui.node import Node

_ITEMS_READ = 400
#: A table with more columns is a spreadsheet.
_MOST_COLUMNS = 64
_MOST_CELLS = 2500
_TABLES = ("table", "tree")


def some_children(app: Source, node: Node, count: int) -> list[str]:
    is_table = node.role in _TABLES and app.implements(node.path, "Table")
    columns = app.ask_one(node.path, atspi.COLUMN_COUNT) if is_table else 0
    corners = _indexes_on_show(app, node)
    if columns and columns > _MOST_COLUMNS:
        node.is_sheet = True
        (top, left), (bottom, right) = (divmod(index, columns) for index in corners)
        right = min(max(right, left), left + _MOST_COLUMNS)
        queries = [
            atspi.method("Table.GetAccessibleAt", "ii", row, column)
            for row in range(top, min(bottom, top + _MOST_CELLS // (right - left + 1)) + 1)
            for column in range(left, right + 1)
        ]
    else:
        # A row may be cut by the edge, and a probe may have hit a row that is not the last.
        margin = 5 * (columns or 1)
        first = max(0, corners[0] - margin)
        end = corners[1] + margin if corners[1] - corners[0] > margin else first + _ITEMS_READ
        wanted = {*range(columns or 0), *range(first, min(count, end))}
        queries = list(map(atspi.child_at, sorted(wanted)))
    node.unread = count - len(queries)
    return list(map(app.path_of, filter(None, app.ask([(node.path, q) for q in queries]))))


def _indexes_on_show(app: Source, node: Node) -> tuple[int, int]:
    """Of the children at its top left and bottom right."""
    if not (box := node.bounds):
        return 0, 0
    left, top = box["x"] + 4, box["y"] + 4
    right, bottom = left + box["width"] - 8, top + box["height"] - 8
    # Headers and scroll bars may lie in the corners.
    points = [(left, top + step) for step in (0, 30, 60)]
    points += [(right - step, bottom - step) for step in (0, 20, 60)] + [(left, bottom - 20)]
    origin = app.toolkit.origin
    probes = [atspi.method("Component.GetAccessibleAtPoint", "iiu", *p, origin) for p in points]
    hits = {app.path_of(hit) for hit in app.ask([(node.path, probe) for probe in probes]) if hit}
    cells = [Node(path, 0) for path in hits - {node.path, atspi.NULL}]
    indexes = [
        index
        for _, index, role in app.ask_each(cells, atspi.INDEX, atspi.ROLE)
        if index is not None and index >= 0 and roles.BY_NUMBER.get(role) != "header"
    ]
    return min(indexes, default=0), max(indexes, default=0)
