"""Monitors, from Mutter's DisplayConfig."""

import contextlib
import threading
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from deskbrid import waiting
from deskbrid.backends.desktop import Observer
from deskbrid.backends.gnome.shell import object_of
from deskbrid.backends.ports import MonitorChange, Monitors, MonitorSettings
from deskbrid.backends.wayland.outputs import ROTATIONS
from deskbrid.host.bus.connection import Connection
from deskbrid.host.bus.remote import plain
from deskbrid.protocol.errors import DeskbridError, InvalidParams, NotFound, timed_out
from deskbrid.protocol.geometry import edge_to_edge, edges, plain_monitor, rect
from deskbrid.protocol.records import Mode, Monitor, Rect

_PHYSICAL_LAYOUT, _MIRRORED = 2, 4
# Lasts until logout. To save a setting, the Shell would ask the user to confirm it.
_TEMPORARY = 1
_MODESET_PATIENCE = 10
_SCALE_TOLERANCE = 0.1
# ApplyMonitorsConfig resets those that it is not given.
_KEPT_PROPERTIES = {
    "is-underscanning": "underscanning",
    "color-mode": "color-mode",
    "rgb-range": "rgb-range",
}


@dataclass
class _Head:
    """A connected monitor. A mode is its id, size, rate, best scale, scales and properties."""

    modes: list[Any]
    properties: dict[str, Any]
    mode: Any = None
    x: int = 0
    y: int = 0
    scale: float = 1.0
    transform: int = 0
    primary: bool = False

    def flagged(self, flag: str) -> Any:
        return next((mode for mode in self.modes if plain(mode[6]).get(flag)), self.modes[0])

    def area(self, is_physical: bool) -> Rect:
        if not self.mode:
            return rect(0, 0, 0, 0)
        size = [round(side / (1 if is_physical else self.scale)) for side in self.mode[1:3]]
        return rect(self.x, self.y, *size[:: -1 if self.transform % 2 else 1])


def _describe(mode: Any) -> Mode:
    return {"width": mode[1], "height": mode[2], "refresh_rate": round(mode[3], 2)}


