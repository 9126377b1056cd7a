"""Where a picture has text: strips that each hold one line. Importing this loads Pillow."""

import bisect
import itertools
import re
from collections.abc import Callable
from dataclasses import replace
from operator import attrgetter

from PIL import Image

from deskbrid import waiting
from deskbrid.vision.edges import Area, Rule, find_blobs

# In heights of a line.
_LETTER_GAP, _WORD_GAP = 0.35, 1.3
# In pixels.
_TALLEST_LINE = 140
_SMALLEST_LETTER = 5
_SMALLEST_ICON = 12
_SHORTEST_BAR = 16
_BODY_TEXT = 24
_CELL = 32


def find_strips(image: Image.Image, scale: float) -> tuple[list[Area], list[Rule]]:
    blobs, rules, edges = find_blobs(image, scale)
    blobs = _without_rings([blob for blob in blobs if blob.height <= _TALLEST_LINE * scale])
    words = _joined(blobs, image.height, lambda word, blob: _continues(word, blob, _LETTER_GAP))
    waiting.checkpoint()

    def continues_line(line: Area, word: Area) -> bool:
        is_apart = (_is_bar(line) and _is_bar(word)) or are_divided(line, word, rules)
        return not is_apart and _continues(line, word, _WORD_GAP)

    strips = _with_their_marks(_joined(words, image.height, continues_line), edges)
    lines = [line for strip in strips for line in _single_lines(strip, edges)]
    return _without_overlaps(lines), rules


def are_divided(first: Area, second: Area, rules: list[Rule]) -> bool:
    """Whether a rule stands between two neighbours in a row."""
    start, end = (bisect.bisect(rules, (x,)) for x in (first.right - 1, second.left + 1))
    return any(rule.top < second.top and second.bottom < rule.bottom for rule in rules[start:end])


def _joined(parts: list[Area], height: int, fits: Callable[[Area, Area], bool]) -> list[Area]:
    """From left to right, each part continues a strip that ends on its rows, or starts one."""
    strips: list[Area] = []
    latest = [-1] * height
    for part in sorted(parts, key=lambda part: part.left):
        nearby = sorted(set(latest[part.top : part.bottom]) - {-1})
        if fitting := [number for number in nearby if fits(strips[number], part)]:
            number = max(fitting, key=lambda number: _shared_rows(strips[number], part))
            strips[number].take(part)
        else:
            number = len(strips)
            strips.append(part)
        strip = strips[number]
        if strip.height >= _SMALLEST_LETTER:
            latest[strip.top : strip.bottom] = [number] * strip.height
    return strips


def _shared_rows(first: Area, second: Area) -> int:
    return min(first.bottom, second.bottom) - max(first.top, second.top)


def _continues(strip: Area, part: Area, widest_gap: float) -> bool:
    short, tall = (part, strip) if part.height <= strip.height else (strip, part)
    gap = part.left - strip.right
    if gap > widest_gap * tall.height or _shared_rows(strip, part) < short.height / 2:
        return False
    if is_square(strip) and gap + 1 >= strip.height / 4 and strip.top + 2 <= part.top:
        return False
    if part.height < _SMALLEST_LETTER:
        return gap <= 2 or (strip.height <= _BODY_TEXT and not _is_bar(strip))
    is_line = tall.width > 1.5 * tall.height
    if tall.height > 2.3 * short.height:
        is_punctuation = gap <= strip.height / 2 and part.width <= 2.5 * part.height
        return short is part and is_line and is_punctuation
    # A border or an icon stands out both above and below the letters.
    overhang = min(short.top - tall.top, tall.bottom - short.bottom)
    is_icon = tall is strip and not is_line and tall.width >= 0.6 * tall.height
    if is_icon and overhang > 0 and tall.height >= short.height + 4 and gap >= tall.height / 4:
        return False
    if _is_bar(tall) and tall.width <= 4 and overhang > 0 and gap <= short.height / 2:
        return False  # A text cursor.
    return is_line or overhang < max(3, 0.3 * short.height)


def _single_lines(strip: Area, edges: Image.Image) -> list[Area]:
    """Lines that touch, as in a terminal, still have almost empty rows between them."""
    if strip.height < 3 * _SMALLEST_LETTER or strip.width < 2 * strip.height:
        return [strip]
    part = edges.crop((strip.left, strip.top, strip.right, strip.bottom))
    rows = part.resize((1, strip.height), Image.Resampling.BOX).tobytes()
    # A long line can also have the tops of the next. In a short one those might be accents.
    body = b"\1+" if strip.width > 12 * strip.height else b"\1{4,}"
    full = bytes(count > max(rows) / 5 for count in rows)
    bodies = [found.span() for found in re.finditer(body, full)]
    cuts = [
        min(range(end, start), key=lambda y: (rows[y], abs(2 * y - end - start)))
        for (_, end), (start, _) in itertools.pairwise(bodies)
        if min(rows[end:start]) <= max(rows) / 16
    ]
    lines = []
    for top, bottom in itertools.pairwise([0, *cuts, strip.height]):
        box = part.crop((0, top, strip.width, bottom)).getbbox()
        is_scrap = cuts and full[top:bottom].count(1) < _SMALLEST_LETTER
        if box and not is_scrap:
            x, y = strip.left, strip.top + top
            lines.append(Area(x + box[0], y + box[1], x + box[2], y + box[3]))
    return lines


