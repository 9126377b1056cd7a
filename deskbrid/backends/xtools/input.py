"""The keyboard and pointer, through xdotool."""

import re
from collections.abc import Sequence

from deskbrid import waiting
from deskbrid.backends.ports import Keyboard, Pointer
from deskbrid.backends.x11.buttons import BUTTONS, wheel_buttons
from deskbrid.backends.xtools.tools import Tools
from deskbrid.keyboard import keysyms
from deskbrid.protocol.records import Button, Point

_KEY_DELAY_MS = 12


class XdotoolKeyboard(Keyboard):
    mechanism = "xdotool"

    def __init__(self, tools: Tools, why: str) -> None:
        self._tools = tools
        self.degraded = f"Slow, and inexact for characters outside the layout. {why}"

    def type(self, text: str) -> None:
        # xdotool would send a newline as Linefeed, which most apps ignore.
        for line in filter(None, re.split("(\n)", text)):
            if line == "\n":
                self.tap([keysyms.of_character(line)])
                continue
            # On standard input the text is in no argument list, and cannot pass for an option.
            self._tools.run(
                *("xdotool", "type", "--clearmodifiers", "--delay", _KEY_DELAY_MS, "--file", "-"),
                stdin=line,
                patience=waiting.PATIENCE + len(line) * _KEY_DELAY_MS / 500,
            )

    def tap(self, keys: Sequence[int]) -> None:
        self._tools.run("xdotool", "key", "+".join(map(keysyms.name_of, keys)))

    def set_key(self, keysym: int, pressed: bool) -> None:
        self._tools.run("xdotool", "keydown" if pressed else "keyup", keysyms.name_of(keysym))

    def wait_until_read(self, deadline: float) -> bool:
        return True


class XdotoolPointer(Pointer):
    mechanism = "xdotool"

    def __init__(self, tools: Tools, why: str) -> None:
        self._tools = tools
        self.degraded = f"Slow: each step starts a process. {why}"

    def position(self) -> Point:
        x, y = re.findall(r"\b[xy]:(-?\d+)", self._tools.run("xdotool", "getmouselocation"))
        return {"x": int(x), "y": int(y)}

    def move(self, x: int, y: int) -> Point:
        self._tools.run("xdotool", "mousemove", "--", x, y)
        return self.position()

    def set_button(self, button: Button, pressed: bool) -> None:
        self._tools.run("xdotool", "mousedown" if pressed else "mouseup", BUTTONS[button])

    def scroll(self, dx: int, dy: int) -> None:
        for number, notches in wheel_buttons(dx, dy):
            self._tools.run("xdotool", "click", "--delay", 1, "--repeat", notches, number)
