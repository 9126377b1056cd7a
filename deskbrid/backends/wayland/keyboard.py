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
from deskbrid.backends.wayland.backlog import unread_bytes
from deskbrid.backends.wayland.connection import Connection, Proxy, shared_file
from deskbrid.backends.wayland.seat import KEYBOARD, Seat, now_ms
from deskbrid.host import quiet
from deskbrid.keyboard import keysyms
from deskbrid.keyboard.generated import GeneratedKeymap, Key
from deskbrid.protocol.errors import BackendError, DeskbridError, InvalidParams, timed_out
from deskbrid.protocol.records import Window

_XKB_V1 = 1
_BEYOND_16_BITS = "\U00010000"
_APP_PATIENCE, _LEAST_APP_PATIENCE = 10, 1
# About half of a socket's buffer.
_DANGEROUS_BACKLOG = 100_000
_BACKLOG_POLL_SECONDS = 0.002
# The pace where the kernel does not show the apps' sockets.
_BLIND_SECONDS_PER_KEY = 0.002


class VirtualKeyboard(Keyboard):
    mechanism = "virtual-keyboard"

    def __init__(self, wayland: Connection, seat: Seat) -> None:
        self._wayland, self._seat = wayland, seat
        self._manager = wayland.bind("zwp_virtual_keyboard_manager_v1")
        self._keymap = GeneratedKeymap()
        self._socket_path = os.fsencode(wayland.socket.getpeername())
        self._held: dict[int, Key] = {}
        self._mask = self._last_keys = self._keys_since_loans = 0
        self._backlog_before: dict[int, int] = {}
        self._uploaded = b""
        self._may_have_closed_it = False
        self._target: Window | None = None
        self._readers: set[int] = set()
        self._device: Callable[[], Proxy] = seat.device(KEYBOARD, self._create)

    def _create(self) -> Proxy:
        device = self._manager.send("create_virtual_keyboard", self._seat.proxy)
        self._upload(device)
        return device

    @contextlib.contextmanager
    def aimed_at(self, window: Window | None, *, is_strict: bool) -> Iterator[None]:
        self._target = window
        # Upload once a request even if unchanged, since Sway gives every keyboard the user's
        # layout when it reloads. But not while keys are held: apps then forget the modifiers.
        if not self._held:
            self._uploaded = b""
        try:
            yield
        finally:
            self._target = None

    def gives_receipts(self) -> bool:
        return not self._seat.focus().is_xwayland and bool(unread_bytes(self._socket_path))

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
                if typed and self._target and self._seat.focus().pid != self._target["pid"]:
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
        if pressed != (keysym in self._held):
            self._change([(keysym, pressed)])

    def _change(self, changes: list[tuple[int, bool]]) -> None:
        wanted = [keysym for keysym, _ in changes]
        if len(keys := self._find(wanted, bare=True)) < len(wanted):
            raise InvalidParams(
                "Too many of these keys are outside the US layout to press at once."
            )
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
        self._backlog_before = backlog = unread_bytes(self._socket_path)
        if any(
            size > _DANGEROUS_BACKLOG and inode in self._readers for inode, size in backlog.items()
        ):
            self._readers = set()  # The focus may be elsewhere next time.
            raise timed_out("The focused app stopped reading its keys, and more would end it.")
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
            quiet.let_app_settle(self._target["pid"])
        return True

    def _await_backlog(self, until: float) -> bool:
        """Apps that were behind before the keys were sent are not the ones that get them."""
        with self._wayland:
            self._wayland.catch_up()
        before = self._backlog_before
        for _ in waiting.steps(until):
            if not (backlog := unread_bytes(self._socket_path)):
                time.sleep(min(self._last_keys * _BLIND_SECONDS_PER_KEY, waiting.remaining(until)))
                return True
            self._readers = {
                inode for inode, size in backlog.items() if size > before.get(inode, 0)
            }
            if not self._readers:
                return True
            time.sleep(_BACKLOG_POLL_SECONDS)
        return False
