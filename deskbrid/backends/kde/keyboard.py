"""The keyboard: key codes of the user's own keymap, through fake input."""

import contextlib
import itertools
import string
from collections.abc import Callable, Iterator, Sequence

from deskbrid import waiting
from deskbrid.backends.desktop import Desktop
from deskbrid.backends.kde.fake_input import FakeInput
from deskbrid.backends.kde.layouts import KWinLayouts
from deskbrid.backends.uinput import codes
from deskbrid.backends.uinput.compositor import Compositor
from deskbrid.backends.uinput.layout_keyboard import LayoutKeyboard
from deskbrid.backends.uinput.outlet import Outlet
from deskbrid.backends.uinput.spelling import Speller
from deskbrid.backends.wayland.seat import Focus, Seat
from deskbrid.keyboard import keysyms
from deskbrid.keyboard.generated import GeneratedKeymap
from deskbrid.keyboard.keymap import KeyChange, Keymap, Stroke
from deskbrid.protocol.errors import BackendError, DeskbridError, timed_out
from deskbrid.protocol.records import Window

_XWAYLAND_PATIENCE, _APP_PATIENCE = 1, 10


class KWinReader(Compositor):
    missing_remedy = "Add a layout that has it."
    has_keymap_per_device = False

    def __init__(
        self, desktop: Desktop, keymap_text: Callable[[], str | None], layouts: KWinLayouts
    ) -> None:
        super().__init__(desktop, keymap_text)
        self.queues, self._layouts = self._apps, layouts

    def await_device(self, outlet: Outlet) -> None:
        """KWin has read whatever was written."""

    def catch_up(self) -> None:
        """Likewise."""

    def active_layout(self) -> int:
        return self._layouts.active()


class _Speller(Speller):
    def _chord(self, layout: int, keys: Sequence[int]) -> list[Stroke]:
        """With no Latin layout, a shortcut's letter is the key that has it printed on."""
        if len(keys) == 1 or not self.lacking("a"):
            return super()._chord(layout, keys)
        strokes, printed = dict(self._strokes(layout)), GeneratedKeymap()
        for keysym in keys:
            if chr(min(keysym, 0x7F)).islower() and (key := printed.find(keysym)):
                strokes[keysym] = Stroke(key.code + codes.XKB_OFFSET)
        return [strokes[key] for key in keys] if all(key in strokes for key in keys) else []


class FakeKeyboard(LayoutKeyboard):
    mechanism = FakeInput.mechanism

    def __init__(self, device: FakeInput, reader: KWinReader, seat: Seat) -> None:
        super().__init__(device, reader)
        self._device, self._queues, self._seat = device, reader.queues, seat
        self._queues.seat = seat
        if self._queues.can_be_seen():
            device.seconds_a_change = 0
        self._target: Window | None = None
        self._last_focus: Focus | None = None
        self._may_have_closed_it = False

    @contextlib.contextmanager
    def aimed_at(self, window: Window | None, *, is_strict: bool) -> Iterator[None]:
        if (focus := self._seat.focus()) != self._last_focus:
            self._last_focus = focus
            self._queues.focus_moved()
            if focus.is_xwayland:
                self._seat.xwayland.catch_up(waiting.deadline(at_least=_XWAYLAND_PATIENCE))
        self._target = window
        try:
            with super().aimed_at(window, is_strict=is_strict):
                yield
        finally:
            self._target = None

    def check_text(self, text: str) -> None:
        """What has no keys gets pasted, or typed by its number."""

    def must_paste(self, text: str) -> bool:
        speller = self._speller(self._learn_keymap())
        return bool(speller.lacking(text)) and not (
            self._seat.focus().is_chromium and not speller.lacking(f"{string.hexdigits}u ")
        )

    @contextlib.contextmanager
    def holds_aside(self) -> Iterator[None]:
        held, self._held = self._held, {}
        try:
            self._sender.keep_only(())
            yield
        finally:
            self._held = {sym: key for sym, key in held.items() if keysyms.is_modifier(sym)}
            self._sender.send([KeyChange(key, True) for key in self._held.values()])

    def gives_receipts(self) -> bool:
        return not self._seat.focus().is_xwayland and self._queues.can_be_seen()

    def type(self, text: str) -> None:
        lacking, typed = self._speller(self._learn_keymap()).lacking(text), 0
        try:
            for has_no_key, group in itertools.groupby(text, lacking.__contains__):
                for part in group if has_no_key else ["".join(group)]:
                    if typed:
                        self._await_app()
                    (self._type_number if has_no_key else super().type)(part)
                    typed += len(part)
        except DeskbridError as error:
            error.details["typed"] = typed
            raise
        self._may_have_closed_it = text.endswith("\n")

    def _type_number(self, character: str) -> None:
        """Chromium takes any character so, whereas a page can refuse a paste unseen."""
        with self.holds_aside():
            self.tap(keysyms.of_combo(["ctrl", "shift", "u"]))
            super().type(f"{ord(character):x} ")

    def _await_app(self) -> None:
        if not super().wait_until_read(waiting.deadline(_APP_PATIENCE)):
            raise timed_out("The focused app stopped reading its keys.")
        waiting.checkpoint()
        if self._target and self._seat.focus() != self._last_focus:
            raise BackendError("The window lost the focus.")

    def wait_until_read(self, deadline: float) -> bool:
        has_read = super().wait_until_read(deadline)
        if has_read and self._target and self._may_have_closed_it:
            self._seat.let_it_close(self._target)
        return has_read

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
