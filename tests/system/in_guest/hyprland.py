"""What only Hyprland can get wrong. TEST_DESKTOPS chooses the dialect."""

import signal

import pytest

from deskbrid import NotSupported, PermissionDenied
from tests.contract.conftest import apps, client, daemon, desktop  # noqa: F401
from tests.rigs.pictures import BLUE, RED
from tests.rigs.poll import PATIENCE, becomes, until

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


def lock(desktop, color):
    locker = desktop.start("swaylock", "--color", "{:02x}{:02x}{:02x}".format(*color))
    becomes(lambda: desktop.screen().getpixel((5, 5)), color)
    return locker


def test_nothing_reaches_a_locked_screen_even_after_the_locker_dies(desktop, client, apps):
    def assert_all_is_refused():
        for attempt in (
            lambda: client.input_keyboard("type", text="password\n"),
            lambda: client.input_mouse("click", 5, 5),
            client.screenshot,
        ):
            with pytest.raises(PermissionDenied) as refusal:
                attempt()
            assert refusal.value.details["locked"]

    app = apps.gtk()
    job = client.start("input.keyboard", action="type", text="x" * 5000, delay_ms=50)
    until(app.text)
    locker = lock(desktop, BLUE)
    error = client.jobs_get(job, wait_ms=PATIENCE * 1000)["reply"]["error"]
    assert error["code"] == "permission_denied"
    assert_all_is_refused()
    locker.kill()
    locker.wait()
    assert_all_is_refused()

    desktop.set_option("misc:allow_session_lock_restore", 1)
    unlocking = lock(desktop, RED)
    unlocking.send_signal(signal.SIGUSR1)
    assert unlocking.wait(PATIENCE) == 0
    app.clear()
    client.input_keyboard("type", text="open", window_id=app.id)
    becomes(app.text, "open")
