"""JSON-RPC and the revisions of MCP, on stdio."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.rigs.mcp import (
    HELLO,
    META,
    STATELESS,
    VERSION_KEY,
    Stdio,
    cancellation,
    request,
    tool_call,
)
from tests.rigs.poll import becomes, until
from tests.system.test_hostile_requests import SEEDED, values

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}


@pytest.fixture(scope="module")
def server(bare_daemon):
    """Read-only and with no desktop, since it is sent anything."""
    return Stdio(bare_daemon.sandbox, "--socket", bare_daemon.socket_path, "--profile=read-only")


@pytest.mark.parametrize(
    ("wanted", "settled"),
    [(v, v) for v in ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")]
    + [(STATELESS, "2025-11-25"), ("1999-01-01", "2025-11-25")],
)
def test_initialize(server, wanted, settled):
    result = server.ask(request("initialize", **HELLO | {"protocolVersion": wanted}))["result"]
    assert (result["protocolVersion"], result["capabilities"]) == (settled, {"tools": {}})
    assert result["serverInfo"]["version"] and "deskbrid_batch" in result["instructions"]
    replies = server.ask([PING, {"jsonrpc": "2.0", "method": "notifications/initialized"}])
    if settled == "2025-03-26":
        assert replies == [{"jsonrpc": "2.0", "id": 1, "result": {}}]
    else:
        assert replies["error"]["code"] == -32600


def test_the_stateless_revision_needs_no_handshake(server):
    found = server.ask(request("server/discover", _meta=META))["result"]
    listed = server.ask(request("tools/list", _meta=META))["result"]
    called = server.ask(request("tools/call", name="deskbrid_describe", _meta=META))["result"]
    assert found["supportedVersions"][0] == STATELESS and found["instructions"]
    for result in (found, listed, called):
        assert result["resultType"] == "complete"
        assert result["_meta"]["io.modelcontextprotocol/serverInfo"]["name"] == "deskbrid"
        assert (result.keys() >= {"ttlMs", "cacheScope"}) == (result is not called)
    error = server.ask(request("tools/list", _meta=META | {VERSION_KEY: "2099-01-01"}))["error"]
    assert error["code"] == -32022
    assert error["data"] == {"supported": found["supportedVersions"], "requested": "2099-01-01"}


@pytest.mark.parametrize(
    ("message", "code", "has_id"),
    [
        (b"{", -32700, False),
        (b'"\xff"', -32700, False),
        (b'{"jsonrpc":"2.0","id":NaN,"method":"ping"}', -32700, False),
        (b"[" * 100_000, -32700, False),
        (b"[]", -32600, False),
        (b"7", -32600, False),
        (b" " * (33 << 20) + b"{}", -32600, False),
        (PING | {"jsonrpc": "1.0"}, -32600, True),
        (PING | {"method": 5}, -32600, True),
        *((PING | {"id": bad}, -32600, False) for bad in (None, True, 1.5, [], {})),
        (PING | {"method": "resources/list"}, -32601, True),
        (request("ping", _meta=META), -32601, True),
        (PING | {"params": []}, -32602, True),
        (request("initialize"), -32602, True),
        (request("server/discover"), -32602, True),
        (request("tools/list", _meta={VERSION_KEY: STATELESS}), -32602, True),
        (request("tools/list", cursor="next"), -32602, True),
        (request("tools/call"), -32602, True),
        (tool_call("list_window"), -32602, True),
        (request("tools/call", name="deskbrid_describe", arguments="{}"), -32602, True),
    ],
    ids=lambda value: str(value[:20] if isinstance(value, bytes) else value)[:70],
)
def test_a_bad_message_gets_its_error(server, message, code, has_id):
    server.send(message)
    reply = server.read()
    assert (reply["error"]["code"], "id" in reply) == (code, has_id)
    assert server.ask(PING)["result"] == {}


def replies_to(server, message):
    """Everything up to the answer to a marker, and a slow call that ends after it."""
    server.send(message)
    marker = server.send(PING | {"id": "the marker"})
    is_due = isinstance(message, dict) and message.get("method") in ("tools/call", "tools/list")
    wanted, replies = 1 + (is_due and "id" in message), []
    while len(replies) < wanted or all(reply.get("id") != marker["id"] for reply in replies):
        replies.append(server.read())
    return [reply for reply in replies if reply.get("id") != marker["id"]]


def maybe(*likely):
    return st.one_of(*likely, *likely, values)


names = st.sampled_from(["call", "batch", "describe", "read_events", "read_more", "mouse"])
actions = st.sampled_from(["ping", "screenshot", "input.mouse", "batch", "events.unsubscribe"])
keys = st.sampled_from(["x", "screen", "max_size", "offset", "result_id", "subscription_id", "id"])
params = st.dictionaries(keys, values, max_size=2)
steps = st.lists(
    maybe(st.builds(lambda t, p: {"type": t, **p}, maybe(actions), params)), max_size=2
)
arguments = st.one_of(
    params,
    st.fixed_dictionaries({"action": maybe(actions)}, optional={"params": maybe(params)}),
    st.fixed_dictionaries({"steps": maybe(steps)}),
)
calls = st.fixed_dictionaries({"name": names.map("deskbrid_{}".format), "arguments": arguments})
methods = st.sampled_from(["ping", "tools/list", "server/discover", "notifications/cancelled"])
messages = st.fixed_dictionaries(
    {"jsonrpc": maybe(st.just("2.0")), "method": maybe(methods, st.just("tools/call"))},
    optional={
        "id": maybe(st.integers()),
        "params": maybe(calls, st.fixed_dictionaries({"_meta": maybe(st.just(META))})),
    },
)


@SEEDED
@given(messages)
def test_any_message_gets_the_reply_that_is_due(server, message):
    replies = replies_to(server, message)
    has_good_id = type(message.get("id")) in (int, str)
    try:
        json.dumps(message, allow_nan=False)
    except ValueError:
        codes, has_good_id = {-32700}, False
    else:
        is_request = message["jsonrpc"] == "2.0" and isinstance(message["method"], str)
        if is_request and "id" not in message:
            assert replies == []
            return
        codes = {None, -32601, -32602} if is_request and has_good_id else {-32600}
    (reply,) = replies
    assert reply.get("error", {}).get("code") in codes
    assert ("result" in reply) != ("error" in reply)
    assert reply.get("id") == (json.loads(json.dumps(message["id"])) if has_good_id else None)


@SEEDED
@given(st.binary(min_size=1, max_size=30).filter(lambda line: line.strip() and b"\n" not in line))
def test_any_bytes_get_one_error(server, line):
    assert [r["error"]["code"] for r in replies_to(server, line)] in ([-32700], [-32600])


@SEEDED
@given(calls.filter(lambda call: "NaN" not in (text := json.dumps(call)) and "Inf" not in text))
def test_any_arguments_get_a_result(server, call):
    result = server.result(**call)
    assert "internal_error" not in result["content"][0]["text"]


def test_a_slow_call_holds_up_no_other_and_can_be_cancelled(agent, apps):
    editor = apps.gtk()
    endless = agent.send(tool_call("type_text", text="x" * 5000, delay_ms=100))
    until(editor.text)
    assert agent.data("list_windows")[0]["id"] == editor.id
    assert agent.ask(endless)["error"]["code"] == -32600
    agent.send(cancellation(endless))
    agent.use("type_text", text="!")
    until(lambda: editor.text().endswith("x!"))
    assert agent.finish() == []


def test_cancelling_one_request_of_a_list_spares_the_others(agent):
    agent.ask(request("initialize", **HELLO | {"protocolVersion": "2025-03-26"}))
    wait = {"condition": "window_exists", "params": {"window_id": "none"}, "timeout_ms": 100_000}
    slow, other = agent.send([tool_call("wait_for", **wait), tool_call("list_windows")])
    agent.send(cancellation(slow))
    assert [[reply["id"] for reply in replies] for replies in agent.finish()] == [[other["id"]]]


def test_calls_past_the_limit_are_refused(agent):
    wait = {"condition": "window_exists", "params": {"window_id": "none"}, "timeout_ms": 100_000}
    sent = [agent.send(tool_call("wait_for", **wait)) for _ in range(33)]
    refusal = agent.read()
    assert refusal["id"] == sent[-1]["id"] and "limit of 32" in refusal["error"]["message"]
    for each in sent:
        agent.send(cancellation(each))
    assert agent.finish() == []


def test_calls_that_came_before_the_end_of_input_are_answered(agent, apps):
    editor = apps.gtk()
    agent.send(tool_call("type_text", text="slowly", delay_ms=50))
    assert [reply["result"]["content"][0]["text"] for reply in agent.finish()] == ['{"typed":6}']
    becomes(editor.text, "slowly")
