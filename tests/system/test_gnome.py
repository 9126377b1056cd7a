"""What only GNOME can get wrong, with the extension loaded."""

import contextlib
import os
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from jeepney import DBusErrorResponse
from PIL import Image

from deskbrid import BackendError, InvalidParams, NotFound, NotSupported, PermissionDenied
from deskbrid.backends.gnome.bundle import UUID
from deskbrid.backends.gnome.shell import Extension
from deskbrid.host.bus.connection import Connection
from deskbrid.host.bus.remote import THE_BUS
from tests.rigs.daemon import Daemon, next_event
from tests.rigs.desktops import desktops
from tests.rigs.gnome import SHELL
from tests.rigs.lending import Lender
from tests.rigs.pictures import BLUE, RED, box_of, centre
from tests.rigs.poll import PATIENCE, becomes, until
from tests.rigs.sandbox import DESKBRID, end, stopped

EXTENSION = SHELL, "/org/deskbrid/Shell", "org.deskbrid.Shell"
KEY_D, KEY_SHIFT, SHIFT_MASK = 32, 42, 1


@pytest.fixture(scope="module", params=[each for each in desktops() if "gnome" in each.id])
def lender(request):
    with Lender(request.param) as made:
        yield made


def test_only_an_owner_of_the_daemons_name_is_answered(desktop, client):
    assert client.windows_list() == []
    with pytest.raises(DBusErrorResponse, match="AccessDenied"):
        desktop.bus.call(*EXTENSION, "Describe")
    with pytest.raises(DBusErrorResponse, match="AccessDenied"):
        desktop.bus.call(*EXTENSION, "Move", "ii", 5, 5)
    attach = (
        "gdbus",
        "call",
        "-e",
        "-d",
        SHELL,
        "-o",
        EXTENSION[1],
        "-m",
        f"{EXTENSION[2]}.Attach",
    )
    ours, theirs = socket.socketpair()
    with ours, theirs:
        number = theirs.fileno()
        refused = desktop.run(*attach, f"handle {number}", pass_fds=[number], check=False)
    assert b"Only an owner of org.deskbrid" in refused.stderr


def test_a_killed_daemon_leaves_the_keyboard_as_it_was_and_the_next_works(desktop, client, apps):
    app, before = apps.gtk(), desktop.keymap()
    with Daemon(desktop) as doomed:
        doomed.client().input_mouse("down", *centre(app.window["geometry"]))
        doomed.wire().send(
            {"type": "input.keyboard", "action": "type", "text": "日" * 999, "delay_ms": 100}
        )
        until(app.text)
        assert desktop.keymap() != before
        desktop.physical_tap(KEY_D)
        until(lambda: "d" in app.text())
        doomed.process.kill()
    becomes(desktop.keymap, before)
    becomes(lambda: desktop.script("global.get_pointer()[2]"), 0)
    assert not list(desktop.runtime.glob("deskbrid-keymap*"))
    app.clear()
    client.input_keyboard("type", text="still 本", window_id=app.id)
    becomes(app.text, "still 本")


@contextlib.contextmanager
def threads_taking_turns(process):
    """They share one core, and none takes it from another upon waking."""

    def schedule(policy, cores):
        for thread in map(int, os.listdir(f"/proc/{process.pid}/task")):
            with contextlib.suppress(ProcessLookupError):
                os.sched_setscheduler(thread, policy, os.sched_param(0))
                os.sched_setaffinity(thread, cores)

    schedule(os.SCHED_BATCH, [min(os.sched_getaffinity(0))])
    yield
    schedule(os.SCHED_OTHER, os.sched_getaffinity(0))


def test_a_daemon_that_goes_with_a_key_on_its_way_does_not_crash_the_shell(desktop, client):
    press_and_go = f"""(service => service._clients.forEach((client, name) => {{
        client.devices.keys([{KEY_SHIFT + 8}]);
        service._detach(name);
    }}))(Main.extensionManager.lookup('{UUID}').stateObj)"""
    client.input_keyboard("key", key="shift")
    with threads_taking_turns(desktop.server):
        desktop.script(press_and_go)
        desktop.physical_tap(KEY_D)
    becomes(lambda: desktop.script("global.get_pointer()[2]"), 0)


