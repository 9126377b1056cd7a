"""screenshot.diff on image files, and the files that it and OCR refuse."""

import os
import random
import zlib

import pytest
from PIL import Image

from deskbrid import InvalidParams, NotFound
from tests.rigs.pictures import RED, box_of

SAME = {"changed": False, "changed_pixels": 0, "percent_changed": 0, "bounding_box": None}


@pytest.fixture(scope="module")
def client(bare_daemon):
    return bare_daemon.client()


@pytest.fixture
def saved(tmp_path):
    def save(image, suffix="png", **options):
        image.save(path := tmp_path / f"{os.urandom(4).hex()}.{suffix}", **options)
        return path

    return save


def noise(mode="RGB", size=(80, 50)):
    return Image.frombytes(mode, size, random.Random(1).randbytes(len(mode) * size[0] * size[1]))


def test_counts_agree_with_imagemagick(client, saved, sandbox):
    before, after, pick = noise(), noise(), random.Random(2)
    points = [(pick.randrange(5, 70), pick.randrange(9, 40)) for _ in range(60)]
    for point in points:
        color = list(before.getpixel(point))
        color[pick.randrange(3)] ^= 1
        after.putpixel(point, tuple(color))
    paths = saved(before), saved(after)
    count = int(sandbox.run("compare", "-metric", "AE", *paths, "null:", check=False).stderr)
    (left, *_, right), (top, *_, bottom) = map(sorted, zip(*points, strict=True))
    assert client.screenshot_diff(*paths) == {
        "changed": True,
        "changed_pixels": count,
        "percent_changed": count / 40,
        "bounding_box": {
            "x": left,
            "y": top,
            "width": right - left + 1,
            "height": bottom - top + 1,
        },
    }
    assert client.screenshot_diff(*paths, tolerance=1) == SAME


def test_images_are_compared_as_they_look(client, saved, sandbox):
    picture, grey = noise().quantize(64), noise("L")
    assert client.screenshot_diff(saved(picture), saved(picture.convert("RGBA"), "tiff")) == SAME
    for suffix, kind in (("png", 0), ("png", 2), ("tiff", 0), ("pgm", 0)):
        deep = sandbox.home / f"deep.{suffix}"
        as_png = "-define", "png:bit-depth=16", "-define", f"png:color-type={kind}"
        sandbox.run("convert", saved(grey), "-depth", 16, *as_png, deep)
        assert client.screenshot_diff(saved(grey), deep) == SAME
    exif = Image.Exif()
    exif[0x0112] = 6
    for suffix in ("png", "tiff"):
        turned = saved(noise().rotate(90, expand=True), suffix, exif=exif)
        assert client.screenshot_diff(saved(noise()), turned) == SAME


def test_opacity_counts_and_hidden_colours_do_not(client, saved):
    def changed(before, after):
        paths = (saved(Image.new("RGBA", (4, 3), color)) for color in (before, after))
        return client.screenshot_diff(*paths)["changed_pixels"]

    assert changed((255, 0, 0, 0), (0, 0, 255, 0)) == 0
    assert changed((0, 0, 0, 255), (0, 0, 0, 0)) == 12
    assert changed((9, 0, 0, 255), (8, 0, 0, 255)) == 12


def test_diff_path_shows_the_change_and_replaces_nothing_unasked(client, saved, tmp_path):
    after = Image.new("RGB", (80, 50), "red")
    before = saved(after)
    after.paste("blue", (10, 20, 15, 27))
    paths, output = (before, saved(after)), tmp_path / "diff.png"
    result = client.screenshot_diff(*paths, diff_path=output)
    assert box_of(Image.open(result["diff_path"]), RED) == result["bounding_box"]
    assert output.stat().st_mode & 0o077 == 0
    output.write_bytes(b"precious")
    with pytest.raises(InvalidParams, match="overwrite"):
        client.screenshot_diff(*paths, diff_path=output)
    assert output.read_bytes() == b"precious"
    client.screenshot_diff(before, before, diff_path=output, overwrite=True)
    assert box_of(Image.open(output), RED) is None
    with pytest.raises(InvalidParams, match=r"\.png"):
        client.screenshot_diff(*paths, diff_path=tmp_path / "diff.jpg")


def test_sizes_must_agree(client, saved):
    with pytest.raises(InvalidParams, match=r"is 80x50, but .* is 50x80"):
        client.screenshot_diff(saved(noise()), saved(noise(size=(50, 80))))


def claiming(png, width, height):
    header = b"IHDR" + width.to_bytes(4) + height.to_bytes(4) + png[24:29]
    return png[:12] + header + zlib.crc32(header).to_bytes(4) + png[33:]


def sparse(path, _):
    with path.open("wb") as file:
        file.truncate(1 << 40)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path, png: path.write_bytes(b""), "not an image"),
        (lambda path, png: path.write_text("%!PS-Adobe-3.0 EPSF-3.0\n"), "not an image"),
        (lambda path, png: path.write_bytes(png[:5000]), "damaged"),
        (lambda path, png: path.write_bytes(png[:41] + bytes(99) + png[140:]), "damaged"),
        (lambda path, png: path.write_bytes(claiming(png, 10000, 10000)), "50,000,000 pixels"),
        (lambda path, png: path.write_bytes(claiming(png, 30000, 30000)), "50,000,000 pixels"),
        (lambda path, png: path.write_bytes(claiming(png, 40000, 1)), "32,767 a side"),
        (lambda path, png: Image.new("F", (9, 9)).save(path, "TIFF"), "measurements"),
        (sparse, "256 MiB"),
        (lambda path, png: os.mkfifo(path), "is a fifo"),
        (lambda path, png: path.mkdir(), "is a directory"),
        (lambda path, png: None, "No such file"),
    ],
)
def test_bad_files_are_named(client, saved, tmp_path, make, message):
    good, bad = saved(noise()), tmp_path / "bad.png"
    make(bad, good.read_bytes())
    for attempt in (
        lambda: client.screenshot_ocr(path=bad),
        lambda: client.screenshot_diff(bad, good),
        lambda: client.screenshot_diff(good, bad),
    ):
        with pytest.raises((InvalidParams, NotFound), match=rf"bad\.png.*{message}"):
            attempt()
