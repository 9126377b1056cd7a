"""GNOME before the user has logged in again: Mutter's RemoteDesktop, and the portal."""

import string
import subprocess

import pytest
from PIL import Image

from deskbrid import NotSupported, PermissionDenied
from tests.rigs.apps import GtkApp
from tests.rigs.daemon import Daemon, next_event
from tests.rigs.desktops import desktops
from tests.rigs.pictures import differing_box
from tests.rigs.poll import PATIENCE, becomes, until
from tests.rigs.sandbox import CHECKOUT, DESKBRID, SYSTEM_PYTHON, end

ASCII = string.ascii_letters + string.digits + string.punctuation + " "
CAPS_LOCK = 58


@pytest.fixture(scope="module", params=[each for each in desktops() if "gnome" in each.id])
def desktop(request):
    with request.param(is_set_up=False) as started:
        started.run(*DESKBRID, "setup")
        yield started


@pytest.fixture(scope="module")
def client(desktop):
    with Daemon(desktop) as daemon:
        yield daemon.client()


@pytest.fixture
def open_app(desktop):
    """The daemon cannot see windows, so the test's own extension finds and places this one."""
    started = []

    def open_app(*flags):
        script = CHECKOUT / "tests/rigs/gtk_app.py"
        pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
        started.append(desktop.start(SYSTEM_PYTHON, script, "--app-id=a.b", *flags, **pipes))
        app = GtkApp(started[-1], {"id": None, "title": None})
        until(app.is_active)
        return app

    yield open_app
    for process in started:
        end(process)
    desktop.start_afresh()


def test_window_actions_and_health_say_what_to_do(client):
    with pytest.raises(NotSupported, match=r"has not loaded.*log out and in again"):
        client.windows_list()
    checks = {check["name"]: check for check in client.system_health()["checks"]}
    assert "log out and in again" in checks["windows"]["remedy"]
    assert all(checks[name]["ok"] for name in ("keyboard", "clipboard", "monitors", "idle"))


def test_typing_is_exact_or_refused_whole(desktop, client, open_app):
    app = open_app()
    for layout, text in (("us", ASCII + "aBcD" * 20), ("de", "y@z{}|€ Größe")):
        desktop.set_layout(layout)
        client.input_keyboard("type", text=text)
        becomes(app.text, text)
        client.input_keyboard("combo", keys="ctrl+a")
        becomes(app.selected, text)
        app.clear()
    with pytest.raises(NotSupported, match=r"日.*log out"):
        client.input_keyboard("type", text="abc 日")
    desktop.set_layout("us,de")
    with pytest.raises(NotSupported, match='"z"'):
        client.input_keyboard("type", text="abc z")
    client.input_keyboard("type", text="abc ")
    desktop.physical_tap(CAPS_LOCK)
    until(lambda: ["Caps_Lock", False, []] in app.key_events())
    client.input_keyboard("type", text="Def")
    desktop.physical_tap(CAPS_LOCK)
    becomes(app.text, "abc Def")


@pytest.mark.slow_on("gnome")
def test_the_pointer_on_a_scaled_second_monitor(desktop, client, open_app):
    desktop.add_monitor()
    monitor = client.monitor_set_scale(client.monitor_list()[1]["name"], 1.5)
    app = open_app("--color=red")
    desktop.script("global.display.focus_window.move_to_monitor(1)")
    until(lambda: desktop.script("global.display.focus_window.get_frame_rect().x") >= monitor["x"])
    desktop.script("global.display.focus_window.make_fullscreen()")
    becomes(app.content_size, [monitor["width"], monitor["height"]])
    until(lambda: desktop.screen().getpixel((monitor["x"] * 1.5 + 9, 9)) == (255, 0, 0))
    client.input_mouse("click", monitor["x"] + 1001, 333, button="right")
    client.input_mouse("scroll", dy=2)
    clicks = [["press", 3], ["release", 3], ["scroll", "down"], ["scroll", "down"]]
    becomes(app.clicks, [[*each, 1001, 333, []] for each in clicks])
    # Input that follows our own this closely could not be told from it.
    until(lambda: client.system_idle()["idle_seconds"] > 0.5)
    desktop.person("move", 500, 500)
    with pytest.raises(NotSupported, match="give x and y"):
        client.input_mouse("click")


def test_the_clipboard(desktop, client):
    client.clipboard_write("żółw")
    assert desktop.paste() == "żółw".encode()
    desktop.copy(b"theirs")
    assert client.clipboard_read()["text"] == "theirs"
    with pytest.raises(NotSupported, match="log out"):
        client.clipboard_read(selection="primary")


def test_screenshots_through_the_portal_leave_no_file(desktop, client, open_app):
    allow = desktop.start_portal()
    allow("no")
    with pytest.raises(PermissionDenied, match=r"portal refused\. Run"):
        client.screenshot()
    allow("yes")
    open_app("--color=red")
    box, region = (5, 30, 305, 230), {"x": 5, "y": 30, "width": 300, "height": 200}

    def difference():
        until(lambda: desktop.screen().getpixel((1200, 700)) == (0, 0, 0))
        seen = desktop.screen().crop(box)
        return differing_box(Image.open(client.screenshot(region=region)["path"]), seen)

    becomes(difference, None)
    assert not list(desktop.home.rglob("*creenshot*.png"))


@pytest.mark.slow_on("gnome")
def test_the_next_login_brings_the_rest_by_itself(desktop, client):
    with client.events("desktop.*", timeout=4 * PATIENCE) as events:
        desktop.stop_server()
        next_event(events, "desktop.detached")
        desktop.start_server()
    until(lambda: client.system_health()["ok"])
    assert client.windows_list() == []
