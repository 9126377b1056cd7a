"""Turns what a desktop reports into events."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from deskbrid import waiting
from deskbrid.backends.desktop import Desktop, Observer
from deskbrid.control.events import EventHub, Happening
from deskbrid.control.history import ClipboardHistory
from deskbrid.protocol.records import Monitor, Window, Workspace


def _about(window: Window) -> dict[str, object]:
    return {"window_id": window["id"], "window": window}


class Tracker(Observer):
    """Follows one desktop. It is silent before `start` and after `stop`."""

    def __init__(
        self, hub: EventHub, history: ClipboardHistory, on_lost: Callable[["Tracker"], None]
    ) -> None:
        self._hub, self._history, self._on_lost = hub, history, on_lost
        self._identity: dict[str, str] | None = None
        self._windows: dict[str, Window] = {}
        self._monitors: dict[str, Monitor] = {}
        self._workspace: Workspace | None = None
        self._on_demand: Callable[[bool], None] = lambda _: None

    def start(self, desktop: Desktop) -> None:
        with self._hub.lock:
            self._identity = {"desktop": desktop.name, "session_type": desktop.session_type}
            self._hub.present = self._present
            for name, data in self._present():
                self.happened(name, data)

    def stop(self) -> None:
        with self._hub.lock:
            self.windows_are(())
            self.monitors_are(())
            self.happened("desktop.detached", self._identity or {})
            self._identity, self._hub.present = None, tuple

    def _present(self) -> Iterator[Happening]:
        yield "desktop.attached", self._identity or {}
        yield from (("monitor.added", monitor) for monitor in self._monitors.values())
        if self._workspace:
            yield "workspace.changed", self._workspace
        windows = list(reversed(self._windows.values()))
        yield from (("window.opened", _about(window)) for window in windows)
        yield from (
            ("window.focused", _about(window)) for window in windows if window["is_focused"]
        )

    def windows_are(self, windows: Sequence[Window]) -> None:
        with self._hub.lock:
            before, self._windows = self._windows, {window["id"]: window for window in windows}
            for window in before.values():
                if window["id"] not in self._windows:
                    self.happened("window.closed", _about(window))
            for window in reversed(windows):
                if window is not (old := before.get(window["id"])):
                    self._compare(old, window)
        waiting.wake()

    def _compare(self, old: Mapping[str, Any] | None, window: Window) -> None:
        if old is None:
            self.happened("window.opened", _about(window))
        elif fields := [k for k, value in window.items() if value != old[k] and k != "is_focused"]:
            self.happened("window.changed", {**_about(window), "fields": fields})
        if window["is_focused"] and not (old and old["is_focused"]):
            self.happened("window.focused", _about(window))

    def workspaces_are(self, workspaces: Sequence[Workspace]) -> None:
        with self._hub.lock:
            active = next((workspace for workspace in workspaces if workspace["is_active"]), None)
            if active and active != self._workspace:
                self._workspace = active
                self.happened("workspace.changed", active)

    def monitors_are(self, monitors: Sequence[Monitor]) -> None:
        with self._hub.lock:
            before, self._monitors = self._monitors, {each["name"]: each for each in monitors}
            for name, monitor in before.items():
                if name not in self._monitors:
                    self.happened("monitor.removed", monitor)
            for name, monitor in self._monitors.items():
                if monitor != before.get(name):
                    self.happened("monitor.changed" if name in before else "monitor.added", monitor)

    def copied(self, mime_types: list[str], read_text: Callable[[], bytes | None]) -> None:
        self._history.copied(mime_types, read_text)

    def happened(self, event: str, data: Mapping[str, object]) -> None:
        if self._identity:
            self._hub.publish(event, data)

    def follow_geometry(self, on_change: Callable[[bool], None]) -> None:
        self._on_demand = on_change
        self.demand_changed()

    def demand_changed(self) -> None:
        self._on_demand(self._hub.is_wanted("window.changed"))

    def lost(self) -> None:
        self._on_lost(self)
