"""What one request can see: the windows of its desktop, by their trees or else by their pixels."""

import contextlib
from collections.abc import Sequence
from time import monotonic

from deskbrid import waiting
from deskbrid.backends.desktop import Desktop
from deskbrid.backends.ports import Capture, Monitors, Visibility, Windows
from deskbrid.control.targets import on_screen
from deskbrid.protocol.errors import InvalidParams, NotSupported
from deskbrid.protocol.geometry import overlap
from deskbrid.protocol.records import Element, Rect, Window
from deskbrid.ui import atspi, pixels, placement, roles, toolkits, views
from deskbrid.ui.apps import App, Silent
from deskbrid.ui.memory import MEMORY
from deskbrid.ui.node import Node, View
from deskbrid.ui.service import Accessibility

#: How long a locator waits.
PATIENCE = 5
_READING_SECONDS, _LEAST_SECONDS = 10, 0.5
# Of a request's time, this share is kept for wording the answer.
_RESERVE = 0.3
_MOST_ACTIONS = 8
_NOISE = ("dodefault", "showcontextmenu", "clickancestor")


class Scene:
    def __init__(self, desktop: Desktop, accessibility: Accessibility) -> None:
        self.desktop, self.accessibility = desktop, accessibility
        self.windows_port = desktop.part(Windows)
        self.windows: Sequence[Window] = ()
        self._began, self._woken_at = monotonic(), 0.0
        self._patient_until = waiting.deadline(PATIENCE)
        self._apps: list[App] = []
        self._no_bus = ""

    def refresh(self) -> Sequence[Window]:
        # A tree shows what a screenshot would.
        self.accessibility.guard.refuse_if_locked()
        self.windows = self.windows_port.windows()
        try:
            apps = self.accessibility.apps()
            self._apps, self._woken_at = apps.present(), apps.woken_at
        except NotSupported as error:
            self._apps, self._no_bus = [], error.message
        return self.windows

    def is_showing(self, window: Window) -> bool:
        with contextlib.suppress(NotSupported):
            return self.desktop.part(Visibility).is_showing(window)
        return not window["is_minimized"]

    def is_covered(self, window: Window) -> bool:
        return self.desktop.part(Visibility).is_covered(window)

    def tree(self, window: Window, patience: float = waiting.PATIENCE) -> View | None:
        """None if the window has none. An app that does not answer gives an empty one."""
        if window not in self.windows:
            self.refresh()
        apps = views.apps_of(window, self._apps)
        left = waiting.remaining(waiting.deadline(_READING_SECONDS, at_least=_LEAST_SECONDS))
        patience, until = min(patience, left * (1 - _RESERVE)), monotonic() + left * (1 - _RESERVE)
        awake = [app for app in apps if not app.is_silent(patience / 10)]
        try:
            view = views.read(self.desktop, window, self.windows, awake, patience, until)
            if view or awake == apps:
                return view
        except Silent:
            pass
        view = pixels.view_of(window, None, Silent().message)
        view.app, view.is_silent = apps[0], True
        return view

    def is_tree_due(self, window: Window) -> bool:
        """Whether to wait for a tree, and not turn to OCR. A window can precede its tree."""
        if self._no_bus or 2 * monotonic() > self._began + self._patient_until:
            return False
        if any(app.pid == window["pid"] for app in self._apps):
            return True
        return toolkits.is_about_to_join(window["pid"], self._woken_at)

    def is_chromiums(self, window: Window) -> bool:
        return any(app.toolkit == "Chromium" and app.pid == window["pid"] for app in self._apps)

    def stop_waiting_for_trees(self) -> None:
        self._patient_until = 0.0

    def again(self, view: View, node: Node) -> tuple[View, Node] | None:
        """The element as it is now, if it still shows."""
        if now := self.tree(view.window):
            return next(((now, each) for each in now.root.walk() if each.key == node.key), None)
        return None

    def pixels(self, window: Window) -> View:
        lack = f"It has no accessibility tree. {self._no_bus}".strip()
        try:
            # What lies over the focused window is most likely its own menu.
            if not self.is_showing(window) or (
                not window["is_focused"] and self.is_covered(window)
            ):
                return pixels.view_of(
                    window, None, f"{lack} OCR needs it in full view: use windows.focus."
                )
            content = placement.content_of(self.desktop, window)
            region = on_screen(self.desktop.part(Monitors), content)
            reading = self.accessibility.reader.read(self.desktop.part(Capture), region)
        except (NotSupported, InvalidParams) as error:
            return pixels.view_of(window, None, f"{lack} OCR cannot read it. {error.message}")
        return pixels.view_of(window, reading)

    def visible_part(self, view: View, node: Node) -> Rect | None:
        """Of an element, what its window and the panes that scroll it leave to be seen."""
        area = node.bounds
        for above in node.ancestors():
            if above.is_popup:
                return area
            if area and above.is_scroller and above.bounds:
                area = overlap(area, above.bounds)
        return area and overlap(area, view.window["geometry"])


def refs_of(view: View, nodes: Sequence[Node]) -> list[str]:
    return MEMORY.refs(view.window["id"], (node.key for node in nodes))


def actions_of(view: View, nodes: Sequence[Node]) -> list[list[str]]:
    """The names of each element's own actions, in lower case and by their numbers."""
    names: dict[Node, list[str]] = {node: [] for node in nodes}
    if app := view.app:
        controls = [node for node in nodes if node.role in roles.CONTROLS or node.in_document]
        counts = app.ask([(node.path, atspi.ACTION_COUNT) for node in controls])
        slots = [
            (node, index)
            for node, count in zip(controls, counts, strict=True)
            for index in range(min(count or 0, _MOST_ACTIONS))
        ]
        answers = app.ask([(node.path, atspi.action_name(index)) for node, index in slots])
        for (node, _), name in zip(slots, answers, strict=True):
            names[node].append((name or "").lower())
    return list(names.values())


def elements_of(view: View, nodes: Sequence[Node]) -> list[Element]:
    actions = [[] for _ in nodes] if view.is_silent else actions_of(view, nodes)
    return [
        {
            "ref": ref,
            "role": node.role,
            "name": node.name,
            "value": node.value,
            "states": node.states(),
            "bounds": node.bounds,
            # GTK 4 adds every command that the widget knows, as in clipboard.copy.
            "actions": [name for name in names if name not in _NOISE and "." not in name],
            "window_id": view.window["id"],
            "source": "accessibility" if view.app else "ocr",
        }
        for node, ref, names in zip(nodes, refs_of(view, nodes), actions, strict=True)
    ]


def as_elements(matches: Sequence[tuple[View, Node]]) -> list[Element]:
    views = dict.fromkeys(view for view, _ in matches)
    return [e for view in views for e in elements_of(view, [n for v, n in matches if v is view])]
