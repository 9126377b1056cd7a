"""Finding the elements that a caller means, now or as soon as they are there."""

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from time import monotonic
from typing import NamedTuple

from deskbrid import waiting
from deskbrid.backends.ports import WINDOW_ID
from deskbrid.control.matching import find_window
from deskbrid.control.paste import is_terminal
from deskbrid.protocol.errors import BackendError, DeskbridError, NotFound
from deskbrid.protocol.phrases import quote
from deskbrid.protocol.records import Element, Window
from deskbrid.ui import roles
from deskbrid.ui.bus import atspi
from deskbrid.ui.bus.apps import App
from deskbrid.ui.names import best_named
from deskbrid.ui.node import Node, View
from deskbrid.ui.seeing import misses
from deskbrid.ui.seeing.elements import as_elements
from deskbrid.ui.seeing.memory import MEMORY
from deskbrid.ui.seeing.scene import PATIENCE, Scene, path_in
from deskbrid.ui.tree import pixels

#: How long a partial name, or a match in another window, leaves for a better one to appear.
_DOUBT_SECONDS = 0.4
#: How long one app may keep a search from the others.
APP_PATIENCE = 1.0
# Not every toolkit reports every change.
_RECHECK_SECONDS = 0.2
_STALE = "ui.snapshot gives the present refs."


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

    def is_blocked(self, view: View, node: Node) -> bool:
        return self.is_for_input and view.blocker_of(node) is not None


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


def _matches_in(view: View, locator: Locator, need: Need) -> tuple[list[Node], bool]:
    if not view.app:
        # Pixels have no roles to go by.
        if locator.name:
            return pixels.phrases(view, locator.name)
        return [node for node in view.root.walk() if node.role == locator.role], True
    nodes = [
        node
        for node in view.root.walk()
        if locator.role in (None, node.role) and not (node is view.root and need.is_for_input)
    ]
    suited = [node for node in nodes if need.suits(node)]
    if not locator.name:
        return suited, True
    found, is_exact = best_named(suited, locator.name)
    if not is_exact:
        # If "Name" is read-only, its text must not go to "Last name".
        fields = [node for node in nodes if node.role in roles.FIELDS]
        meant, is_meant = best_named(fields, locator.name)
        if is_meant:
            raise misses.Unsuited(view, meant[0], need.words)
    return found, is_exact


def _groups(scene: Scene, locator: Locator, need: Need, is_late: bool) -> Iterator[list[View]]:
    """The windows to try, in groups that are read only if the earlier ones have no match."""
    if locator.window_id:
        window = find_window(scene.windows_port, locator.window_id)
        view = scene.tree(window)
        yield [view] if view else [] if scene.is_tree_due(window) else [scene.pixels(window)]
        return
    shown = [window for window in scene.windows if scene.is_showing(window)]
    # A terminal shows all sorts of words, the caller's own command among them.
    terminal: Window | None = None
    for window in (window for window in shown if window["is_focused"]):
        if view := scene.tree(window, APP_PATIENCE):
            yield [view]
            # It may well have the match, and another app's "Save" is not the one that was meant.
            if view.is_silent and need.is_for_input:
                return
        elif scene.is_tree_due(window):
            return
        elif is_terminal(window["app_id"]):
            terminal = window
        else:
            yield [scene.pixels(window)]
    others = [(w, scene.tree(w, APP_PATIENCE)) for w in shown if not w["is_focused"]]
    yield [view for _, view in others if view]
    if is_late:
        bare = [w for w, view in others if not (view or is_terminal(w["app_id"]))]
        yield [scene.pixels(window) for window in bare if not scene.is_tree_due(window)]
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
            free = [(v, n) for v, n in matches if not need.is_blocked(v, n)]
            if free:
                is_first = locator.window_id or free[0][0].window["is_focused"]
                is_steady = not free[0][0].is_resizing
                found.matches, found.is_sure = free, bool(is_exact and is_first and is_steady)
                break
            if matches:
                found.obstacle = misses.blocked(*matches[0])
    except misses.Unsuited as error:
        found.obstacle = error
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
    view = scene.tree_with(window, path) or scene.pixels(window)
    found = Search(is_sure=True, views=[view])
    node = view.find(path) or pixels.part_at(view, path)
    if node and view.app and not need.suits(node):
        found.obstacle, found.is_final = misses.Unsuited(view, node, need.words), True
    elif node and need.is_blocked(view, node):
        found.obstacle = misses.blocked(view, node)
    elif node:
        found.matches = [(view, node)]
    elif not view.is_silent and (view.app or view.reading):
        found.is_final = not (view.app and _is_alive(view.app, path_in(path)))
        why = "is stale: its element has gone" if found.is_final else "is of a hidden element"
        found.obstacle = NotFound(f"The ref {quote(ref)} {why}. {_STALE}")
    return found


