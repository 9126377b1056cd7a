"""A virtual pointer."""

from collections.abc import Callable

from deskbrid.backends.ports import Pointer
from deskbrid.backends.uinput.codes import BUTTONS
from deskbrid.backends.wayland.backlog import PointerPace
from deskbrid.backends.wayland.connection import Proxy
from deskbrid.backends.wayland.locator import Locator
from deskbrid.backends.wayland.outputs import WaylandMonitors
from deskbrid.backends.wayland.seat import POINTER, Seat, now_ms
from deskbrid.protocol.errors import BackendError
from deskbrid.protocol.geometry import bounds
from deskbrid.protocol.records import Button, Point

_VERTICAL, _HORIZONTAL = 0, 1
_WHEEL, _DEGREES_A_NOTCH = 0, 15
_NOTCHES_A_KILOBYTE = 16
# A little way into the pixel, so that neither rounding nor truncation leaves it.
_STEPS_A_PIXEL = 8


class VirtualPointer(Pointer):
    mechanism = "wlr-virtual-pointer"

    def __init__(
        self, monitors: WaylandMonitors, seat: Seat, ask_position: Callable[[], Point] | None
    ) -> None:
        """`ask_position` is the compositor's own way to tell, if it has one."""
        self._monitors, self._wayland, self._ask_position = monitors, monitors.wayland, ask_position
        manager = self._wayland.bind("zwlr_virtual_pointer_manager_v1")
        self._device = seat.device(
            POINTER, lambda: manager.send("create_virtual_pointer", seat.proxy)
        )
        self._seat, self._locator = seat, Locator(monitors, seat)
        self._pace = PointerPace(self._wayland.socket.getpeername())
        self._pressed: set[Button] = set()
        self._last_place: Point | None = None

    def position(self) -> Point:
        if self._ask_position:
            return self._ask_position()
        device = self._device()
        # While a button is down the pointer stays with the app, and cannot be looked for.
        if not self._pressed:
            self._pace.before_events(2)
            self._last_place = self._locator.locate(lambda: self._nudge(device))
            if self._seat.return_pointer_to_apps:
                self._seat.return_pointer_to_apps()
            else:
                with self._wayland:
                    self._nudge(device)
        if self._last_place is None:
            raise BackendError("The compositor does not show where the pointer is. Give x and y.")
        return self._last_place

    def move(self, x: int, y: int) -> Point:
        device = self._device()
        self._pace.before_events()
        with self._wayland:
            desktop = bounds(monitor for monitor in self._monitors.current if monitor["enabled"])
            offset = (
                (x - desktop["x"]) * _STEPS_A_PIXEL + 1,
                (y - desktop["y"]) * _STEPS_A_PIXEL + 1,
            )
            size = (desktop["width"] * _STEPS_A_PIXEL, desktop["height"] * _STEPS_A_PIXEL)
            device.send("motion_absolute", now_ms(), *offset, *size)
            # Hyprland ends only a relative move with a frame, and until then apps ignore it.
            self._nudge(device)
        self._last_place = self._ask_position() if self._ask_position else {"x": x, "y": y}
        return self._last_place

    def set_button(self, button: Button, pressed: bool) -> None:
        device = self._device()
        # wlroots counts presses, so each must have exactly one release.
        if pressed != (button in self._pressed):
            if pressed:
                self._pace.before_events(2)
            with self._wayland:
                self._pressed ^= {button}
                device.send("button", now_ms(), BUTTONS[button], pressed)
                self._finish(device)

    def scroll(self, dx: int, dy: int) -> None:
        device = self._device()
        notches = [(_VERTICAL, 1 if dy > 0 else -1)] * abs(dy)
        notches += [(_HORIZONTAL, 1 if dx > 0 else -1)] * abs(dx)
        for start in range(0, len(notches), _NOTCHES_A_KILOBYTE):
            self._pace.before_events(2)
            with self._wayland:
                for axis, step in notches[start : start + _NOTCHES_A_KILOBYTE]:
                    device.send("axis_discrete", now_ms(), axis, step * _DEGREES_A_NOTCH, step)
                    device.send("axis_source", _WHEEL)
                    device.send("frame")
                self._wayland.catch_up()

    def _nudge(self, device: Proxy) -> None:
        """Have the compositor work out anew what lies under the pointer."""
        device.send("motion", now_ms(), 0, 0)
        self._finish(device)

    def _finish(self, device: Proxy) -> None:
        device.send("frame")
        self._wayland.catch_up()
