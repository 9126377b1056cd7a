"""What only X11 can get wrong: its servers, its properties and their lifetimes."""

import contextlib
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
from PIL import Image

from deskbrid import BackendError, Client, NotFound, NotSupported, PermissionDenied
from tests.rigs.apps import Apps
from tests.rigs.daemon import Daemon, next_event
from tests.rigs.pictures import RED, box_of, differing_box
from tests.rigs.poll import PATIENCE, becomes, until
from tests.rigs.sandbox import CHECKOUT, SYSTEM_PYTHON, end, stopped
from tests.rigs.x11 import X11Desktop

PLACE = {"x": 100, "y": 80, "width": 300, "height": 200}
_PANEL = """
import signal, Xlib.display
display = Xlib.display.Display()
atom, panel = display.intern_atom, display.screen().root.create_window(0, 0, 640, 30, 0, 0)
panel.change_property(atom("_NET_WM_WINDOW_TYPE"), 4, 32, [atom("_NET_WM_WINDOW_TYPE_DOCK")])
panel.change_property(atom("_NET_WM_STRUT_PARTIAL"), 6, 32, [0, 0, 30, 0, 0, 0, 0, 0, 0, 639, 0, 0])
panel.map()
display.sync()
signal.pause()
"""
_SET_TITLE = """
import sys, Xlib.display
display = Xlib.display.Display()
window = display.create_resource_object("window", int(sys.argv[1], 16))
for name in ("WM_NAME", "_NET_WM_NAME"):
    window.delete_property(display.intern_atom(name))
if sys.argv[2]:
    name, kind = map(display.intern_atom, sys.argv[2:4])
    window.change_property(name, kind, 8, sys.stdin.buffer.read())
display.sync()
"""
_SLOW_XLIB_APP = """
import sys, time, ctypes
x = ctypes.CDLL("libX11.so.6")
x.XOpenDisplay.restype = ctypes.c_void_p
display = ctypes.c_void_p(x.XOpenDisplay(None))
window = x.XCreateSimpleWindow(display, x.XDefaultRootWindow(display), 0, 0, 99, 99, 0, 0, 0)
x.XSelectInput(display, window, 1)
x.XStoreName(display, window, b"slow")
x.XMapWindow(display, window)
event, keysym = (ctypes.c_long * 24)(), ctypes.c_ulong()
while x.XNextEvent(display, event) == 0:
    if event[0] & 0xFF == 34:
        x.XRefreshKeyboardMapping(event)
    elif event[0] & 0xFF == 2:
        time.sleep(0.02)
        x.XLookupString(event, None, 0, ctypes.byref(keysym), None)
        if keysym.value >> 24:
            print(chr(keysym.value & 0xFFFFFF), end="", flush=True)
"""
_A_CLIENT = """
import signal, sys, Xlib.display, Xlib.protocol.event
display = Xlib.display.Display()
root = display.screen().root
window = root.create_window(0, 0, 1, 1, 0, 0)
atom = lambda name: display.intern_atom(name.encode())
def ready():
    display.sync()
    print(flush=True)
"""
_HEIR = f"""{_A_CLIENT}
root.change_property(atom("_NET_SUPPORTING_WM_CHECK"), 33, 32, [window.id])
ready()
signal.pause()
"""
_KEY_READER = f"""{_A_CLIENT}
window.change_attributes(event_mask=1)
window.map()
window.set_input_focus(0, 0)
ready()
while (event := display.next_event()).type != 2:
    pass
print(chr(display.keycode_to_keysym(event.detail, 0)))
"""
# As xscreensaver 6.17 does. The real one refuses to lock for root.
_XSCREENSAVER = f"""{_A_CLIENT}
root.grab_keyboard(True, 1, 1, 0)
root.change_property(atom("_SCREENSAVER_STATUS"), 19, 32, [atom(sys.argv[1]), 0, 0])
ready()
signal.pause()
"""
_MOTIF_OWNER = rf"""{_A_CLIENT}
texts = {{"STRING": b"\xe9 ??", "COMPOUND_TEXT": b"\xe9 \x1b-L\xb4\xd0", "text/x-żółw": b"turtle"}}
texts = {{atom(name): text for name, text in texts.items()}}
window.set_selection_owner(atom("CLIPBOARD"), 0)
ready()
while (asked := display.next_event()).type == 30:
    answer = (asked.target, 8, texts[asked.target]) if asked.target in texts else (4, 32, [*texts])
    asked.requestor.change_property(asked.property, *answer)
    asked.requestor.send_event(Xlib.protocol.event.SelectionNotify(**{{**asked._data, "type": 31}}))
"""
_MULTIPLE_READER = f"""{_A_CLIENT}
window.change_property(atom("P"), atom("ATOM_PAIR"), 32, [31, atom("A"), atom("PIXMAP"), atom("B")])
window.convert_selection(atom("CLIPBOARD"), atom("MULTIPLE"), atom("P"), 0)
display.next_event()
pairs, text = (window.get_full_property(atom(name), 0).value for name in "PA")
print([*map(bool, pairs)], text)
"""
# Changes some of XKB's controls, and prints all that are on.
_XKB_CONTROLS = """
import ctypes, sys
x = ctypes.CDLL("libX11.so.6")
x.XOpenDisplay.restype = x.XkbGetMap.restype = ctypes.c_void_p
display = ctypes.c_void_p(x.XOpenDisplay(None))
x.XkbChangeEnabledControls(display, 0x100, *map(int, sys.argv[1:]))
keyboard = ctypes.cast(x.XkbGetMap(display, 0, 0x100), ctypes.POINTER(ctypes.c_void_p))
x.XkbGetControls(display, 1 << 31, keyboard)
print(ctypes.cast(keyboard[2], ctypes.POINTER(ctypes.c_uint))[3])
"""


