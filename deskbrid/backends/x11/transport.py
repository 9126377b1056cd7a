"""Carries python-xlib's requests, replies and events over a socket.

It stands in for `Xlib.display.Display`, which waits without a deadline, fails on descriptors
above 1023, and keeps its tables for the whole process and not for one server.
"""

import itertools
import struct
import sys
from collections import deque
from dataclasses import dataclass
from typing import Any

from Xlib import error as xerror
from Xlib.protocol.display import ConnectionSetupRequest as Setup

from deskbrid.backends.channel import Channel
from deskbrid.backends.x11.address import COOKIE, AccessDenied, Address
from deskbrid.protocol.errors import BackendError, NotSupported

_ERROR, _REPLY, _GENERIC_EVENT = 0, 1, 35
_PACKET = struct.Struct("=BBHI")
_SETUP_HEADER_BYTES = 8
_PACKET_BYTES = 32


class Refused(BackendError):
    """An X protocol error. Most mean that a window went away meanwhile."""


class Pending:
    """A request that is too frequent to be worth python-xlib's encoding and parsing."""

    _data: bytes | None = None
    _error: Exception | None = None

    def _parse_response(self, reply: bytes) -> None:
        self._data = reply

    def _set_error(self, error: Exception) -> None:
        self._error = error


@dataclass(frozen=True)
class Screen:
    root: int
    depth: int
    bits_per_pixel: int
    red_mask: int
    little_endian: bool
    vendor: str
    release: int
    #: As it was when we connected.
    millimetres_per_pixel: float
    #: The most data that fits in one request.
    request_bytes: int


class Transport(Channel):
    def __init__(self, address: Address) -> None:
        super().__init__(address.connect(), f"The X server on {address.name}")
        self.address = address
        #: Errors in answer to requests that have no reply.
        self.refusals: deque[Refused] = deque(maxlen=1)
        self._awaited: dict[int, Any] = {}
        self._serial = 0
        try:
            setup = self._shake_hands()
        except BaseException:
            self.socket.close()
            raise
        self.screen = _describe_screen(setup, address.screen)
        self._id_base, self._id_mask = setup.resource_id_base, setup.resource_id_mask
        self._ids = itertools.count()

    def _shake_hands(self) -> Any:
        cookie = self.address.cookie(self.socket)
        self._outgoing += Setup._request.to_binary(
            byte_order=ord("l" if sys.byteorder == "little" else "B"),
            protocol_major=11,
            protocol_minor=0,
            auth_prot_name=cookie and COOKIE,
            auth_prot_data=cookie,
        )
        until = self.deadline()
        header, _ = Setup._reply.parse_binary(self._take(_SETUP_HEADER_BYTES, until), self)
        body = self._take(header.additional_length * 4, until)
        if header.status != 1:
            reason = body[: header.reason_length].decode("latin-1").strip()
            raise AccessDenied(
                f"The X server on {self.address.name} refused the connection ({reason}). "
                "Set XAUTHORITY to the file that holds its cookie."
            )
        return Setup._success_reply.parse_binary(body, self)[0]

    def _take(self, count: int, until: float) -> bytes:
        while len(self._incoming) < count:
            self._transfer(self._time_left(until))
        taken = bytes(self._incoming[:count])
        del self._incoming[:count]
        return taken

    def new_id(self) -> int:
        return int(self._id_base | next(self._ids) & self._id_mask)

    def send_request(self, request: Any, wants_reply: bool) -> None:
        """python-xlib's request classes call this as they are made."""
        self.send_encoded(request._binary)
        if wants_reply:
            self._awaited[self._serial] = request

    def get_resource_class(self, name: str, default: None = None) -> None:
        """python-xlib calls this as it parses. With no class, ids stay plain numbers."""

    def send_encoded(self, request: bytes) -> None:
        self._outgoing += request
        self._serial = (self._serial + 1) & 0xFFFF

    def post_encoded(self, request: bytes) -> Pending:
        self.send_encoded(request)
        self._awaited[self._serial] = pending = Pending()
        return pending

    def reply_to(self, pending: Pending) -> bytes:
        return pending._data or bytes(self.wait(pending)._data)

    def wait(self, request: Any) -> Any:
        """The request, with the fields of its reply."""
        until = self.deadline()
        while request._data is None and request._error is None:
            self.exchange(self._time_left(until))
        if request._error is not None:
            raise request._error
        return request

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
                self._awaited.pop(serial)._parse_response(packet)
        del incoming[:start]

    def _refuse(self, serial: int, code: int, packet: bytes) -> None:
        name = xerror.xerror_class[code].__name__ if code in xerror.xerror_class else code
        refusal = Refused(f"The X server refused request {packet[10]}.{packet[8]}: error {name}.")
        if request := self._awaited.pop(serial, None):
            request._set_error(refusal)
        else:
            self.refusals.append(refusal)


def _describe_screen(setup: Any, number: int) -> Screen:
    if number >= len(setup.roots):
        raise NotSupported(f"The X server has no screen {number}. Check DISPLAY.")
    screen = setup.roots[number]
    visuals = (visual for depth in screen.allowed_depths for visual in depth.visuals)
    formats = {entry.depth: entry.bits_per_pixel for entry in setup.pixmap_formats}
    return Screen(
        root=screen.root,
        depth=screen.root_depth,
        bits_per_pixel=formats[screen.root_depth],
        red_mask=next(v.red_mask for v in visuals if v.visual_id == screen.root_visual),
        little_endian=setup.image_byte_order == 0,
        vendor=setup.vendor,
        millimetres_per_pixel=screen.height_in_mms / screen.height_in_pixels,
        release=setup.release_number,
        request_bytes=setup.max_request_length * 4 - _PACKET_BYTES,
    )
