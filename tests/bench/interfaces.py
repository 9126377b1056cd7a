"""The same requests, small and large, through every interface; and many clients at once."""

import contextlib
import json
import os
from unittest import mock

import Xlib.display
from PIL import Image

from tests.bench import scenes
from tests.bench.timing import tool
from tests.rigs.daemon import Daemon
from tests.rigs.mcp import Stdio, data_in
from tests.rigs.poll import until
from tests.rigs.sandbox import DESKBRID, SYSTEM_PYTHON
from tests.rigs.x11 import X11Desktop

_CLIENTS = 200
_SCRIPT = """
import json, socket, sys
connection = socket.socket(socket.AF_UNIX)
connection.connect(sys.argv[1])
connection.sendall(json.dumps(json.load(sys.stdin)).encode() + b"\\n")
print(json.dumps(json.loads(connection.makefile("rb").readline())["data"]))
"""


def rows(report):
    with _Interfaces(report, "1280x720") as each:
        each.compare("ping", {"type": "ping"}, '"version"', 1000)
        _texts(each)
        _files(each)
        _screenshot(each, "720p")
        each.open_windows(3)
        _crowd(report, each.daemon)
        each.open_windows(300)
    with _Interfaces(report, "3840x2160") as each:
        _screenshot(each, "4K")


class _Interfaces(contextlib.ExitStack):
    def __init__(self, report, size):
        super().__init__()
        self.report, self.desktop = report, self.enter_context(X11Desktop(size=size))
        self.daemon = self.enter_context(Daemon(self.desktop))
        self.desktop.env["DESKBRID_SOCKET"] = self.daemon.socket_path
        self.wire, self.client = self.daemon.wire(), self.daemon.client()
        self.agent = Stdio(self.desktop, "--profile", "default")
        with mock.patch.dict(os.environ, self.desktop.env):
            self.display = Xlib.display.Display()
        self.callback(self.display.close)

    def compare(self, name, request, mark, runs):
        """The JSON of the data must hold `mark`. The parameter `text` goes by standard input."""
        params = dict(request)
        action = params.pop("type")
        words = [f"--{key}={value}".replace("=True", "") for key, value in params.items()]
        if text := params.get("text", "").encode():
            words = ["-"]
        command = tool(self.desktop, *DESKBRID, *action.split("."), "--json", *words, input=text)
        as_input = json.dumps(request, ensure_ascii=False).encode()
        script = tool(
            self.desktop, SYSTEM_PYTHON, "-c", _SCRIPT, self.daemon.socket_path, input=as_input
        )

        def bare():
            return self.wire.ask(request)["data"]

        def client():
            return self.client.call(action, **params)

        def agent():
            """Of a long result, the first page."""
            return self.agent.use("call", action=action, params=params)

        results = bare(), client(), json.loads(command()), json.loads(script())
        assert all(mark in json.dumps(data) for data in results)
        blocks = (result := agent())["content"]
        is_cut = blocks[-1].get("text", "").startswith("Cut at")
        assert is_cut or mark in json.dumps(data_in(result))
        for way, ours, peer_name, peer, most, times in (
            ("client", client, "the socket", bare, 1.25, runs),
            ("MCP", agent, "the socket", bare, 2, runs),
            ("CLI", command, "a script on the socket", script, 1.25, min(runs, 5)),
        ):
            self.report(
                f"{name}: {way}", peer_name, ours=ours, peer=peer, target=1 / most, runs=times
            )

    def open_windows(self, count):
        root = self.display.screen().root
        for number in range(len(self.client.windows_list()), count):
            window = root.create_window(0, 0, 100, 50, 0, 0)
            window.set_wm_name(f"Document {number}")
            window.set_wm_normal_hints(flags=1)  # A place of its own, which is quick to give.
            window.map()
        self.display.sync()
        until(lambda: len(self.client.windows_list(timeout_ms=30000)) == count, patience=60)
        mark = f"Document {count - 1}"
        self.compare(f"List {count} windows", {"type": "windows.list"}, mark, 1500 // count * 4)


def _texts(each):
    for name, text, runs in (
        ("200 characters", scenes.prose(200), 200),
        ("10 MB", "A line of text.\n" * 625_000, 3),
    ):
        each.compare(f"Copy {name}", {"type": "clipboard.write", "text": text}, "{", runs)
        each.compare(f"Paste {name}", {"type": "clipboard.read"}, json.dumps(text), runs)


def _files(each):
    home = each.desktop.home
    (home / "Cyrillic").write_text("Строка для файла.\n" * 312_500)
    (home / "binary").write_bytes(os.urandom(10_000_000))
    for name in ("Cyrillic", "binary"):
        request = {"type": "files.read", "path": f"~/{name}"}
        each.compare(f"Read 10 MB of {name}", request, '"bytes": 10000000', 3)
    (home / "flat").mkdir()
    for number in range(10000):
        (home / f"flat/{number}").touch()
    each.compare("List 10,000 files", {"type": "files.list", "path": "~/flat"}, '"9999"', 3)


def _screenshot(each, name):
    root, size = each.display.screen().root, each.desktop.size
    wallpaper = root.create_pixmap(*size, 24)
    photograph = Image.open(scenes.PHOTOGRAPH).convert("RGB").resize(size)
    wallpaper.put_pil_image(root.create_gc(), 0, 0, photograph)
    root.change_attributes(background_pixmap=wallpaper)
    root.clear_area()
    each.display.sync()
    # As the MCP server asks for it.
    request = {"type": "screenshot", "inline": True, "max_size": 1280, "max_bytes": 700_000}
    each.compare(f"A {name} screenshot", request, '"width": 1280', 3)


def _crowd(report, daemon):
    wires = [daemon.wire() for _ in range(_CLIENTS)]

    def all_ask(action):
        for wire in wires:
            wire.send({"type": action})
        assert all(wire.read()["data"] for wire in wires)

    def one_asks(action):
        assert all(wires[0].ask({"type": action})["data"] for _ in wires)

    for action in ("ping", "windows.list"):
        report(
            f"{action} from {_CLIENTS} clients at once",
            f"{_CLIENTS} from one",
            ours=lambda action=action: all_ask(action),
            peer=lambda action=action: one_asks(action),
            target=1 / 2,
            runs=20,
        )
    client = daemon.client()
    for wire in wires:
        wire.ask({"type": "events.subscribe", "events": ["input.mouse"]})

    def all_hear():
        client.input_mouse("move", 1, 1)
        assert all(wire.read()["event"] == "input.mouse" for wire in wires)

    name, peer = f"An event to {_CLIENTS} subscribers", "a ping from each"
    report(name, peer, ours=all_hear, peer=lambda: all_ask("ping"), target=1 / 2, runs=20)
    for wire in wires:
        wire.close()