@contextlib.contextmanager
def running(**options):
    with X11Desktop(**options) as desktop, Daemon(desktop) as daemon:
        client = daemon.client()
        with Apps(desktop, client) as apps:
            yield desktop, client, apps


@pytest.fixture(scope="module")
def openbox():
    with running() as (desktop, client, _):
        yield desktop, client


@pytest.fixture
def shared(openbox):
    """As `running`, for a test that leaves the desktop as it found it."""
    with Apps(*openbox) as apps:
        yield *openbox, apps


def patched(desktop, statement):
    """A daemon whose interpreter runs a statement first."""
    script = f"import sys; {statement}; from deskbrid.__main__ import main; main()"
    return Daemon(desktop, command=[SYSTEM_PYTHON, "-c", script], env={"PYTHONPATH": CHECKOUT})


def test_the_server_starts_later_and_restarts():
    with X11Desktop() as desktop:
        desktop.stop_server()
        with Daemon(desktop) as daemon:
            client, process = daemon.client(), psutil.Process(daemon.process.pid)
            events, old_ids = client.events(timeout=15), []
            at_first = process.num_threads(), process.num_fds()
            for _ in range(3):
                with pytest.raises(NotSupported, match="no desktop"):
                    client.windows_list()
                desktop.start_server()
                next_event(events, "desktop.attached")
                app = Apps(desktop, client).gtk()
                client.input_keyboard("type", text="é")
                becomes(app.text, "é")
                client.clipboard_write("again")
                assert desktop.paste() == b"again"
                for old_id in old_ids:
                    with pytest.raises(NotFound):
                        client.windows_get(old_id)
                old_ids.append(app.id)
                desktop.stop_server()
                next_event(events, "window.closed", window_id=app.id)
                next_event(events, "desktop.detached")
            until(
                lambda: (
                    process.num_threads() <= at_first[0] + 1 and process.num_fds() <= at_first[1]
                )
            )
            events.close()


def test_a_stopped_server_is_an_error_in_time_and_loses_nothing():
    with running() as (desktop, client, apps):
        app = apps.gtk()
        client.clipboard_write("kept")
        requests = (
            client.windows_list,
            client.clipboard_read,
            client.screenshot,
            lambda **options: client.input_keyboard("type", text="x", **options),
        )
        with stopped(desktop.server):
            for request in requests:
                started = time.monotonic()
                with pytest.raises(BackendError) as failure:
                    request(**({} if request is requests[0] else {"timeout_ms": 100}))
                assert failure.value.details["timed_out"]
                assert time.monotonic() - started < 3
                assert client.ping()
        assert client.windows_list()[0]["id"] == app.id
        assert desktop.paste() == b"kept"
        client.input_keyboard("type", text="y")
        becomes(app.text, "y")


