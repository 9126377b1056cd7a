import pytest

from deskbrid import InvalidParams
from tests.rigs.pictures import BLUE, box_of
from tests.rigs.poll import becomes, until
from tests.rigs.themed import click_by_reading, themed

pytestmark = pytest.mark.slow_on("i3", "gnome", "kwin")


def test_small_and_inverted_labels_are_found_and_clickable(client, apps):
    app = themed(apps)
    click_by_reading(client, app)
    assert not client.screenshot_ocr(window_id=app.id).get("covered")
    (send,) = (w for w in client.screenshot_ocr(window_id=app.id)["words"] if w["text"] == "Send")
    around = {"x": send["x"] - 5, "y": send["y"] - 3, "width": 40, "height": 15}
    becomes(lambda: client.screenshot_ocr(region=around)["text"], "Send")
    assert client.screenshot_ocr(region=around)["words"][0]["x"] == pytest.approx(send["x"], abs=1)
    apps.quit(app)
    becomes(lambda: client.screenshot_ocr(region=around)["text"], "")


def test_a_diff_with_the_screen_is_in_desktop_coordinates(desktop, client, apps):
    app = apps.canvas({"x": 300, "y": 200, "width": 200, "height": 160})
    x, y = app.at(30, 40)
    region = {"x": x, "y": y, "width": 50, "height": 20}
    before = client.screenshot(region=region)["path"]
    assert not client.screenshot_diff(before, region=region)["changed"]
    app.set_color("blue")
    until(lambda: box_of(desktop.screen(), BLUE))
    expected = {"changed": True, "changed_pixels": 1000, "percent_changed": 100}
    assert client.screenshot_diff(before, region=region) == {**expected, "bounding_box": region}
    with pytest.raises(InvalidParams, match="is 50x20, but the capture"):
        client.screenshot_diff(before)
