import base64
import io
import os

import pytest
from PIL import Image

from deskbrid import InvalidParams, NotFound
from tests.rigs.pictures import BLUE, RED, box_of, centre, differing_box
from tests.rigs.poll import becomes, until

pytestmark = pytest.mark.slow_on("i3")

PLACE = {"x": 300, "y": 200, "width": 200, "height": 160}


@pytest.fixture
def square(apps):
    return apps.canvas(PLACE)


def picture(shot):
    with Image.open(shot["path"]) as image:
        assert (image.format.lower(), *image.size) == (
            shot["format"],
            shot["width"],
            shot["height"],
        )
        return image.convert("RGB")


def test_the_whole_desktop_pixel_for_pixel_as_it_changes(desktop, client, square):
    for x in (300, 320, 700):
        client.windows_move_resize(square.id, x=x)
        becomes(lambda: differing_box(picture(client.screenshot()), desktop.screen()), None)
    shot = client.screenshot()
    assert (shot["width"], shot["height"], shot["scale"]) == (*desktop.size, 1)
    assert os.stat(shot["path"]).st_mode & 0o077 == 0


@pytest.mark.parametrize(("max_size", "is_cut"), [(None, False), (333, False), (300, True)])
def test_find_a_red_square_and_click_it(client, square, max_size, is_cut):
    region = dict(zip(("x", "y", "width", "height"), (*square.at(-49, -81), 601, 433), strict=True))
    options = {"max_size": max_size, "region": region if is_cut else None}
    shot = client.screenshot(**options)
    assert max(shot["width"], shot["height"]) == (max_size or shot["width"])
    x, y = centre(box_of(picture(shot), RED))
    client.input_mouse("click", x, y, screenshot_id=shot["screenshot_id"])
    _, _, inner_x, inner_y, _ = until(square.clicks)[0]
    width, height = square.content_size()
    assert abs(inner_x - width / 2) <= 2 / shot["scale"]
    assert abs(inner_y - height / 2) <= 2 / shot["scale"]
    with pytest.raises(InvalidParams, match="outside that"):
        client.input_mouse("click", shot["width"], 0, screenshot_id=shot["screenshot_id"])


def test_a_region_partly_off_screen_is_clipped_and_says_so(desktop, client):
    shot = client.screenshot(
        region={"x": -50, "y": desktop.size[1] - 30, "width": 151, "height": 99}
    )
    assert shot["region"] == {"x": 0, "y": desktop.size[1] - 30, "width": 101, "height": 30}
    assert (shot["clipped"], picture(shot).size) == (True, (101, 30))
    assert not client.screenshot(monitor="primary")["clipped"]
    with pytest.raises(InvalidParams, match="on no monitor"):
        client.screenshot(region={"x": 9000, "y": 0, "width": 5, "height": 5})
    with pytest.raises(NotFound):
        client.screenshot(monitor="nowhere")


def test_a_window_shows_its_own_pixels_or_is_flagged(desktop, client, apps, square):
    shot = client.screenshot(window_id=square.id)
    assert (shot["region"], shot["covered"]) == (PLACE, False)
    assert box_of(picture(shot), RED)["width"] == square.content_size()[0]
    cover = apps.gtk(color="blue")
    client.windows_move_resize(cover.id, **{**PLACE, "x": 400})
    until(lambda: box_of(desktop.screen(), BLUE))
    shot = client.screenshot(window_id=square.id)
    assert shot["covered"] or not box_of(picture(shot), BLUE)
    client.windows_minimize(square.id)
    with pytest.raises(InvalidParams, match="hidden"):
        client.screenshot(window_id=square.id)


def test_output_formats_and_overwriting(desktop, client, square):
    path = desktop.home / "shot é.jpg"
    shot = client.screenshot(output=path, inline=True)
    assert (shot["format"], shot["path"]) == ("jpeg", str(path))
    assert base64.b64decode(shot["data"]) == path.read_bytes()
    red, green, blue = Image.open(io.BytesIO(path.read_bytes())).getpixel(square.at(50, 50))
    assert red > 245 > 10 > max(green, blue)
    path.write_bytes(b"precious")
    with pytest.raises(InvalidParams, match="overwrite"):
        client.screenshot(output=path)
    assert path.read_bytes() == b"precious"
    assert picture(client.screenshot(output=path, overwrite=True)).size == desktop.size
    with pytest.raises(NotFound):
        client.screenshot(output=desktop.home / "no folder/a.png")
    with pytest.raises(InvalidParams, match=r"\.gif"):
        client.screenshot(output=desktop.home / "a.gif")


def test_color_pick(client, apps):
    app = apps.gtk(color="#12ab7f")
    client.windows_move_resize(app.id, **PLACE)
    expected = {"red": 0x12, "green": 0xAB, "blue": 0x7F, "hex": "#12ab7f"}
    becomes(lambda: client.color_pick(*centre(PLACE)), expected)
