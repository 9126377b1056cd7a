import base64
import random
import time

import pytest

from deskbrid import BackendError, InvalidParams, NotFound, NotSupported
from tests.rigs.daemon import Daemon, next_event
from tests.rigs.poll import SLOWNESS, becomes, until
from tests.rigs.sandbox import end, stopped

# On X11, little of this depends on the window manager.
pytestmark = pytest.mark.slow_on("i3")


def text_of(size):
    """Exactly this many bytes, with characters that straddle any boundary."""
    unit = "a€😀\r\n\0ż "
    text = unit * (size // len(unit.encode()))
    return text + "." * (size - len(text.encode()))


def history(client, **options):
    return [entry["text"] for entry in client.clipboard_history(**options)["entries"]]


@pytest.mark.parametrize("size", [1, 4001, 262108, 262120, 10_000_000])
def test_text_is_byte_exact_both_ways(desktop, client, size):
    text = text_of(size)
    assert client.clipboard_write(text) == {"bytes": size}
    same = [desktop.paste() == text.encode(), client.clipboard_read()["text"] == text]
    desktop.copy(text[::-1].encode())
    same.append(client.clipboard_read()["text"] == text[::-1])
    # pytest would take minutes to show how such texts differ.
    assert same == [True] * 3


def test_a_large_image_both_ways(desktop, client):
    ours, theirs = (random.Random(seed).randbytes(8_000_000) for seed in (1, 2))
    client.clipboard_write(data=ours, mime_type="image/png")
    assert desktop.paste("image/png") == ours
    desktop.copy(theirs, "image/png")
    assert base64.b64decode(client.clipboard_read(mime_type="image/png")["data"]) == theirs
    with pytest.raises(NotFound, match="image/png"):
        client.clipboard_read()


def test_with_a_gtk_app(client, apps):
    app, large = apps.gtk(), "żółw 😀 " * 100_000
    for text in ("żółw 😀", large):
        client.clipboard_write(text)
        becomes(app.pasted_text, text)
        # On Wayland an app may copy only in answer to input.
        app.clear()
        client.input_keyboard("key", key="shift")
        until(app.key_events)
        app.copy(text.upper())
        becomes(lambda: client.clipboard_read()["text"], text.upper())


def test_text_that_is_not_utf8_comes_as_data(desktop, client):
    desktop.copy(b"caf\xe9")
    assert base64.b64decode(client.clipboard_read()["data"]) == b"caf\xe9"


def test_empty(desktop, client):
    client.clipboard_write("")
    assert (desktop.paste(), client.clipboard_read()["text"]) == (b"", "")
    kind = "application/x-unkept" if desktop.keeps_copies else None
    end(desktop.copy(b"gone with its owner", kind))
    becomes(lambda: desktop.paste(kind), None)
    becomes(client.clipboard_read, {"text": "", "mime_types": []})


def test_the_selections_are_separate(desktop, client):
    client.clipboard_write("copied")
    client.clipboard_write("selected", selection="primary")
    assert (desktop.paste(), desktop.paste(selection="primary")) == (b"copied", b"selected")
    desktop.copy(b"other", selection="primary")
    assert client.clipboard_read(selection="primary")["text"] == "other"
    assert history(client)[0] == "copied"


@pytest.mark.slow_on("gnome", "kwin")
def test_a_stopped_owner_is_an_error_within_three_seconds(desktop, client):
    owner = desktop.copy(b"stuck")
    until(lambda: "stuck" in history(client))
    with stopped(owner):
        started = time.monotonic()
        with pytest.raises(BackendError) as failure:
            client.clipboard_read()
        assert time.monotonic() - started < 3 * SLOWNESS
        assert failure.value.details["timed_out"]
        desktop.copy(b"fresh")
        assert client.clipboard_read()["text"] == "fresh"


def test_a_reader_that_abandons_its_transfer_blocks_nobody(desktop, client):
    text = text_of(3_000_000)
    client.clipboard_write(text)
    quitter = desktop.abandon_a_paste()
    assert desktop.paste() == text.encode()
    end(quitter)
    assert desktop.paste() == text.encode()


@pytest.mark.slow_on("gnome", "kwin")
def test_keeping_the_history_never_gets_in_another_readers_way(desktop, client):
    for number in range(5):
        data = text_of(10_000_000 + number).encode()
        owner = desktop.copy(data)
        assert desktop.paste() == data
    end(owner)


def test_more_than_the_limit_is_refused(desktop, client):
    owner = desktop.copy(bytes(65 << 20), "application/octet-stream")
    with pytest.raises(InvalidParams, match="64 MiB"):
        client.clipboard_read(mime_type="application/octet-stream")
    end(owner)


def test_history_holds_every_apps_copies(desktop, client, events):
    client.clipboard_history_clear()
    client.clipboard_write("First")
    changed = next_event(events, "clipboard.changed")
    assert changed == {"mime_types": ["text/plain;charset=utf-8"], "secret": False}
    desktop.copy("Zweite Straße".encode())
    next_event(events, "clipboard.changed")
    client.clipboard_write("third")
    client.clipboard_write("third")
    assert history(client) == ["third", "Zweite Straße", "First"]
    assert history(client, limit=1) == ["third"]
    assert history(client, query="STRASSE") == ["Zweite Straße"]
    assert client.clipboard_history_clear() == {"cleared": 3}


def test_secrets_are_in_no_history_event_or_log(desktop, daemon, client, apps, events):
    apps.gtk().copy_secret("hunter2")
    seen = [next_event(events, "clipboard.changed", secret=True)]
    assert client.clipboard_read()["text"] == "hunter2"
    client.clipboard_write("hunter3", secret=True)
    seen.append(next_event(events, "clipboard.changed", secret=True))
    assert desktop.paste("x-kde-passwordManagerHint") == b"secret"
    assert "hunter" not in f"{seen}{history(client)}{daemon.log}"


@pytest.mark.slow_on("gnome", "kwin")
def test_history_can_be_turned_off(desktop):
    with Daemon(desktop, config={"clipboard_history": False}) as daemon:
        daemon.client().clipboard_write("unkept")
        with pytest.raises(NotSupported, match="clipboard_history"):
            daemon.client().clipboard_history()
