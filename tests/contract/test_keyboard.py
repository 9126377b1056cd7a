import string
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from deskbrid import BackendError, InvalidParams, NotFound, NotSupported
from tests.rigs.daemon import next_event
from tests.rigs.poll import SLOWNESS, becomes, until
from tests.rigs.sandbox import stopped

# On X11, little of this depends on the window manager.
pytestmark = pytest.mark.slow_on("i3")

ASCII = string.ascii_letters + string.digits + string.punctuation + " "
OUTSIDE = "ÁÅŞ żółw 😀 " + "".join(chr(0x4E00 + 7 * n) for n in range(300))
MIXED = "Hello, WORLD! ÁÅŞ żółw Да ελληνικά 日本語 שלום 😀 ¤€ß\n" + ASCII
D, CAPS_LOCK, LEFT_META = 32, 58, 125


def type_text(client, text, **more):
    assert client.input_keyboard("type", text=text, **more) == {"typed": len(text)}


def presses(app):
    return [[name, modifiers] for name, pressed, modifiers in app.key_events() if pressed]


@pytest.mark.slow_on("gnome")
def test_layouts_switched_while_running(desktop, client, apps):
    app, text = apps.gtk(), "y@z{}|~€" + ASCII
    for layout, variant in (("de", ""), ("fr", ""), ("us", "dvorak"), ("de", "neo"), ("ru", "")):
        desktop.set_layout(layout, variant)
        app.clear()
        type_text(client, text)
        becomes(app.text, text)


@pytest.mark.parametrize("active", ["us", "ru"])
def test_several_groups(desktop, client, apps, active):
    desktop.set_layout("us,ru")
    app = apps.gtk()
    assert [each["name"] for each in client.input_layouts_list()] == ["us", "ru"]
    assert client.input_layout_set(active)["is_active"]
    type_text(client, "Yes Да")
    client.input_keyboard("combo", keys="ctrl+a")
    becomes(app.selected, "Yes Да")
    app.clear()
    desktop.physical_tap(D)
    becomes(app.text, {"us": "d", "ru": "в"}[active])
    client.input_layout_set(0)


@pytest.mark.parametrize("kind", ["gtk", "chromium"])
def test_a_shortcut_works_with_no_latin_layout(desktop, client, apps, kind):
    desktop.set_layout("ru")
    app = getattr(apps, kind)()
    type_text(client, "Нет")
    client.input_keyboard("combo", keys=["ctrl", "a"])
    type_text(client, "Да")
    # GTK finds a shortcut's letter only in the keymap, so it ignores a person's Ctrl+A here too.
    becomes(app.text, "Да" if desktop.can_lend_keys or kind != "gtk" else "НетДа")


def test_a_layout_that_is_not_set_up_is_refused(client):
    with pytest.raises(NotFound, match="The layouts are us"):
        client.input_layout_set("fr")


def test_dead_keys_stay_literal(desktop, client, apps):
    desktop.set_layout("us", "intl")
    app = apps.gtk()
    type_text(client, "^a`e~n'c\"u^")
    type_text(client, "e")
    becomes(app.text, "^a`e~n'c\"u^e")


@pytest.mark.slow_on("sway", "gnome")
def test_characters_outside_the_keymap_reach_a_slow_app(desktop, client, apps):
    app, before = apps.gtk(ms_per_event=20), desktop.keymap()
    type_text(client, OUTSIDE)
    assert desktop.keymap() == before
    becomes(app.text, OUTSIDE)


@pytest.mark.parametrize("kind", ["gtk", "gtk4", "qt", "xterm", "chromium"])
def test_any_text_arrives_exactly(client, apps, kind):
    app = getattr(apps, kind)()
    type_text(client, MIXED + OUTSIDE)
    becomes(app.text, MIXED + OUTSIDE)


@pytest.mark.slow_on("sway", "gnome")
@pytest.mark.not_on("labwc", reason="It tells no pids")
def test_a_slow_page_has_the_text_before_the_reply(client, apps):
    app = apps.chromium("""
        field.onkeydown = () => { for (const end = Date.now() + 15; Date.now() < end;); };
        field.addEventListener("input", event => event.data == "." && (field.value += Date.now()));
    """)
    type_text(client, "x" * 100 + ".")
    replied = time.time()
    assert int(until(lambda: app.text().partition(".")[2])) / 1000 <= replied


@pytest.mark.slow_on("gnome", "kwin", "gtk")
@pytest.mark.parametrize("kind", ["gtk", "xterm"])
def test_text_waits_for_an_app_that_stalls(daemon, client, apps, kind):
    app, text = getattr(apps, kind)(), OUTSIDE * 4
    with ThreadPoolExecutor() as pool:
        with stopped(app.process), pytest.raises(TimeoutError):
            typing = pool.submit(type_text, daemon.client(), text)
            typing.result(timeout=0.5)
        typing.result()
    becomes(app.text, text)


@pytest.mark.slow_on("openbox", "gnome", "kwin")
def test_many_short_calls_into_a_terminal(client, apps):
    terminal = apps.xterm()
    for _ in range(50):
        type_text(client, "hé")
    becomes(terminal.text, "hé" * 50)


