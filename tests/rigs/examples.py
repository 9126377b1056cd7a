"""Running the examples of the README and docs/. docs/architecture.md has the convention."""

import json
import re
import shlex
import socket
from typing import NamedTuple

from deskbrid.daemon.config import SETTINGS
from tests.rigs.sandbox import CHECKOUT, SYSTEM_PYTHON

PAGES = {page.name: page for page in (CHECKOUT / "README.md", *CHECKOUT.glob("docs/*.md"))}
_BLOCK = re.compile(r"^```(\w*)([^\n]*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
_PING = """echo '{"jsonrpc": "2.0", "id": 1, "method": "ping"}'"""
_TABLE_CELL = re.compile(r"\| `(deskbrid [^`]*)` \|$", re.MULTILINE)


class Example(NamedTuple):
    language: str
    code: str

    def command(self):
        return {
            "sh": ["sh", "-ec", self.code],
            "python": [SYSTEM_PYTHON, "-Pc", self.code],
            "json": ["deskbrid", "call", self.code],
        }[self.language]

    def judge(self, done):
        printed, complaints = (each.decode(errors="replace") for each in (done.stdout, done.stderr))
        context = f"{self.code}\nprinted:\n{printed[-2000:]}\n{complaints[-2000:]}"
        # Only the last command of a pipe has a say in its status.
        assert not done.returncode and "deskbrid: " not in complaints, context
        promised = re.findall(r"^# prints: (.*)", self.code, re.MULTILINE)
        assert all(text in printed for text in promised), context
        assert promised or '"status":"error"' not in printed, context


def blocks(page, *languages):
    found = _BLOCK.findall(PAGES[page].read_text())
    return [Example(kind, code) for kind, note, code in found if kind in languages and not note]


def json_values(text):
    """A block may hold several, one after the other."""
    while text := text.strip():
        value, end = json.JSONDecoder().raw_decode(text)
        yield value
        text = text[end:]


def config_of(page):
    values = (value for _, code in blocks(page, "json") for value in json_values(code))
    config = {k: v for value in values if value.keys() <= SETTINGS.keys() for k, v in value.items()}
    # The port that a page shows may be in use here.
    return config | {"mcp_port": _unused_port()} if "mcp_port" in config else config


def _unused_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def _uses_of(value):
    """A request is sent, and so are bare steps. An MCP host's entry for us is started."""
    if value.get("type", "event") not in ("response", "event") or "steps" in value:
        yield Example("json", json.dumps({"type": "batch", **value}))
    server = value.get("mcpServers", value.get("servers", {})).get("deskbrid", {})
    if server.get("command") == "deskbrid":
        yield Example("sh", f"{_PING} | deskbrid {shlex.join(server['args'])}\n# prints: result")


def runnable(page):
    """In the page's order, with the commands of the cookbook's table last."""
    for example in blocks(page, "sh", "python", "json"):
        if example.language == "json":
            yield from (use for value in json_values(example.code) for use in _uses_of(value))
        else:
            yield example
    if page == "cookbook.md":
        yield from (Example("sh", cell) for cell in _TABLE_CELL.findall(PAGES[page].read_text()))


def mentioned_commands(page):
    """The words of each deskbrid command in running text or in a console block."""
    text = PAGES[page].read_text()
    spans = re.findall(r"`(?:\./)?deskbrid(?:\.py)? ([^`]+)`", _BLOCK.sub("", text))
    for _, code in blocks(page, "console"):
        spans += re.findall(r"^\$ (?:\./)?deskbrid(?:\.py)? ([^#|&\n]+)", code, re.MULTILINE)
    return [shlex.split(span.partition(" < ")[0].partition(" > ")[0]) for span in spans]


def as_installed(sandbox):
    """Gives the sandbox the command and the client, and a home that is like a checkout."""
    (commands := sandbox.folder / "bin").mkdir()
    for link in (commands / "deskbrid", sandbox.home / "deskbrid.py"):
        link.symlink_to(CHECKOUT / "deskbrid.py")
    (library := sandbox.folder / "lib").mkdir()
    (library / "deskbrid").symlink_to(CHECKOUT / "deskbrid")
    sandbox.env.update(
        PATH=f"{commands}:/usr/bin:/bin", PYTHONPATH=library, GSETTINGS_BACKEND="keyfile"
    )
