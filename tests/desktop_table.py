"""The table of actions by desktop in docs/desktops.md.

`python -m tests.desktop_table [RIG...]` starts real desktops and rewrites their columns.
"""

import json
import re
import sys

from tests.rigs import user_mode
from tests.rigs.daemon import Daemon
from tests.rigs.desktops import make
from tests.rigs.kde_guest import KdeGuest
from tests.rigs.sandbox import CHECKOUT

PAGE = CHECKOUT / "docs/desktops.md"
#: By the rig that each is written from.
HEADINGS = {
    "openbox": "Openbox",
    "i3": "i3",
    "kwin_x11": "KWin on X11",
    "gnome": "GNOME 43",
    "gnome_48": "GNOME 48",
    "kwin": "KWin 5.27",
    "kwin_6_guest": "KWin 6.3",
    "sway": "Sway",
    "hyprland_lua": "Hyprland",
    "labwc": "labwc",
}
#: Rigs that are held to another's column.
TWINS = {"hyprland_conf": "hyprland_lua", "kwin_6": "kwin_6_guest"}
_ROWS = re.compile(
    r"(windows|workspaces|monitor|input|color)\..*|clipboard\.(read|write)"
    r"|layout_profiles\.(save|restore)|screenshot|system\.idle"
)
_TABLE = re.compile(r"^\| Action \|.*\n(\|.*\n)+", re.MULTILINE)
_IN_A_GUEST = {"env": {"TEST_SLOWNESS": 6}, "timeout": 900}


def observed(client):
    return {
        name: "partly" if each["degraded"] else "yes" if each["supported"] else "no"
        for name, each in client.system_capabilities()["actions"].items()
        if _ROWS.fullmatch(name)
    }


def published(rig):
    headings, _, *rows = (
        [cell.strip(" `") for cell in line.split("|")[1:-1]]
        for line in _TABLE.search(PAGE.read_text())[0].splitlines()
    )
    heading = HEADINGS[TWINS.get(rig, rig)]
    return {row[0]: row[headings.index(heading)] for row in rows if heading in headings}


def _observe_here(rig):
    with make(rig) as desktop, Daemon(desktop) as daemon:
        return observed(daemon.client())


def _observe(rig):
    command = ["python3", "-m", "tests.desktop_table", "--print", rig]
    if rig == "hyprland_lua":
        done = user_mode.run(command, **_IN_A_GUEST)
    elif rig == "kwin_6_guest":
        with KdeGuest() as guest:
            done = guest.run(command, **_IN_A_GUEST)
    else:
        return _observe_here(rig)
    assert done.status == 0, done.output
    return json.loads(done.output.splitlines()[-1])


def _publish(rig, column):
    columns = {each: published(each) for each in HEADINGS} | {rig: column}
    rows = [
        ["Action", *HEADINGS.values()],
        ["---"] * (len(HEADINGS) + 1),
        *([f"`{name}`", *(each.get(name, "?") for each in columns.values())] for name in column),
    ]
    table = "".join(f"| {' | '.join(row)} |\n" for row in rows)
    PAGE.write_text(_TABLE.sub(lambda _: table, PAGE.read_text()))


if __name__ == "__main__":
    if sys.argv[1:2] == ["--print"]:
        print(json.dumps(_observe_here(sys.argv[2])))
    else:
        for name in sys.argv[1:] or HEADINGS:
            _publish(name, _observe(name))
