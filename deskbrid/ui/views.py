"""Reading a window's tree: finding it among its app's, and putting it in desktop coordinates."""

import contextlib
import re
from collections.abc import Iterator, Sequence
from time import monotonic
from typing import NamedTuple

from deskbrid.backends.desktop import Desktop
from deskbrid.backends.ports import Surfaces
from deskbrid.protocol.errors import NotFound, NotSupported
from deskbrid.protocol.geometry import bounds, overlap
from deskbrid.protocol.records import Rect, Window
from deskbrid.ui import atspi, labels, padding, placement, pruning, roles
from deskbrid.ui.apps import App
from deskbrid.ui.foresight import Foreseen
from deskbrid.ui.node import Node, View
from deskbrid.ui.walk import Walk, area

_MOST_TOP_LEVELS = 500
# KWin adds this to a title that another window has.
_NUMBERING = re.compile(r" <[0-9]+>\u200e?$")
_SIGNS_OF_INTEREST = atspi.ATTRIBUTES, atspi.RELATIONS


class _Top(NamedTuple):
    """One of an app's top-level elements that is on show."""

    app: App
    path: str
    bits: int
    role_number: int
    name: str
    bounds: Rect | None

    @property
    def is_dialog(self) -> bool:
        return roles.BY_NUMBER.get(self.role_number) in ("dialog", "alert")

    @property
    def is_popup(self) -> bool:
        return roles.BY_NUMBER.get(self.role_number) in ("menu", "list") or (
            self.role_number == roles.POPUP
        )


def apps_of(window: Window, apps: Sequence[App]) -> list[App]:
    """Those that may have drawn the window."""
    if window["pid"] is None:
        return list(apps)
    own = [app for app in apps if app.pid == window["pid"]]
    return own or [app for app in apps if _shares_sandbox(app.pid, window["pid"])]


def _shares_sandbox(proxy: int | None, pid: int) -> bool:
    """A Flatpak app reaches the bus through a proxy, which is in the same scope."""
    with contextlib.suppress(OSError), open(f"/proc/{proxy}/comm") as name:
        if name.read() == "xdg-dbus-proxy\n":
            with open(f"/proc/{proxy}/cgroup") as one, open(f"/proc/{pid}/cgroup") as other:
                return "flatpak" in (scope := one.read()) and scope == other.read()
    return False


def _tops(app: App, patience: float) -> list[_Top]:
    (children,) = app.ask([(atspi.ROOT, atspi.CHILDREN)], patience)
    paths = [path for _, path in (children or [])[-_MOST_TOP_LEVELS:]]
    states = map(atspi.state_bits, app.ask([(path, atspi.STATE) for path in paths]))
    shown = [
        (path, bits)
        for path, bits in zip(paths, states, strict=True)
        if bits & (atspi.SHOWING | atspi.VISIBLE)
    ]
    queries = atspi.ROLE, atspi.NAME, app.extents
    answers = iter(app.ask([(path, query) for path, _ in shown for query in queries]))
    return [
        _Top(app, path, bits, role, name or "", area(extents))
        for (path, bits), role, name, extents in zip(shown, answers, answers, answers, strict=True)
        if role is not None
    ]


def _top_of(
    window: Window, siblings: Sequence[Window], tops: list[_Top], areas: list[Rect]
) -> _Top | None:
    """AT-SPI has no word for a window's identity, so this weighs the evidence."""
    title, *other_titles = (_NUMBERING.sub("", each["title"]) for each in (window, *siblings))

    def weigh(top: _Top) -> tuple[bool, ...] | None:
        fit = placement.fit([top.bounds] if top.bounds else [], areas)
        is_same_size = bool(fit and fit[0] <= placement.CLOSE_FIT)
        is_same_place = bool(fit and is_same_size and fit[1] == (1, 0, 0))
        is_named = top.name == title
        if window["pid"] is None and not (is_named and (is_same_size or not areas)):
            return None
        if not is_named:
            is_alike = bool(top.name and title and (title in top.name or top.name in title))
            is_alone = not (siblings or top.is_popup)
            if top.name in other_titles or not top.bounds:
                return None
            if not (is_alike or is_same_size or is_alone):
                return None
        holders = {key for key, path in top.app.frames.items() if path == top.path}
        return (
            is_named,
            is_same_place,
            is_same_size,
            window["is_focused"] and bool(top.bits & atspi.ACTIVE),
            window["id"] in holders,
            not holders & {other["id"] for other in siblings},
            window["is_focused"] == bool(top.bits & atspi.ACTIVE),
            not top.is_popup,
        )

    weighed = [(weight, top) for top in tops if (weight := weigh(top))]
    return max(reversed(weighed), key=lambda pair: pair[0])[1] if weighed else None


