"""Where an X server is, and the cookie that it wants."""

import os
import re
import socket
from dataclasses import dataclass

from deskbrid import waiting
from deskbrid.protocol.errors import NotSupported

COOKIE = b"MIT-MAGIC-COOKIE-1"
FAMILY_LOCAL, FAMILY_WILD = 256, 65535

_DISPLAY = re.compile(r"(?:(?:tcp|unix)/)?(?P<host>.*):(?P<number>\d{1,5})(?:\.(?P<screen>\d+))?")
_FIRST_PORT = 6000


class AccessDenied(NotSupported):
    """The server is there, and did not accept our cookie."""


@dataclass(frozen=True)
class Address:
    host: str
    number: int
    screen: int
    authority: str

    @classmethod
    def parse(cls, display: str, authority: str | None) -> "Address":
        if not (parts := _DISPLAY.fullmatch(display)):
            raise NotSupported(f"DISPLAY={display} is not the name of an X display.")
        host = "" if parts["host"] == "unix" else parts["host"]
        authority = authority or os.path.expanduser("~/.Xauthority")
        return cls(host, int(parts["number"]), int(parts["screen"] or 0), authority)

    @property
    def name(self) -> str:
        return f"{self.host}:{self.number}" + (f".{self.screen}" if self.screen else "")

    def connect(self) -> socket.socket:
        try:
            return self._connect_tcp() if self.host else self._connect_unix()
        except (OSError, OverflowError) as error:
            raise NotSupported(f"No X server answers on {self.name} ({error}).") from None

    def _connect_tcp(self) -> socket.socket:
        server = socket.create_connection((self.host, _FIRST_PORT + self.number), waiting.PATIENCE)
        server.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        return server

    def _connect_unix(self) -> socket.socket:
        path = f"/tmp/.X11-unix/X{self.number}"
        server = socket.socket(socket.AF_UNIX)
        server.settimeout(waiting.PATIENCE)
        # The abstract socket is the only one that a service with a private /tmp can reach.
        if server.connect_ex(path) and (failure := server.connect_ex("\0" + path)):
            server.close()
            raise OSError(os.strerror(failure))
        return server

    def cookie(self, server: socket.socket) -> bytes:
        """python-xlib's own lookup misses the wildcard entries that containers use."""
        from Xlib.error import XauthError
        from Xlib.xauth import Xauthority

        try:
            # It prints a warning for an empty file.
            entries = Xauthority(self.authority).entries if os.path.getsize(self.authority) else []
        except (OSError, XauthError):
            return b""
        wanted = FAMILY_LOCAL, socket.gethostname().encode()
        if self.host and not (peer := server.getpeername()[0]).startswith(("127.", "::1")):
            family = 0 if server.family == socket.AF_INET else 6
            wanted = family, socket.inet_pton(server.family, peer)
        for family, host, number, scheme, cookie in entries:
            matches = family == FAMILY_WILD or (family, host) == wanted
            if matches and scheme == COOKIE and number in (b"", b"%d" % self.number):
                return bytes(cookie)
        return b""
