"""Requests of the XKB, SYNC and MIT-SHM extensions, which python-xlib does not define."""

from typing import Any

from Xlib.protocol import rq
from Xlib.protocol.rq import Bool, Card8, Card16, Card32, Int16, Int32, Pad


def _define(name: str, minor: int, fields: list[Any], reply: list[Any] | None = None) -> Any:
    members = {
        "_request": rq.Struct(Card8("opcode"), rq.Opcode(minor), rq.RequestLength(), *fields)
    }
    if reply is None:
        return type(name, (rq.Request,), members)
    header = rq.ReplyCode(), Card8("detail"), Card16("sequence_number"), rq.ReplyLength()
    return type(name, (rq.ReplyRequest,), {**members, "_reply": rq.Struct(*header, *reply)})


XKB_CORE_KEYBOARD = 0x100
# The server makes these devices first, so their ids are fixed.
XTEST_POINTER, XTEST_KEYBOARD = 4, 5

XkbUseExtension = _define("XkbUseExtension", 0, [Card16("major"), Card16("minor")], [])
XkbSelectEvents = _define(
    "XkbSelectEvents",
    1,
    [Card16(name) for name in ("device", "affect", "clear", "select_all", "affect_map", "map")],
)
XkbGetState = _define(
    "XkbGetState",
    4,
    [Card16("device"), Pad(2)],
    [Pad(3), Card8("locked_mods"), Pad(1), Card8("locked_group")],
)
XkbGetControls = _define(
    "XkbGetControls", 6, [Card16("device"), Pad(2)], [Pad(48), Card32("enabled")]
)
XkbSetControls = _define(
    "XkbSetControls", 7, [Card16("device"), Pad(18), Card32("affect"), Card32("enabled"), Pad(68)]
)
XKB_KEY_SYMBOLS = 2
XkbGetKeySymbols = _define(
    "XkbGetMap",
    8,
    [Card16("device"), Card16("full", XKB_KEY_SYMBOLS), Pad(20)],
    [Pad(2), Card8("min_keycode"), Card8("max_keycode"), Pad(28), rq.Binary("rows")],
)
XkbSetKeySymbols = _define(
    "XkbSetMap",
    9,
    [
        Card16("device"),
        Card16("present", XKB_KEY_SYMBOLS),
        Pad(2),
        Card8("min_keycode"),
        Card8("max_keycode"),
        Pad(2),
        Card8("first_keycode"),
        Card8("keys"),
        Card16("symbols"),
        Pad(18),
        rq.Binary("rows"),
    ],
)
XkbLatchLockState = _define(
    "XkbLatchLockState",
    5,
    [
        Card16("device"),
        Card8("affect_locks", 0),
        Card8("locks", 0),
        Bool("lock_group", False),
        Card8("group", 0),
        Card8("affect_latches", 0),
        Pad(5),
    ],
)

SyncInitialize = _define("SyncInitialize", 0, [Card8("major"), Card8("minor"), Pad(2)], [])
SyncListSystemCounters = _define(
    "SyncListSystemCounters", 1, [], [Card32("count"), Pad(20), rq.Binary("counters")]
)
SyncQueryCounter = _define(
    "SyncQueryCounter", 5, [Card32("counter")], [Int32("high"), Card32("low")]
)
SyncCreateAlarm = _define(
    "SyncCreateAlarm",
    8,
    [
        Card32("alarm"),
        Card32("value_mask", 0b111111),
        Card32("counter"),
        Pad(8),  # An absolute value, and its high word.
        Card32("value"),
        Card32("test"),
        Pad(8),  # No delta.
        Card32("events", True),
    ],
)

ShmQueryVersion = _define("ShmQueryVersion", 0, [], [Card16("major"), Card16("minor")])
ShmDetach = _define("ShmDetach", 2, [Card32("segment")])
ShmGetImage = _define(
    "ShmGetImage",
    4,
    [
        Card32("drawable"),
        Int16("x"),
        Int16("y"),
        Card16("width"),
        Card16("height"),
        Card32("plane_mask"),
        Card8("format"),
        Pad(3),
        Card32("segment"),
        Card32("offset", 0),
    ],
    [],
)
ShmAttachFd = _define("ShmAttachFd", 6, [Card32("segment"), Bool("read_only", False), Pad(3)])
