"""The IPC protocol of i3, which Sway speaks too."""

import json
import re
import socket
import struct
import threading
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from deskbrid import waiting
from deskbrid.protocol.errors import BackendError, timed_out

RUN_COMMAND, GET_WORKSPACES, SUBSCRIBE = 0, 1, 2
GET_TREE, GET_VERSION, GET_BINDING_STATE, GET_INPUTS, GET_SEATS = 4, 7, 12, 100, 101

_MAGIC = b"i3-ipc"
_HEADER = struct.Struct("=6sII")
_READ_BYTES = 1 << 18


class Ipc:
    def __init__(self, path: str) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._socket: socket.socket | None = None

    def ask(self, message_type: int, payload: str = "") -> Any:
        return parse(self.ask_for_text(message_type, payload))

    def ask_for_text(self, message_type: int, payload: str = "") -> str:
        body, until = payload.encode(), waiting.deadline(at_least=0.2)
        if not self._lock.acquire(timeout=waiting.remaining(until)):
            raise stalled()
        try:
            connection = self._socket or socket.socket(socket.AF_UNIX)
            connection.settimeout(waiting.remaining(until) or 0.01)
            if not self._socket:
                self._socket = connection
                connection.connect(self._path)
            connection.sendall(_HEADER.pack(_MAGIC, len(body), message_type) + body)
            magic, length, _ = _HEADER.unpack(_receive(connection, _HEADER.size))
            if magic != _MAGIC:
                raise ConnectionError("its answer is in another protocol")
            return _receive(connection, length).decode(errors="replace")
        except OSError as error:
            self.close()  # A late reply must not pass for the next one's.
            if isinstance(error, TimeoutError):
                raise stalled() from None
            raise BackendError(f"Cannot talk to the window manager: {error}.") from None
        finally:
            self._lock.release()

    def command(self, text: str, *, after: Sequence[str] = ()) -> None:
        """Build commands from numbers and fixed words alone. Those in `after` are free to fail."""
        for outcome in self.ask(RUN_COMMAND, "; ".join((*after, text)))[len(after) :]:
            if not outcome["success"]:
                raise BackendError(f"The window manager refused: {outcome.get('error', text)}")

    def subscribe(self, *events: str) -> socket.socket:
        """Gives up the connection, on which the events will come."""
        self.ask(SUBSCRIBE, json.dumps(events))
        connection, self._socket = self._socket, None
        assert connection
        return connection

    def close(self) -> None:
        if connection := self._socket:
            self._socket = None
            connection.close()


def stalled() -> BackendError:
    return timed_out("The window manager did not answer in time. It may be stopped.")


def parse(reply: str) -> Any:
    try:
        return json.loads(reply)
    except (ValueError, RecursionError):
        raise BackendError(f"The window manager gave no proper answer: {reply[:80]!r}.") from None


def _receive(connection: socket.socket, count: int) -> bytearray:
    data = bytearray()
    while len(data) < count:
        if not (piece := connection.recv(min(count - len(data), _READ_BYTES))):
            raise ConnectionError("it has gone away")
        data += piece
    return data


def descendants(node: Any) -> Iterator[Any]:
    for child in (*node["nodes"], *node["floating_nodes"]):
        yield child
        yield from descendants(child)


class WorkspaceIds:
    """A workspace's own number; or a negative one of ours, if it has only a name."""

    def __init__(self, *, allows_leading_zeros: bool = True) -> None:
        self._unnumbered: dict[str, int] = {}
        self._number = re.compile(r"[0-9]+" if allows_leading_zeros else r"[1-9][0-9]*|0(?![0-9])")

    def of(self, name: str, all_names: Iterable[str]) -> int:
        """Of 2:web and 2:mail only the first is 2, as in the window manager's own commands."""
        number = self._number_in(name)
        alike = (other for other in all_names if self._number_in(other) == number)
        if number is not None and next(alike, name) == name:
            return number
        return self._unnumbered.setdefault(name, -1 - len(self._unnumbered))

    def _number_in(self, name: str) -> int | None:
        found = self._number.match(name)
        return int(found[0]) if found and len(found[0]) < 10 else None


def place(frame: Any) -> str:
    return (
        f"floating enable, resize set {frame['width']:d} px {frame['height']:d} px, "
        f"move absolute position {frame['x']:d} px {frame['y']:d} px"
    )


def switch_to(number: int) -> str:
    return f"workspace --no-auto-back-and-forth number {number:d}"


def move_to(number: int) -> str:
    return f"move --no-auto-back-and-forth container to workspace number {number:d}"
