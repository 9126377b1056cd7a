"""Headless GNOME Shell at 3840x2160."""

from tests.bench.gnome import rows_at_4k as rows

__all__ = ["rows"]
