"""The pointer, as an absolute device that spans every monitor."""

import time

from deskbrid import waiting
from deskbrid.backends.ports import Monitors, Pointer
from deskbrid.backends.uinput import codes
from deskbrid.backends.uinput.codes import Event
from deskbrid.backends.uinput.device import STEPS
from deskbrid.backends.uinput.outlet import Outlet, Reader
from deskbrid.protocol.errors import NotSupported
from deskbrid.protocol.geometry import bounds
from deskbrid.protocol.records import Button, Point

# libinput takes changes of a button within 25 ms for a bouncing contact, and drops them.
_DEBOUNCE_SECONDS = 0.035
# Well within what the kernel keeps for a reader.
_NOTCHES_A_BURST = 20


class KernelPointer(Pointer):
    degraded = (
        "The position is where Deskbrid last put the pointer, even if something has moved it "
        "since. The compositor must map the device onto all monitors, with its buttons and wheel "
        "the usual way round."
    )

    def __init__(self, outlet: Outlet, reader: Reader, monitors: Monitors) -> None:
        self._outlet, self._reader, self._monitors = outlet, reader, monitors
        self.mechanism = outlet.mechanism
        self._place: Point | None = None
        self._steps = (0, 0)
        self._buttons_settle = 0.0

    def position(self) -> Point:
        if self._place is None:
            raise NotSupported(
                "The compositor does not tell where the pointer is. Move it first, or give x and y."
            )
        return self._place

    def move(self, x: int, y: int) -> Point:
        self._reader.await_device(self._outlet)
        area = bounds(monitor for monitor in self._monitors.monitors() if monitor["enabled"])
        across, down = _step(x - area["x"], area["width"]), _step(y - area["y"], area["height"])
        if (across, down) == self._steps:
            # The kernel drops a repeated position. The next step is in the same pixel.
            across += 1
        self._outlet.write(
            [[Event(codes.EV_ABS, codes.ABS_X, across), Event(codes.EV_ABS, codes.ABS_Y, down)]]
        )
        self._steps, self._place = (across, down), {"x": x, "y": y}
        self._reader.catch_up()
        return self._place

    def set_button(self, button: Button, pressed: bool) -> None:
        if pressed:
            self._reader.await_device(self._outlet)
        time.sleep(waiting.remaining(self._buttons_settle))
        self._outlet.write([[Event(codes.EV_KEY, codes.BUTTONS[button], pressed)]])
        self._buttons_settle = time.monotonic() + _DEBOUNCE_SECONDS
        self._reader.catch_up()

    def scroll(self, dx: int, dy: int) -> None:
        self._reader.await_device(self._outlet)
        notches = [[Event(codes.EV_REL, codes.REL_WHEEL, -1 if dy > 0 else 1)]] * abs(dy)
        notches += [[Event(codes.EV_REL, codes.REL_HWHEEL, 1 if dx > 0 else -1)]] * abs(dx)
        for start in range(0, len(notches), _NOTCHES_A_BURST):
            self._outlet.write(notches[start : start + _NOTCHES_A_BURST])
            self._reader.catch_up()


def _step(pixel: int, pixels: int) -> int:
    """The first step inside the pixel, so that apps agree whether they round or truncate."""
    return -(-pixel * STEPS // pixels)
