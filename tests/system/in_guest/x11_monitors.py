"""Monitors on Xorg's modesetting driver, judged by xrandr.

It takes over the graphics card, so its name keeps pytest from collecting it outside the guest.
"""

import re
from typing import NamedTuple

import pytest
from PIL import Image

from deskbrid import BackendError, Client, InvalidParams
from tests.rigs.apps import Apps
from tests.rigs.daemon import Daemon
from tests.rigs.pictures import RED, box_of, centre
from tests.rigs.poll import becomes, until
from tests.rigs.x11 import X11Desktop

FIRST, SECOND = "Virtual-1", "Virtual-2"
SMALLEST_SCREEN = (320, 200)
#: Emulation on a busy host is too slow for the usual deadlines.
PATIENCE = 90
_CONFIG = """\
Section "Device"
    Identifier "card"
    Driver "modesetting"
    Option "kmsdev" "/dev/dri/card0"
    Option "AccelMethod" "none"
EndSection
Section "ServerFlags"
    Option "AutoAddDevices" "false"
    Option "AutoAddGPU" "false"
EndSection
Section "Extensions"
    Option "GLX" "Disable"
EndSection
"""
_OUTPUT = re.compile(
    r"^(\S+) connected (?:primary )?(\d+)x(\d+)\+(\d+)\+(\d+) \(\w+\) (\w+)"
    r".*?Transform: +(\S+).*?^ +(\d+x\d+) [^\n]*\*current",
    re.MULTILINE | re.DOTALL,
)


class Shown(NamedTuple):
    width: int
    height: int
    x: int = 0
    y: int = 0
    rotation: str = "normal"
    scale: float = 1
    mode: str = "1024x768"


class Modesetting(X11Desktop):
    def __init__(self):
        super().__init__(server="Xorg")
        (self.folder / "xorg.conf").write_text(_CONFIG)

    def start_manager(self, name):
        ready = self.folder / "manager-is-ready"
        self.manager = self.start(name, "--sm-disable", "--startup", f"touch {ready}")
        until(ready.exists, PATIENCE)

    def xrandr(self, output, options):
        self.run("xrandr", "--output", output, *options.split())

    def reset(self):
        plain = "--mode 1024x768 --pos 0x0 --rotate normal --reflect normal --transform none"
        self.xrandr(FIRST, f"{plain} --output {SECOND} --off")

    def layout(self):
        """The size of the screen, and what each output that is on shows."""
        report = self.output("xrandr", "--current", "--verbose")
        screen = tuple(map(int, re.search(r"current (\d+) x (\d+)", report).groups()))
        return screen, {
            name: Shown(*map(int, area), rotation, round(1 / float(factor), 3), mode)
            for name, *area, rotation, factor, mode in _OUTPUT.findall(report)
        }


@pytest.fixture(scope="module")
def desktop():
    with Modesetting() as started:
        yield started


@pytest.fixture(scope="module")
def daemon(desktop):
    with Daemon(desktop) as started:
        yield started


@pytest.fixture
def client(desktop, daemon):
    desktop.reset()
    with Client(daemon.socket_path) as connected:
        connected.monitor_list(timeout_ms=PATIENCE * 1000)
        yield connected


@pytest.fixture
def check(desktop, client):
    """Checks a reply, the events and xrandr against what the first and second monitor must show."""

    def check(reply, *shown):
        expected = dict(zip((FIRST, SECOND), shown, strict=False))
        screen = max(s.x + s.width for s in shown), max(s.y + s.height for s in shown)
        assert desktop.layout() == (tuple(map(max, screen, SMALLEST_SCREEN)), expected)
        before, now[:] = list(now), client.monitor_list()
        listed = {each["name"]: each for each in now if each["enabled"]}
        for name, each in expected.items():
            fields = ("width", "height", "x", "y", "rotation", "scale")
            assert Shown(*(listed[name][field] for field in fields), each.mode) == each
        assert listed.keys() == expected.keys()
        changed = [each for each in now if each not in before]
        assert reply in changed
        assert [next(events)["data"] for _ in changed] == changed

    now = client.monitor_list()
    with client.events("monitor.changed", timeout=PATIENCE) as events:
        yield check


def test_rotation(client, check):
    for rotation, size in [
        ("left", (768, 1024)),
        ("inverted", (1024, 768)),
        ("right", (768, 1024)),
        ("normal", (1024, 768)),
    ]:
        check(client.monitor_set_rotation(FIRST, rotation), Shown(*size, rotation=rotation))


def test_scale(client, check):
    for scale, size in [(1.25, (820, 615)), (2, (512, 384)), (0.5, (2048, 1536)), (1, (1024, 768))]:
        check(client.monitor_set_scale(FIRST, scale), Shown(*size, scale=scale))


