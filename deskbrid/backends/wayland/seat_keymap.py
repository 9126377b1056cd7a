"""The keymap that apps have, as a compositor tells any client with a keyboard."""

import contextlib
import mmap
import os

from deskbrid.backends.wayland.connection import Connection, Proxy
from deskbrid.backends.wayland.seat import KEYBOARD


def keymap_text(wayland: Connection, seat: Proxy) -> str | None:
    texts = []

    def on_keymap(_: int, descriptor: int, size: int) -> None:
        with (
            contextlib.suppress(OSError, ValueError),
            mmap.mmap(descriptor, size, mmap.MAP_PRIVATE, mmap.PROT_READ) as text,
        ):
            texts.append(text[:].rstrip(b"\0").decode(errors="replace"))
        os.close(descriptor)

    with wayland:
        wayland.catch_up()
        if seat.value("capabilities", 0) & KEYBOARD:
            keyboard = seat.send("get_keyboard").on(keymap=on_keymap)
            wayland.catch_up()
            keyboard.send("release")
    return texts[-1] if texts else None