def test_the_window_manager_hangs_dies_and_is_replaced():
    with running() as (desktop, client, apps):
        app = apps.gtk()
        with stopped(desktop.manager):
            with pytest.raises(BackendError, match="Openbox did not answer"):
                client.windows_minimize(app.id, timeout_ms=300)
            assert client.windows_list()
        becomes(lambda: client.windows_get(app.id)["is_minimized"], True)
        client.windows_restore(app.id)
        desktop.manager.kill()
        until(lambda: not client.system_capabilities()["actions"]["windows.list"]["supported"])
        with pytest.raises(NotSupported, match="No window manager"):
            client.windows_list()
        assert client.screenshot()
        desktop.start_manager("i3")
        until(lambda: client.system_capabilities()["actions"]["windows.list"]["supported"])
        until(client.windows_list)
        assert client.windows_move_resize(app.title, **PLACE)["geometry"] == PLACE


def test_discovery_finds_the_users_only_desktop_and_never_guesses():
    with X11Desktop() as first, X11Desktop() as second, X11Desktop() as private:
        # A program on the second display, in the first one's login session.
        neighbour = first.start("xterm", env={k: second.env[k] for k in ("DISPLAY", "XAUTHORITY")})
        lost = Daemon(first, env={"DISPLAY": None, "XAUTHORITY": None}).client()
        with pytest.raises(NotSupported, match="You have desktops on") as refusal:
            lost.windows_list()
        assert private.env["DISPLAY"] not in refusal.value.message.split()

        told = Daemon(first)
        assert told.client().system_info()["display"] == first.env["DISPLAY"]
        first.stop_server()
        becomes(lambda: lost.system_info().get("display"), second.env["DISPLAY"])
        until(lambda: "has gone" in told.log)
        with pytest.raises(NotSupported, match="no desktop"):
            told.client().input_keyboard("type", text="meant for the first")
        end(neighbour)


@pytest.mark.parametrize(
    ("name", "kind", "raw", "title"),
    [
        ("WM_NAME", "STRING", b"caf\xe9", "café"),
        ("WM_NAME", "UTF8_STRING", "żółw".encode(), "żółw"),
        ("_NET_WM_NAME", "UTF8_STRING", b"bad \xff\xc3", "bad \ufffd\ufffd"),
        ("", "", b"", ""),
    ],
)
def test_titles_in_odd_encodings(shared, name, kind, raw, title):
    desktop, client, apps = shared
    app = apps.gtk()
    desktop.run(SYSTEM_PYTHON, "-c", _SET_TITLE, app.window["native_id"], name, kind, input=raw)
    assert client.windows_get(app.window["native_id"])["title"] == title


def test_a_terminal_title_outside_latin_1():
    with running() as (desktop, client, _):
        desktop.start("xterm", "-T", "żółw Да 日本 한글 汉 ελ € 😀")
        becomes(
            lambda: [window["title"] for window in client.windows_list()],
            ["żółw Да 日本 한글 汉 ελ € 😀"],
        )


@pytest.mark.parametrize("monitors", [1, 2])
def test_tiles_keep_clear_of_a_panel_on_their_own_monitor(monitors):
    with running() as (desktop, client, apps):
        if monitors == 2:
            desktop.run("xrandr", "--setmonitor", "west", "640/1x800/1+0+0", "screen")
            desktop.run("xrandr", "--setmonitor", "east", "640/1x800/1+640+0", "none")
        desktop.start(SYSTEM_PYTHON, "-c", _PANEL)
        app, width = apps.gtk(), 1280 // monitors
        below_the_panel = {"x": 0, "y": 30, "width": width, "height": 770}
        becomes(
            lambda: client.windows_tile(app.id, "fill", monitor="primary")["geometry"],
            below_the_panel,
        )
        assert len(client.windows_list()) == 1
        if monitors == 2:
            moved = client.windows_tile(app.id, "fill", monitor="east")
            assert (moved["monitor"], *moved["geometry"].values()) == ("east", 640, 0, 640, 800)