def test_line_endings_and_tabs(client, apps):
    app = apps.gtk()
    client.input_keyboard("type", text="a\r\nb\rc\n\td")
    becomes(app.text, "a\nb\nc\n\td")


def test_caps_lock_is_ignored_and_stays_on(desktop, client, apps):
    app = apps.gtk()
    desktop.physical_tap(CAPS_LOCK)
    type_text(client, "Mixed case é Ž 1!")
    client.input_keyboard("key", key="x")
    becomes(app.text, "Mixed case é Ž 1!x")
    for code in (D, CAPS_LOCK, D):
        desktop.physical_tap(code)
    becomes(app.text, "Mixed case é Ž 1!xDd")


@pytest.mark.parametrize("holder", ["program", "person"])
def test_a_key_held_elsewhere_and_let_go_midway(desktop, daemon, client, apps, holder):
    def set_super(pressed):
        if holder == "person":
            desktop.physical_key(LEFT_META, pressed)
        else:
            desktop.other_client_sets_key("Super_L", pressed)

    app, text = apps.gtk(), "held keys change nothing"
    set_super(True)
    with ThreadPoolExecutor() as pool:
        typing = pool.submit(type_text, daemon.client(), text, delay_ms=20)
        if desktop.waits_for_held_modifiers:
            with pytest.raises(TimeoutError):
                typing.result(timeout=0.5)
        else:
            until(app.text)
        set_super(False)
        typing.result()
    becomes(app.text, text)
    assert not any(modifiers for name, modifiers in presses(app) if name in text)
    becomes(app.held, [])


@pytest.mark.slow_on("gnome", "kwin")
def test_two_clients_do_not_interleave(daemon, apps):
    app = apps.gtk()
    texts = ["aabbccddeeffgg  \nAABB" * 100, "1122334455!!??\n" * 140]
    with ThreadPoolExecutor() as pool:
        list(pool.map(lambda text: type_text(daemon.client(), text), texts))
    until(lambda: len(app.text()) == sum(map(len, texts)))
    assert app.text() in (texts[0] + texts[1], texts[1] + texts[0])


def test_the_first_key_of_a_new_daemon_arrives(desktop, daemon, apps):
    app = apps.gtk()
    with type(daemon)(desktop) as fresh:
        type_text(fresh.client(), "é first")
    becomes(app.text, "é first")


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("ctrl+shift+t", ["T", ["shift", "ctrl"]]),
        ("Ctrl + S", ["s", ["ctrl"]]),
        (["alt", "F7"], ["F7", ["alt"]]),
        ("ctrl++", ["plus", ["shift", "ctrl"]]),
        ("super+PageDown", ["Page_Down", ["super"]]),
        ("F20", ["F20", []]),
    ],
)
def test_combinations(desktop, client, apps, keys, expected):
    app = apps.gtk(color="white")
    if keys == "F20" and not desktop.can_lend_keys:
        with pytest.raises(NotSupported, match="no keys for F20"):
            client.input_keyboard("combo", keys=keys)
        return
    client.input_keyboard("combo", keys=keys)
    until(lambda: presses(app))
    becomes(app.held, [])
    assert presses(app)[-1] == expected


def test_a_held_key_outlives_its_connection_and_leaves_text_alone(desktop, daemon, client, apps):
    app = apps.gtk()
    daemon.cli("input", "keyboard", "down", "shift")
    client.input_keyboard("key", key="a")
    type_text(client, "b")
    client.input_keyboard("key", key="c")
    daemon.cli("input", "keyboard", "up", "shift")
    client.input_keyboard("key", key="d")
    becomes(app.text, "AbCd")
    becomes(app.held, [])


@pytest.mark.slow_on("gnome", "kwin")
@pytest.mark.parametrize(
    "request_",
    [
        {"action": "type", "text": "fine until \x1b[A"},
        {"action": "combo", "keys": "ctrl+nosuchkey"},
        {"action": "key", "key": "ctrl+a"},
        {"action": "key", "text": "a"},
    ],
)
def test_a_bad_request_sends_no_key(client, apps, request_):
    app = apps.gtk()
    with pytest.raises(InvalidParams):
        client.call("input.keyboard", **request_)
    type_text(client, ".")
    becomes(lambda: presses(app), [["period", []]])


def test_typing_stops_when_its_window_loses_the_focus(desktop, daemon, apps):
    wanted, other = apps.gtk(), apps.gtk()
    with ThreadPoolExecutor() as pool:
        typing = pool.submit(
            type_text, daemon.client(), "x" * 200, window_id=wanted.id, delay_ms=100
        )
        until(wanted.text)
        desktop.focus(other.window)
        with pytest.raises(BackendError, match="lost the focus") as failure:
            typing.result()
    becomes(lambda: len(wanted.text() + other.text()), failure.value.details["typed"])
    assert len(other.text()) <= 1


