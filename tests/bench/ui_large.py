"""The ui actions among 10,000 buttons, beside a libatspi script."""

from tests.bench import ui
from tests.rigs.accessible import Workbench, make_accessible
from tests.rigs.daemon import Daemon
from tests.rigs.x11 import X11Desktop


def rows(report):
    with (
        X11Desktop(size="1920x1080") as desktop,
        Daemon(make_accessible(desktop)) as daemon,
        Workbench(desktop, client := daemon.client()) as bench,
    ):
        bench.script("trees.py", "buttons", clicks := bench.folder / "clicks", 10000)
        shared = report, desktop, client, "10,000 buttons", "B9999", "VISIBLE"
        script = ui.snapshots(*shared, runs=3, peer_runs=1)
        ui.actions(report, client, script, clicks, "among them", "B9999", runs=1)
