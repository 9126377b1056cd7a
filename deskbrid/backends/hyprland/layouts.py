"""The layouts of Hyprland's keyboards."""

import itertools
from collections.abc import Sequence
from typing import Any

from deskbrid.backends.hyprland.ipc import Ipc
from deskbrid.backends.ports import KeyboardLayouts
from deskbrid.keyboard.registry import description_of
from deskbrid.protocol.records import KeyboardLayout


def users_keyboard(ipc: Ipc) -> Any:
    """The real keyboard in use, or None. Power buttons are listed too, but never change state."""
    (devices,) = ipc.ask("devices")
    real = [each for each in devices["keyboards"] if not each["name"].startswith("hl-virtual")]
    signs = ("main", "active_layout_index", "capsLock", "numLock")
    return max(real, key=lambda each: [each.get(sign, 0) for sign in signs], default=None)


class HyprlandLayouts(KeyboardLayouts):
    mechanism = "Hyprland IPC"

    def __init__(self, ipc: Ipc) -> None:
        self._ipc = ipc

    def layouts(self) -> Sequence[KeyboardLayout]:
        if not (main := users_keyboard(self._ipc)):
            return []
        variants = itertools.chain(main["variant"].split(","), itertools.repeat(""))
        pairs = zip(main["layout"].split(","), variants, strict=False)
        names = [f"{a.strip()}({b.strip()})" if b.strip() else a.strip() for a, b in pairs]
        return [
            {
                "index": index,
                "name": name,
                "description": description_of(name),
                # Older releases give only the description.
                "is_active": index == main["active_layout_index"]
                if "active_layout_index" in main
                else description_of(name) == main["active_keymap"],
            }
            for index, name in enumerate(names)
        ]

    def set_layout(self, index: int) -> None:
        self._ipc.request(f"switchxkblayout all {index:d}")
