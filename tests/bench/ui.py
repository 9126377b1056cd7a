"""Snapshots beside a libatspi walk, on Xvfb with openbox."""

import subprocess

from tests.rigs.accessible import Workbench, make_accessible
from tests.rigs.daemon import Daemon
from tests.rigs.sandbox import SYSTEM_PYTHON
from tests.rigs.x11 import X11Desktop

# It stays running, and walks the active window on request. Like ours, it leaves out what is hidden.
_WALKER = """
import sys, gi
gi.require_version("Atspi", "2.0")
from gi.repository import Atspi
children = lambda node: [node.get_child_at_index(i) for i in range(node.get_child_count())]
def walk(node, wanted):
    if not node or not node.get_state_set().contains(wanted):
        return []
    box = node.get_extents(Atspi.CoordType.SCREEN)
    own = node.get_role(), node.get_name(), box.x, box.y, box.width, box.height
    return [own, *(each for child in children(node) for each in walk(child, wanted))]
for line in sys.stdin:
    tops = (top for app in children(Atspi.get_desktop(0)) for top in children(app))
    top = next(top for top in tops if top.get_state_set().contains(Atspi.StateType.ACTIVE))
    print(len(walk(top, getattr(Atspi.StateType, line.strip()))), flush=True)
"""


def rows(report):
    with X11Desktop(size="1920x1080") as desktop, Daemon(make_accessible(desktop)) as daemon:
        client = daemon.client()

        def compare(name, sign, runs, state="SHOWING"):
            pipes = dict.fromkeys(("stdin", "stdout"), subprocess.PIPE)
            walker = desktop.start(SYSTEM_PYTHON, "-c", _WALKER, text=True, **pipes)
            client.ui_find(name=sign, timeout_ms=120000)

            def ours():
                assert sign in client.ui_snapshot(max_nodes=20000, timeout_ms=120000)["text"]

            def theirs():
                print(state, file=walker.stdin, flush=True)
                assert int(walker.stdout.readline()) > 10

            report(f"Snapshot {name}", "libatspi", ours=ours, peer=theirs, target=3, runs=runs)

        with Workbench(desktop, client) as bench:
            for number in range(100):
                (bench.folder / f"letter {number}.txt").write_text("Dear")
            bench.launch("zenity", "--file-selection", "--save", f"--filename={bench.folder}/a")
            compare("GTK's file dialog", "letter 3.txt", 30)
            size = len(client.ui_snapshot()["text"].encode()) / 1000
            report.at_most("A full file dialog's snapshot", size, 4, "kB")
        with Workbench(desktop, client) as bench:
            bench.launch("featherpad", "--standalone")
            compare("FeatherPad (Qt)", "Reload", 30)
        with Workbench(desktop, client) as bench:
            bench.office("--writer")
            compare("LibreOffice Writer", "Print Preview", 15)
        with Workbench(desktop, client) as bench:
            links = "".join(f"<li><a href=#{n}>Link {n}</a> and its text" for n in range(500))
            bench.page(f"<title>Links</title><ul>{links}</ul>")
            client.ui_find(name="Link 499", timeout_ms=120000)
            compare("a page of 500 links", "Link 499", 5, "VISIBLE")
        with Workbench(desktop, client) as bench:
            bench.script("trees.py", "buttons", bench.folder / "clicks", 10000)
            compare("10,000 buttons", "B9999", 3, "VISIBLE")
