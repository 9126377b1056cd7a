"""Headless KWin at 3840x2160."""

from tests.bench.kde import rows_at_4k as rows

__all__ = ["rows"]
