"""From a picture to its words. Each strip is read once. Importing this loads Pillow."""

import hashlib
import itertools
import os
import threading
from collections import OrderedDict
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait

from PIL import Image

from deskbrid import waiting
from deskbrid.protocol.geometry import bounds, edges, from_edges
from deskbrid.protocol.records import Rect
from deskbrid.vision import ink, layout, ordering, tesseract
from deskbrid.vision.images import on_desktop
from deskbrid.vision.text import Line, Reading, Word

_PROCESSES = min(4, len(os.sched_getaffinity(0)))
_ONE_LINE = 7
# A process takes as long to start as it does to read this many columns of pages.
_START_COLUMNS = 4000
_MOST_COLUMNS = 100_000
_PATIENCE = 60
_KEPT_WORDS = 20_000
_LEAST_CONFIDENCE = 30

Lines = list[list[Word]]


class Recogniser:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        #: By a digest of a strip's pixels, so only those who have the pixels get the words.
        self._known: OrderedDict[bytes, list[Word]] = OrderedDict()
        self._kept_words = 0
        self._workers = ThreadPoolExecutor(_PROCESSES, "tesseract")

    def forget(self) -> None:
        with self._lock:
            self._known, self._kept_words = OrderedDict(), 0

    def read(self, image: Image.Image, region: Rect, language: str, psm: int | None) -> Reading:
        """The image shows the region, in whose coordinates the boxes are."""
        scale = image.width / region["width"]
        if psm is None:
            rows = self._by_strips(image, scale, language)
        else:
            lines = self._recognise([ink.whole_page(image, scale)], language, psm)[0]
            rows = [list(_labels(line, bounds(w.box for w in line)["height"])) for line in lines]

        def placed(label: list[Word]) -> list[Word]:
            return [word._replace(box=on_desktop(word.box, image.size, region)) for word in label]

        return Reading([Line(list(map(placed, row))) for row in rows])

    def _by_strips(self, image: Image.Image, scale: float, language: str) -> list[Lines]:
        strips, rules = layout.find_strips(image, scale)
        boxes = [strip.with_margin(image.size) for strip in strips]
        readings = self._words_of([image.crop(box) for box in boxes], language)
        labels = []
        for strip, box, words in zip(strips, boxes, readings, strict=True):
            for label in _labels([_moved(word, box) for word in words], strip.height):
                left, _, right, _ = edges(bounds(word.box for word in label))
                place = layout.Strip(left, strip.top, right, strip.bottom, strip.shade)
                labels.append(ordering.Label(place, label))
        return [[list(label.words) for label in row] for row in ordering.in_rows(labels, rules)]

    def _words_of(self, strips: list[Image.Image], language: str) -> Lines:
        keys = [
            hashlib.sha256(f"{language} {strip.size}".encode() + strip.tobytes()).digest()
            for strip in strips
        ]
        with self._lock:
            words = {key: self._known[key] for key in keys if key in self._known}
        new = {key: strip for key, strip in zip(keys, strips, strict=True) if key not in words}
        pages = {key: page for key, strip in new.items() if (page := ink.line_page(strip))}
        words |= {key: [] for key in new}
        read = self._recognise(list(pages.values()), language, _ONE_LINE)
        for key, lines in zip(pages, read, strict=True):
            words[key] = _credible([word for line in lines for word in line])
        self._remember(words)
        return [words[key] for key in keys]

    def _remember(self, words: dict[bytes, list[Word]]) -> None:
        with self._lock:
            for key, found in words.items():
                self._kept_words += 0 if key in self._known else 1 + len(found)
                self._known.setdefault(key, found)
                self._known.move_to_end(key)
            while self._kept_words > _KEPT_WORDS:
                self._kept_words -= 1 + len(self._known.popitem(last=False)[1])

    def _recognise(self, pages: list[ink.Page], language: str, psm: int) -> list[Lines]:
        """Each page's lines, with boxes in the pixels that the page was made from."""
        batches = list(_batches(pages))
        deadline = waiting.deadline(_PATIENCE * max(1, len(batches)))
        jobs = [
            self._workers.submit(tesseract.recognise, batch, language, psm, deadline)
            for batch in batches
        ]
        try:
            found = [lines for job in jobs for lines in _outcome(job)]
        finally:
            for job in jobs:
                job.cancel()
        return [
            [[word._replace(box=page.to_source(word.box)) for word in line] for line in lines]
            for page, lines in zip(pages, found, strict=True)
        ]


def _outcome(job: "Future[list[Lines]]") -> list[Lines]:
    while not wait([job], timeout=0.05).done:
        waiting.checkpoint()
    return job.result()


def _batches(pages: list[ink.Page]) -> Iterator[list[Image.Image]]:
    """An equal share for each process, in parts that are soon done."""
    total = sum(page.image.width for page in pages)
    count = min(_PROCESSES, 1 + total // _START_COLUMNS) * (
        1 + total // _MOST_COLUMNS // _PROCESSES
    )
    ends = itertools.accumulate(page.image.width for page in pages)
    shares = [((end - 1) * count // total, page) for end, page in zip(ends, pages, strict=True)]
    for _, batch in itertools.groupby(shares, lambda share: share[0]):
        yield [page.image for _, page in batch]


def _credible(words: list[Word]) -> list[Word]:
    """Icons and photographs read as words too, but as doubtful ones."""
    return words if any(word.confidence >= _LEAST_CONFIDENCE for word in words) else []


def _labels(words: Sequence[Word], height: int) -> Iterator[list[Word]]:
    label: list[Word] = []
    for word in words:
        if label and word.box["x"] - edges(label[-1].box)[2] > height:
            yield label
            label = []
        label.append(word)
    if label:
        yield label


def _moved(word: Word, strip: layout.Box) -> Word:
    """From a strip's pixels to the picture's, and inside the strip."""
    left, top, right, bottom = edges(word.box)
    x, y, far_x, far_y = strip
    left, top = min(far_x - 1, x + max(0, left)), min(far_y - 1, y + max(0, top))
    right, bottom = max(left + 1, min(far_x, x + right)), max(top + 1, min(far_y, y + bottom))
    return word._replace(box=from_edges(left, top, right, bottom))
