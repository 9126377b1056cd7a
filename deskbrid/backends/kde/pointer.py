"""The pointer, through fake input."""

from collections.abc import Callable

from deskbrid.backends.kde.fake_input import FakeInput
from deskbrid.backends.ports import Pointer
from deskbrid.backends.uinput.codes import BUTTONS
from deskbrid.protocol.records import Button, Point

_VERTICAL, _HORIZONTAL = 0, 1
# Fake input has no notches. GTK, Qt and Xwayland all take this distance for one.
_NOTCH = 10
# KWin 6 holds the pointer back at the edge between two monitors, until it has been pushed enough.
_PUSHES = 12


class FakePointer(Pointer):
    mechanism = FakeInput.mechanism

    def __init__(self, device: FakeInput, ask_position: Callable[[], Point]) -> None:
        self._device, self._ask_position = device, ask_position

    def position(self) -> Point:
        return self._ask_position()

    def move(self, x: int, y: int) -> Point:
        for _ in range(_PUSHES):
            self._device.send(("pointer_motion_absolute", x, y))
            if (reached := self.position()) == {"x": x, "y": y}:
                break
        return reached

    def set_button(self, button: Button, pressed: bool) -> None:
        self._device.send(("button", BUTTONS[button], pressed))

    def scroll(self, dx: int, dy: int) -> None:
        for axis, notches in ((_VERTICAL, dy), (_HORIZONTAL, dx)):
            self._device.send(*[("axis", axis, _NOTCH if notches > 0 else -_NOTCH)] * abs(notches))
