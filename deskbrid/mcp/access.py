"""Who may use the HTTP endpoint: this user, with the token, from no foreign web page."""

import contextlib
import hmac
import os
import re
import secrets
import socket
import sys
import tempfile

from deskbrid import locations
from deskbrid.protocol.errors import PermissionDenied

_TOKEN = re.compile(rb"[\w.~+/=-]{32,512}")
# Any port, since ssh can forward ours from another.
LOCAL_HOST = re.compile(r"(localhost|127\.0\.0\.1|\[::1\])(:[0-9]{1,5})?", re.IGNORECASE)


class Token:
    """Made once and kept, so that a host's configuration lasts."""

    def __init__(self) -> None:
        path = self.path = os.path.join(locations.data_folder(), "mcp-token")
        try:
            if not os.path.lexists(path):
                _make_token(path)
            with open(path, "rb") as file:
                status, self._secret = os.fstat(file.fileno()), file.read(1024).strip()
        except OSError as error:
            raise PermissionDenied(f"Cannot use {path}: {error.strerror}.") from None
        remedy = "Remove it, and the daemon makes a new token."
        if status.st_uid != os.getuid() or status.st_mode & 0o077:
            raise PermissionDenied(f"{path} must be your own, with mode 0600. {remedy}")
        if not _TOKEN.fullmatch(self._secret):
            raise PermissionDenied(f"{path} must hold one word of 32 or more characters. {remedy}")

    def is_in(self, authorization: str) -> bool:
        scheme, _, given = authorization.partition(" ")
        is_same = hmac.compare_digest(given.strip().encode(), self._secret)
        return is_same and scheme.lower() == "bearer"


def _make_token(path: str) -> None:
    os.makedirs(folder := os.path.dirname(path), 0o700, exist_ok=True)
    with tempfile.NamedTemporaryFile("w", dir=folder) as draft:
        print(secrets.token_urlsafe(32), file=draft, flush=True)
        os.fsync(draft.fileno())
        with contextlib.suppress(FileExistsError):
            os.link(draft.name, path)


def is_own_connection(connection: socket.socket) -> bool:
    """Whether the other end is this user's or root's, as on the Unix socket.

    Anyone can listen on the port while the daemon is down, and be sent the token.
    """
    ends = connection.getpeername(), connection.getsockname()
    for table, prefix in (("tcp", b""), ("tcp6", bytes(10) + b"\xff\xff")):
        wanted = [_as_listed(prefix + socket.inet_aton(host), port) for host, port in ends]
        with contextlib.suppress(FileNotFoundError), open(f"/proc/net/{table}") as listed:
            for fields in map(str.split, listed):
                # A socket that has been closed has no inode, and passes for root's.
                if fields[1:3] == wanted and fields[9] != "0":
                    return int(fields[7]) in (0, os.getuid())
    return False


def _as_listed(address: bytes, port: int) -> str:
    words = (int.from_bytes(address[i : i + 4], sys.byteorder) for i in range(0, len(address), 4))
    return "".join(f"{word:08X}" for word in words) + f":{port:04X}"
