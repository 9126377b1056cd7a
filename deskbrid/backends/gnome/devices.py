"""Where input enters the Shell, and the extension's way of doing it."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from deskbrid.backends.gnome.shell import Extension
from deskbrid.backends.ports import KeyboardLayouts, Pointer
from deskbrid.keyboard.keymap import KeyChange
from deskbrid.protocol.errors import BackendError
from deskbrid.protocol.records import Button, KeyboardLayout, Point, Window

# Clutter's numbers, in which the wheel takes 4 to 7.
_BUTTONS = {"left": 1, "middle": 2, "right": 3, "back": 8, "forward": 9}
_NOT_SENT = {
    "keymap": "The keyboard layout changed meanwhile.",
    "focus": "The window lost the focus.",
    "shell": "A menu or dialog of GNOME Shell would take the keys. Close it first.",
}

CAPS_LOCK, NUM_LOCK = 1 << 1, 1 << 4
#: KEY_UNKNOWN, which means nothing to any app.
BLANK_KEY = 248

#: For each keycode, its keysyms: plain, with Shift, with AltGr, with both, and under Caps Lock.
KeyTable = dict[int, list[int]]


class KeyState(NamedTuple):
    #: The active one among the keymap's. None if there is no telling.
    layout: int | None
    #: Held and locked, as an X11 mask.
    modifiers: int
    #: Tells this keymap and layout from later ones.
    serial: int = 0
    is_borrowed: bool = False
    #: The name of an input method that would turn the keys into other text.
    input_method: str = ""
    #: Our keys that are down, if that can be told. The lock screen releases them.
    held: Sequence[int] | None = None


class Devices(Pointer):
    #: Why no keymap can be borrowed, if none can.
    cannot_borrow = ""

    @abstractmethod
    def key_state(self) -> KeyState: ...

    @abstractmethod
    def send_keys(
        self, changes: Sequence[KeyChange], serial: int = 0, window: Window | None = None
    ) -> None:
        """Returns once the app has been sent them. With a serial or a window: only if it holds."""

    @abstractmethod
    def borrow_keymap(self, table: KeyTable) -> None:
        """This also makes the desktop forget the modifiers that are held."""

    @abstractmethod
    def return_keymap(self) -> None: ...


class ShellDevices(Devices, KeyboardLayouts):
    mechanism = Extension.mechanism

    def __init__(self, extension: Extension) -> None:
        self._ask = extension.ask

    def key_state(self) -> KeyState:
        return KeyState(**self._ask("KeyState"))

    def send_keys(
        self, changes: Sequence[KeyChange], serial: int = 0, window: Window | None = None
    ) -> None:
        codes = [keycode if pressed else -keycode for keycode, pressed in changes]
        if why := self._ask(
            "Keys", "aiuu", codes, serial, int(window["native_id"]) if window else 0
        ):
            raise BackendError(_NOT_SENT[why])

    def borrow_keymap(self, table: KeyTable) -> None:
        self._ask("BorrowKeymap", "a(uau)", list(table.items()))

    def return_keymap(self) -> None:
        self._ask("ReturnKeymap")

    def layouts(self) -> Sequence[KeyboardLayout]:
        return list(self._ask("Layouts"))

    def set_layout(self, index: int) -> None:
        self._ask("SetLayout", "u", index)

    def position(self) -> Point:
        x, y = self._ask("Position")
        return {"x": x, "y": y}

    def move(self, x: int, y: int) -> Point:
        x, y = self._ask("Move", "ii", x, y)
        return {"x": x, "y": y}

    def set_button(self, button: Button, pressed: bool) -> None:
        self._ask("Button", "ub", _BUTTONS[button], pressed)

    def scroll(self, dx: int, dy: int) -> None:
        self._ask("Scroll", "ii", dx, dy)
