"""The kernel's text console, as the reader of injected keys."""

import contextlib
import os
import shlex
from pathlib import Path

from deskbrid.backends.uinput import codes
from deskbrid.backends.uinput.outlet import Outlet, Reader
from deskbrid.keyboard.keymap import Keymap, Names
from deskbrid.protocol.errors import NotSupported

_SETTINGS = Path("/etc/default/keyboard")
_KEY_KPPLUSMINUS = 118
# The console's keymaps end at 127, and give no character for that key.
_KEYCODES = frozenset(
    code + codes.XKB_OFFSET for code in codes.KEYS if code < 128 and code != _KEY_KPPLUSMINUS
)


class Console(Reader):
    """It takes a device as it is made, and handles each key before the write returns."""

    caveats = (
        "Keys go to whichever virtual terminal is in front, whose keymap is taken to be the one "
        f"that XKB_DEFAULT_LAYOUT or {_SETTINGS} names.",
    )
    missing_remedy = f"Leave it out, or set a layout that has it in {_SETTINGS} and run setupcon."
    layouts_remedy = "Start the daemon with XKB_DEFAULT_LAYOUT set to the active one."
    composes_below = 0x100
    has_keymap_per_device = False

    def __init__(self) -> None:
        self._compiled: tuple[Names, Keymap] | None = None

    def await_device(self, outlet: Outlet) -> None:
        pass

    def catch_up(self) -> None:
        pass

    def begin(self) -> None:
        pass

    def before_keys(self) -> None:
        pass

    def wait_until_read(self, deadline: float) -> bool:
        return True

    def keymap(self) -> Keymap:
        names = _configured_names()
        if not self._compiled or self._compiled[0] != names:
            try:
                self._compiled = names, Keymap.from_names(names, _KEYCODES)
            except NotSupported as error:
                remedy = f"Check the XKB_DEFAULT variables and {_SETTINGS}."
                raise NotSupported(f"{error.message} {remedy}") from None
        return self._compiled[1]

    def active_layout(self) -> None:
        return None

    def set_layout(self, index: int) -> None:
        raise NotSupported("The console's layout is switched only by its own keys.")


def _configured_names() -> Names:
    saved = _saved_settings()
    if os.environ.get("XKB_DEFAULT_LAYOUT"):
        # A variant belongs to its layout.
        saved.pop("XKBVARIANT", None)
    fields = map(str.upper, Names._fields)
    return Names(*(os.environ.get(f"XKB_DEFAULT_{f}") or saved.get(f"XKB{f}", "") for f in fields))


def _saved_settings() -> dict[str, str]:
    settings: dict[str, str] = {}
    with contextlib.suppress(OSError):
        for line in _SETTINGS.read_text(errors="replace").splitlines():
            with contextlib.suppress(ValueError):
                words = shlex.split(line, comments=True)
                settings.update(word.partition("=")[::2] for word in words)
    return settings
