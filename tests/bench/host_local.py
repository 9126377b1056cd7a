"""Terminals, processes and files, against the tools that a script would otherwise run."""

import itertools
import os
import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

from tests.bench.timing import tool
from tests.rigs.daemon import Daemon
from tests.rigs.poll import PATIENCE, until
from tests.rigs.sandbox import Sandbox

SHELL = ["bash", "--norc"]
LINE = "A line of text.\n"
#: Has find print what an entry holds.
FIELDS = ["-printf", r"%f %y %s %m %T@ %p %l\n"]


def rows(report):
    with Sandbox() as sandbox, Daemon(sandbox, env={"DESKBRID_DESKTOP": "none"}) as daemon:
        _plant(sandbox.home)
        for group in (_terminals, _processes, _reading, _changing, _watching):
            group(report, sandbox, daemon.client())


def _plant(home):
    (home / "small").write_text(LINE * 64)
    (home / "large").write_text(LINE * 500000)
    (home / "logs").mkdir()
    (home / "logs/huge").write_text(LINE * 4000000 + "The last of it.\n")
    for folder in range(200):
        (home / f"tree/{folder}").mkdir(parents=True)
        for file in range(100):
            (home / f"tree/{folder}/{file}.txt").write_text(f"file {file} of {folder}.\n" * 50)
    for folder in range(20):
        shutil.copytree(home / f"tree/{folder}", home / f"branch/{folder}")
    for folder in (home / "flat", home / "flat2"):
        folder.mkdir()
        for file in range(10000):
            (folder / str(file)).touch()


def _checked(work, expected):
    def check():
        assert work() == expected

    return check


def _terminals(report, sandbox, client):
    socket = sandbox.runtime / "tmux"
    tmux = partial(tool, sandbox, "tmux", "-f", os.devnull, "-S", socket)
    sandbox.start("tmux", "-f", os.devnull, "-S", socket, "-D")
    until(socket.exists)
    tmux("new-session", "-d", "-x", "80", "-y", "24", *SHELL)()
    terminal_id = client.terminal_create(SHELL)["terminal_id"]
    numbers, capture = itertools.count(), tmux("capture-pane", "-p")

    def read_until(mark):
        assert client.terminal_read(terminal_id, until=mark)["output"].endswith(mark)

    def look_until(mark):
        assert client.terminal_screen(terminal_id, until=mark)["matched"]

    def ours(command, wait):
        number = next(numbers)
        client.terminal_write(terminal_id, f"{command}echo done-$(({number}))-", enter=True)
        wait(f"done-{number}-")

    def peer(command):
        # Polling the screen would take a core from tmux.
        tmux("send-keys", f"{command}tmux wait-for -S done", "Enter", ";", "wait-for", "done")()

    def polling_peer():
        number = next(numbers)
        tmux("send-keys", f"echo done-$(({number}))-", "Enter")()
        assert any(b"done-%d-" % number in capture() for _ in range(10000))

    report(
        "Terminal: a command's round trip",
        "tmux send-keys, capture-pane",
        ours=partial(ours, "", read_until),
        peer=polling_peer,
        target=5,
        runs=100,
    )
    for name, command, wait in (
        ("Terminal: 1 MB in colour, on the screen", "grep --color -m20000 of large; ", look_until),
        ("Terminal: 7 MB of output", "seq 1000000; ", read_until),
    ):
        report(
            name,
            "tmux wait-for",
            ours=partial(ours, f"cd; {command}", wait),
            peer=partial(peer, f"cd; {command}"),
            target=2,
            runs=3,
        )
    report(
        "Terminal: the screen",
        "tmux capture-pane",
        ours=_checked(lambda: "1000000" in client.terminal_screen(terminal_id)["lines"], True),
        peer=_checked(lambda: "1000000" in capture().decode().split("\n"), True),
        target=5,
        runs=50,
    )
    report(
        "Terminal: open and close",
        "tmux new-window, kill-window",
        ours=lambda: client.terminal_kill(client.terminal_create(["cat", "-"])["terminal_id"]),
        peer=lambda: (tmux("new-window", "cat", "-")(), tmux("kill-window")()),
        target=2,
        runs=20,
    )


def _processes(report, sandbox, client):
    ps = tool(sandbox, "ps", "-eww", "-o", "pid,ppid,comm,user,state,rss,times,etimes,args")

    def compare(name, least):
        ours = _checked(lambda: len(client.process_list()["processes"]) > least, True)
        peer = _checked(lambda: ps().count(b"\n") > least, True)
        report(name, "ps", ours=ours, peer=peer, target=2, runs=15)

    report(
        "Start a program and wait for it",
        "setsid --wait",
        ours=_checked(
            lambda: client.process_wait(client.process_start(["true"])["pid"])["exit_code"], 0
        ),
        peer=tool(sandbox, "setsid", "--wait", "true"),
        target=2,
        runs=50,
    )
    # Both measure for 0.2 s.
    top, df = tool(sandbox, "top", "-bn2", "-d0.2", "-p1"), tool(sandbox, "df", "-l")
    report(
        "The machine's load",
        "top and df",
        ours=client.system_resources,
        peer=lambda: (top(), df()),
        target=1,
        runs=3,
    )
    compare("List processes", 2)
    with Sandbox() as crowd:
        for _ in range(500):
            crowd.start("cat", stdin=subprocess.PIPE)
        compare("List 500 more processes", 500)
        crowd.start("cat", "-", word := str(crowd.folder), stdin=subprocess.PIPE)
        pgrep = tool(sandbox, "pgrep", "-aif", word)
        report(
            "Find one among them",
            "pgrep",
            ours=_checked(lambda: len(client.process_list(query=word)["processes"]), 1),
            peer=_checked(lambda: pgrep().count(b"\n"), 1),
            target=2,
            runs=15,
        )


