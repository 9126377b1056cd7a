import contextlib
import json
import os
import socket
import time

import psutil
import pytest

from deskbrid import __version__
from deskbrid.protocol import limits
from tests.rigs.daemon import Daemon, Wire
from tests.rigs.poll import becomes, until
from tests.rigs.sandbox import SYSTEM_PYTHON

PING = b'{"type":"ping"}'


@pytest.fixture
def wire(bare_daemon):
    with Wire(bare_daemon.socket_path) as connected:
        yield connected


def error_of(reply, code="invalid_params"):
    assert (reply["type"], reply["status"], reply["error"]["code"]) == ("response", "error", code)
    return reply["error"]


def test_a_line_ending_is_no_part_of_the_complaint(bare_daemon):
    wire = bare_daemon.wire()
    assert "Unterminated string" in wire.ask(b'{"type": "ping\r\n')["error"]["message"]
    assert "Extra data" in wire.ask(b' {"type": "ping"} {}\n')["error"]["message"]


def test_replies_come_in_order_and_echo_the_id(wire):
    ids = ["a", 0, 2.5, "ż\ud800"]
    for given in ids:
        wire.send({"type": "ping" if given else "nothing", "id": given})
    replies = [wire.read() for _ in ids]
    assert [(reply["id"], reply["request_id"]) for reply in replies] == [
        (each, each) for each in ids
    ]
    assert replies[0] == {
        "type": "response",
        "status": "ok",
        "data": {"version": __version__},
        "id": "a",
        "request_id": "a",
    }
    first, second = wire.ask({"type": "ping"}), wire.ask({"type": "ping"})
    assert "id" not in first
    assert first["request_id"] != second["request_id"]


