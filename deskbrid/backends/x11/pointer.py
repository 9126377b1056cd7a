"""The pointer, through XTEST."""

from collections.abc import Callable

from Xlib import X
from Xlib.protocol import request as core

from deskbrid import waiting
from deskbrid.backends.ports import Pointer
from deskbrid.backends.x11.buttons import BUTTONS, wheel_buttons
from deskbrid.backends.x11.connection import Connection
from deskbrid.backends.x11.xtest import FakeInput
from deskbrid.protocol.errors import NotSupported
from deskbrid.protocol.records import Button, Point

_MANAGER_PATIENCE = 0.5


class XtestPointer(Pointer):
    mechanism = "XTEST"

    def __init__(self, x: Connection, await_manager: Callable[[float], bool]) -> None:
        self._x, self._await_manager = x, await_manager
        self._input = FakeInput(x)
        self._mapping: list[int] = []
        x.on(X.MappingNotify, None, lambda _: self._mapping.clear())

    def position(self) -> Point:
        with self._x:
            return self._position()

    def move(self, x: int, y: int) -> Point:
        with self._x:
            self._input.send(X.MotionNotify, x=x, y=y)
            return self._position()

    def set_button(self, button: Button, pressed: bool) -> None:
        with self._x:
            number = self._physical(BUTTONS[button])
            self._input.send(X.ButtonPress if pressed else X.ButtonRelease, number)
            self._x.sync()
        if pressed:
            # The manager holds a click back while it moves the focus. Keys must not overtake it.
            self._await_manager(waiting.briefly(_MANAGER_PATIENCE))

    def scroll(self, dx: int, dy: int) -> None:
        with self._x:
            for button, notches in wheel_buttons(dx, dy):
                number = self._physical(button)
                for _ in range(notches):
                    self._input.send(X.ButtonPress, number)
                    self._input.send(X.ButtonRelease, number)
            self._x.sync()

    def _physical(self, logical: int) -> int:
        """The user may have swapped the buttons, or the direction of the wheel."""
        mapping = self._mapping = self._mapping or list(self._x.ask(core.GetPointerMapping).map)
        if logical not in mapping:
            raise NotSupported(f"The pointer's mapping leaves out button {logical}.")
        return mapping.index(logical) + 1

    def _position(self) -> Point:
        place = self._x.ask(core.QueryPointer, window=self._x.root)
        self._x.handle_events()
        return {"x": place.root_x, "y": place.root_y}