def _without_overlaps(strips: list[Area]) -> list[Area]:
    """No word is to be read twice, and none cut in two."""
    kept: list[Area] = []
    reaching: list[Area] = []
    for strip in sorted(strips, key=lambda strip: (strip.left, -strip.width)):
        reaching = [other for other in reaching if other.right + 2 >= strip.left]
        for other in reaching:
            short, tall = sorted((strip, other), key=lambda area: area.height)
            # Highlights that lie one above the other make a blob as high as both of their lines.
            most = 1.5 if short.width > 3 * tall.width else 2.3
            is_level = _shared_rows(short, tall) >= 0.6 * short.height
            if is_level and tall.height <= most * short.height:
                other.take(strip)
                break
        else:
            kept.append(strip)
            reaching.append(strip)
    return kept


def _without_rings(blobs: list[Area]) -> list[Area]:
    """The outline of a small button or a badge is one blob, with a word in its middle."""
    top = attrgetter("top")
    letters = sorted((blob for blob in blobs if blob.height > _SMALLEST_LETTER), key=top)

    def is_ring(ring: Area) -> bool:
        if ring.height < _SHORTEST_BAR or not 1.1 <= ring.width / ring.height <= 5:
            return False
        first, last = (bisect.bisect(letters, y, key=top) for y in (ring.top + 1, ring.bottom - 8))
        inside = [
            replace(blob)
            for blob in letters[first:last]
            if ring.left < blob.left and blob.right < ring.right and blob.bottom < ring.bottom
        ]
        if not inside:
            return False
        for blob in inside:
            (word := inside[0]).take(blob)
        across = abs(word.left + word.right - ring.left - ring.right) / ring.width
        down = abs(word.top + word.bottom - ring.top - ring.bottom) / ring.height
        # The holes of letters are off centre, or tall, or narrow.
        is_low = word.height <= min(word.width, 0.6 * ring.height)
        return is_low and across <= 0.15 and down <= 0.22 and word.width > ring.width / 4

    return [blob for blob in blobs if not is_ring(blob)]


def _is_bar(area: Area) -> bool:
    return area.height >= _SHORTEST_BAR and area.width <= area.height / 3


def is_square(area: Area) -> bool:
    """As icons and check boxes are."""
    return area.height >= _SMALLEST_ICON and 0.9 <= area.width / area.height <= 1.25


def _with_their_marks(strips: list[Area], edges: Image.Image) -> list[Area]:
    """Dots, accents, quotes and underscores go to the line that they lie by."""
    kept: list[Area] = []
    grid: dict[tuple[int, int], list[tuple[Area, Area]]] = {}
    for strip in sorted(strips, key=lambda strip: -strip.height):
        nearby = grid.get((strip.left // _CELL, strip.top // _CELL), ())
        if hosts := [(core, host) for core, host in nearby if _is_mark_of(core, strip, edges)]:
            max(hosts, key=lambda pair: _shared_rows(pair[0], strip) - _gap(pair[0], strip))[
                1
            ].take(strip)
        elif strip.height >= _SMALLEST_LETTER and strip.width > max(2, strip.height / 4):
            kept.append(strip)
            core, reach = replace(strip), strip.height
            for x in range((core.left - 2 * reach) // _CELL, (core.right + reach) // _CELL + 1):
                for y in range((core.top - reach) // _CELL, (core.bottom + reach) // _CELL + 1):
                    grid.setdefault((x, y), []).append((core, strip))
    return kept


def _gap(first: Area, second: Area) -> int:
    return max(0, first.left - second.right, second.left - first.right)


def _is_mark_of(line: Area, mark: Area, edges: Image.Image) -> bool:
    is_small = mark.height <= 0.45 * line.height and mark.width <= line.height
    is_word = mark.height >= _SMALLEST_LETTER and (
        mark.width > 1.5 * mark.height or mark.height < line.height / 8
    )
    reach = 0 if is_square(line) or _is_bar(line) else 0.8 * line.height
    is_near = _gap(line, mark) <= reach and -_shared_rows(line, mark) <= 0.35 * line.height
    if not (is_small and is_near and is_word):
        return is_small and is_near
    # The bar of a large T is as wide as a word, but has only its ends for edges.
    box = mark.left, mark.top, mark.right, mark.bottom
    return mark.width > 2 * mark.height and edges.crop(box).histogram()[255] <= 4 * mark.height