def _blocker(own: _Top, tops: list[_Top]) -> str | None:
    """An element's own action would go round a modal dialog, as no person could."""
    for top in tops:
        is_modal = top.bits & atspi.MODAL and top.bits & atspi.SHOWING and not top.is_popup
        is_over = not own.bits & atspi.MODAL or top.bits & ~own.bits & atspi.ACTIVE
        if top is not own and is_modal and is_over:
            return top.name
    return None


def _blocker_in_qt(
    desktop: Desktop, window: Window, family: Sequence[Window], own: _Top, tops: list[_Top]
) -> str | None:
    """Qt tells only X11 which dialogs are modal. Elsewhere any of them may be."""
    dialogs = [top.name for top in tops if top.is_dialog and top is not own]
    for other in family:
        if other["id"] != window["id"]:
            is_modal = None
            with contextlib.suppress(NotSupported, NotFound):
                is_modal = desktop.part(Surfaces).surface(other).is_modal
            if is_modal or (is_modal is None and any(map(other["title"].startswith, dialogs))):
                return other["title"]
        elif own.is_dialog:
            break  # It was used after the rest, so it lies over them.
    return None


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
) -> View | None:
    """None if the window has no tree. `patience` is for the app's first answer."""
    tops = [top for app in apps for top in _tops(app, patience)]
    family = [w for w in windows if w["pid"] == window["pid"]]
    siblings = [w for w in family if w["id"] != window["id"]]
    areas = placement.areas_of(desktop, window)
    if not (own := _top_of(window, siblings, tops, areas)):
        return None
    app, open_ids = own.app, {each["id"] for each in windows}
    known = set(app.frames.values())
    app.frames = {k: v for k, v in app.frames.items() if k in open_ids} | {window["id"]: own.path}
    tops = [top for top in tops if top.app is app]
    if own.path not in known:
        # Chromium builds its tree only for a client that asks what a screen reader would.
        app.first_asked_at = monotonic()
        app.ask([(path, q) for path in (atspi.ROOT, own.path) for q in _SIGNS_OF_INTEREST])
    walk = Walk(foreseen := Foreseen(app, window["id"]), until)
    if not (trees := walk.read([own.path])) or not trees[0].children:
        return None
    foreseen.remember(but_for=walk.fleeting)
    root = trees[0]
    root.bounds, root.parent = own.bounds, None
    # GTK 3 counts its shadows in, and some desktops do not tell how wide they are.
    fit = placement.fit([own.bounds] if own.bounds else [], areas)
    if fit and fit[0] and own.bounds and (inside := _inside(app, root)):
        fit = placement.fit([own.bounds, inside], areas)
    # Menus and lists that have popped up belong to the app's window that was used last.
    if next(iter(family), window)["id"] == window["id"]:
        popups = [t.path for t in tops if t.is_popup and t.path not in app.frames.values()]
        root.children += walk.read(popups)
    by_path = {node.path: node for node in root.walk()}
    for pane in (node for node in by_path.values() if node.role_number == roles.ROOT_PANE):
        _seat(app, pane)
    pruning.prune(root)
    if not (root.children or walk.problem):
        return None
    labels.name_fields(root, by_path)
    if app.omits_padding:
        padding.allow_for(app, root, list(by_path.values()))
    root.name = window["title"]
    root.role = "dialog" if own.is_dialog else "window"
    view = View(window, root, app, fit and fit[1], areas, blocked_by=_blocker(own, tops))
    view.by_path = by_path
    if app.toolkit == "Qt" and view.blocked_by is None:
        view.blocked_by = _blocker_in_qt(desktop, window, family, own, tops)
    for node in by_path.values():
        is_modal = node.bits & atspi.MODAL and node.role in ("alert", "dialog")
        if is_modal and node.in_document and node.children and not node.is_offscreen:
            view.shielded = dict.fromkeys(_behind(node), node.name)
        view.has_gtk_chooser |= node.role_number == roles.FILE_CHOOSER
        node.bounds = placement.to_desktop(node.bounds, view.mapping)
    root.bounds = window["geometry"] if areas else None
    view.problem, view.is_resizing = walk.problem, bool(fit and fit[0] > placement.LOOSE_FIT)
    return view


def _seat(app: App, pane: Node) -> None:
    """LibreOffice places what it draws itself as if its GTK window had no menu bar or shadows."""
    holder = area(app.ask_one(pane.parent.path, app.extents)) if pane.parent else None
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


def _inside(app: App, root: Node) -> Rect | None:
    """What the top-level element's children cover."""
    extents = app.ask([(child.path, app.extents) for child in root.children[:8]])
    areas = [box for box in map(area, extents) if box and root.bounds and overlap(box, root.bounds)]
    return bounds(areas) if areas else None
