import json
import time
from unittest.mock import Mock

import pytest

import deskbrid.actions  # noqa: F401
from deskbrid import InvalidParams, NotFound
from deskbrid.control.events import EventHub
from deskbrid.protocol.action import CONDITIONS
from tests.rigs.media import start_dunst
from tests.rigs.poll import PATIENCE, until
from tests.rigs.requests import step, waiting_for
from tests.rigs.sandbox import CHECKOUT, SYSTEM_PYTHON, end, stopped

FORMS = CHECKOUT / "tests/rigs/forms.py"
PLACE = {"x": 100, "y": 100, "width": 300, "height": 200}


@pytest.fixture
def awaiting(client):
    """Shows that a condition is not met yet, then gives its value once `cause` has met it."""

    def run(cause, condition, **params):
        with pytest.raises(NotFound) as unmet:
            client.wait_for(condition, params, timeout_ms=300)
        assert unmet.value.details["timed_out"]
        job = client.start("wait.for", condition=condition, params=params)
        cause()
        return client.jobs_get(job, wait_ms=PATIENCE * 2000)["reply"]["data"]["value"]

    return run


def test_windows(client, apps, awaiting):
    editor, other = apps.gtk("First"), apps.gtk("Other")
    assert (
        awaiting(lambda: client.windows_focus(editor.id), "window_focused", title="first")["id"]
        == editor.id
    )
    renamed = awaiting(
        lambda: editor.set_title("Saved"), "window_title", window_id=editor.id, title="saved"
    )
    assert renamed["title"] == "Saved"
    assert awaiting(lambda: other.open_window("New"), "window_exists", app_id="editor", title="New")
    assert awaiting(lambda: end(editor.process), "window_gone", window_id=editor.id) is True
    assert client.wait_for("window_gone", {"window_id": editor.id})["value"] is True


def test_a_window_that_comes_and_goes_between_two_looks_is_not_missed():
    hub, window = (
        EventHub(raw_input_events=False),
        {"id": "w1", "title": "Splash", "app_id": "a", "is_focused": False},
    )

    def look():
        for name in ("window.opened", "window.closed"):
            hub.publish(name, {"window": window})
        return []

    attempts = CONDITIONS["window_exists"].handler(Mock(windows=look), hub, Mock(), title="splash")
    assert next(attempts)(0)
    with pytest.raises(StopIteration) as met:
        next(attempts)
    assert (met.value.value, hub.subscribers) == (window, set())


def test_late_news_that_a_window_has_closed_does_not_make_it_exist():
    hub = EventHub(raw_input_events=False)
    attempts = CONDITIONS["window_exists"].handler(Mock(windows=list), hub, Mock(), title="old")
    next(attempts)
    window = {"id": "w1", "title": "Old", "app_id": "a", "is_focused": False}
    hub.publish("window.closed", {"window": window})
    assert not next(attempts)(0)


def test_the_clipboard_but_not_a_secret(client, desktop, awaiting):
    client.clipboard_write("a needle", secret=True)
    copied = awaiting(
        lambda: desktop.copy("needle, żółw".encode()), "clipboard_contains", text="needle"
    )
    assert copied == "needle, żółw"


def test_a_terminals_output_stays_unread(client, awaiting):
    terminal = client.terminal_create(["sh", "-c", "stty -echo; read a; echo $((a * 7)); read b"])[
        "terminal_id"
    ]
    assert awaiting(
        lambda: client.terminal_write(terminal, "6\n"),
        "terminal_output",
        terminal_id=terminal,
        text="42",
    )
    assert "42" in client.terminal_read(terminal)["output"]
    client.terminal_write(terminal, "\n")
    with pytest.raises(NotFound, match="ended without printing"):
        client.wait_for("terminal_output", {"terminal_id": terminal, "text": "43"})


def test_a_process(client, awaiting):
    pid = client.process_start(["sleep", "300"])["pid"]
    ended = awaiting(lambda: client.process_signal(pid, "TERM"), "process_exits", pid=pid)
    assert ended == {"pid": pid, "exit_code": -15}


