"""A virtual keyboard with its own keymap, so that the user's layout and locks do not matter."""

import contextlib
import functools
import itertools
import operator
import os
from collections.abc import Callable, Iterator, Sequence

from deskbrid.backends.wayland.aim import AimedKeyboard
from deskbrid.backends.wayland.backlog import AppQueues
from deskbrid.backends.wayland.connection import Connection, Proxy, shared_file
from deskbrid.backends.wayland.seat import KEYBOARD, Seat, now_ms
from deskbrid.keyboard import keysyms
from deskbrid.keyboard.generated import GeneratedKeymap, Key
from deskbrid.protocol.errors import InvalidParams
from deskbrid.protocol.records import Window

_XKB_V1 = 1


class VirtualKeyboard(AimedKeyboard):
    mechanism = "virtual-keyboard"
    blind_seconds_per_key = 0.002

    def __init__(self, wayland: Connection, seat: Seat) -> None:
        super().__init__(seat, AppQueues(wayland.socket.getpeername(), seat))
        self._wayland = wayland
        self._manager = wayland.bind("zwp_virtual_keyboard_manager_v1")
        self._keymap = GeneratedKeymap()
        self._held: dict[int, Key] = {}
        self._mask, self._uploaded = 0, b""
        self._device: Callable[[], Proxy] = seat.device(KEYBOARD, self._create)

    def _create(self) -> Proxy:
        device = self._manager.send("create_virtual_keyboard", self._seat.proxy)
        self._upload(device)
        return device

    @contextlib.contextmanager
    def aimed_at(self, window: Window | None, *, is_strict: bool) -> Iterator[None]:
        if is_strict:
            self._seat.check_keys_get_through()
        # A compositor that reloads may give every keyboard the user's layout. If it does not tell,
        # upload once a request. But not while keys are held: apps then forget the modifiers.
        if not (self._seat.has_replaced_keymap or self._held):
            self._uploaded = b""
        with super().aimed_at(window, is_strict=is_strict):
            yield

    def _type_keys(self, text: str) -> int:
        keys = self._find([keysyms.of_character(character) for character in text], bare=False)
        self._queues.before_keys()
        with self._wayland:
            device = self._begin(len(keys))
            for key in keys:
                self._set_mask(device, key.mask)
                device.send("key", now_ms(), key.code, True)
                device.send("key", now_ms(), key.code, False)
            self._finish(device)
        return len(keys)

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
        if self._seat.has_replaced_keymap and self._seat.has_replaced_keymap():
            self._uploaded = b""
        keys = [self._keymap.find(keysym, bare=bare) for keysym in dict.fromkeys(wanted)]
        if None in keys:
            self._before_new_keymap()
            self._check_focus()
            self._keymap.end_loans(keep=self._held.values())
        found = (self._keymap.find(keysym, bare=bare) for keysym in wanted)
        return list(itertools.takewhile(bool, found))  # type: ignore[arg-type]

    def _begin(self, keys: int) -> Proxy:
        self._count(keys)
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

    def _await_backlog(self, until: float) -> bool:
        with self._wayland:
            self._wayland.catch_up()
        return super()._await_backlog(until)
