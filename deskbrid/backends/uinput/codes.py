"""The kernel's input events, as in linux/input-event-codes.h."""

import struct
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from deskbrid.protocol.records import Button

EV_SYN, EV_KEY, EV_REL, EV_ABS, EV_LED = 0, 1, 2, 3, 0x11
SYN_REPORT, SYN_CONFIG, SYN_DROPPED = 0, 1, 3
ABS_X, ABS_Y = 0, 1
REL_HWHEEL, REL_WHEEL = 6, 8
LED_NUML, LED_CAPSL, LED_SCROLLL = 0, 1, 2
KEY_UNKNOWN = 240
BUTTONS: dict[Button, int] = {
    "left": 0x110,
    "right": 0x111,
    "middle": 0x112,
    "back": 0x113,
    "forward": 0x114,
}
#: What XKB adds to a key's code.
XKB_OFFSET = 8
# XKB puts spare modifiers, such as an AltGr, on these. ydotoold and the console lack them.
_UNASSIGNED = (84, *range(195, 200))
#: The keys that every app can receive. X apps know of no higher ones.
KEYS = [code for code in range(1, 256 - XKB_OFFSET) if code not in _UNASSIGNED]

_INPUT_EVENT = struct.Struct("@llHHi")


class Event(NamedTuple):
    kind: int
    code: int
    value: int


#: Events that happen at once.
Report = Sequence[Event]


def encode(reports: Iterable[Report]) -> list[bytes]:
    """A `struct input_event` for each event, and for the end of each report."""
    end = Event(EV_SYN, SYN_REPORT, 0)
    return [_INPUT_EVENT.pack(0, 0, *event) for report in reports for event in (*report, end)]
