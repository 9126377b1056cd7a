"""Made-up screens of mixed themes whose every word is known, and scoring a reading of one."""

import random
import unicodedata
from functools import cache

from PIL import Image, ImageDraw, ImageFont

FONTS = "/usr/share/fonts/truetype/"
DEJAVU = [f"dejavu/DejaVu{name}.ttf" for name in ("Sans", "Sans-Bold", "Serif", "SansMono")]
# A background, and inks for it.
THEMES = [
    ("#ffffff", "#000000", "#555555", "#1a5fb4"),
    ("#f6f5f4", "#2e3436", "#77767b"),
    ("#fdf6e3", "#586e75", "#b03020"),
    ("#242424", "#ffffff", "#9a9996", "#78aeed"),
    ("#000000", "#d0d0d0", "#00cd00"),
    ("#002b36", "#93a1a1", "#b58900"),
    ("#300a24", "#eeeeec"),
]
BUTTONS = ["#3584e4", "#c01c28", "#26a269", "#9141ac", "#e66100", "#3d3846"]
_WORDS = """File Edit View Search Tools Help Save Open Close Cancel Apply Delete Rename Print Export
Import Settings Preferences Account Network Display Keyboard Sound Battery Privacy Updates Back
Forward Reload Downloads Documents Pictures Music Videos Trash Recent Desktop Home Inbox Drafts OK
Yes No Next Finish Undo Redo Copy Paste Quit Zoom the of and to in is it for with that from this
your have not are was will can all new more when which about after before between could should
window folder message password address connection server device printer project version changes
error warning failed complete running stopped enabled quickly journey example quality language
table column value number result report meeting invoice shipping payment weekly budget review
terminal kernel package library branch commit build config Monday Friday January August Berlin"""
WORDS = _WORDS.split()


@cache
def font(name, size):
    return ImageFont.truetype(FONTS + name, size)


class Screen:
    """`words` are (text, box) in the image's pixels."""

    def __init__(self, seed, size=(1920, 1080), *, fonts=DEJAVU, scale=1, wallpaper=None):
        self._random, self._fonts, self._scale = random.Random(seed), fonts, scale
        self.image = wallpaper.resize(size) if wallpaper else Image.new("RGB", size, "#41607a")
        self._draw, self.words = ImageDraw.Draw(self.image), []
        width, height = (round(side / scale) for side in size)
        columns, rows = max(1, width // 600), max(1, height // 500)
        for column in range(columns):
            for row in range(rows):
                inset = [self._random.randint(4, 90 if wallpaper else 30) for _ in range(4)]
                self._window(
                    width * column // columns + inset[0],
                    height * row // rows + inset[1],
                    width * (column + 1) // columns - inset[2],
                    height * (row + 1) // rows - inset[3],
                )

    def _window(self, left, top, right, bottom):
        pick = self._random
        face, side = pick.choice(self._fonts), left + pick.randint(120, 160)
        _, ink, *_ = self._pane(left, top, right, top + 32)
        self._write(left + 12, top + 8, right - 12, 3, face, 13, ink)
        _, *inks = self._pane(left, top + 32, side, bottom)
        size = pick.randint(10, 14)
        for y in range(top + 44, bottom - 30, pick.randint(24, 40)):
            self._write(left + 10, y, side - 6, pick.randint(1, 2), face, size, pick.choice(inks))
        _, *inks = self._pane(side, top + 32, right, bottom)
        y = top + 44
        while y < bottom - 100:
            face, size = pick.choice(self._fonts), pick.choice((10, 10, 11, 12, 13, 14, 16, 22))
            ink = pick.choice(inks)
            for _ in range(pick.randint(1, 3)):
                if y < bottom - 80:
                    self._write(side + 12, y, right - 12, pick.randint(2, 12), face, size, ink)
                    y += round(size * 1.35)
            y += pick.randint(6, 24)
        for x in range(side + 12, right - 125, 130):
            box = self._scaled(x, bottom - 42, x + 120, bottom - 12)
            self._draw.rounded_rectangle(box, 5 * self._scale, pick.choice(BUTTONS))
            self._write(x + 10, bottom - 35, x + 114, 1, face, pick.randint(10, 14), "white")

    def _pane(self, *box):
        theme = self._random.choice(THEMES)
        self._draw.rectangle(self._scaled(*box), theme[0], "#808080")
        return theme

    def _scaled(self, *values):
        return [round(value * self._scale) for value in values]

    def _word(self):
        pick, word = self._random, self._random.choice(WORDS)
        odd = str(pick.randint(0, 9999)), f"{word.lower()}.txt", f"{word},", f"{word}:"
        return pick.choice(odd) if pick.random() < 0.15 else word

    def _write(self, x, y, limit, count, face, size, ink):
        x, y, limit, size = self._scaled(x, y, limit, size)
        typeface = font(face, size)
        for word in (self._word() for _ in range(count)):
            if x + typeface.getlength(word) > limit:
                break
            self._draw.text((x, y), word, ink, typeface)
            self.words.append((word, self._draw.textbbox((x, y), word, typeface)))
            x += round(typeface.getlength(f"{word} "))


def bare(word):
    """A word counts if its letters and digits are right, with their case, and what lies between."""
    # GTK writes times with an invisible mark and the sign for a ratio.
    plain = word.replace("\u200e\u2236", ":")
    return unicodedata.normalize("NFKC", plain).strip(".,:;!?\"'‘’“”()")


def missed(truth, words):
    """The true words that are not in their place among those from screenshot.ocr."""
    middles = {}
    for word in words:
        middle = word["x"] + word["width"] / 2, word["y"] + word["height"] / 2
        middles.setdefault(bare(word["text"]), []).append(middle)
    return [
        (text, box)
        for text, box in truth
        if not any(
            box[0] <= x <= box[2] and box[1] <= y <= box[3] for x, y in middles.get(bare(text), ())
        )
    ]
