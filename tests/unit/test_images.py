import io
import random

import pytest
from PIL import Image, ImageChops

from deskbrid.backends.ports import Frame
from deskbrid.vision import encoding, images

NOISE = Frame(400, 300, 1200, "RGB", memoryview(random.Random(1).randbytes(360_000)))


@pytest.mark.parametrize(
    ("max_bytes", "may_be_jpeg", "kind", "keeps_its_size"),
    [
        (400_000, True, "png", True),
        (300_000, True, "jpeg", True),
        (300_000, False, "png", False),
        (4096, True, "jpeg", False),
    ],
)
def test_an_image_is_fitted_into_a_size(max_bytes, may_be_jpeg, kind, keeps_its_size):
    whole = encoding.encode(NOISE, "png", None)
    fitted = encoding.within(max_bytes, whole, NOISE, may_be_jpeg=may_be_jpeg)
    read = Image.open(io.BytesIO(fitted.data))
    assert max_bytes / 4 < len(fitted.data) <= max_bytes
    assert (read.format.lower(), read.size) == (fitted.format, (fitted.width, fitted.height))
    assert (fitted.format, fitted.width == 400) == (kind, keeps_its_size)


def frame_of(image, layout):
    stride = image.width * len(layout) + 4
    return Frame(*image.size, stride, layout, memoryview(image.tobytes("raw", layout, stride)))


@pytest.mark.parametrize("size", [(1, 1), (33, 32), (397, 299)])
def test_a_jpeg_of_strips_shows_what_one_made_whole_does(size):
    image = images.to_image(NOISE).crop((0, 0, *size))
    for colour in ("red", "blue"):
        image.paste(colour, (0, 0, 9, 9))
        image.save(whole := io.BytesIO(), "JPEG", quality=85, subsampling=0)
        joined = encoding.encode(frame_of(image, "BGRX"), "jpeg", None).data
        assert Image.open(io.BytesIO(joined)).tobytes() == Image.open(whole).tobytes()


@pytest.mark.parametrize("layout", ["BGRX", "RGBX", "XRGB", "RGB"])
def test_a_shrunk_frame_keeps_its_colours_and_has_no_seams(layout):
    image = images.to_image(NOISE)
    small = images.to_image(images.shrunk(frame_of(image, layout), 290))
    distance = ImageChops.difference(small, image.resize((290, 218), Image.Resampling.HAMMING))
    assert (small.size, max(distance.tobytes()) <= 1) == ((290, 218), True)
