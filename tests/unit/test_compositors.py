"""What compositors and drivers send that no rig can run, in the shapes that their sources give."""

from unittest.mock import Mock

import pytest
from PIL import Image

from deskbrid.backends.hyprland.windows import HyprlandWindows
from deskbrid.backends.ports import Frame
from deskbrid.backends.wayland import capture
from deskbrid.backends.wayland.collage import collage
from deskbrid.protocol.geometry import rect


def test_hyprland_gives_only_numbered_workspaces_an_id():
    first, none = {"address": "1", "id": 1, "name": "1"}, {"address": "", "name": ""}
    renamed = {"address": "mail", "name": "Post!"}
    hiding = dict.fromkeys(("address", "name"), "special:minimized")
    usual = {
        **dict.fromkeys(("hidden", "pinned", "fullscreen", "monitor", "focusHistoryID"), 0),
        "mapped": True,
        "at": [0, 0],
        "size": [9, 9],
        "class": "",
        "title": "",
        "pid": 5,
    }
    places = (first, True), (first, False), (renamed, True), (hiding, True)
    answers = {
        "clients": [
            {**usual, "address": hex(number), "workspace": workspace, "acceptsInput": is_in_front}
            for number, (workspace, is_in_front) in enumerate(places)
        ],
        "activewindow": {},
        "monitors": [{"id": 0, "name": "A", "activeWorkspace": first, "specialWorkspace": none}],
        "getoption general:border_size": {"int": 1},
        "workspaces": [first, renamed, hiding],
        "activeworkspace": first,
    }
    ipc = Mock(ask=lambda *queries: [answers[query] for query in queries])
    hyprland = HyprlandWindows(ipc)
    named, numbered = hyprland.workspaces()
    assert (named["id"] < 0, numbered) == (True, {"id": 1, "name": "1", "is_active": True})
    windows = hyprland.windows()
    seen = [(w["workspace_id"], w["is_minimized"], hyprland.is_showing(w)) for w in windows]
    assert seen == [
        (1, False, True),
        (1, False, False),
        (named["id"], False, False),
        (None, True, False),
    ]
    hyprland.move_window(windows[0], named["id"])
    ipc.dispatch.assert_called_once_with("send", "address:0x0", "name:mail")


def picture(image, layout, x=0, transform=0):
    pixels = memoryview(image.tobytes("raw", layout))
    frame = Frame(*image.size, image.width * len(layout), layout, pixels)
    return capture.Picture(frame, rect(x, 0, 2, 2), 1, transform)


def joined(*pictures):
    frame = collage(rect(0, 0, 2 * len(pictures), 2), pictures)
    size = frame.width, frame.height
    return Image.frombytes("RGB", size, bytes(frame.pixels), "raw", frame.layout)


SQUARE = Image.frombytes("RGB", (2, 2), bytes(range(12)))


@pytest.mark.parametrize("layouts", [("RGB", "BGRX"), ("BGRX", "RGB"), ("BGRX", "RGBX")])
def test_monitors_whose_pixels_differ_in_size_and_order(layouts):
    whole = joined(picture(SQUARE, layouts[0]), picture(SQUARE, layouts[1], x=2))
    assert whole.crop((0, 0, 2, 2)) == whole.crop((2, 0, 4, 2)) == SQUARE


def test_a_buffer_whose_rows_are_in_reverse():
    reversed_rows = SQUARE.transpose(Image.Transpose.FLIP_TOP_BOTTOM)
    for transform, inverted in enumerate(capture._INVERTED):
        assert joined(picture(reversed_rows, "BGRX", transform=inverted)) == joined(
            picture(SQUARE, "BGRX", transform=transform)
        )