def _is_alive(app: App, path: str) -> bool:
    if not path:
        return False
    state, index = app.ask([(path, atspi.STATE), (path, atspi.INDEX)])
    # GTK 3 keeps a destroyed widget's element for a while, without a parent.
    return not (atspi.state_bits(state) & atspi.DEFUNCT or (app.toolkit.is_gtk3 and index == -1))


def present_matches(scene: Scene, locator: Locator) -> list[Element] | None:
    """Every match at this moment; or None if there is none, but an app did not answer."""
    scene.stop_waiting_for_trees()
    found = search(scene, locator, Need())
    if not found.matches and any(view.is_silent for view in found.views):
        return None
    return as_elements(found.matches)


def wait_for(scene: Scene, locator: Locator, need: Need, *, many: bool = False) -> Search:
    """A search with one usable match; or, with `many`, with any matches."""
    began, until = monotonic(), waiting.deadline(PATIENCE)
    doubt = min(_DOUBT_SECONDS, (until - began) / 3)
    found, doubted_since = Search(), None
    for look in looks(scene, until):
        try:
            earlier, found = found, search(scene, locator, need, is_late=look - began >= doubt)
        except BackendError as error:
            # Here and below: a look that the deadline cut short says less than the one before.
            if waiting.remaining(until) or not error.details.get("timed_out") or not found.views:
                raise
            break
        if earlier.views and not found.matches and waiting.remaining(until) < doubt:
            found = earlier
        if found.matches and need.is_for_input:
            found.obstacle = NotFound(f"{misses.named(*found.matches[0])} is disabled.")
            found.matches = [match for match in found.matches if match[1].is_enabled]
        doubted_since = (doubted_since or look) if found.matches else None
        is_settled = doubted_since and look - doubted_since >= doubt
        is_plain = found.is_sure and found.matches and (many or len(found.matches) == 1)
        is_last = found.matches and waiting.remaining(until) < 2 * doubt
        if found.is_final or is_plain or is_settled or is_last:
            break
    if len(found.matches) > 1 and not many:
        raise misses.ambiguous(str(locator), found.matches)
    if not found.matches:
        if found.obstacle and not found.is_final:
            found.obstacle.details["timed_out"] = True
        wanted = f"{locator} that is {need.words}" if need.words else str(locator)
        raise found.obstacle or misses.nothing(wanted, locator.name or "", found.views)
    return found


def one(scene: Scene, locator: Locator, need: Need) -> tuple[View, Node]:
    return wait_for(scene, locator, need).matches[0]


def looks(scene: Scene, until: float) -> Iterator[float]:
    """The time of each look: at once, and then whenever something has changed."""
    accessibility = scene.accessibility

    def has_changed() -> bool:
        return seen != accessibility.changes or scene.windows_port.windows() != scene.windows

    yield monotonic()
    with accessibility.listening():
        while waiting.remaining(until):
            waiting.stop_if_interrupted()
            seen, began = accessibility.changes, monotonic()
            yield began
            # An app that never stops changing must still get half of the time.
            rested = monotonic() + min(monotonic() - began, _RECHECK_SECONDS)
            with contextlib.suppress(BackendError):
                waiting.pause(waiting.remaining(min(rested, until)))
                waiting.wait_until(has_changed, min(until, monotonic() + _RECHECK_SECONDS))
