"""A user who may make devices and read none, as a rule with the tag uaccess allows."""

from tests.rigs.poll import becomes
from tests.system.in_guest.seat import ASCII, Sway, attached, type_text


def test_typing_is_exact_and_the_limits_are_told():
    with Sway() as sway, sway.app() as app, sway.daemon(raw_input_events=True) as daemon:
        client = attached(daemon)
        client.input_keyboard("key", key="capslock")
        type_text(client, ASCII)
        becomes(app.text, ASCII)
        capability = client.system_capabilities()["actions"]["input.keyboard"]
        assert capability["mechanism"] == "uinput"
        assert "modifier that a person holds" in capability["reason"]
        assert "this compositor hides its devices" in capability["reason"]
        assert "no raw input events. No device in /dev/input can be read. Join" in daemon.log
