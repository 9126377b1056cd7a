"""Text that was read from a picture, and finding a phrase in it."""

import bisect
import itertools
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from deskbrid.protocol.geometry import bounds
from deskbrid.protocol.records import Rect

# In most screen fonts these are one and the same stroke.
_LOOKALIKES = {"l": "(?-i:[lLI|])", "I": "(?-i:[iIl|])"}
_IDEOGRAPH = "[\u3000-\u30ff\u3400-\u9fff\uff00-\uff60]"
_SPACE_AMONG_IDEOGRAPHS = re.compile(f"(?<={_IDEOGRAPH}) (?={_IDEOGRAPH})")
_TYPOGRAPHY = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--")
# What a label may have around it and still be that label, as in "Name:" and "Open...".
_TRIMMINGS = ".:*|[]<>()"


class Word(NamedTuple):
    text: str
    box: Rect
    #: From 0 to 100.
    confidence: float


class Line(NamedTuple):
    """A row of words. A label is a run of them with no wide gap, such as an entry of a menu."""

    labels: Sequence[Sequence[Word]]

    @property
    def words(self) -> list[Word]:
        return [word for label in self.labels for word in label]

    @property
    def text(self) -> str:
        return " ".join(_spelled(label) for label in self.labels)

    @property
    def box(self) -> Rect:
        return bounds(word.box for word in self.words)


class Reading(NamedTuple):
    """Lines in reading order. Callers must not alter it."""

    lines: Sequence[Line]

    @property
    def words(self) -> list[Word]:
        return [word for line in self.lines for word in line.words]

    @property
    def text(self) -> str:
        return "\n".join(line.text for line in self.lines)

    @property
    def confidence(self) -> float:
        """The mean over the words; 0 with none."""
        words = self.words
        return round(sum(word.confidence for word in words) / max(1, len(words)), 1)


class Match(NamedTuple):
    #: Of the words that hold the phrase; of those on its first line, if it wraps.
    box: Rect
    #: Those words, as they were read.
    text: str
    #: It is a whole label: "Save" is exact on a Save button, and partial in "Save As".
    exact: bool
    #: It starts and ends with a word: "Save" does in "Save As", and not in "Unsaved".
    whole_words: bool


class _Placed(NamedTuple):
    word: Word
    line: int
    label: Sequence[Word]


def find_text(reading: Reading, text: str) -> list[Match]:
    """Every place that shows the text, in reading order, whatever its case and spacing."""
    if not (wanted := _squeezed(text)):
        return []
    pattern = re.compile("".join(_LOOKALIKES.get(c) or re.escape(c) for c in wanted), re.I)
    placed = [
        _Placed(word, number, label)
        for number, line in enumerate(reading.lines)
        for label in line.labels
        for word in label
    ]
    spellings = [_squeezed(each.word.text) for each in placed]
    starts = [0, *itertools.accumulate(map(len, spellings))]
    stream, matches, position = "".join(spellings), [], 0
    while found := pattern.search(stream, position):
        first = bisect.bisect_right(starts, found.start()) - 1
        end = bisect.bisect_left(starts, found.end())
        before, after = stream[starts[first] : found.start()], stream[found.end() : starts[end]]
        match = _match(placed[first:end], before, after, has_spaces=len(text.split()) > 1)
        matches += [match] if match else []
        position = found.end() if match else found.start() + 1
    return matches


def _match(span: list[_Placed], before: str, after: str, *, has_spaces: bool) -> Match | None:
    """`before` and `after` are what the first and last words hold besides the phrase."""
    first, last = span[0], span[-1]
    whole_words = not (before[-1:].isalnum() or after[:1].isalnum())
    is_one_label = first.label is last.label
    # Without its spaces "the menu" holds "theme". Chinese and Japanese have no spaces to go by.
    is_accident = not (whole_words and is_one_label) and (before + after).isascii()
    if len(span) > 1 and not has_spaces and is_accident and first.word.text.isascii():
        return None
    words = [each.word for each in span]
    # An icon beside a label can come out as a symbol.
    others = (word.text for word in first.label if word not in words)
    is_alone = not any(map(str.isalnum, "".join(others)))
    return Match(
        bounds(each.word.box for each in span if each.line == first.line),
        _spelled(words),
        exact=is_one_label and is_alone and not (before + after).strip(_TRIMMINGS),
        whole_words=whole_words,
    )


def _spelled(words: Sequence[Word]) -> str:
    return _SPACE_AMONG_IDEOGRAPHS.sub("", " ".join(word.text for word in words))


def _squeezed(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).translate(_TYPOGRAPHY).split())
