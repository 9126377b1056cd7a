"""screenshot.ocr on image files, which needs no desktop."""

import os
import random
import shlex
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image, ImageDraw

from deskbrid import BackendError, InvalidParams, NotSupported
from tests.rigs.daemon import Daemon
from tests.rigs.sandbox import DESKBRID, Sandbox
from tests.rigs.screens import DEJAVU, Screen, font, missed

SANS, BOLD, SERIF, MONO = DEJAVU
# It notes each call, with the size and the folder of what it is given, and how many run at once.
_SPY = """#!/bin/sh
cd {folder}
[ "$1" = --list-langs ] && exec /usr/bin/tesseract "$@"
[ -e broken ] && echo "No model" >&2 && exit 1
[ -e hung ] && exec sleep 30
mkdir running/$$
[ "$1" = stdin ] && place=pipe || place=$(stat -c %a "$(dirname "$1")" "$(dirname "$2")" | uniq)
/usr/bin/tesseract "$@" 2>$$.log
echo "$place $OMP_THREAD_LIMIT $(ls running | wc -l) $(grep -c ^Page $$.log)" >> calls
rmdir running/$$
"""


class Reader:
    def __init__(self, sandbox, python):
        self.folder, self.sandbox = sandbox.folder / "spy", sandbox
        (self.folder / "running").mkdir(parents=True)
        (self.folder / "calls").touch()
        (self.folder / "tesseract").write_text(_SPY.format(folder=shlex.quote(str(self.folder))))
        (self.folder / "tesseract").chmod(0o755)
        env = {"DESKBRID_DESKTOP": "none", "PATH": f"{self.folder}:/usr/bin:/bin"}
        self.daemon = sandbox.enter_context(Daemon(sandbox, env=env, command=[python, DESKBRID[1]]))

    def __call__(self, image, suffix="png", **options):
        image.save(path := self.sandbox.home / f"{os.urandom(4).hex()}.{suffix}")
        with self.daemon.client() as client:
            return client.screenshot_ocr(path=path, **options)

    def calls(self):
        """Since the last time."""
        lines = (self.folder / "calls").read_text().splitlines()
        (self.folder / "calls").write_text("")
        return [line.split() for line in lines]


@pytest.fixture(scope="module")
def read():
    """Debian's Python has no pytesseract."""
    with Sandbox() as sandbox:
        yield Reader(sandbox, DESKBRID[0])


@pytest.fixture(params=["program", "pytesseract"])
def route(request, sandbox):
    reader = Reader(sandbox, DESKBRID[0] if request.param == "program" else sys.executable)
    reader.place = "pipe" if request.param == "program" else "700"
    return reader


def page(*lines, size=14, face=SANS, ink="black", paper="white", mode="RGB", spacing=1.5):
    typeface = font(face, size)
    width = max(typeface.getlength(line) for line in lines)
    image = Image.new(mode, (int(width) + 20, int(len(lines) * size * spacing) + 20), paper)
    for number, line in enumerate(lines):
        ImageDraw.Draw(image).text((10, 10 + int(number * size * spacing)), line, ink, typeface)
    return image


def test_mixed_themes_by_either_route_and_nothing_left_for_others(route):
    screen = Screen(11, (700, 520))
    result = route(screen.image)
    assert len(missed(screen.words, result["words"])) <= 0.03 * len(screen.words)
    assert len(result["words"]) <= 1.03 * len(screen.words)
    assert result["text"].split() == [word["text"] for word in result["words"]]
    assert result["confidence"] > 80
    assert {(place, threads) for place, threads, *_ in route.calls()} == {(route.place, "1")}
    assert [path for path in route.sandbox.runtime.iterdir() if path.is_dir()] == []


def test_a_broken_or_hung_tesseract_is_named_and_not_remembered(route):
    for fault, message, patience in (("broken", "No model", None), ("hung", "time", 1000)):
        (route.folder / fault).touch()
        with pytest.raises(BackendError, match=message):
            route(page("Try again"), timeout_ms=patience)
        (route.folder / fault).unlink()
    assert route(page("Try again"))["text"] == "Try again"


def test_only_lines_that_changed_are_read_again(read):
    lines = [f"Message number {number} has arrived" for number in range(101, 107)]
    read(page(*lines))
    read.calls()
    scrolled = lines[:0:-1]
    assert read(page(*scrolled))["text"].splitlines() == scrolled
    assert read.calls() == []
    lines[1], lines[4] = "Message number 702 has arrived", "Nothing else"
    assert read(page(*lines))["text"].splitlines() == lines
    assert sum(int(pages) for *_, pages in read.calls()) == 2


def test_many_clients_share_a_few_processes(read):
    texts = [f"Client {number} is waiting" for number in range(20, 28)]
    with ThreadPoolExecutor(len(texts)) as clients:
        assert list(clients.map(lambda text: read(page(text))["text"], texts)) == texts
    assert max(int(at_once) for _, _, at_once, _ in read.calls()) <= min(4, os.cpu_count())


