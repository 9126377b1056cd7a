"""Many small D-Bus calls to one app at once, on a connection that one thread has to itself.

jeepney does the handshake and the arguments. The framing is done here, since its message objects
cost several times what the app takes to answer, and a tree takes thousands of calls.
"""

import functools
import select
import socket
import struct
from collections.abc import Sequence
from time import monotonic
from typing import Any

from jeepney.bus import get_bus  # type: ignore[import-untyped]
from jeepney.io.blocking import prep_socket  # type: ignore[import-untyped]
from jeepney.low_level import Endianness, parse_signature  # type: ignore[import-untyped]

from deskbrid import waiting
from deskbrid.host.bus.remote import THE_BUS

_PATH, _INTERFACE, _MEMBER, _REPLY_SERIAL, _DESTINATION, _SIGNATURE = 1, 2, 3, 5, 6, 8
_METHOD_RETURN = 2
_START = struct.Struct("<4sIII")
# With two under way, the app never stops reading because we have yet to.
_BATCH = 128
_CHECKPOINT_SECONDS = 0.25
_SHORT_BODY = 256
_MALFORMED = (struct.error, ValueError, LookupError, AssertionError, TypeError, RuntimeError)


def _soon(patience: float) -> float:
    """A deadline that leaves an app a fair chance, however little time the request has left."""
    return max(waiting.briefly(patience), monotonic() + _CHECKPOINT_SECONDS)


def _padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % 8)


def _field(code: int, kind: bytes, text: str) -> bytes:
    data = text.encode()
    size = bytes([len(data)]) if kind == b"g" else struct.pack("<I", len(data))
    return b"%c\1%b\0%b%b\0" % (code, kind, size, data)


@functools.lru_cache(256)
def _types(signature: str) -> Any:
    return parse_signature(list(f"({signature})"))


class Query:
    """A method and its arguments, ready to be sent to any object."""

    def __init__(self, interface: str, member: str, signature: str = "", *arguments: object):
        fields = [_field(_INTERFACE, b"s", interface), _field(_MEMBER, b"s", member)]
        self.body = b""
        if signature:
            fields.append(_field(_SIGNATURE, b"g", signature))
            self.body = _types(signature).serialise(arguments, 0, Endianness.little)
        self.fields = b"".join(map(_padded, fields))


def _decode(signature: bytes, body: bytes, is_little: bool) -> Any:
    if b"()" in signature:
        raise ValueError("an array of empty structures never ends")
    order = Endianness.little if is_little else Endianness.big
    values: Any = _types(signature.decode()).parse_data(body, 0, order)[0] if signature else ()
    if signature == b"v":
        return values[0][1]
    return values[0] if len(values) == 1 else values


# Roles, states and counts repeat all over a tree. Nobody alters a reply.
_decode_short = functools.lru_cache(1024)(_decode)


class Pipeline:
    """Raises TimeoutError if the app is silent, and another OSError if the connection ends."""

    def __init__(self, address: str, name: str | None, until: float) -> None:
        """`name` is the app's on a bus, or None if the address is the app's own."""
        patience = max(waiting.remaining(until), _CHECKPOINT_SECONDS)
        self._socket: socket.socket = prep_socket(get_bus(address), timeout=patience)
        self._socket.settimeout(waiting.PATIENCE)
        self._poll = select.poll()
        self._poll.register(self._socket, select.POLLIN)
        self._serial, self._unread, self._destination = 0, bytearray(), b""
        if name:
            self._destination = _padded(_field(_DESTINATION, b"s", THE_BUS.name))
            self.send([("/org/freedesktop/DBus", Query(THE_BUS.name, "Hello"))])
            self._destination = _padded(_field(_DESTINATION, b"s", name))

    def close(self) -> None:
        self._socket.close()

    def ask(self, calls: Sequence[tuple[str, Query]], patience: float) -> list[Any]:
        """Each call's result, or None for an error. `patience` is for the next reply."""
        serials = range(self._serial + 1, self._serial + 1 + len(calls))
        replies: dict[int, Any] = {}
        sent = 0
        while len(replies) < len(calls):
            # The next calls go before the app has run out of them.
            if sent < len(calls) and sent - len(replies) <= _BATCH:
                sent += len(self.send(calls[sent : sent + _BATCH]))
            else:
                self.receive(serials[:sent], replies, _soon(patience))
        return list(map(replies.__getitem__, serials))

    def send(self, calls: Sequence[tuple[str, Query]]) -> range:
        """Returns the calls' serials."""
        serials = range(self._serial + 1, self._serial + 1 + len(calls))
        self._serial += len(calls)
        parts: list[bytes] = []
        last_path, target = "", b""
        for serial, (path, query) in zip(serials, calls, strict=True):
            if path != last_path:
                last_path, target = path, _field(_PATH, b"o", path)
            fields = self._destination + query.fields + target
            start = _START.pack(b"l\1\0\1", len(query.body), serial, len(fields))
            parts += start, _padded(fields), query.body
        self._socket.sendall(b"".join(parts))
        return serials

    def receive(self, serials: range, replies: dict[int, Any], until: float) -> None:
        """Block for more data, and add those of its replies that answer these calls."""
        while not self._poll.poll(1000 * min(waiting.remaining(until), _CHECKPOINT_SECONDS)):
            if not waiting.remaining(until):
                raise TimeoutError
            waiting.checkpoint()
        if not (more := self._socket.recv(1 << 18)):
            raise ConnectionResetError
        self._unread += more
        try:
            self._take_replies(serials, replies)
        except _MALFORMED as error:
            # No bus has checked what an app sends on a socket of its own.
            raise ConnectionAbortedError from error

    def _take_replies(self, serials: range, replies: dict[int, Any]) -> None:
        data, at = self._unread, 0
        while len(data) - at >= _START.size:
            order = "<" if data[at] == ord("l") else ">"
            body_size, _, fields_size = struct.unpack_from(order + "III", data, at + 4)
            body = at + _START.size + fields_size + -fields_size % 8
            if (end := body + body_size) > len(data):
                break
            serial, signature = _read_fields(bytes(data[at + _START.size : body]), order)
            if serial in serials:
                decode = _decode_short if body_size <= _SHORT_BODY else _decode
                is_return = data[at + 1] == _METHOD_RETURN
                replies[serial] = (
                    decode(signature, bytes(data[body:end]), order == "<") if is_return else None
                )
            at = end
        del data[:at]


def _read_fields(fields: bytes, order: str) -> tuple[int, bytes]:
    """The serial that a message answers, and its signature."""
    serial, signature, at = 0, b"", 0
    while at < len(fields):
        code, kind = fields[at], fields[at + 2]
        if kind == ord("g"):
            signature = fields[at + 5 : at + 5 + fields[at + 4]]
            at += 6 + len(signature)
        else:
            (number,) = struct.unpack_from(order + "I", fields, at + 4)
            if code == _REPLY_SERIAL:
                serial = number
            at += 8 if kind == ord("u") else 9 + number
        at += -at % 8
    return serial, signature
