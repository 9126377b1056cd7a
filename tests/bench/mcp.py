"""What `deskbrid mcp` adds to the socket, on Xvfb at 1920x1080 with 17 windows."""

import json
import subprocess

from tests.bench import scenes
from tests.rigs.daemon import Daemon
from tests.rigs.mcp import HELLO, Stdio, request
from tests.rigs.sandbox import DESKBRID, SYSTEM_PYTHON
from tests.rigs.x11 import X11Desktop

_WINDOWS = 17


def rows(report):
    with X11Desktop(size="1920x1080") as desktop, Daemon(desktop) as daemon:
        desktop.env["DESKBRID_SOCKET"] = daemon.socket_path
        scenes.open_terminals(desktop, daemon.client(), _WINDOWS, "xterm", "-e")
        _start(report, desktop)
        _calls(report, Stdio(desktop), daemon.wire())


def _start(report, desktop):
    hello, started = json.dumps(request("initialize", **HELLO)).encode() + b"\n", []
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}

    def ours():
        started.append(server := subprocess.Popen([*DESKBRID, "mcp"], env=desktop.env, **options))
        server.stdin.write(hello)
        assert b"serverInfo" in server.stdout.read(1 << 16)

    def bare():
        subprocess.run([SYSTEM_PYTHON, "-c", "pass"], env=desktop.env, check=True)

    def end_the_last():
        while started:
            started.pop().communicate()

    name, peer = "Start to first reply", "python3 -c pass"
    report(name, peer, ours=ours, peer=bare, before=end_the_last, target=1 / 3, runs=100)
    end_the_last()


def _calls(report, agent, wire):
    wire.ask({"type": "profile.use", "name": "mcp"})

    def row(name, tool, arguments, request, is_right, runs):
        def ours():
            assert is_right(agent.data(tool, **arguments))

        def peer():
            assert is_right(wire.ask(request)["data"])

        report(name, "the socket", ours=ours, peer=peer, target=1 / 2, runs=runs)

    row("Ping", "ping", {}, {"type": "ping"}, lambda got: got["version"], 2000)
    listing = {"type": "windows.list"}
    row("List 17 windows", "list_windows", {}, listing, lambda got: len(got) == _WINDOWS, 2000)
    point = {"x": 1915, "y": 1075}
    move = {"action": "move", **point}
    moving = {"type": "input.mouse", **move}
    row("Move the pointer", "mouse", move | {"screen": True}, moving, point.__eq__, 2000)
    shot = {"type": "screenshot", "max_size": 1280, "inline": True}
    row("A screenshot", "screenshot", {}, shot, lambda got: got["width"] == 1280, 50)
