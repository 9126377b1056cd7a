"""Which keys to press for a keysym, found by trying them on libxkbcommon's own state machine."""

import ctypes
import itertools
import weakref
from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from deskbrid.keyboard import keysyms, xkb
from deskbrid.protocol.errors import BackendError, NotSupported

_LEVEL_KEYS = ("Shift_L", "ISO_Level3_Shift", "ISO_Level5_Shift")
# Escape to the space bar. Remote desktops and games go by the physical key, and may not know
# the rare ones that also carry a bracket or a currency sign.
_MAIN_BLOCK = range(9, 66)
_KEY_DOWN = 1


class Stroke(NamedTuple):
    keycode: int
    #: The keycodes to hold meanwhile.
    modifiers: tuple[int, ...] = ()


class KeyChange(NamedTuple):
    keycode: int
    pressed: bool


class Names(NamedTuple):
    """What a keymap is compiled from. An empty name stands for the library's default."""

    rules: str = ""
    model: str = ""
    layout: str = ""
    variant: str = ""
    options: str = ""


class Keymap:
    """Takes over a `struct xkb_keymap`. Keycodes are XKB's, which are evdev's plus 8.

    Strokes are made only of the `usable` keycodes, if those are given.
    """

    def __init__(self, handle: int, usable: Container[int] | None = None) -> None:
        self._handle = handle
        self._strokes: dict[tuple[int, int], dict[int, Stroke]] = {}
        lib = xkb.library()
        weakref.finalize(self, lib.xkb_keymap_unref, handle)
        self.layout_names = [
            (lib.xkb_keymap_layout_get_name(handle, index) or b"").decode(errors="replace")
            for index in range(lib.xkb_keymap_num_layouts(handle))
        ]
        keycodes = range(lib.xkb_keymap_min_keycode(handle), lib.xkb_keymap_max_keycode(handle) + 1)
        self._keycodes = [
            key for key in keycodes if lib.xkb_keymap_num_layouts_for_key(handle, key)
        ]
        #: Keys with no symbol in any layout.
        self.unused_keycodes = sorted(set(keycodes) - set(self._keycodes))
        if usable is not None:
            self._keycodes = [key for key in self._keycodes if key in usable]

    @classmethod
    def from_text(cls, text: str, usable: Container[int] | None = None) -> "Keymap":
        with xkb.context(xkb.NO_DEFAULT_INCLUDES) as context:
            compile_text = xkb.library().xkb_keymap_new_from_string
            if not (handle := compile_text(context, text.encode(), xkb.TEXT_FORMAT, 0)):
                raise BackendError("libxkbcommon cannot read the desktop's keymap.")
        return cls(handle, usable)

    @classmethod
    def from_names(cls, names: Names, usable: Container[int] | None = None) -> "Keymap":
        fields = (ctypes.c_char_p * len(names))(*(name.encode(errors="replace") for name in names))
        with xkb.context(xkb.NO_ENVIRONMENT_NAMES) as context:
            if not (handle := xkb.library().xkb_keymap_new_from_names(context, fields, 0)):
                given = ", ".join(f"{key} {name}" for key, name in names._asdict().items() if name)
                raise NotSupported(f"XKB has no keymap with {given or 'its default names'}.")
        return cls(handle, usable)

    def strokes(self, layout: int, locked_modifiers: int) -> dict[int, Stroke]:
        """The simplest stroke for each canonical keysym that the layout can produce."""
        if (layout, locked_modifiers) not in self._strokes:
            self._strokes[layout, locked_modifiers] = self._survey(layout, locked_modifiers)
        return self._strokes[layout, locked_modifiers]

    def plain(self, layout: int) -> dict[int, int]:
        """The keysym of each key with no modifier."""
        return self._press_every_key(layout, 0, ())

    def _survey(self, layout: int, locked_modifiers: int) -> dict[int, Stroke]:
        plain = self._press_every_key(layout, locked_modifiers, ())
        level_keys = [
            next(key for key in plain if plain[key] == keysym)
            for keysym in map(keysyms.of_name, _LEVEL_KEYS)
            if keysym in plain.values()
        ]
        found = [
            (
                key not in _MAIN_BLOCK and not keysyms.is_function_key(keysym),
                count,
                key,
                held,
                keysym,
            )
            for count in range(len(level_keys) + 1)
            for held in itertools.combinations(level_keys, count)
            for key, keysym in self._press_every_key(layout, locked_modifiers, held).items()
            if keysym and (not held or keysym != plain[key])
        ]
        strokes: dict[int, Stroke] = {}
        for _, _, key, held, keysym in sorted(found):
            strokes.setdefault(keysyms.canonical(keysym), Stroke(key, held))
        return strokes

    def _press_every_key(self, layout: int, locked: int, held: Iterable[int]) -> dict[int, int]:
        lib = xkb.library()
        state = lib.xkb_state_new(self._handle)
        lib.xkb_state_update_mask(state, 0, 0, locked, 0, 0, layout)
        for key in held:
            lib.xkb_state_update_key(state, key, _KEY_DOWN)
        produced = {key: lib.xkb_state_key_get_one_sym(state, key) for key in self._keycodes}
        lib.xkb_state_unref(state)
        return produced


def one_after_another(strokes: Iterable[Stroke]) -> list[KeyChange]:
    """Type the strokes, keeping a modifier down for as long as the next one needs it too."""
    changes: list[KeyChange] = []
    held: tuple[int, ...] = ()
    for keycode, modifiers in strokes:
        if modifiers != held:
            changes += [KeyChange(key, False) for key in reversed(held)]
            changes += [KeyChange(key, True) for key in modifiers]
            held = modifiers
        changes += KeyChange(keycode, True), KeyChange(keycode, False)
    return changes + [KeyChange(key, False) for key in reversed(held)]


def together(strokes: Sequence[Stroke], already_down: Iterable[int]) -> list[KeyChange]:
    """Press the strokes in order and release them in reverse. Held modifiers stay held."""
    down = set(already_down) - {strokes[-1].keycode}
    wanted = dict.fromkeys(key for stroke in strokes for key in (*stroke.modifiers, stroke.keycode))
    keys = [key for key in wanted if key not in down]
    return [KeyChange(key, True) for key in keys] + [KeyChange(key, False) for key in keys[::-1]]
