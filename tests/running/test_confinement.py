"""A profile with apps sees and reaches those apps alone."""

import contextlib

import pytest
from PIL import Image

from deskbrid import InvalidParams, NotFound, PermissionDenied
from deskbrid.policy import confinement
from tests.rigs.poll import PATIENCE, becomes, until

MINE = {"x": 100, "y": 100, "width": 400, "height": 300}
THEIRS = {"x": 350, "y": 250, "width": 400, "height": 300}
RED, BLUE, BLACK = (255, 0, 0), (0, 0, 255), (0, 0, 0)


@pytest.fixture
def scene(client, apps, desktop):
    """The profile's window, partly under another app's."""
    mine = apps.canvas(MINE)
    theirs = apps.gtk("Private", "org.example.Bank", color="blue")
    client.windows_move_resize(theirs.id, **THEIRS)
    becomes(lambda: desktop.screen().getpixel((700, 500)), BLUE)
    return mine, theirs


def test_each_confined_port_has_a_say_in_every_method():
    for port, confined in confinement._CONFINED.items():
        assert {name for name in vars(port) if name[0] != "_"} <= vars(confined).keys()


def test_other_apps_are_not_listed_or_found(client, using, scene):
    (mine, theirs), narrow = scene, using("editor")
    client.layout_profiles_save("both", overwrite=True)
    assert [window["id"] for window in narrow.windows_list()] == [mine.id]
    assert "Private" not in str(narrow.layout_profiles_get("both"))
    assert [each["window_count"] for each in narrow.layout_profiles_list()] == [1]
    for attempt in (narrow.windows_get, narrow.windows_close, narrow.windows_focus):
        with pytest.raises(NotFound) as missing:
            attempt(theirs.id)
    with pytest.raises(NotFound) as missing:
        narrow.windows_get("zzz")
    assert "bank" not in missing.value.message.lower()
    with pytest.raises(NotFound):
        narrow.wait_for("window_exists", {"title": "Private"}, timeout_ms=100)
    with pytest.raises(PermissionDenied):
        narrow.windows_activate_or_launch("xterm")


def test_events_of_other_apps_do_not_come(using, scene):
    (mine, theirs), narrow = scene, using("editor")
    narrow.events_subscribe(["window.*"], initial=True)
    theirs.set_title("More private")
    until(lambda: using().windows_get(theirs.id)["title"] == "More private")
    mine.set_title("Last")
    heard = iter(lambda: narrow.next_event(PATIENCE)["data"]["window"]["title"], "Last")
    assert set(heard) == {mine.title}


def test_capture_is_black_but_for_its_own_apps(client, using, scene):
    narrow = using("editor")
    shot = Image.open(narrow.screenshot()["path"])
    assert [shot.getpixel(at) for at in ((200, 200), (450, 350), (700, 500))] == [RED, BLACK, BLACK]
    assert BLUE not in {color for _, color in shot.getcolors(1 << 20)}
    assert narrow.color_pick(700, 500)["hex"] == "#000000"
    narrow.windows_focus("editor")
    becomes(lambda: narrow.color_pick(450, 350)["hex"], "#ff0000")


def test_the_pointer_reaches_only_its_own_apps(client, using, scene):
    (mine, theirs), narrow = scene, using("editor")
    client.input_mouse("move", 700, 500)
    for place in ({"x": 450, "y": 350}, {"x": 20, "y": 20}, {}):
        with pytest.raises(PermissionDenied):
            narrow.input_mouse("click", **place)
    with pytest.raises(PermissionDenied):
        narrow.input_mouse("scroll", dy=1)
    narrow.input_mouse("click", 200, 200)
    becomes(lambda: len(mine.clicks()), 2)
    assert [event for event in theirs.pointer_events() if event[0] != "motion"] == []


def test_keys_reach_only_its_own_apps(using, apps):
    mine, theirs, narrow = apps.gtk(), apps.gtk("Private", "org.example.Bank"), using("editor")
    with pytest.raises(PermissionDenied, match="none of them has the focus"):
        narrow.input_keyboard("type", text="x")
    narrow.input_keyboard("type", text="mine", window_id="editor")
    for keys in ("super+d", "alt+Tab", "alt+F2", "ctrl+alt+t", "Print", "XF86PowerOff"):
        with pytest.raises(PermissionDenied):
            narrow.input_keyboard("combo", keys=keys)
    with pytest.raises(PermissionDenied):
        narrow.input_keyboard("down", key="alt")
    narrow.input_keyboard("down", key="ctrl")
    with pytest.raises(PermissionDenied):
        narrow.input_keyboard("combo", keys="alt+t")
    narrow.input_keyboard("up", key="ctrl")
    narrow.input_keyboard("combo", keys="ctrl+a")
    becomes(mine.selected, "mine")
    assert theirs.key_events() == []


def test_elements_of_other_apps_are_out_of_reach(client, using, apps):
    mine, theirs, narrow = apps.gtk(), apps.gtk("Private", "org.example.Bank"), using("editor")
    client.input_keyboard("type", text="balance")
    (field,) = client.ui_find(role="textbox", window_id=theirs.id)
    taken = client.ui_snapshot(theirs.id)["snapshot_id"]
    for attempt in (
        lambda: narrow.ui_get_text(ref=field["ref"]),
        lambda: narrow.ui_set_text("x", ref=field["ref"]),
        lambda: narrow.ui_snapshot(theirs.id),
        narrow.ui_snapshot,
    ):
        with pytest.raises(NotFound):
            attempt()
    narrow.ui_set_text("mine", role="textbox")
    assert (mine.text(), theirs.text()) == ("mine", "balance")
    with contextlib.suppress(NotFound, InvalidParams):
        assert "balance" not in str(narrow.ui_snapshot(mine.id, since=taken))
    with contextlib.suppress(NotFound, InvalidParams):
        assert "balance" not in str(narrow.ui_snapshot(since=taken))


def test_a_key_that_was_refused_does_not_count_as_held(using, apps):
    mine = apps.gtk()
    with pytest.raises(PermissionDenied):
        using("editor").input_keyboard("down", key="alt")
    using("editor").input_keyboard("key", key="period")
    becomes(mine.text, ".")
