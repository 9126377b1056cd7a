"""The keyboard: key codes of the user's own keymap, through fake input."""

import contextlib
import string
from collections.abc import Iterator, Sequence

from deskbrid import waiting
from deskbrid.backends.desktop import Desktop
from deskbrid.backends.kde.fake_input import FakeInput
from deskbrid.backends.kde.layouts import KWinLayouts
from deskbrid.backends.uinput import codes
from deskbrid.backends.uinput.compositor import Compositor
from deskbrid.backends.uinput.layout_keyboard import LayoutKeyboard
from deskbrid.backends.uinput.outlet import Outlet
from deskbrid.backends.uinput.spelling import Speller
from deskbrid.backends.wayland.aim import AimedKeyboard
from deskbrid.backends.wayland.seat import Seat
from deskbrid.environments import about
from deskbrid.keyboard import keysyms
from deskbrid.keyboard.generated import GeneratedKeymap
from deskbrid.keyboard.keymap import KeyChange, Keymap, Stroke, one_after_another
from deskbrid.protocol.errors import timed_out

_NUMBER_KEYS = f"u{string.hexdigits} "


class KWinReader(Compositor):
    missing_remedy = "Add a layout that has it."
    has_keymap_per_device = False

    def __init__(self, desktop: Desktop, layouts: KWinLayouts) -> None:
        super().__init__(desktop, layouts.keymap_text)
        self.queues, self._layouts = self._apps, layouts

    def await_device(self, outlet: Outlet) -> None:
        """KWin has read whatever was written."""

    def catch_up(self) -> None:
        """Likewise."""

    def active_layout(self) -> int:
        return self._layouts.active()


def _printed(keysym: int) -> Stroke | None:
    """The key that has it printed on, on a US keyboard."""
    key = GeneratedKeymap().find(keysym)
    return key and Stroke(key.code + codes.XKB_OFFSET)


class _Speller(Speller):
    def _chord(self, layout: int, keys: Sequence[int]) -> list[Stroke]:
        """With no Latin layout, a shortcut's letter is the key that has it printed on."""
        if len(keys) == 1 or not self.lacking("a"):
            return super()._chord(layout, keys)
        strokes = dict(self._strokes(layout))
        for keysym in keys:
            if chr(min(keysym, 0x7F)).islower() and (stroke := _printed(keysym)):
                strokes[keysym] = stroke
        return [strokes[key] for key in keys] if all(key in strokes for key in keys) else []


class FakeKeyboard(AimedKeyboard, LayoutKeyboard):
    mechanism = FakeInput.mechanism

    def __init__(self, device: FakeInput, reader: KWinReader, seat: Seat) -> None:
        LayoutKeyboard.__init__(self, device, reader)
        AimedKeyboard.__init__(self, seat, reader.queues)
        self._device = device
        self._queues.seat = seat
        if self._queues.can_be_seen():
            device.seconds_a_change = 0

    def check_text(self, text: str) -> None:
        """What has no keys gets pasted, or typed by its number."""

    def must_paste(self, text: str) -> bool:
        return bool(self._lacking(text)) and not self._takes_numbers()

    @contextlib.contextmanager
    def holds_aside(self) -> Iterator[None]:
        held, self._held = self._held, {}
        try:
            self._sender.keep_only(())
            yield
        finally:
            self._held = {sym: key for sym, key in held.items() if keysyms.is_modifier(sym)}
            self._sender.send([KeyChange(key, True) for key in self._held.values()])

    def _type_keys(self, text: str) -> int:
        LayoutKeyboard.type(self, text)
        return len(text)

    def _to_type_by_number(self, text: str) -> set[str]:
        return self._lacking(text)

    def _type_digits(self, digits: str) -> None:
        if not self._lacking(digits):
            return super()._type_digits(digits)
        # Where a key's character is no digit, Chromium goes by the key.
        strokes = (_printed(keysyms.of_character(digit)) for digit in digits)
        self._sender.send(one_after_another(list(filter(None, strokes))))

    def _takes_numbers(self) -> bool:
        focus = self._seat.focus()
        if not focus.is_xwayland or not focus.pid:
            return focus.is_chromium
        if not focus._replace(is_xwayland=False).is_chromium or self._lacking(_NUMBER_KEYS):
            return False
        # On X, Chromium leaves them to GTK, which has them unless it uses X's own input method.
        libraries = about(focus.pid, "maps")
        return "/libgtk-" in libraries and "/im-xim." not in libraries

    def _lacking(self, text: str) -> set[str]:
        return self._speller(self._learn_keymap()).lacking(text)

    def _speller(self, keymap: Keymap) -> Speller:
        return _Speller(keymap, self._reader, num_lock=self._is_lit("numlock"))

    def _is_lit(self, led: str) -> bool:
        return self._device.is_locked(led)

    def _await_free_modifiers(self, speller: Speller) -> None:
        if not self._device.tells_held_modifiers:
            # Such a KWin lets one device release the keys of another.
            others = speller.modifier_keycodes().difference(self._held.values())
            self._sender.write([KeyChange(key, False) for key in others])
        elif not self._held and not waiting.wait_until(
            lambda: not self._device.is_a_modifier_held(), waiting.deadline()
        ):
            raise timed_out("A modifier is held on another keyboard. Let go of it.")
