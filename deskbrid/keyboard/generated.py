"""A keymap of our own, for compositors that let a virtual keyboard bring one.

It is the US layout, so that shortcuts and physical codes are the usual ones, with any other
symbols lent to the third and fourth levels of its printing keys. Keycodes here are evdev's.
"""

from collections.abc import Iterable
from typing import NamedTuple

from deskbrid.keyboard import keysyms

LAYOUT_NAME = "Deskbrid"
SHIFT, _CONTROL, _ALT, _SUPER, _LEVEL3 = 1, 4, 8, 64, 128

# Runs of neighbouring keys, by the first one's code.
_PRINTING = {
    2: "1! 2@ 3# 4$ 5% 6^ 7& 8* 9( 0) -_ =+",
    16: "qQ wW eE rR tT yY uU iI oO pP [{ ]}",
    30: "aA sS dD fF gG hH jJ kK lL ;: '\" `~",
    43: "\\| zZ xX cC vV bB nN mM ,< .> /?",
}
_OTHERS = {
    1: "Escape",
    14: "BackSpace Tab",
    28: "Return Control_L",
    42: "Shift_L",
    54: "Shift_R KP_Multiply Alt_L space Caps_Lock F1 F2 F3 F4 F5 F6 F7 F8 F9 F10 Num_Lock"
    " Scroll_Lock KP_7 KP_8 KP_9 KP_Subtract KP_4 KP_5 KP_6 KP_Add KP_1 KP_2 KP_3 KP_0 KP_Decimal"
    " ISO_Level3_Shift",
    87: "F11 F12",
    96: "KP_Enter Control_R KP_Divide Print Alt_R",
    102: "Home Up Prior Left Right End Down Next Insert Delete",
    113: "XF86AudioMute XF86AudioLowerVolume XF86AudioRaiseVolume",
    119: "Pause",
    125: "Super_L Super_R Menu",
    163: "XF86AudioNext XF86AudioPlay XF86AudioPrev XF86AudioStop",
}
# F13 to F24. A shortcut needs its symbol at the first level, and these keys mean nothing else.
_BARE_KEYS = range(183, 195)
_MODIFIERS = {
    **dict.fromkeys((42, 54), ("Shift", SHIFT)),
    **dict.fromkeys((29, 97), ("Control", _CONTROL)),
    **dict.fromkeys((56, 100), ("Mod1", _ALT)),
    **dict.fromkeys((125, 126), ("Mod4", _SUPER)),
    84: ("Mod5", _LEVEL3),
}
_LEVEL_MASKS = (0, SHIFT, _LEVEL3, _LEVEL3 | SHIFT)
_TAB = 15


class Key(NamedTuple):
    code: int
    #: The modifiers that select the level.
    mask: int = 0

    @property
    def sets(self) -> int:
        """The modifier that holding the key sets, if any."""
        return _MODIFIERS.get(self.code, ("", 0))[1]


class GeneratedKeymap:
    def __init__(self) -> None:
        self._keys: dict[int, Key] = {}
        printing = list(_numbered(_PRINTING))
        for code, pair in printing:
            for character, mask in zip(pair, _LEVEL_MASKS, strict=False):
                self._keys[keysyms.of_character(character)] = Key(code, mask)
        self._keys.update({keysyms.of_name(name): Key(code) for code, name in _numbered(_OTHERS)})
        self._keys[keysyms.of_name("ISO_Left_Tab")] = Key(_TAB, SHIFT)
        self._text_slots = [Key(code, mask) for mask in _LEVEL_MASKS[2:] for code, _ in printing]
        self._bare_slots = [Key(code) for code in _BARE_KEYS]
        self._loans: dict[Key, int] = {}
        self._text: bytes | None = None

    def find(self, keysym: int, *, bare: bool = False) -> Key | None:
        """A key for the keysym, on loan if need be. None once every slot is taken.

        With `bare`, a loan is at the first level.
        """
        if key := self._keys.get(keysym):
            return key
        for slot in self._bare_slots if bare else self._text_slots:
            if slot not in self._loans:
                self._loans[slot], self._text = keysym, None
            if self._loans[slot] == keysym:
                return slot
        return None

    def end_loans(self, keep: Iterable[Key]) -> None:
        self._loans = {key: self._loans[key] for key in keep if key in self._loans}
        self._text = None

    def text(self) -> bytes:
        """In XKB's own format."""
        self._text = self._text or self._write().encode() + b"\0"
        return self._text

    def _write(self) -> str:
        levels: dict[int, list[int]] = {code: [0] for code in _BARE_KEYS}
        for keysym, key in (*self._keys.items(), *((sym, key) for key, sym in self._loans.items())):
            row, level = levels.setdefault(key.code, []), _LEVEL_MASKS.index(key.mask)
            row += [0] * (level + 1 - len(row))
            row[level] = keysym
        names = "".join(f"<K{code}>={code + 8};" for code in levels)
        symbols = "".join(
            f'key <K{code}> {{type="{"ONE_LEVEL" if len(row) == 1 else "FOUR_LEVEL"}",'
            f"[{','.join(map(keysyms.name_of, row))}]}};\n"
            for code, row in levels.items()
        )
        symbols += "".join(
            f"modifier_map {mod} {{<K{code}>}};" for code, (mod, _) in _MODIFIERS.items()
        )
        return (
            f"xkb_keymap {{\nxkb_keycodes {{minimum=8;maximum=255;{names}}};\n"
            'xkb_types {include "complete"};\nxkb_compat {include "complete"};\n'
            f'xkb_symbols {{name[Group1]="{LAYOUT_NAME}";\n{symbols}}};\n}};\n'
        )


def _numbered(runs: dict[int, str]) -> Iterable[tuple[int, str]]:
    return (pair for first, run in runs.items() for pair in enumerate(run.split(), first))
