"""Carries requests, replies and events over a socket.

It stands in for `Xlib.display.Display`, which waits without a deadline, fails on descriptors
above 1023, and keeps its tables for the whole process and not for one server.
"""

import itertools
import struct
import sys
from collections import deque
from typing import Any

from Xlib import error as xerror

from deskbrid.backends.channel import Channel
from deskbrid.backends.x11.address import COOKIE, AccessDenied, Address
from deskbrid.backends.x11.greeting import Setup, parse_setup
from deskbrid.backends.x11.messages import Message, encoder
from deskbrid.protocol.errors import BackendError

_ERROR, _REPLY, _GENERIC_EVENT = 0, 1, 35
_PACKET = struct.Struct("=BBHI")
_GREETING, _ANSWER = struct.Struct("=cxHHHH2x"), struct.Struct("=BB4xH")
_PACKET_BYTES = 32


class Refused(BackendError):
    """An X protocol error. Most mean that a window went away meanwhile."""


class Transport(Channel):
    def __init__(self, address: Address) -> None:
        super().__init__(address.connect(), f"The X server on {address.name}")
        self.address = address
        #: Errors in answer to requests that have no reply.
        self.refusals: deque[Refused] = deque(maxlen=1)
        self._awaited: dict[int, Message] = {}
        self._serial = 0
        try:
            self.setup = self._shake_hands()
        except BaseException:
            self.socket.close()
            raise
        self._ids = itertools.count()

    def _shake_hands(self) -> Setup:
        cookie = self.address.cookie(self.socket)
        scheme, byte_order = cookie and COOKIE, b"l" if sys.byteorder == "little" else b"B"
        self.send_encoded(
            _GREETING.pack(byte_order, 11, 0, len(scheme), len(cookie)), scheme, cookie
        )
        self._serial, until = 0, self.deadline()
        status, reason_bytes, words = _ANSWER.unpack(self._take(_ANSWER.size, until))
        body = self._take(words * 4, until)
        if status != 1:
            reason = body[:reason_bytes].decode("latin-1").strip()
            raise AccessDenied(
                f"The X server on {self.address.name} refused the connection ({reason}). "
                "Set XAUTHORITY to the file that holds its cookie."
            )
        return parse_setup(body, self.address.screen)

    def _take(self, count: int, until: float) -> bytes:
        while len(self._incoming) < count:
            self._transfer(self._time_left(until))
        taken = bytes(self._incoming[:count])
        del self._incoming[:count]
        return taken

    def new_id(self) -> int:
        return self.setup.id_base | next(self._ids) & self.setup.id_mask

    def send_encoded(self, *parts: bytes | memoryview) -> None:
        """Queue one request. Each part is padded to whole words."""
        for part in parts:
            self._outgoing += part
            self._outgoing += bytes(-len(part) % 4)
        self._serial = (self._serial + 1) & 0xFFFF

    def send(self, request: Any, /, **fields: Any) -> None:
        """Queue a request that has no reply."""
        self.send_encoded(encoder(request)(fields))

    def post(self, request: Any, /, **fields: Any) -> Message:
        """Queue a request, to `wait` for later. Several posts share one round trip."""
        self.send_encoded(encoder(request)(fields))
        self._awaited[self._serial] = reply = Message(request._reply)
        return reply

    def ask(self, request: Any, /, **fields: Any) -> Message:
        return self.wait(self.post(request, **fields))

    def wait(self, reply: Message) -> Message:
        if not reply.packet:
            until = self.deadline()
            while not (reply.packet or reply.error):
                self.exchange(self._time_left(until))
        if reply.error:
            raise reply.error
        return reply

    def _sort_incoming(self) -> None:
        incoming, start = self._incoming, 0
        while len(incoming) - start >= _PACKET_BYTES:
            kind, code, serial, words = _PACKET.unpack_from(incoming, start)
            is_long = kind == _REPLY or kind & 0x7F == _GENERIC_EVENT
            end = start + _PACKET_BYTES + (words * 4 if is_long else 0)
            if end > len(incoming):
                break
            packet, start = bytes(memoryview(incoming)[start:end]), end
            if kind == _ERROR:
                self._refuse(serial, code, packet)
            elif kind != _REPLY:
                self.events.append(packet)
            else:
                self._awaited.pop(serial).fill(packet)
        del incoming[:start]

    def _refuse(self, serial: int, code: int, packet: bytes) -> None:
        name = xerror.xerror_class[code].__name__ if code in xerror.xerror_class else code
        refusal = Refused(f"The X server refused request {packet[10]}.{packet[8]}: error {name}.")
        if reply := self._awaited.pop(serial, None):
            reply.error = refusal
        else:
            self.refusals.append(refusal)
