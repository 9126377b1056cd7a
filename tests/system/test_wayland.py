"""What only a Wayland desktop can get wrong: scales, several monitors, and being found."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from deskbrid import BackendError, InvalidParams, NotFound, NotSupported
from tests.rigs.apps import Apps
from tests.rigs.daemon import Daemon, next_event
from tests.rigs.desktops import CheckingClient, desktops
from tests.rigs.lending import Lender
from tests.rigs.pictures import BLUE, RED, box_of, centre
from tests.rigs.poll import PATIENCE, SLOWNESS, becomes, until
from tests.rigs.sandbox import stopped

NASTY = """a"; exec touch hacked; 'b', [c] \\ $x ")os.execute("touch hacked")--"""


@pytest.fixture(scope="module", params=desktops(wayland_only=True))
def lender(request):
    with Lender(request.param) as made:
        yield made


@pytest.fixture
def client(desktop, daemon):
    with CheckingClient(daemon.socket_path, desktop.unsupported) as connected:
        yield connected


@pytest.mark.parametrize(
    ("scale", "rotation", "x"),
    [
        (1.5, "normal", -800),
        *(
            pytest.param(*each, marks=pytest.mark.slow_on("gnome", "kwin"))
            for each in [
                (1.25, "normal", 1280),
                (2, "left", -450),
                (1, "right", 1280),
                (1, "inverted", 1280),
            ]
        ),
    ],
)
def test_find_a_square_on_an_odd_monitor_and_click_it(desktop, client, apps, scale, rotation, x):
    with client.events("monitor.*", timeout=PATIENCE) as events:
        desktop.add_monitor()
        name = next(each["data"]["name"] for each in events if not each["data"]["primary"])
        pixels = desktop.second_size if desktop.has_fixed_modes else (1200, 900)
        client.monitor_set_resolution(name, *pixels)
        client.monitor_set_scale(name, scale)
        turned = client.monitor_set_rotation(name, rotation)
        x = -turned["width"] if x < 0 and desktop.refuses_gaps else x
        monitor = client.monitor_set_position(name, x, 0)
        x = max(x, 0) if desktop.starts_at_origin else x
        next_event(events, "monitor.changed", name=name, x=x, scale=scale, rotation=rotation)
    size = [round(side / scale) for side in pixels]
    assert [monitor["width"], monitor["height"]] == size[
        :: -1 if rotation in ("left", "right") else 1
    ]
    assert desktop.monitor_as_seen(name) == (x, 0, scale)

    # With no way to place a window, it opens where the pointer is.
    client.input_mouse("move", *centre(monitor))
    app = apps.gtk(color="red", corner="blue")
    if "windows.move_resize" not in desktop.unsupported:
        placed = client.windows_move_resize(app.id, x=x + 20, y=60, width=300, height=200)
        assert placed["monitor"] == name
    client.input_mouse("move", 5, 5)
    for target in ({"monitor": name}, {}, {"max_size": 900}):

        def look(target=target):
            shot = client.screenshot(**target)
            picture, width = Image.open(shot["path"]), app.content_size()[0] * shot["scale"]
            is_painted = (red := box_of(picture, RED)) and abs(red["width"] - width) < 6
            return is_painted and (shot, box_of(picture, BLUE))

        shot, corner = until(look)
        assert "max_size" in target or shot["scale"] == pytest.approx(scale, abs=0.01)
        app.clear()
        clicked = client.input_mouse("click", *centre(corner), screenshot_id=shot["screenshot_id"])
        _, _, inner_x, inner_y, _ = until(app.clicks)[0]
        assert (inner_x, inner_y) == (pytest.approx(20, abs=3), pytest.approx(20, abs=3))
        assert client.input_mouse_position() == clicked
        client.input_mouse("move", 5, 5)
        becomes(lambda at=clicked: client.color_pick(at["x"], at["y"])["hex"], "#0000ff")


def test_disabling_and_enabling(desktop, client):
    desktop.add_monitor()
    first, second = until(
        lambda: len(on := [m for m in client.monitor_list() if m["enabled"]]) == 2 and on
    )
    if desktop.keeps_monitors_on:
        with pytest.raises(BackendError, match="refused"):
            client.monitor_disable(second["name"])
        assert desktop.monitor_as_seen(second["name"])
    else:
        assert not client.monitor_disable(second["name"])["enabled"]
        assert desktop.monitor_as_seen(second["name"]) is None
        with pytest.raises(InvalidParams, match="last monitor"):
            client.monitor_disable(first["name"])
        assert client.monitor_enable(second["name"])["x"] == first["width"]
    client.monitor_set_scale(first["name"], 1.25)
    assert desktop.monitor_as_seen(second["name"])[0] == first["width"] / 1.25


def test_the_position_is_right_after_the_person_moves_the_pointer(desktop, client, apps):
    app = apps.gtk(color="red")
    client.windows_fullscreen(app.id)
    becomes(app.content_size, list(desktop.size))
    client.input_mouse("move", 3, 3)
    desktop.person("move", 250, 500)
    x, y = desktop.size[0] // 4, desktop.size[1] // 2
    assert client.input_mouse("click") == {"x": x, "y": y}
    becomes(app.clicks, [["press", 1, x, y, []], ["release", 1, x, y, []]])


@pytest.mark.slow_on("gnome", "kwin")
def test_long_text_never_ends_a_stalled_app(desktop, client, apps):
    app, text = getattr(apps, desktop.terminal)(), "żółw and text " * 1500
    with stopped(app.process), pytest.raises(BackendError) as failure:
        client.input_keyboard("type", text=text, timeout_ms=1000 * SLOWNESS)
    client.input_keyboard("type", text=text[failure.value.details["typed"] :])
    becomes(app.text, text)


@pytest.mark.slow_on("kwin")
@pytest.mark.not_on("labwc", reason="Only its pid tells the focused app from the others")
def test_another_app_that_has_stalled_holds_up_no_text(desktop, client, apps):
    bystander, app = apps.gtk(), apps.gtk()
    with stopped(bystander.process):
        desktop.focus(bystander.window)
        client.windows_focus(app.id)
        client.input_keyboard("type", text="pasted ", method="paste")
        client.input_keyboard("type", text="żółw\nŻÓŁW")
    becomes(app.text, "pasted żółw\nŻÓŁW")


@pytest.mark.slow_on("kwin")
@pytest.mark.not_on("labwc", "gnome", "gnome_48", reason="It takes pids and data control")
def test_a_clipboard_manager_is_not_taken_for_the_app(desktop, daemon, apps):
    app, seen = apps.gtk(color="white"), desktop.folder / "seen"
    desktop.copy(b"before")
    manager = desktop.start("wl-paste", "--watch", "tee", seen)
    until(lambda: seen.exists() and seen.read_text())
    with ThreadPoolExecutor() as pool:
        with stopped(manager):
            pasting = pool.submit(daemon.client().input_keyboard, "type", text="x", method="paste")
            until(lambda: app.key_events() or pasting.done())
        with pytest.raises(BackendError, match="did not paste"):
            pasting.result()


@pytest.mark.slow_on("kwin")
def test_names_never_become_part_of_a_command(desktop, client, apps):
    app, other = apps.gtk(NASTY + "\nsecond line", app_id=NASTY), apps.gtk()
    for action in ("focus", "minimize", "restore", "fullscreen", "restore"):
        assert client.call(f"windows.{action}", window_id=NASTY)["id"] == app.id
    client.workspaces_move_window(app.id, desktop.second_workspace, follow=True)
    home = client.windows_get(other.id)["workspace_id"]
    desktop.give_workspace_only_a_name(NASTY)
    (named,) = until(
        lambda: [each for each in client.workspaces_list() if "hacked" in each["name"]]
    )
    client.workspaces_switch(home)
    assert client.workspaces_switch(named["id"])["name"] == named["name"]
    assert client.windows_close(NASTY)["closed"]
    assert not list(desktop.folder.rglob("hacked"))


def test_a_move_by_someone_else_is_an_event(desktop, client, apps):
    app = apps.gtk()
    client.windows_move_resize(app.id, x=50, y=50, width=400, height=300)
    with client.events("window.changed", timeout=PATIENCE) as events:
        desktop.nudge(app.window)
        assert next_event(events, "window.changed", fields=["geometry"])["window_id"] == app.id


@pytest.mark.slow_on("gnome", "kwin")
def test_a_stopped_compositor_does_not_keep_the_daemon_from_ending(desktop, daemon, client):
    client.windows_list()
    with stopped(desktop.server):
        daemon.process.terminate()
        assert daemon.process.wait(PATIENCE) == 0


@pytest.mark.slow_on("gnome", "kwin")
def test_a_stopped_compositor_is_an_error_in_time(desktop, client, apps):
    app = apps.gtk()
    client.clipboard_write("kept")
    with stopped(desktop.server):
        for action in ("windows.list", "screenshot", "clipboard.read", "input.mouse.position"):
            started = time.monotonic()
            with pytest.raises(BackendError) as failure:
                client.call(action, timeout_ms=300)
            assert failure.value.details["timed_out"]
            assert time.monotonic() - started < 2 * SLOWNESS
    client.input_keyboard("type", text="on", window_id=app.id)
    becomes(app.text, "on")
    assert desktop.paste() == b"kept"


@pytest.mark.slow_on("gnome", "kwin")
@pytest.mark.parametrize(
    "environment",
    [
        {"WAYLAND_DISPLAY": None, "SWAYSOCK": None, "HYPRLAND_INSTANCE_SIGNATURE": None},
        dict.fromkeys(("WAYLAND_DISPLAY", "DISPLAY", "SWAYSOCK", "HYPRLAND_INSTANCE_SIGNATURE")),
        {
            "WAYLAND_DISPLAY": "wayland-9",
            "DISPLAY": ":65001",
            "SWAYSOCK": "/gone",
            "HYPRLAND_INSTANCE_SIGNATURE": "gone",
        },
    ],
    ids=["only Xwayland", "nothing", "stale"],
)
def test_the_desktop_is_found_and_apps_get_its_variables(desktop, environment):
    with Daemon(desktop, env=environment) as daemon:
        client = daemon.client()
        assert client.system_info()["desktop"] == desktop.name
        for program in (desktop.terminal, "xterm"):
            window = client.windows_activate_or_launch(program)["window"]
            client.windows_close(window["id"])


@pytest.mark.slow_on("gnome", "kwin")
def test_the_compositor_restarts(desktop, daemon, client):
    old = Apps(desktop, client).gtk()
    with client.events("desktop.*", timeout=PATIENCE) as events:
        desktop.stop_server()
        next_event(events, "desktop.detached")
        with pytest.raises(NotSupported, match="no desktop"):
            client.windows_list()
        desktop.start_server()
        next_event(events, "desktop.attached")
    new = Apps(desktop, client).gtk()
    with pytest.raises(NotFound):
        client.windows_get(old.id)
    client.input_keyboard("type", text="again é")
    becomes(new.text, "again é")


def test_the_first_key_and_click_on_a_seat_with_no_devices(desktop):
    desktop.unplug_person()
    with Daemon(desktop) as earlier:
        app = Apps(desktop, earlier.client()).gtk(color="red")
        earlier.client().windows_fullscreen(app.id)
        becomes(app.content_size, list(desktop.size))
    with Daemon(desktop) as daemon:
        daemon.client().input_keyboard("key", key="a")
        daemon.client().input_mouse("click", 300, 300)
        becomes(lambda: [down for key, down, _ in app.key_events() if key == "a"], [True, False])
        becomes(lambda: len(app.clicks()), 2)
