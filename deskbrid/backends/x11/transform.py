"""The matrix with which RandR turns a monitor's pixels into the desktop's."""

import math
from typing import Any, NamedTuple, Self

_ONE = 1 << 16
_SIGN = 1 << 31
_MOST_DECIMALS = 3


class Transform(NamedTuple):
    """Row by row, in 16.16 fixed point, unsigned as on the wire."""

    matrix11: int = _ONE
    matrix12: int = 0
    matrix13: int = 0
    matrix21: int = 0
    matrix22: int = _ONE
    matrix23: int = 0
    matrix31: int = 0
    matrix32: int = 0
    matrix33: int = _ONE

    @classmethod
    def from_reply(cls, matrix: Any) -> Self:
        return cls(*(getattr(matrix, field) for field in cls._fields))

    @classmethod
    def for_scale(cls, scale: float) -> Self:
        # Rounded down, or the server would round the monitor's size up by a pixel.
        factor = int(_ONE / scale)
        return cls(matrix11=factor, matrix22=factor)

    @property
    def scale(self) -> float:
        """The horizontal scale, with no more decimals than the matrix can tell apart."""
        length = math.hypot(_signed(self.matrix11), _signed(self.matrix21)) or _ONE
        candidates = [round(_ONE / length, places) for places in range(_MOST_DECIMALS + 1)]
        exact = (scale for scale in candidates if scale and abs(_ONE / scale - length) < 1)
        return next(exact, candidates[-1])

    def size_of(self, width: int, height: int) -> tuple[int, int]:
        """How much of the desktop a picture of this size shows."""
        a, b, c, d, e, f, g, h, i = map(_signed, self)
        xs, ys = [], []
        for x, y in ((0, 0), (width, 0), (0, height), (width, height)):
            depth = g * x + h * y + i or _ONE
            xs.append((a * x + b * y + c) / depth)
            ys.append((d * x + e * y + f) / depth)
        return math.ceil(max(xs)) - math.floor(min(xs)), math.ceil(max(ys)) - math.floor(min(ys))


IDENTITY = Transform()


def _signed(fixed: int) -> int:
    return (fixed ^ _SIGN) - _SIGN
