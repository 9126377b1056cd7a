"""Changing the symbols on some keys, and putting back exactly what was there."""

import contextlib
import itertools
import struct
from collections.abc import Mapping, Sequence

from deskbrid.backends.x11 import extensions
from deskbrid.backends.x11.connection import Connection
from deskbrid.protocol.errors import BackendError

# The key's type in each of four groups, its group count, its width and its symbol count.
_ROW = struct.Struct("=4sBBH")
_TWO_LEVEL_TYPE = b"\1\0\0\0"
# From here on, a change to the keyboard that was last used reaches the apps as well.
_RELEASE_21_1 = 12100000


class KeySymbols:
    def __init__(self, x: Connection) -> None:
        self._x, self._opcode = x, x.extension("XKEYBOARD").opcode
        self._overridden: set[int] = set()
        self._map = x.ask(
            extensions.XkbGetKeySymbols, opcode=self._opcode, device=extensions.XTEST_KEYBOARD
        )
        self._original: dict[int, bytes] = {}
        rows, start = self._map.rows, 0
        for keycode in range(self._map.min_keycode, self._map.max_keycode + 1):
            end = start + _ROW.size + 4 * _ROW.unpack_from(rows, start)[3]
            self._original[keycode], start = rows[start:end], end

    def override(self, symbols: Mapping[int, tuple[int, int]]) -> None:
        """Give these keys two symbols each. All others get their own back."""
        # Earlier errors, such as from a window that has closed, are not this request's.
        # A stalled server is sent the change all the same, or keys would never get theirs back.
        with contextlib.suppress(BackendError):
            self._x.sync()
        self._x.refusals.clear()
        rows = self._original | {
            keycode: _ROW.pack(_TWO_LEVEL_TYPE, 1, 2, 2) + struct.pack("=II", *pair)
            for keycode, pair in symbols.items()
        }
        keys = sorted(self._overridden | symbols.keys())
        self._overridden = set(symbols)
        if keys and self._x.setup.release >= _RELEASE_21_1:
            # Every app reloads the keymap for each request, so one spans all the keys.
            self._set(extensions.XTEST_KEYBOARD, range(keys[0], keys[-1] + 1), rows)
        else:
            # This reaches the real keyboards too, whose other keys may differ from ours.
            for _, run in itertools.groupby(enumerate(keys), lambda pair: pair[1] - pair[0]):
                self._set(extensions.XKB_CORE_KEYBOARD, [key for _, key in run], rows)
        self._x.sync_checked()

    def _set(self, device: int, keys: Sequence[int], rows: Mapping[int, bytes]) -> None:
        data = b"".join(rows[key] for key in keys)
        self._x.send(
            extensions.XkbSetKeySymbols,
            opcode=self._opcode,
            device=device,
            min_keycode=self._map.min_keycode,
            max_keycode=self._map.max_keycode,
            first_keycode=keys[0],
            keys=len(keys),
            symbols=(len(data) - _ROW.size * len(keys)) // 4,
            rows=data,
        )
