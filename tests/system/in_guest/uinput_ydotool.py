"""A user with no right to any device, beside a ydotoold that has."""

import pytest

from deskbrid import BackendError, NotSupported
from tests.rigs.poll import becomes, until
from tests.rigs.sandbox import end, stopped
from tests.system.in_guest.seat import ASCII, Sway, attached, type_text

NAME = "ydotoold virtual device"


@pytest.fixture(scope="module")
def sway():
    with Sway(XKB_DEFAULT_LAYOUT="de") as made:
        yield made


@pytest.fixture(scope="module")
def editor(sway):
    with sway.app() as made:
        yield made


@pytest.fixture
def app(editor):
    editor.clear()
    return editor


def start_ydotoold(sway):
    until(lambda: not sway.reads(NAME))
    process = sway.start("/usr/local/bin/ydotoold", "-p", sway.runtime / ".ydotool_socket")
    until(lambda: sway.reads(NAME))
    return process


@pytest.fixture
def ydotoold(sway):
    process = start_ydotoold(sway)
    yield process
    end(process)


def test_with_no_access_at_all_the_remedy_is_given(sway):
    with sway.driven() as client:
        with pytest.raises(NotSupported, match=r"No ydotoold .* apt install deskbrid-uinput"):
            type_text(client, "a")
        with pytest.raises(NotSupported, match="apt install deskbrid-uinput"):
            client.input_mouse("click", 1, 1)


def test_text_is_exact_and_clicks_are_refused(sway, app, ydotoold):
    with sway.driven() as client:
        type_text(client, (ASCII + "ü€é\n") * 4)
        client.input_keyboard("key", key="capslock")
        type_text(client, "Straße")
        client.input_keyboard("key", key="capslock")
        becomes(app.text, (ASCII + "ü€é\n") * 4 + "Straße")
        assert client.system_capabilities()["actions"]["input.keyboard"]["mechanism"] == "ydotoold"
        with pytest.raises(NotSupported, match="clicks would miss"):
            client.input_mouse("click", 1, 1)


def test_a_stopped_or_restarted_ydotoold(sway, app, ydotoold):
    with sway.driven() as client:
        with stopped(ydotoold), pytest.raises(BackendError, match="stopped reading its socket"):
            type_text(client, "lost")
        type_text(client, "a")
        end(ydotoold)
        with pytest.raises(BackendError, match="Cannot reach ydotoold"):
            type_text(client, "lost")
        restarted = start_ydotoold(sway)
        type_text(client, "b")
        becomes(app.text, "ab")
        end(restarted)


def test_stopping_the_daemon_releases_its_keys(sway, app, ydotoold):
    with sway.daemon() as daemon:
        attached(daemon).input_keyboard("down", key="shift")
        becomes(app.held, ["key 50"])
    becomes(app.held, [])
