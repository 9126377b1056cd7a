"""Typing through uinput into a GTK app, on Sway's libinput backend."""

import threading

import pytest

from deskbrid import BackendError, NotSupported
from tests.rigs.poll import PATIENCE, becomes, until
from tests.rigs.sandbox import stopped
from tests.system.in_guest.seat import (
    ASCII,
    OWN_KEYBOARD,
    Person,
    Sway,
    attached,
    front_terminal,
    keys_down,
    type_text,
)

NAME = "Deskbrid virtual keyboard"


@pytest.fixture(scope="module")
def sway():
    with Sway() as made:
        yield made


@pytest.fixture(scope="module")
def editor(sway):
    with sway.app() as made:
        yield made


@pytest.fixture
def app(sway, editor):
    sway.set_layout("us")
    editor.clear()
    return editor


def plug_in(sway):
    person = Person()
    until(lambda: sway.reads(Person.NAME))
    return person


def test_the_first_key_of_a_new_device_arrives(sway, app):
    with sway.driven() as client:
        type_text(client, "first")
        becomes(app.text, "first")
        capability = client.system_capabilities()["actions"]["input.keyboard"]
    assert (capability["mechanism"], capability["degraded"]) == ("uinput", True)


def test_a_killed_daemon_leaves_no_key_down(sway, app):
    with sway.daemon() as daemon:
        attached(daemon).input_keyboard("down", key="shift")
        becomes(app.held, ["key 50"])
        daemon.process.kill()
        becomes(app.held, [])


def test_raw_events_come_from_the_person_alone(sway, app):
    with plug_in(sway) as person, sway.driven(raw_input_events=True) as client:
        events = client.events("input.key", timeout=PATIENCE)
        type_text(client, "a")
        person.tap("KEY_B")
        assert next(events)["data"] == {"code": 48, "pressed": True}
        becomes(app.text, "ab")


class TestOneDaemon:
    @pytest.fixture(scope="class")
    def client(self, sway, editor):
        with sway.driven() as made:
            yield made

    @pytest.fixture(scope="class")
    def person(self, sway):
        with plug_in(sway) as made:
            yield made

    @pytest.fixture(autouse=True)
    def nothing_is_left_down(self, client, app):
        yield
        assert keys_down(NAME) == []
        becomes(app.held, [])

    @pytest.mark.parametrize(
        ("layout", "extra"),
        [
            ("us", "\n\t"),
            ("de", "€ßüÄéÔ"),
            ("fr", "€éçêÏ"),
            ("us(dvorak)", ""),
            ("us(intl)", "^a`e~n'c\"u^"),
        ],
    )
    def test_text_is_exact_on_the_layout_in_force(self, sway, client, app, layout, extra):
        sway.set_layout(layout)
        type_text(client, ASCII + extra)
        type_text(client, "e")
        becomes(app.text, ASCII + extra + "e")

    def test_long_text_overflows_no_buffer(self, client, app):
        text = ("aaBBcc, DDee! " * 5 + "\n") * 10
        type_text(client, text)
        becomes(app.text, text)

    def test_a_missing_character_is_refused_before_any_key(self, client, app):
        with pytest.raises(NotSupported, match=r'"é" \(U\+00E9\).*paste') as refusal:
            type_text(client, "one\n" + "x" * 300 + "é")
        assert refusal.value.details == {"typed": 0}
        with pytest.raises(NotSupported, match="paste"):
            client.input_keyboard("combo", keys=["ctrl", "é"])
        type_text(client, "z")
        becomes(app.key_events, [["z", True, []], ["z", False, []]])

    def test_pasting_enters_what_the_layout_lacks(self, client, app):
        type_text(client, "żółw 😀", method="paste", timeout_ms=PATIENCE * 1000)
        becomes(app.text, "żółw 😀")

    @pytest.mark.parametrize("active", [0, 1])
    def test_several_layouts(self, sway, client, app, active):
        sway.set_layout("us,ru")
        sway.tell(f"input type:keyboard xkb_switch_layout {active}")
        type_text(client, "Yes Да, no")
        client.input_keyboard("combo", keys=["ctrl", "a"])
        becomes(app.selected, "Yes Да, no")
        assert sway.active_layouts() == {active}

    def test_caps_lock_is_set_aside_and_put_back(self, sway, client, app, person):
        sway.set_layout("de")
        person.tap("KEY_CAPSLOCK")
        until(person.has_caps_lock)
        type_text(client, "Straße 1µ")
        client.input_keyboard("key", key="x")
        person.tap("KEY_A")
        becomes(app.text, "Straße 1µxA")
        client.input_keyboard("key", key="capslock")
        becomes(person.has_caps_lock, False)

    def test_a_key_that_we_hold_alters_shortcuts_but_not_text(self, client, app):
        client.input_keyboard("down", key="ctrl")
        type_text(client, "aB")
        client.input_keyboard("key", key="a")
        client.input_keyboard("up", key="ctrl")
        becomes(app.selected, "aB")

    def test_typing_waits_for_a_person_to_let_go_of_a_modifier(self, client, app, person):
        person.set("KEY_LEFTSHIFT", 1)
        with pytest.raises(BackendError, match="modifier is held"):
            type_text(client, "no")
        typing = threading.Thread(target=type_text, args=(client, "yes"))
        typing.start()
        person.set("KEY_LEFTSHIFT", 0)
        typing.join(PATIENCE)
        becomes(app.text, "yes")

    def test_a_stopped_compositor_gets_no_keys(self, sway, client, app):
        with stopped(sway.server), pytest.raises(BackendError) as failure:
            type_text(client, "lost")
        assert failure.value.details == {"timed_out": True, "typed": 0}
        type_text(client, "back")
        becomes(app.text, "back")

    def test_a_stopped_app_is_not_flooded(self, client, app):
        text = "0123456789" * 300
        with stopped(app.process), pytest.raises(BackendError, match="stopped reading") as failure:
            type_text(client, text)
        becomes(app.text, text[: failure.value.details["typed"]])

    def test_no_key_goes_to_another_session(self, sway, client, app, person):
        person.tap("KEY_LEFTCTRL", "KEY_LEFTALT", "KEY_F2")
        becomes(front_terminal, "tty2")
        with pytest.raises(BackendError, match="to the front"):
            type_text(client, "secret")
        person.tap("KEY_LEFTALT", "KEY_F1")
        becomes(front_terminal, "tty1")
        type_text(client, "back", timeout_ms=PATIENCE * 1000)
        becomes(app.text, "back")

    def test_our_keyboard_may_have_another_layout_than_the_persons(self, sway, client, app, person):
        sway.set_layout("de", device=OWN_KEYBOARD)
        person.tap("KEY_Y")
        becomes(app.text, "y")
        type_text(client, "yz@")
        becomes(app.text, "yyz@")