@pytest.mark.parametrize(
    ("options", "mechanism"),
    [({"depth": 16}, "MIT-SHM"), ({"flags": ["-extension", "MIT-SHM"]}, "GetImage")],
)
def test_capture_on_other_servers(options, mechanism):
    with running(**options) as (desktop, client, apps):
        app = apps.gtk(color="red")
        client.windows_move_resize(app.id, **PLACE)
        assert mechanism in client.system_capabilities()["actions"]["screenshot"]["mechanism"]
        becomes(lambda: client.color_pick(250, 200)["hex"], "#ff0000")
        odd = {"x": 151, "y": 151, "width": 33, "height": 71}
        inside = Image.open(client.screenshot(region=odd)["path"])
        assert box_of(inside, RED) == {**odd, "x": 0, "y": 0}
        if mechanism == "GetImage":
            becomes(
                lambda: differing_box(Image.open(client.screenshot()["path"]), desktop.screen()),
                None,
            )


def test_a_missing_extension_turns_off_only_what_needs_it():
    with running(flags=["-extension", "XTEST", "-extension", "RANDR"]) as (_, client, apps):
        apps.gtk()
        with pytest.raises(NotSupported, match="XTEST"):
            client.input_keyboard("type", text="x")
        assert client.screenshot()["width"] == client.monitor_list()[0]["width"] == 1280


def test_swapped_buttons_still_click_as_named():
    with running() as (desktop, client, apps):
        app = apps.canvas(PLACE)
        desktop.run("xmodmap", "-e", "pointer = 3 2 1 5 4")
        client.input_mouse("click", *app.at(5, 5))
        client.input_mouse("scroll", dy=1)
        becomes(lambda: [event[1] for event in app.clicks()], [1, 1, "down"])


def test_a_slow_app_that_answers_no_ping_gets_exact_text():
    text = "".join(chr(0x4E00 + n) for n in range(120))
    with running() as (desktop, client, _):
        app = desktop.start(SYSTEM_PYTHON, "-c", _SLOW_XLIB_APP, stdout=subprocess.PIPE)
        until(client.windows_list)
        client.input_keyboard("type", text=text, window_id="slow")
        assert app.stdout.read(len(text.encode())).decode() == text


def test_text_is_exact_when_the_real_keyboard_has_another_layout():
    with running() as (desktop, client, apps):
        app = apps.gtk()
        desktop.run("setxkbmap", "-device", "7", "de")
        for _ in range(2):
            for pressed in (True, False):
                desktop.physical_key(21, pressed)
            until(lambda: app.text().endswith("z"))
            client.input_keyboard("type", text="y@ż")
        becomes(app.text, "zy@ż" * 2)


def test_spare_keys_as_on_servers_before_21_1():
    older = "import deskbrid.backends.x11.key_symbols as k; k._RELEASE_21_1 *= 9"
    with X11Desktop("i3") as desktop, patched(desktop, older) as daemon:
        app, before = Apps(desktop, daemon.client()).gtk(), desktop.keymap()
        daemon.client().input_keyboard("type", text="ÁÅŞ żółw 😀 ελληνικά Здравствуйте")
        becomes(app.text, "ÁÅŞ żółw 😀 ελληνικά Здравствуйте")
        assert desktop.keymap() == before


def test_without_python_xlib_the_tools_serve_and_say_so():
    with X11Desktop() as desktop, patched(desktop, "sys.modules['Xlib'] = None") as daemon:
        client = daemon.client()
        capabilities = client.system_capabilities()["actions"]
        for name in ("windows.list", "input.keyboard", "input.mouse"):
            assert (capabilities[name]["supported"], capabilities[name]["degraded"]) == (True, True)
        assert "apt install python3-xlib" in capabilities["screenshot"]["reason"]
        assert not client.system_health()["ok"]
        with Apps(desktop, client) as apps:
            editor, canvas = apps.gtk("Notes  – é"), apps.canvas(PLACE)
            assert client.windows_get(editor.id)["app_id"] == "org.example.Editor"
            assert client.windows_get(canvas.id)["geometry"] == PLACE
            client.input_mouse("click", *canvas.at(7, 9))
            becomes(canvas.clicks, [["press", 1, 7, 9, []], ["release", 1, 7, 9, []]])
            assert client.windows_minimize(editor.id)["is_minimized"]
            client.input_keyboard("type", text="--help $(x)\nTwo", window_id="notes")
            client.input_keyboard("combo", keys="ctrl+a")
            becomes(editor.selected, "--help $(x)\nTwo")
            assert client.windows_maximize(editor.id)["geometry"]["width"] == 1280
            assert client.windows_tile(editor.id, "right")["geometry"]["x"] == 640
            assert client.workspaces_move_window(editor.id, 1, follow=True)["workspace_id"] == 1
            assert client.windows_close(editor.id)["closed"]
        desktop.stop_server()
        with pytest.raises(NotSupported, match="no desktop"):
            client.windows_list()


