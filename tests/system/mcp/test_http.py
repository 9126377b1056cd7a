"""Streamable HTTP, and who is refused."""

import os
import select
import socket
import subprocess

import psutil
import pytest

from tests.rigs.daemon import Daemon
from tests.rigs.mcp import (
    HELLO,
    META,
    STATELESS,
    VERSION_KEY,
    Http,
    cancellation,
    free_port,
    request,
    token_file,
    tool_call,
)
from tests.rigs.poll import PATIENCE, becomes, until
from tests.rigs.sandbox import CHECKOUT, DESKBRID, SYSTEM_PYTHON

NO_DESKTOP = {"DESKBRID_DESKTOP": "none"}
_ENDPOINT = """
import sys
from deskbrid.mcp.web import Endpoint
endpoint = Endpoint(0, "/nonexistent")
endpoint.patience = float(sys.argv[1])
print(endpoint.server_address[1], flush=True)
endpoint.serve_forever()
"""
_AS_ANOTHER = """
import socket, sys
connection = socket.create_connection(("127.0.0.1", sys.argv[1]))
connection.sendall(sys.stdin.buffer.read())
print(connection.recv(999).decode())
"""


@pytest.fixture
def web(daemon):
    client = Http(daemon.sandbox, daemon.port)
    yield client
    client.connection.close()


def test_it_listens_on_the_loopback_only_and_its_token_is_private(daemon, web):
    listening = [
        c.laddr for c in psutil.Process(daemon.process.pid).net_connections() if not c.raddr
    ]
    assert listening == [("127.0.0.1", daemon.port)]
    assert token_file(daemon.sandbox).stat().st_mode & 0o777 == 0o600
    assert len(web.token) >= 43 and web.token not in daemon.log


def test_a_refused_request_does_nothing(daemon, web):
    client = daemon.client()
    client.clipboard_write("before")
    write = tool_call("write_clipboard", text="after")
    for status, headers in (
        (401, {"Authorization": None}),
        (401, {"Authorization": "Bearer "}),
        (401, {"Authorization": f"Bearer {web.token[:-1]}é"}),
        (401, {"Authorization": f"Basic {web.token}"}),
        (403, {"Origin": "https://site.example"}),
        (403, {"Origin": "null"}),
        (403, {"Origin": "http://localhost:1"}),
        (403, {"Host": "site.example"}),
        (403, {"Host": "localhost.site.example", "Origin": "http://localhost.site.example"}),
        (415, {"Content-Type": "text/plain"}),
        (411, {"Transfer-Encoding": "chunked"}),
        (411, {"Content-Length": "-1"}),
        (413, {"Content-Length": str(33 << 20)}),
        (413, {"Content-Length": "9" * 5000}),
        (400, {"MCP-Protocol-Version": "1999-01-01"}),
    ):
        assert web.post(write, headers)[0] == status, headers
    assert [web.post(write, method=method)[0] for method in ("GET", "DELETE")] == [405, 405]
    for status, path in ((404, "/other"), (400, "/mcp?profil=read-only"), (400, "/mcp?tools=x")):
        assert Http(daemon.sandbox, daemon.port, path).post(write)[0] == status
    assert client.clipboard_read()["text"] == "before"
    assert client.audit_log(action_type="connect", status="denied")["entries"]
    assert web.post(write, {"Host": "localhost:9", "Origin": "http://localhost:9"})[0] == 200
    assert client.clipboard_read()["text"] == "after"


def test_the_address_cannot_widen_the_profile(daemon):
    wide = Http(daemon.sandbox, daemon.port, "/mcp?profile=default")
    assert wide.error("call", action="clipboard.history")["code"] == "permission_denied"


def test_another_user_is_refused_even_with_the_token(daemon, web):
    post = (
        f"POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {web.token}\r\n"
        "Content-Type: application/json\r\nContent-Length: 40\r\n\r\n"
        '{"jsonrpc":"2.0","id":1,"method":"ping"}'
    )
    as_root = [] if os.geteuid() == 0 else ["sudo", "-n"]
    as_nobody = [*as_root, "setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"]
    command = SYSTEM_PYTHON, "-c", _AS_ANOTHER, daemon.port
    for who, status in (([], "200"), (as_nobody, "403")):
        reply = daemon.sandbox.output(*who, *command, input=post.encode(), cwd="/")
        assert reply.split()[1] == status


