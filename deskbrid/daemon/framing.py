"""Cutting a client's bytes into requests."""

import codecs
import select
import socket

from deskbrid.protocol import limits
from deskbrid.protocol.codec import Unread
from deskbrid.protocol.errors import InvalidParams

_NEXT_LINE_MS = 500
_BRACE, _LONE_BRACE = ord("{"), len(b"{    \r\n")
_LONGEST = limits.REQUEST_BYTES + len(b"\n")


class Requests:
    """One request a line. An indented object, as jq and documents print it, also counts as one."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection = connection
        self._unread = Unread()
        self._arrival = select.poll()
        self._arrival.register(connection, select.POLLIN)
        self._is_within_a_line = False

    def next(self) -> bytearray | None:
        """None at the end of input. One that is too long raises, and the next is read as usual."""
        while self._is_within_a_line:
            self._line()
        while request := self._line():
            if request[0] != _BRACE or len(request) <= _LONE_BRACE:
                request = self._tidied(request)
            if len(request) > _LONGEST or self._is_within_a_line:
                raise InvalidParams(
                    f"The request is longer than the limit of {limits.REQUEST_BYTES >> 20} MiB.",
                    limit="request_bytes",
                    value=limits.REQUEST_BYTES,
                )
            if request:
                for ending in b"\n\r":
                    if request[-1] == ending:
                        del request[-1]
                return request
        return None

    def _tidied(self, line: bytearray) -> bytearray:
        """This copies it, which a line that needs nothing is spared."""
        line = line.removeprefix(codecs.BOM_UTF8).lstrip()
        if line.rstrip() == b"{":
            self._add_members(line)
        return line

    def _line(self, longest: int = _LONGEST) -> bytearray:
        """Or what has come of it, at the end of input or once it is too long."""
        unread, self._is_within_a_line = self._unread, False
        line = unread.line() if unread.data else None
        while not line:
            self._is_within_a_line = len(unread.data) > longest
            if self._is_within_a_line or not (received := self._connection.recv(1 << 16)):
                return unread.rest()
            line = unread.line(received)
        return line

    def _add_members(self, request: bytearray) -> None:
        """A lone brace that nothing continues is a bad line, and gets its answer soon."""
        while len(request) <= _LONGEST and (
            self._unread.data or (self._arrival.poll(_NEXT_LINE_MS) and self._receive())
        ):
            if (first := self._unread.data[:1]) not in b' \t"}':
                break
            request += self._line(_LONGEST - len(request))
            if first == b"}":
                break

    def _receive(self) -> bool:
        received = self._connection.recv(1 << 16)
        self._unread.data += received
        return bool(received)
