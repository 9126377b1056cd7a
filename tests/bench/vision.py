"""OCR beside plain tesseract, and differences beside ImageMagick. BENCH_SEED repeats a run."""

import contextlib
import csv
import functools
import itertools
import os
import random
from collections import Counter

from PIL import Image

from tests.bench import scenes
from tests.bench.timing import tool
from tests.rigs.accessible import make_accessible
from tests.rigs.apps import Apps
from tests.rigs.daemon import Daemon
from tests.rigs.pictures import differing_box
from tests.rigs.poll import until
from tests.rigs.screens import DEJAVU, WORDS, Screen, bare, missed
from tests.rigs.wordy_apps import WordyApps
from tests.rigs.x11 import X11Desktop

_PERCENT = 97
_FONTS = [
    *DEJAVU,
    *(f"liberation/Liberation{name}-Regular.ttf" for name in ("Sans", "Serif", "Mono")),
    "../opentype/cantarell/Cantarell-Regular.otf",
]


def rows(report):
    seed = int(os.environ.get("BENCH_SEED") or random.randrange(10**6))
    print(f"Seed {seed}")
    with X11Desktop(size="1920x1080") as desktop:
        make_accessible(desktop)
        with Daemon(desktop) as daemon:
            client = daemon.client()
            _generated(report, desktop, client, seed)
            _real_apps(report, desktop, client, seed)
            _speed(report, desktop, client, seed)


def _plain(desktop, path, *options):
    # Its threads only slow it down, so it is given its best setting.
    return tool(desktop, "env", "OMP_THREAD_LIMIT=1", "tesseract", path, "-", *options)


def _plain_words(desktop, path):
    lines = _plain(desktop, path, "tsv")().decode().splitlines()
    names = {"x": "left", "y": "top", "width": "width", "height": "height"}
    return [
        {"text": row["text"], **{ours: int(row[theirs]) for ours, theirs in names.items()}}
        for row in csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE)
        if row["text"]
    ]


def _accuracy(report, name, scores):
    total, ours, plain = map(sum, zip(*scores, strict=True))
    unit = f"% of {total} words; tesseract {100 * plain / total:.1f}%"
    report.at_least(name, 100 * ours / total, _PERCENT, unit)


def _generated(report, desktop, client, seed):
    """A word counts if it is spelled right and its box is in the right place."""
    path, photograph = desktop.folder / "made.png", Image.open(scenes.PHOTOGRAPH).convert("RGB")

    def score(screen):
        screen.image.save(path, compress_level=1)
        readings = client.screenshot_ocr(path=path)["words"], _plain_words(desktop, path)
        total = len(screen.words)
        return total, *(total - len(missed(screen.words, words)) for words in readings)

    for name, count, options in (
        ("OCR of mixed themes, 10 to 22 px", 3, {}),
        ("  on a photograph", 1, {"wallpaper": photograph}),
        ("  at 4K, doubled", 1, {"size": (3840, 2160), "scale": 2}),
    ):
        screens = (Screen(f"{seed} {name} {n}", fonts=_FONTS, **options) for n in range(count))
        _accuracy(report, name, map(score, screens))


def _settled(desktop):
    """Wait until the screen has stopped changing, but for a text cursor."""
    seen = [desktop.screen()]

    def is_still():
        seen[:] = *seen[-7:], desktop.screen()
        boxes = (differing_box(seen[-1], earlier) for earlier in seen)
        return len(seen) == 8 and all(not box or box["width"] < 12 for box in boxes)

    until(is_still, patience=60)


def _real_apps(report, desktop, client, seed):
    """A word counts as often as it is read, up to as often as it is shown."""
    for name, start in (
        ("GTK 3", WordyApps.gtk3),
        ("GTK 4, dark", WordyApps.gtk4),
        ("a GTK file dialog", WordyApps.file_dialog),
        ("Qt", WordyApps.qt),
        ("Chromium", WordyApps.chromium),
        ("LibreOffice", WordyApps.libreoffice),
        ("xterm", WordyApps.xterm),
        ("xterm, 200x75", lambda wordy: wordy.xterm(75, 200)),
    ):
        with Apps(desktop, client) as apps:
            app, phrases = start(WordyApps(desktop, apps, seed))
            if name in ("Chromium", "LibreOffice"):
                client.windows_maximize(app.id)
            _settled(desktop)
            path = client.screenshot(window_id=app.id)["path"]
        shown = Counter(map(bare, " ".join(phrases).split()))
        readings = client.screenshot_ocr(path=path)["words"], _plain_words(desktop, path)
        found = (shown & Counter(bare(word["text"]) for word in words) for words in readings)
        _accuracy(report, f"OCR of {name}", [(shown.total(), *map(Counter.total, found))])


def _speed(report, desktop, client, seed):
    """Ours captures the screen too. The peer is handed a file."""
    path, pick = desktop.folder / "screen.png", random.Random(seed)
    with Apps(desktop, client) as apps, contextlib.ExitStack() as daemons:
        wordy = WordyApps(desktop, apps, seed)
        opened = [start()[0] for start in (wordy.qt, wordy.gtk4, wordy.xterm)] + [apps.gtk()]
        for app, (x, y) in zip(opened, ((0, 0), (900, 480), (1300, 0), (100, 700)), strict=True):
            client.windows_move_resize(app.id, x=x, y=y)
        editor, plain, fresh, typed = opened[-1], _plain(desktop, path), [], []
        _settled(desktop)
        client.screenshot(output=path)

        def restart():
            daemons.close()
            fresh[:] = [daemons.enter_context(Daemon(desktop)).client()]

        def type_a_word():
            typed.append(word := f"{pick.choice(WORDS)} {next(numbers)}")
            client.input_keyboard("type", text=f"{word}\n", window_id=editor.id)
            _settled(desktop)

        def read(reader=client):
            text = reader.screenshot_ocr()["text"]
            assert len(text.split()) > 250 and all(new.split()[1] in text for new in typed)

        numbers, shared = itertools.count(4821), {"peer": plain, "runs": 5}
        cold = "OCR of the screen, a new daemon"
        report(cold, "tesseract", ours=lambda: read(fresh[0]), before=restart, target=1, **shared)
        report(
            "  after a small change", "tesseract", ours=read, before=type_a_word, target=4, **shared
        )
        after = desktop.folder / "after.png"
        client.screenshot(output=after)
        apps.quit(editor)
        typed.clear()
        _settled(desktop)
        client.screenshot(output=path.with_name("still.png"))
        still = _plain(desktop, path.with_name("still.png"))
        report("  unchanged", "tesseract", ours=read, peer=still, target=50, runs=25, peer_runs=5)
        wanted = {"text": client.screenshot_ocr()["words"][100]["text"]}
        find = functools.partial(client.wait_for, "text_visible", wanted)
        report(
            "  finding a word", "tesseract", ours=find, peer=still, target=50, runs=25, peer_runs=1
        )
    _differences(report, desktop, client, path, after)


def _differences(report, desktop, client, *paths):
    command, counts = ("compare", "-metric", "AE", *paths, "null:"), set()
    report(
        "Diff of two screenshots",
        "compare",
        ours=lambda: counts.add(client.screenshot_diff(*paths)["changed_pixels"]),
        peer=lambda: counts.add(int(desktop.run(*command, check=False).stderr)),
        target=5,
        runs=15,
    )
    assert len(counts) == 1 and counts != {0}
