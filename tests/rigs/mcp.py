"""Bare MCP clients, with no SDK between the test and the server."""

import base64
import http.client
import io
import itertools
import json
import socket
import subprocess

from PIL import Image

from tests.rigs.poll import PATIENCE
from tests.rigs.sandbox import DESKBRID

STATELESS = "2026-07-28"
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
META = {VERSION_KEY: STATELESS, "io.modelcontextprotocol/clientCapabilities": {}}
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test"}}

_ids = itertools.count(1)


def request(method, **params):
    return {"jsonrpc": "2.0", "id": next(_ids), "method": method, "params": params}


def tool_call(name, /, **arguments):
    return request("tools/call", name=f"deskbrid_{name}", arguments=arguments)


def cancellation(sent):
    params = {"requestId": sent["id"]}
    return {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": params}


def data_in(result):
    return json.loads(result["content"][0]["text"])


def images_in(result):
    """Each is checked against what hosts accept."""
    images = []
    for block in (block for block in result["content"] if block["type"] == "image"):
        image = Image.open(io.BytesIO(base64.b64decode(block["data"], validate=True)))
        assert len(block["data"]) < 1_000_000 and max(image.size) < 2000
        assert block["mimeType"] == image.get_format_mimetype()
        images.append(image)
    return images


def _as_bytes(message):
    return message if isinstance(message, bytes) else json.dumps(message).encode()


class Caller:
    """Tools are named without their prefix."""

    def result(self, name, arguments):
        return self.ask(request("tools/call", name=name, arguments=arguments))["result"]

    def tools(self):
        return {tool["name"]: tool for tool in self.ask(request("tools/list"))["result"]["tools"]}

    def use(self, name, /, **arguments):
        result = self.result(f"deskbrid_{name}", arguments)
        assert not result.get("isError"), result
        return result

    def data(self, name, /, **arguments):
        return data_in(self.use(name, **arguments))

    def act(self, action, /, **params):
        return self.data("call", action=action, params=params)

    def error(self, name, /, **arguments):
        result = self.result(f"deskbrid_{name}", arguments)
        assert result.get("isError"), result
        return data_in(result)["error"]


class Stdio(Caller):
    def __init__(self, sandbox, *arguments, env=None, before=()):
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": None}
        self.process = sandbox.start(*before, *DESKBRID, "mcp", *arguments, env=env, **pipes)

    def send(self, message):
        self.process.stdin.write(_as_bytes(message) + b"\n")
        self.process.stdin.flush()
        return message

    def read(self):
        return json.loads(self.process.stdout.readline())

    def ask(self, message):
        self.send(message)
        reply = self.read()
        assert isinstance(message, bytes | list) or reply["id"] == message["id"], reply
        return reply

    def finish(self):
        """Ends the input, and returns whatever else came."""
        rest = self.process.communicate(timeout=2 * PATIENCE)[0]
        assert self.process.returncode == 0
        return [json.loads(line) for line in rest.splitlines()]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def token_file(sandbox):
    return sandbox.home / ".local/share/deskbrid/mcp-token"


class Http(Caller):
    def __init__(self, sandbox, port, path="/mcp"):
        self.connection = http.client.HTTPConnection("127.0.0.1", port, timeout=4 * PATIENCE)
        sandbox.callback(self.connection.close)
        self.path, self.token = path, token_file(sandbox).read_text().strip()

    def send(self, message, headers=None, method="POST"):
        """A header of None is left out."""
        usual = {"Authorization": f"Bearer {self.token}", "Content-Type": "application/json"}
        chosen = {k: v for k, v in {**usual, **(headers or {})}.items() if v is not None}
        self.connection.request(method, self.path, _as_bytes(message), chosen)
        return message

    def read(self):
        self.response = self.connection.getresponse()
        return self.response.status, json.loads(self.response.read() or "null")

    def post(self, message, headers=None, method="POST"):
        self.send(message, headers, method)
        return self.read()

    def ask(self, message):
        return self.post(message)[1]
