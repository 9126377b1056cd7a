"""KWin's fake-input protocol, on a connection that has the grant."""

import contextlib
from collections.abc import Sequence

from deskbrid import waiting
from deskbrid.backends.kde import grant
from deskbrid.backends.sessions import Session
from deskbrid.backends.uinput.codes import Report
from deskbrid.backends.uinput.outlet import Outlet
from deskbrid.backends.wayland.connection import Connection
from deskbrid.protocol.errors import NotSupported

_PROTOCOL = "org_kde_kwin_fake_input"
# As org_kde_kwin_keystate numbers them.
_LOCKS, _MODIFIERS = {"capslock": 0, "numlock": 1}, range(3, 8)
_LOCKED, _PRESSED = 2, 3


class FakeInput(Outlet):
    mechanism = "KWin's fake input"

    def __init__(self, session: Session) -> None:
        self._states: dict[int, int] = {}
        until = waiting.deadline(grant.NOTICE_SECONDS, at_least=grant.NOTICE_SECONDS)
        if not waiting.wait_until(lambda: self._connect(session), until):
            raise NotSupported(grant.REFUSED)
        self._wayland.listen("fake-input", lambda: None)

    def _connect(self, session: Session) -> bool:
        line = grant.GrantedLine(session.socket_path)
        self._wayland = wayland = Connection(line.socket, session.name)
        with contextlib.ExitStack() as on_failure, contextlib.ExitStack() as always:
            always.callback(line.hang_up)
            on_failure.callback(wayland.close)
            wayland.catch_up()
            if not wayland.version_of(_PROTOCOL):
                return False
            self._device = wayland.bind(_PROTOCOL, 4)
            self._device.send("authenticate", "Deskbrid", "Desktop automation")
            self._keystate = wayland.bind("org_kde_kwin_keystate", 5)
            self._keystate.on(stateChanged=self._states.__setitem__).send("fetchStates")
            wayland.catch_up()
            on_failure.pop_all()
        return True

    @property
    def tells_held_modifiers(self) -> bool:
        return self._keystate.version >= 5

    def send(self, *requests: Sequence[object]) -> None:
        """Returns once KWin has passed them on, and we know the state that they leave."""
        with self._wayland:
            for name, *arguments in requests:
                self._device.send(str(name), *arguments)
            self._wayland.catch_up()

    def write(self, reports: Sequence[Report]) -> None:
        self.send(*(("keyboard_key", key.code, key.value) for each in reports for key in each))

    def is_locked(self, lock: str) -> bool:
        return self._states.get(_LOCKS[lock]) == _LOCKED

    def is_a_modifier_held(self) -> bool:
        self.send()
        return any(self._states.get(key) == _PRESSED for key in _MODIFIERS)

    def node(self) -> None:
        return None

    def close(self) -> None:
        self._wayland.close()