@pytest.mark.slow_on("gnome", "kwin")
def test_typing_stops_when_its_client_vanishes(desktop, daemon, client, apps):
    app, wire = apps.gtk(), daemon.wire()
    wire.send({"type": "input.keyboard", "action": "type", "text": "X" * 1000, "delay_ms": 50})
    until(app.text)
    wire.close()
    type_text(client, ".")
    until(lambda: app.text().endswith("X."))
    assert len(app.text()) < 500
    becomes(app.held, [])


@pytest.mark.slow_on("gnome", "kwin")
def test_a_request_abandoned_in_the_queue_is_never_typed(daemon, client, apps):
    app, quitter = apps.gtk(), daemon.wire()
    with ThreadPoolExecutor() as pool:
        first = pool.submit(type_text, daemon.client(), "ab", delay_ms=1000 * SLOWNESS)
        until(app.text)
        quitter.send({"type": "input.keyboard", "action": "type", "text": "CANCELLED"})
        quitter.close()
        first.result()
    type_text(client, ".")
    becomes(app.text, "ab.")


def test_lines_after_one_that_closes_the_window_go_nowhere(desktop, client, apps):
    bystander = apps.gtk()
    for _ in range(4):
        terminal = client.windows_activate_or_launch(
            "xterm", command=["xterm", "-e", "head", "-n1"]
        )
        with pytest.raises((BackendError, NotFound)):
            type_text(client, "exit\n" + "echo Grüße\n" * 3, window_id=terminal["window"]["id"])
        becomes(lambda: len(client.windows_list()), 1)
    assert bystander.text() == ""


@pytest.mark.slow_on("gnome", "kwin")
def test_timeout_says_how_much_was_typed(client, apps):
    app = apps.gtk()
    with pytest.raises(BackendError) as failure:
        type_text(client, "x" * 1000, delay_ms=20, timeout_ms=300 * SLOWNESS)
    assert failure.value.details["timed_out"]
    becomes(app.text, "x" * failure.value.details["typed"])


def test_a_hung_app_is_an_error_and_the_keymap_is_put_back(desktop, client, apps):
    app, before, started = apps.gtk(), desktop.keymap(), time.monotonic()
    with stopped(app.process), pytest.raises(BackendError, match="stopped reading"):
        type_text(client, OUTSIDE, timeout_ms=500 * SLOWNESS)
    assert time.monotonic() - started < 5 * SLOWNESS
    assert desktop.keymap() == before


@pytest.mark.parametrize("kind", ["gtk", "qt", "xterm", "chromium"])
def test_paste_is_exact_and_leaves_no_trace(desktop, client, apps, kind):
    app, text = getattr(apps, kind)(), (MIXED + "\n") * 70
    desktop.copy(b"\x89PNG picture", "image/png")
    desktop.copy(b"selected", selection="primary")
    client.clipboard_history_clear()
    type_text(client, text, method="paste")
    becomes(app.text, text)
    assert desktop.paste("image/png") == b"\x89PNG picture"
    assert desktop.paste(selection="primary") == b"selected"
    assert client.clipboard_history() == {"entries": []}


def test_a_paste_that_nothing_takes_is_an_error(desktop, client, apps):
    apps.gtk(color="white")
    desktop.copy(b"before")
    with pytest.raises(BackendError, match="did not paste"):
        type_text(client, "lost", method="paste", timeout_ms=700 * SLOWNESS)
    becomes(desktop.paste, b"before")


@pytest.mark.parametrize("kind", ["gtk", "xterm"])
def test_a_late_paste_never_inserts_the_old_clipboard(desktop, client, apps, kind):
    app = getattr(apps, kind)()
    for selection in ("clipboard", "primary"):
        client.clipboard_write("old password", selection=selection, secret=True)
    with stopped(app.process), pytest.raises(BackendError):
        type_text(client, "new", method="paste", timeout_ms=600 * SLOWNESS)
    type_text(client, ".")
    becomes(app.text, ".")
    becomes(lambda: (desktop.paste(), desktop.paste(selection="primary")), (b"old password",) * 2)
    assert app.text() == "."


@pytest.mark.slow_on("gnome", "kwin")
def test_paste_does_not_bring_cleared_history_back(client, apps):
    apps.gtk()
    client.clipboard_write("private")
    client.clipboard_history_clear()
    type_text(client, "text", method="paste")
    assert client.clipboard_history() == {"entries": []}


@pytest.mark.slow_on("gnome", "kwin")
def test_events_and_the_log_never_hold_the_text(daemon, client, apps, events):
    apps.gtk()
    type_text(client, "hunter2")
    assert next_event(events, "input.keyboard") == {"action": "type", "typed": 7}
    assert "hunter2" not in daemon.log


@pytest.mark.slow_on("gnome", "kwin")
def test_keys_that_alternate_between_two_x_apps(client, apps):
    first, second = apps.xterm(), apps.xterm()
    for _ in range(20):
        type_text(client, "a", window_id=first.id)
        type_text(client, "b", window_id=second.id)
    becomes(lambda: (first.text(), second.text()), ("a" * 20, "b" * 20))


def test_up_releases_a_key_by_either_of_its_names(client, apps):
    app = apps.gtk()
    client.input_keyboard("down", key="A")
    until(app.held)
    client.input_keyboard("up", key="a")
    becomes(app.held, [])
