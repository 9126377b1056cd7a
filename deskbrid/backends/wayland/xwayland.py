"""Xwayland, which gets keys from the compositor and its focus by another way, at its own pace."""

import contextlib

from deskbrid import waiting
from deskbrid.backends.x11.address import Address
from deskbrid.environments import about, all_pids
from deskbrid.host.libraries import require_modules
from deskbrid.protocol.errors import DeskbridError

# Little-endian, version 11, no cookie.
_GREETING = b"l\0\x0b".ljust(12, b"\0")


class Xwayland:
    """Its connections are brief, since a lasting one would keep it from ending when unused."""

    def __init__(self, display: str) -> None:
        self._display = display

    def is_running(self) -> bool:
        """Looks without connecting, which would make the compositor start it."""
        wanted = f"Xwayland\0{self._display}\0"
        return bool(self._display) and any(wanted in about(pid, "cmdline") for pid in all_pids())

    def catch_up(self, until: float) -> None:
        """Return once it has done what the compositor asked. Even a refusal shows that."""
        with (
            contextlib.suppress(OSError, DeskbridError),
            Address.parse(self._display, None).connect() as server,
        ):
            server.settimeout(waiting.remaining(until))
            server.sendall(_GREETING)
            server.recv(1)

    def focused_pid(self) -> int | None:
        """None while the keys go to no X app. Raises DeskbridError if there is no telling."""
        require_modules("Xlib")
        from deskbrid.backends.x11.connection import Connection
        from deskbrid.backends.x11.focus import KeyboardFocus
        from deskbrid.backends.x11.properties import owner_pid

        with contextlib.closing(Connection(Address.parse(self._display, None))) as x:
            focus = KeyboardFocus(x)
            return None if focus.is_nowhere() else owner_pid(x, focus.top_level()[0])
