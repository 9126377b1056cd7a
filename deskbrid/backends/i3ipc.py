"""The IPC protocol of i3."""

import json
import socket
import struct
from typing import Any

from deskbrid import waiting
from deskbrid.protocol.errors import BackendError, timed_out

RUN_COMMAND = 0
GET_WORKSPACES = 1
GET_TREE = 4

_MAGIC = b"i3-ipc"
_HEADER = struct.Struct("=6sII")


def ask(path: str, message_type: int, payload: str = "") -> Any:
    body = payload.encode()
    try:
        with socket.socket(socket.AF_UNIX) as connection, connection.makefile("rb") as replies:
            connection.settimeout(waiting.remaining(waiting.deadline(at_least=0.2)))
            connection.connect(path)
            connection.sendall(_HEADER.pack(_MAGIC, len(body), message_type) + body)
            _, length, _ = _HEADER.unpack(replies.read(_HEADER.size))
            return json.loads(replies.read(length).decode(errors="replace"))
    except TimeoutError:
        raise timed_out("The window manager did not answer in time.") from None
    except (OSError, struct.error, ValueError) as error:
        raise BackendError(f"Cannot talk to the window manager on {path}: {error}.") from None


def command(path: str, text: str) -> None:
    """`text` must be built from numbers and fixed words alone."""
    for outcome in ask(path, RUN_COMMAND, text):
        if not outcome["success"]:
            raise BackendError(f"The window manager refused: {outcome.get('error', text)}")
