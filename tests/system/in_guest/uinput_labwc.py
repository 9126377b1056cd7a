"""uinput on labwc, which like a kiosk's compositor has no IPC to ask."""

import pytest

from deskbrid import NotSupported
from tests.rigs.pictures import RED, box_of
from tests.rigs.poll import becomes, until
from tests.system.in_guest.seat import ASCII, Labwc, type_text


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
