"""The rules of docs/architecture.md that a program can check."""

import ast
import shlex
import subprocess
import sys

import pytest

import deskbrid.actions  # noqa: F401
from deskbrid import Client
from deskbrid.cli import arguments, help, table
from deskbrid.protocol.action import ACTIONS
from tests.rigs.sandbox import CHECKOUT

PORTS = {"backends.ports", "backends.desktop"}
BASE = {"protocol", "locations", "environments", "waiting", "services"}
CLIENT = {"protocol", "locations", "link", "generated"}
#: What each part of the package may import, besides itself.
ALLOWED = {
    "protocol": set(),
    "locations": {"protocol"},
    "waiting": {"protocol"},
    "services": set(),
    "link": {"protocol", "locations"},
    "generated": {"protocol"},
    "client": CLIENT,
    "cli": CLIENT,
    "mcp": CLIENT | {"environments"},
    "environments": set(),
    "setup": BASE | {"host", "backends"},
    "host": BASE | {"backends.desktop", "control.events"},
    "keyboard": BASE | {"host"},
    "vision": BASE | PORTS | {"host"},
    "backends": BASE | {"host", "keyboard"},
    "control": BASE | PORTS | {"host", "keyboard"},
    "policy": BASE | PORTS | {"host", "keyboard", "vision", "control"},
    "running": BASE | PORTS | {"host", "control", "policy"},
    "ui": BASE | PORTS | {"host", "keyboard", "vision", "control"},
    "actions": BASE
    | PORTS
    | {"host", "keyboard", "vision", "control", "ui", "policy", "running", "generated.homes"},
    "daemon": BASE
    | {"actions", "backends", "control", "host", "link", "mcp", "setup", "policy", "running"},
    "generator": {"protocol", "actions", "cli", "generated", "daemon.config"},
    "__init__": {"protocol", "client"},
    "__main__": {"protocol", "cli", "mcp", "setup", "daemon.main"},
}


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def test_imports_run_one_way():
    wrong = []
    for path in (CHECKOUT / "deskbrid").rglob("*.py"):
        part = path.relative_to(CHECKOUT / "deskbrid").parts[0].removesuffix(".py")
        allowed = tuple(f"deskbrid.{name}." for name in (*ALLOWED[part], part, "__version__"))
        for name in imports_of(path):
            if name.startswith("asyncio") or (
                name.startswith("deskbrid") and not f"{name}.".startswith(allowed)
            ):
                wrong.append(f"{path.relative_to(CHECKOUT)} imports {name}")
    assert wrong == []


def test_each_folder_of_ui_uses_only_those_before_it():
    folders = ["bus", "tree", "seeing", "acting"]
    for number, folder in enumerate(folders):
        later = tuple(f"deskbrid.ui.{each}." for each in folders[number + 1 :])
        for path in (CHECKOUT / "deskbrid/ui" / folder).glob("*.py"):
            assert [name for name in imports_of(path) if name.startswith(later)] == [], path


def test_generated_files_are_current(tmp_path):
    subprocess.run([sys.executable, "-m", "deskbrid.generator", tmp_path], cwd=CHECKOUT, check=True)
    fresh = [path for path in tmp_path.rglob("*") if path.is_file()]
    assert len(fresh) >= 6
    stale = [
        p.name for p in fresh if p.read_text() != (CHECKOUT / p.relative_to(tmp_path)).read_text()
    ]
    assert stale == [], "Run: make generate"


def test_man_pages_are_clean():
    pages = list(CHECKOUT.glob("man/*.[157]"))
    linted = subprocess.run(["mandoc", "-T", "lint", *pages], capture_output=True, text=True)
    assert (len(pages), linted.stdout) == (4, "")


@pytest.mark.parametrize("name", sorted(ACTIONS.keys() & table.COMMANDS.keys()))
def test_an_actions_example_reads_the_same_on_the_command_line(name):
    action, example = ACTIONS[name], table.COMMANDS[name][2]
    call = arguments.parse(shlex.split(example)[1:])
    expected = {key: value for key, value in action.example.items() if key != "type"}
    assert (call.name, action.validate(call.values)) == (name, action.validate(expected))
    assert example in help.help_for(name)
    assert callable(getattr(Client, name.replace(".", "_")))


def test_the_daemon_starts_without_its_optional_libraries():
    script = "import sys, deskbrid.daemon.main; print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", script], cwd=CHECKOUT, text=True
    ).split()
    assert not {"PIL", "Xlib", "psutil", "jeepney", "evdev", "pyte"} & set(loaded)
