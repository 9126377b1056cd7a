"""Reading a window's tree: the steps from its top-level element to a view."""

from collections.abc import Iterator, Sequence
from time import monotonic

from deskbrid.backends.desktop import Desktop
from deskbrid.protocol.geometry import bounds, overlap
from deskbrid.protocol.records import Rect, Window
from deskbrid.ui import roles
from deskbrid.ui.bus import atspi
from deskbrid.ui.bus.apps import App, Source
from deskbrid.ui.bus.foresight import Foreseen
from deskbrid.ui.node import Node, View
from deskbrid.ui.tree import labels, padding, placement, pruning, tops
from deskbrid.ui.tree.walk import Walk

_SIGNS_OF_INTEREST = atspi.ATTRIBUTES, atspi.RELATIONS


def _behind(dialog: Node) -> Iterator[Node]:
    """The rest of its page, but for what pops up from it, which pages put at their end."""
    stack = [above for above in dialog.ancestors() if above.role == "document"][:1]
    is_past = False
    while stack:
        node = stack.pop()
        is_past |= node is dialog
        if not (is_past and node.role in ("alert", "dialog", "list", "menu")):
            yield node
            stack += reversed(node.children)


def read(
    desktop: Desktop,
    window: Window,
    windows: Sequence[Window],
    apps: Sequence[App],
    patience: float,
    until: float,
    around: str = "",
) -> View | None:
    """None if the window has no tree. `patience` is for the app's first answer."""
    shown = [top for app in apps for top in tops.on_show(app, patience)]
    family = [w for w in windows if w["pid"] == window["pid"]]
    siblings = [w for w in family if w["id"] != window["id"]]
    areas = placement.areas_of(desktop, window)
    if not (own := tops.of_window(window, siblings, shown, areas)):
        return None
    app, shown = own.app, [top for top in shown if top.app is own.app]
    _note_frame(own, window, windows)
    walk = Walk(foreseen := Foreseen(app, window["id"]), until, around=around)
    if not (trees := walk.read([own.path])) or not trees[0].children:
        return None
    root = trees[0]
    root.bounds, root.parent = own.bounds, None
    misfit, mapping = _fit(foreseen, root, areas) or (0, None)
    foreseen.remember(but_for=walk.fleeting)
    # Menus and lists that have popped up belong to the app's window that was used last.
    if next(iter(family), window)["id"] == window["id"]:
        popups = [t.path for t in shown if t.is_popup and t.path not in app.frames.values()]
        root.children += walk.read(popups)
    view = View(window, root, app, mapping, areas, walk.problem)
    view.by_key = {node.key: node for node in root.walk()}
    _tidy(app, view)
    if not (root.children or walk.problem):
        return None
    root.name, root.role = window["title"], "dialog" if own.is_dialog else "window"
    view.is_resizing = misfit > placement.LOOSE_FIT
    view.blocked_by = tops.blocker(own, shown)
    if app.toolkit.is_qt and view.blocked_by is None:
        view.blocked_by = tops.blocker_in_qt(desktop, window, family, own, shown)
    return view


def _note_frame(own: tops.Top, window: Window, windows: Sequence[Window]) -> None:
    app, open_ids = own.app, {each["id"] for each in windows}
    is_new = own.path not in app.frames.values()
    app.frames = {k: v for k, v in app.frames.items() if k in open_ids} | {window["id"]: own.path}
    if is_new:
        # Chromium builds its tree only for a client that asks what a screen reader would.
        app.first_asked_at = monotonic()
        app.ask([(path, q) for path in (atspi.ROOT, own.path) for q in _SIGNS_OF_INTEREST])


def _fit(app: Source, root: Node, areas: list[Rect]) -> tuple[float, placement.Mapping] | None:
    """GTK 3 counts its shadows in, and some desktops do not tell how wide they are."""
    if not (whole := root.bounds):
        return None
    if (fit := placement.fit([whole], areas)) and fit[0]:
        extents = app.ask([(child.path, app.extents) for child in root.children[:8]])
        if inside := [box for box in map(atspi.area, extents) if box and overlap(box, whole)]:
            return placement.fit([whole, bounds(inside)], areas)
    return fit


def _tidy(app: App, view: View) -> None:
    """From what the walk found to what a person sees, in the desktop's coordinates."""
    root, nodes = view.root, list(view.by_key.values())
    for node in nodes:
        if node.role_number == roles.ROOT_PANE:
            _seat(app, node)
    pruning.prune(root)
    labels.name_fields(root, view.by_key)
    if app.toolkit.omits_padding:
        padding.allow_for(app, root, nodes)
    for node in nodes:
        is_modal = node.bits & atspi.MODAL and node.role in ("alert", "dialog")
        if is_modal and node.in_document and node.children and not node.is_offscreen:
            view.shielded = dict.fromkeys(_behind(node), node.name)
        view.has_gtk_chooser |= node.role_number == roles.FILE_CHOOSER
        node.bounds = placement.to_desktop(node.bounds, view.mapping)
    root.bounds = view.window["geometry"] if view.areas else None


def _seat(app: App, pane: Node) -> None:
    """LibreOffice places what it draws itself as if its GTK window had no menu bar or shadows."""
    holder = atspi.area(app.ask_one(pane.parent.path, app.extents)) if pane.parent else None
    if not (holder and (own := pane.bounds)) or holder == own:
        return
    if (holder["width"], holder["height"]) == (own["width"], own["height"]):
        widgets = [node for node in pane.walk() if node.bounds and not node.is_in_sheet]
        asked = app.ask_each(widgets, atspi.ATTRIBUTES)
        native = {node for node, attributes in asked if (attributes or {}).get("toolkit") == "gtk"}
        shift = 1, holder["x"] - own["x"], holder["y"] - own["y"]
        for node in pane.walk():
            if node not in native and not (node.parent in native and node.role != "group"):
                node.bounds, node.shift = placement.to_desktop(node.bounds, shift), shift
