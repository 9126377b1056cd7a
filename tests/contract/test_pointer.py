import pytest

from deskbrid import InvalidParams
from tests.rigs.daemon import Daemon, next_event
from tests.rigs.poll import PATIENCE, becomes, until

# On X11, little of this depends on the window manager.
pytestmark = pytest.mark.slow_on("i3")


@pytest.fixture
def canvas(apps):
    return apps.canvas({"x": 200, "y": 150, "width": 500, "height": 400})


def test_move(client, canvas, events):
    client.input_mouse("move", *canvas.at(1, 1))
    x, y = canvas.at(30, 40)
    assert client.input_mouse("move", x, y) == client.input_mouse_position() == {"x": x, "y": y}
    becomes(lambda: canvas.pointer_events()[-1:], [["motion", 0, 30, 40, []]])
    assert next_event(events, "input.mouse", x=x) == {"action": "move", "x": x, "y": y}


@pytest.mark.parametrize(
    ("button", "number"), [("left", 1), ("middle", 2), ("right", 3), ("back", 8), ("forward", 9)]
)
def test_click(client, canvas, button, number):
    client.input_mouse("click", *canvas.at(10, 20), button=button)
    becomes(canvas.clicks, [["press", number, 10, 20, []], ["release", number, 10, 20, []]])


def test_double_click(client, canvas):
    client.input_mouse("double_click", *canvas.at(5, 5))
    kinds = ["press", "release", "press", "double", "release"]
    becomes(lambda: [event[0] for event in canvas.clicks()], kinds)


def test_modifiers_last_for_the_click(desktop, client, canvas):
    client.input_mouse("click", *canvas.at(5, 5), modifiers="ctrl+shift")
    becomes(lambda: [event[4] for event in canvas.clicks()], [["shift", "ctrl"]] * 2)
    becomes(canvas.held, [])


def test_scroll(client, canvas):
    client.input_mouse("scroll", *canvas.at(50, 50), dy=3)
    client.input_mouse("scroll", dy=-1)
    client.input_mouse("scroll", dx=2)
    client.input_mouse("scroll", dx=-1)
    turns = ["down"] * 3 + ["up", "right", "right", "left"]
    becomes(lambda: [event[1] for event in canvas.clicks()], turns)


def test_drag(client, canvas):
    client.input_mouse_drag(*canvas.at(10, 10), *canvas.at(300, 200))
    becomes(canvas.clicks, [["press", 1, 10, 10, []], ["release", 1, 300, 200, []]])
    assert any(10 < x < 300 for _, _, x, _, _ in canvas.pointer_events())


def test_down_outlives_its_connection(daemon, canvas):
    daemon.cli("input", "mouse", "down", *canvas.at(1, 2))
    becomes(canvas.clicks, [["press", 1, 1, 2, []]])
    daemon.cli("input", "mouse", "up", *canvas.at(30, 40))
    becomes(canvas.clicks, [["press", 1, 1, 2, []], ["release", 1, 30, 40, []]])


def test_a_client_that_vanishes_lets_go(desktop, daemon, canvas):
    wire, (x, y) = daemon.wire(), canvas.at(5, 5)
    request = {"type": "input.mouse", "action": "click", "hold_ms": 30000, "modifiers": ["ctrl"]}
    wire.send({**request, "x": x, "y": y})
    until(canvas.clicks)
    wire.close()
    becomes(lambda: [event[0] for event in canvas.clicks()], ["press", "release"])
    becomes(canvas.held, [])


def test_sigterm_releases_everything(desktop, canvas):
    with Daemon(desktop) as doomed:
        doomed.cli("input", "keyboard", "down", "ctrl")
        doomed.cli("input", "mouse", "down", *canvas.at(5, 5))
        becomes(lambda: len(canvas.held()), 2)
    assert doomed.process.returncode == 0
    becomes(canvas.held, [])


@pytest.mark.slow_on("gnome", "kwin")
def test_a_point_off_the_desktop_is_refused_not_clamped(desktop, client, canvas):
    before = client.input_mouse("move", *canvas.at(5, 5))
    for x, y in ((desktop.size[0], 10), (10, -1)):
        with pytest.raises(InvalidParams, match="on no monitor"):
            client.input_mouse("click", x, y)
    assert client.input_mouse_position() == before
    assert canvas.clicks() == []


@pytest.mark.slow_on("gnome", "kwin")
def test_keys_follow_a_click_into_another_window(client, apps):
    left, right = apps.gtk(), apps.gtk()
    client.windows_move_resize(left.id, x=50, y=50, width=400, height=300)
    client.windows_move_resize(right.id, x=600, y=50, width=400, height=300)
    for y in range(140, 340, 20):
        for x, letter in ((300, "l"), (900, "r")):
            client.input_mouse("click", x, y)
            client.input_keyboard("type", text=letter)
    becomes(lambda: (left.text(), right.text()), ("l" * 10, "r" * 10))


def test_idle_time_and_its_events(desktop):
    with Daemon(desktop, config={"idle_seconds": 0.5}) as daemon:
        client = daemon.client()
        with client.events("input.idle", "input.active", timeout=PATIENCE) as events:
            desktop.physical_tap(42)
            assert next_event(events, "input.idle") == {"idle_seconds": 0.5}
            before = until(lambda: (idle := client.system_idle()["idle_seconds"]) > 2 and idle)
            desktop.physical_tap(42)
            next_event(events, "input.active")
            assert client.system_idle()["idle_seconds"] < before


@pytest.mark.slow_on("gnome", "kwin")
def test_raw_input_is_opt_in_and_only_physical(desktop, client):
    with pytest.raises(InvalidParams, match="raw_input_events"):
        client.events_subscribe(["input.key"])
    with Daemon(desktop, config={"raw_input_events": True}) as daemon:
        watcher = daemon.client()
        with watcher.events("input.key", "input.button", timeout=PATIENCE) as events:
            client.input_keyboard("key", key="shift")
            if not desktop.has_input_devices:
                assert "no raw input events" in daemon.log
                return
            for pressed in (True, False):
                desktop.physical_key(30, pressed)
                desktop.physical_left_button(pressed)
            assert [next(events)["data"] for _ in range(4)] == [
                {"code": 30, "pressed": True},
                {"button": "left", "pressed": True},
                {"code": 30, "pressed": False},
                {"button": "left", "pressed": False},
            ]
