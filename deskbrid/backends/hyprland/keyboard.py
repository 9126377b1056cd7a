"""The virtual keyboard, kept apart from the others on Hyprland's seat.

Hyprland adds the modifiers that any keyboard holds to ours, so text typed under a held Super would
run key bindings. It spares only an input method that has grabbed the keyboard, so we are one for
the instant of each run of text.

It also tells apps the modifiers only when they change, and not when another keyboard takes over.
"""

import contextlib
import os
from collections.abc import Iterator
from typing import Any

from deskbrid import waiting
from deskbrid.backends.hyprland.ipc import Ipc, is_plain
from deskbrid.backends.hyprland.layouts import users_keyboard
from deskbrid.backends.wayland.connection import Connection, Proxy
from deskbrid.backends.wayland.keyboard import VirtualKeyboard
from deskbrid.backends.wayland.seat import KEYBOARD, Seat, now_ms
from deskbrid.protocol.errors import BackendError, NotSupported
from deskbrid.protocol.records import Window

_LOCKS = {"capsLock": 2, "numLock": 16}
_UNUSED_MODIFIER = 32
_X_APP_PATIENCE = 2


class HyprlandKeyboard(VirtualKeyboard):
    def __init__(self, ipc: Ipc, wayland: Connection, seat: Seat) -> None:
        super().__init__(wayland, seat)
        self._ipc = ipc
        self._methods: Proxy | None = None
        with contextlib.suppress(NotSupported):
            self._methods = wayland.bind("zwp_input_method_manager_v2")
        self._method: Proxy | None = None
        self._grab: Proxy | None = None
        self._is_typing = self._has_seat = False

    @contextlib.contextmanager
    def aimed_at(self, window: Window | None, *, is_strict: bool) -> Iterator[None]:
        with self._taking_the_seat(), super().aimed_at(window, is_strict=is_strict):
            yield

    def set_key(self, keysym: int, pressed: bool) -> None:
        """The modifiers of a click come with no aim."""
        with contextlib.nullcontext() if self._has_seat else self._taking_the_seat():
            super().set_key(keysym, pressed)

    @contextlib.contextmanager
    def _taking_the_seat(self) -> Iterator[None]:
        users = None
        # Only now does Hyprland show which keyboard the user last touched. Keys are let go anyway.
        with contextlib.suppress(BackendError):
            users = users_keyboard(self._ipc)
        self._has_seat = True
        try:
            yield
        finally:
            self._has_seat = False
            # The keys have gone out, and the reply must say so.
            with contextlib.suppress(BackendError):
                self._stop_being_input_method()
                if users and self._uploaded and not self._held:
                    self._hand_back(users["address"])

    def _type_keys(self, text: str) -> int:
        self._is_typing = True
        try:
            return super()._type_keys(text)
        finally:
            self._is_typing = False

    def _begin(self, keys: int) -> Proxy:
        device = super()._begin(keys)
        if self._is_typing and self._methods:
            # Beside a real input method, Hyprland ignores ours.
            self._method = self._method or self._methods.send("get_input_method", self._seat.proxy)
            self._grab = self._method.send("grab_keyboard")
        # A change, so that the app drops the other keyboard's modifiers and locks.
        self._set_mask(device, self._held_mask() | _UNUSED_MODIFIER)
        return device

    def _finish(self, device: Proxy) -> None:
        def pass_on_release(_serial: int, _time: int, code: int, pressed: int) -> None:
            """Or the app would take a key that the user let go meanwhile to be down for ever."""
            if not pressed:
                device.send("key", now_ms(), code, False)

        if grab := self._grab:
            self._grab = None
            self._set_mask(device, self._held_mask())
            grab.send("release").on(key=pass_on_release)
        super()._finish(device)
        self._wayland.flush()

    def _stop_being_input_method(self) -> None:
        if self._method:
            with self._wayland:
                self._method.send("destroy")
                self._method = None
                self._wayland.flush()

    def _hand_back(self, address: str) -> None:
        """Tell the app the user's layout and locks again, or their next keys would lack them."""
        listed = self._ipc.ask("devices")[0]["keyboards"]
        users: Any = next((each for each in listed if each["address"] == address), {})
        index = users.get("active_layout_index", 0)
        locks = sum(mask for name, mask in _LOCKS.items() if users.get(name))
        if not (index or locks):
            return
        if not self._seat.await_x_app(self._last_keys, waiting.briefly(_X_APP_PATIENCE)):
            return  # An X app would read the rest of our keys by the user's keymap.
        if "," in users["layout"] and is_plain(name := users["name"]):
            there_and_back = (f"switchxkblayout {name} {each:d}" for each in (not index, index))
            self._ipc.request("[[BATCH]]" + ";".join(there_and_back))
        else:
            self._announce(locks, index)

    def _announce(self, locks: int, group: int) -> None:
        """Through a keyboard with the user's keymap: apps keep their state while that stays."""

        def on_keymap(kind: int, descriptor: int, size: int) -> None:
            device.send("keymap", kind, descriptor, size).send("modifiers", 0, 0, locks, group)
            os.close(descriptor)

        device = self._device()
        with self._wayland as wayland:
            # With ours gone, the seat falls back to a real one. A new one starts with its keymap.
            self._device = self._seat.device(KEYBOARD, self._create)
            device.send("destroy")
            device = self._manager.send("create_virtual_keyboard", self._seat.proxy)
            listener = self._seat.proxy.send("get_keyboard").on(keymap=on_keymap)
            try:
                wayland.catch_up()
            finally:
                listener.send("release")
                device.send("destroy")
            wayland.catch_up()