def _reading(report, sandbox, client):
    home = sandbox.home

    def compare(name, command, ours, count, target, runs):
        """Both must come to the same number of lines or entries."""
        run = tool(sandbox, *command)
        peer = _checked(lambda: run().decode().count("\n"), count)
        report(name, command[0], ours=_checked(ours, count), peer=peer, target=target, runs=runs)

    def read(name):
        return lambda: client.files_read(home / name)["content"].count("\n")

    def listing(name):
        return lambda: len(client.files_list(home / name)["entries"])

    def search(name, **options):
        return lambda: len(client.files_search(home / name, **options)["entries"])

    compare("Read 1 kB", ["cat", home / "small"], read("small"), 64, 5, 100)
    compare("Read 8 MB", ["cat", home / "large"], read("large"), 500000, 2, 10)
    for name, count, runs in (("tree/0", 100, 50), ("flat", 10000, 10)):
        find = ["find", home / name, "-mindepth", "1", *FIELDS]
        compare(f"List {count:,} files", find, listing(name), count, 2, runs)
    find = ["find", home / "tree", "-iname", "42.*", *FIELDS]
    compare("Search 20,000 names", find, search("tree", pattern="42.*"), 200, 2, 10)
    for name, folder, text, count in (
        ("Search 20,000 files' text", "tree", "file 42 of", 200),
        ("Search 64 MB of text", "logs", "last of it", 1),
    ):
        grep = ["grep", "-rnFIm1", text, home / folder]
        compare(name, grep, search(folder, content=text), count, 2, 5)


def _changing(report, sandbox, client):
    home, made = sandbox.home, sandbox.home / "made"
    # Another file system.
    spare = Path(sandbox.enter_context(tempfile.TemporaryDirectory(dir="/dev/shm"))) / "spare"

    def compare(name, command, ours, runs, *, source=None, at=home / "spare", input=None):
        """Each run starts with nothing made, and with a copy of the source to use up."""

        def before():
            tool(sandbox, "rm", "-rf", made)()
            if source:
                assert not at.exists()
                tool(sandbox, "cp", "-a", home / source, at)()

        peer = tool(sandbox, *command, input=input)
        peer_name = "mv, sync" if command[0] == "sh" else command[0]
        report(name, peer_name, ours=ours, peer=peer, target=2, runs=runs, before=before)

    for size, name, runs in (("1 kB", "small", 30), ("8 MB", "large", 5)):
        text = (home / name).read_text()
        dd = ["dd", f"of={made}", "bs=1M", "conv=fsync"]
        write = partial(client.files_write, made, text)
        compare(f"Write {size}", dd, write, runs, input=text.encode())
    for size, name, runs in (
        ("1 kB", "small", 30),
        ("64 MB", "logs/huge", 5),
        ("2,000 files", "branch", 3),
    ):
        cp = ["cp", "-R", "--preserve=mode,timestamps", home / name, made]
        copy = partial(client.files_copy, home / name, made, recursive=True)
        compare(f"Copy {size}", cp, copy, runs)
    near = home / "spare"
    rename = partial(client.files_move, near, made)
    compare("Rename a file", ["mv", near, made], rename, 30, source="small")
    # files.move has the copy on disk when it returns.
    mv = ["sh", "-c", 'mv "$0" "$1" && exec sync -f "$1"', spare, made]
    move = partial(client.files_move, spare, made)
    compare("Move 2,000 files to another disk", mv, move, 3, source="branch", at=spare)
    trash = partial(client.files_delete, near, recursive=True)
    compare("Trash a file", ["gio", "trash", near], trash, 30, source="small")
    for size, name, runs in (("a file", "small", 30), ("2,000 files", "branch", 3)):
        delete = partial(trash, permanent=True)
        compare(f"Delete {size}", ["rm", "-r", near], delete, runs, source=name)


def _watching(report, sandbox, client):
    home = sandbox.home

    def our_watch():
        client.files_unwatch(client.files_watch(home / "tree", recursive=True)["watch_id"])

    def inotifywait(folder):
        changes = "create,delete,move,modify,attrib"
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        process = sandbox.start("inotifywait", "-mr", "-e", changes, folder, **pipes)
        assert b"Watches established.\n" in process.stderr
        return process

    report(
        "Watch a tree of 20,000 files",
        "inotifywait",
        ours=our_watch,
        peer=lambda: inotifywait(home / "tree").terminate(),
        target=2,
        runs=5,
    )
    report(
        "Wait for a file that is there",
        "test -e",
        ours=lambda: client.wait_for("file_exists", params={"path": str(home / "small")}),
        peer=tool(sandbox, "test", "-e", home / "small"),
        target=2,
        runs=30,
    )

    def burst(name, hear):
        """Each has a folder of its own, so that only one listens."""
        touch = sandbox.start("touch", *range(10000), cwd=home / name)
        assert all(hear() for _ in range(10000))
        touch.wait()

    lines = inotifywait(home / "flat2").stdout
    client.events_subscribe(events=["file.*"])
    client.files_watch(home / "flat")
    report(
        "Hear of 10,000 changes",
        "inotifywait",
        ours=lambda: burst("flat", lambda: client.next_event(PATIENCE)["event"] == "file.modified"),
        peer=lambda: burst("flat2", lambda: b" ATTRIB " in lines.readline()),
        target=2,
        runs=3,
    )
