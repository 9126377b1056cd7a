"""The pointer, through fake input."""

from collections.abc import Callable

from deskbrid.backends.kde.fake_input import FakeInput
from deskbrid.backends.ports import Monitors, Pointer
from deskbrid.backends.uinput.codes import BUTTONS
from deskbrid.protocol.geometry import contains
from deskbrid.protocol.records import Button, Point

_MOVE = "pointer_motion_absolute"
_VERTICAL, _HORIZONTAL = 0, 1
# Fake input has no notches. GTK, Qt and Xwayland all take this distance for one.
_NOTCH = 10
# KWin 6.3 holds the pointer back between monitors, until it has been pushed far enough.
_PUSHES = 24
# In quarters of the monitor. A push that would end in a gap between monitors is dropped.
_AIMS = ((2, 2), (1, 1), (3, 3), (1, 3), (3, 1))


class FakePointer(Pointer):
    mechanism = FakeInput.mechanism

    def __init__(
        self, device: FakeInput, monitors: Monitors, ask_position: Callable[[], Point]
    ) -> None:
        self._device, self._monitors, self._ask_position = device, monitors, ask_position

    def position(self) -> Point:
        return self._ask_position()

    def move(self, x: int, y: int) -> Point:
        self._device.send(arrival := (_MOVE, x, y))
        if (reached := self.position()) == {"x": x, "y": y}:
            return reached
        for monitor in (each for each in self._monitors.monitors() if contains(each, x, y)):
            for across, down in _AIMS:
                if contains(monitor, reached["x"], reached["y"]):
                    break
                aim_x = monitor["x"] + monitor["width"] * across // 4
                aim_y = monitor["y"] + monitor["height"] * down // 4
                self._device.send(*[(_MOVE, aim_x, aim_y)] * _PUSHES)
                reached = self.position()
        self._device.send(arrival)
        return self.position()

    def set_button(self, button: Button, pressed: bool) -> None:
        self._device.send(("button", BUTTONS[button], pressed))

    def scroll(self, dx: int, dy: int) -> None:
        for axis, notches in ((_VERTICAL, dy), (_HORIZONTAL, dx)):
            self._device.send(*[("axis", axis, _NOTCH if notches > 0 else -_NOTCH)] * abs(notches))