@pytest.mark.parametrize("keeps_extension", [True, False])
def test_a_locked_screen_refuses_input_and_capture(desktop, client, apps, keeps_extension):
    app = apps.gtk()
    with client.events("desktop.*", timeout=PATIENCE) as events:
        desktop.lock()
        if not keeps_extension:
            desktop.run("gnome-extensions", "disable", UUID)
            next_event(events, "desktop.attached")
    for request in (
        {"action": "input.keyboard", "params": {"action": "type", "text": "hunter2\n"}},
        {"action": "input.keyboard", "params": {"action": "key", "key": "a", "window_id": app.id}},
        {"action": "input.mouse", "params": {"action": "click", "x": 5, "y": 5}},
        {"action": "screenshot", "params": {}},
    ):
        with pytest.raises(PermissionDenied, match="locked"):
            client.call(request["action"], **request["params"])
    assert not keeps_extension or client.windows_get(app.id)
    desktop.lock(False)
    desktop.run(*DESKBRID, "setup")
    until(lambda: client.system_capabilities()["actions"]["windows.list"]["supported"])
    client.input_keyboard("type", text="open", window_id=app.title)
    becomes(app.text, "open")


def test_a_lock_that_comes_midway_stops_the_text_and_brings_the_layout_back(desktop, daemon, apps):
    app, before = apps.gtk(), desktop.keymap()
    with ThreadPoolExecutor() as pool:
        typing = pool.submit(daemon.client().input_keyboard, "type", text="日" * 999, delay_ms=20)
        until(app.text)
        desktop.lock()
        with pytest.raises(PermissionDenied) as refusal:
            typing.result()
    assert desktop.keymap() == before
    becomes(lambda: len(app.text()), refusal.value.details["typed"])


def test_the_clipboard_comes_back_after_the_lock_screen_has_ended_its_session(desktop, client):
    """A headless Shell leaves this step out when it locks."""
    client.clipboard_write("hunter2", secret=True)
    control = "global.backend.get_remote_access_controller()"
    desktop.lock()
    desktop.script(f"{control}.inhibit_remote_access()")
    try:
        with pytest.raises(PermissionDenied, match="locked"):
            until(lambda: not client.clipboard_read())
    finally:
        desktop.script(f"{control}.uninhibit_remote_access()")
    desktop.lock(False)
    assert desktop.paste() in (None, b"")
    desktop.copy(b"after")
    becomes(lambda: [entry["text"] for entry in client.clipboard_history()["entries"]], ["after"])


def test_a_secret_stays_one_when_gnome_takes_it_over(desktop, client, apps):
    app = apps.gtk()
    with client.events("clipboard.changed", timeout=PATIENCE) as events:
        app.copy_secret("hunter2")
        next_event(events, "clipboard.changed", secret=True)
    assert client.clipboard_read()["text"] == "hunter2"
    apps.quit(app)
    assert desktop.paste() == b"hunter2"
    assert "x-kde-passwordManagerHint" in client.clipboard_read()["mime_types"]
    assert client.clipboard_history() == {"entries": []}


def test_a_long_primary_selection_is_read_whole(desktop, client):
    text = " ".join(map(str, range(500_000)))
    owner = desktop.copy(text.encode(), selection="primary")
    is_whole = client.clipboard_read(selection="primary")["text"] == text
    assert is_whole
    with stopped(owner), pytest.raises(BackendError, match="owns the clipboard"):
        client.clipboard_read(selection="primary", timeout_ms=300)


@pytest.mark.slow
def test_emoji_reach_a_page_that_refuses_pastes(client, apps):
    app = apps.chromium("field.onpaste = event => event.preventDefault()")
    client.input_keyboard("type", text="a 😀 ż")
    becomes(app.text, "a 😀 ż")


def test_pasted_text_does_not_linger_in_an_empty_clipboard(desktop, client, apps):
    end(desktop.copy(b"x", "application/x-unkept"))
    app = apps.gtk()
    client.input_keyboard("type", text="hunter2", method="paste")
    becomes(app.text, "hunter2")
    assert desktop.paste() is None


def test_keys_for_a_window_never_go_to_the_shell(desktop, client, apps):
    app = apps.gtk()
    client.input_keyboard("key", key="super")
    becomes(lambda: client.windows_get(app.id)["is_focused"], False)
    client.input_keyboard("type", text="Grüße")
    becomes(lambda: desktop.script("Main.overview.searchEntry.text"), "Grüße")
    client.input_keyboard("type", text="here", window_id=app.id)
    desktop.script("Main.openRunDialog()")
    with pytest.raises(BackendError, match=r"GNOME Shell would take|did not focus"):
        client.input_keyboard("type", text="touch hacked\n", window_id=app.id)
    client.input_keyboard("key", key="Escape")
    until(lambda: desktop.script("Main.modalCount == 0"))
    assert app.text() == "here"


