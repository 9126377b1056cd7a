"""Requests, replies and events, by python-xlib's layouts.

Its own coding walks a layout field by field for each message. Here the fixed part is one
`struct` call, and the library does only the lists and strings.
"""

import functools
import struct
from collections.abc import Callable
from typing import Any

from Xlib.protocol import rq


class _NoDisplay:
    """With no class for them, python-xlib leaves ids as plain numbers."""

    def get_resource_class(self, name: str, default: None = None) -> None: ...


class Message:
    """An event, or a reply that may be yet to come. Its attributes are its fields."""

    packet = b""
    error: Exception | None = None

    def __init__(self, layout: Any, packet: bytes = b"") -> None:
        self._layout = layout
        if packet:
            self.fill(packet)

    def fill(self, packet: bytes) -> None:
        self.packet = packet
        names, fixed = _plain_fields(self._layout)
        vars(self).update(zip(names, fixed.unpack_from(packet), strict=True))

    def __getattr__(self, name: str) -> Any:
        fields = self._layout.parse_binary(self.packet, _NoDisplay(), rawdict=True)[0]
        vars(self).update(fields)
        return fields[name]


@functools.cache
def _plain_fields(layout: Any) -> tuple[list[str], struct.Struct]:
    names, codes = [], "="
    for field in layout.fields:
        if isinstance(field, rq.ValueField) and field.structcode and field.structvalues == 1:
            names.append(field.name)
            codes += field.structcode
        elif field.structcode:
            codes += f"{struct.calcsize('=' + field.structcode)}x"
    return names, struct.Struct(codes)


@functools.cache
def encoder(request: Any) -> Callable[[dict[str, Any]], bytes]:
    layout = request._request
    if layout.var_fields or layout.static_values != len(layout.static_fields):
        return lambda fields: bytes(layout.to_binary(**fields))
    defaults: dict[object, object] = {}
    for field in layout.static_fields:
        if isinstance(field, rq.TotalLengthField):
            defaults[field] = field.calc_length(layout.static_size)
        elif isinstance(field, rq.ConstantField):
            defaults[field] = field.value
        else:
            defaults[field.name] = field.default
    pack = struct.Struct(layout.static_codes).pack
    return lambda fields: pack(*(defaults | fields).values())
