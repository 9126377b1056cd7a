"""Terminals, processes, files and apps, against the tools that a script would otherwise run."""

import itertools
import os
import subprocess

from tests.rigs.daemon import Daemon
from tests.rigs.poll import until
from tests.rigs.sandbox import Sandbox

SHELL = ["bash", "--norc"]


def rows(report):
    with Sandbox() as sandbox, Daemon(sandbox, env={"DESKBRID_DESKTOP": "none"}) as daemon:
        client = daemon.client()
        for group in (_terminals, _processes, _files):
            group(report, sandbox, client)


def _output(sandbox, *command):
    # With a timeout, subprocess polls for the exit, which would slow the peer.
    return sandbox.output(*command, timeout=None)


def _terminals(report, sandbox, client):
    socket = sandbox.runtime / "tmux"
    tmux = ["tmux", "-f", os.devnull, "-S", socket]
    sandbox.start(*tmux, "-D")
    until(socket.exists)
    sandbox.run(*tmux, "new-session", "-d", "-x", "80", "-y", "24", *SHELL)
    terminal_id = client.terminal_create(SHELL)["terminal_id"]
    numbers = itertools.count()

    def marked(command):
        number = next(numbers)
        return f"{command}echo done-$(({number}))-", f"done-{number}-"

    def ours(command):
        line, mark = marked(command)
        client.terminal_write(terminal_id, line, enter=True)
        assert client.terminal_read(terminal_id, until=mark)["output"].endswith(mark)

    def peer(command):
        line, mark = marked(command)
        _output(sandbox, *tmux, "send-keys", line, "Enter")
        assert any(mark in _output(sandbox, *tmux, "capture-pane", "-p") for _ in range(10000))

    for name, command, target, runs in (
        ("Terminal: a command's round trip", "", 5, 100),
        ("Terminal: 7 MB of output", "seq 1000000; ", 2, 3),
    ):
        report(
            name,
            "tmux send-keys, capture-pane",
            ours=lambda command=command: ours(command),
            peer=lambda command=command: peer(command),
            target=target,
            runs=runs,
        )

    def our_screen():
        assert "1000000" in client.terminal_screen(terminal_id)["lines"]

    def peer_screen():
        assert "1000000" in _output(sandbox, *tmux, "capture-pane", "-p").split("\n")

    report(
        "Terminal: the screen",
        "tmux capture-pane",
        ours=our_screen,
        peer=peer_screen,
        target=5,
        runs=50,
    )


def _processes(report, sandbox, client):
    columns = "pid,ppid,comm,user,stat,rss,time,lstart,args"

    def compare(name, least):
        def ours():
            assert len(client.process_list()["processes"]) > least

        def peer():
            assert _output(sandbox, "ps", "-eww", "-o", columns).count("\n") > least

        report(name, "ps", ours=ours, peer=peer, target=2, runs=15)

    compare("List processes", 2)
    for _ in range(500):
        sandbox.start("cat", stdin=subprocess.PIPE)
    compare("List 500 more processes", 500)


def _files(report, sandbox, client):
    home = sandbox.home
    (home / "small").write_text("A line of text.\n" * 64)
    (home / "large").write_text("A line of text.\n" * 500000)
    for folder, file in itertools.product(range(200), range(100)):
        (home / f"tree/{folder}").mkdir(parents=True, exist_ok=True)
        (home / f"tree/{folder}/{file}.txt").write_text(f"file {file} of {folder}.\n" * 50)
    (home / "flat").mkdir()
    for file in range(10000):
        (home / f"flat/{file}").touch()

    def compare(name, command, ours, count, target, runs):
        """Both must come to the same number of lines or entries."""

        def check_ours():
            assert ours() == count

        def check_peer():
            assert _output(sandbox, *command).count("\n") == count

        report(name, command[0], ours=check_ours, peer=check_peer, target=target, runs=runs)

    def read(name):
        return lambda: client.files_read(home / name)["content"].count("\n")

    def listing(name):
        return lambda: len(client.files_list(home / name)["entries"])

    def search(**options):
        return lambda: len(client.files_search(home / "tree", **options)["entries"])

    long_list = ["find", "-mindepth", "1", "-ls"]
    compare("Read 1 kB", ["cat", home / "small"], read("small"), 64, 5, 100)
    compare("Read 8 MB", ["cat", home / "large"], read("large"), 500000, 2, 9)
    for name, count, runs in (("tree/0", 100, 50), ("flat", 10000, 9)):
        command = [long_list[0], home / name, *long_list[1:]]
        compare(f"List {count:,} files", command, listing(name), count, 2, runs)
    find = ["find", home / "tree", "-iname", "42.*"]
    compare("Search 20,000 names", find, search(pattern="42.*"), 200, 2, 9)
    grep = ["grep", "-rnFm1", "file 42 of", home / "tree"]
    compare("Search 20,000 files' text", grep, search(content="file 42 of"), 200, 2, 5)
