"""Changing monitors through wlr-output-management."""

from collections.abc import Callable

from deskbrid import waiting
from deskbrid.backends.ports import MonitorChange, MonitorSettings
from deskbrid.backends.wayland.connection import Proxy
from deskbrid.backends.wayland.outputs import ROTATIONS, WaylandMonitors, mode_of
from deskbrid.protocol.errors import BackendError, NotFound, NotSupported, timed_out
from deskbrid.protocol.geometry import edge_to_edge, edges
from deskbrid.protocol.records import Mode, Monitor, Point

MIRRORED = 4
_VIRTUAL_NAMES = ("HEADLESS-", "WL-", "X11-")
# A real monitor takes its time over a new mode.
_MODESET_PATIENCE = 10
# Compositors round a scale, to 1/120 or to one that gives whole pixels.
_SCALE_TOLERANCE = 0.1


class OutputManagement(MonitorSettings):
    mechanism = "wlr-output-management"

    def __init__(self, monitors: WaylandMonitors) -> None:
        if monitors.manager is None:
            raise NotSupported("The compositor does not offer the protocol zwlr_output_manager_v1.")
        self._monitors, self._manager, self._wayland = monitors, monitors.manager, monitors.wayland
        #: A desktop that applies settings only when it next paints replaces this.
        self.repaint: Callable[[], object] = tuple
        self._last_modes: dict[str, Mode] = {}

    def takes_any_mode(self, monitor: Monitor) -> bool:
        return monitor["name"].startswith(_VIRTUAL_NAMES)

    def configure(self, monitor: Monitor, change: MonitorChange) -> None:
        others = [m for m in self._monitors.monitors() if m["enabled"] and m["id"] != monitor["id"]]
        if change.enabled and others:
            beside: Point = {"x": max(edges(other)[2] for other in others), "y": 0}
            # A virtual monitor forgets its size while it is off.
            mode = (
                None
                if monitor["modes"]
                else self._last_modes.get(monitor["name"], others[0]["modes"][0])
            )
            change = MonitorChange(enabled=True, position=beside, mode=mode)
        elif monitor["modes"]:
            self._last_modes[monitor["name"]] = monitor["modes"][0]
        changed = self._apply({monitor["name"]: change})[monitor["name"]]
        if change.position is None and change.enabled is None:
            # Only now is its size known.
            moves = {
                other["name"]: MonitorChange(position=place)
                for other in others
                if (place := edge_to_edge(other, monitor, changed))
                != {"x": other["x"], "y": other["y"]}
            }
            if moves:
                self._apply(moves)

    def _apply(self, changes: dict[str, MonitorChange]) -> dict[str, Monitor]:
        with self._wayland:
            self._wayland.catch_up()
            now = {monitor["name"]: monitor for monitor in self._monitors.current}
            if gone := changes.keys() - {head.value("name") for head in self._monitors.heads}:
                raise NotFound(f"The monitor {gone.pop()} has gone.")
            request = self._request(now, changes)
            request.on(**dict.fromkeys(("succeeded", "failed", "cancelled"), self._wayland.wake))
            request.send("apply")
            self._wayland.catch_up()
        self.repaint()
        until = waiting.deadline(_MODESET_PATIENCE)
        self._wayland.wait_for(lambda: request.latest, until)
        with self._wayland:
            request.send("destroy")
        if request.latest and "succeeded" not in request.latest:
            raise BackendError(
                "The compositor refused the setting. The monitors stay as they were."
            )

        def landed() -> dict[str, Monitor] | None:
            listed = {monitor["name"]: monitor for monitor in self._monitors.monitors()}
            done = all(name in listed and _shows(listed[name], c) for name, c in changes.items())
            return listed if done else None

        if result := waiting.wait_until(landed, waiting.deadline()):
            return result
        raise timed_out("The compositor did not apply the setting.")

    def _request(self, now: dict[str, Monitor], changes: dict[str, MonitorChange]) -> Proxy:
        request = self._manager.send("create_configuration", self._manager.value("done"))
        for head in self._monitors.heads:
            name = head.value("name")
            self._describe(request, head, now[name], changes.get(name, MonitorChange()))
        return request

    def _describe(self, request: Proxy, head: Proxy, now: Monitor, change: MonitorChange) -> None:
        if not (now["enabled"] if change.enabled is None else change.enabled):
            request.send("disable_head", head)
            return
        setting, modes = request.send("enable_head", head), self._monitors.modes_of(head)
        if change.mode:
            if listed := [mode for mode in modes if mode_of(mode) == change.mode]:
                setting.send("set_mode", listed[0])
            else:
                width, height, rate = (
                    change.mode["width"],
                    change.mode["height"],
                    change.mode["refresh_rate"],
                )
                setting.send("set_custom_mode", width, height, round(rate * 1000))
        elif change.enabled and (preferred := [m for m in modes if "preferred" in m.latest]):
            setting.send("set_mode", preferred[0])
        # A monitor whose place is left open could be moved by the compositor.
        place = change.position or now
        setting.send("set_position", place["x"], place["y"])
        if change.rotation:
            mirrored = head.value("transform", 0) & MIRRORED
            setting.send("set_transform", ROTATIONS.index(change.rotation) | mirrored)
        if change.scale:
            setting.send("set_scale", change.scale)


def _shows(monitor: Monitor, change: MonitorChange) -> bool:
    size = sorted((monitor["width"] * monitor["scale"], monitor["height"] * monitor["scale"]))
    wanted = sorted((change.mode["width"], change.mode["height"])) if change.mode else size
    return (
        change.enabled in (None, monitor["enabled"])
        and change.primary in (None, monitor["primary"])
        and change.rotation in (None, monitor["rotation"])
        and change.position in (None, {"x": monitor["x"], "y": monitor["y"]})
        and abs((change.scale or monitor["scale"]) - monitor["scale"]) <= _SCALE_TOLERANCE
        and all(abs(a - b) <= b / 100 for a, b in zip(size, wanted, strict=True))
    )
