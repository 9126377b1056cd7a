"""Tab, pressed in the real shells. What counts is the words that the command then gets."""

import json
import os
import select

import pytest

from tests.rigs.apps import Apps
from tests.rigs.daemon import Daemon
from tests.rigs.poll import until
from tests.rigs.sandbox import DESKBRID, SYSTEM_PYTHON
from tests.rigs.x11 import X11Desktop

TITLES = [
    "Alpha it's \"quoted\" \\ here'",
    "Bravo $(touch pwned) `touch pwned` (touch pwned) $HOME !! ; & | > pwned * ~ {a,b} #",
    "Charlie\ntouch pwned\n",
    "Delta: a=b @ Grüße 世界",
    "Echo one (1)",
    "Echo one [2]",
    "'Foxtrot'",
]
# Stands in for the command, except for what the completions ask of it.
WRAPPER = f"""#!/bin/sh
case $1 in --complete|completions) exec {" ".join(DESKBRID)} "$@" ;; esac
{SYSTEM_PYTHON} -c 'import json, sys; print(json.dumps(sys.argv[1:]))' "$@" >>"$HOME/calls"
"""
INTO_FPATH = "mkdir f; deskbrid completions zsh >f/_deskbrid; fpath=(~/f $fpath)"
SHELLS = {
    "bash": (["bash", "--norc"], "source <(deskbrid completions bash)"),
    "zsh": (["zsh", "-f"], "autoload compinit; compinit -uD; source <(deskbrid completions zsh)"),
    "zsh, installed": (["zsh", "-f"], f"{INTO_FPATH}; autoload compinit; compinit -uD"),
    "fish": (["fish", "--no-config"], "deskbrid completions fish | source"),
}


@pytest.fixture(scope="module")
def desktop():
    with X11Desktop() as made, Daemon(made) as daemon, Apps(made, daemon.client()) as apps:
        for title in TITLES:
            apps.gtk(title)
        daemon.client().layout_profiles_save("two columns")
        daemon.client().terminal_create()
        (command := made.folder / "deskbrid").write_text(WRAPPER)
        command.chmod(0o755)
        (made.home / "picture of a cat.png").touch()
        made.env.update(PATH=f"{made.folder}:/usr/bin:/bin", DESKBRID_SOCKET=daemon.socket_path)
        yield made


@pytest.fixture(scope="module", params=SHELLS)
def words_of(request, desktop):
    command, loading = SHELLS[request.param]
    keyboard, terminal = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
    desktop.start("setsid", "-wc", *command, env={"TERM": "vt100"}, cwd=desktop.home, **streams)
    calls, screen = desktop.home / "calls", bytearray()

    def has_run():
        while select.select([keyboard], [], [], 0)[0]:
            screen.extend(os.read(keyboard, 65536))
        return calls.read_text().endswith("\n")

    def enter(line):
        calls.write_text("")
        os.write(keyboard, f"{line}\r".encode())
        try:
            until(has_run)
        finally:
            print(screen[-2000:].decode(errors="replace"))
        assert not (desktop.home / "pwned").exists()
        return json.loads(calls.read_text())

    enter(f"{loading}; deskbrid loaded")
    yield lambda line: enter(f"deskbrid {line}")
    os.close(keyboard)
    os.close(terminal)


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("wind\ttil\tfoc\tbottom_l\t--padd\t", "windows tile focused bottom_left --padding"),
        ("--json input keyb\tty\t", "--json input keyboard type"),
        ("input mouse click --button=mi\t", "input mouse click --button=middle"),
        ("screenshot --format jp\t", "screenshot --format jpeg"),
        ("windows close org.ex\t", "windows close org.example.Editor"),
    ],
)
def test_commands_options_and_choices(words_of, typed, words):
    assert words_of(typed) == words.split()


def test_paths_and_other_live_names(words_of):
    assert words_of("layout_profiles restore tw\t")[-1] == "two columns"
    assert words_of("terminal read \t")[-1] == "term_1"
    assert words_of("screenshot --monitor \t")[-1] == "screen"
    assert words_of("screenshot --output pict\t")[-1] == "picture of a cat.png"


@pytest.mark.parametrize("quote", ["", "'", '"'])
@pytest.mark.parametrize("title", TITLES[:4], ids=lambda title: title[:5])
def test_a_live_title_stays_text(words_of, title, quote):
    assert words_of(f"windows focus {quote}{title[:4]}\t") == ["windows", "focus", title]


@pytest.mark.parametrize(
    ("typed", "title"),
    [("Echo\\ one\\ \\[", 5), ("'Echo one (", 4), ("Delta:\\ a=b", 3), ("\\'Fox", 6)],
)
def test_a_title_that_is_partly_typed(words_of, typed, title):
    assert words_of(f"screenshot --window-id {typed}\t")[-1] == TITLES[title]