def test_the_wheel_turns_by_the_call_that_mutter_has_after_51(desktop, client, apps):
    app, call = apps.gtk(color="red"), "Clutter.VirtualInputDevice.prototype.notify_scroll_discrete"
    desktop.script(f"globalThis.turns = []; {call} = (_, x, y) => turns.push([x, y]); 0")
    try:
        client.input_mouse("scroll", *centre(app.window["geometry"]), dx=-1, dy=2)
    finally:
        desktop.script(f"delete {call}")
    assert desktop.script("turns") == [[0, 120], [0, 120], [-120, 0]]


def test_odd_titles_of_an_x_app(desktop, client, apps):
    app = apps.xterm()
    (x_id,) = desktop.output("xdotool", "search", "--class", "xterm").split()
    xprop = ("xprop", "-id", x_id)
    desktop.run(*xprop, "-remove", "_NET_WM_NAME")
    for kind, title, shown in (("8s", "caf\udce9", "café"), ("8s", "", "")):
        desktop.run(*xprop, "-f", "WM_NAME", kind, "-set", "WM_NAME", title)
        becomes(lambda: client.windows_get(app.id)["title"], shown)
    desktop.run("xdotool", "set_window", "--name", "bad \udcff\udcfe", x_id)
    desktop.run(*xprop, "-f", "WM_CLASS", "8s", "-set", "WM_CLASS", "\udcff")
    client.input_keyboard("type", text="on", window_id=app.id)
    becomes(app.text, "on")
    assert [window["id"] for window in client.windows_list()] == [app.id]


def test_tiles_leave_the_top_bar_free(desktop, client, apps):
    app = apps.gtk(color="red")
    desktop.show_top_bar(True)
    bar = desktop.script("Main.panel.height")
    tile = client.windows_tile(app.id, "left")["geometry"]
    assert (tile["y"], tile["height"]) == (bar, desktop.size[1] - bar)
    assert not client.screenshot(window_id=app.id)["covered"]


def test_workspaces_that_come_and_go(desktop, client, apps):
    app = apps.gtk()
    desktop.set("org.gnome.mutter", "dynamic-workspaces", "true")
    becomes(lambda: len(client.workspaces_list()), 2)
    assert client.workspaces_move_window(app.id, 1, follow=True)["is_focused"]
    # GNOME then drops the first, which is empty.
    becomes(lambda: client.windows_get(app.id)["workspace_id"], 0)


def test_a_scale_that_gnome_lacks_and_a_gap_are_refused(desktop, client):
    desktop.add_monitor()
    first, second = client.monitor_list()
    with pytest.raises(InvalidParams, match="only these scales: 1, "):
        client.monitor_set_scale(second["name"], 7)
    with pytest.raises(InvalidParams, match="adjacent"):
        client.monitor_set_position(second["name"], 5000, 0)
    assert client.monitor_list() == [first, second]
    assert client.monitor_set_primary(second["name"])["primary"]
    assert desktop.script("Main.layoutManager.primaryMonitor.x") == second["x"]
    assert not client.monitor_disable(second["name"])["enabled"]
    assert client.monitor_list() == [first, {**client.monitor_list()[1], "primary": False}]


def test_without_fractional_scaling_a_desktop_pixel_is_a_monitors_pixel(desktop, client, apps):
    desktop.add_monitor(**{"layout-mode": ("u", 2)})
    monitor = client.monitor_set_scale(client.monitor_list()[1]["name"], 2)
    assert (monitor["scale"], monitor["width"], monitor["height"]) == (2, *desktop.second_size)
    client.input_mouse("move", *centre(monitor))
    app = apps.gtk(color="red", corner="blue")
    client.windows_move_resize(app.id, x=monitor["x"] + 40, y=60, width=800, height=600)

    def look():
        shot = client.screenshot(monitor=monitor["name"])
        red = box_of(picture := Image.open(shot["path"]), RED)
        return red and red["width"] == 2 * app.content_size()[0] and (shot, box_of(picture, BLUE))

    shot, corner = until(look)
    client.input_mouse("click", *centre(corner), screenshot_id=shot["screenshot_id"])
    assert until(app.clicks)[0][2:4] == [20, 20]


def test_the_extension_is_turned_off_and_on_again(desktop, client):
    with client.events("desktop.*", timeout=PATIENCE) as events:
        assert client.windows_list() == []
        desktop.run("gnome-extensions", "disable", UUID)
        next_event(events, "desktop.detached")
        next_event(events, "desktop.attached")
        with pytest.raises(NotSupported, match=r"turned off. Run: deskbrid setup"):
            client.windows_list()
        assert "Log out" not in desktop.output(*DESKBRID, "setup")
        next_event(events, "desktop.attached")
    assert client.windows_list() == []


