import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from deskbrid import BackendError, InvalidParams, NotFound
from tests.rigs.poll import PATIENCE, becomes, until
from tests.rigs.requests import step, typing, waiting_for

MISSING = step("windows.focus", window_id="no such window")


def test_steps_run_in_order_and_can_end_in_a_screenshot(client, apps):
    first, second = apps.gtk(), apps.gtk()
    results = client.batch(
        [
            typing("one", window_id=first.id),
            step("windows.focus", window_id=second.id, id="mine"),
            typing("два"),
            step("screenshot", window_id=second.id, inline=True),
        ]
    )["results"]
    becomes(lambda: (first.text(), second.text()), ("one", "два"))
    assert [(each["status"], each["request_id"]) for each in results] == [
        ("ok", name) for name in ("1", "mine", "3", "4")
    ]
    assert results[-1]["data"]["data"].startswith("iVBOR")


@pytest.mark.parametrize(
    "wrong",
    [
        step("windows.focs"),
        step("windows.focus"),
        step("input.keyboard", action="key", key="nokey"),
        step("batch", steps=[step("ping")]),
        step("profile.use", name="mcp"),
        step("ping", **{"async": True}),
        step(["ping"]),
        waiting_for("window_exists", titel="x"),
    ],
)
def test_a_wrong_step_stops_all_before_the_first(client, wrong):
    client.clipboard_write("before")
    with pytest.raises(InvalidParams, match="Step 2 is wrong, so none ran"):
        client.batch([step("clipboard.write", text="after"), wrong])
    assert client.clipboard_read()["text"] == "before"


@pytest.mark.parametrize(("stop", "left"), [(True, "first"), (False, "last")])
def test_a_failed_step_fails_the_batch_with_the_results(client, stop, left):
    steps = [step("clipboard.write", text="first"), MISSING, step("clipboard.write", text="last")]
    with pytest.raises(NotFound, match=r"Step 2 \(windows.focus\) failed") as failed:
        client.batch(steps, stop_on_error=stop)
    statuses = [each["status"] for each in failed.value.details["results"]]
    assert statuses == ["ok", "error", "ok"][: 3 - stop]
    assert client.clipboard_read()["text"] == left


def test_a_dry_run_changes_nothing(client):
    client.clipboard_write("before")
    assert client.batch([step("clipboard.write", text="after")], dry_run=True) == {"dry_run": True}
    assert client.clipboard_read()["text"] == "before"


def test_no_other_input_comes_between_the_steps(daemon, apps):
    editor = apps.gtk()

    def write(letter):
        with daemon.client() as own:
            own.batch([typing(letter), step("windows.list")] * 30)

    with ThreadPoolExecutor() as pool:
        list(pool.map(write, "abc"))
    until(lambda: len(editor.text()) == 90)
    assert {editor.text()[at : at + 30] for at in (0, 30, 60)} == {each * 30 for each in "abc"}


def test_a_wait_after_the_last_input_keeps_nobody_from_typing(client, apps):
    editor = apps.gtk()
    job = client.start("batch", steps=[typing("a"), waiting_for("window_exists", title="Later")])
    becomes(editor.text, "a")
    client.input_keyboard("type", text="b")
    becomes(editor.text, "ab")
    assert client.jobs_cancel(job)["state"] == "cancelled"


def test_a_failed_batch_releases_the_keys_that_it_held(client, apps):
    editor = apps.gtk()
    shift = [step("input.keyboard", action=verb, key="shift") for verb in ("down", "up")]
    with pytest.raises(NotFound):
        client.batch([shift[0], MISSING, shift[1]])
    becomes(lambda: len(editor.key_events()), 2)
    assert not editor.held()


def test_it_releases_them_too_if_it_fails_after_its_last_input(client, apps):
    editor = apps.gtk()
    with pytest.raises(NotFound):
        client.batch([step("input.keyboard", action="down", key="shift"), step("ping"), MISSING])
    client.input_keyboard("key", key="a")
    becomes(editor.text, "a")


def test_it_can_cancel_the_job_that_has_the_keyboard_and_take_over(client, apps):
    editor = apps.gtk()
    job = client.start("input.keyboard", action="type", text="x" * 5000, delay_ms=100)
    until(editor.text)
    client.batch([step("jobs.cancel", job_id=job), typing("y")], timeout_ms=PATIENCE * 1000)
    becomes(lambda: editor.text()[-1], "y")


def test_a_client_that_leaves_ends_its_batch(daemon, client, apps):
    editor, wire = apps.gtk(), daemon.wire()
    wire.send(
        step("batch", steps=[typing("a"), waiting_for("window_exists", title="x"), typing("b")])
    )
    becomes(editor.text, "a")
    wire.close()
    client.input_keyboard("type", text="c")
    becomes(editor.text, "ac")


def test_timeouts_hold_for_a_step_and_for_the_whole(client):
    never = waiting_for("window_exists", title="never")
    with pytest.raises(NotFound) as failed:
        client.batch([{**never, "timeout_ms": 20}, step("ping")], stop_on_error=False)
    assert failed.value.details["results"][1]["status"] == "ok"
    with pytest.raises((NotFound, BackendError)) as failed:
        client.batch([never, step("ping")], stop_on_error=False, timeout_ms=50)
    assert (failed.value.details["timed_out"], len(failed.value.details["results"])) == (True, 1)


def test_its_limits(client, desktop):
    assert len(client.batch([step("ping")] * 1000)["results"]) == 1000
    with pytest.raises(InvalidParams) as refused:
        client.batch([step("ping")] * 1001)
    assert refused.value.details == {"limit": "batch_steps", "value": 1000}
    (large := desktop.folder / "large").write_bytes(b"x" * (16 << 20))
    with pytest.raises(InvalidParams, match="results are past the limit"):
        client.batch([step("files.read", path=str(large), max_bytes=16 << 20)] * 1000)
    client.clipboard_write("x" * (1 << 20))
    with pytest.raises(InvalidParams, match="results are past the limit"):
        client.batch([step("clipboard.history")] * 100)


@pytest.mark.parametrize(
    "text", ['\ufeff{"type":"ping"}\r\n\r\n{"type":"ping"}', '[{"type":"ping"},{"type":"ping"}]']
)
def test_the_command_line_reads_a_list_or_a_file_of_requests(daemon, text):
    assert len(json.loads(daemon.cli("batch", "-", input=text.encode()).stdout)["results"]) == 2
