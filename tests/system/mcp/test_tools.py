"""The tools: what is listed, images, points, long results, events and profiles."""

import json
import random
import re

import pytest
from PIL import Image

import deskbrid.actions  # noqa: F401
from deskbrid.generated.tools import TOOLS
from deskbrid.protocol.action import ACTIONS
from tests.rigs.daemon import Daemon
from tests.rigs.mcp import Http, Stdio, cancellation, data_in, images_in, request, tool_call
from tests.rigs.poll import until
from tests.rigs.sandbox import CHECKOUT, SYSTEM_PYTHON, end

PLACE = {"x": 2100, "y": 700, "width": 120, "height": 100}
_KEYWORDS = {"type", "description", "properties", "required", "additionalProperties", "items"}
_KEYWORDS |= {"enum", "minimum", "maximum", "default"}
_SHOW_PICTURE = """
import gi, sys
gi.require_version("Gtk", "3.0")
from gi.repository import Gtk
window = Gtk.Window(child=Gtk.Image.new_from_file(sys.argv[1]), decorated=False)
window.show_all()
Gtk.main()
"""


def stdio(daemon, *arguments):
    return Stdio(daemon.sandbox, "--socket", daemon.socket_path, *arguments)


def check_schema(schema):
    assert schema.keys() <= _KEYWORDS and isinstance(schema["type"], str)
    assert ("items" in schema) == (schema["type"] == "array")
    assert set(schema.get("required", ())) <= schema.get("properties", {}).keys()
    for inner in filter(None, (schema.get("items"), *schema.get("properties", {}).values())):
        check_schema(inner)


def test_the_default_list_is_small(agent):
    agent.send(request("tools/list"))
    line = agent.process.stdout.readline()
    names = [tool["name"].removeprefix("deskbrid_") for tool in json.loads(line)["result"]["tools"]]
    assert len(names) <= 25 and len(line) < 20_000
    manual = (CHECKOUT / "docs/agents.md").read_text().partition("| To |")[2].partition("\n\n")[0]
    assert sorted(re.findall(r"`(\w+)`", manual)) == sorted(names)
    assert {*names} >= {
        "list_windows",
        "focus_window",
        "type_text",
        "screenshot",
        "describe",
        "call",
    }


def test_every_action_can_be_a_tool_that_hosts_accept(daemon):
    tools = stdio(daemon, "--tools", "all", "--profile", "default").tools()
    assert {TOOLS[name]["action"] for name in tools} - {""} == ACTIONS.keys() - {"profile.use"}
    for name, tool in tools.items():
        assert len(name) < 60 and name.isidentifier() and len(tool["description"]) < 2000
        assert tool["inputSchema"]["type"] == "object"
        check_schema(tool["inputSchema"])
        assert [type(hint) for hint in tool["annotations"].values()] == [bool] * 4
    reading = {name for name, tool in tools.items() if tool["annotations"]["readOnlyHint"]}
    assert reading >= {"deskbrid_screenshot", "deskbrid_list_windows", "deskbrid_read_events"}
    assert not reading & {"deskbrid_batch", "deskbrid_call", "deskbrid_screenshot_diff"}
    assert all(ACTIONS[TOOLS[n]["action"] or "ping"].effect == "read" for n in reading)


def test_domains_choose_the_tools(daemon):
    agent = stdio(daemon, "--tools", "terminal,system")
    names = agent.tools().keys()
    assert {"deskbrid_terminal_read", "deskbrid_system_info", "deskbrid_call"} <= names
    assert not {"deskbrid_list_windows", "deskbrid_system_power"} & names
    assert agent.data("system_info")["desktop"] == "x11"
    refused = daemon.cli("mcp", "--tools", "window", check=False)
    assert (refused.returncode, refused.stdout) == (2, b"") and b"windows?" in refused.stderr


def test_describe_leads_to_a_call_that_works(agent, apps):
    editor = apps.gtk()
    assert "system.power" not in (listed := agent.data("describe")) and "windows.tile" in listed
    assert all(name.startswith("terminal.") for name in agent.data("describe", action="terminal"))
    example = agent.data("describe", action="input.mouse")["example"]
    clicked = agent.data("call", action="input.mouse", params=example)
    assert clicked == {"x": example["x"], "y": example["y"]}
    assert agent.act("windows.tile", window_id=editor.id, preset="right")["geometry"]["x"] == 1200
    assert "windows.tile" in agent.error("describe", action="window.tile")["message"]


def test_the_descriptions_hold_for_an_agent(agent):
    drag = agent.tools()["deskbrid_drag"]["inputSchema"]["properties"]
    assert "desktop" not in drag["from_x"]["description"]
    for action in ("events.subscribe", "events.unsubscribe"):
        assert "connection" not in json.dumps(agent.data("describe", action=action))
    named = agent.error("batch", steps=[{"type": "deskbrid_type_text", "text": "a"}])
    assert '{"type":"input.keyboard","action":"type"}' in named["message"]
    handle = agent.data("subscribe", events=["job.*"])["subscription_id"]
    agent.act("events.unsubscribe", subscription_id=handle, dry_run=True, timeout_ms=1000)
    assert agent.data("read_events", subscription_id=handle, wait_ms=1.0)["events"] == []


