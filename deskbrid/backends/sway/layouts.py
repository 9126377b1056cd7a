"""The layouts of Sway's keyboards."""

from collections.abc import Sequence
from typing import Any

from deskbrid.backends import i3ipc
from deskbrid.backends.ports import KeyboardLayouts
from deskbrid.keyboard.generated import LAYOUT_NAME
from deskbrid.keyboard.registry import short_name
from deskbrid.protocol.records import KeyboardLayout


class SwayLayouts(KeyboardLayouts):
    mechanism = "Sway IPC"

    def __init__(self, ipc: i3ipc.Ipc) -> None:
        self._ipc = ipc
        self._mentions = 0

    def layouts(self) -> Sequence[KeyboardLayout]:
        keyboards = [
            device
            for device in self._ipc.ask(i3ipc.GET_INPUTS)
            if device.get("xkb_layout_names", [LAYOUT_NAME]) != [LAYOUT_NAME]
        ]
        # Power buttons count as keyboards too, and may have been left with one layout.
        main: Any = max(keyboards, key=lambda device: len(device["xkb_layout_names"]), default={})
        return [
            {
                "index": index,
                "name": short_name(description or ""),
                "description": description or "",
                "is_active": index == main["xkb_active_layout_index"],
            }
            for index, description in enumerate(main.get("xkb_layout_names", ()))
        ]

    def has_replaced_our_keymap(self) -> bool:
        """Sway gives every keyboard the user's layout when it reloads, ours too."""
        before = self._mentions
        # Counted, since another daemon's keyboard looks just like ours.
        self._mentions = self._ipc.ask_for_text(i3ipc.GET_INPUTS).count(f'"{LAYOUT_NAME}"')
        return self._mentions < max(1, before)

    def set_layout(self, index: int) -> None:
        self._ipc.command(f"input type:keyboard xkb_switch_layout {index:d}")
