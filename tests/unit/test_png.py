import io
import random
import zlib

from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from deskbrid.backends.ports import Frame
from deskbrid.vision.png import encode


def round_trip(image, padding=0):
    stride = image.width * 4 + padding
    pixels = memoryview(image.tobytes("raw", "BGRX", stride))
    png = encode(Frame(*image.size, stride, "BGRX", pixels))
    Image.open(io.BytesIO(png)).verify()
    assert Image.open(io.BytesIO(png)).tobytes() == image.tobytes()
    return png


def joined_stream(png):
    position, stream = 8, b""
    while position < len(png):
        length = int.from_bytes(png[position : position + 4])
        if png[position + 4 : position + 8] == b"IDAT":
            stream += png[position + 8 : position + 8 + length]
        position += length + 12
    return stream


def gradient(size):
    ramp = Image.linear_gradient("L")
    bands = ramp, ramp.rotate(90), Image.radial_gradient("L")
    return Image.merge("RGB", [band.resize(size) for band in bands])


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.integers(1, 400), st.integers(1, 100), st.sampled_from([0, 4, 12]), st.integers(0, 999))
def test_any_frame_and_any_change_to_it_decode_exactly(width, height, padding, seed):
    chance, image = random.Random(seed), gradient((width, height))
    for _ in range(3):
        # zlib checks the combined Adler sum, which Pillow does not.
        assert len(zlib.decompress(joined_stream(round_trip(image, padding)))) == height * (
            3 * width + 1
        )
        noise = Image.frombytes("RGB", (20, 5), chance.randbytes(300))
        image.paste(noise, (chance.randrange(width), chance.randrange(height)))


def test_smooth_pictures_are_filtered():
    grain = Image.frombytes("L", (900, 1), random.Random(1).randbytes(900)).resize((900, 320))
    picture = Image.blend(gradient((900, 320)), grain.convert("RGB"), 0.3)
    assert len(round_trip(picture)) < 0.7 * len(zlib.compress(picture.tobytes(), 2))
