import pytest

from deskbrid import PermissionDenied
from tests.rigs.daemon import Daemon, next_event
from tests.rigs.poll import PATIENCE, becomes, until
from tests.rigs.requests import step, typing, waiting_for

LONG = PATIENCE * 1000


def test_it_stops_input_in_flight_and_in_the_queue(client, daemon, apps):
    editor = apps.gtk()
    client.input_keyboard("down", key="shift")
    jobs = [client.start("input.keyboard", action="type", text="x" * 5000, delay_ms=5)]
    until(editor.text)
    jobs.append(client.start("input.keyboard", action="type", text="queued"))
    jobs.append(
        client.start("batch", steps=[waiting_for("window_exists", title="Go"), typing("y")])
    )
    daemon.cli("control", "pause")
    client.control_resume()
    errors = [client.jobs_get(job, wait_ms=LONG)["reply"]["error"] for job in jobs]
    assert {(error["code"], error["details"]["paused"]) for error in errors} == {
        ("permission_denied", True)
    }
    becomes(editor.text, "x" * errors[0]["details"]["typed"])
    becomes(editor.held, [])


def test_reading_goes_on_and_only_the_unrestricted_resume(client, using):
    agent = using("mcp")
    with client.events("control.*", timeout=PATIENCE) as events:
        agent.control_pause()
        next_event(events, "control.paused")
    write = step("clipboard.write", text="x")
    for attempt in (
        lambda: client.clipboard_write("x"),
        lambda: client.start("clipboard.write", text="x"),
        lambda: client.batch([write]),
        lambda: client.batch([step("control.resume"), write]),
        agent.control_resume,
        lambda: agent.batch([step("control.resume")]),
    ):
        with pytest.raises(PermissionDenied):
            attempt()
    assert client.batch([step("windows.list"), step("screenshot")])
    client.control_resume()
    assert agent.clipboard_write("x")


def test_a_pause_outlasts_a_restart(sandbox):
    options = {"env": {"DESKBRID_DESKTOP": "none"}, "socket_path": sandbox.runtime / "own.sock"}
    with Daemon(sandbox, **options) as first:
        first.client().control_pause()
    with Daemon(sandbox, **options) as second:
        with pytest.raises(PermissionDenied, match="paused"):
            second.client().process_start(["true"])
        second.client().control_resume()
    with Daemon(sandbox, **options) as third:
        assert third.client().process_start(["true"])


def test_a_screenshot_into_a_file_is_a_change(client, desktop):
    file = desktop.folder / "kept.png"
    client.screenshot(output=file)
    kept = file.stat().st_ino
    client.control_pause()
    with pytest.raises(PermissionDenied, match="paused"):
        client.screenshot(output=file, overwrite=True)
    assert file.stat().st_ino == kept
    entries = client.audit_log(action_type="screenshot")["entries"]
    assert [each["code"] for each in entries] == ["permission_denied", None]


def test_a_batch_that_it_stops_between_two_steps_is_in_the_audit_log(client, apps):
    editor = apps.gtk()
    client.start("input.keyboard", action="type", text="x" * 5000, delay_ms=100)
    until(editor.text)
    queued = client.start("batch", steps=[step("input.mouse", action="move", x=1, y=1)])
    client.control_pause()
    assert "did not run" in client.jobs_get(queued, wait_ms=LONG)["reply"]["error"]["message"]
    assert client.audit_log(action_type="input.mouse", status="denied")["entries"]