@pytest.mark.parametrize(
    ("scale", "rotation", "before", "after"),
    [
        (1.25, "left", (820, 615), (480, 640)),
        (2, "right", (512, 384), (300, 400)),
        (0.5, "inverted", (2048, 1536), (1600, 1200)),
        (1.125, "right", (911, 683), (534, 712)),
        (1.333, "left", (769, 577), (451, 601)),
        (3, "inverted", (342, 256), (267, 200)),
    ],
)
def test_resolution_while_scaled_and_rotated(client, check, scale, rotation, before, after):
    check(client.monitor_set_scale(FIRST, scale), Shown(*before, scale=scale))
    turned = Shown(*before[:: 1 if rotation == "inverted" else -1], rotation=rotation, scale=scale)
    check(client.monitor_set_rotation(FIRST, rotation), turned)
    smaller = Shown(*after, rotation=rotation, scale=scale, mode="800x600")
    check(client.monitor_set_resolution(FIRST, 800, 600), smaller)
    check(client.monitor_set_resolution(FIRST, 1024, 768), turned)


def test_a_stretch_by_another_program_is_kept_until_a_scale_is_set(desktop, client):
    desktop.xrandr(FIRST, "--scale 1x1.5")
    client.monitor_set_rotation(FIRST, "left")
    assert desktop.layout() == ((768, 1536), {FIRST: Shown(768, 1536, rotation="left")})
    client.monitor_set_scale(FIRST, 1)
    assert desktop.layout() == ((768, 1024), {FIRST: Shown(768, 1024, rotation="left")})


def test_a_scale_beyond_the_card_changes_nothing(desktop, client):
    client.monitor_set_resolution(FIRST, 3840, 2160)
    before = desktop.layout()
    with pytest.raises(InvalidParams, match="limit is"):
        client.monitor_set_scale(FIRST, 0.25)
    assert desktop.layout() == before


def test_a_mode_that_the_driver_refuses_changes_nothing(desktop, client, request):
    # Its sync pulse starts inside the picture, which only the kernel objects to.
    desktop.run("xrandr", "--newmode", "bad", 60, 1100, 900, 950, 1200, 900, 901, 904, 930)
    desktop.run("xrandr", "--addmode", FIRST, "bad")
    request.addfinalizer(lambda: desktop.run("xrandr", "--delmode", FIRST, "bad"))
    client.monitor_enable(SECOND)
    client.monitor_set_scale(SECOND, 2)
    client.monitor_set_rotation(FIRST, "left")
    before = desktop.layout()
    with pytest.raises(BackendError, match="stay as they were"):
        client.monitor_set_resolution(FIRST, 1100, 900)
    assert desktop.layout() == before


def test_two_monitors_stay_edge_to_edge(desktop, client, check):
    plain = Shown(1024, 768)
    check(client.monitor_enable(SECOND), plain, Shown(1024, 768, 1024))
    first = Shown(768, 1024, rotation="left")
    check(client.monitor_set_rotation(FIRST, "left"), first, Shown(1024, 768, 768))
    check(client.monitor_set_scale(SECOND, 2), first, Shown(512, 384, 768, scale=2))
    first = Shown(683, 911, rotation="left", scale=1.125)
    check(client.monitor_set_scale(FIRST, 1.125), first, Shown(512, 384, 683, scale=2))
    second = Shown(384, 512, rotation="right", scale=2)
    check(client.monitor_set_rotation(SECOND, "right"), first, second._replace(x=683))
    first = first._replace(x=384)
    check(client.monitor_set_position(SECOND, -384, 0), first, second)
    client.monitor_disable(SECOND)
    assert desktop.layout() == ((683, 911), {FIRST: first._replace(x=0)})
    client.monitor_enable(SECOND)
    assert desktop.layout() == (
        (1707, 911),
        {FIRST: first._replace(x=0), SECOND: plain._replace(x=683)},
    )


@pytest.mark.parametrize(
    ("output", "rotation", "scale"),
    [(FIRST, "left", 1), (FIRST, "normal", 1.25), (FIRST, "normal", 0.5), (SECOND, "right", 2)],
)
def test_find_a_window_and_click_it(desktop, client, output, rotation, scale):
    client.monitor_enable(output)
    client.monitor_set_rotation(output, rotation)
    client.monitor_set_scale(output, scale)
    shown = desktop.layout()[1][output]
    # The far corner is outside the picture that the monitor had before, if any part is.
    x, y = shown.x + shown.width - 220, shown.y + shown.height - 170
    with Apps(desktop, client) as apps:
        window = apps.canvas({"x": x, "y": y, "width": 200, "height": 150})
        shot = client.screenshot(monitor=output, max_size=400)
        assert shot["region"] == {key: getattr(shown, key) for key in ("x", "y", "width", "height")}
        target = centre(box_of(Image.open(shot["path"]), RED))
        client.input_mouse("click", *target, screenshot_id=shot["screenshot_id"])
        becomes(lambda: [click[:2] for click in window.clicks()], [["press", 1], ["release", 1]])
        middle = [length / 2 for length in window.content_size()]
        assert window.clicks()[0][2:4] == pytest.approx(middle, abs=2 / shot["scale"])
