"""The daemon's own overhead."""

import subprocess

from tests.bench.timing import tool
from tests.rigs.daemon import Daemon, Wire
from tests.rigs.sandbox import DESKBRID, SYSTEM_PYTHON, Sandbox

_ECHO_SERVER = """
import json, socketserver, sys
class Echo(socketserver.StreamRequestHandler):
    def handle(self):
        for line in self.rfile:
            self.wfile.write(line)
server = socketserver.ThreadingUnixStreamServer(sys.argv[1], Echo)
print(flush=True)
server.serve_forever()
"""


def rows(report):
    with Sandbox() as sandbox, Daemon(sandbox, env={"DESKBRID_DESKTOP": "none"}) as daemon:
        path = str(sandbox.runtime / "echo.sock")
        echo = sandbox.start(SYSTEM_PYTHON, "-c", _ECHO_SERVER, path, stdout=subprocess.PIPE)
        echo.stdout.readline()
        ours, bare = daemon.wire(), sandbox.enter_context(Wire(path))
        report(
            "ping",
            "a bare echo server",
            ours=lambda: ours.ask({"type": "ping"})["data"],
            peer=lambda: bare.ask({"type": "ping"})["type"],
            target=1 / 2,
            runs=5000,
        )
        sandbox.env["DESKBRID_SOCKET"] = daemon.socket_path
        report(
            "One CLI call",
            "python3 -c pass",
            ours=tool(sandbox, *DESKBRID, "ping"),
            peer=tool(sandbox, SYSTEM_PYTHON, "-c", "pass"),
            target=1 / 2.25,
            runs=100,
        )