def test_reading_the_screen_gives_boxes_only_if_asked(agent, apps):
    editor = apps.gtk()
    agent.use("type_text", text="plain words", window_id=editor.id)
    boxed = {"window_id": editor.id, "bounding_boxes": True}
    until(lambda: "plain" in [w["text"] for w in agent.data("read_screen", **boxed)["words"]])
    plain = agent.data("read_screen", window_id=editor.id)
    assert "plain" in plain["text"] and not plain.get("words")


def test_a_tool_does_only_what_it_is_listed_for(agent, daemon):
    path = daemon.sandbox.home / "unasked.png"
    for name, arguments in (
        ("screenshot", {"output": str(path)}),
        ("list_windows", {"type": "screenshot"}),
        ("type_text", {"action": "down", "text": "a"}),
        ("call", {"action": "ping", "params": {"type": "screenshot", "output": str(path)}}),
    ):
        assert agent.error(name, **arguments)["code"] == "invalid_params"
    assert not path.exists()


def test_screenshots_are_small_images_by_every_route(agent, daemon):
    desktop = daemon.sandbox
    noise = Image.frombytes("RGB", desktop.size, random.Random(1).randbytes(2400 * 1000 * 3))
    noise.save(desktop.home / "noise.bmp")
    viewer = desktop.start(SYSTEM_PYTHON, "-c", _SHOW_PICTURE, desktop.home / "noise.bmp")
    until(lambda: desktop.screen().entropy() > 9)
    shot = {"type": "screenshot", "max_size": 5000}
    job = agent.data("screenshot", **{"async": True})
    for result in (
        agent.use("call", action="jobs.get", params=job | {"wait_ms": 50000}),
        agent.use("screenshot", max_size=5000),
        agent.use("call", action="screenshot", params={"format": "png"}),
        agent.use("batch", steps=[{"type": "ping"}, shot]),
        agent.result(
            "deskbrid_batch", {"steps": [shot, {"type": "windows.get", "window_id": "?"}]}
        ),
    ):
        (image,) = images_in(result)
        text = result["content"][0]["text"]
        assert len(text) < 1000 and f'"width":{image.width},"height":{image.height}' in text
    end(viewer)
    until(lambda: desktop.screen().entropy() < 3)
    assert images_in(agent.use("screenshot"))[0].width == 1280
    assert images_in(agent.use("screenshot", max_size=5000))[0].width == 1999
    many = agent.use("batch", steps=[shot | {"max_size": 10 + n} for n in range(4)])
    assert [image.width for image in images_in(many)] == [10, 11, 12, 13]
    assert "limit of 4" in agent.error("batch", steps=[shot] * 5)["message"]
    trusted = stdio(daemon, "--profile", "default")
    saved = trusted.act("screenshot", output=str(desktop.home / "whole.png"))
    assert Image.open(saved["path"]).size == desktop.size


def test_a_point_needs_its_screenshot_or_the_screen(agent, apps):
    square = apps.canvas(PLACE)
    x, y = square.at(30, 40)
    click = {"action": "click", "x": x, "y": y}
    drag = {"from_x": x, "from_y": y, "to_x": x + 9, "to_y": y, "screen": False}
    for name, arguments in (
        ("mouse", click),
        ("mouse", click | {"screen": "no"}),
        ("mouse", click | {"screen": True, "screenshot_id": "shot-1"}),
        ("drag", drag),
        ("call", {"action": "input.mouse", "params": click | {"screenshot_id": None}}),
        ("batch", {"steps": [{"type": "input.mouse", **click}]}),
        ("call", {"action": "batch", "params": {"steps": [{"type": "input.mouse.drag", **drag}]}}),
    ):
        assert "screen" in agent.error(name, **arguments)["message"]
    agent.use("batch", steps=[{"type": "input.mouse", **click, "x": x + 1, "screen": True}])
    agent.use("mouse", action="click", button="right")
    until(lambda: len(square.clicks()) >= 4)
    assert {tuple(event[2:4]) for event in square.clicks()} == {(31, 40)}


def test_a_long_result_is_cut_and_the_rest_can_be_read(agent):
    text = '€😀"\n' * 9000
    agent.use("write_clipboard", text=text)
    blocks, pages = agent.use("read_clipboard")["content"], []
    while pages.append(blocks[0]["text"]) or blocks[1:]:
        rest = json.loads(blocks[1]["text"].partition("deskbrid_read_more")[2])
        blocks = agent.use("read_more", **rest)["content"]
    assert json.loads("".join(pages))["text"] == text
    assert len(pages) == 4 and max(len(page.encode()) for page in pages) <= 32_000
    assert agent.error("read_more", result_id="result-1", offset=0)["code"] == "not_found"


def read_events(agent, handle, count):
    events = []
    while len(events) < count:
        events += agent.data("read_events", subscription_id=handle, wait_ms=10000)["events"]
    return events


