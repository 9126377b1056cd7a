"""What only KWin can get wrong: its grant, our script, its lock and its monitors."""

import shutil
import socket
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from jeepney import DBusErrorResponse
from PIL import Image

from deskbrid import (
    BackendError,
    Client,
    DaemonUnreachable,
    InvalidParams,
    NotSupported,
    PermissionDenied,
)
from tests.rigs.apps import Apps
from tests.rigs.daemon import Daemon, next_event
from tests.rigs.kde import KWIN, Kde6RootDesktop, OwnKdeDesktop
from tests.rigs.pictures import differing_box
from tests.rigs.poll import PATIENCE, becomes, until
from tests.rigs.sandbox import CHECKOUT, DESKBRID, SYSTEM_PYTHON, stopped

COPY = ".local/share/deskbrid/kwin/deskbrid-python"
PLACE = {"x": 300, "y": 200, "width": 400, "height": 300}
SEES_FAKE_INPUT = """
import os, sys
sys.path.insert(0, sys.argv[1])
from deskbrid.backends.sessions import connect_unix
from deskbrid.backends.wayland.connection import Connection
wayland = Connection(connect_unix(os.path.expandvars("$XDG_RUNTIME_DIR/$WAYLAND_DISPLAY")), "")
wayland.catch_up()
sockets = [name for name in os.listdir("/proc/self/fd") if os.path.exists(f"/proc/self/fd/{name}")]
with open(sys.argv[2], "w") as report:
    print(bool(wayland.version_of("org_kde_kwin_fake_input")), len(sockets), file=report)
"""


@pytest.fixture(
    scope="module", params=[OwnKdeDesktop, pytest.param(Kde6RootDesktop, marks=pytest.mark.slow)]
)
def desktop(request):
    with request.param() as started:
        yield started


@pytest.fixture
def apps(desktop, apps):
    yield apps
    desktop.reset()


