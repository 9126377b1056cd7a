"""Which keys give which keysyms on GNOME, and the keymap to borrow for those that none gives."""

from collections.abc import Iterable, Mapping, Sequence

from deskbrid.backends.gnome.devices import CAPS_LOCK, NUM_LOCK, KeyState, KeyTable
from deskbrid.backends.wayland.connection import Connection, Proxy
from deskbrid.backends.wayland.seat_keymap import keymap_text
from deskbrid.keyboard import keysyms
from deskbrid.keyboard.keymap import Keymap, Stroke
from deskbrid.protocol.errors import BackendError

# Chromium goes by the physical key for all but these.
_PRINTING_KEYS = (*range(10, 22), *range(24, 36), *range(38, 50), *range(51, 62))
# Keys that the standard keymap leaves to the layout, and that most layouts leave blank.
_SPARE_KEYS = (132, 97, 94)
_SHIFT_KEY = 50
_SHORTCUT_KEYS = ("Control_", "Alt_", "Super_", "Meta_", "Hyper_")
# Mutter sends no key beyond evdev's first 248.
_SENDABLE = range(9, 257)


class SeatKeymap:
    """The keymap that apps have, compiled anew only when it changes."""

    def __init__(self, wayland: Connection, seat: Proxy) -> None:
        self._wayland, self._seat = wayland, seat
        self._serial, self._text = 0, ""
        self._keymap: Keymap | None = None

    def at(self, serial: int) -> Keymap:
        """A serial of 0 says nothing about whether it has changed."""
        if not (self._keymap and serial and serial == self._serial):
            if not (text := keymap_text(self._wayland, self._seat)):
                raise BackendError("GNOME has not told its keymap. Try again.")
            if text != self._text or not self._keymap:
                self._keymap = Keymap.from_text(text, _SENDABLE)
            self._serial, self._text = serial, text
        return self._keymap


def _possible_layouts(keymap: Keymap, state: KeyState) -> Sequence[int]:
    # After the user's layouts, the Shell adds one for the language of its menus.
    return range(max(1, len(keymap.layout_names) - 1)) if state.layout is None else [state.layout]


def strokes_for_text(keymap: Keymap, state: KeyState) -> Mapping[int, Stroke]:
    """If there is no telling which layout is active, only those that all agree on."""
    locks = state.modifiers & (CAPS_LOCK | NUM_LOCK)
    first, *others = (keymap.strokes(each, locks) for each in _possible_layouts(keymap, state))
    if not others:
        return first
    return {sym: it for sym, it in first.items() if all(each.get(sym) == it for each in others)}


def strokes_for_chord(
    keymap: Keymap, state: KeyState, keys: Sequence[int], held: Iterable[int]
) -> list[Stroke] | None:
    if not any(keysyms.name_of(key).startswith(_SHORTCUT_KEYS) for key in (*keys, *held)):
        known = strokes_for_text(keymap, state)
        return [known[key] for key in keys] if all(key in known for key in keys) else None
    # Shortcuts ignore Caps Lock, and apps look them up in whichever layout has their keys.
    for layouts in (_possible_layouts(keymap, state), range(len(keymap.layout_names))[::-1]):
        tables = [keymap.strokes(each, state.modifiers & NUM_LOCK) for each in layouts]
        ways = [[table[key] for key in keys] for table in tables if table.keys() >= set(keys)]
        if ways:
            return ways[0] if all(way == ways[0] for way in ways) else None
    return None


def table_for(own: Keymap, layout: int, text: Iterable[int], bare: Iterable[int]) -> KeyTable:
    """The user's layout, with as much of the text as fits on AltGr, and `bare` on spare keys.

    So a person who types meanwhile still gets the letters that are on the keys.
    """
    plain = own.plain(layout)
    shifted = {
        stroke.keycode: keysym
        for keysym, stroke in own.strokes(layout, 0).items()
        if stroke.modifiers == (_SHIFT_KEY,)
    }
    rows = {key: [plain.get(key, 0), shifted.get(key, 0)] for key in _PRINTING_KEYS}
    present = {keysyms.canonical(keysym) for row in rows.values() for keysym in row}
    lacking = (
        s for s in dict.fromkeys(text) if s not in present and not keysyms.is_function_key(s)
    )
    # Level by level, so that neighbours in the text need the same modifiers.
    for row in (*rows.values(), *rows.values()):
        row.append(next(lacking, 0))
    table = {key: [*row, row[0]] for key, row in rows.items()}
    return table | {key: [keysym] * 5 for key, keysym in zip(_SPARE_KEYS, bare, strict=False)}