def test_files_in_folders_that_have_yet_to_exist(desktop, awaiting):
    file = desktop.folder / "a/b/log"
    assert awaiting(
        lambda: (file.parent.mkdir(parents=True), file.touch()), "file_exists", path=str(file)
    )
    across_two_blocks = b"x" * ((1 << 20) - 3) + "żółw".encode()
    assert awaiting(
        lambda: file.write_bytes(across_two_blocks), "file_content", path=str(file), text="żółw"
    )


def test_idleness(client):
    client.input_mouse("move", 5, 5)
    assert client.wait_for("idle_seconds", {"seconds": 0.3})["value"] >= 0.3


def test_the_screen(client, apps, awaiting):
    canvas = apps.canvas(PLACE)
    region = client.wait_for("screenshot_stable", {"window_id": canvas.id})["value"]
    assert region == PLACE
    job = client.start("wait.for", condition="screenshot_changed", params={"region": PLACE})
    colors = iter(["blue", "green"] * 1000)
    until(lambda: canvas.set_color(next(colors)) or client.jobs_get(job)["state"] == "finished")
    assert client.jobs_get(job)["reply"]["data"]["value"] == PLACE


def test_text_in_a_window_that_has_yet_to_open(client, apps):
    params = {"text": "quarterly report", "window_id": "Later"}
    job = client.start(
        "wait.for", condition="text_visible", params=params, timeout_ms=PATIENCE * 4000
    )
    editor = apps.gtk("Later")
    client.input_keyboard("type", text="\n  Quarterly report is ready\n")
    found = client.jobs_get(job, wait_ms=PATIENCE * 4000)["reply"]["data"]["value"]
    frame = editor.window["geometry"]
    assert (found["text"], 0 < found["x"] - frame["x"] < 50) == ("Quarterly report", True)


def test_elements(client, desktop, awaiting):
    started = []
    open_form = lambda: started.append(desktop.start(SYSTEM_PYTHON, FORMS, "gtk3", "/dev/null"))  # noqa: E731
    (found,) = awaiting(open_form, "element_exists", name="Submit", window_id="Order")
    assert (found["role"], found["source"]) == ("button", "accessibility")
    with stopped(started[0]), pytest.raises(NotFound):
        client.wait_for("element_gone", {"ref": found["ref"]}, timeout_ms=1500)
    assert awaiting(lambda: end(started[0]), "element_gone", ref=found["ref"]) is True


def test_a_batch_does_not_miss_what_its_last_step_caused(client, desktop, apps):
    canvas, dunst = apps.canvas(PLACE), start_dunst(desktop.bus)
    hide = step("windows.minimize", window_id=canvas.id)
    client.batch([hide, waiting_for("screenshot_changed", region=PLACE)])
    began = time.time()
    for number in range(10):
        send = step("notification.send", title="Built", body=f"run {number}")
        results = client.batch([send, waiting_for("notification", title="built")])["results"]
        assert results[1]["data"]["value"]["body"] == f"run {number}"
    with pytest.raises(NotFound):
        client.wait_for("notification", {"text": "run 3"}, timeout_ms=100)
    assert (
        client.wait_for("notification", {"text": "run 3", "since": began})["value"]["body"]
        == "run 3"
    )
    end(dunst)


@pytest.mark.parametrize(
    ("condition", "params", "words"),
    [
        ("window_exist", {}, "Did you mean window_exists"),
        ("window_exists", {}, "Say which window"),
        ("file_exists", {"path": "relative"}, "absolute"),
        ("file_content", {"path": "/tmp", "text": "x"}, "is a directory"),
        ("idle_seconds", {"seconds": 1, "timeout_ms": 5}, "beside condition"),
        ("screenshot_stable", {"monitor": "0", "window_id": "x"}, "only one"),
    ],
)
def test_bad_conditions(client, condition, params, words):
    with pytest.raises(InvalidParams, match=words):
        client.wait_for(condition, params)


def test_the_command_line_gives_each_parameter_its_type(daemon, desktop):
    (desktop.folder / "answer").write_text("42")
    for words in (["file_content", "path=answer", "text=42"], ["idle_seconds", "seconds=0"]):
        assert "value" in json.loads(daemon.cli("wait", "for", *words, cwd=desktop.folder).stdout)
    late = daemon.cli(
        "wait", "for", "window_exists", '{"title":"x"}', "--timeout-ms", 1, check=False
    )
    assert late.returncode == NotFound.exit_status
