"""An app's top-level elements: which one a window is, and which keeps input from it."""

import contextlib
import re
from collections.abc import Sequence
from typing import NamedTuple

from deskbrid.backends.desktop import Desktop
from deskbrid.backends.ports import Surfaces
from deskbrid.protocol.errors import NotFound, NotSupported
from deskbrid.protocol.records import Rect, Window
from deskbrid.ui import roles
from deskbrid.ui.bus import atspi
from deskbrid.ui.bus.apps import App
from deskbrid.ui.tree import placement

_MOST_TOP_LEVELS = 500
# KWin adds this to a title that another window has.
_NUMBERING = re.compile(r" <[0-9]+>\u200e?$")


class Top(NamedTuple):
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


def on_show(app: App, patience: float) -> list[Top]:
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
        Top(app, path, bits, role, name or "", atspi.area(extents))
        for (path, bits), role, name, extents in zip(shown, answers, answers, answers, strict=True)
        if role is not None
    ]


def of_window(
    window: Window, siblings: Sequence[Window], tops: list[Top], areas: list[Rect]
) -> Top | None:
    """AT-SPI has no word for a window's identity, so this weighs the evidence."""
    title, *other_titles = (_NUMBERING.sub("", each["title"]) for each in (window, *siblings))

    def weigh(top: Top) -> tuple[bool, ...] | None:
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


def blocker(own: Top, tops: list[Top]) -> str | None:
    """An element's own action would go round a modal dialog, as no person could."""
    for top in tops:
        is_modal = top.bits & atspi.MODAL and top.bits & atspi.SHOWING and not top.is_popup
        is_over = not own.bits & atspi.MODAL or top.bits & ~own.bits & atspi.ACTIVE
        if top is not own and is_modal and is_over:
            return top.name
    return None


def blocker_in_qt(
    desktop: Desktop, window: Window, family: Sequence[Window], own: Top, tops: list[Top]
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
