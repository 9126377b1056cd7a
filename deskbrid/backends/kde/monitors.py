"""Monitors and their settings, through KDE's output protocols."""

import dataclasses

from deskbrid.backends.desktop import Observer
from deskbrid.backends.ports import MonitorChange
from deskbrid.backends.wayland.connection import Connection, Proxy
from deskbrid.backends.wayland.output_settings import MIRRORED, OutputManagement
from deskbrid.backends.wayland.outputs import ROTATIONS, WaylandMonitors, mode_of
from deskbrid.protocol.records import Monitor

_DEVICE, _REGISTRY = "kde_output_device_v2", "kde_output_device_registry_v2"


class KWinMonitors(WaylandMonitors):
    def __init__(self, wayland: Connection, observer: Observer) -> None:
        super().__init__(wayland, observer)
        self.manager = wayland.bind("kde_output_management_v2", 3)
        self._devices: dict[int, Proxy] = {}
        self._next_ranking: list[str] = []
        order = wayland.bind("kde_output_order_v1")
        order.on(output=self._next_ranking.append, done=self._on_ranked)
        # Newer releases announce their devices here, and older ones as globals.
        if wayland.version_of(_REGISTRY):
            wayland.bind(_REGISTRY, 21).on(head=self._on_head)
        else:
            wayland.when_globals_change(self._follow_devices)

    def _on_ranked(self) -> None:
        self.ranking = self._next_ranking.copy()
        self._next_ranking.clear()
        self._invalidate()

    def _follow_devices(self) -> None:
        present = {n for n, (name, _) in self.wayland.globals.items() if name == _DEVICE}
        for number in self._devices.keys() - present:
            self._forget(self._devices.pop(number))
        for number in sorted(present - self._devices.keys()):
            self._devices[number] = self.wayland.bind(_DEVICE, 2, number)
            self._on_head(self._devices[number])

    def _on_head(self, head: Proxy) -> None:
        modes: list[Proxy] = []

        def described() -> None:
            self.heads[head] = modes
            self._invalidate()

        head.on(mode=modes.append, done=described, finished=lambda: self._forget(head))

    def _forget(self, head: Proxy) -> None:
        head.handlers.clear()
        self.heads.pop(head, None)
        self._invalidate()


class KWinOutputManagement(OutputManagement):
    mechanism = "kde-output-management"

    def takes_any_mode(self, monitor: Monitor) -> bool:
        return False

    def _apply(self, changes: dict[str, MonitorChange]) -> dict[str, Monitor]:
        """Plasma's desktop starts at 0,0, so all monitors shift to keep it there."""
        listed = {each["name"]: each for each in self._monitors.monitors()}
        changes = {name: MonitorChange() for name in listed} | changes
        places = {
            name: changes[name].position or now
            for name, now in listed.items()
            if (now["enabled"] if changes[name].enabled is None else changes[name].enabled)
        }
        left = min(place["x"] for place in places.values())
        top = min(place["y"] for place in places.values())
        for name, place in places.items():
            changes[name] = dataclasses.replace(
                changes[name], position={"x": place["x"] - left, "y": place["y"] - top}
            )
        return super()._apply(changes)

    def _request(self, now: dict[str, Monitor], changes: dict[str, MonitorChange]) -> Proxy:
        request = self._manager.send("create_configuration")
        heads = {head.value("name"): head for head in self._monitors.heads}
        for name, change in changes.items():
            self._describe(request, heads[name], now[name], change)
        # KWin takes only a whole ranking, in which those that are off come last.
        if any(change.primary or change.enabled is not None for change in changes.values()):
            known = list(dict.fromkeys((*self._monitors.ranking, *heads)))
            order = sorted(
                changes,
                key=lambda n: (not changes[n].position, not changes[n].primary, known.index(n)),
            )
            for priority, name in enumerate(order, 1):
                request.send("set_priority", heads[name], priority)
        return request

    def _describe(self, request: Proxy, head: Proxy, now: Monitor, change: MonitorChange) -> None:
        if change.enabled is not None:
            request.send("enable", head, change.enabled)
        for mode in [m for m in self._monitors.modes_of(head) if mode_of(m) == change.mode][:1]:
            request.send("mode", head, mode)
        if change.position:
            request.send("position", head, change.position["x"], change.position["y"])
        if change.rotation:
            mirrored = head.latest["geometry"][7] & MIRRORED
            request.send("transform", head, ROTATIONS.index(change.rotation) | mirrored)
        if change.scale:
            request.send("scale", head, change.scale)
