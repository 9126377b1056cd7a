"""One picture of a region, from the monitors that it touches. Importing this loads Pillow."""

from collections.abc import Sequence

from PIL import Image

from deskbrid.backends.ports import Frame
from deskbrid.backends.wayland.outputs import Output
from deskbrid.protocol.geometry import edges, overlap
from deskbrid.protocol.records import Rect

_T = Image.Transpose
# What turns a monitor's buffer upright, by wl_output transform.
_UPRIGHT = (
    *(None, _T.ROTATE_270, _T.ROTATE_180, _T.ROTATE_90),
    *(_T.FLIP_LEFT_RIGHT, _T.TRANSPOSE, _T.FLIP_TOP_BOTTOM, _T.TRANSVERSE),
)


def collage(region: Rect, pictures: Sequence[tuple[Output, Frame, bool]]) -> Frame:
    """At the highest scale among the monitors. A flag marks a frame that is upside down."""
    scale, layout = max(output.scale for output, _, _ in pictures), pictures[0][1].layout
    whole = Image.new("RGBX", box_in(region, region, scale, scale)[2:], 0)
    for output, frame, is_upside_down in pictures:
        # Whatever the order of its colours, read as RGBX the buffer needs no copy.
        size, direction = (frame.width, frame.height), -1 if is_upside_down else 1
        image = Image.frombuffer("RGBX", size, frame.pixels, "raw", "RGBX", frame.stride, direction)  # type: ignore[arg-type]
        if (turn := _UPRIGHT[output.transform]) is not None:
            image = image.transpose(turn)
        area = output.area
        shared = overlap(area, region) or area
        piece = image.crop(
            box_in(shared, area, image.width / area["width"], image.height / area["height"])
        )
        left, top, right, bottom = box_in(shared, region, scale, scale)
        if piece.size != (right - left, bottom - top):
            # At one scale the sizes differ only by rounding, and smoothing would blur the text.
            smooth = (
                Image.Resampling.NEAREST if output.scale == scale else Image.Resampling.BILINEAR
            )
            piece = piece.resize((right - left, bottom - top), smooth)
        if frame.layout != layout:
            piece = Image.frombytes("RGBX", piece.size, piece.tobytes(), "raw", "BGRX")
        whole.paste(piece, (left, top))
    return Frame(whole.width, whole.height, whole.width * 4, layout, memoryview(whole.tobytes()))


def box_in(area: Rect, origin: Rect, across: float, down: float) -> tuple[int, int, int, int]:
    """An area's edges in the pixels of an image that starts at `origin`; never empty."""
    left, top, right, bottom = edges(area)
    x, y = int((left - origin["x"]) * across), int((top - origin["y"]) * down)
    far_x, far_y = round((right - origin["x"]) * across), round((bottom - origin["y"]) * down)
    return x, y, max(x + 1, far_x), max(y + 1, far_y)
