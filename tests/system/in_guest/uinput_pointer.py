"""Clicking through uinput on a GTK app that fills a monitor, on Sway's libinput backend."""

import pytest

from deskbrid import NotSupported
from tests.rigs.poll import becomes, until
from tests.system.in_guest.seat import Person, Sway, keys_down

FIRST, SECOND = "Virtual-1", "Virtual-2"


@pytest.fixture(scope="module")
def sway():
    with Sway() as made:
        made.tell(f"output {FIRST} mode 1024x768 position 0 0; output {SECOND} disable")
        yield made


@pytest.fixture(scope="module")
def canvas(sway):
    with sway.app(color="red") as made:
        becomes(made.content_size, [1024, 768])
        yield made


@pytest.fixture(scope="module")
def client(sway, canvas):
    with sway.driven() as made:
        yield made


@pytest.fixture
def app(canvas):
    canvas.clear()
    yield canvas
    assert keys_down("Deskbrid virtual pointer") == []


def presses(app):
    return [event[1:] for event in app.clicks() if event[0] == "press"]


def test_the_first_click_of_a_new_device_arrives(client, app):
    with pytest.raises(NotSupported, match="give x and y"):
        client.input_mouse_position()
    assert client.input_mouse("click", 300, 200) == {"x": 300, "y": 200}
    becomes(app.clicks, [["press", 1, 300, 200, []], ["release", 1, 300, 200, []]])


def test_clicks_hit_their_pixel_with_their_button(client, app):
    wanted = {
        "left": [1, 0, 0, []],
        "middle": [2, 1023, 767, []],
        "right": [3, 511, 1, []],
        "back": [8, 1, 383, []],
        "forward": [9, 777, 555, []],
    }
    for button, (_, x, y, _) in wanted.items():
        client.input_mouse("click", x, y, button=button)
    becomes(lambda: presses(app), list(wanted.values()))


def test_the_same_position_twice_after_a_person_moved_the_pointer(sway, client, app):
    with Person() as person:
        until(lambda: sway.reads(Person.NAME))
        for _ in range(3):
            client.input_mouse("move", 400, 300)
            becomes(lambda: [e[2:4] for e in app.pointer_events()[-1:]], [[400, 300]])
            person.set("REL_X", 50)
            until(lambda: app.pointer_events()[-1][2] > 400)


def test_a_double_click_is_not_taken_for_a_bouncing_contact(client, app):
    client.input_mouse("double_click", 100, 100)
    becomes(lambda: presses(app), [[1, 100, 100, []]] * 2)


def test_a_modifier_comes_before_its_click(client, app):
    client.input_mouse("click", 50, 60, modifiers=["ctrl", "shift"])
    client.input_mouse("click", 150, 60)
    becomes(lambda: presses(app), [[1, 50, 60, ["shift", "ctrl"]], [1, 150, 60, []]])


def test_dragging(client, app):
    client.input_mouse_drag(200, 210, 600, 410)
    becomes(app.clicks, [["press", 1, 200, 210, []], ["release", 1, 600, 410, []]])


def test_every_notch_of_the_wheel_arrives(client, app):
    client.input_mouse("scroll", 500, 500, dy=150, dx=-2)
    client.input_mouse("scroll", dy=-1, dx=1)
    turns = ["down"] * 150 + ["left"] * 2 + ["up", "right"]
    becomes(lambda: [event[1] for event in app.clicks()], turns)


def test_a_scaled_and_rotated_monitor_at_negative_x(sway, client, app):
    sway.tell(f"output {SECOND} enable mode 1024x768 scale 2 transform 90 position -384 100")
    client.input_mouse("click", 1000, 700)
    becomes(lambda: presses(app), [[1, 1000, 700, []]])
    sway.tell(f"move container to output {SECOND}")
    becomes(app.content_size, [384, 512])
    until(lambda: sway.screen().getpixel((380, 600)) == (255, 0, 0))
    app.clear()
    client.input_mouse("click", -284, 550)
    becomes(lambda: presses(app), [[1, 100, 450, []]])
