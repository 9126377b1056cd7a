"""Choosing an option of a combobox, list, table or row of tabs."""

import contextlib

from deskbrid import waiting
from deskbrid.protocol.errors import (
    BackendError,
    DeskbridError,
    InvalidParams,
    NotFound,
    NotSupported,
)
from deskbrid.protocol.phrases import did_you_mean, nearest, quote
from deskbrid.ui.acting import clicking
from deskbrid.ui.acting.hands import Hands
from deskbrid.ui.acting.paging import Pager
from deskbrid.ui.bus import atspi
from deskbrid.ui.bus.apps import App
from deskbrid.ui.names import best_named
from deskbrid.ui.node import Node, View
from deskbrid.ui.seeing.locator import Need
from deskbrid.ui.tree import placement
from deskbrid.ui.tree.walk import Walk

_HOLDERS = ("combobox", "list", "table", "tablist", "tree")
HAS_OPTIONS = Need(lambda node: node.role in _HOLDERS, "a list of options", is_for_input=True)
_OPTIONS = ("cell", "listitem", "menuitem", "tab")
_READING_SECONDS = 10
_PAGING_SECONDS, _RETURNING_SECONDS = 20, 0.3
#: Only the rows of GTK 4's list views have it.
_SCROLL_TO = "listitem.scroll-to"
_LISTED = 20


def select(hands: Hands, view: View, holder: Node, name: str) -> None:
    """Returns once the option is seen to be selected."""
    if not (app := view.app):
        raise NotSupported(
            "The window has no accessibility tree, so its options cannot be listed. "
            "Open the list with ui.click, and click the option's text."
        )
    if holder.role == "combobox":
        _choose(app, hands, view, holder, name)
    else:
        pager = Pager.of(app, holder, lambda: _options(app, view, holder))
        if pager:
            option = _page_to(pager, holder, name)
        else:
            option = _pick(holder, _options(app, view, holder), name)
        if not option.bits & atspi.SELECTED:
            _mark(app, hands, view, option)
        holder.value = option.name


def _options(app: App, view: View, holder: Node) -> list[Node]:
    """Hidden ones too."""
    options = []
    stack = Walk(app, waiting.deadline(_READING_SECONDS), with_hidden=True).read([holder.path])
    for root in stack:
        root.parent = holder.parent
    while stack:
        node = stack.pop()
        node.bounds = placement.to_desktop(node.bounds, view.mapping)
        is_row = app.toolkit.is_gtk4 and node.parent and node.parent.role == "list"
        is_row = is_row and not any(each.role == "list" for each in node.walk())
        # The cells of a table's row are its options.
        is_row = is_row and not any(each.role == "cell" for each in node.children)
        if node.role in _OPTIONS or is_row:
            inner = (each.name for each in node.walk() if each.role in ("label", "cell"))
            own = "" if node.role == "tab" and app.toolkit.is_gtk4 else node.name.strip()
            node.name = own or " ".join(filter(None, inner)).strip() or node.name
            options.append(node)
        else:
            stack += reversed(node.children)
    return options


def _page_to(pager: Pager, holder: Node, name: str) -> Node:
    """It stops at the first page that has the very name. A part of one must fit a single row."""
    start, until = pager.place, waiting.deadline(_PAGING_SECONDS)
    seen: dict[str, tuple[Node, float]] = {}
    try:
        for rows in pager.pages():
            if best_named(rows, name)[1]:
                return _pick(holder, rows, name)
            place = pager.place
            seen |= {row.name: (row, place) for row in rows}
            if waiting.remaining(until) < _RETURNING_SECONDS:
                raise BackendError(
                    f"The {holder.role} is too long: {quote(name)} is not among the first "
                    f"{len(seen)} options. Give a longer timeout_ms.",
                    timed_out=True,
                )
        found = _pick(holder, [row for row, _ in seen.values()], name)
    except DeskbridError:
        with contextlib.suppress(BackendError):
            pager.go_to(start)
        raise
    # By now its widget shows another row.
    pager.go_to(seen[found.name][1])
    return _pick(holder, pager.rows, found.name)


