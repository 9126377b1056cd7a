"""A virtual keyboard with its own keymap, so that the user's layout and locks do not matter."""

import contextlib
import functools
import itertools
import operator
import os
import time
from collections.abc import Callable, Iterator, Sequence

from deskbrid import waiting
from deskbrid.backends.ports import Keyboard
from deskbrid.backends.wayland.backlog import AppQueues
from deskbrid.backends.wayland.connection import Connection, Proxy, shared_file
from deskbrid.backends.wayland.seat import KEYBOARD, Focus, Seat, now_ms
from deskbrid.keyboard import keysyms
from deskbrid.keyboard.generated import GeneratedKeymap, Key
from deskbrid.protocol.errors import BackendError, DeskbridError, InvalidParams, timed_out
from deskbrid.protocol.records import Window

_XKB_V1 = 1
_BEYOND_16_BITS = "\U00010000"
_APP_PATIENCE, _LEAST_APP_PATIENCE = 10, 1
# The pace where the kernel does not show the apps' sockets.
_BLIND_SECONDS_PER_KEY = 0.002


class VirtualKeyboard(Keyboard):
    mechanism = "virtual-keyboard"

    def __init__(self, wayland: Connection, seat: Seat) -> None:
        self._wayland, self._seat = wayland, seat
        self._manager = wayland.bind("zwp_virtual_keyboard_manager_v1")
        self._keymap = GeneratedKeymap()
        self._queues = AppQueues(wayland.socket.getpeername(), seat)
        self._held: dict[int, Key] = {}
        self._mask = self._last_keys = self._keys_since_loans = 0
        self._uploaded = b""
        self._may_have_closed_it = False
        self._target: Window | None = None
        self._last_focus: Focus | None = None
        self._device: Callable[[], Proxy] = seat.device(KEYBOARD, self._create)

    def _create(self) -> Proxy:
        device = self._manager.send("create_virtual_keyboard", self._seat.proxy)
        self._upload(device)
        return device

    @contextlib.contextmanager
    def aimed_at(self, window: Window | None, *, is_strict: bool) -> Iterator[None]:
        if is_strict:
            self._seat.check_keys_get_through()
        if (focus := self._seat.focus()) != self._last_focus:
            self._last_focus = focus
            self._queues.focus_moved()
            if focus.is_xwayland:
                self._seat.xwayland.catch_up(waiting.deadline(at_least=_LEAST_APP_PATIENCE))
        self._queues.begin()
        self._target = window
        # Upload once a request even if unchanged, since a compositor that reloads may give every
        # keyboard the user's layout. But not while keys are held: apps then forget the modifiers.
        if not self._held:
            self._uploaded = b""
        try:
            yield
        finally:
            self._target = None

    def gives_receipts(self) -> bool:
        return not self._seat.focus().is_xwayland and self._queues.can_be_seen()

    def type(self, text: str) -> None:
        if max(text) < _BEYOND_16_BITS or not self._seat.focus().is_chromium:
            return self._type_keys(text)
        # Chromium cuts a key's character to 16 bits, but takes any by its number.
        for is_wide, characters in itertools.groupby(text, _BEYOND_16_BITS.__le__):
            if not is_wide:
                self._type_keys("".join(characters))
                continue
            for character in characters:
                self.tap(keysyms.of_combo(["ctrl", "shift", "u"]))
                self._type_keys(f"{ord(character):x} ")

    def _type_keys(self, text: str) -> None:
        wanted, typed = [keysyms.of_character(character) for character in text], 0
        while typed < len(wanted):
            try:
                keys = self._find(wanted[typed:], bare=False)
                self._queues.before_keys()
                if typed and self._target and self._seat.focus() != self._last_focus:
                    raise BackendError("The window lost the focus.")
            except DeskbridError as error:
                error.details["typed"] = typed
                raise
            with self._wayland:
                device = self._begin(len(keys))
                for key in keys:
                    self._set_mask(device, key.mask)
                    device.send("key", now_ms(), key.code, True)
                    device.send("key", now_ms(), key.code, False)
                self._finish(device)
            typed += len(keys)
        self._may_have_closed_it = text.endswith("\n")

    def tap(self, keys: Sequence[int]) -> None:
        wanted = [key for key in keys[:-1] if key not in self._held] + [keys[-1]]
        self._change([*((key, True) for key in wanted), *((key, False) for key in wanted[::-1])])

    def set_key(self, keysym: int, pressed: bool) -> None:
        # a and A are one key.
        code = self._find([keysym], bare=True)[0].code
        held = next((each for each, key in self._held.items() if key.code == code), None)
        if pressed == (held is None):
            self._change([(held or keysym, pressed)])

    def _change(self, changes: list[tuple[int, bool]]) -> None:
        wanted = [keysym for keysym, _ in changes]
        if len(keys := self._find(wanted, bare=True)) < len(wanted):
            raise InvalidParams(
                "Too many of these keys are outside the US layout to press at once."
            )
        if any(pressed for _, pressed in changes):
            self._queues.before_keys()
        with self._wayland:
            device = self._begin(len(keys))
            for (keysym, pressed), key in zip(changes, keys, strict=True):
                self._set_mask(device, self._held_mask() | key.mask)
                device.send("key", now_ms(), key.code, pressed)
                if pressed:
                    self._held[keysym] = key
                else:
                    self._held.pop(keysym, None)
            self._finish(device)

    def _find(self, wanted: Sequence[int], *, bare: bool) -> list[Key]:
        """Keys for as many of the keysyms as one keymap can hold."""
        self._device()
        if self._seat.has_replaced_keymap():
            self._uploaded = b""
        keys = [self._keymap.find(keysym, bare=bare) for keysym in dict.fromkeys(wanted)]
        if None in keys:
            # Wayland apps get a keymap in order with the keys. X apps fetch it when they please.
            until = waiting.deadline(_APP_PATIENCE, at_least=_LEAST_APP_PATIENCE)
            is_read = self._await_backlog(until)
            if not is_read or not self._seat.await_x_app(min(self._keys_since_loans, 256), until):
                raise timed_out("The focused app stopped reading its keys.")
            self._keys_since_loans = 0
            self._keymap.end_loans(keep=self._held.values())
        found = (self._keymap.find(keysym, bare=bare) for keysym in wanted)
        return list(itertools.takewhile(bool, found))  # type: ignore[arg-type]

    def _begin(self, keys: int) -> Proxy:
        self._keys_since_loans += keys
        self._last_keys = keys
        device = self._device()
        if self._uploaded != self._keymap.text():
            self._upload(device)
        return device

    def _finish(self, device: Proxy) -> None:
        self._set_mask(device, self._held_mask())
        self._wayland.catch_up()

    def _upload(self, device: Proxy) -> None:
        text = self._uploaded = self._keymap.text()
        with shared_file(len(text)) as descriptor:
            os.write(descriptor, text)
            device.send("keymap", _XKB_V1, descriptor, len(text))
        self._mask = -1
        self._set_mask(device, 0)

    def _held_mask(self) -> int:
        return functools.reduce(operator.or_, (key.sets for key in self._held.values()), 0)

    def _set_mask(self, device: Proxy, mask: int) -> None:
        if mask != self._mask:
            self._mask = mask
            device.send("modifiers", mask, 0, 0, 0)

    def wait_until_read(self, deadline: float) -> bool:
        if not self._await_backlog(deadline):
            return False
        if self._target and self._may_have_closed_it:
            self._seat.let_it_close(self._target)
        return True

    def _await_backlog(self, until: float) -> bool:
        with self._wayland:
            self._wayland.catch_up()
        if not self._queues.can_be_seen():
            time.sleep(min(self._last_keys * _BLIND_SECONDS_PER_KEY, waiting.remaining(until)))
        return self._queues.wait_until_read(until)
