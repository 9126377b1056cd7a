"""The requests of the protocol's overview, sent exactly as it prints them."""

import ast
import json
import subprocess

import pytest

from tests.rigs.poll import becomes
from tests.rigs.sandbox import SYSTEM_PYTHON

LIST = '{"type": "windows.list"}'
TYPE = """{
  "type": "input.keyboard",
  "action": "type",
  "text": "Hello!"
}"""
SUBSCRIBE = '{"type": "events.subscribe", "events": ["window.*", "input.*"]}'
PYTHON = """
import socket
import json

sock = socket.socket(socket.AF_UNIX, socket.SOCK_STREAM)
sock.connect("/run/user/1000/deskbrid.sock")

# Send request
sock.send(b'{"type": "windows.list"}\\n')

# Read response
response = sock.recv(4096)
data = json.loads(response)
print(data)
"""


@pytest.fixture
def terminal(headless):
    """Returns a function that reads what was typed into it."""
    client, file = headless.client(), headless.sandbox.folder / "typed"
    file.unlink(missing_ok=True)
    command = ["xterm", "-e", "sh", "-c", 'stty -icanon; exec cat > "$0"', str(file)]
    window = client.windows_activate_or_launch("xterm", command=command)["window"]
    becomes(file.exists, True)
    yield file.read_text
    client.windows_close(window["id"])


@pytest.mark.parametrize("tool", ["nc -NU {}", "socat - UNIX-CONNECT:{}", "socat -t 60 - UNIX:{}"])
def test_from_the_shell(headless, terminal, tool):
    def send(request):
        command = tool.format(headless.socket_path).split()
        return json.loads(headless.sandbox.output(*command, input=request.encode() + b"\n"))

    reply = send(LIST)
    assert (reply["type"], reply["status"], reply["data"][0]["app_id"]) == (
        "response",
        "ok",
        "XTerm",
    )
    assert send(TYPE)["status"] == "ok"
    becomes(terminal, "Hello!")
    error = send('{"type": "windows.focus", "window_id": "12345678"}')["error"]
    assert (error["code"], error["message"][:16]) == ("not_found", "Window not found")


def test_from_python(headless, terminal):
    script = PYTHON.replace("/run/user/1000", str(headless.sandbox.runtime))
    printed = ast.literal_eval(headless.sandbox.output(SYSTEM_PYTHON, "-c", script))
    assert [window["app_id"] for window in printed["data"]] == ["XTerm"]


@pytest.mark.parametrize("tool", ["nc -NU {}", "socat -,ignoreeof UNIX-CONNECT:{}"])
def test_events_stream(headless, terminal, tool):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    listener = headless.sandbox.start(*tool.format(headless.socket_path).split(), **pipes)
    listener.stdin.write(SUBSCRIBE.encode() + b"\n")
    listener.stdin.close()
    lines, client = map(json.loads, listener.stdout), headless.client()
    assert next(lines)["status"] == "ok"
    window = client.windows_minimize("xterm")
    client.input_keyboard("type", text="x", window_id="xterm")
    focused = next(line for line in lines if line["event"] == "window.focused")
    assert (focused["type"], focused["data"]["window_id"]) == ("event", window["id"])
    client.input_mouse("move", 5, 5)
    assert any(line["event"] == "input.mouse" for line in lines)