@pytest.mark.parametrize("kind", ["gtk", "qt", "foot", "xterm"])
def test_text_is_exact_while_an_input_method_is_on(desktop, client, apps, kind):
    app = getattr(apps, kind)()
    desktop.set("org.gnome.desktop.input-sources", "sources", [("xkb", "us"), ("ibus", "hangul")])
    until(lambda: len(client.input_layouts_list()) == 2)
    assert client.input_layout_set("hangul")["is_active"]
    client.input_keyboard("type", text="gksrmf 한글\n")
    becomes(app.text, "gksrmf 한글\n")


def test_a_held_key_does_not_repeat_into_the_password_prompt(desktop, client, apps):
    app = apps.gtk()
    client.input_keyboard("down", key="shift")
    client.input_mouse("move", 5, 5)
    assert desktop.script("global.get_pointer()[2]") == SHIFT_MASK
    desktop.lock()
    becomes(lambda: desktop.script("global.get_pointer()[2]"), 0)
    desktop.lock(False)
    until(app.is_active)
    client.input_keyboard("combo", keys="shift+a")
    becomes(app.text, "A")


def test_layouts_that_change_while_a_keymap_is_borrowed(desktop, client, apps):
    app = apps.gtk()
    client.input_keyboard("down", key="日")
    desktop.set_layout("de,us")
    client.input_layout_set("us")
    client.input_keyboard("type", text="zy")
    becomes(app.text, "日zy")


@pytest.mark.slow_on("gnome")
def test_a_desktop_past_the_largest_texture_does_not_crash_the_shell(desktop):
    with type(desktop)("8000x64") as wide, Daemon(wide) as daemon:
        wide.add_monitor()
        client = daemon.client()
        strip = {"x": 0, "y": 0, "width": 8900, "height": 8}
        assert client.screenshot(region=strip)["width"] == 8900
        second = client.monitor_set_scale(client.monitor_list()[1]["name"], 2)
        with pytest.raises(InvalidParams, match="Capture one monitor"):
            client.screenshot()
        assert client.screenshot(monitor=second["name"])["width"] == wide.second_size[0]


def test_an_area_on_no_monitor_does_not_crash_the_shell(desktop):
    """The daemon asks for one only if a monitor has gone since it looked."""
    with contextlib.closing(Connection(desktop.bus.address, THE_BUS)) as bus:
        extension = Extension(bus)
        with extension.attach(), pytest.raises(NotFound, match="monitor has gone"):
            ours, theirs = socket.socketpair()
            with ours, theirs:
                extension.ask("Capture", "aha(iiii)", [theirs.fileno()], [(5000, 0, 10, 10)])


def test_uinput_is_refused_and_not_ignored(desktop):
    with Daemon(desktop, env={"DESKBRID_INPUT": "uinput"}) as daemon:
        client = daemon.client()
        with pytest.raises(NotSupported, match="without DESKBRID_INPUT"):
            client.input_keyboard("key", key="a")
        with pytest.raises(NotSupported, match="without DESKBRID_INPUT"):
            client.input_mouse("move", 5, 5)
        assert client.input_layouts_list()


def test_input_just_as_idleness_begins_leaves_no_watch_on_every_key(desktop):
    def ask(*call):
        monitor = SHELL, "/org/gnome/Mutter/IdleMonitor/Core", "org.gnome.Mutter.IdleMonitor"
        return desktop.bus.call(*monitor, *call)[0]

    with Daemon(desktop, config={"idle_seconds": 1}) as daemon:
        assert daemon.client().system_idle()
        for _ in range(3):
            desktop.physical_tap(KEY_SHIFT)
        with stopped(daemon.process):
            until(lambda: ask("GetIdletime") > 1100)
            desktop.physical_tap(KEY_SHIFT)
        # Mutter numbers watches as they are made.
        before = ask("AddUserActiveWatch")
        for _ in range(10):
            desktop.physical_tap(KEY_SHIFT)
        assert ask("AddUserActiveWatch") - before < 5


def test_pictures_and_clicks_wait_for_the_shells_animations(desktop, client, apps):
    app = apps.canvas({"x": 50, "y": 50, "width": 400, "height": 300})
    x, y = app.at(10, 10)
    with desktop.animating():
        client.workspaces_switch(1)
        assert client.color_pick(x + 380, y)["hex"] == "#000000"
        client.windows_focus(app.id)
        client.input_mouse("click", x, y)
        becomes(lambda: [each[2:4] for each in app.clicks()], [[10, 10]] * 2)
        client.windows_minimize(app.id)
        client.windows_focus(app.id)
        assert client.color_pick(x + 380, y + 200)["hex"] == "#ff0000"
