"""uinput on labwc, which like a kiosk's compositor has no IPC to ask."""

from pathlib import Path

import pytest

from deskbrid import NotSupported
from tests.rigs.pictures import RED, box_of
from tests.rigs.poll import becomes, until
from tests.rigs.sandbox import end
from tests.system.in_guest.seat import ASCII, Labwc, type_text


def test_the_first_key_of_the_seats_first_keyboard_arrives():
    with Labwc() as labwc:
        assert "capabilities: pointer\n" in labwc.output("wayland-info")
        typed = labwc.folder / "typed"
        labwc.start("foot", "-o", "colors.background=ff0000", "sh", "-c", f"cat >{typed}")
        until(lambda: typed.exists() and box_of(labwc.screen(), RED))
        with labwc.driven() as client:
            type_text(client, "First\n")
            becomes(typed.read_text, "First\n")


def test_typing_and_clicking():
    with Labwc(XKB_DEFAULT_LAYOUT="de") as labwc, labwc.driven() as client:
        with labwc.app() as editor:
            type_text(client, ASCII + "ü€")
            becomes(editor.text, ASCII + "ü€")
        with labwc.app(color="red") as canvas:
            box = until(lambda: box_of(labwc.screen(), RED))
            client.input_mouse("click", box["x"] + 30, box["y"] + 40)
            becomes(canvas.clicks, [["press", 1, 30, 40, []], ["release", 1, 30, 40, []]])


def test_only_what_all_layouts_agree_on_is_typed():
    with Labwc(XKB_DEFAULT_LAYOUT="us,de") as labwc, labwc.app() as app, labwc.driven() as client:
        with pytest.raises(NotSupported, match=r'"y".*English \(US\) and German'):
            type_text(client, "day")
        type_text(client, "Hello 1")
        client.input_keyboard("combo", keys=["ctrl", "a"])
        becomes(app.selected, "Hello 1")
        assert app.text() == "Hello 1"


def test_the_devices_go_with_the_compositor():
    def own_devices():
        return Path("/proc/bus/input/devices").read_text().count("Deskbrid virtual")

    with Labwc() as labwc, labwc.driven(raw_input_events=True):
        assert own_devices() == 2
        end(labwc.server)
        becomes(own_devices, 0)
