"""Which toolkit an app is made with. Each bends AT-SPI in its own way."""

import re
from typing import NamedTuple

from deskbrid.ui.bus import atspi

_PADDING = re.compile("(?<=[\U00010000-\U0010ffff])\ufeff")


class Toolkit(NamedTuple):
    name: str = ""
    version: tuple[int, ...] = ()

    @property
    def is_gtk3(self) -> bool:
        return self.name == "gtk"

    @property
    def is_gtk4(self) -> bool:
        return self.name == "GTK"

    @property
    def is_qt(self) -> bool:
        return self.name == "Qt"

    @property
    def is_chromium(self) -> bool:
        return self.name == "Chromium"

    @property
    def omits_padding(self) -> bool:
        """See `tree.padding`."""
        return self.is_gtk4 and self.version >= (4, 18)

    @property
    def origin(self) -> int:
        """GTK 4 knows nothing of the screen, and other toolkits' popups nothing of the window."""
        return atspi.WINDOW if self.is_gtk4 else atspi.SCREEN

    def unpadded(self, text: str) -> str:
        """Firefox adds a mark to each character that takes two units in UTF-16."""
        return _PADDING.sub("", text) if self.name == "Gecko" else text
