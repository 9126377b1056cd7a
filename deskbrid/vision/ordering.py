"""Reading order: pane by pane, and within a pane or a table row by row."""

import itertools
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from deskbrid.vision.edges import Area, Rule
from deskbrid.vision.text import Word

_PROSE_WORDS = 5
_DEEPEST = 40


class Label(NamedTuple):
    place: Area
    #: The brightness behind it.
    shade: int
    words: Sequence[Word]


def in_rows(labels: list[Label], rules: Sequence[Rule], depth: int = 0) -> list[list[Label]]:
    rows = _rows(labels)
    if len(rows) < 2 or depth > _DEEPEST:
        return rows
    left, right = min(a.place.left for a in labels), max(a.place.right for a in labels)
    top, bottom = min(a.place.top for a in labels), max(a.place.bottom for a in labels)
    rules = [
        Rule(rule.x, max(top, rule.top), min(bottom, rule.bottom))
        for rule in rules
        if left < rule.x < right and rule.top < bottom and top < rule.bottom
    ]
    dividers = sorted(rules, key=lambda rule: rule.top - rule.bottom)[:_DEEPEST]
    dividers += [Rule(x, top, bottom) for x in _gutters(labels)]
    panes = (_panes(labels, divider, rules) for divider in dividers)
    parts = next(filter(None, panes), None) or _paragraphs(rows)
    if not parts:
        return rows
    return [row for part in parts for row in in_rows(part, rules, depth + 1)]


def _middle(label: Label) -> float:
    return (label.place.top + label.place.bottom) / 2


def _rows(labels: list[Label]) -> list[list[Label]]:
    rows: list[list[Label]] = []
    for label in sorted(labels, key=_middle):
        first = rows[-1][0] if rows else None
        if first and (_middle(label) < first.place.bottom and label.place.top < _middle(first)):
            rows[-1].append(label)
        else:
            rows.append([label])
    return [sorted(row, key=lambda label: label.place.left) for row in rows]


def _gutters(labels: list[Label]) -> list[int]:
    """The middles of the empty columns, widest first."""
    places = sorted((label.place for label in labels), key=lambda place: place.left)
    reaches = itertools.accumulate((place.right for place in places), max)
    gaps = [(place.left - reach, reach) for reach, place in zip(reaches, places[1:], strict=False)]
    return [reach + width // 2 for width, reach in sorted(gaps, reverse=True) if width > 0]


def _panes(labels: list[Label], divider: Rule, rules: Sequence[Rule]) -> list[list[Label]] | None:
    """What lies above, left of, right of and below a divider, unless rows run across it."""
    above = [label for label in labels if _middle(label) < divider.top]
    below = [label for label in labels if _middle(label) > divider.bottom]
    beside = [label for label in labels if divider.top <= _middle(label) <= divider.bottom]
    left = [label for label in beside if label.place.left < divider.x]
    right = [label for label in beside if label.place.left >= divider.x]
    if not (left and right):
        return None
    pairs = [
        pair
        for row in _rows(beside)
        for pair in itertools.pairwise(row)
        if pair[0].place.left < divider.x <= pair[1].place.left
    ]
    start, end = max(a.place.right for a in left), min(a.place.left for a in right)
    edges = {rule.x for rule in rules if start <= rule.x <= end}
    # A grid's line has two edges, and the frames of two windows have more.
    if len(edges) <= 2 and _is_table(pairs, min(len(_rows(left)), len(_rows(right))), bool(edges)):
        return None
    return [above, left, right, below]


def _is_table(pairs: list[tuple[Label, Label]], rows: int, is_ruled: bool) -> bool:
    level = [(a, b) for a, b in pairs if abs(_middle(a) - _middle(b)) <= a.place.height / 3]
    if len(level) < (0.8 if is_ruled else 0.6) * rows:
        return False
    if is_ruled and median(abs(a.shade - b.shade) for a, b in level) > 24:
        return False
    return median(min(len(a.words), len(b.words)) for a, b in level) < _PROSE_WORDS


def _paragraphs(rows: list[list[Label]]) -> list[list[Label]] | None:
    """The two sides of the widest gap between rows, if it stands out. Either may have columns."""
    gaps = [
        min(label.place.top for label in lower) - max(label.place.bottom for label in upper)
        for upper, lower in itertools.pairwise(rows)
    ]
    if max(gaps) <= 1.5 * max(4, median(gaps)):
        return None
    cut = gaps.index(max(gaps)) + 1
    return [[label for row in part for label in row] for part in (rows[:cut], rows[cut:])]
