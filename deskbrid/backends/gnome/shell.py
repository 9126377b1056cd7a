"""The Shell's process on the session bus: Mutter's interfaces, and our extension's."""

import contextlib
import json
import socket
from collections.abc import Iterator
from typing import Any

from deskbrid import waiting
from deskbrid.backends.gnome.bundle import UUID
from deskbrid.backends.ports import ScreenLock
from deskbrid.backends.sessions import FULL_DESKTOPS
from deskbrid.host.bus.connection import Call, Connection
from deskbrid.host.bus.errors import last_word, tolerating
from deskbrid.host.bus.remote import GONE, Remote, plain
from deskbrid.protocol.errors import (
    BackendError,
    DeskbridError,
    NotSupported,
    PermissionDenied,
    timed_out,
)

#: One connection has all of the Shell's and Mutter's names, and this one was checked to be its.
SHELL = FULL_DESKTOPS["gnome"].on_bus
DAEMON_NAME = "org.deskbrid"
#: The same as in service.js.
REVISION = 1
_LOG_IN = "Run deskbrid setup, then log out and in again."
# The extension itself waits for apps to take their new sizes.
_PATIENCE = 5
_ERROR, _OUT_OF_DATE = 3, 4


def object_of(bus: Connection, interface: str) -> Remote:
    """GNOME names its objects after their interfaces."""
    return Remote(bus, SHELL, "/" + interface.replace(".", "/"), interface)


def locked() -> PermissionDenied:
    return PermissionDenied("The screen is locked. Unlock it first.", locked=True)


def stalled() -> BackendError:
    return timed_out("GNOME Shell did not answer in time.")


class ScreenShield(ScreenLock):
    mechanism = "GNOME Shell"

    def __init__(self, bus: Connection) -> None:
        self.remote = object_of(bus, "org.gnome.ScreenSaver")

    def is_locked(self) -> bool:
        # Without GDM the Shell has no lock screen, and no such object.
        with tolerating(*GONE):
            return bool(self.remote.call("GetActive")[0])
        return False


class Extension:
    mechanism = "GNOME Shell extension"

    def __init__(self, bus: Connection) -> None:
        self.remote = object_of(bus, "org.deskbrid.Shell")

    def attach(self) -> socket.socket:
        """Returns the bell: readable once Describe has a new answer, closed with the extension.

        Raises NotSupported, saying what to do, if the extension is not at work.
        """
        # A second daemon joins the queue for the name, which the extension accepts too.
        self.remote.connection.bus.call("RequestName", "su", DAEMON_NAME, 0)
        try:
            with self.streaming("Attach") as (bell, call):
                revision = self.answer(call)
                if revision == REVISION:
                    return bell.dup()
        except DeskbridError as error:
            if last_word(error) not in GONE:
                raise
            raise NotSupported(self._why_missing()) from None
        raise NotSupported(f"GNOME Shell runs another version of Deskbrid's extension. {_LOG_IN}")

    def ask(self, method: str, signature: str = "", *arguments: object) -> Any:
        return self.answer(self.remote.begin(method, signature, *arguments))

    @contextlib.contextmanager
    def streaming(
        self, method: str, signature: str = "", *arguments: object
    ) -> Iterator[tuple[socket.socket, Call]]:
        """Call a method whose first argument is the other end of a socket."""
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                call = self.remote.begin(method, f"h{signature}", theirs.fileno(), *arguments)
            yield ours, call

    def answer(self, call: Call) -> Any:
        try:
            # Tidying up must work past a request's deadline too.
            return json.loads(call.result(waiting.deadline(_PATIENCE, at_least=0.2))[0])
        except PermissionDenied as error:
            raise (locked() if "locked" in error.message else error) from None

    def _why_missing(self) -> str:
        extensions = self.remote.at("/org/gnome/Shell", "org.gnome.Shell.Extensions")
        info = plain(extensions.call("GetExtensionInfo", "s", UUID)[0])
        if not extensions.get("UserExtensionsEnabled"):
            return (
                "GNOME's extensions are all turned off, and this needs Deskbrid's. "
                "Run deskbrid setup, and do as it says."
            )
        if not info:
            return f"GNOME Shell has not loaded Deskbrid's extension, which this needs. {_LOG_IN}"
        if info["state"] in (_ERROR, _OUT_OF_DATE):
            why = info.get("error", "").strip() or "it is for another version of GNOME"
            return f"GNOME Shell could not start Deskbrid's extension: {why}. {_LOG_IN}"
        return "Deskbrid's GNOME Shell extension is turned off. Run: deskbrid setup"
