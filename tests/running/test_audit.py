import json
import os
import resource

import psutil
import pytest

from deskbrid import DeskbridError
from deskbrid.policy.audit import AuditLog
from tests.rigs.buses import client_of_new_daemon
from tests.rigs.poll import PATIENCE
from tests.rigs.requests import step, typing

SECRET = "hunter2"
LOG = ".local/share/deskbrid/audit.jsonl"
VERSION_1 = (
    b'{"version":1,"timestamp":1798900000.5,"pid":7,"profile":"mcp","action":"system.power",'
    b'"verb":"reboot","status":"error","code":"permission_denied","duration_ms":0.02}\n'
)


def brief(entries):
    return [(each["action"], each["profile"], each["code"]) for each in reversed(entries)]


def test_changes_and_refusals_are_recorded_by_every_route(client, using):
    agent = using("mcp")
    client.windows_list()
    client.clipboard_write("x", dry_run=True)
    agent.batch([step("ping"), step("clipboard.write", text="x")])
    agent.jobs_get(agent.start("windows.focus", window_id="none"), wait_ms=PATIENCE * 1000)
    for refused in (
        agent.clipboard_history,
        lambda: agent.system_power("reboot"),
        lambda: agent.call("files.write"),
    ):
        with pytest.raises(DeskbridError):
            refused()
    entries = client.audit_log()["entries"]
    assert brief(entries) == [
        ("clipboard.write", "mcp", None),
        ("windows.focus", "mcp", "not_found"),
        ("clipboard.history", "mcp", "permission_denied"),
        ("system.power", "mcp", "permission_denied"),
        ("files.write", "mcp", "invalid_params"),
    ]
    assert {each["pid"] for each in entries} == {os.getpid()}
    assert client.audit_log(limit=1, status="denied")["entries"][0]["verb"] == "reboot"
    assert len(client.audit_log(action_type="clipboard.*", status="ok")["entries"]) == 1


def test_it_holds_no_content_and_is_private(client, desktop, apps, daemon):
    apps.gtk()
    terminal = client.terminal_create(["cat"])["terminal_id"]
    for request in (
        typing(SECRET, id=SECRET),
        step("input.keyboard", action=SECRET),
        step("input.keyboard", action="key", key=SECRET),
        step("clipboard.write", text=SECRET),
        step("terminal.write", terminal_id=terminal, input=SECRET),
        step("network.wifi.connect", ssid="home", password=SECRET * 2),
        step("process.start", command=["true", SECRET], env={"A": SECRET}),
        step(SECRET),
    ):
        daemon.wire().ask(request)
    log = desktop.home / LOG
    assert "network.wifi.connect" in log.read_text()
    assert SECRET not in log.read_text() + daemon.log
    assert log.stat().st_mode & 0o777 == 0o600


def test_a_log_of_version_1_with_a_torn_last_line(sandbox):
    (log := sandbox.home / LOG).parent.mkdir(parents=True)
    log.write_bytes(VERSION_1 + b"\0\0\xff\n" + VERSION_1[:60])
    client = client_of_new_daemon(sandbox)
    client.process_start(["true"])
    entries = client.audit_log()["entries"]
    assert (entries[0]["action"], entries[1:]) == ("process.start", [json.loads(VERSION_1)])


def test_a_full_disk_costs_entries_and_nothing_else(sandbox):
    client = client_of_new_daemon(sandbox)
    for _ in range(20):
        client.control_resume()
    process, room = (
        psutil.Process(client.system_info()["pid"]),
        (sandbox.home / LOG).stat().st_size + 40,
    )
    process.rlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
    for _ in range(3):
        assert client.process_start(["true"])
    process.rlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
    client.control_pause()
    log = client.audit_log(limit=2)
    assert ([e["action"] for e in log["entries"]], log["lost"]) == (
        ["control.pause", "control.resume"],
        3,
    )


def test_two_daemons_rotate_one_log(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    logs = AuditLog(2000), AuditLog(2000)
    for number in range(200):
        logs[number % 2].record(number, "default", "ping", None)
    pids = [entry["pid"] for entry in logs[0].newest_first()]
    assert pids == list(range(199, 199 - len(pids), -1))
    assert len(pids) > 36
    files = list(tmp_path.glob("deskbrid/*"))
    assert [(f.stat().st_size <= 2200, f.stat().st_mode & 0o777) for f in files] == [
        (True, 0o600)
    ] * 4
