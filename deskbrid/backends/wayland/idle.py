"""Idle time, from the compositor's notifications."""

import time
from functools import partial

from deskbrid.backends.desktop import Observer
from deskbrid.backends.ports import Idle
from deskbrid.backends.wayland.connection import Connection, Proxy

# The compositor says only when a time has passed, so anything shorter than this reads as 0.
_RESOLUTION_SECONDS = 0.25
_EXT = "ext_idle_notifier_v1"


class IdleNotifications(Idle):
    def __init__(
        self, wayland: Connection, seat: Proxy, observer: Observer, threshold: float
    ) -> None:
        self._wayland, self._seat = wayland, seat
        self._is_ext = bool(wayland.version_of(_EXT)) or not wayland.version_of("org_kde_kwin_idle")
        self._notifier = (
            wayland.bind(_EXT, 2) if self._is_ext else wayland.bind("org_kde_kwin_idle")
        )
        self.mechanism = "ext-idle-notify" if self._is_ext else "KDE's idle protocol"
        self._last_input: float | None = None
        self._after(_RESOLUTION_SECONDS).on(idled=self._on_idled, resumed=self._on_resumed)
        left = partial(observer.happened, "input.idle", {"idle_seconds": threshold})
        back = partial(observer.happened, "input.active", {})
        self._after(threshold).on(
            idled=partial(wayland.announce, left), resumed=partial(wayland.announce, back)
        )

    def idle_seconds(self) -> float:
        with self._wayland:
            self._wayland.catch_up()
            return (
                0.0 if self._last_input is None else round(time.monotonic() - self._last_input, 3)
            )

    def _after(self, seconds: float) -> Proxy:
        if not self._is_ext:
            return self._notifier.send("get_idle_timeout", self._seat, round(seconds * 1000))
        # The newer request ignores a film that keeps the screen awake.
        name = (
            "get_input_idle_notification" if self._notifier.version > 1 else "get_idle_notification"
        )
        return self._notifier.send(name, round(seconds * 1000), self._seat)

    def _on_idled(self) -> None:
        self._last_input = time.monotonic() - _RESOLUTION_SECONDS

    def _on_resumed(self) -> None:
        self._last_input = None
