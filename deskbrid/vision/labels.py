"""From the words of strips to rows of labels. Importing this loads Pillow."""

from collections.abc import Iterator, Sequence
from statistics import median

from PIL import Image

from deskbrid.protocol.geometry import bounds, edges, from_edges
from deskbrid.vision import layout, ordering
from deskbrid.vision.edges import Area, Rule
from deskbrid.vision.ordering import Label
from deskbrid.vision.text import Word

# In heights of a line. A space is narrower, and the gap between a menu's entries is wider.
_WIDEST_SPACE = 1.15
_SURE, _LIKELY, _POSSIBLE = 88, 70, 35
# How check boxes, radio buttons, arrows and borders come out.
_ORNAMENTS = frozenset("OoQJwWvV\u00a5\u00a9\u00ae@|[]()")


def arranged(
    image: Image.Image, strips: Sequence[tuple[Area, list[Word]]], rules: list[Rule]
) -> list[list[Label]]:
    """Each strip comes with its words, whose boxes start at the corner of its margin."""
    labels = []
    for strip, words in strips:
        moved = [_moved(_undoubled(word, strip), strip) for word in words]
        for run in filter(None, map(_without_ornaments, split(moved, strip.height))):
            left, _, right, _ = edges(bounds(word.box for word in run))
            place = strip if len(words) == 1 else Area(left, strip.top, right, strip.bottom)
            behind = image.crop((left, strip.top - 1, left + 1, strip.top)).convert("L")
            if _is_credible(run, place):
                labels.append(Label(place, behind.tobytes()[0], run))
    # A button's side is a rule too, but divides no panes.
    least = 4 * median([label.place.height for label in labels] or [0])
    rows = ordering.in_rows(labels, [rule for rule in rules if rule.bottom - rule.top > least])
    return [list(_rejoined(row, rules)) for row in rows]


def split(words: Sequence[Word], height: int) -> Iterator[list[Word]]:
    run: list[Word] = []
    for word in words:
        if run and _is_wide(_gap(run[-1], word), height):
            yield run
            run = []
        run.append(word)
    if run:
        yield run


def _gap(first: Word, second: Word) -> int:
    """Whichever way the script runs."""
    return bounds([first.box, second.box])["width"] - first.box["width"] - second.box["width"]


def _is_wide(gap: int, height: int) -> bool:
    # Letters such as "a" and "n" make a line that is lower than its spaces are wide.
    return gap > max(9, _WIDEST_SPACE * height)


def _rejoined(row: list[Label], rules: list[Rule]) -> Iterator[Label]:
    """One label can lie in several strips."""
    label = row[0]
    for other in row[1:]:
        first, second = label.place, other.place
        is_wide = _is_wide(second.left - first.right, min(first.height, second.height))
        if is_wide or layout.are_divided(first, second, rules):
            yield label
            label = other
        else:
            label = other._replace(words=[*label.words, *other.words])
    yield label


def _without_ornaments(words: list[Word]) -> list[Word]:
    def is_ornament(word: Word) -> bool:
        return len(word.text) <= 2 and set(word.text) <= _ORNAMENTS and word.confidence < _LIKELY

    return [w for w in words if not (is_ornament(w) and w in (words[0], words[-1]))]


def _is_credible(words: list[Word], place: Area) -> bool:
    """Icons and photographs read as words too, but as short and doubtful ones."""
    text = "".join(word.text for word in words)
    letters = sum(map(str.isalnum, text))
    surest = max(word.confidence for word in words if not letters or _has_letters(word))
    if not letters:
        return surest >= _SURE and any(mark not in "|[]" for mark in text)
    if len(text) == 1 and text in _ORNAMENTS and place.width >= 0.9 * place.height:
        return False
    # A lone number is often doubted, and is the last thing to lose from a table.
    if text.isdecimal() and not layout.is_square(place):
        return surest >= _POSSIBLE or len(text) > 1
    if letters <= 2:
        return surest >= (_SURE if layout.is_square(place) and len(text) == 1 else _LIKELY)
    # Paths and hashes are in no dictionary, so tesseract doubts them even when it is right.
    is_plain = letters + sum(map(text.count, "/._:")) >= 0.85 * len(text)
    return surest >= _POSSIBLE or (is_plain and letters >= 6 and place.width >= 3 * place.height)


def _has_letters(word: Word) -> bool:
    return any(map(str.isalnum, word.text))


def _undoubled(word: Word, strip: Area) -> Word:
    """With nothing to tell its size by, tesseract reads a lone C as Cc, and half believes each."""
    if len(word.text) == 2 and word.text[1] == word.text[0].swapcase() != word.text[0]:
        is_one_letter = strip.width <= 1.2 * strip.height
        return (
            Word(word.text[0], word.box, min(_SURE, 2 * word.confidence)) if is_one_letter else word
        )
    return word


def _moved(word: Word, strip: Area) -> Word:
    """From a strip's pixels to the picture's, and inside the strip."""
    left, right = (strip.left - 1 + at for at in edges(word.box)[::2])
    top, bottom = (strip.top - 1 + at for at in edges(word.box)[1::2])
    left = min(strip.right - 1, max(strip.left, left))
    top = min(strip.bottom - 1, max(strip.top, top))
    right, bottom = max(left + 1, min(strip.right, right)), max(top + 1, min(strip.bottom, bottom))
    return word._replace(box=from_edges(left, top, right, bottom))
