"""What only Hyprland can get wrong. TEST_DESKTOPS chooses the dialect."""

import pytest

from deskbrid import NotSupported
from tests.contract.conftest import apps, client, daemon, desktop  # noqa: F401
from tests.rigs.poll import becomes, until

# ruff: noqa: F811

LEFT_META = 125
PLACE = {"x": 150, "y": 120, "width": 500, "height": 320}


def test_a_held_super_reaches_single_keys_but_never_text(desktop, client, apps):
    desktop.configure("bind SUPER,Q,workspace,5", 'hl.bind("SUPER+Q", hl.dsp.focus({workspace=5}))')
    app = apps.gtk()
    desktop.physical_key(LEFT_META, True)
    try:
        client.input_keyboard("type", text="qé")
        becomes(app.text, "qé")
        assert desktop.active_workspace_name() == "1"
        client.input_keyboard("key", key="q")
        becomes(desktop.active_workspace_name, "5")
    finally:
        desktop.physical_key(LEFT_META, False)


def test_only_the_named_tile_changes(desktop, client, apps):
    first, second = apps.gtk(app_id="tiled"), apps.gtk(app_id="tiled")
    assert client.windows_get(first.id)["geometry"]["width"] == desktop.size[0] // 2
    assert client.windows_maximize(first.id)["is_maximized"]
    assert not client.windows_get(second.id)["is_maximized"]
    assert client.windows_move_resize(first.id, **PLACE)["geometry"] == PLACE
    assert client.windows_get(second.id)["geometry"]["width"] == desktop.size[0]


def test_a_workspace_name_with_punctuation_is_never_passed(desktop, client, apps):
    resident, other = apps.gtk(), apps.gtk()
    client.windows_focus(resident.id)
    desktop.give_workspace_only_a_name('a"b')
    (named,) = until(lambda: [each for each in client.workspaces_list() if each["id"] < 0])
    with pytest.raises(NotSupported, match="not safe"):
        client.workspaces_move_window(other.id, named["id"])
    assert client.windows_get(other.id)["workspace_id"] == other.window["workspace_id"]
