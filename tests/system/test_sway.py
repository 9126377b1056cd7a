"""Sway's own habits."""

import signal
from concurrent.futures import ThreadPoolExecutor

import pytest

from deskbrid import BackendError, InvalidParams, NotSupported, PermissionDenied
from tests.rigs.apps import Apps
from tests.rigs.daemon import Daemon
from tests.rigs.poll import PATIENCE, becomes, until
from tests.rigs.sandbox import stopped
from tests.rigs.wayland import SwayDesktop


@pytest.fixture
def sway():
    with SwayDesktop() as desktop, Daemon(desktop) as daemon:
        client = daemon.client()
        with Apps(desktop, client) as apps:
            yield desktop, client, apps


def test_asking_for_the_pointer_leaves_the_focus_alone(sway):
    desktop, client, apps = sway
    desktop.swaymsg("focus_follows_mouse yes")
    apps.gtk()
    right = apps.gtk()
    client.input_mouse("move", 100, 300)
    client.windows_focus(right.id)
    assert client.input_mouse_position() == {"x": 100, "y": 300}
    client.input_keyboard("type", text="here")
    becomes(right.text, "here")


def test_a_menu_that_is_opening_neither_keeps_the_keys_nor_ends_its_app(sway):
    _, client, apps = sway
    wanted, other = apps.gtk(), apps.gtk(ms_per_event=20)
    ways_to_leave = (
        lambda: client.windows_focus(wanted.id),
        lambda: client.windows_minimize(other.id),
        lambda: client.workspaces_move_window(other.id, 2),
        lambda: client.workspaces_switch(1),
        lambda: client.workspaces_switch(1),
    )
    for count, leave in enumerate(ways_to_leave, 1):
        if count == len(ways_to_leave):
            client.windows_fullscreen(other.id)
        client.input_keyboard("key", key="Menu", window_id=other.id)
        leave()
        client.input_keyboard("type", text="MENU")
        becomes(lambda: (wanted.text(), other.text()), ("MENU" * count, ""))


def test_a_workspace_remembers_its_window(sway):
    desktop, client, apps = sway
    away, _ = apps.gtk(), apps.gtk()
    desktop.swaymsg("split vertical")
    client.workspaces_move_window(away.id, 2, follow=True)
    client.workspaces_switch(1)
    assert client.windows_get("focused")["workspace_id"] == 1


def test_retries_never_end_a_stalled_app(sway):
    _, client, apps = sway
    app, typed = apps.foot(), 0
    with stopped(app.process):
        for _ in range(40):
            try:
                typed += client.input_keyboard("type", text="xY" * 125, timeout_ms=30)["typed"]
            except BackendError as error:
                typed += error.details["typed"]
    becomes(app.text, "xY" * (typed // 2))
    assert 0 < typed < 10000


def test_the_pointer_never_ends_a_stalled_app(sway):
    _, client, apps = sway
    app = apps.gtk(color="red")
    for flood in (
        lambda step: client.input_mouse("move", 100 + step % 2, 100, timeout_ms=300),
        lambda _: client.input_mouse("scroll", dy=100, timeout_ms=300),
    ):
        with stopped(app.process), pytest.raises(BackendError, match="would end it"):
            list(map(flood, range(1000)))
        app.clear()
        client.input_mouse("click", 200, 200)
        until(lambda: any(event[0] == "release" for event in app.clicks()))


def test_a_type_too_long_for_one_message_is_refused(sway):
    desktop, client, _ = sway
    longest = "a/".ljust(4083, "b")
    client.clipboard_write("kept", mime_type=longest)
    with pytest.raises(InvalidParams, match="4083"):
        client.clipboard_write("lost", mime_type=longest + "b")
    assert desktop.paste(longest) == b"kept"


def test_no_keys_reach_swaylock(sway):
    desktop, client, apps = sway
    app, locker = apps.gtk(), desktop.start("swaylock", "--color", "0000ff")
    until(lambda: desktop.screen().getpixel((5, 5)) == (0, 0, 255))
    with pytest.raises(PermissionDenied, match="locked"):
        client.input_keyboard("type", text="guess")
    locker.send_signal(signal.SIGUSR1)
    locker.wait(PATIENCE)
    until(app.is_active)
    client.input_keyboard("type", text="back")
    becomes(app.text, "back")


def test_a_new_layout_midway_changes_nothing(sway):
    desktop, client, apps = sway
    app = apps.gtk()
    with ThreadPoolExecutor() as pool:
        typing = pool.submit(client.input_keyboard, "type", text="yz-é" * 2, delay_ms=400)
        until(app.text)
        desktop.swaymsg("input * xkb_layout de")
        typing.result()
    becomes(app.text, "yz-é" * 2)


def test_text_is_refused_in_a_binding_mode(sway):
    desktop, client, apps = sway
    app = apps.gtk()
    desktop.swaymsg("mode resize bindsym Escape mode default")
    desktop.swaymsg("mode resize")
    with pytest.raises(BackendError, match="resize"):
        client.input_keyboard("type", text="hello")
    client.input_keyboard("key", key="Escape")
    client.input_keyboard("type", text="now")
    becomes(app.text, "now")


def test_floating_windows_over_a_stack_keep_their_frames(sway):
    desktop, client, apps = sway
    desktop.swaymsg("layout stacking; for_window [title=.] floating enable")
    first = apps.gtk()
    desktop.swaymsg("border normal")
    place = {"x": 40, "y": 50, "width": 400, "height": 300}
    client.windows_move_resize(first.id, **place)
    first.open_window("second")
    becomes(lambda: len(client.windows_list()), 2)
    assert client.windows_get(first.id)["geometry"] == place


def test_window_actions_do_only_what_was_asked(sway):
    desktop, client, apps = sway
    tile, away = apps.gtk(), apps.gtk()
    client.workspaces_move_window(away.id, 2)
    place = {"x": 40, "y": 50, "width": 400, "height": 300}
    moved = client.windows_move_resize(away.id, **place)
    assert (moved["workspace_id"], moved["geometry"]) == (2, place)
    before = client.windows_get(tile.id)["geometry"]
    client.windows_minimize(tile.id)
    assert client.windows_restore(tile.id)["geometry"] == before
    apps.gtk()
    desktop.swaymsg("layout tabbed; focus parent; floating enable")
    with pytest.raises(NotSupported, match="group"):
        client.windows_minimize(tile.id)


def test_workspaces_whose_numbers_mislead(sway):
    desktop, client, apps = sway
    app = apps.gtk()
    for count, name in enumerate(("2:web", "2:mail", "03", "12345678901"), 2):
        desktop.swaymsg(f"workspace {name}")
        app.open_window(name)
        becomes(lambda: len(client.windows_list()), count)
    for workspace in client.workspaces_list():
        client.workspaces_switch(workspace["id"])
        assert desktop.active_workspace_name() == workspace["name"]
