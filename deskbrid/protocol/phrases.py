"""Pieces of error messages."""

import json
from collections.abc import Iterable

_LONGEST_QUOTE = 80


def quote(value: object) -> str:
    """A caller's value as JSON, cut short so that a huge one cannot flood the reply."""
    if isinstance(value, list | dict):
        return "a list" if isinstance(value, list) else "an object"
    if isinstance(value, str) and len(value) > _LONGEST_QUOTE:
        value = value[:_LONGEST_QUOTE] + "..."
    return json.dumps(value, ensure_ascii=False)


def nearest(name: str, names: Iterable[str]) -> list[str]:
    import difflib

    return difflib.get_close_matches(name[:_LONGEST_QUOTE].lower(), list(names), cutoff=0.5)


def did_you_mean(close: list[str], otherwise: str) -> str:
    return f"Did you mean {' or '.join(close)}?" if close else otherwise
