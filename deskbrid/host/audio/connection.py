"""A connection to a sound server. A packet is a header, then values that each start with a tag."""

import contextlib
import select
import socket
import struct
from collections.abc import Iterator, Mapping
from typing import Any

from deskbrid import waiting
from deskbrid.host.audio import locating
from deskbrid.protocol.errors import BackendError, NotFound, PermissionDenied, timed_out

#: A list has a volume for each channel.
Value = bool | int | str | bytes | list[int] | None

_ERROR, _AUTH, _SET_CLIENT_NAME = 0, 8, 9
# The oldest that servers take. Later ones only add to each device what we would have to skip.
_VERSION = 8
_ACCESS_DENIED, _NO_SUCH_ENTITY = 1, 5
# The length and the channel; then an offset and flags, which only sound has.
_HEADER, _CONTROL_CHANNEL = struct.Struct(">Ii12x"), -1
_CONSTANTS = {b"N": None, b"0": False, b"1": True}
# A 32-bit number, microseconds and a sample format.
_SIZES = {b"L": 4, b"U": 8, b"a": 6}


class Connection:
    """For one thread at a time."""

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._socket = _dial(locating.addresses(environment))
        try:
            self.ask(_AUTH, _VERSION, locating.cookie(environment))
            self.ask(_SET_CLIENT_NAME, "Deskbrid")
        except BaseException:
            self.close()
            raise

    def is_open(self) -> bool:
        """The server never speaks first, so anything to read is its hanging up."""
        if self._socket.fileno() < 0:
            return False
        poller = select.poll()
        poller.register(self._socket, select.POLLIN)
        return not poller.poll(0)

    def close(self) -> None:
        self._socket.close()

    def ask(self, command: int, *arguments: Value) -> list[Any]:
        # The 0 is a serial, which is of no use with one question at a time.
        packet = b"".join(map(_encoded, (command, 0, *arguments)))
        try:
            self._socket.settimeout(_patience())
            self._socket.sendall(_HEADER.pack(len(packet), _CONTROL_CHANNEL) + packet)
            size, _ = _HEADER.unpack(self._receive(_HEADER.size))
            kind, _, *values = _decoded(self._receive(size))
        except (OSError, ValueError, LookupError, struct.error) as error:
            # A late answer would pass for that to the next question.
            self.close()
            if isinstance(error, TimeoutError):
                raise stalled() from None
            raise BackendError("The sound server hung up or made no sense. Try again.") from None
        if kind != _ERROR:
            return values
        if values == [_NO_SUCH_ENTITY]:
            raise NotFound("There is no such audio device now. Plug one in.")
        if values == [_ACCESS_DENIED]:
            raise PermissionDenied(
                "The sound server denies this user access. Set PULSE_COOKIE to its cookie's path."
            )
        raise BackendError(f"The sound server refused, with error {values[0]!r}. See its log.")

    def _receive(self, size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            if not (part := self._socket.recv(min(size - len(data), 1 << 16))):
                raise ConnectionResetError
            data += part
        return bytes(data)


def stalled() -> BackendError:
    return timed_out("The sound server did not answer in time. Restart it.")


def _patience() -> float:
    """Enough for a last look at the request's deadline."""
    return waiting.remaining(waiting.deadline(at_least=0.1))


def _dial(addresses: list[locating.Address]) -> socket.socket:
    for address in addresses:
        with contextlib.suppress(OSError, ValueError), contextlib.ExitStack() as on_failure:
            if isinstance(address, tuple):
                return socket.create_connection(address, _patience())
            made = on_failure.enter_context(socket.socket(socket.AF_UNIX))
            made.settimeout(_patience())
            made.connect(address)
            # The kernel then names our user with each packet, which stands in for the cookie.
            made.setsockopt(socket.SOL_SOCKET, socket.SO_PASSCRED, True)
            on_failure.pop_all()
            return made
    raise locating.no_server()


def _encoded(value: Value) -> bytes:
    match value:
        case None:
            return b"N"
        case bool():
            return b"%d" % value
        case int():
            return b"L" + value.to_bytes(4)
        case str():
            return b"t%b\0" % value.encode()
        case bytes():
            return b"x" + len(value).to_bytes(4) + value
        case list():
            return struct.pack(f">cB{len(value)}I", b"v", len(value), *value)


def _decoded(packet: bytes) -> Iterator[Value]:
    end = 0
    while tag := packet[end : end + 1]:
        start = end = end + 1
        if tag == b"t":
            end = packet.index(0, start) + 1
            yield packet[start : end - 1].decode(errors="replace")
        elif tag in _CONSTANTS:
            yield _CONSTANTS[tag]
        elif tag == b"m":  # Where each channel is.
            end += 1 + packet[start]
            yield packet[start + 1 : end]
        elif tag == b"v":
            end += 1 + 4 * packet[start]
            yield list(struct.unpack_from(f">{packet[start]}I", packet, start + 1))
        else:
            end += _SIZES[tag]
            yield int.from_bytes(packet[start:end])