def test_no_event_between_two_calls_is_missed(agent, daemon):
    client = daemon.client()
    handle = agent.data("subscribe", events=["input.mouse"])["subscription_id"]
    assert agent.data("read_events", subscription_id=handle)["events"] == []
    agent.send(
        cancellation(agent.send(tool_call("read_events", subscription_id=handle, wait_ms=50000)))
    )
    agent.ask(request("ping"))
    for x in range(1000):
        client.input_mouse("move", x, 5)
    events = read_events(agent, handle, 1000)
    assert [event["data"]["x"] for event in events] == list(range(1000))
    again = agent.data("read_events", subscription_id=handle, after=events[-2]["seq"])
    assert again == {"events": events[-1:], "more": False}
    agent.send(tool_call("read_events", subscription_id=handle, wait_ms=50000))
    agent.ask(request("ping"))
    client.input_mouse("move", 7, 7)
    assert data_in(agent.read()["result"])["events"][0]["data"]["y"] == 7
    agent.act("events.unsubscribe", subscription_id=handle)
    assert agent.error("read_events", subscription_id=handle)["code"] == "not_found"


def test_subscriptions_are_bounded(agent, daemon):
    handles = [agent.data("subscribe", events=["input.*"])["subscription_id"] for _ in range(16)]
    assert handles[0] in agent.error("subscribe")["message"]
    for handle in handles[1:]:
        agent.act("events.unsubscribe", subscription_id=handle)
    for _ in range(7):
        daemon.client().batch([{"type": "input.mouse", "action": "move", "x": 1, "y": 1}] * 1000)
    seen = 0
    while seen < 7000:
        events = read_events(agent, handles[0], 1)
        seen += sum(event["data"].get("count", 1) for event in events)
        handles += [event for event in events if event["event"] == "events.dropped"]
    assert seen == 7000 and handles[16:]


def test_a_watch_has_a_handle_of_its_own(agent, daemon):
    paths = [daemon.sandbox.home / name for name in ("watched", "other")]
    watch, _ = (agent.act("files.watch", path=str(path)) for path in paths)
    for path in reversed(paths):
        path.touch()
    assert read_events(agent, watch["subscription_id"], 1)[0]["data"]["path"] == str(paths[0])
    agent.act("files.unwatch", watch_id=watch["watch_id"])
    assert (
        agent.error("read_events", subscription_id=watch["subscription_id"])["code"] == "not_found"
    )
    assert "of its own" in agent.error("batch", steps=[{"type": "events.subscribe"}])["message"]


@pytest.mark.parametrize("transport", ["stdio", "http"])
def test_read_only_gives_eyes_only(daemon, apps, transport):
    editor, home = apps.gtk(), daemon.sandbox.home
    agent = (
        stdio(daemon, "--profile", "read-only", "--tools", "all")
        if transport == "stdio"
        else Http(daemon.sandbox, daemon.port, "/mcp?profile=read-only&tools=all")
    )
    changing = {name: action for name, action in ACTIONS.items() if action.effect != "read"}
    assert not {TOOLS[name]["action"] for name in agent.tools()} & changing.keys()
    for name, action in changing.items():
        params = {key: value for key, value in action.example.items() if key != "type"}
        params |= {"screen": True} if "screenshot_id" in action.params else {}
        # Should the guard fail, no example may reach beyond the test's own desktop.
        params |= {"dry_run": True} if action.effect == "admin" else {}
        tool = next(t for t in TOOLS if TOOLS[t]["action"] == name and not TOOLS[t]["fixed"])
        for route, arguments in (
            (tool.removeprefix("deskbrid_"), params),
            ("call", {"action": name, "params": params}),
            ("call", {"action": name, "params": params | {"async": True}}),
            ("batch", {"steps": [{"type": name, **params}]}),
        ):
            error = agent.error(route, **arguments)
            is_no_step = route == "batch" and name.startswith("control.")
            assert error["code"] == "permission_denied" or is_no_step, (name, route, error)
    assert agent.error("type_text", text="no")["code"] == "permission_denied"
    assert agent.error("call", action="profile.use", params={"name": "default"})
    assert agent.error("call", action="screenshot", params={"output": str(home / "eyes.png")})
    assert agent.error("call", action="files.watch", params={"path": str(home)})
    assert images_in(agent.use("screenshot")) and agent.data("list_windows")
    assert (editor.text(), (home / "eyes.png").exists()) == ("", False)


def test_the_default_profile_is_mcp_and_an_unknown_one_gives_nothing(agent, daemon):
    assert agent.error("call", action="clipboard.history")["code"] == "permission_denied"
    lost = stdio(daemon, "--profile", "readonly")
    assert "read-only" in lost.ask(request("tools/list"))["error"]["message"]
    for _ in range(2):
        assert "no profile" in lost.error("list_windows")["message"]


def test_the_config_can_narrow_the_tools(sandbox):
    config = {"profiles": {"mcp": {"allow": ["system.info"]}}}
    with Daemon(sandbox, config=config, env={"DESKBRID_DESKTOP": "none"}) as daemon:
        agent = stdio(daemon, "--tools", "all")
        assert {TOOLS[name]["action"] for name in agent.tools()} >= {"system.info"}
        assert "deskbrid_list_windows" not in agent.tools()
