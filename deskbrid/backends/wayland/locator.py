"""Finding the pointer, which Wayland tells only to the surface under it."""

import math
from collections.abc import Callable

from deskbrid.backends.wayland.connection import Buffer, Proxy
from deskbrid.backends.wayland.outputs import WaylandMonitors
from deskbrid.backends.wayland.seat import Seat
from deskbrid.protocol.records import Point, Rect

_OVERLAY, _ALL_EDGES, _OVER_PANELS, _ARGB = 3, 15, -1, 0
_LAYER_SHELL = "zwlr_layer_shell_v1"


class Locator:
    """Covers each monitor with a transparent surface, for the few round trips that it takes."""

    def __init__(self, monitors: WaylandMonitors, seat: Seat) -> None:
        self._monitors, self._wayland, self._seat = monitors, monitors.wayland, seat
        self._globals: list[Proxy] = []

    def locate(self, nudge: Callable[[], None]) -> Point | None:
        """None if the compositor lacks layer surfaces, or an app has the pointer to itself."""
        with self._wayland as wayland:
            if not wayland.version_of(_LAYER_SHELL):
                return None
            self._globals = self._globals or list(
                map(wayland.bind, ("wl_compositor", "wl_shm", _LAYER_SHELL))
            )
            compositor, shm, shell = self._globals
            pointer = self._seat.proxy.send("get_pointer")
            covers: dict[Proxy, tuple[Proxy, Rect]] = {}
            made: list[Proxy] = []
            try:
                for output in self._monitors.outputs:
                    surface = compositor.send("create_surface")
                    layer = shell.send(
                        "get_layer_surface", surface, output.proxy, _OVERLAY, "deskbrid"
                    )
                    layer.send("set_anchor", _ALL_EDGES).send("set_exclusive_zone", _OVER_PANELS)
                    covers[surface.send("commit")] = layer, output.area
                    made += layer, surface
                wayland.catch_up()
                for surface, (layer, _) in covers.items():
                    if "configure" in layer.latest:
                        serial, width, height = layer.latest["configure"]
                        made.append(Buffer(shm, _ARGB, width, height, width * 4).proxy)
                        layer.send("ack_configure", serial)
                        surface.send("attach", made[-1], 0, 0).send("commit")
                nudge()
            finally:
                for proxy in made:
                    proxy.send("destroy")
                pointer.send("release")
                wayland.catch_up()
        if "enter" not in pointer.latest:
            return None
        _, entered, x, y = pointer.latest["enter"]
        area = covers[entered][1]
        return {"x": area["x"] + math.floor(x), "y": area["y"] + math.floor(y)}
