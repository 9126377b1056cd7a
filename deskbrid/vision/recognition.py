"""From a picture to its words. Each strip is read once. Importing this loads Pillow."""

import hashlib
import itertools
import math
import os
import threading
from collections import OrderedDict, deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

from PIL import Image

from deskbrid import waiting
from deskbrid.protocol import limits
from deskbrid.protocol.errors import InvalidParams
from deskbrid.protocol.geometry import bounds
from deskbrid.protocol.records import Rect
from deskbrid.vision import ink, labels, layout, tesseract
from deskbrid.vision.images import on_desktop
from deskbrid.vision.text import Line, Reading, Word

T = TypeVar("T")

_PROCESSES = min(4, len(os.sched_getaffinity(0)))
_ONE_LINE = 7
# Work is measured in a strip's width over its height. Starting a process costs about this much.
_START_WORK = 100
_BATCH_WORK = 1500
_KEPT_WORDS = 30_000


class Recogniser:
    def __init__(self) -> None:
        self._lock, self._preparing = threading.Lock(), threading.Lock()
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

        def placed(label: Sequence[Word]) -> list[Word]:
            return [word._replace(box=on_desktop(word.box, image.size, region)) for word in label]

        if psm is not None:
            job = self._workers.submit(
                _read_whole, ink.whole_page(image, scale), language, psm, waiting.deadline(600)
            )
            lines = _outcome(job)
            runs = (labels.split(line, bounds(w.box for w in line)["height"]) for line in lines)
            return Reading([Line(list(map(placed, row))) for row in runs])
        strips, rules = layout.find_strips(image, scale)
        if len(strips) > limits.OCR_STRIPS:
            raise InvalidParams(
                f"The picture has more than the limit of {limits.OCR_STRIPS:,} pieces that look "
                "like text. Read a part of it."
            )
        words = self._words_of([ink.cut(image, strip) for strip in strips], language)
        rows = labels.arranged(image, list(zip(strips, words, strict=True)), rules)
        return Reading([Line([placed(label.words) for label in row]) for row in rows])

    def _words_of(self, strips: list[Image.Image], language: str) -> list[list[Word]]:
        keys = [
            hashlib.sha256(f"{language} {strip.size}".encode() + strip.tobytes()).digest()
            for strip in strips
        ]
        with self._lock:
            words = {key: self._known[key] for key in keys if key in self._known}
        self._remember(words)
        new = {key: strip for key, strip in zip(keys, strips, strict=True) if key not in words}
        # Only a few batches wait at a time, so a small request is not stuck behind a large one.
        jobs: deque[Future[dict[bytes, list[Word]]]] = deque()
        try:
            for batch in _batches(new):
                if len(jobs) >= _PROCESSES:
                    words |= _outcome(jobs.popleft())
                deadline = waiting.deadline(120)
                jobs.append(self._workers.submit(self._learn, batch, language, deadline))
            for job in jobs:
                words |= _outcome(job)
        finally:
            for job in jobs:
                job.cancel()
        return [words[key] for key in keys]

    def _learn(
        self, strips: dict[bytes, Image.Image], language: str, deadline: float
    ) -> dict[bytes, list[Word]]:
        words: dict[bytes, list[Word]] = {key: [] for key in strips}
        with tesseract.started(language, _ONE_LINE, deadline) as reader:
            # Side by side, two batches would share the interpreter, and both be late.
            with self._preparing:
                pages = {key: page for key, each in strips.items() if (page := ink.line_page(each))}
            read = _recognise(reader, list(pages.values()))
        for key, lines in zip(pages, read, strict=True):
            words[key] = [word for line in lines for word in line]
        self._remember(words)
        return words

    def _remember(self, words: dict[bytes, list[Word]]) -> None:
        with self._lock:
            for key, found in words.items():
                self._kept_words += 0 if key in self._known else 1 + len(found)
                self._known.setdefault(key, found)
                self._known.move_to_end(key)
            while self._kept_words > _KEPT_WORDS:
                self._kept_words -= 1 + len(self._known.popitem(last=False)[1])


def _read_whole(page: ink.Page, language: str, psm: int, deadline: float) -> list[list[Word]]:
    with tesseract.started(language, psm, deadline) as reader:
        return _recognise(reader, [page])[0]


def _recognise(reader: tesseract.Read, pages: list[ink.Page]) -> list[list[list[Word]]]:
    """Each page's lines, with boxes in the pixels that the page was made from."""
    found = reader([page.image for page in pages])
    return [
        [[word._replace(box=page.to_source(word.box)) for word in line] for line in lines]
        for page, lines in zip(pages, found, strict=True)
    ]


def _outcome(job: "Future[T]") -> T:
    try:
        while not wait([job], timeout=0.05).done:
            waiting.checkpoint()
    finally:
        job.cancel()
    return job.result()


def _batches(strips: dict[bytes, Image.Image]) -> list[dict[bytes, Image.Image]]:
    """An equal share for each process, in parts that are soon done."""
    ends = list(itertools.accumulate(2 + strip.width // strip.height for strip in strips.values()))
    total = ends[-1] if ends else 0
    rounds = math.ceil(total / _BATCH_WORK / _PROCESSES)
    count = rounds * min(_PROCESSES, 1 + total // _START_WORK)
    batches: list[dict[bytes, Image.Image]] = [{} for _ in range(count)]
    for end, (key, strip) in zip(ends, strips.items(), strict=True):
        batches[(end - 1) * count // total][key] = strip
    return list(filter(None, batches))
