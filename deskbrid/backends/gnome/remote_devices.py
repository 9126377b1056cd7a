"""Input through Mutter's RemoteDesktop, for a Shell that has not loaded the extension."""

import contextlib
import os
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from deskbrid import waiting
from deskbrid.backends.gnome.devices import (
    BLANK_KEY,
    CAPS_LOCK,
    NUM_LOCK,
    Devices,
    KeyState,
    KeyTable,
)
from deskbrid.backends.gnome.remote_desktop import SESSION, RemoteSession
from deskbrid.backends.gnome.shell import object_of
from deskbrid.backends.ports import Idle
from deskbrid.host import quiet
from deskbrid.host.bus.connection import Connection
from deskbrid.host.bus.remote import Remote
from deskbrid.keyboard.keymap import KeyChange
from deskbrid.protocol.errors import NotSupported
from deskbrid.protocol.records import Button, Point, Window

_BUTTONS = {"left": 0x110, "right": 0x111, "middle": 0x112, "back": 0x113, "forward": 0x114}
_XKB_OFFSET = 8
# Apps listen for a kind of input only once they have heard of such a device.
_BIND_SECONDS = 0.15
# The sharing indicator shows for as long as the session lasts. Holds expire sooner than this.
_UNUSED_SECONDS = 35
_ARRIVAL_SECONDS, _RECHECK_SECONDS = 0.5, 0.002


def _ibus_pids() -> Iterator[int]:
    for path in Path("/proc").glob("[0-9]*/comm"):
        with contextlib.suppress(OSError):
            if (
                path.read_bytes().startswith((b"ibus-daemon", b"ibus-engine"))
                and path.stat().st_uid == os.getuid()
            ):
                yield int(path.parent.name)


class RemoteDevices(Devices):
    mechanism = "Mutter's RemoteDesktop"

    def __init__(self, bus: Connection, shell_pid: int, idle: Idle, why: str) -> None:
        self._shell_pid, self._carriers = shell_pid, [shell_pid]
        self.degraded = f"GNOME shows its sharing indicator, and hides where the pointer is. {why}"
        self.cannot_borrow = why
        self._session = RemoteSession(bus, self._start)
        self._screen_cast = self._cast = object_of(bus, "org.gnome.Mutter.ScreenCast")
        self._lull = waiting.Lull(_UNUSED_SECONDS, self._session.stop)
        self._position: Point | None = None
        self._idle, self._used_at = idle, 0.0

    def key_state(self) -> KeyState:
        caps, num = self._use().get_several((SESSION, "CapsLockState"), (SESSION, "NumLockState"))
        return KeyState(None, CAPS_LOCK * caps | NUM_LOCK * num)

    def send_keys(
        self, changes: Sequence[KeyChange], serial: int = 0, window: Window | None = None
    ) -> None:
        session, last_code = self._use(), 0
        for index, (keycode, pressed) in enumerate(changes):
            is_tap = (
                keycode == last_code or KeyChange(keycode, False) in changes[index + 1 : index + 2]
            )
            if not is_tap:
                # Keys make a detour through IBus, and a modifier would overtake them.
                self._let_keys_arrive()
            call = session.begin("NotifyKeyboardKeycode", "ub", keycode - _XKB_OFFSET, pressed)
            call.result(waiting.deadline(at_least=0.2))
            last_code, self._used_at = keycode, time.monotonic()
        self._let_keys_arrive()

    def borrow_keymap(self, table: KeyTable) -> None:
        raise NotSupported(self.cannot_borrow)

    def return_keymap(self) -> None:
        raise NotSupported(self.cannot_borrow)

    def position(self) -> Point:
        """Where we last put it, unless someone else has given input since."""
        if (
            not self._position
            or self._idle.idle_seconds() < time.monotonic() - self._used_at - _BIND_SECONDS
        ):
            raise NotSupported(
                f"GNOME hides where the pointer is, so give x and y. {self.cannot_borrow}"
            )
        return self._position

    def move(self, x: int, y: int) -> Point:
        # A place counts from the corner of a stream, which is never started. At the corner itself
        # the monitor's scale does not matter.
        session = self._use()
        (stream,) = self._cast.call("RecordArea", "iiiia{sv}", x, y, 1, 1, {})
        session.call("NotifyPointerMotionAbsolute", "sdd", stream, 0, 0)
        self._position = {"x": x, "y": y}
        return self._position

    def set_button(self, button: Button, pressed: bool) -> None:
        self._use().call("NotifyPointerButton", "ib", _BUTTONS[button], pressed)

    def scroll(self, dx: int, dy: int) -> None:
        for axis, notches in enumerate((dy, dx)):
            if notches:
                self._use().call("NotifyPointerAxisDiscrete", "ui", axis, notches)

    def _let_keys_arrive(self) -> None:
        """A key on its way keeps a thread of the Shell or of IBus awake."""
        until, calm = time.monotonic() + _ARRIVAL_SECONDS, 0
        while calm < 2 and waiting.remaining(until):
            time.sleep(_RECHECK_SECONDS)
            calm = calm + 1 if all(map(quiet.is_asleep, self._carriers)) else 0

    def _use(self) -> Remote:
        self._lull.poke()
        session, self._used_at = self._session.get(), time.monotonic()
        return session

    def _start(self, session: Remote) -> None:
        self._carriers = [self._shell_pid, *_ibus_pids()]
        with contextlib.ExitStack() as on_failure:
            on_failure.callback(session.tell, "Stop")
            link = {"remote-desktop-session-id": ("s", session.get("SessionId"))}
            (path,) = self._screen_cast.call("CreateSession", "a{sv}", link)
            self._cast = self._screen_cast.at(path, "org.gnome.Mutter.ScreenCast.Session")
            session.call("Start")
            # Mutter makes each device at its first event.
            session.call("NotifyPointerMotionRelative", "dd", 0, 0)
            for pressed in (True, False):
                session.call("NotifyKeyboardKeycode", "ub", BLANK_KEY - _XKB_OFFSET, pressed)
            waiting.pause(_BIND_SECONDS)
            on_failure.pop_all()
