"""What a server says of itself to a new connection.

python-xlib would parse every one of its hundreds of visuals, at 5 ms a connection.
"""

import io
import struct
from typing import NamedTuple

from deskbrid.protocol.errors import NotSupported

_SERVER = struct.Struct("=III4xHHBBB9x")
_FORMAT, _SCREEN = struct.Struct("=BB6x"), struct.Struct("=I18xH2xH4xI2xBB")
_DEPTH, _VISUAL = struct.Struct("=2xH4x"), struct.Struct("=I4xI12x")
_REQUEST_HEADER_BYTES = 32


class Setup(NamedTuple):
    vendor: str
    release: int
    id_base: int
    id_mask: int
    #: The most data that fits in one request.
    request_bytes: int
    little_endian: bool
    root: int
    depth: int
    bits_per_pixel: int
    red_mask: int
    millimetres_per_pixel: float


def parse_setup(data: bytes, screen: int) -> Setup:
    stream = io.BytesIO(data)

    def take(size: int) -> bytes:
        return stream.read(size + -size % 4)[:size]

    def table(row: struct.Struct, count: int) -> dict[int, int]:
        return dict(row.iter_unpack(take(count * row.size)))

    release, id_base, id_mask, vendor_bytes, request_words, screens, formats, byte_order = (
        _SERVER.unpack(take(_SERVER.size))
    )
    if screen >= screens:
        raise NotSupported(f"The X server has no screen {screen}. Check DISPLAY.")
    vendor, bits_by_depth = take(vendor_bytes).decode("latin-1"), table(_FORMAT, formats)
    red_masks: dict[int, int] = {}
    for _ in range(screen + 1):
        root, pixels, millimetres, visual, depth, depths = _SCREEN.unpack(take(_SCREEN.size))
        for _ in range(depths):
            red_masks |= table(_VISUAL, *_DEPTH.unpack(take(_DEPTH.size)))
    return Setup(
        vendor=vendor,
        release=release,
        id_base=id_base,
        id_mask=id_mask,
        request_bytes=request_words * 4 - _REQUEST_HEADER_BYTES,
        little_endian=byte_order == 0,
        root=root,
        depth=depth,
        bits_per_pixel=bits_by_depth[depth],
        red_mask=red_masks[visual],
        millimetres_per_pixel=millimetres / pixels,
    )