class DisplayConfig(Monitors, MonitorSettings):
    mechanism = "Mutter's DisplayConfig"

    def __init__(self, bus: Connection, observer: Observer) -> None:
        self._remote, self._observer = object_of(bus, "org.gnome.Mutter.DisplayConfig"), observer
        #: Whether a desktop pixel is a monitor's pixel at any scale, and only apps grow.
        self._is_physical = False
        self._layout_mode: dict[str, object] = {}
        self._ids: dict[str, int] = {}
        self._changes, self._telling = 0, threading.Lock()
        self._known: tuple[int, list[Monitor]] = -1, []
        self._remote.listen("MonitorsChanged", self._on_change)
        observer.monitors_are(self.monitors())

    def monitors(self) -> Sequence[Monitor]:
        # Any signal so far comes before the reply.
        self._remote.at(self._remote.path, "org.freedesktop.DBus.Peer").call("Ping")
        changes, (known_at, monitors) = self._changes, self._known
        if known_at != changes:
            listed = (self._record(name, head) for name, head in self._read()[1].items())
            monitors = sorted(listed, key=lambda monitor: monitor["id"])
            self._known = changes, monitors
        return monitors

    def configure(self, monitor: Monitor, change: MonitorChange) -> None:
        serial, heads = self._read()
        if not (head := heads.get(monitor["name"])):
            raise NotFound(f"The monitor {monitor['name']} has gone.")
        others = [each for each in heads.values() if each.mode and each is not head]
        old = head.area(self._is_physical)
        self._alter(monitor["name"], head, others, change)
        if change.position is None and not change.enabled:
            self._close_up(others, old, head.area(self._is_physical))
        shown = {name: each for name, each in heads.items() if each.mode}
        self._remote.call(
            "ApplyMonitorsConfig",
            "uua(iiduba(ssa{sv}))a{sv}",
            *(serial, _TEMPORARY, _logical_monitors(shown), self._layout_mode),
            patience=_MODESET_PATIENCE,
        )
        self._changes += 1
        wanted = self._record(monitor["name"], head)
        if not waiting.wait_until(lambda: wanted in self.monitors(), waiting.deadline()):
            raise timed_out("GNOME did not apply the setting.")

    def _alter(self, name: str, head: _Head, others: list[_Head], change: MonitorChange) -> None:
        if change.enabled:
            head.mode = head.flagged("is-preferred")
            last = max(others, key=lambda other: edges(other.area(self._is_physical))[2])
            head.x, head.y = edges(last.area(self._is_physical))[2], last.y
            head.scale = head.mode[4]
        elif change.enabled is False:
            others[0].primary |= head.primary
            head.mode, head.primary = None, False
        if change.primary:
            for each in (head, *others):
                each.primary = each is head
        if change.mode:
            head.mode = next(mode for mode in head.modes if _describe(mode) == change.mode)
        if change.mode or change.scale:
            wanted, scales = change.scale or head.scale, head.mode[5]
            head.scale = min(scales, key=lambda scale: abs(scale - wanted))
            if change.scale and abs(head.scale - wanted) > _SCALE_TOLERANCE:
                offered = ", ".join(f"{scale:.3g}" for scale in scales)
                raise InvalidParams(f"GNOME offers {name} only these scales: {offered}.")
        if change.rotation:
            head.transform = ROTATIONS.index(change.rotation) | head.transform & _MIRRORED
        if change.position:
            head.x, head.y = change.position["x"], change.position["y"]

    def _close_up(self, others: list[_Head], old: Rect, new: Rect) -> None:
        """Mutter refuses gaps between monitors."""
        for other in others:
            if not new["width"] and (other.x, other.y) == (old["x"], old["y"]):
                return  # A mirror takes its place.
        for other in others:
            new_place = {**old, "width": new["width"], "height": new["height"]}
            place = edge_to_edge(other.area(self._is_physical), old, new_place)  # type: ignore[arg-type]
            other.x, other.y = place["x"], place["y"]

    def _read(self) -> tuple[int, dict[str, _Head]]:
        serial, connected, logical, properties = self._remote.call("GetCurrentState")
        self._is_physical = plain(properties).get("layout-mode") == _PHYSICAL_LAYOUT
        can_change = plain(properties).get("supports-changing-layout-mode")
        self._layout_mode = {"layout-mode": properties["layout-mode"]} if can_change else {}
        heads = {names[0]: _Head(modes, more) for names, modes, more in connected}
        for x, y, scale, transform, primary, members, _ in logical:
            for names in members:
                head = heads[names[0]]
                head.x, head.y, head.scale, head.transform = x, y, scale, transform
                head.mode, head.primary = head.flagged("is-current"), primary
        return serial, heads

    def _record(self, name: str, head: _Head) -> Monitor:
        number = self._ids.setdefault(name, len(self._ids))
        monitor = plain_monitor(number, name, head.area(self._is_physical))
        monitor["enabled"], monitor["primary"] = bool(head.mode), head.primary
        monitor["modes"] = [_describe(mode) for mode in head.modes]
        if head.mode:
            monitor["scale"], monitor["rotation"] = (
                round(head.scale, 2),
                ROTATIONS[head.transform % 4],
            )
            monitor["refresh_rate"] = _describe(head.mode)["refresh_rate"]
        return monitor

    def _on_change(self, _: object) -> None:
        def tell() -> None:
            with self._telling, contextlib.suppress(DeskbridError):
                self._observer.monitors_are(self.monitors())

        self._changes += 1
        threading.Thread(target=tell, name="monitors", daemon=True).start()


def _logical_monitors(shown: dict[str, _Head]) -> list[tuple[Any, ...]]:
    """Shifts the heads to start at 0,0, as Mutter demands. Those in one place mirror each other."""
    left, top = min(head.x for head in shown.values()), min(head.y for head in shown.values())
    places: dict[tuple[Any, ...], list[str]] = {}
    for name, head in shown.items():
        head.x, head.y = head.x - left, head.y - top
        places.setdefault((head.x, head.y, head.scale, head.transform), []).append(name)
    logical = []
    for place, names in places.items():
        is_primary, members = any(shown[name].primary for name in names), []
        for name in names:
            head = shown[name]
            head.primary = is_primary
            kept = {
                new: head.properties[old]
                for old, new in _KEPT_PROPERTIES.items()
                if old in head.properties
            }
            members.append((name, head.mode[0], kept))
        logical.append((*place, is_primary, members))
    return logical