def _pick(holder: Node, options: list[Node], name: str) -> Node:
    found, _ = best_named(options, name)
    names = [option.name for option in found or options if option.name]
    listed = ", ".join(map(quote, names[:_LISTED])) + ", ..." * (len(names) > _LISTED)
    if len(found) > 1:
        raise InvalidParams(f"{quote(name)} fits {len(found)} options: {listed}.", matches=names)
    if not found:
        by_case = {each.lower(): each for each in names}
        close = [by_case[each] for each in nearest(name, by_case)]
        hint = did_you_mean(list(map(quote, close)), f"It has {listed or 'none'}.")
        raise NotFound(f"The {holder.role} has no option {quote(name)}. {hint}", nearest=close)
    if not found[0].is_enabled:
        raise NotFound(f"The option {quote(found[0].name)} is disabled.")
    return found[0]


def _mark(app: App, hands: Hands, view: View, option: Node) -> None:
    def is_selected() -> bool:
        # Qt's tabs show it only by the focus.
        wanted = atspi.SELECTED | (atspi.FOCUSED if option.role == "tab" else 0)
        return not view.refresh(option) or bool(option.bits & wanted)

    if option.role == "tab":
        clicking.click(hands, view, option)
    elif app.toolkit.omits_padding and app.perform(option, [_SCROLL_TO]):
        # Its SelectChild counts rows that are not listed, and so would take another.
        clicking.settle(view)
        view = hands.scene.tree(view.window) or view
        clicking.click_for_real(hands, view, view.by_key.get(option.key, option))
    elif not (option.role == "listitem" and clicking.select_child(app, option)):
        # Scrolling to a row by the focus selects it too.
        clicking.bring_into_view(view, option)
        if not is_selected():
            clicking.click_for_real(hands, view, option)
    if not waiting.wait_until(is_selected, waiting.deadline()):
        raise BackendError(f"The app did not select {quote(option.name)}.")
    clicking.settle(view)


def _choose(app: App, hands: Hands, view: View, box: Node, name: str) -> None:
    if app.toolkit.is_gtk4:
        option = _choose_by_keys(app, hands, view, box, name)
    elif (option := _pick(box, _options(app, view, box), name)).name != box.value:
        # In WebKit it is the list inside the box that selects.
        holders = [box, option.parent] if box.in_page and not app.toolkit.is_chromium else [box]
        if not any(clicking.select_child(app, option, holder) for holder in holders):
            _choose_by_keys(app, hands, view, box, name)

    def shows_it() -> bool:
        if again := hands.scene.again(view, box):
            box.value = again[1].value
        elif not view.refresh(box):
            box.value = option.name  # Choosing has replaced the page.
        return box.value == option.name

    if not waiting.wait_until(shows_it, waiting.deadline()):
        raise BackendError(f"The combobox shows {quote(box.value)}, not {quote(option.name)}.")
    clicking.settle(view)


def _choose_by_keys(app: App, hands: Hands, view: View, box: Node, name: str) -> Node:
    """In the open list, where passing over an option does not choose it."""
    window = hands.focus(view.window)
    (clicking.click if app.toolkit.is_gtk4 else clicking.click_for_real)(hands, view, box)

    def once_open() -> list[Node]:
        # Until then GTK 4 has no options, and Qt's list has no place.
        found = _options(app, view, box)
        is_open = found and found[0].parent and (app.toolkit.is_gtk4 or found[0].parent.bounds)
        return found if is_open else []

    if not (options := waiting.wait_until(once_open, waiting.deadline())):
        raise BackendError(
            f"The combobox {quote(box.name)} was clicked, but lists no options. If a screenshot "
            "shows them, choose with input.keyboard."
        )
    clicking.settle(view)
    try:
        option = _pick(box, options, name)
    except (NotFound, InvalidParams):
        hands.press(window, "Escape")
        raise
    steps = sum(each.is_enabled for each in options[: options.index(option)])
    hands.press(window, "Home", *["Down"] * steps, "Return")
    return option
