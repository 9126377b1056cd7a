"""Input events through the XTEST extension."""

import struct

from deskbrid.backends.x11.connection import Connection

# A text is thousands of these.
_FAKE_INPUT = struct.Struct("=BBHBB2xII8xhh8x")


class FakeInput:
    def __init__(self, x: Connection) -> None:
        self._x = x
        self._opcode = x.extension("XTEST").opcode

    def send(self, event_type: int, detail: int = 0, x: int = 0, y: int = 0) -> None:
        words = _FAKE_INPUT.size // 4
        self._x.send_encoded(
            _FAKE_INPUT.pack(self._opcode, 2, words, event_type, detail, 0, self._x.root, x, y)
        )
