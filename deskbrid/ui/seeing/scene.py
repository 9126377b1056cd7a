"""What one request can see: the windows of its desktop, by their trees or else by their pixels."""

import contextlib
from collections.abc import Sequence
from time import monotonic

from deskbrid import waiting
from deskbrid.backends.desktop import Desktop
from deskbrid.backends.ports import Capture, Monitors, Visibility, Windows
from deskbrid.control.targets import on_screen
from deskbrid.protocol.errors import InvalidParams, NotSupported
from deskbrid.protocol.records import Window
from deskbrid.ui.bus import processes
from deskbrid.ui.bus.apps import App, Silent
from deskbrid.ui.node import Node, View
from deskbrid.ui.service import Accessibility
from deskbrid.ui.tree import pixels, placement, views

#: How long a locator waits.
PATIENCE = 5
_READING_SECONDS, _LEAST_SECONDS = 10, 0.5
# Of a request's time, this share is kept for wording the answer.
_RESERVE = 0.3
_PAGE_SECONDS = 2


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

    def tree(
        self, window: Window, patience: float = waiting.PATIENCE, around: str = ""
    ) -> View | None:
        """None if the window has none. An app that does not answer gives an empty one."""
        if window not in self.windows:
            self.refresh()
        apps = processes.apps_of(window, self._apps)
        left = waiting.remaining(waiting.deadline(_READING_SECONDS, at_least=_LEAST_SECONDS))
        patience, until = min(patience, left * (1 - _RESERVE)), monotonic() + left * (1 - _RESERVE)
        awake = [app for app in apps if not app.is_silent(patience / 10)]
        try:
            view = views.read(self.desktop, window, self.windows, awake, patience, until, around)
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
        return processes.is_about_to_join(window["pid"], self._woken_at)

    def is_chromiums(self, window: Window) -> bool:
        return any(app.toolkit.is_chromium and app.pid == window["pid"] for app in self._apps)

    def view(self, window: Window) -> View:
        """By its tree, once that is there; or else by its pixels."""

        def read() -> View | None:
            view = self.tree(window)
            if not ((not view or _lacks_page(view)) and self.is_tree_due(window)):
                return view or self.pixels(window)
            waiting.checkpoint()
            self.refresh()
            return None

        return waiting.wait_until(read, waiting.deadline(PATIENCE)) or self.pixels(window)

    def stop_waiting_for_trees(self) -> None:
        self._patient_until = 0.0

    def again(self, view: View, node: Node) -> tuple[View, Node] | None:
        """The element as it is now, if it still shows."""
        now = self.tree_with(view.window, node.key)
        return (now, found) if now and (found := now.find(node.key)) else None

    def tree_with(self, window: Window, key: str) -> View | None:
        """As much of the tree as it takes to describe one element."""
        path = path_in(key)
        view = self.tree(window, around=path)
        if not (path and view and view.app) or view.is_silent:
            return view
        node = view.find(key)
        # The label of one that is scrolled away may be among what was left out.
        if node and not (node.is_offscreen and (node.is_labelled or node.name == node.alias)):
            return view
        return self.tree(window)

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


def path_in(key: str) -> str:
    """Of the app's element that a key stands for, or for a part of. Empty for what OCR found."""
    return "" if key.startswith(pixels.PREFIX) else key.partition("#")[0]


def _lacks_page(view: View) -> bool:
    """Chromium starts on a page's tree only when it is first asked."""
    app = view.app
    if not app or not app.toolkit.is_chromium or monotonic() - app.first_asked_at > _PAGE_SECONDS:
        return False
    return not any(node.role == "document" and node.children for node in view.root.walk())
