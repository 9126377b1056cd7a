import io
import random

import pytest
from PIL import Image

from deskbrid.backends.ports import Frame
from deskbrid.vision import images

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
    whole = images.encode(NOISE, "png", None)
    fitted = images.within(max_bytes, whole, NOISE, may_be_jpeg=may_be_jpeg)
    read = Image.open(io.BytesIO(fitted.data))
    assert max_bytes / 4 < len(fitted.data) <= max_bytes
    assert (read.format.lower(), read.size) == (fitted.format, (fitted.width, fitted.height))
    assert (fitted.format, fitted.width == 400) == (kind, keeps_its_size)
