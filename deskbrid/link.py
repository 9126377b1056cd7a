"""One connection to the daemon, under the command line, the Python client and the MCP server."""

import json
import os
import socket

from deskbrid import locations
from deskbrid.protocol import codec
from deskbrid.protocol.errors import BY_CODE, DaemonUnreachable, PermissionDenied

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

_from_json = json.JSONDecoder().raw_decode


def peer_of(connection: socket.socket) -> tuple[int, int]:
    """The pid and the uid at the other end."""
    credentials = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, 12)
    pid, uid, _ = memoryview(credentials).cast("I")
    return pid, uid


def peer_is_trusted(connection: socket.socket) -> bool:
    """Whether the other end runs as this user, or as root, who could become this user anyway."""
    return peer_of(connection)[1] in (0, os.getuid())


class Link:
    def __init__(self, socket_path: str | None = None) -> None:
        self.path = locations.socket_path(socket_path)
        self.socket = socket.socket(socket.AF_UNIX)
        self._unread = codec.Unread()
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

    def send(self, request: object) -> bool:
        return self.send_line(codec.pieces(request))

    def send_line(self, pieces: "Iterable[bytes]") -> bool:
        """False if the daemon has closed the connection. It may have said why, to `receive`."""
        try:
            for piece in pieces:
                self.socket.sendall(piece)
        except ConnectionError:
            return False
        except OSError:
            raise self._lost() from None
        return True

    def fetch(self, action: str) -> "Any":
        """The data of an action that needs no parameters."""
        self.send({"type": action})
        return data_of(self.receive())

    def receive(self) -> "dict[str, Any]":
        return parsed(self.receive_line())

    def receive_line(self) -> bytearray:
        """The next reply or event. Blocks for as long as the socket's timeout allows."""
        line = self._unread.line()
        while not line:
            line = self._unread.line(self._receive_more())
        return line

    def _receive_more(self) -> bytes:
        try:
            received = self.socket.recv(1 << 16)
        except (TimeoutError, BlockingIOError):
            raise TimeoutError("Nothing came from the daemon in time.") from None
        except OSError:
            received = b""
        if not received:
            raise self._lost()
        return received

    def _lost(self) -> DaemonUnreachable:
        return DaemonUnreachable(f"The connection to the daemon on {self.path} is closed.")

    def close(self) -> None:
        try:  # noqa: SIM105 - contextlib would slow every command down
            self.socket.shutdown(socket.SHUT_RDWR)  # Wakes a thread that is in `receive`.
        except OSError:
            pass
        self.socket.close()


def parsed(line: bytearray) -> "dict[str, Any]":
    message: dict[str, Any] = _from_json(line.decode())[0]
    return message


def data_of(reply: "dict[str, Any]") -> "Any":
    """A reply's data; or its error, raised."""
    if reply["status"] == "ok":
        return reply["data"]
    error = reply["error"]
    raise BY_CODE[error["code"]](error["message"], **error.get("details", {}))
