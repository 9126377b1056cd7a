"""Every example in the README, docs/ and the man pages. install.md's need the Debian package."""

import json
import re
import shlex
import subprocess

import pytest

from deskbrid.cli import arguments, table
from tests.rigs import examples
from tests.rigs.daemon import Daemon
from tests.rigs.examples import PAGES, Example
from tests.rigs.sandbox import CHECKOUT

WITH_EXAMPLES = [page for page in PAGES if page != "install.md" and any(examples.runnable(page))]


def start_private_desktop(sandbox, config=None):
    examples.as_installed(sandbox)
    for name in ("NO_AT_BRIDGE", "GTK_A11Y"):
        del sandbox.env[name]
    path = sandbox.env["SOCKET"] = sandbox.runtime / "deskbrid.sock"
    daemon = Daemon(sandbox, "--headless", "1280x800", socket_path=path, config=config)
    return sandbox.enter_context(daemon)


def run(sandbox, example):
    example.judge(sandbox.run(*example.command(), cwd=sandbox.home, check=False))


@pytest.mark.parametrize("page", WITH_EXAMPLES)
def test_a_pages_examples_work_in_order(sandbox, page):
    start_private_desktop(sandbox, examples.config_of(page))
    sandbox.env["XDG_CURRENT_DESKTOP"] = {"gnome.md": "GNOME", "kde.md": "KDE"}.get(page)
    for example in examples.runnable(page):
        run(sandbox, example)


@pytest.mark.parametrize("page", PAGES)
def test_what_a_page_mentions_exists(page):
    for words in examples.mentioned_commands(page):
        assert arguments.parse([word for word in words if word != "-"] + ["--help"])
    for link in re.findall(r"\]\(([^):#]+)[)#]", PAGES[page].read_text()):
        assert (PAGES[page].parent / link).exists()
    assert page == "README.md" or f"(docs/{page})" in PAGES["README.md"].read_text()


def examples_in(name):
    """Those of the page's template: the rest come from the declarations and the recordings."""
    roff = (CHECKOUT / f"man/{name}.in").read_text()
    for block in re.findall(r"^\.EX\n(.*?)^\.EE", roff, re.DOTALL | re.MULTILINE):
        yield block.replace(r"\(aq", "'").replace(r"\-", "-").replace(r"\e", "\\")


def test_the_config_pages_examples_start_a_daemon(sandbox):
    configs = list(examples.json_values("".join(examples_in("deskbrid-config.5"))))
    assert configs
    for config in configs:
        Daemon(sandbox, config=config, env={"DESKBRID_DESKTOP": "none"}).stop()


def test_the_other_man_pages_examples(sandbox):
    start_private_desktop(sandbox)
    pages = ("deskbrid.1", "deskbrid-protocol.7", "deskbrid-actions.7")
    lines = [line for page in pages for block in examples_in(page) for line in block.splitlines()]
    commands = [line for line in lines if line.startswith(("echo ", "deskbrid "))]
    assert len(commands) >= 3
    for line in commands:
        if "ignoreeof" in line:
            listener = sandbox.start("sh", "-c", line, stdout=subprocess.PIPE)
            assert json.loads(listener.stdout.readline())["status"] == "ok"
        else:
            run(sandbox, Example("sh", line))


def test_each_actions_command_is_taken_by_a_daemon(sandbox):
    """They are carried out, each where it can succeed, in test_recordings.py."""
    start_private_desktop(sandbox)
    script = "".join(f"{each[2]} --dry-run\n" for each in table.ACTION_COMMANDS.values())
    done = sandbox.run("sh", "-c", script, cwd=sandbox.home, timeout=110)
    assert done.stderr == b""
    assert done.stdout.count(b'"dry_run":true') == len(table.ACTION_COMMANDS)


@pytest.mark.parametrize("name", table.OWN_COMMANDS)
def test_the_other_commands_examples(sandbox, name):
    words = shlex.split(table.OWN_COMMANDS[name][2])
    if name == "daemon":
        examples.as_installed(sandbox)
        assert b"listening" in sandbox.start(*words, stdout=subprocess.PIPE).stdout.readline()
        return
    start_private_desktop(sandbox).client().windows_activate_or_launch("xterm")
    ending = ["--initial", "--count", "1"] if name == "events" else []
    run(sandbox, Example("sh", shlex.join(words + ending)))
