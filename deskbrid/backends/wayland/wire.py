"""Wayland's wire format. No I/O.

A signature has a letter for each argument: i and u are integers, f is a fixed-point number, s a
string, a an array, o an object, n a new object and h a file descriptor.
"""

import struct
from collections.abc import Callable, Sequence
from sys import byteorder
from typing import Any

HEADER = struct.Struct("=II")
#: As a message's only argument. libwayland disconnects a client whose message passes 4,096 bytes.
LONGEST_STRING = 4083
_INT, _UINT = struct.Struct("=i"), struct.Struct("=I")


def encode(object_id: int, opcode: int, signature: str, values: Sequence[Any]) -> bytes:
    """Objects are given by id. Descriptors travel beside the bytes, and are left out."""
    body = b""
    for kind, value in zip(signature, values, strict=True):
        if kind in "uon":
            body += _UINT.pack(value)
        elif kind in "if":
            body += _INT.pack(value if kind == "i" else round(value * 256))
        elif kind != "h":
            data = value.encode(errors="surrogateescape") + b"\0" if kind == "s" else value
            body += _UINT.pack(len(data)) + data + bytes(-len(data) % 4)
    return HEADER.pack(object_id, (HEADER.size + len(body)) << 16 | opcode) + body


def split(stream: bytearray) -> list[bytes]:
    """Take the whole messages off the front. Raises ValueError if the stream is not Wayland."""
    messages, start = [], 0
    while len(stream) - start >= HEADER.size:
        size = HEADER.unpack_from(stream, start)[1] >> 16
        if size < HEADER.size:
            raise ValueError("a message is shorter than its header")
        if start + size > len(stream):
            break
        messages.append(bytes(stream[start : start + size]))
        start += size
    del stream[:start]
    return messages


def address(message: bytes) -> tuple[int, int]:
    """The object and the opcode."""
    object_id, word = HEADER.unpack_from(message)
    return object_id, word & 0xFFFF


def decode(message: bytes, signature: str, next_descriptor: Callable[[], int]) -> list[Any]:
    """Raises ValueError if the message ends before its arguments do."""
    values: list[Any] = []
    position = HEADER.size
    for kind in signature:
        if kind == "h":
            values.append(next_descriptor())
            continue
        number = int.from_bytes(message[position : position + 4], byteorder, signed=kind in "if")
        position += 4
        if kind in "sa":
            data = message[position : position + number]
            position += number + -number % 4
            values.append(data if kind == "a" else data[:-1].decode(errors="replace"))
        else:
            values.append(number / 256 if kind == "f" else number)
    if position > len(message):
        raise ValueError("a message is shorter than its arguments")
    return values
