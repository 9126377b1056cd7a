"""Real RandR, on Xorg's dummy driver. It can neither rotate nor scale; the guest's driver can."""

import re

import pytest
from PIL import Image

from deskbrid import InvalidParams, NotFound, NotSupported
from tests.rigs.apps import Apps
from tests.rigs.daemon import Daemon, next_event
from tests.rigs.pictures import RED, box_of, centre
from tests.rigs.poll import until
from tests.rigs.x11 import X11Desktop


@pytest.fixture
def desktop():
    with X11Desktop(server="Xorg") as started:
        started.run("xrandr", "--addmode", "DUMMY1", "800x600")
        started.run("xrandr", "--output", "DUMMY0", "--mode", "1024x768")
        yield started


@pytest.fixture
def client(desktop):
    with Daemon(desktop) as daemon:
        yield daemon.client()


def plug_in(desktop):
    desktop.run("xrandr", "--output", "DUMMY1", "--mode", "800x600", "--right-of", "DUMMY0")


def arrangement(desktop):
    """As xrandr sees it: the screen's size, then each active output."""
    listing = desktop.output("xrandr", "--current")
    screen = "{}x{}".format(*re.search(r"current (\d+) x (\d+)", listing).groups())
    outputs = re.findall(r"^(\S+) \w+ ((?:primary )?\d+x\d+\+\d+\+\d+)", listing, re.MULTILINE)
    return [screen, *map(" ".join, outputs)]


def test_changes_by_others_are_events(desktop, client):
    with client.events("monitor.*", timeout=15) as events:
        plug_in(desktop)
        next_event(events, "monitor.added", name="DUMMY1")
        assert [(m["name"], m["x"], m["width"]) for m in client.monitor_list()] == [
            ("DUMMY0", 0, 1024),
            ("DUMMY1", 1024, 800),
        ]
        desktop.run("xrandr", "--output", "DUMMY0", "--mode", "640x480")
        next_event(events, "monitor.changed", name="DUMMY0", width=640)


def test_settings(desktop, client):
    plug_in(desktop)
    assert client.monitor_set_primary("dummy1")["primary"]
    smaller = client.monitor_set_resolution("DUMMY0", 800, 600, refresh_rate=56)
    assert (smaller["width"], smaller["refresh_rate"]) == (800, 56.25)
    assert arrangement(desktop) == [
        "1600x600",
        "DUMMY0 800x600+0+0",
        "DUMMY1 primary 800x600+800+0",
    ]
    assert client.monitor_set_position("DUMMY1", -800, 100)["x"] == 0
    assert arrangement(desktop) == [
        "1600x700",
        "DUMMY0 800x600+800+0",
        "DUMMY1 primary 800x600+0+100",
    ]
    assert not client.monitor_disable("DUMMY0")["enabled"]
    assert arrangement(desktop) == ["800x600", "DUMMY1 primary 800x600+0+0"]
    with pytest.raises(InvalidParams, match="last monitor"):
        client.monitor_disable("DUMMY1")
    assert client.monitor_enable("DUMMY0")["x"] == 800
    assert arrangement(desktop)[1].endswith("+800+0")


def test_a_new_resolution_keeps_the_dots_per_inch(desktop, client):
    desktop.run("xrandr", "--dpi", "144")
    client.monitor_set_resolution("DUMMY0", 800, 600)
    assert re.search(r"14[3-5]x14[3-5] dots per inch", desktop.output("xdpyinfo"))


def test_what_cannot_be_done_changes_nothing(desktop, client):
    before = arrangement(desktop)
    with pytest.raises(InvalidParams, match="800x600@60"):
        client.monitor_set_resolution("DUMMY0", 123, 456)
    with pytest.raises(NotSupported, match="rotate"):
        client.monitor_set_rotation("DUMMY0", "left")
    with pytest.raises(NotSupported, match="scale"):
        client.monitor_set_scale("DUMMY0", 2)
    with pytest.raises(NotFound, match="DUMMY0"):
        client.monitor_disable("HDMI-1")
    assert arrangement(desktop) == before


def test_find_and_click_a_square_on_the_second_monitor(desktop, client):
    plug_in(desktop)
    with Apps(desktop, client) as apps:
        app = apps.canvas({"x": 1300, "y": 200, "width": 200, "height": 160})
        assert client.windows_get(app.id)["monitor"] == "DUMMY1"
        shot = client.screenshot(monitor="DUMMY1", max_size=400)
        x, y = centre(box_of(Image.open(shot["path"]), RED))
        client.input_mouse("click", x, y, screenshot_id=shot["screenshot_id"])
        until(app.clicks)
        with pytest.raises(InvalidParams, match="on no monitor"):
            client.input_mouse("click", 1500, 700)
