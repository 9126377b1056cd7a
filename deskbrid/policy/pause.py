"""The emergency stop."""

import contextlib
import os

from deskbrid.control.events import EventHub
from deskbrid.protocol.errors import PermissionDenied
from deskbrid.services import Service


class Pause(Service):
    def __init__(self, hub: EventHub, marker: str) -> None:
        """The marker is a folder that keeps a pause on if the daemon restarts."""
        self._hub, self._marker = hub, marker
        self.is_on = os.path.isdir(marker) and os.lstat(marker).st_uid == os.getuid()
        #: How often it was switched on. What began before a pause stays stopped after the resume.
        self.count = 0

    def describe(self) -> str:
        if self.is_on:
            raise refusal()
        return "not paused"

    def switch(self, is_on: bool) -> None:
        with self._hub.lock:
            if is_on != self.is_on:
                self.is_on = is_on
                self.count += is_on
                self._hub.publish("control.paused" if is_on else "control.resumed", {})
                with contextlib.suppress(OSError):
                    (os.mkdir if is_on else os.rmdir)(self._marker)


def refusal() -> PermissionDenied:
    return PermissionDenied(
        "Deskbrid is paused, and changes nothing. The user can run: deskbrid control resume",
        paused=True,
    )
