"""One connection to the daemon, under both the command line and the Python client."""

import json
import os
import socket
import sys

from deskbrid import locations
from deskbrid.protocol.errors import BY_CODE, DaemonUnreachable, PermissionDenied

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def peer_is_trusted(connection: socket.socket) -> bool:
    """Whether the other end runs as this user, or as root, who could become this user anyway."""
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    return int.from_bytes(credentials[4:8], sys.byteorder) in (0, os.getuid())


class Link:
    def __init__(self, socket_path: str | None = None) -> None:
        self.path = locations.socket_path(socket_path)
        self.socket = socket.socket(socket.AF_UNIX)
        self._unread = bytearray()
        try:
            self.socket.connect(self.path)
        except OSError as error:
            self.close()
            raise DaemonUnreachable(
                f"No daemon answers on {self.path} ({error.strerror or error}). "
                "Start one with: deskbrid daemon"
            ) from None
        if os.getuid() != 0 and not peer_is_trusted(self.socket):
            self.close()
            raise PermissionDenied(f"The daemon on {self.path} belongs to another user.")

    def send(self, request: object) -> None:
        # A lone surrogate travels as a JSON escape, for the daemon to refuse by name.
        line = json.dumps(request, ensure_ascii=False) + "\n"
        self.send_line(line.encode("utf-8", "backslashreplace"))

    def send_line(self, line: bytes) -> None:
        try:
            self.socket.sendall(line)
        except ConnectionError:
            return  # The daemon may have said why; `receive` reports it either way.
        except OSError:
            raise self._lost() from None

    def receive(self) -> "dict[str, Any]":
        """The next reply or event. Blocks for as long as the socket's timeout allows."""
        searched = 0
        while (end := self._unread.find(b"\n", searched)) < 0:
            searched = len(self._unread)
            try:
                received = self.socket.recv(1 << 16)
            except (TimeoutError, BlockingIOError):
                raise TimeoutError("Nothing came from the daemon in time.") from None
            except OSError:
                raise self._lost() from None
            if not received:
                raise self._lost()
            self._unread += received
        message: dict[str, Any] = json.loads(self._unread[:end].decode())
        del self._unread[: end + 1]
        return message

    def _lost(self) -> DaemonUnreachable:
        return DaemonUnreachable(f"The connection to the daemon on {self.path} is closed.")

    def close(self) -> None:
        try:  # noqa: SIM105 - contextlib would slow every command down
            self.socket.shutdown(socket.SHUT_RDWR)  # Wakes a thread that is in `receive`.
        except OSError:
            pass
        self.socket.close()


def data_of(reply: "dict[str, Any]") -> "Any":
    """A reply's data; or its error, raised."""
    if reply["status"] == "ok":
        return reply["data"]
    error = reply["error"]
    raise BY_CODE[error["code"]](error["message"], **error.get("details", {}))
