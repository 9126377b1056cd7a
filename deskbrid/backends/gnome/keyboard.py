"""Key presses on the user's own keymap, or on a borrowed one where that lacks a character."""

import contextlib
import itertools
from collections.abc import Iterator, Sequence

from deskbrid.backends.gnome import spelling
from deskbrid.backends.gnome.devices import BLANK_KEY, CAPS_LOCK, NUM_LOCK, Devices, KeyState
from deskbrid.backends.wayland.aim import AimedKeyboard
from deskbrid.backends.wayland.backlog import AppQueues
from deskbrid.backends.wayland.connection import Connection
from deskbrid.backends.wayland.seat import Seat
from deskbrid.host import quiet
from deskbrid.keyboard import keysyms
from deskbrid.keyboard.keymap import KeyChange, Keymap, Stroke, one_after_another, together
from deskbrid.protocol.errors import DeskbridError, InvalidParams, NotSupported
from deskbrid.protocol.phrases import quote
from deskbrid.protocol.records import Window

# Mutter writes each event by itself, and ends an app once some 270 writes lie unread. The other
# way, the socket holds GTK's answers to about 20 keys.
_BURST = 16


class ShellKeyboard(AimedKeyboard):
    blind_seconds_per_key = 0.005

    def __init__(self, devices: Devices, wayland: Connection, seat: Seat) -> None:
        super().__init__(seat, AppQueues(wayland.socket.getpeername(), seat))
        self._devices, self.mechanism = devices, devices.mechanism
        if why := devices.cannot_borrow:
            self.degraded = f"It types only what the layout has, and held keys alter it. {why}"
        self._keymap = spelling.SeatKeymap(wayland, seat.proxy)
        #: The keycode behind each keysym that `set_key` holds down.
        self._held: dict[int, int] = {}
        #: While ours stands in for it: the user's keymap and active layout.
        self._own: tuple[Keymap, int] | None = None
        self._is_aiming = self._is_strict = False

    @contextlib.contextmanager
    def aimed_at(self, window: Window | None, *, is_strict: bool) -> Iterator[None]:
        with super().aimed_at(window, is_strict=is_strict):
            self._is_strict, self._is_aiming = is_strict, True
            try:
                yield
            except BaseException:
                with contextlib.suppress(DeskbridError):
                    self._give_back()
                raise
            else:
                self._give_back()
            finally:
                self._is_strict = self._is_aiming = False

    def check_text(self, text: str) -> None:
        if why := self._devices.cannot_borrow:
            known = spelling.strokes_for_text(*self._look())
            for character in dict.fromkeys(text):
                if keysyms.of_character(character) not in known:
                    raise NotSupported(
                        f"No key is sure to give {quote(character)} in this layout. {why}"
                    )

    def must_paste(self, text: str) -> bool:
        return not self._devices.cannot_borrow and bool(self._devices.key_state().input_method)

    @contextlib.contextmanager
    def holds_aside(self) -> Iterator[None]:
        aside = [keysym for keysym in self._held if keysyms.is_modifier(keysym)]
        if aside:
            # Super, let go with no key between, would open the overview.
            changes = one_after_another([Stroke(BLANK_KEY)])
            self._devices.send_keys(changes + [KeyChange(self._held.pop(s), False) for s in aside])
        try:
            yield
        finally:
            for keysym in aside:
                self._hold(keysym)

    def gives_receipts(self) -> bool:
        return not self._devices.cannot_borrow and super().gives_receipts()

    def type(self, text: str) -> None:
        with self.holds_aside():
            super().type(text)

    def tap(self, keys: Sequence[int]) -> None:
        strokes, serial = self._chord(keys)
        changes = together(strokes, self._held.values())
        if (last := strokes[-1].keycode) in self._held.values():
            self._held = {keysym: key for keysym, key in self._held.items() if key != last}
            changes.insert(0, KeyChange(last, False))
        self._send(changes, serial)

    def set_key(self, keysym: int, pressed: bool) -> None:
        if pressed:
            self._hold(keysym)
        else:
            # a and A are one key.
            strokes = spelling.strokes_for_chord(*self._look(), [keysym], self._held)
            key = self._held.get(keysym) or (strokes and strokes[0].keycode)
            if key and key in self._held.values():
                self._held = {sym: each for sym, each in self._held.items() if each != key}
                self._devices.send_keys([KeyChange(key, False)])
        if not self._is_aiming:
            self._give_back()

    def _hold(self, keysym: int) -> None:
        (stroke,), serial = self._chord([keysym])
        if stroke.keycode not in self._held.values():
            changes = together([stroke], self._held.values())
            self._held[keysym] = stroke.keycode
            self._send([each for each in changes if each != (stroke.keycode, False)], serial)

    def _look(self) -> tuple[Keymap, KeyState]:
        state = self._devices.key_state()
        if not state.is_borrowed:
            self._own = None
        if state.held is not None:
            self._held = {sym: key for sym, key in self._held.items() if key in state.held}
        keymap = self._keymap.at(state.serial)
        # A borrowed keymap has one layout, and the user's can replace it at any time.
        return keymap, state if len(keymap.layout_names) > 1 else state._replace(layout=0)

    def _type_keys(self, text: str) -> int:
        wanted = [keysyms.of_character(character) for character in text]
        keymap, state = self._look()
        is_altered = state.modifiers & ~(CAPS_LOCK | NUM_LOCK)
        if is_altered or wanted[0] not in spelling.strokes_for_text(keymap, state):
            keymap, state = self._borrow(wanted, ())
        known = spelling.strokes_for_text(keymap, state)
        strokes = [known[sym] for sym in itertools.takewhile(known.__contains__, wanted[:_BURST])]
        if not strokes:
            raise NotSupported('GNOME did not take a keymap for this text. Use "method": "paste".')
        self._send(one_after_another(strokes), state.serial)
        return len(strokes)

    def _chord(self, keys: Sequence[int]) -> tuple[list[Stroke], int]:
        keymap, state = self._look()
        if not (strokes := spelling.strokes_for_chord(keymap, state, keys, self._held)):
            standard = keymap.strokes(state.layout or 0, 0)
            lacking = [s for s in keys if not (keysyms.is_function_key(s) and s in standard)]
            with self.holds_aside():
                keymap, state = self._borrow((), lacking)
            if not (strokes := spelling.strokes_for_chord(keymap, state, keys, self._held)):
                raise InvalidParams(
                    "Too many of these keys are outside the layout to press at once."
                )
        return strokes, state.serial

    def _borrow(self, text: Sequence[int], bare: Sequence[int]) -> tuple[Keymap, KeyState]:
        if why := self._devices.cannot_borrow:
            raise NotSupported(f"No keys are sure to give this in the present layout. {why}")
        keymap, state = self._look()
        self._before_new_keymap()
        self._own = self._own or (keymap, state.layout or 0)
        self._devices.borrow_keymap(spelling.table_for(*self._own, text, bare))
        return self._look()

    def _give_back(self) -> None:
        """Not while a key that only the borrowed keymap has is held."""
        if not self._own or not self._held.keys() <= self._own[0].strokes(self._own[1], 0).keys():
            return
        try:
            self._before_new_keymap()
        finally:
            with self.holds_aside():
                self._own = None
                self._devices.return_keymap()

    def _send(self, changes: Sequence[KeyChange], serial: int) -> None:
        self._queues.before_keys()
        self._count(sum(pressed for _, pressed in changes))
        self._devices.send_keys(changes, serial, self._target if self._is_strict else None)

    def _check_focus(self) -> None:
        """The extension does, in the same instant as it sends the keys."""

    def _await_backlog(self, until: float) -> bool:
        if self._last_focus:
            # GTK reads keys ahead of handling them.
            quiet.wait_for_main_thread(self._last_focus.pid)
        return super()._await_backlog(until)
