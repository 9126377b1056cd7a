"""Monitors: their places from xdg-output, and their modes from wlr-output-management."""

import itertools
from collections.abc import Sequence
from functools import partial

from deskbrid.backends.desktop import Observer
from deskbrid.backends.ports import Monitors
from deskbrid.backends.wayland.connection import Connection, Proxy
from deskbrid.protocol.geometry import plain_monitor, rect
from deskbrid.protocol.records import Mode, Monitor, Rect, Rotation

#: By wl_output transform. The next four are the same, mirrored.
ROTATIONS: tuple[Rotation, ...] = ("normal", "left", "inverted", "right")


class Output:
    """A monitor that is on."""

    def __init__(self, proxy: Proxy, logical: Proxy) -> None:
        self.proxy, self.logical = proxy, logical

    @property
    def is_described(self) -> bool:
        return "logical_size" in self.logical.latest and "mode" in self.proxy.latest

    @property
    def name(self) -> str:
        return str(
            self.proxy.value("name") or self.logical.value("name", f"output-{self.proxy.id}")
        )

    @property
    def area(self) -> Rect:
        return rect(*self.logical.latest["logical_position"], *self.logical.latest["logical_size"])

    @property
    def transform(self) -> int:
        return int(self.proxy.latest["geometry"][7])

    @property
    def mode(self) -> Mode:
        return describe_mode(*self.proxy.latest["mode"][1:])

    @property
    def scale(self) -> float:
        across = self.mode["height" if self.transform % 2 else "width"]
        return round(across / max(1, self.area["width"]), 2)


def describe_mode(width: int, height: int, millihertz: int) -> Mode:
    return {"width": width, "height": height, "refresh_rate": round(millihertz / 1000, 2)}


def mode_of(proxy: Proxy) -> Mode:
    width, height = proxy.latest.get("size", (0, 0))
    return describe_mode(width, height, proxy.value("refresh", 0))


class WaylandMonitors(Monitors):
    mechanism = "xdg-output"

    def __init__(self, wayland: Connection, observer: Observer) -> None:
        self.wayland, self._observer = wayland, observer
        self.current: list[Monitor] = []
        #: Each connected monitor, on or off, with its modes.
        self.heads: dict[Proxy, list[Proxy]] = {}
        self.manager: Proxy | None = None
        self._outputs: dict[int, Output] = {}
        self._ids: dict[str, int] = {}
        #: The names of monitors, the primary one first, if the desktop ranks them.
        self.ranking: list[str] = []
        self._stale = True
        self._logical = wayland.bind("zxdg_output_manager_v1", 3)
        if wayland.version_of("zwlr_output_manager_v1"):
            self.manager = wayland.bind("zwlr_output_manager_v1")
            self.manager.on(head=self._on_head, done=self._invalidate)
        wayland.when_globals_change(self._follow_globals)
        wayland.after_events(self._refresh)

    def monitors(self) -> Sequence[Monitor]:
        with self.wayland:
            self.wayland.catch_up()
            if self._stale:  # A new output has yet to describe itself.
                self.wayland.catch_up()
            return self.current

    @property
    def outputs(self) -> list[Output]:
        return [output for output in self._outputs.values() if output.is_described]

    def _invalidate(self, *_: object) -> None:
        self._stale = True

    def _follow_globals(self) -> None:
        present = [n for n, (name, _) in self.wayland.globals.items() if name == "wl_output"]
        for number in self._outputs.keys() - present:
            self._outputs.pop(number).logical.send("destroy")
            self._stale = True
        for number in itertools.filterfalse(self._outputs.__contains__, present):
            proxy = self.wayland.bind("wl_output", 4, number).on(done=self._invalidate)
            logical = self._logical.send("get_xdg_output", proxy)
            logical.on(logical_position=self._invalidate, logical_size=self._invalidate)
            self._outputs[number], self._stale = Output(proxy, logical), True

    def _on_head(self, head: Proxy) -> None:
        head.on(mode=self.heads.setdefault(head, []).append, finished=lambda: self.heads.pop(head))

    def modes_of(self, head: Proxy) -> list[Proxy]:
        return [
            mode
            for mode in self.heads[head]
            if "finished" not in mode.latest and mode_of(mode)["width"]
        ]

    def _refresh(self) -> None:
        outputs = {output.name: output for output in self.outputs} if self._stale else {}
        if not self._stale or len(outputs) < len(self._outputs):
            return
        heads = {head.value("name", ""): head for head in self.heads}
        monitors = []
        for name in dict.fromkeys((*outputs, *heads)):
            monitor = plain_monitor(
                self._ids.setdefault(name, len(self._ids)), name, rect(0, 0, 0, 0)
            )
            monitor["enabled"] = name in outputs
            if output := outputs.get(name):
                monitor.update(output.area)  # type: ignore[typeddict-item]
                monitor["scale"], monitor["rotation"] = (
                    output.scale,
                    ROTATIONS[output.transform % 4],
                )
                monitor["refresh_rate"], monitor["modes"] = (
                    output.mode["refresh_rate"],
                    [output.mode],
                )
            if name in heads and (modes := self.modes_of(heads[name])):
                monitor["modes"] = list(map(mode_of, modes))
            monitors.append(monitor)
        monitors.sort(key=lambda monitor: monitor["id"])
        # Callers want a default, even where the desktop has no primary monitor.
        shown = [each for each in monitors if each["enabled"]]
        for monitor in ([each for each in shown if [each["name"]] == self.ranking[:1]] + shown)[:1]:
            monitor["primary"] = True
        self.current, self._stale = monitors, False
        self.wayland.announce(partial(self._observer.monitors_are, monitors))
        self.wayland.wake()
