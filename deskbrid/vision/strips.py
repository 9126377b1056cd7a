"""Work on a frame a strip at a time, on all cores.

A strip fits the processor's cache, where each step on a whole frame would go through fresh memory.
"""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import Generic, TypeVar

from deskbrid import waiting
from deskbrid.backends.ports import Frame

T = TypeVar("T")

ROWS = 32
_KEEP_SECONDS = 30
_workers = ThreadPoolExecutor(min(8, len(os.sched_getaffinity(0))), "strips")


def side_by_side(work: Callable[[int], T], places: Sequence[int]) -> list[T]:
    return list((_workers.map if len(places) > 1 else map)(work, places))


class Compressor(Generic[T]):
    """Compresses a strip again only when it has changed."""

    def __init__(self, compress: Callable[[Frame], T], rows: int) -> None:
        self._compress, self._rows = compress, rows
        self._lock = threading.Lock()
        self._shape: tuple[object, ...] = ()
        #: By where each starts, its pixels and what became of them.
        self._known: dict[int, tuple[bytes, T]] = {}
        self._unused = waiting.Lull(_KEEP_SECONDS, self._forget)

    def strips_of(self, frame: Frame) -> list[T]:
        size = frame.stride * self._rows
        views = {at: frame.pixels[at : at + size] for at in range(0, len(frame.pixels), size)}

        def compress(at: int) -> tuple[bytes, T]:
            pixels = bytes(views[at])
            strip = replace(frame, height=len(pixels) // frame.stride, pixels=memoryview(pixels))
            return pixels, self._compress(strip)

        with self._lock:
            self._unused.poke()
            if self._shape != (shape := (frame.width, frame.height, frame.stride, frame.layout)):
                self._shape, self._known = shape, {}
            known = self._known
            # startswith is a memcmp, where == on a memoryview goes byte by byte.
            changed = [
                at for at in views if not (at in known and known[at][0].startswith(views[at]))
            ]
            known.update(zip(changed, side_by_side(compress, changed), strict=True))
            return [known[at][1] for at in views]

    def _forget(self) -> None:
        with self._lock:
            self._known = {}
