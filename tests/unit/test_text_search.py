import pytest

from deskbrid.backends.ports import Frame
from deskbrid.protocol.geometry import rect
from deskbrid.vision.stills import keep
from deskbrid.vision.text import Line, Reading, Word, find_text


def reading(*rows):
    """A bar divides labels. Each character is 10 wide, and each row 20 high."""

    def labels(row, y):
        x = 0
        for label in row.split(" | "):
            words = []
            for text in label.split():
                words.append(Word(text, rect(x, y, 10 * len(text), 12), 90))
                x += 10 * len(text) + 10
            yield words

    return Reading([Line(list(labels(row, 20 * number))) for number, row in enumerate(rows)])


SCREEN = reading(
    "Save | Save As… | Unsaved",
    "Name: | Pre ferences | lnbox",
    "open the menu and fall",
    "back 保存 文件",
)


@pytest.mark.parametrize(
    ("phrase", "found"),
    [
        ("SAVE", [("Save", True, True), ("Save", False, True), ("Unsaved", False, False)]),
        (" save   as...", [("Save As…", True, True)]),
        ("save as", [("Save As…", True, True)]),
        ("name", [("Name:", True, True)]),
        ("Preferences", [("Pre ferences", True, True)]),
        ("Inbox", [("lnbox", True, True)]),
        ("fall back", [("fall back", False, True)]),
        ("存文", [("保存文件", False, False)]),
        *[(absent, []) for absent in ("theme", "fail", "fallback", "S.ve", "(", " ")],
    ],
)
def test_matches_say_how_good_they_are(phrase, found):
    assert [(m.text, m.exact, m.whole_words) for m in find_text(SCREEN, phrase)] == found


def test_a_box_holds_the_phrase_or_its_first_line():
    assert find_text(SCREEN, "the menu")[0].box == rect(50, 40, 80, 12)
    assert find_text(SCREEN, "fall back")[0].box == rect(180, 40, 40, 12)
    assert find_text(Reading([]), "Save") == []


def test_stills_differ_by_colour_and_place_alone():
    def still(pixels, x=0):
        return keep(Frame(2, 1, 8, "BGRX", memoryview(pixels)), rect(x, 0, 2, 1))

    first = still(b"abc\0def\0")
    assert not first.differs_from(still(b"abc\0def\0"))
    assert not first.differs_from(still(b"abc\xffdef\xff"))
    assert first.differs_from(still(b"abc\0deg\0"))
    assert first.differs_from(still(b"abc\0def\0", x=1))
