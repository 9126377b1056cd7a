"""What the person is doing: idle time, and physical keys and buttons where the config asks."""

import struct
from functools import partial

from deskbrid.backends.desktop import Observer
from deskbrid.backends.ports import Idle
from deskbrid.backends.x11 import extensions
from deskbrid.backends.x11.buttons import BUTTONS
from deskbrid.backends.x11.connection import Connection
from deskbrid.protocol.errors import NotSupported

_RISES_PAST, _FALLS_BELOW = 0, 1
_COUNTER = struct.Struct("=I8xH")
_RAW_EVENT = struct.Struct("=xB6xH6xIH")
_KEY_PRESS, _KEY_RELEASE, _BUTTON_PRESS, _BUTTON_RELEASE = _RAW_TYPES = range(13, 17)
_BUTTON_NAMES = {number: name for name, number in BUTTONS.items()}


class SyncIdle(Idle):
    """The server's own alarms report both transitions, so nothing polls."""

    mechanism = "SYNC IDLETIME"

    def __init__(self, x: Connection, observer: Observer, threshold: float) -> None:
        self._x = x
        self._opcode, first_event = x.extension("SYNC")
        x.ask(extensions.SyncInitialize, opcode=self._opcode, major=3, minor=1)
        self._counter = self._find_counter()
        alarms = {
            self._alarm(_RISES_PAST, threshold): ("input.idle", {"idle_seconds": threshold}),
            self._alarm(_FALLS_BELOW, threshold): ("input.active", {}),
        }

        def on_alarm(packet: bytes) -> None:
            x.announce(partial(observer.happened, *alarms[struct.unpack_from("=4xI", packet)[0]]))

        x.on(first_event + 1, None, on_alarm)

    def idle_seconds(self) -> float:
        with self._x:
            reply = self._x.ask(
                extensions.SyncQueryCounter, opcode=self._opcode, counter=self._counter
            )
        return float(reply.high << 32 | reply.low) / 1000

    def _find_counter(self) -> int:
        reply, start = self._x.ask(extensions.SyncListSystemCounters, opcode=self._opcode), 0
        for _ in range(reply.count):
            counter, length = _COUNTER.unpack_from(reply.counters, start)
            start += _COUNTER.size
            if reply.counters[start : start + length] == b"IDLETIME":
                return int(counter)
            start = (start + length + 3) & ~3
        raise NotSupported("The X server keeps no idle time.")

    def _alarm(self, test: int, seconds: float) -> int:
        alarm = self._x.new_id()
        self._x.send(
            extensions.SyncCreateAlarm,
            opcode=self._opcode,
            alarm=alarm,
            counter=self._counter,
            value=round(seconds * 1000),
            test=test,
        )
        return alarm


def report_raw_input(x: Connection, observer: Observer) -> None:
    from Xlib.ext import ge, xinput

    opcode = x.extension("XInputExtension").opcode
    # From 2.1 on, raw events come during grabs too.
    x.ask(xinput.XIQueryVersion, opcode=opcode, major_version=2, minor_version=2)
    masks = [(xinput.AllMasterDevices, sum(1 << kind for kind in _RAW_TYPES))]
    x.send(xinput.XISelectEvents, opcode=opcode, window=x.root, masks=masks)

    def on_event(packet: bytes) -> None:
        extension, kind, detail, device = _RAW_EVENT.unpack_from(packet)
        if extension != opcode or device in (extensions.XTEST_POINTER, extensions.XTEST_KEYBOARD):
            return
        if kind in (_KEY_PRESS, _KEY_RELEASE):
            key = {"code": detail - 8, "pressed": kind == _KEY_PRESS}
            x.announce(partial(observer.happened, "input.key", key))
        elif detail in _BUTTON_NAMES:
            button = {"button": _BUTTON_NAMES[detail], "pressed": kind == _BUTTON_PRESS}
            x.announce(partial(observer.happened, "input.button", button))

    x.on(ge.GenericEventCode, None, on_event)