def test_lines_as_people_send_them(wire):
    pretty = json.dumps({"type": "actions.describe", "name": "ping"}, indent=2).encode()
    wire.send(b"\xef\xbb\xbf" + PING + b"\r\n\r\n  \n" + pretty + b"\n")
    wire.send(b"\xef\xbb\xbf" + pretty.replace(b"\n", b"\r\n") + b"\r\n\t" + PING + b" \n" + PING)
    wire.socket.shutdown(socket.SHUT_WR)
    assert [json.loads(line)["status"] for line in wire.lines] == ["ok"] * 5


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"hello", "not JSON"),
        (b"{", "not JSON"),
        (b"{'type': 'ping'}", "double quotes"),
        (PING + PING, "Extra data"),
        (b"[1]", "not an object"),
        (b"{}", 'needs "type"'),
        (b'{"type":"ping","id":{}}', "id must be"),
        (b'{"type":"caf\xe9"}', "not UTF-8"),
        (b'{"type":"ping","timeout_ms":NaN}', "finite"),
        (b'{"type":"ping","timeout_ms":"5"}', "whole number"),
        (b'{"type":"ping","timeout_ms":' + b"9" * 9000 + b"}", "digits"),
        (b'{"type":"ping","type":"ping"}', "twice"),
        (b'{"type":"window.list"}', "Did you mean windows.list"),
        (b'{"type":"windows.focus","windowid":"a"}', "Did you mean window_id"),
        (b'{"type":"windows.focus","params":{"window_id":"a"}}', "beside type"),
        (b'{"type":"windows.focus"}', "needs window_id"),
        (b'{"type":"windows.focus","window_id":""}', "empty"),
        (b'{"type":"windows.focus","window_id":"a\\u0000"}', "NUL"),
        (b'{"type":"windows.tile","window_id":"a","preset":"topleft"}', "Did you mean top_left"),
        (b'{"type":"clipboard.write","text":"\\ud800"}', "not valid Unicode"),
        (b'{"type":"screenshot","output":"a.png"}', "absolute"),
        (b'{"type":"screenshot","output":"/dev/stdout"}', "daemon's own"),
        (b'{"type":"input.keyboard","action":"key","key":"Nokey","dry_run":true}', "no key"),
        (b'{"type":"input.mouse","action":"scroll","x":3,"dry_run":true}', "dy"),
        (b'{"type":"clipboard.write","dry_run":true}', "either text"),
        (b'{"type":"events.subscribe","events":["windows.*"]}', "Did you mean window.*"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_line_is_explained_and_the_connection_lives(wire, line, cause):
    assert cause in error_of(wire.ask(line + b"\n"))["message"]
    assert wire.ask(PING + b"\n")["status"] == "ok"


def test_a_lone_brace_does_not_swallow_the_next_request(wire):
    wire.send(b"{\n" + PING + b"\n")
    assert [wire.read()["status"] for _ in range(2)] == ["error", "ok"]


def test_a_refused_line_still_echoes_its_id(wire):
    assert wire.ask(b'{"id":7,"type":"ping","type":"ping"}\n')["id"] == 7


@pytest.mark.parametrize(("depth", "cause"), [(63, "whole number"), (64, "64"), (500_000, "64")])
def test_the_depth_limit(wire, depth, cause):
    line = b'{"type":"ping","timeout_ms":' + b"[" * depth + b"]" * depth + b"}\n"
    assert cause in error_of(wire.ask(line))["message"]


def test_the_line_limit(bare_daemon, wire):
    padding = limits.REQUEST_BYTES - len(PING)
    assert wire.ask(b" " * padding + PING + b"\n")["status"] == "ok"
    started = time.monotonic()
    refusal = error_of(wire.ask(b" " * (padding + 100_000) + PING))
    assert refusal["details"] == {"limit": "request_bytes", "value": 32 << 20}
    assert time.monotonic() - started < 3
    wire.send(b"x" * (100 << 20) + b"\n")
    assert wire.ask({"type": "ping", "id": "next"})["id"] == "next"
    assert psutil.Process(bare_daemon.process.pid).memory_info().rss < 100e6


def test_the_connection_limit_and_what_closed_ones_leave(sandbox):
    with Daemon(sandbox, env={"DESKBRID_DESKTOP": "none"}) as daemon:
        process = psutil.Process(daemon.process.pid)
        before = process.num_threads(), process.num_fds()
        with contextlib.ExitStack() as stack:
            for _ in range(limits.CONNECTIONS):
                wire = stack.enter_context(Wire(daemon.socket_path))
                assert wire.ask({"type": "events.subscribe"})["status"] == "ok"
            with Wire(daemon.socket_path) as extra:
                assert "256 connections" in error_of(extra.read())["message"]
        until(lambda: process.num_threads() <= before[0] and process.num_fds() <= before[1])
        assert daemon.client().ping()


def test_no_desktop_is_not_supported_and_never_an_empty_list(bare_daemon, wire):
    assert "no desktop" in error_of(wire.ask({"type": "windows.list"}), "not_supported")["message"]
    client = bare_daemon.client()
    assert client.system_info()["desktop"] is None
    assert not client.system_health()["ok"]
    capabilities = client.system_capabilities()["actions"]
    assert capabilities["ping"]["supported"]
    assert "no desktop" in capabilities["screenshot"]["reason"]


def test_every_action_describes_itself_with_a_valid_example(bare_daemon):
    client = bare_daemon.client()
    for listed in client.actions_list()["actions"]:
        described = client.actions_describe(listed["name"])
        example, schema = described["example"], described["schema"]
        assert listed["summary"].endswith(".")
        assert set(schema["required"]) <= example.keys() - {"type"} <= schema["properties"].keys()
        reply = bare_daemon.wire().ask({**example, "dry_run": True})
        assert reply["status"] == "ok" or reply["error"]["code"] == "not_supported", reply


def test_a_dry_run_changes_nothing(headless):
    client = headless.client()
    client.clipboard_write("kept")
    assert client.call("clipboard.write", text="not this", dry_run=True) == {"dry_run": True}
    assert client.clipboard_read()["text"] == "kept"


def test_a_subscription_outlasts_the_end_of_input(headless):
    wire, client = headless.wire(), headless.client()
    wire.send({"type": "events.subscribe", "events": ["desktop.*", "clipboard.*"], "initial": True})
    wire.socket.shutdown(socket.SHUT_WR)
    assert wire.read()["data"] == {"events": ["desktop.*", "clipboard.*"]}
    assert wire.read()["event"] == "desktop.attached"
    client.input_mouse("move", 1, 1)
    client.clipboard_write("x")
    event = wire.read()
    assert event.keys() == {"type", "event", "data", "seq", "timestamp"}
    assert (event["type"], event["event"]) == ("event", "clipboard.changed")


def test_unsubscribing(headless):
    wire, client = headless.wire(), headless.client()
    wire.ask({"type": "events.subscribe", "events": ["input.*", "clipboard.*"]})
    reply = wire.ask({"type": "events.unsubscribe", "events": ["input.*"]})
    assert reply["data"] == {"events": ["clipboard.*"]}
    client.input_mouse("move", 1, 1)
    client.clipboard_write("x")
    assert wire.read()["event"] == "clipboard.changed"
    assert wire.ask({"type": "events.unsubscribe"})["data"] == {"events": []}
    client.clipboard_write("y")
    assert wire.ask({"type": "ping"})["type"] == "response"


def test_a_slow_subscriber_slows_nobody_and_learns_what_it_lost(headless):
    slow, client, total = headless.wire(), headless.client(), 12_000
    slow.ask({"type": "events.subscribe", "events": "input.mouse"})
    for number in range(total):
        client.input_mouse("move", number % 1000, number // 1000)
    received, dropped, seqs = [], 0, []
    while len(received) + dropped < total:
        event = slow.read()
        seqs.append(event["seq"])
        if event["event"] == "events.dropped":
            dropped += event["data"]["count"]
        else:
            received.append(event["data"])
    assert dropped > 0
    assert len(received) + dropped == total
    assert received[-1] == {"action": "move", "x": 999, "y": 11}
    assert seqs == sorted(set(seqs))


def test_requests_from_a_client_that_leaves_at_once_are_done(headless):
    with Wire(headless.socket_path) as wire:
        wire.send(b"".join(b'{"type":"clipboard.write","text":"%d"}\n' % n for n in range(50)))
    client = headless.client()
    becomes(lambda: client.clipboard_read()["text"], "49")


def test_another_user_is_refused_even_if_the_socket_is_open(sandbox):
    script = (
        "import socket,sys; s=socket.socket(1); s.connect(sys.argv[1]); print(s.recv(999).decode())"
    )
    as_root = [] if os.geteuid() == 0 else ["sudo", "-n"]
    as_nobody = [*as_root, "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    path = sandbox.folder / "open.sock"
    with Daemon(sandbox, env={"DESKBRID_DESKTOP": "none"}, socket_path=path):
        assert path.stat().st_mode & 0o777 == 0o600
        sandbox.folder.chmod(0o711)
        path.chmod(0o666)
        reply = sandbox.output(*as_nobody, SYSTEM_PYTHON, "-c", script, path, cwd="/")
    error_of(json.loads(reply), "permission_denied")
    entry = json.loads((sandbox.home / ".local/share/deskbrid/audit.jsonl").read_text())
    assert (entry["action"], entry["code"]) == ("connect", "permission_denied")