def test_the_stateless_revisions_headers_and_statuses(web):
    call = request("tools/call", name="deskbrid_list_windows", _meta=META)
    usual = {
        "MCP-Protocol-Version": STATELESS,
        "Mcp-Method": "tools/call",
        "Mcp-Name": "deskbrid_list_windows",
    }
    future = request("tools/list", _meta=META | {VERSION_KEY: "2099-01-01"})
    for message, headers, outcome in (
        (call, {}, (200, None)),
        (call, {"Mcp-Name": "=?base64?ZGVza2JyaWRfbGlzdF93aW5kb3dz?="}, (200, None)),
        *((call, {name: bad}, (400, -32020)) for name in usual for bad in (None, "2025-11-25")),
        (future, {"MCP-Protocol-Version": "2099-01-01"}, (400, -32022)),
        (tool_call("list_windows"), {}, (400, -32602)),
        (request("prompts/list", _meta=META), {"Mcp-Method": "prompts/list"}, (404, -32601)),
        (b"{", {}, (400, -32700)),
        ([call], {}, (400, -32600)),
    ):
        status, reply = web.post(message, usual | headers)
        assert (status, reply.get("error", {}).get("code")) == outcome, (message, headers)
        assert "Mcp-Session-Id" not in web.response.headers
    assert web.post({"jsonrpc": "2.0", "method": "notifications/initialized"}) == (202, None)
    assert web.post(request("prompts/list"))[0] == 200
    unknown = {"MCP-Protocol-Version": "1999-01-01"}
    assert web.post({"jsonrpc": "2.0", "method": "notifications/initialized"}, unknown)[0] == 400


@pytest.mark.parametrize("hangs_up", [False, True])
def test_only_its_own_client_cancels_a_call(daemon, apps, web, hangs_up):
    editor, other, sessions = apps.gtk(), Http(daemon.sandbox, daemon.port), []
    for _ in range(2):
        web.post(request("initialize", **HELLO))
        sessions.append({"Mcp-Session-Id": web.response.headers["Mcp-Session-Id"]})
    endless = web.send(tool_call("type_text", text="x" * 5000, delay_ms=50), sessions[0])
    until(editor.text)
    other.post(cancellation(endless), sessions[1])
    typed = len(editor.text())
    until(lambda: len(editor.text()) > typed + 5)
    if hangs_up:
        web.connection.close()
    else:
        other.post(cancellation(endless), sessions[0])
        assert web.read() == (200, None)
    other.use("type_text", text="!")
    until(lambda: editor.text().endswith("x!"))


def endpoint_with(sandbox, patience):
    """Returns a function that connects to it."""
    command = SYSTEM_PYTHON, "-c", _ENDPOINT, patience
    port = int(sandbox.start(*command, cwd=CHECKOUT, stdout=subprocess.PIPE).stdout.readline())
    return lambda: sandbox.enter_context(socket.create_connection(("127.0.0.1", port), PATIENCE))


def test_connections_are_bounded(sandbox):
    connect = endpoint_with(sandbox, patience=600)

    def status():
        (probe := connect()).sendall(b"GET /mcp HTTP/1.1\r\nHost: localhost\r\n\r\n")
        return probe.recv(999).split()[1]

    held = [connect() for _ in range(64)]
    assert status() == b"503"
    held[0].close()
    becomes(status, b"401")


def test_a_bad_request_line_gets_a_status_and_an_empty_one_is_skipped(sandbox):
    connect = endpoint_with(sandbox, patience=600)
    for start, status in (
        (b"POST /mcp HTTP/\0", b"400"),
        (b"PAST /mcp HTTP/1.1", b"501"),
        (b"\r\nPOST /mcp HTTP/1.1", b"401"),
    ):
        (probe := connect()).sendall(start + b"\r\nHost: localhost\r\n\r\n")
        reply = probe.recv(999)
        assert reply.startswith(b"HTTP/1.1 " + status) and b'{"jsonrpc"' in reply


def test_idle_and_trickling_connections_are_closed(sandbox):
    connect = endpoint_with(sandbox, patience=0.3)
    idle, trickling = connect(), connect()
    until(lambda: select.select([trickling], [], [], 0)[0] or not trickling.send(b"P"))
    assert idle.recv(999) == b""


def test_the_token_lasts_and_one_that_others_can_read_stops_the_daemon(sandbox):
    port, path = free_port(), token_file(sandbox)
    second = (*DESKBRID, "daemon", "--mcp-port", port)
    with Daemon(sandbox, "--mcp-port", port, env=NO_DESKTOP):
        web = Http(sandbox, port)
        assert web.act("ping")
        assert b"--mcp-port 0" in sandbox.run(*second, env=NO_DESKTOP, check=False).stderr
    web.connection.close()
    with Daemon(sandbox, config={"mcp_port": port}, env=NO_DESKTOP):
        assert web.act("ping")
    path.chmod(0o644)
    assert b"mode 0600" in sandbox.run(*second, env=NO_DESKTOP, check=False).stderr
    path.chmod(0o600)
    path.write_text("\n")
    assert b"32 or more" in sandbox.run(*second, env=NO_DESKTOP, check=False).stderr
