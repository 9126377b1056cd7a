"""Text and keysyms as strokes on a keymap that we cannot change."""

import functools
from collections.abc import Sequence
from typing import NamedTuple

from deskbrid.backends.uinput.dead_keys import composed
from deskbrid.backends.uinput.outlet import Reader
from deskbrid.keyboard import keysyms
from deskbrid.keyboard.keymap import Keymap, Stroke
from deskbrid.protocol.errors import NotSupported
from deskbrid.protocol.phrases import quote

_NUM_LOCK = 1 << 4
_SHORTCUT_KEYS = ("Control_", "Alt_", "Super_", "Meta_", "Hyper_")


class Passage(NamedTuple):
    #: The layout to switch to first. None is whichever is active.
    layout: int | None
    strokes: list[Stroke]


class Speller:
    """Holds for one state of the desktop. Caps Lock is taken to be off."""

    def __init__(self, keymap: Keymap, reader: Reader, *, num_lock: bool) -> None:
        self._keymap, self._reader = keymap, reader
        self._locks = _NUM_LOCK if num_lock else 0
        self._layouts = range(len(keymap.layout_names))
        active = reader.active_layout() if len(self._layouts) > 1 else 0
        #: None if there is no telling. Then only what all layouts agree on is safe.
        self.active = active if active is not None and active in self._layouts else None

    def text(self, text: str) -> list[Passage]:
        passages = [Passage(self.active, [])]
        for character in text:
            ways = [self._character(layout, character) for layout in self._layouts]
            what = f"{quote(character)} (U+{ord(character):04X})"
            layout, strokes = self._choose(ways, passages[-1].layout, what)
            if layout != passages[-1].layout:
                passages.append(Passage(layout, []))
            passages[-1].strokes.extend(strokes)
        return passages

    def lacking(self, text: str) -> set[str]:
        """The characters that no layout has keys for."""
        return {
            character
            for character in set(text)
            if not any(self._character(layout, character) for layout in self._layouts)
        }

    def chord(self, keys: Sequence[int], held: Sequence[int] = ()) -> Passage:
        ways = [self._chord(layout, keys) for layout in self._layouts]
        names = [keysyms.name_of(key) for key in (*keys, *held)]
        if self.active is None and any(name.startswith(_SHORTCUT_KEYS) for name in names):
            # Apps look a shortcut up in the layout that has its keys, whichever is active.
            ways = [way for way in ways if way] or ways
        return self._choose(ways, self.active, "+".join(names[: len(keys)]))

    def key(self, keysym: int) -> Stroke | None:
        """The stroke for a key that is the same in every layout, or any one's that has it."""
        layouts = (self.active or 0, *self._layouts)
        return next(filter(None, (self._strokes(each).get(keysym) for each in layouts)), None)

    def modifier_keycodes(self) -> set[int]:
        return {key for layout in self._layouts for key in _modifiers(self._keymap, layout)}

    def _strokes(self, layout: int) -> dict[int, Stroke]:
        return self._keymap.strokes(layout, self._locks)

    def _character(self, layout: int, character: str) -> list[Stroke]:
        if stroke := self._strokes(layout).get(keysyms.of_character(character)):
            return [stroke]
        if ord(character) >= self._reader.composes_below:
            return []
        return list(_composed(self._keymap, layout).get(character, ()))

    def _chord(self, layout: int, keys: Sequence[int]) -> list[Stroke]:
        strokes = self._strokes(layout)
        return [strokes[key] for key in keys] if all(key in strokes for key in keys) else []

    def _choose(self, ways: list[list[Stroke]], present: int | None, what: str) -> Passage:
        if not any(ways):
            raise NotSupported(
                f"The keyboard layout ({', '.join(self._keymap.layout_names)}) has no keys for "
                f"{what}. {self._reader.missing_remedy}"
            )
        if present is not None:
            layout = next(each for each in (present, *self._layouts) if ways[each])
            return Passage(layout, ways[layout])
        if any(way != ways[0] for way in ways):
            raise NotSupported(
                f"The keys for {what} depend on which of {' and '.join(self._keymap.layout_names)} "
                f"is active, and the desktop does not say. {self._reader.layouts_remedy}"
            )
        return Passage(None, ways[0])


# A keymap has at most four layouts.
@functools.lru_cache(maxsize=4)
def _composed(keymap: Keymap, layout: int) -> dict[str, tuple[Stroke, Stroke]]:
    return composed(keymap.strokes(layout, 0))


@functools.lru_cache(maxsize=4)
def _modifiers(keymap: Keymap, layout: int) -> list[int]:
    return [key for key, keysym in keymap.plain(layout).items() if keysyms.is_modifier(keysym)]
