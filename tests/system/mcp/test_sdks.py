"""The official SDKs drive real desktops, over both transports."""

import json
import re

import pytest

from tests.rigs.daemon import Daemon
from tests.rigs.mcp import free_port, images_in, token_file
from tests.rigs.pictures import RED, box_of, centre
from tests.rigs.poll import SLOWNESS, becomes, until
from tests.rigs.sandbox import CHECKOUT, DESKBRID
from tests.rigs.sdks import REVISIONS, Sdk

TEXT = "Grüße, мир, 日本語 😀"
# The first test of each SDK installs it.
pytestmark = [pytest.mark.timeout(600), pytest.mark.slow_on("python1", "python2", "typescript1")]


def over_http(sandbox, name, port):
    token = token_file(sandbox).read_text().strip()
    return Sdk(sandbox, name, url=f"http://127.0.0.1:{port}/mcp", token=token)


@pytest.fixture(params=REVISIONS)
def name(request):
    return request.param


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_an_sdk_drives_the_desktop(daemon, apps, name, transport):
    editor = apps.gtk()
    square = apps.canvas({"x": 2100, "y": 700, "width": 120, "height": 100})
    if transport == "stdio":
        sdk = Sdk(daemon.sandbox, name, command=[*DESKBRID, "mcp", "--socket", daemon.socket_path])
    else:
        sdk = over_http(daemon.sandbox, name, daemon.port)
    # The first TypeScript SDK does not say what it has settled on over stdio.
    assert (sdk.revision or REVISIONS["typescript1"]) == REVISIONS[name]
    assert "deskbrid_screenshot" in [tool["name"] for tool in sdk.listed]

    assert {editor.id, square.id} <= {window["id"] for window in sdk.data("list_windows")}
    handle = sdk.data("subscribe", events=["window.focused"])["subscription_id"]
    sdk.use("focus_window", window_id=editor.title)
    sdk.use("type_text", text=TEXT)
    becomes(editor.text, TEXT)
    events = sdk.data("read_events", subscription_id=handle, wait_ms=10000)["events"]
    assert events[0]["data"]["window_id"] == editor.id

    shot = sdk.use("screenshot")
    x, y = centre(box_of(images_in(shot)[0], RED))
    shot_id = json.loads(shot["content"][0]["text"])["screenshot_id"]
    sdk.use("mouse", action="click", x=x, y=y, screenshot_id=shot_id)
    assert abs(until(square.clicks)[0][2] - square.content_size()[0] / 2) <= 4
    assert sdk.error("focus_window", window_id="no such window")["code"] == "not_found"

    # The first Python SDK only stops waiting, and tells the server nothing.
    if name != "python1":
        endless = {"text": "x" * 5000, "delay_ms": 100, "window_id": editor.id}
        assert sdk.result("deskbrid_type_text", endless, patience=0.5 * SLOWNESS) is None
        sdk.use("type_text", text="!", window_id=editor.id, timeout_ms=10000)
        until(lambda: editor.text().endswith("x!"))
    sdk.finish()


def edit_and_save(sandbox, sdk):
    """With the batch that the manual prints."""
    printed = re.search(r'\{"steps".*?\n\]\}', (CHECKOUT / "docs/agents.md").read_text(), re.DOTALL)
    steps = json.loads(printed[0])["steps"]
    result = sdk.use("batch", steps=steps)
    becomes((sandbox.home / "note.txt").read_text, TEXT)
    size = len(json.dumps([steps, result], ensure_ascii=False).encode())
    assert size < 5000
    sdk.finish()


@pytest.mark.parametrize("name", ["python2", "typescript1"])
def test_the_editor_task_over_stdio(sandbox, name):
    kept = [f"{key}={sandbox.env[key]}" for key in ("XDG_RUNTIME_DIR", "DBUS_SYSTEM_BUS_ADDRESS")]
    command = ["env", *kept, *DESKBRID, "mcp", "--headless"]
    edit_and_save(sandbox, Sdk(sandbox, name, command=command))


@pytest.mark.parametrize("name", ["python1", "typescript2"])
def test_the_editor_task_over_http(sandbox, name):
    port = free_port()
    with Daemon(sandbox, "--headless", config={"mcp_port": port}):
        edit_and_save(sandbox, over_http(sandbox, name, port))
