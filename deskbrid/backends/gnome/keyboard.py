"""Key presses on the user's own keymap, or on a borrowed one where that lacks a character."""

import contextlib
import itertools
import time
from collections.abc import Callable, Iterator, Sequence

from deskbrid import waiting
from deskbrid.backends.gnome import spelling
from deskbrid.backends.gnome.devices import BLANK_KEY, CAPS_LOCK, NUM_LOCK, Devices, KeyState
from deskbrid.backends.ports import Keyboard
from deskbrid.backends.wayland.backlog import AppQueues
from deskbrid.backends.wayland.connection import Connection
from deskbrid.backends.wayland.seat import Focus, Seat
from deskbrid.host import quiet
from deskbrid.keyboard import keysyms
from deskbrid.keyboard.keymap import KeyChange, Keymap, Stroke, one_after_another, together
from deskbrid.protocol.errors import DeskbridError, InvalidParams, NotSupported, timed_out
from deskbrid.protocol.phrases import quote
from deskbrid.protocol.records import Window

# Mutter writes each event by itself, and ends an app once some 270 writes lie unread. The other
# way, the socket holds GTK's answers to about 20 keys.
_BURST = 16
_APP_PATIENCE, _LEAST_APP_PATIENCE = 10, 1
# The pace where nothing shows whether the app keeps up.
_BLIND_SECONDS_PER_KEY = 0.005
_BEYOND_16_BITS = "\U00010000"


class ShellKeyboard(Keyboard):
    def __init__(self, devices: Devices, wayland: Connection, seat: Seat) -> None:
        self._devices, self._seat, self.mechanism = devices, seat, devices.mechanism
        if why := devices.cannot_borrow:
            self.degraded = f"It types only what the layout has, and held keys alter it. {why}"
        self._keymap = spelling.SeatKeymap(wayland, seat.proxy)
        self._queues = AppQueues(wayland.socket.getpeername(), seat)
        #: The keycode behind each keysym that `set_key` holds down.
        self._held: dict[int, int] = {}
        #: While ours stands in for it: the user's keymap and active layout.
        self._own: tuple[Keymap, int] | None = None
        self._keys_on_loan = self._last_keys = 0
        self._target: Window | None = None
        self._last_focus: Focus | None = None
        self._is_aiming = self._is_strict = self._may_have_closed_it = False

    @contextlib.contextmanager
    def aimed_at(self, window: Window | None, *, is_strict: bool) -> Iterator[None]:
        if (focus := self._seat.focus()) != self._last_focus:
            self._last_focus = focus
            self._queues.focus_moved()
            if focus.is_xwayland:
                self._seat.xwayland.catch_up(waiting.deadline(at_least=_LEAST_APP_PATIENCE))
        self._queues.begin()
        self._target, self._is_strict, self._is_aiming = window, is_strict, True
        try:
            yield
        except BaseException:
            with contextlib.suppress(DeskbridError):
                self._give_back()
            raise
        else:
            self._give_back()
        finally:
            self._target, self._is_strict, self._is_aiming = None, False, False

    def check_text(self, text: str) -> None:
        if why := self._devices.cannot_borrow:
            known = spelling.strokes_for_text(*self._look())
            for character in dict.fromkeys(text):
                if keysyms.of_character(character) not in known:
                    raise NotSupported(
                        f"No key is sure to give {quote(character)} in this layout. {why}"
                    )

    def must_paste(self, text: str) -> bool:
        if self._devices.cannot_borrow:
            return False
        # Chromium cuts a key's character to 16 bits.
        is_cut = max(text) >= _BEYOND_16_BITS and self._seat.focus().is_chromium
        return is_cut or bool(self._devices.key_state().input_method)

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
        is_certain = not (self._devices.cannot_borrow or self._seat.focus().is_xwayland)
        return is_certain and self._queues.can_be_seen()

    def type(self, text: str) -> None:
        wanted, typed = [keysyms.of_character(character) for character in text], 0
        try:
            with self.holds_aside():
                while typed < len(wanted):
                    if typed:
                        self._await_app()
                        waiting.checkpoint()
                    strokes, serial = self._spell(wanted[typed:])
                    self._send(one_after_another(strokes), serial)
                    typed += len(strokes)
        except DeskbridError as error:
            error.details["typed"] = typed
            raise
        self._may_have_closed_it = text.endswith("\n")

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

    def wait_until_read(self, deadline: float) -> bool:
        if not self._await_backlog(deadline):
            return False
        if self._target and self._may_have_closed_it:
            self._seat.let_it_close(self._target)
        return True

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

    def _spell(self, wanted: Sequence[int]) -> tuple[list[Stroke], int]:
        """Strokes for the start of the text."""
        keymap, state = self._look()
        is_altered = state.modifiers & ~(CAPS_LOCK | NUM_LOCK)
        if is_altered or wanted[0] not in spelling.strokes_for_text(keymap, state):
            keymap, state = self._borrow(wanted, ())
        known = spelling.strokes_for_text(keymap, state)
        strokes = [known[sym] for sym in itertools.takewhile(known.__contains__, wanted[:_BURST])]
        if not strokes:
            raise NotSupported('GNOME did not take a keymap for this text. Use "method": "paste".')
        return strokes, state.serial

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
        self._await_x_app()
        self._own = self._own or (keymap, state.layout or 0)
        self._devices.borrow_keymap(spelling.table_for(*self._own, text, bare))
        return self._look()

    def _give_back(self) -> None:
        """Not while a key that only the borrowed keymap has is held."""
        if not self._own or not self._held.keys() <= self._own[0].strokes(self._own[1], 0).keys():
            return
        try:
            self._await_x_app()
        finally:
            with self.holds_aside():
                self._own = None
                self._devices.return_keymap()

    def _send(self, changes: Sequence[KeyChange], serial: int) -> None:
        self._queues.before_keys()
        self._last_keys = sum(pressed for _, pressed in changes)
        self._keys_on_loan += self._last_keys
        self._devices.send_keys(changes, serial, self._target if self._is_strict else None)

    def _await_backlog(self, until: float) -> bool:
        if not self._queues.can_be_seen():
            time.sleep(min(self._last_keys * _BLIND_SECONDS_PER_KEY, waiting.remaining(until)))
        if self._last_focus:
            # GTK reads keys ahead of handling them.
            quiet.wait_for_main_thread(self._last_focus.pid)
        return self._queues.wait_until_read(until)

    def _await_app(self, also: Callable[[float], bool] = bool) -> None:
        until = waiting.deadline(_APP_PATIENCE, at_least=_LEAST_APP_PATIENCE)
        if not (self._await_backlog(until) and also(until)):
            raise timed_out("The focused app stopped reading its keys.")

    def _await_x_app(self) -> None:
        """Wayland apps get a keymap in order with the keys. X apps fetch it when they please."""
        keys, self._keys_on_loan = min(self._keys_on_loan, 256), 0
        if keys and self._seat.focus().is_xwayland:
            self._await_app(lambda until: self._seat.await_x_app(keys, until))
