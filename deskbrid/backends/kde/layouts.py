"""The user's keyboard layouts."""

from collections.abc import Callable, Sequence

from deskbrid.backends.kde.script import KWIN
from deskbrid.backends.ports import KeyboardLayouts
from deskbrid.host.bus.connection import Connection
from deskbrid.host.bus.errors import tolerating
from deskbrid.host.bus.remote import GONE, Remote
from deskbrid.keyboard.keymap import Keymap
from deskbrid.keyboard.registry import short_name
from deskbrid.protocol.records import KeyboardLayout


class KWinLayouts(KeyboardLayouts):
    """KWin has its object for them only while there are several."""

    mechanism = "KWin's D-Bus interface"

    def __init__(self, bus: Connection, keymap_text: Callable[[], str | None]) -> None:
        self._remote = Remote(bus, KWIN, "/Layouts", "org.kde.KeyboardLayouts")
        self.keymap_text = keymap_text

    def layouts(self) -> Sequence[KeyboardLayout]:
        text, active = self.keymap_text(), self.active()
        return [
            {
                "index": index,
                "name": short_name(description),
                "description": description,
                "is_active": index == active,
            }
            for index, description in enumerate(Keymap.from_text(text).layout_names if text else ())
        ]

    def active(self) -> int:
        with tolerating(*GONE):
            return int(self._remote.call("getLayout")[0])
        return 0

    def set_layout(self, index: int) -> None:
        with tolerating(*GONE):
            self._remote.call("setLayout", "u", index)