def test_panes_are_read_in_turn_and_tables_by_rows(read):
    side, rows = ["Inbox", "Drafts", "Trash", "Archive"], [("Apples", "12"), ("Pears", "340")]
    image = Image.new("RGB", (520, 260), "white")
    image.paste("#202830", (0, 30, 140, 260))
    image.paste(page("Mail for the whole of this week and the next"), (60, -4))
    image.paste(page(*side, ink="#ddd", paper="#202830"), (0, 40))
    image.paste(page("Dear Robin,", "here is the order."), (150, 40))
    for x, column in zip((150, 400), zip(*rows, strict=True), strict=True):
        image.paste(page(*column), (x, 130))
    assert read(image)["text"].splitlines()[1:] == [
        *side,
        *("Dear Robin,", "here is the order.", "Apples 12", "Pears 340"),
    ]


@pytest.mark.parametrize(
    ("size", "face", "ink", "paper"),
    [
        (10, SANS, "white", "#3584e4"),
        (13, MONO, "#0000ee", "black"),
        (14, SANS, "#aaaaaa", "#f6f5f4"),
        (20, SANS, "#d00000", "#008000"),
        (34, SERIF, "black", "white"),
        (80, BOLD, "white", "black"),
    ],
)
def test_sizes_and_colours(read, size, face, ink, paper):
    lines = ["SETTINGS FILE EDIT", "Hello, about 10.5% (quickly)"]
    image = page(*lines, size=size, face=face, ink=ink, paper=paper, spacing=1.2)
    assert read(image)["text"].splitlines() == lines


def test_a_selection_an_underline_and_a_tight_crop(read):
    image = page("Only these words are selected", "A link to the weekly report")
    inverted = page("Only these words are selected", ink="white", paper="#3584e4")
    image.paste(inverted.crop((44, 9, 130, 28)), (44, 9))
    ImageDraw.Draw(image).line((10, 45, 200, 45), "black")
    assert read(image)["text"] == "Only these words are selected\nA link to the weekly report"
    word = page("Cancel", ink="white", paper="black")
    assert read(word.crop(word.getbbox()))["text"] == "Cancel"


def test_short_labels_on_badges_and_alone(read):
    image, labels = Image.new("RGB", (700, 80), "white"), ["OK", "No", "42", "88", "BOB", "12", "C"]
    draw = ImageDraw.Draw(image)
    styles = [(SANS, 13, "#3584e4")] * 3 + [(BOLD, 30, None)] * 2 + [(SANS, 14, None)] * 2
    for x, label, (face, size, fill) in zip(range(50, 700, 100), labels, styles, strict=True):
        if fill:
            draw.rounded_rectangle((x - 22, 27, x + 22, 53), 13, fill)
        draw.text((x, 40), label, "white" if fill else "black", font(face, size), anchor="mm")
    assert read(image)["text"].split() == labels


def test_languages(read):
    german, russian = "Größere Änderungen prüfen", "Сохранить новый документ"
    image = page(german, russian)
    assert russian not in read(image)["text"]
    assert read(image, language="deu+rus")["text"] == f"{german}\n{russian}"
    read.calls()
    for name in ("klingon", "eng+", "osd", "../eng", "eng --psm 0", "-c", "~eng"):
        with pytest.raises(NotSupported, match=r"it has .*deu.* apt install tesseract-ocr-"):
            read(image, language=name)
    assert read.calls() == []


def test_options(read):
    result = read(page("One line", "and another", ink="white", paper="black"), psm=6)
    assert result["text"] == "One line\nand another"
    assert abs(result["words"][0]["x"] - 10) <= 2
    for word in read(Image.new("RGB", (300, 1)), psm=7)["words"]:
        assert (word["y"], word["height"]) == (0, 1)
    assert "words" not in read(page("One line"), bounding_boxes=False)
    with pytest.raises(InvalidParams, match="only one of path"):
        read(page("One line"), window_id="focused")


def test_pictures_without_text(read):
    noise = Image.frombytes("RGB", (300, 200), random.Random(1).randbytes(180000))
    for image in (Image.new("RGB", (1, 1)), Image.new("RGBA", (300, 200)), noise):
        assert read(image) == {"text": "", "confidence": 0, "words": []}


def test_odd_images_read_as_they_look(read):
    text, grey = "Quarterly report", page("Quarterly report", ink=60, paper=200, mode="L")
    for ink in ("white", "black"):
        clear = Image.new("RGBA", grey.size, ink)
        clear.putalpha(page(text, ink=255, paper=0, mode="L"))
        assert read(clear)["text"] == text
    deep = Image.frombytes("I;16", grey.size, bytes(b for v in grey.tobytes() for b in (v, v)))
    assert read(deep)["text"] == read(grey.convert("RGB").quantize(16), "gif")["text"] == text
    exif = Image.Exif()
    exif[0x0112] = 6
    grey.rotate(90, expand=True).save(path := read.sandbox.home / "photo.jpg", exif=exif)
    result = read.daemon.client().screenshot_ocr(path=path)
    assert (result["text"], abs(result["words"][0]["x"] - 10) <= 2) == (text, True)


def test_without_tesseract(sandbox):
    page("Hello").save(path := sandbox.home / "a.png")
    with Daemon(sandbox, env={"DESKBRID_DESKTOP": "none", "PATH": sandbox.home}) as daemon:
        client = daemon.client()
        with pytest.raises(NotSupported, match="apt install tesseract-ocr"):
            client.screenshot_ocr(path=path)
        assert "tesseract" in client.system_capabilities()["actions"]["screenshot.ocr"]["reason"]
        assert not client.screenshot_diff(path, path)["changed"]
