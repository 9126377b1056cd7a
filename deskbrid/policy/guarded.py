"""The desktop as one request may use it."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import cast

from deskbrid.backends.desktop import Desktop, P
from deskbrid.backends.ports import Capture, Frame
from deskbrid.control.gestures import Gestures
from deskbrid.control.screen_lock import LockGuard
from deskbrid.policy.rights import WORK_OF_PORT, Rights
from deskbrid.protocol.action import Action
from deskbrid.protocol.records import Rect


class GuardedDesktop(Desktop):
    def __init__(
        self, real: Desktop, rights: Rights, guard: LockGuard, gestures: Gestures, action: Action
    ) -> None:
        vars(self).update(vars(real))
        self._real, self._rights, self._guard, self._action = real, rights, guard, action
        self._gestures = gestures

    def part(self, port: Callable[..., P]) -> P:
        key = cast(type, port)
        if key in WORK_OF_PORT:
            self._rights.authorise_port(key, self._action)
        part = self._real.part(port)
        if self._rights.is_confined:
            from deskbrid.policy.confinement import confine

            part = cast(P, confine(key, self._real, self._rights, self._gestures))
        return (
            cast(P, _UnlockedCapture(cast(Capture, part), self._guard)) if key is Capture else part
        )


class _UnlockedCapture(Capture):
    def __init__(self, real: Capture, guard: LockGuard) -> None:
        self._real, self._guard = real, guard

    def capture(self, region: Rect) -> AbstractContextManager[Frame]:
        self._guard.refuse_if_locked()
        return self._real.capture(region)