def test_with_only_wmctrl_and_xdotool():
    with X11Desktop() as desktop:
        for tool in ("wmctrl", "xdotool"):
            (desktop.home / tool).symlink_to(f"/usr/bin/{tool}")
        setup = f"sys.modules['Xlib'] = None; import os; os.environ['PATH'] = '{desktop.home}'"
        with patched(desktop, setup) as daemon, Apps(desktop, daemon.client()) as apps:
            first, _ = apps.gtk(), apps.gtk()
            daemon.client().input_keyboard("type", text="plain", window_id=first.id)
            becomes(first.text, "plain")
            with pytest.raises(NotSupported, match="x11-utils"):
                daemon.client().windows_maximize(first.id)


def test_the_tools_type_without_a_window_manager():
    with X11Desktop(manager=None) as desktop:
        app = desktop.start(SYSTEM_PYTHON, "-c", _KEY_READER, stdout=subprocess.PIPE)
        assert app.stdout.readline()
        with patched(desktop, "sys.modules['Xlib'] = None") as daemon:
            daemon.client().input_keyboard("type", text="k")
        assert app.communicate(timeout=PATIENCE)[0] == b"k\n"


def test_a_wrong_cookie_is_explained():
    with X11Desktop() as desktop:
        (desktop.home / "empty").touch()
        daemon = Daemon(desktop, env={"XAUTHORITY": desktop.home / "empty"})
        with pytest.raises(NotSupported, match="XAUTHORITY"):
            daemon.client().windows_list()


def test_the_caps_lock_key_toggles_the_lock(shared):
    desktop, client, _ = shared
    for state in ("on", "off"):
        client.input_keyboard("key", key="capslock")
        assert f"Caps Lock:   {state}" in desktop.output("xset", "q")


def test_text_that_a_menu_or_nothing_would_get_is_refused(shared):
    _, client, apps = shared
    with pytest.raises(NotFound, match="No window has the focus"):
        client.input_keyboard("type", text="lost")
    wanted, other = apps.gtk(), apps.gtk()
    other.open_menu()
    with pytest.raises(BackendError, match="grabbed"):
        client.input_keyboard("type", text="secret", window_id=other.id)
    client.input_keyboard("key", key="Escape", window_id=other.id)
    client.input_keyboard("type", text="now", window_id=wanted.id)
    becomes(wanted.text, "now")


def test_no_borrowed_key_follows_the_focus_elsewhere():
    text = "".join(chr(0x4E00 + n) for n in range(250))
    with running() as (desktop, client, apps), ThreadPoolExecutor() as pool:
        other, wanted = apps.gtk(), apps.gtk(ms_per_event=10)
        typist = Client(client.socket_path)
        typing = pool.submit(typist.input_keyboard, "type", text=text, window_id=wanted.id)
        until(wanted.text)
        desktop.focus(other.window)
        with typist, pytest.raises(BackendError, match="lost the focus") as failure:
            typing.result()
        assert (wanted.text(), other.text()) == (text[: failure.value.details["typed"]], "")


def test_sigterm_during_a_loan_puts_the_keymap_back():
    with X11Desktop("i3") as desktop, Daemon(desktop) as daemon:
        app, before = Apps(desktop, daemon.client()).gtk(), desktop.keymap()
        with stopped(app.process):
            request = {
                "type": "input.keyboard",
                "action": "type",
                "text": "世界",
                "timeout_ms": 60000,
            }
            daemon.wire().send(request)
            until(lambda: desktop.keymap() != before)
            daemon.stop()
        assert desktop.keymap() == before


def test_a_dead_managers_window_id_is_taken_by_an_app():
    with running(manager=None) as (desktop, client, _):
        app = desktop.start(SYSTEM_PYTHON, "-c", _HEIR, stdout=subprocess.PIPE)
        assert app.stdout.readline()
        with pytest.raises(NotSupported, match="No window manager"):
            client.windows_list()


