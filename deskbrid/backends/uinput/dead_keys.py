"""The characters that a layout gives in two strokes, found in libxkbcommon's Compose table."""

import unicodedata
from collections.abc import Mapping

from deskbrid.keyboard import keysyms, xkb
from deskbrid.keyboard.keymap import Stroke

# Nearly every UTF-8 locale includes this one's table.
_LOCALE = b"en_US.UTF-8"


def composed(strokes: Mapping[int, Stroke]) -> dict[str, tuple[Stroke, Stroke]]:
    """Only accented letters and bare ASCII accents, on which toolkits and the console agree."""
    lib = xkb.library()
    if not (accents := [key for key in strokes if keysyms.name_of(key).startswith("dead_")]):
        return {}
    with xkb.context(xkb.NO_DEFAULT_INCLUDES) as context:
        if not (table := lib.xkb_compose_table_new_from_locale(context, _LOCALE, 0)):
            return {}
    state = lib.xkb_compose_state_new(table, 0)
    bases = {key: _character(key) for key in strokes}
    found: dict[str, tuple[Stroke, Stroke]] = {}
    for accent in accents:
        for key, base in bases.items():
            lib.xkb_compose_state_reset(state)
            lib.xkb_compose_state_feed(state, accent)
            lib.xkb_compose_state_feed(state, key)
            if _is_common(base, result := _character(lib.xkb_compose_state_get_one_sym(state))):
                found.setdefault(result, (strokes[accent], strokes[key]))
    lib.xkb_compose_state_unref(state)
    lib.xkb_compose_table_unref(table)
    return found


def _character(keysym: int) -> str:
    return chr(xkb.library().xkb_keysym_to_utf32(keysym))


def _is_common(base: str, result: str) -> bool:
    if base == " ":
        return result in "`'^~\""
    return base.isalpha() and result != base and unicodedata.normalize("NFD", result)[0] == base
