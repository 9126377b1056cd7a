"""A PNG encoder for screens. Each strip is a piece of one zlib stream that needs no other."""

import struct
import zlib
from typing import NamedTuple

from PIL import Image, ImageChops

from deskbrid.backends.ports import Frame
from deskbrid.vision import images, strips

_SAMPLE_ROWS = 3
_FILTER_UP = b"\2"
_ADLER_MODULUS = 65521
_SIGNATURE, _ZLIB_HEADER, _LAST_DEFLATE_BLOCK = b"\x89PNG\r\n\x1a\n", b"\x78\x01", b"\x03\x00"


class _Strip(NamedTuple):
    chunk: bytes
    #: Of the scanlines before compression.
    adler: int
    length: int


def encode(frame: Frame) -> bytes:
    parts = _compressor.strips_of(frame)
    header = struct.pack(">IIBBBBB", frame.width, frame.height, 8, 2, 0, 0, 0)
    return b"".join(
        (
            _SIGNATURE,
            _chunk(b"IHDR", header),
            _chunk(b"IDAT", _ZLIB_HEADER),
            *(part.chunk for part in parts),
            _chunk(b"IDAT", _LAST_DEFLATE_BLOCK + _combined_adler(parts).to_bytes(4)),
            _chunk(b"IEND", b""),
        )
    )


def _compress(strip: Frame) -> _Strip:
    image, order = images.as_it_lies(strip)
    is_smooth = _gains_from_filter(image)
    lines = _scanlines(image, order, filtered=is_smooth)
    # Text gains from a longer search and a small hash table, and a photograph from neither.
    level, memory = (1, 9) if is_smooth else (2, 6)
    # A raw stream that ends on a byte boundary can be joined to the next strip's.
    deflater = zlib.compressobj(level, wbits=-zlib.MAX_WBITS, memLevel=memory)
    deflated = deflater.compress(lines) + deflater.flush(zlib.Z_SYNC_FLUSH)
    return _Strip(_chunk(b"IDAT", deflated), zlib.adler32(lines), len(lines))


_compressor = strips.Compressor(_compress, strips.ROWS)


def _gains_from_filter(image: Image.Image) -> bool:
    """Photographs and gradients do. Text and flat colour do not, and filtering takes time."""
    top = max(0, (image.height - _SAMPLE_ROWS) // 2)
    sample = image.crop((0, top, image.width, min(image.height, top + _SAMPLE_ROWS)))
    if sample.getcolors(256):
        return False
    plain, filtered = (_scanlines(sample, "RGB", filtered=on) for on in (False, True))
    return len(zlib.compress(filtered, 1)) < len(zlib.compress(plain, 1))


def _scanlines(image: Image.Image, order: str, *, filtered: bool) -> bytearray:
    if filtered:
        image = ImageChops.subtract_modulo(
            image, image.crop((0, -1, image.width, image.height - 1))
        )
    # A stride one byte too long leaves a zero after each row: the next row's filter byte.
    stride = image.width * 3 + 1
    lines = bytearray(1) + image.tobytes("raw", order, stride)
    del lines[-1]
    if filtered:
        # The first row stays as it is, so that no strip depends on another.
        lines[stride::stride] = _FILTER_UP * (image.height - 1)
    return lines


def _combined_adler(parts: list[_Strip]) -> int:
    low, high = 1, 0
    for strip in parts:
        high = (high + (strip.adler >> 16) + strip.length * (low - 1)) % _ADLER_MODULUS
        low = (low + (strip.adler & 0xFFFF) - 1) % _ADLER_MODULUS
    return high << 16 | low


def _chunk(kind: bytes, data: bytes) -> bytes:
    return len(data).to_bytes(4) + kind + data + zlib.crc32(data, zlib.crc32(kind)).to_bytes(4)
