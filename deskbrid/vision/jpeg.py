"""A JPEG encoder for screens. After a restart marker, a strip depends on no other."""

import os
import struct

from deskbrid.backends.ports import Frame
from deskbrid.vision import images, strips

_QUALITY = 85
_BLOCK = 8
# Each strip sets up an encoder. The blocks of the widest must be counted in 16 bits.
_ROWS = 12 * _BLOCK
_START_OF_FRAME, _START_OF_SCAN, _RESTART_INTERVAL, _END = (
    b"\xff\xc0",
    b"\xff\xda",
    b"\xff\xdd",
    b"\xff\xd9",
)
_FIRST_RESTART = 0xD0


def encode(frame: Frame) -> bytes:
    files = _compressor.strips_of(frame)
    # Every strip has the same tables, so the first one's serve for all.
    head = bytearray(files[0][: (scan := _place_of(_START_OF_SCAN, files[0]))])
    struct.pack_into(">H", head, _place_of(_START_OF_FRAME, files[0]) + 5, frame.height)
    blocks = -(-frame.width // _BLOCK) * (_ROWS // _BLOCK)
    parts: list[bytes | bytearray | memoryview] = [
        head,
        _RESTART_INTERVAL,
        struct.pack(">HH", 4, blocks),
    ]
    data = _after(scan, files[0])
    lead = files[0][scan:data]
    for number, file in enumerate(files):
        parts += lead, memoryview(file)[data : -len(_END)]
        lead = bytes([0xFF, _FIRST_RESTART + number % 8])
    return b"".join([*parts, _END])


def _place_of(marker: bytes, file: bytes) -> int:
    at = 2
    while not file.startswith(marker, at):
        at = _after(at, file)
    return at


def _after(segment: int, file: bytes) -> int:
    return segment + 2 + int.from_bytes(file[segment + 2 : segment + 4])


def _compress(strip: Frame) -> bytes:
    # Pillow lets other threads run only while it writes to a descriptor.
    with open(os.memfd_create("deskbrid-jpeg"), "w+b", buffering=0) as file:
        # Halving the colour resolution, as JPEG does by default, smears coloured text.
        images.to_image(strip).save(file, "JPEG", quality=_QUALITY, subsampling=0)
        file.seek(0)
        return file.readall()


_compressor = strips.Compressor(_compress, _ROWS)