def files_in(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*") if path.is_file()}


def types_and_captures(desktop, client):
    with Apps(desktop, client) as apps:
        app = apps.gtk()
        client.input_keyboard("type", text="Grüße")
        becomes(app.text, "Grüße")
    if "screenshot" in desktop.unsupported:
        with pytest.raises(NotSupported, match="OpenGL"):
            client.color_pick(0, 0)
    else:
        assert client.system_capabilities()["actions"]["screenshot"]["mechanism"].startswith("KWin")
        assert client.color_pick(0, 0)["hex"] == "#000000"


def test_setup_needs_no_desktop_repeats_safely_and_is_undone(sandbox):
    setup = (*DESKBRID, "setup", "--desktop", "kde")
    said, made = sandbox.output(*setup), files_in(sandbox.home)
    assert len(made) == 2 and all(str(path) in said for path in made)
    assert "Nothing changed" in sandbox.output(*setup)
    assert files_in(sandbox.home) == made
    # A link would have KWin trust every Python program.
    (copy := sandbox.home / COPY).unlink()
    copy.symlink_to(SYSTEM_PYTHON)
    sandbox.run(*setup)
    assert not copy.is_symlink()
    assert sandbox.output(*setup, "--undo").count("Removed") == 2
    assert files_in(sandbox.home) == {}


def test_a_running_daemon_follows_setup_and_its_undoing():
    with OwnKdeDesktop(is_set_up=False, data_folder='da ta\\ "ż" $x') as desktop:
        daemon = desktop.enter_context(Daemon(desktop))
        client = daemon.client()
        app = Apps(desktop, client).canvas(PLACE)
        with pytest.raises(NotSupported, match="deskbrid setup"):
            client.input_mouse("click", *app.at(5, 5))
        assert b"Run: deskbrid setup" in daemon.cli("doctor", check=False).stdout
        if gives_pictures := "screenshot" not in desktop.unsupported:
            assert "Spectacle" in client.system_capabilities()["actions"]["screenshot"]["mechanism"]
            by_spectacle = Image.open(client.screenshot(region=PLACE)["path"])

        desktop.run(*DESKBRID, "setup")
        client.input_mouse("click", *app.at(5, 5))
        until(app.clicks)
        assert client.windows_get(app.id)["geometry"] == PLACE
        client.input_mouse("move", 1279, 799)
        if gives_pictures:
            ours = Image.open(client.screenshot(region=PLACE)["path"])
            assert differing_box(ours, by_spectacle) is None
        types_and_captures(desktop, client)

        desktop.run(*DESKBRID, "setup", "--undo", "--desktop", "kde")
        with pytest.raises(NotSupported, match="deskbrid setup"):
            client.input_keyboard("key", key="a")


def test_as_a_plasma_session_starts_it_with_a_socket_activated_daemon_from_a_venv():
    desktop = OwnKdeDesktop(launcher="kwin_wayland_wrapper")
    path, listener = str(desktop.runtime / "deskbrid.sock"), socket.socket(socket.AF_UNIX)
    listener.bind(path)
    listener.listen()
    activated = 'LISTEN_PID=$$ LISTEN_FDS=1 exec "$0" -m deskbrid daemon 3<&0 </dev/null'
    with listener:
        desktop.start("sh", "-c", activated, sys.executable, stdin=listener, cwd=CHECKOUT)
    with Client(path) as client:
        assert client.system_info()["desktop"] is None
        with desktop:
            types_and_captures(desktop, client)
            terminal = client.windows_activate_or_launch("xterm")["window"]
            assert client.windows_close(terminal["id"])["closed"]


@pytest.mark.slow
def test_the_grant_outlasts_an_upgrade_of_python():
    with OwnKdeDesktop() as desktop:

        def outdate():
            (copy := desktop.home / COPY).unlink()
            shutil.copy("/bin/false", copy)

        outdate()
        with Daemon(desktop) as daemon:
            types_and_captures(desktop, daemon.client())
            outdate()
            types_and_captures(desktop, daemon.client())


def test_only_the_copy_has_the_grant(desktop, client):
    client.input_keyboard("key", key="shift")
    report = desktop.folder / "seen"
    desktop.run(*desktop.in_its_sight, desktop.home / COPY, "-c", SEES_FAKE_INPUT, CHECKOUT, report)
    assert report.read_text() == "True 4\n"
    client.process_start([SYSTEM_PYTHON, "-c", SEES_FAKE_INPUT, str(CHECKOUT), str(report)])
    becomes(report.read_text, "False 4\n")


def scripts_of(desktop, daemon):
    """The names that the daemon's script has in KWin, and the daemon's own on the bus."""
    for name in desktop.bus.ask("ListNames"):
        if name[0] == ":" and desktop.pid_of(name) == daemon.process.pid:
            for script in (f"deskbrid-{name[1:]}-{number}" for number in range(300)):
                if desktop.scripting("isScriptLoaded", script) == (True,):
                    yield script, name


def test_the_script_comes_back_when_it_is_unloaded(desktop, daemon, client, apps):
    app = apps.gtk()
    ((script, _),) = scripts_of(desktop, daemon)
    desktop.scripting("unloadScript", script)
    with client.events("window.changed", timeout=PATIENCE) as events:
        assert client.windows_move_resize(app.id, **PLACE)["geometry"] == PLACE
        app.set_title("Later")
        assert any("title" in event["data"]["fields"] for event in events)
    assert list(desktop.runtime.glob("*.js")) == []


@pytest.mark.slow
def test_the_script_outlasts_a_quiet_spell_but_not_a_killed_daemon(desktop, daemon, client):
    with Daemon(desktop) as doomed:
        doomed.client().windows_list()
        client.windows_list()
        ((orphan, _),), before = scripts_of(desktop, doomed), list(scripts_of(desktop, daemon))
        doomed.process.kill()
        becomes(lambda: desktop.scripting("isScriptLoaded", orphan), (False,), 4 * PATIENCE)
    assert list(scripts_of(desktop, daemon)) == before


def test_the_script_ends_with_a_daemon_that_is_stopped(desktop, daemon, client):
    client.windows_list()
    ((script, _),) = scripts_of(desktop, daemon)
    with client.events("desktop.*", timeout=PATIENCE) as events:
        daemon.stop()
        with pytest.raises(DaemonUnreachable):
            next_event(events, "desktop.detached")
    becomes(lambda: desktop.scripting("isScriptLoaded", script), (False,))


def test_only_kwin_may_answer_for_the_script(desktop, daemon, client):
    client.windows_list()
    ((script, name),) = scripts_of(desktop, daemon)
    with pytest.raises(DBusErrorResponse, match="AccessDenied"):
        desktop.bus.call(name, "/", "org.deskbrid.KWin", "Exchange", "ss", script, "{}")
    assert client.windows_list() == []


def test_windows_that_share_a_title_keep_it(client, apps):
    apps.gtk("Other").open_window("Other")
    becomes(lambda: [window["title"] for window in client.windows_list()], ["Other"] * 2)


def test_a_window_is_resized_on_another_workspace_and_stays_there(desktop, client, apps):
    app = apps.gtk(color="red")
    client.workspaces_move_window(app.id, 2)
    assert client.windows_maximize(app.id)["geometry"]["width"] == desktop.size[0]
    placed = client.windows_move_resize(app.id, **PLACE)
    assert (placed["geometry"], placed["workspace_id"]) == (PLACE, 2)
    client.windows_focus(app.id)
    becomes(lambda: desktop.screen().getpixel((500, 400)), (255, 0, 0))
    assert desktop.active_workspace_name() == "Desktop 2"
    client.workspaces_switch(1)


def test_a_window_on_another_workspace_takes_no_click(desktop, client, apps):
    below, away = apps.canvas(PLACE), apps.canvas(PLACE, "blue")
    client.workspaces_move_window(away.id, 2)
    client.windows_restore(away.id)
    client.input_mouse("click", *below.at(50, 50))
    until(below.clicks)
    assert away.clicks() == []


@pytest.mark.not_on(
    "Kde6Desktop", "Kde6RootDesktop", reason="It gives no pictures without a graphics device"
)
def test_a_window_is_not_pictured_while_the_desktop_is_shown(desktop, client, apps):
    app = apps.canvas(PLACE)
    desktop.script("workspace.slotToggleShowDesktop()")
    with pytest.raises(InvalidParams, match="is hidden"):
        client.screenshot(window_id=app.id)
    client.windows_focus(app.id)
    assert not client.screenshot(window_id=app.id)["covered"]


def test_a_terminal_gets_keys_until_a_character_has_none_whatever_its_app_id(desktop, client, apps):
    app = apps.xterm("-class", "scratchpad", first=r"printf '\033[?2004h'")
    assert app.window["app_id"] == "scratchpad"
    client.input_keyboard("type", text=":w żółw.txt\n")
    becomes(app.text, ":w \x1b[200~żółw.txt\x1b[201~\n")


@pytest.mark.parametrize(
    ("platform", "layout"), [("wayland", "ru"), pytest.param("x11", "us", marks=pytest.mark.slow)]
)
def test_text_reaches_a_password_field_that_refuses_pastes(
    desktop, client, apps, monkeypatch, platform, layout
):
    monkeypatch.setattr(desktop, "chromium_flags", [f"--ozone-platform={platform}"])
    desktop.set_layout(layout)
    app = apps.chromium("""
        const secret = document.createElement("input");
        secret.type = "password";
        secret.onpaste = event => event.preventDefault();
        secret.oninput = () => { field.value = secret.value; field.oninput(); };
        field.after(secret);
    """)
    client.input_keyboard("type", text="\tmy żółw 😀!")
    becomes(app.text, "my żółw 😀!")


@pytest.mark.slow
def test_a_busy_page_never_pastes_the_old_clipboard(desktop, client, apps):
    app = apps.chromium("""
        const stalls = [3200, 6000, 4000];
        field.onkeydown = event => {
            for (const end = event.key == "v" && Date.now() + stalls.shift(); Date.now() < end;);
        };
    """)
    desktop.copy(b"old password")
    client.input_keyboard("type", text="new", method="paste")
    for timeout_ms in (20000, 2000):
        with pytest.raises(BackendError, match="too busy"):
            client.input_keyboard("type", text="late", method="paste", timeout_ms=timeout_ms)
    client.input_keyboard("type", text=".")
    becomes(app.text, "new.")
    becomes(desktop.paste, b"old password")


def test_nothing_is_pasted_into_a_window_that_takes_the_focus(desktop, daemon, client, apps):
    other, app = apps.gtk(), apps.gtk()
    with ThreadPoolExecutor() as pool:
        with stopped(app.process):
            typing = pool.submit(daemon.client().input_keyboard, "type", text="ż", window_id=app.id)
            becomes(desktop.paste, "ż".encode())
            desktop.focus(other.window)
        with pytest.raises(BackendError, match="lost the focus"):
            typing.result()
    assert other.key_events() == []


@pytest.mark.parametrize("layout", ["us", "ru"])
def test_text_that_needs_the_clipboard_leaves_it_as_it_was(desktop, daemon, client, apps, layout):
    desktop.set_layout(layout)
    app, text = apps.konsole(), "plain\nżółw 😀\tДа\n"
    desktop.copy(b"\x89PNG picture", "image/png")
    client.clipboard_history_clear()
    client.input_keyboard("down", key="ctrl")
    client.input_keyboard("type", text=text)
    client.input_keyboard("up", key="ctrl")
    becomes(app.text, text)
    assert desktop.paste("image/png") == b"\x89PNG picture"
    assert client.clipboard_history() == {"entries": []}


def test_the_primary_monitor(desktop, client):
    desktop.add_monitor()
    first, second = (monitor["name"] for monitor in client.monitor_list())
    try:
        for name in (second, first):
            assert client.monitor_set_primary(name)["primary"]
            assert [each["name"] for each in desktop.outputs() if each["priority"] == 1] == [name]
        for x in (desktop.size[0] + 3, desktop.size[0] - 3, desktop.size[0] + 600, 5):
            assert client.input_mouse("move", x, 300) == {"x": x, "y": 300}
    finally:
        client.monitor_disable(second)


def test_capture_follows_kwins_service(desktop, client):
    def screenshots(method):
        desktop.bus.call(KWIN, "/Effects", "org.kde.kwin.Effects", method, "s", "screenshot")

    screenshots("unloadEffect")
    until(lambda: not client.system_capabilities()["actions"]["color.pick"]["supported"])
    screenshots("loadEffect")
    if "color.pick" not in desktop.unsupported:
        until(lambda: client.system_capabilities()["actions"]["color.pick"]["supported"])
        assert client.color_pick(0, 0)["hex"] == "#000000"


def test_a_locked_screen_gets_no_input_and_gives_no_picture(desktop):
    with type(desktop)() as locking, Daemon(locking) as daemon, ThreadPoolExecutor() as pool:
        client = daemon.client()
        app = Apps(locking, client).gtk()
        typing = pool.submit(daemon.client().input_keyboard, "type", text="x" * 9000, delay_ms=10)
        until(app.text)
        locking.bus.call(KWIN, "/ScreenSaver", "org.freedesktop.ScreenSaver", "Lock")
        with pytest.raises(PermissionDenied, match="locked"):
            typing.result()
        requests = {
            "input.keyboard": {"action": "key", "key": "a"},
            "input.mouse": {"action": "click"},
        }
        for action, params in {**requests, "screenshot": {}}.items():
            if action not in locking.unsupported:
                with pytest.raises(PermissionDenied, match="locked"):
                    client.call(action, **params)
        is_locked = KWIN, "/ScreenSaver", "org.freedesktop.ScreenSaver", "GetActive"
        becomes(lambda: locking.bus.call(*is_locked), (True,))
        with pytest.raises(PermissionDenied, match="locked"):
            client.input_keyboard("key", key="a")
        assert app.id in [window["id"] for window in client.windows_list()]
