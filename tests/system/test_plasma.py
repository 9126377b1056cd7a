"""KWin with the rest of Plasma: its panel, launcher, notifications and clipboard manager."""

import pytest

from deskbrid import BackendError
from tests.rigs.kde import PlasmaDesktop
from tests.rigs.poll import SLOWNESS, becomes, until
from tests.rigs.sandbox import end, stopped

pytestmark = pytest.mark.slow
TEXT = "żółw 😀"


@pytest.fixture(scope="module")
def desktop():
    with PlasmaDesktop() as started:
        yield started


def test_the_clipboard_and_klippers_history_end_as_they_began(desktop, client, apps):
    app = apps.gtk()

    def type_text():
        app.clear()
        client.input_keyboard("type", text=TEXT)
        becomes(app.text, TEXT)

    type_text()
    assert desktop.paste() is None
    desktop.copy(b"\x89PNG picture", "image/png")
    type_text()
    assert desktop.paste("image/png") == b"\x89PNG picture"
    owner = desktop.copy(b"old")
    becomes(lambda: desktop.klipper("getClipboardHistoryMenu"), (["old"],))
    # Klipper offers it from here on.
    end(owner)
    until(lambda: b"onlyReplaceEmpty" in desktop.run("wl-paste", "-l", check=False).stdout)
    with stopped(desktop.shell), pytest.raises(BackendError, match="owns the clipboard"):
        client.input_keyboard("type", text=TEXT, timeout_ms=300 * SLOWNESS)
    type_text()
    with stopped(desktop.shell):
        type_text()
        assert desktop.paste() == b"old"
    assert desktop.klipper("getClipboardHistoryMenu") == (["old"],)


@pytest.mark.parametrize("kind", ["qt", "konsole", "xterm"])
def test_text_arrives_exactly(client, apps, kind):
    app, text = getattr(apps, kind)(), f"a {TEXT}\n" * 5
    client.input_keyboard("type", text=text)
    becomes(app.text, text)


def test_the_shell_is_not_listed_and_its_panel_is_kept_free(desktop, client, apps):
    app, (width, height) = apps.gtk(color="red"), desktop.size
    until(lambda: client.windows_tile(app.id, "fill")["geometry"]["height"] < height)
    frame = client.windows_get(app.id)["geometry"]
    assert frame == client.windows_maximize(app.id)["geometry"]
    inside = 5, 50, width - 5, frame["height"] - 50

    def colors():
        return desktop.screen().crop(inside).getcolors(1)

    until(colors)
    client.notification_send("Hello")
    until(lambda: not colors())
    assert [window["id"] for window in client.windows_list()] == [app.id]


def test_krunner_takes_any_text(desktop, client):
    runner = desktop.start("krunner")
    (window,) = until(client.windows_list)
    client.input_keyboard("type", text=TEXT, window_id=window["id"])
    for keys in ("ctrl+a", "ctrl+c"):
        client.input_keyboard("combo", keys=keys)
    becomes(desktop.paste, TEXT.encode())
    end(runner)
    becomes(client.windows_list, [])
