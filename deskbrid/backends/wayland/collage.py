"""One picture of a region, from the monitors that it touches. Importing this loads Pillow."""

from collections.abc import Sequence
from typing import Any

from PIL import Image

from deskbrid.backends.ports import Frame
from deskbrid.backends.wayland.capture import Picture
from deskbrid.protocol.geometry import edges, overlap
from deskbrid.protocol.records import Rect

_T = Image.Transpose
# What turns a monitor's buffer upright, by wl_output transform.
_UPRIGHT = (
    *(None, _T.ROTATE_270, _T.ROTATE_180, _T.ROTATE_90),
    *(_T.FLIP_LEFT_RIGHT, _T.TRANSPOSE, _T.FLIP_TOP_BOTTOM, _T.TRANSVERSE),
)


def collage(region: Rect, pictures: Sequence[Picture]) -> Frame:
    """At the highest scale among the monitors."""
    scale = max(picture.scale for picture in pictures)
    is_bgr = pictures[0].frame.layout == "BGRX"
    whole = Image.new("RGBX", box_in(region, region, scale, scale)[2:], 0)
    for frame, area, own_scale, transform in pictures:
        # Whatever the order of its colours, read as RGBX the buffer needs no copy.
        mode = "RGB" if frame.layout == "RGB" else "RGBX"
        pixels: Any = frame.pixels if mode == "RGBX" else bytes(frame.pixels)
        size = frame.width, frame.height
        image = Image.frombuffer(mode, size, pixels, "raw", mode, frame.stride, 1)
        if (turn := _UPRIGHT[transform]) is not None:
            image = image.transpose(turn)
        shared = overlap(area, region) or area
        piece = image.crop(
            box_in(shared, area, image.width / area["width"], image.height / area["height"])
        )
        left, top, right, bottom = box_in(shared, region, scale, scale)
        if piece.size != (right - left, bottom - top):
            # At one scale the sizes differ only by rounding, and smoothing would blur the text.
            smooth = Image.Resampling.NEAREST if own_scale == scale else Image.Resampling.BILINEAR
            piece = piece.resize((right - left, bottom - top), smooth)
        if (frame.layout == "BGRX") != is_bgr:
            piece = Image.merge("RGB", piece.split()[2::-1])
        whole.paste(piece, (left, top))
    layout = "BGRX" if is_bgr else "RGBX"
    return Frame(whole.width, whole.height, whole.width * 4, layout, memoryview(whole.tobytes()))


def box_in(area: Rect, origin: Rect, across: float, down: float) -> tuple[int, int, int, int]:
    """An area's edges in the pixels of an image that starts at `origin`; never empty."""
    left, top, right, bottom = edges(area)
    x, y = int((left - origin["x"]) * across), int((top - origin["y"]) * down)
    far_x, far_y = round((right - origin["x"]) * across), round((bottom - origin["y"]) * down)
    return x, y, max(x + 1, far_x), max(y + 1, far_y)
