"""Finding the elements that a caller means, now or as soon as they are there."""

import contextlib
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from time import monotonic
from typing import NamedTuple

from deskbrid import waiting
from deskbrid.backends.ports import WINDOW_ID
from deskbrid.control.matching import find_window, label
from deskbrid.control.paste import shortcut_of
from deskbrid.protocol.errors import BackendError, DeskbridError, InvalidParams, NotFound
from deskbrid.protocol.phrases import did_you_mean, nearest, quote
from deskbrid.protocol.records import Element, Window
from deskbrid.ui import atspi, pixels, roles
from deskbrid.ui.memory import MEMORY
from deskbrid.ui.node import Node, View
from deskbrid.ui.scene import Scene, elements_of, refs_of
from deskbrid.ui.snapshot import line_of

PATIENCE = 5
#: How long a partial name, or a match in another window, leaves for a better one to appear.
_DOUBT_SECONDS = 0.4
#: How long one app may keep a search from the others.
_APP_PATIENCE = 1.0
# Not every toolkit reports every change.
_RECHECK_SECONDS = 0.2
_LISTED = 10
_STALE = "ui.snapshot gives the present refs."
_TRIMMINGS = re.compile(r"^[\s*]+|[\s*:.]+$")
_MARKS = dict.fromkeys(map(ord, "\u200e\u200f\u202a\u202b\u202c\u2066\u2067\u2068\u2069"))
_TYPOGRAPHY = {**_MARKS, **str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")}


class Locator(NamedTuple):
    ref: str | None = None
    name: str | None = None
    role: str | None = None
    nth: int | None = None
    window_id: str | None = None

    def __str__(self) -> str:
        named = f" named {quote(self.name)}" if self.name else ""
        return f"element {self.ref}" if self.ref else f"{self.role or 'element'}{named}"


class Need(NamedTuple):
    """What an action asks of an element."""

    suits: Callable[[Node], bool] = lambda node: True
    #: Completes "It is not ...".
    words: str = ""
    is_for_input: bool = False


ANY_INPUT = Need(is_for_input=True)


@dataclass
class Search:
    matches: list[tuple[View, Node]] = field(default_factory=list)
    #: Nothing that is yet to appear could be a better match.
    is_sure: bool = False
    views: list[View] = field(default_factory=list)
    #: Why there is no match, if more can be said than that.
    obstacle: DeskbridError | None = None
    #: Waiting will not help.
    is_final: bool = False


def plain(name: str) -> str:
    """Without case, or the colon or dots that a label ends in."""
    text = " ".join(unicodedata.normalize("NFKC", name).translate(_TYPOGRAPHY).casefold().split())
    return _TRIMMINGS.sub("", text) or text


def best_named(nodes: Sequence[Node], name: str) -> tuple[list[Node], bool]:
    """Those that fit the name best, and whether they do so exactly."""
    wanted = plain(name)
    # "OK" is no part of "Bookmarks".
    part = re.compile(("(?<![a-z0-9])" if wanted[:1].isalnum() else "") + re.escape(wanted))
    ranks = {}
    for node in nodes:
        own = plain(node.name)
        is_exact = wanted == own or (node.alias and wanted == plain(node.alias))
        if is_exact or part.search(own):
            is_passive = node.role not in roles.CONTROLS
            is_inexact = (not is_exact, node.role in ("window", "dialog"))
            ranks[node] = (*is_inexact, is_passive, node.names_a_field)
    best = min(ranks.values(), default=(True,))
    found = [node for node, rank in ranks.items() if rank == best]
    return [node for node in found if node.name == name] or found, not best[0]


def _matches_in(view: View, locator: Locator, need: Need) -> tuple[list[Node], bool]:
    if not view.app:
        # Pixels have no roles to go by.
        if locator.name:
            return pixels.phrases(view, locator.name)
        return [node for node in view.root.walk() if node.role == locator.role], True
    nodes = [
        node
        for node in view.root.walk()
        if locator.role in (None, node.role)
        and need.suits(node)
        and not (node is view.root and need.is_for_input)
    ]
    return best_named(nodes, locator.name) if locator.name else (nodes, True)


def is_terminal(app_id: str) -> bool:
    return "shift" in shortcut_of(app_id)[1]


def _groups(scene: Scene, locator: Locator, need: Need, is_late: bool) -> Iterator[list[View]]:
    """The windows to try, in groups that are read only if the earlier ones have no match."""
    if locator.window_id:
        window = find_window(scene.windows_port, locator.window_id)
        yield [scene.tree(window) or scene.pixels(window)]
        return
    shown = [window for window in scene.windows if scene.is_showing(window)]
    # A terminal shows all sorts of words, the caller's own command among them.
    terminal: Window | None = None
    for window in (window for window in shown if window["is_focused"]):
        if view := scene.tree(window, _APP_PATIENCE):
            yield [view]
        elif is_terminal(window["app_id"]):
            terminal = window
        else:
            yield [scene.pixels(window)]
    others = [(w, scene.tree(w, _APP_PATIENCE)) for w in shown if not w["is_focused"]]
    yield [view for _, view in others if view]
    if is_late:
        yield [scene.pixels(w) for w, view in others if not (view or is_terminal(w["app_id"]))]
        yield [scene.pixels(terminal)] if terminal else []


def search(scene: Scene, locator: Locator, need: Need, *, is_late: bool = True) -> Search:
    """One look. Unless `is_late`, it leaves out the least likely windows."""
    scene.refresh()
    found = Search()
    try:
        if locator.ref:
            return _by_ref(scene, locator.ref, need)
        for views in _groups(scene, locator, need, is_late):
            found.views += views
            results = [(view, *_matches_in(view, locator, need)) for view in views]
            is_exact = any(nodes and exact for _, nodes, exact in results)
            matches = [(v, n) for v, nodes, exact in results if exact == is_exact for n in nodes]
            free = [(v, n) for v, n in matches if v.blocked_by is None or not need.is_for_input]
            if free:
                is_first = locator.window_id or free[0][0].window["is_focused"]
                is_known = free[0][0].app or not waiting.remaining(scene.waking_until)
                found.matches, found.is_sure = free, bool(is_exact and is_first and is_known)
                break
            if matches:
                found.obstacle = _blocked(*matches[0])
    except NotFound as error:  # A window has yet to open, or has just closed.
        found.obstacle = error
        found.is_final = bool(WINDOW_ID.fullmatch(locator.window_id or ""))
    if locator.nth is not None and (count := len(found.matches)):
        found.matches = [found.matches[locator.nth]] if -count <= locator.nth < count else []
        found.obstacle = NotFound(f"nth is {locator.nth}, but counts from 0 among {count} matches.")
    return found


def _by_ref(scene: Scene, ref: str, need: Need) -> Search:
    window_id, path = MEMORY.element(ref) or ("", "")
    window = next((window for window in scene.windows if window["id"] == window_id), None)
    if not window:
        why = "is stale: its window has closed" if window_id else "is unknown"
        return Search(obstacle=NotFound(f"The ref {quote(ref)} {why}. {_STALE}"), is_final=True)
    view = scene.tree(window) or scene.pixels(window)
    found = Search(is_sure=True, views=[view])
    nodes = [node for node in view.root.walk() if node.path == path] or pixels.part_at(view, path)
    if nodes and view.app and not need.suits(nodes[0]):
        found.obstacle, found.is_final = _unsuited(view, nodes[0], need), True
    elif nodes and view.blocked_by is not None and need.is_for_input:
        found.obstacle = _blocked(view, nodes[0])
    elif nodes:
        found.matches = [(view, nodes[0])]
    elif not view.is_silent and (view.app or view.reading):
        state = view.app and path.startswith("/") and view.app.ask_one(path, atspi.STATE)
        found.is_final = bool(atspi.state_bits(state or None) & atspi.DEFUNCT)
        why = "is stale: its element has gone" if found.is_final else "is of a hidden element"
        found.obstacle = NotFound(f"The ref {quote(ref)} {why}. {_STALE}")
    return found


def present_matches(scene: Scene, locator: Locator) -> list[Element] | None:
    """Every match at this moment; or None if there is none, but an app did not answer."""
    found = search(scene, locator, Need())
    if not found.matches and any(view.is_silent for view in found.views):
        return None
    return as_elements(found.matches)


def as_elements(matches: Sequence[tuple[View, Node]]) -> list[Element]:
    views = dict.fromkeys(view for view, _ in matches)
    return [e for view in views for e in elements_of(view, [n for v, n in matches if v is view])]


def wait_for(scene: Scene, locator: Locator, need: Need, *, many: bool = False) -> Search:
    """A search with one usable match; or, with `many`, with any matches."""
    began, until = monotonic(), waiting.deadline(PATIENCE)
    doubt = min(_DOUBT_SECONDS, (until - began) / 3)
    found, doubted_since = Search(), None
    with contextlib.ExitStack() as stack:
        for look in _looks(scene, stack, until):
            try:
                found = search(scene, locator, need, is_late=look - began >= doubt)
            except BackendError as error:
                if waiting.remaining(until) or not error.details.get("timed_out"):
                    raise
                break
            if found.is_final:
                break
            if found.matches and need.is_for_input:
                view, node = found.matches[0]
                found.obstacle = NotFound(f"{_named(view, node)} is disabled.", timed_out=True)
                found.matches = [match for match in found.matches if match[1].is_enabled]
            if not found.matches:
                doubted_since = None
                continue
            doubted_since = doubted_since or look
            is_settled = look - doubted_since >= doubt or waiting.remaining(until) < doubt
            if is_settled or (found.is_sure and (many or len(found.matches) == 1)):
                break
    if len(found.matches) > 1 and not many:
        raise _ambiguous(locator, found.matches)
    if not found.matches:
        raise _nothing(locator, need, found)
    return found


def one(scene: Scene, locator: Locator, need: Need) -> tuple[View, Node]:
    return wait_for(scene, locator, need).matches[0]


def _looks(scene: Scene, stack: contextlib.ExitStack, until: float) -> Iterator[float]:
    """The time of each look: at once, and then whenever something has changed."""
    yield monotonic()
    stack.enter_context(scene.accessibility.listening())
    while waiting.remaining(until):
        seen, began = scene.accessibility.changes, monotonic()
        yield began

        def has_changed(seen: int = seen) -> bool:
            windows = scene.windows_port.windows()
            return seen != scene.accessibility.changes or windows != scene.windows

        # An app that never stops changing must still get half of the time.
        rested = monotonic() + min(monotonic() - began, _RECHECK_SECONDS)
        with contextlib.suppress(BackendError):
            waiting.pause(waiting.remaining(min(rested, until)))
            waiting.wait_until(has_changed, min(until, monotonic() + _RECHECK_SECONDS))
        if waiting.remaining(until):
            waiting.checkpoint()


def _named(view: View, node: Node) -> str:
    return f"The {node.role} {quote(node.name)} [{refs_of(view, [node])[0]}]"


def _blocked(view: View, node: Node) -> NotFound:
    return NotFound(
        f"{_named(view, node)} is behind the dialog {quote(view.blocked_by)}. Answer that first."
    )


def _unsuited(view: View, node: Node, need: Need) -> InvalidParams:
    return InvalidParams(f"{_named(view, node)} is not {need.words}.")


def _ambiguous(locator: Locator, matches: list[tuple[View, Node]]) -> InvalidParams:
    listed = matches[:_LISTED]
    is_spread = len({view for view, _ in matches}) > 1
    lines = [
        line_of(node, refs_of(view, [node])[0]) + (f" in {label(view.window)}" if is_spread else "")
        for view, node in listed
    ]
    return InvalidParams(
        f"There is more than one {locator}: {'; '.join(lines)}"
        f"{f'; and {len(matches) - _LISTED} more' if len(matches) > _LISTED else ''}. "
        "Give a ref, or add role, nth or window_id.",
        matches=as_elements(listed),
    )


def _nothing(locator: Locator, need: Need, found: Search) -> DeskbridError:
    if found.obstacle:
        found.obstacle.details.update({} if found.is_final else {"timed_out": True})
        return found.obstacle
    views = found.views
    if views and views[0].is_silent:
        return BackendError(f"{label(views[0].window)}: {views[0].problem}", timed_out=True)
    names = {plain(n.name): n for view in reversed(views) for n in view.root.walk() if n.name}
    close = [names[name] for name in nearest(plain(locator.name or ""), names)]
    hint = did_you_mean(
        [f"the {node.role} {quote(node.name)}" for node in close],
        "ui.snapshot lists them.",
    )
    if locator.name and MEMORY.looks_like_ref(locator.name):
        hint = "That looks like a ref: give it as ref."
    problems = [f"{label(view.window)}: {view.problem} " for view in views if view.problem]
    where = f" in {label(views[0].window)}" if len(views) == 1 else ""
    return NotFound(
        f"There is no {locator}{need.words and f' that is {need.words}'}{where}. "
        f"{''.join(problems[:3])}{hint}",
        nearest=[node.name for node in close],
        timed_out=True,
    )
