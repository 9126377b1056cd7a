"""Typing what the layout lacks, by lending its symbols to keys that have none."""

import itertools
from collections.abc import Callable, Iterator, Mapping, Sequence

from Xlib import X
from Xlib.protocol import request as core

from deskbrid import waiting
from deskbrid.backends.x11.connection import Connection
from deskbrid.backends.x11.key_symbols import KeySymbols
from deskbrid.backends.x11.receipts import Receipts
from deskbrid.backends.x11.xtest import FakeInput
from deskbrid.keyboard import keysyms
from deskbrid.keyboard.generated import GeneratedKeymap
from deskbrid.keyboard.keymap import Keymap, Stroke
from deskbrid.protocol.errors import DeskbridError, NotSupported, timed_out

# Evdev code 0, which stands for "no key".
_RESERVED_KEYCODE = 8
_APP_PATIENCE, _LEAST_APP_PATIENCE = 10, 1


class SpareKeys:
    def __init__(self, x: Connection, receipts: Receipts) -> None:
        self._x, self._receipts = x, receipts
        self.were_used = False

    def play(
        self,
        keymap: Keymap,
        layout: Mapping[int, Stroke],
        wanted: Sequence[int],
        send: Callable[[list[Stroke]], None],
        *,
        is_chord: bool = False,
    ) -> None:
        """Have `send` press a stroke for each keysym. The keymap ends as it began."""
        if all(keysym in layout for keysym in wanted):
            return send([layout[keysym] for keysym in wanted])
        slots = self._slots(keymap, layout)
        if is_chord:
            slots = _where_us_has_them([key for key in wanted if key not in layout], slots)
        # Apps see our keyboard's map only once it has been used. Releasing an idle key counts.
        FakeInput(self._x).send(X.KeyRelease, slots[-1].keycode)
        symbols, self.were_used = KeySymbols(self._x), True
        receipt, typed = self._receipts.best_available(), 0
        try:
            for run, lent in _runs(wanted, layout, slots):
                if typed:
                    waiting.checkpoint()
                symbols.override(_rows(lent))
                until = waiting.deadline(_APP_PATIENCE, at_least=_LEAST_APP_PATIENCE)
                if not self._receipts.let_app_take_keymap(until):
                    raise timed_out("The focused app stopped reading its keys.")
                send([lent.get(keysym) or layout[keysym] for keysym in run])
                self._x.sync()
                # An app looks a key up when it gets to it, by the keymap of that moment.
                until = waiting.deadline(_APP_PATIENCE, at_least=_LEAST_APP_PATIENCE)
                if not receipt(len(run), until):
                    raise timed_out(
                        "The focused app stopped reading its keys, and may miss the last ones."
                    )
                typed += len(run)
        except DeskbridError as error:
            error.details["typed"] = typed
            raise
        finally:
            symbols.override({})

    def _slots(self, keymap: Keymap, layout: Mapping[int, Stroke]) -> list[Stroke]:
        modifier_keys = itertools.chain(*self._x.ask(core.GetModifierMapping).keycodes)
        keys = sorted(set(keymap.unused_keycodes) - {_RESERVED_KEYCODE, *modifier_keys})
        if not keys:
            raise NotSupported(
                "The layout lacks some of these characters, and the keymap has no unused key to "
                'put them on. Use "method": "paste".'
            )
        shift = layout.get(keysyms.of_name("shift"))
        levels = [(), (shift.keycode,)] if shift else [()]
        return [Stroke(key, level) for level in levels for key in keys]


def _where_us_has_them(missing: Sequence[int], spare: Sequence[Stroke]) -> list[Stroke]:
    """Chromium takes a shortcut by the physical key, so ctrl+a needs a on its usual one."""
    us, others = GeneratedKeymap(), iter(spare)
    usual = (us.find(keysym) if keysym < 0x80 else None for keysym in missing)
    chosen = (Stroke(key.code + 8) if key else next(others, None) for key in usual)
    return list(dict.fromkeys(filter(None, chosen)))


def _runs(
    wanted: Sequence[int], layout: Mapping[int, Stroke], slots: Sequence[Stroke]
) -> Iterator[tuple[Sequence[int], dict[int, Stroke]]]:
    """The longest stretches whose missing keysyms fit in the slots, each with its loans."""
    start = 0
    lent: dict[int, Stroke] = {}
    for position, keysym in enumerate(wanted):
        if keysym not in layout and keysym not in lent:
            if len(lent) == len(slots):
                yield wanted[start:position], lent
                start, lent = position, {}
            lent[keysym] = slots[len(lent)]
    yield wanted[start:], lent


def _rows(lent: Mapping[int, Stroke]) -> dict[int, tuple[int, int]]:
    """By keycode: its symbols without and with Shift."""
    rows: dict[int, tuple[int, int]] = {}
    for keysym, (keycode, shifted) in lent.items():
        rows[keycode] = (rows[keycode][0] if shifted else keysym, keysym)
    return rows
