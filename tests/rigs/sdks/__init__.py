"""The official MCP SDKs, unmodified, each in a folder of its own in the user's cache.

A driver connects, prints the revision and the tools, and then makes one call for each line.
"""

import json
import shutil
import subprocess
import sys
from pathlib import Path

from tests.rigs.cache import kept
from tests.rigs.mcp import Caller

_HERE = Path(__file__).parent
#: The revision that each one settles on.
REVISIONS = {
    "python1": "2025-11-25",
    "python2": "2026-07-28",
    "typescript1": "2025-11-25",
    "typescript2": "2026-07-28",
}


def _installed(pins, *command):
    def install(folder):
        shutil.copy(pins, folder)
        subprocess.run(command, cwd=folder, check=True)

    return kept("sdk", sys.version + pins.read_text(), install)


def _driver(name):
    if name.startswith("python"):
        pins = _HERE / f"{name}.txt"
        pip = (sys.executable, "-m", "pip", "install", "-q", "--no-compile", "--upgrade")
        folder = _installed(pins, *pip, "--no-warn-conflicts", "--target", "lib", "-r", pins)
        return [sys.executable, "-S", _HERE / "driver.py"], {"PYTHONPATH": folder / "lib"}
    npm = ("npm", "install", "--silent", "--no-audit", "--no-fund", "--ignore-scripts")
    folder = _installed(_HERE / "package.json", *npm)
    return [shutil.which("node"), _HERE / "driver.cjs"], {"NODE_PATH": folder / "node_modules"}


class Sdk(Caller):
    def __init__(self, sandbox, name, **server):
        """`server` is a command; or a url and a token."""
        command, env = _driver(name)
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": None}
        self.process = sandbox.start(*command, name[-1], json.dumps(server), env=env, **pipes)
        self.revision, self.listed = json.loads(self.process.stdout.readline())

    def result(self, name, arguments, patience=None):
        """The SDK cancels the call after `patience` seconds, and the result is then None."""
        self.process.stdin.write(json.dumps([name, arguments, patience]).encode() + b"\n")
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())

    def finish(self):
        self.process.stdin.close()
        assert self.process.wait(60) == 0
