"""Xwayland, which gets keys from the compositor and its focus by another way, at its own pace."""

import contextlib
import glob
import time
from collections.abc import Iterator
from typing import TYPE_CHECKING

from deskbrid.backends.x11.address import Address
from deskbrid.host.libraries import require_modules
from deskbrid.protocol.errors import DeskbridError

if TYPE_CHECKING:
    from deskbrid.backends.x11.connection import Connection

_BLIND_SECONDS = 0.05


class Xwayland:
    """Its connections are brief, since a lasting one would keep it from ending when unused."""

    def __init__(self, display: str) -> None:
        self._display = display

    def is_running(self) -> bool:
        """Looks without connecting, which would make the compositor start it."""
        wanted = b"Xwayland\0%s\0" % self._display.encode()
        for path in glob.iglob("/proc/[0-9]*/cmdline") if self._display else ():
            with contextlib.suppress(OSError), open(path, "rb", buffering=0) as words:
                if wanted in words.read(256):
                    return True
        return False

    def catch_up(self) -> None:
        """Return once it has taken the change of focus that the compositor has asked for."""
        try:
            with self._connection() as x:
                x.sync()
        except DeskbridError:
            time.sleep(_BLIND_SECONDS)

    def focused_pid(self) -> int | None:
        """None while the keys go to no X app. Raises DeskbridError if there is no telling."""
        with self._connection() as x:
            from deskbrid.backends.x11.focus import KeyboardFocus
            from deskbrid.backends.x11.properties import owner_pid

            focus = KeyboardFocus(x)
            return None if focus.is_nowhere() else owner_pid(x, focus.top_level()[0])

    @contextlib.contextmanager
    def _connection(self) -> Iterator["Connection"]:
        require_modules("Xlib")
        from deskbrid.backends.x11.connection import Connection

        with contextlib.closing(Connection(Address.parse(self._display, None))) as x:
            yield x
