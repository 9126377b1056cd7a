"""The ui actions beside a libatspi script, on Xvfb with openbox."""

import functools
import itertools
import subprocess

from tests.rigs.accessible import Workbench, make_accessible
from tests.rigs.daemon import Daemon
from tests.rigs.sandbox import SYSTEM_PYTHON
from tests.rigs.x11 import X11Desktop

# It stays running, and evaluates each line on the active window. Like ours, it leaves out what is
# hidden, and makes sure that a match is the only one.
_SCRIPT = """
import sys, gi
gi.require_version("Atspi", "2.0")
from gi.repository import Atspi
children = lambda node: [node.get_child_at_index(i) for i in range(node.get_child_count())]
def walk(node):
    if node and node.get_state_set().contains(getattr(Atspi.StateType, sys.argv[1])):
        yield node
        for child in children(node):
            yield from walk(child)
def describe(node):
    box = node.get_extents(Atspi.CoordType.SCREEN)
    return node.get_role(), node.get_name(), box.x, box.y, box.width, box.height
def named(name):
    (node,) = (node for node in walk(top) if node.get_name() == name)
    return node
def field():
    (node,) = (node for node in walk(top) if node.get_role() == Atspi.Role.TEXT)
    return node
text_of = lambda node: Atspi.Text.get_text(node, 0, -1)
for line in sys.stdin:
    tops = (top for app in children(Atspi.get_desktop(0)) for top in children(app))
    top = next(top for top in tops if top.get_state_set().contains(Atspi.StateType.ACTIVE))
    print(eval(line), flush=True)
"""
_PATIENT = {"timeout_ms": 120000}


def _script(desktop, state):
    pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
    process = desktop.start(SYSTEM_PYTHON, "-c", _SCRIPT, state, text=True, **pipes)

    def evaluate(expression):
        print(expression, file=process.stdin, flush=True)
        return process.stdout.readline().strip()

    return evaluate


def actions(report, client, script, clicks, where, button, **runs):
    texts, counts = itertools.cycle(("abc", "xyz")), itertools.count(1)
    field = {"role": "textbox", **_PATIENT}

    def row(name, ours, peer, is_right):
        def checked(work):
            def run():
                assert is_right(work())

            return run

        report(name, "libatspi", ours=checked(ours), peer=checked(peer), target=2, **runs)

    def found():
        return script(f"describe(named({button!r}))[1]")

    row(
        f"Find a button {where}",
        lambda: client.ui_find(name=button, **_PATIENT)[0]["name"],
        found,
        button.__eq__,
    )
    row(
        "  wait for it",
        lambda: client.wait_for("element_exists", {"name": button}, **_PATIENT)["value"][0]["name"],
        found,
        button.__eq__,
    )
    row(
        "  click it",
        lambda: client.ui_click(name=button, **_PATIENT),
        lambda: script(f"(node := named({button!r})).do_action(0) and node.get_state_set()"),
        lambda _: clicks.read_text().split().count(button) == next(counts),
    )
    row(
        "  set a field's text",
        lambda: client.ui_set_text(next(texts), **field)["value"],
        lambda: script(f"(node := field()).set_text_contents({next(texts)!r}) and text_of(node)"),
        ("abc", "xyz").__contains__,
    )
    row(
        "  get it",
        lambda: client.ui_get_text(**field)["text"],
        lambda: script("text_of(field())"),
        ("abc", "xyz").__contains__,
    )


def snapshots(report, desktop, client, name, sign, state="SHOWING", **runs):
    """Returns the script that it was timed beside."""
    script = _script(desktop, state)
    client.ui_find(name=sign, **_PATIENT)

    def ours():
        assert sign in client.ui_snapshot(max_nodes=20000, **_PATIENT)["text"]

    def theirs():
        assert int(script("len(list(map(describe, walk(top))))")) > 10

    report(f"Snapshot {name}", "libatspi", ours=ours, peer=theirs, target=3, **runs)
    return script


def rows(report):
    with X11Desktop(size="1920x1080") as desktop, Daemon(make_accessible(desktop)) as daemon:
        client = daemon.client()
        compare = functools.partial(snapshots, report, desktop, client)
        with Workbench(desktop, client) as bench:
            for number in range(100):
                (bench.folder / f"letter {number}.txt").write_text("Dear")
            bench.launch("zenity", "--file-selection", "--save", f"--filename={bench.folder}/a")
            compare("GTK's file dialog", "letter 3.txt", runs=30)
            size = len(client.ui_snapshot()["text"].encode()) / 1000
            report.at_most("A full file dialog's snapshot", size, 4, "kB")
        with Workbench(desktop, client) as bench:
            bench.launch("featherpad", "--standalone")
            compare("FeatherPad (Qt)", "Reload", runs=30)
        with Workbench(desktop, client) as bench:
            bench.office("--writer")
            compare("LibreOffice Writer", "Print Preview", runs=15)
        with Workbench(desktop, client) as bench:
            links = "".join(f"<li><a href=#{n}>Link {n}</a> and its text" for n in range(500))
            bench.page(f"<title>Links</title><ul>{links}</ul>")
            client.ui_find(name="Link 499", timeout_ms=120000)
            compare("a page of 500 links", "Link 499", "VISIBLE", runs=5)
        with Workbench(desktop, client) as bench:
            bench.script("trees.py", "desk", clicks := bench.folder / "clicks")
            script = _script(desktop, "SHOWING")
            actions(report, client, script, clicks, "in a small dialog", "Bookmarks", runs=30)
