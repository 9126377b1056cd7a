"""Key names and characters as keysyms."""

import ctypes
import functools
import re

from deskbrid.keyboard import xkb
from deskbrid.protocol.errors import InvalidParams
from deskbrid.protocol.phrases import did_you_mean, nearest, quote

# What people call keys, where XKB calls them something else.
_ALIASES = {
    **dict.fromkeys(("ctrl", "control"), "Control_L"),
    **dict.fromkeys(("super", "win", "windows", "meta", "cmd", "command", "logo"), "Super_L"),
    **dict.fromkeys(("alt", "option"), "Alt_L"),
    **dict.fromkeys(("pageup", "pgup"), "Prior"),
    **dict.fromkeys(("pagedown", "pgdn", "pgdown"), "Next"),
    **dict.fromkeys(("printscreen", "prtsc"), "Print"),
    **{f"arrow{side.lower()}": side for side in ("Up", "Down", "Left", "Right")},
    "shift": "Shift_L",
    "altgr": "ISO_Level3_Shift",
    "enter": "Return",
    "esc": "Escape",
    "del": "Delete",
    "ins": "Insert",
    "capslock": "Caps_Lock",
    "numlock": "Num_Lock",
    "scrolllock": "Scroll_Lock",
    "contextmenu": "Menu",
}
_COMMON = ("return", "tab", "space", "backspace", "delete", "escape", "home", "end", "insert")
_UNICODE_KEYSYMS = 0x01000000
_UNTYPABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def typable(text: str) -> str:
    """The text with each line ending as one newline. Other control characters are refused."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if found := _UNTYPABLE.search(text):
        raise InvalidParams(
            f"The text holds the control character U+{ord(found[0]):04X} at position "
            f"{found.start() + 1}, which no key types. Use action key or combo for such keys."
        )
    return text


@functools.lru_cache(maxsize=4096)
def of_character(character: str) -> int:
    if character == "\n":
        return of_name("Return")
    code = ord(character)
    # Toolkits disagree on some old keysyms, and never on those that carry the code point.
    return xkb.library().xkb_utf32_to_keysym(code) if code < 0x100 else _UNICODE_KEYSYMS + code


def canonical(keysym: int) -> int:
    """One keysym for all that stand for the same character."""
    code = xkb.library().xkb_keysym_to_utf32(keysym)
    return keysym if code < 0x20 or is_function_key(keysym) else of_character(chr(code))


def is_function_key(keysym: int) -> bool:
    """Modifiers, dead keys, the keypad, and keys such as Return and F1."""
    return 0xFE00 <= keysym <= 0xFFFF


def of_name(name: str) -> int:
    """The keysym for a character, an XKB name in any case, or a common name such as ctrl."""
    if len(name) == 1:
        return of_character(typable(name))
    spelling = _ALIASES.get(re.sub("[-_ ]", "", name.lower()), name).encode()
    lookup = xkb.library().xkb_keysym_from_name
    # The library also reads "0x..." as a raw number, which may be no keysym at all.
    if name[0] != "0" and (keysym := lookup(spelling, 0) or lookup(spelling, xkb.IGNORE_CASE)):
        return canonical(keysym)
    hint = did_you_mean(
        nearest(name, [*_ALIASES, *_COMMON])[:1], "Use one character or an XKB name such as F5."
    )
    if "+" in name:
        hint = "To press keys together, use action combo with keys."
    raise InvalidParams(f"There is no key {quote(name)}. {hint}")


def of_combo(names: list[str]) -> list[int]:
    """People write Ctrl+S for the s key, so a capital in a combination adds no Shift."""
    lowered = (name.lower() if len(name.lower()) == 1 < len(names) else name for name in names)
    return list(dict.fromkeys(map(of_name, lowered)))


def name_of(keysym: int) -> str:
    name = ctypes.create_string_buffer(64)
    xkb.library().xkb_keysym_get_name(keysym, name, len(name))
    return name.value.decode()


def is_modifier(keysym: int) -> bool:
    return name_of(keysym).endswith(("_L", "_R", "_Shift", "Mode_switch"))