def test_a_withdrawn_windows_new_title_leaves_workspace_ids_alone():
    with running(manager="i3") as (desktop, client, apps):
        xid = apps.gtk().window["native_id"]
        desktop.run("xdotool", "windowunmap", xid)
        becomes(client.windows_list, [])
        for name in ("mail", "web"):
            desktop.run("i3-msg", "workspace", name)
            becomes(lambda: [each["name"] for each in client.workspaces_list()], [name])
        before = client.workspaces_list()
        desktop.run(SYSTEM_PYTHON, "-c", _SET_TITLE, xid, "_NET_WM_NAME", "STRING", input=b"New")
        assert client.workspaces_list() == before


def test_a_shaded_window_can_be_minimised(shared):
    desktop, client, apps = shared
    app = apps.gtk()
    desktop.run("wmctrl", "-ir", app.window["native_id"], "-b", "add,shaded")
    until(lambda: client.windows_get(app.id)["geometry"]["height"] < 50)
    assert not client.windows_get(app.id)["is_minimized"]
    assert client.windows_minimize(app.id)["is_minimized"]


@pytest.mark.parametrize("bit", [2, 4], ids=["slow keys", "bounce keys"])
def test_text_is_exact_under_an_accessibility_filter(shared, bit):
    desktop, client, apps = shared
    app = apps.gtk()
    before = desktop.output(SYSTEM_PYTHON, "-c", _XKB_CONTROLS, bit, bit)
    client.input_keyboard("type", text="Hello, Aaron żż")
    client.input_keyboard("key", key="BackSpace")
    client.input_keyboard("key", key="BackSpace")
    client.input_keyboard("down", key="shift")
    held = app.held()
    client.input_keyboard("up", key="shift")
    assert desktop.output(SYSTEM_PYTHON, "-c", _XKB_CONTROLS, 0, 0) == before
    desktop.run(SYSTEM_PYTHON, "-c", _XKB_CONTROLS, bit, 0)
    assert (app.text(), len(held), app.held()) == ("Hello, Aaron ", 1, [])


def test_text_is_exact_while_a_held_key_shifts_the_layout(shared):
    desktop, client, apps = shared
    app = apps.gtk()
    desktop.run("setxkbmap", "us,ru", "-option", "grp:switch")
    desktop.physical_key(100, True)
    client.input_keyboard("type", text="Yes, Да.")
    desktop.physical_key(100, False)
    desktop.reset()
    becomes(app.text, "Yes, Да.")


def test_old_owners_encodings(shared):
    desktop, client, _ = shared
    owner = desktop.start(SYSTEM_PYTHON, "-c", _MOTIF_OWNER, stdout=subprocess.PIPE)
    assert owner.stdout.readline()
    assert client.clipboard_read()["text"] == "é Да"
    assert client.clipboard_read(mime_type="text/x-żółw")["text"] == "turtle"


def test_multiple_marks_what_it_could_not_convert(shared):
    desktop, client, _ = shared
    client.clipboard_write("é")
    answer = desktop.output(SYSTEM_PYTHON, "-c", _MULTIPLE_READER)
    assert answer == "[True, True, False, False] b'\\xe9'\n"


def test_nothing_reaches_i3locks_prompt(shared):
    desktop, client, apps = shared
    app, locker = apps.gtk(), desktop.start("i3lock", "--nofork", "--color", "ff0000")
    until(lambda: desktop.screen().getpixel((0, 0)) == RED)
    with Daemon(desktop) as later:
        for each in (client, later.client()):
            with pytest.raises(PermissionDenied, match="locked"):
                each.input_keyboard("type", text="wrong\n")
    end(locker)
    until(lambda: desktop.screen().getpixel((0, 0)) != RED)
    client.input_keyboard("type", text="free", window_id=app.id)
    becomes(app.text, "free")


@pytest.mark.parametrize("state", ["BLANK", "LOCK", "AUTH"])
def test_xscreensavers_status_counts_while_it_has_the_keyboard(shared, state):
    desktop, client, _ = shared

    def is_free():
        with contextlib.suppress(PermissionDenied):
            return bool(client.input_mouse("move", 5, 5))
        return False

    saver = desktop.start(SYSTEM_PYTHON, "-c", _XSCREENSAVER, state, stdout=subprocess.PIPE)
    assert saver.stdout.readline()
    assert is_free() == (state == "BLANK")
    end(saver)
    until(is_free)
