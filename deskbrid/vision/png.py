"""A PNG encoder for screens: strips are compressed side by side, and only when they change."""

import os
import struct
import threading
import zlib
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

from PIL import Image, ImageChops

from deskbrid import waiting
from deskbrid.backends.ports import Frame

_STRIP_ROWS = 32
_SAMPLE_ROWS = 3
_KEEP_STRIPS_SECONDS = 30
_FILTER_UP = b"\2"
_ADLER_MODULUS = 65521
_SIGNATURE, _ZLIB_HEADER, _LAST_DEFLATE_BLOCK = b"\x89PNG\r\n\x1a\n", b"\x78\x01", b"\x03\x00"


class _Strip(NamedTuple):
    pixels: bytes
    chunk: bytes
    #: Of the scanlines before compression.
    adler: int
    length: int


class PngEncoder:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._shape: tuple[object, ...] = ()
        self._strips: dict[int, _Strip] = {}
        self._unused = waiting.Lull(_KEEP_STRIPS_SECONDS, self._forget)
        self._workers = ThreadPoolExecutor(min(8, len(os.sched_getaffinity(0))), "png")

    def encode(self, frame: Frame) -> bytes:
        size = frame.stride * _STRIP_ROWS
        views = {at: frame.pixels[at : at + size] for at in range(0, len(frame.pixels), size)}
        with self._lock:
            self._unused.poke()
            if self._shape != (shape := (frame.width, frame.height, frame.stride, frame.layout)):
                self._shape, self._strips = shape, {}
            known = self._strips
            # startswith is a memcmp, where == on a memoryview goes byte by byte.
            changed = [
                at for at in views if not (at in known and known[at].pixels.startswith(views[at]))
            ]
            run = self._workers.map if len(changed) > 1 else map
            known.update(
                zip(changed, run(lambda at: _compress(frame, views[at]), changed), strict=True)
            )
            strips = [known[at] for at in views]
        header = struct.pack(">IIBBBBB", frame.width, frame.height, 8, 2, 0, 0, 0)
        return b"".join(
            (
                _SIGNATURE,
                _chunk(b"IHDR", header),
                _chunk(b"IDAT", _ZLIB_HEADER),
                *(strip.chunk for strip in strips),
                _chunk(b"IDAT", _LAST_DEFLATE_BLOCK + _combined_adler(strips).to_bytes(4)),
                _chunk(b"IEND", b""),
            )
        )

    def _forget(self) -> None:
        with self._lock:
            self._strips = {}


def _compress(frame: Frame, view: memoryview) -> _Strip:
    pixels = bytes(view)
    size = frame.width, len(pixels) // frame.stride
    image = Image.frombytes("RGB", size, pixels, "raw", frame.layout, frame.stride)
    is_smooth = _gains_from_filter(image)
    lines = _scanlines(image, filtered=is_smooth)
    # Text gains from a longer search and a small hash table, and a photograph from neither.
    level, memory = (1, 9) if is_smooth else (2, 6)
    # A raw stream that ends on a byte boundary can be joined to the next strip's.
    deflater = zlib.compressobj(level, wbits=-zlib.MAX_WBITS, memLevel=memory)
    deflated = deflater.compress(lines) + deflater.flush(zlib.Z_SYNC_FLUSH)
    return _Strip(pixels, _chunk(b"IDAT", deflated), zlib.adler32(lines), len(lines))


def _gains_from_filter(image: Image.Image) -> bool:
    """Photographs and gradients do. Text and flat colour do not, and filtering takes time."""
    top = max(0, (image.height - _SAMPLE_ROWS) // 2)
    sample = image.crop((0, top, image.width, min(image.height, top + _SAMPLE_ROWS)))
    if sample.getcolors(256):
        return False
    plain, filtered = (zlib.compress(_scanlines(sample, filtered=on), 1) for on in (False, True))
    return len(filtered) < len(plain)


def _scanlines(image: Image.Image, *, filtered: bool) -> bytearray:
    if filtered:
        image = ImageChops.subtract_modulo(
            image, image.crop((0, -1, image.width, image.height - 1))
        )
    # A stride one byte too long leaves a zero after each row: the next row's filter byte.
    stride = image.width * 3 + 1
    lines = bytearray(1) + image.tobytes("raw", "RGB", stride)
    del lines[-1]
    if filtered:
        # The first row stays as it is, so that no strip depends on another.
        lines[stride::stride] = _FILTER_UP * (image.height - 1)
    return lines


def _combined_adler(strips: list[_Strip]) -> int:
    low, high = 1, 0
    for strip in strips:
        high = (high + (strip.adler >> 16) + strip.length * (low - 1)) % _ADLER_MODULUS
        low = (low + (strip.adler & 0xFFFF) - 1) % _ADLER_MODULUS
    return high << 16 | low


def _chunk(kind: bytes, data: bytes) -> bytes:
    return len(data).to_bytes(4) + kind + data + zlib.crc32(data, zlib.crc32(kind)).to_bytes(4)
