"""Desktop entries, and the words that their programs receive."""

import json
import os

import pytest

from deskbrid import BackendError, InvalidParams, NotFound, NotSupported
from tests.rigs.daemon import Daemon
from tests.rigs.poll import becomes
from tests.rigs.sandbox import SYSTEM_PYTHON, Sandbox

RECORDER = f"""#!{SYSTEM_PYTHON} -IS
import json, os, sys
with open(os.environ["RECORD"], "a") as record:
    print(json.dumps(sys.argv[1:]), file=record)
"""


class Installation:
    def __init__(self, daemon):
        self.sandbox, self.client = daemon.sandbox, daemon.client()
        self.record = self.sandbox.folder / "record"

    def add(self, name, *lines, base="system"):
        path = self.sandbox.folder / base / "applications" / f"{name}.desktop"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(["[Desktop Entry]", "Type=Application", f"Name={name}", *lines]))
        return path

    def ids(self, **options):
        return {app["app_id"] for app in self.client.apps_list(**options)["apps"]}

    def received(self):
        return sorted(map(json.loads, self.record.read_text().splitlines()))

    def launch(self, *arguments, **options):
        self.record.write_text("")
        for pid in self.client.apps_launch(*arguments, **options)["pids"]:
            assert self.client.process_wait(pid)["exit_code"] == 0
        return self.received()


@pytest.fixture(scope="module")
def apps():
    with Sandbox() as sandbox:
        folder = sandbox.folder
        (folder / "recorder").write_text(RECORDER)
        (folder / "recorder").chmod(0o755)
        # Stands in for an emulator's window, and runs what follows -e.
        (folder / "x-terminal-emulator").write_text('#!/bin/sh\nshift; exec "$@" in-terminal')
        (folder / "x-terminal-emulator").chmod(0o755)
        sandbox.env |= {
            "PATH": f"{folder}:/usr/bin:/bin",
            "RECORD": folder / "record",
            "XDG_DATA_HOME": folder / "user",
            "XDG_DATA_DIRS": f"{folder}/local:{folder}/system",
            "XDG_CURRENT_DESKTOP": "ubuntu:GNOME",
            "LC_MESSAGES": "sr_RS.UTF-8@latin",
        }
        with Daemon(sandbox, env={"DESKBRID_DESKTOP": "none"}) as daemon:
            yield Installation(daemon)


def test_an_entry_is_described_in_the_best_language(apps):
    path = apps.add(
        "org.example.Writer",
        "Name[sr@latin]=Third\nName[sr_RS]=Second\nName[de]=Never\nName[sr]=Fourth",
        "# Comment=no\nComment = Two\\nlines\\s\nGenericName[sr]=Уређивач\nGenericName=Editor",
        "Keywords=a\\;b;c;\nExec=recorder %U\nActions=new;missing;\nStartupWMClass=writer",
        "[Desktop Action new]\nName=New\nName[sr]=Nov\nExec=recorder --new",
    )
    assert apps.client.apps_get("writer") == {
        "app_id": "org.example.Writer",
        "name": "Second",
        "comment": "Two\nlines ",
        "generic_name": "Уређивач",
        "icon": None,
        "exec": "recorder %U",
        "terminal": False,
        "hidden": False,
        "wm_class": "writer",
        "categories": [],
        "keywords": ["a;b", "c"],
        "mime_types": [],
        "actions": [{"action": "new", "name": "Nov"}],
        "path": str(path),
    }
    assert apps.launch("org.example.Writer.desktop", action="new") == [["--new"]]
    with pytest.raises(NotFound, match="It has: new"):
        apps.client.apps_launch("writer", action="old")


def test_earlier_folders_win_and_changes_show_at_once(apps):
    for base in ("system", "local", "user"):
        apps.add("vendor/tool", f"Comment={base}", base=base)
        assert apps.client.apps_get("vendor-tool")["comment"] == base
    apps.add("vendor/tool", "Hidden=true", base="user")
    assert "vendor-tool" not in apps.ids(hidden=True)


def test_the_list_is_what_a_menu_shows(apps):
    shown = {"plain": "", "ours": "OnlyShowIn=GNOME;", "tried": "TryExec=recorder"}
    hidden = {"quiet": "NoDisplay=true", "kde": "OnlyShowIn=KDE;", "not": "NotShowIn=ubuntu;"}
    absent = {"gone": "TryExec=no-such-program", "link": "Type=Link", "nul": "Exec=a\0b"}
    everything = shown | hidden | absent
    for name, line in everything.items():
        folder = apps.add(name, line).parent
    os.mkfifo(folder / "fifo.desktop")
    for name, target in (("loop.desktop", "loop.desktop"), ("self", "."), ("lost", "nowhere")):
        (folder / name).symlink_to(target)
    (folder / "binary.desktop").write_bytes(bytes(range(1, 256)))
    assert apps.ids() & everything.keys() == shown.keys()
    assert apps.ids(hidden=True) & everything.keys() == shown.keys() | hidden.keys()
    assert "self-plain" not in apps.ids()
    with pytest.raises(NotFound):
        apps.client.apps_get("gone")


def test_search_puts_names_before_descriptions(apps):
    apps.add("aardvark", "Comment=Not a Zebra")
    apps.add("horse", "Keywords=zebra;stripes;")
    apps.add("zebra-viewer")
    apps.add("zebra")

    def found(query):
        return [app["app_id"] for app in apps.client.apps_search(query)["apps"]]

    assert found("ZEBRA") == ["zebra", "zebra-viewer", "horse", "aardvark"]
    assert found("stripes zebra") == ["horse"]


def test_a_wrong_or_ambiguous_id_names_the_candidates(apps):
    apps.add("org.one.Clock")
    apps.add("org.two.Clock")
    with pytest.raises(InvalidParams, match=r"org\.one\.Clock or org\.two\.Clock"):
        apps.client.apps_get("clock")
    with pytest.raises(NotFound, match=r"Did you mean org\.one\.Clock"):
        apps.client.apps_launch("org.one.Clok")


ODD = "/a b/$(id) %u 'c\""


@pytest.mark.parametrize(
    ("arguments", "files", "received"),
    [
        ("%F", [ODD, "file:///x%20y"], [[ODD, "/x y"]]),
        ("--open=%f", [ODD, "/2"], [["--open=/2"], [f"--open={ODD}"]]),
        ("%U end", ["mailto:a@b", "/2"], [["mailto:a@b", "/2", "end"]]),
        ('"%u"', [ODD], [[ODD]]),
        ("%f %d %m 100%%", None, [["100%"]]),
        ("%i %c", None, [["--icon", "an icon", "codes"]]),
        (r'"a \\"b\\" \\$c \\\\" "" $HOME;', None, [['a "b" $c \\', "", "$HOME;"]]),
    ],
)
def test_field_codes_and_quoting(apps, arguments, files, received):
    apps.add("codes", f"Exec=recorder {arguments}", "Icon=an icon")
    assert apps.launch("codes", files) == received


def test_gio_passes_the_same_words(apps):
    path = apps.add("same", r'Exec=recorder "x \\"y\\"" %i %c 5%% %F', "Icon=icon")
    ours = apps.launch("same", [ODD, "/2"])
    apps.record.write_text("")
    apps.sandbox.run("gio", "launch", path, ODD, "/2")
    becomes(apps.received, ours)


def test_path_and_terminal_keys(apps, tmp_path):
    apps.add("placed", 'Exec=sh -c "recorder \\\\$PWD"', f"Path={tmp_path}")
    assert apps.launch("placed") == [[str(tmp_path)]]
    apps.add("console", "Exec=recorder %f", "Terminal=true")
    with pytest.raises(NotSupported, match=r"terminal\.create"):
        apps.client.apps_launch("console")
    assert apps.launch("console", [ODD], env={"DISPLAY": "unused"}) == [[ODD, "in-terminal"]]


@pytest.mark.parametrize(
    ("line", "files", "error", "words"),
    [
        ("recorder %F", ["--delete"], InvalidParams, "absolute paths or URLs"),
        ("recorder %F", ["file:///a%00b"], InvalidParams, "absolute paths or URLs"),
        ("recorder %f", ["mailto:a@b"], InvalidParams, "only local files"),
        ("recorder %f", ["/a"] * 33, InvalidParams, "limit is 32"),
        ("recorder", ["/a"], InvalidParams, "does not open files"),
        ('sh -c "recorder %f"', ["/a; recorder b"], InvalidParams, "could run as code"),
        ('recorder "open', None, BackendError, "not closed"),
        ("recorder %z", None, BackendError, "field code %z"),
        ("%f", ["/bin/true"], BackendError, "names no program"),
        ("no-such-program", None, NotFound, "no-such-program"),
    ],
)
def test_a_launch_that_would_go_wrong_is_refused(apps, line, files, error, words):
    apps.add("refused", f"Exec={line}")
    with pytest.raises(error, match=words):
        apps.client.apps_launch("refused", files)


def test_activate_or_launch_takes_an_id_from_the_list(headless):
    (folder := headless.sandbox.home / ".local/share/applications").mkdir(
        parents=True, exist_ok=True
    )
    entry = "[Desktop Entry]\nType=Application\nName=Notes\nExec=xterm -class Notes %F\n"
    (folder / "org.example.Notes.desktop").write_text(entry)
    first, again = (headless.client().windows_activate_or_launch("org.example.Notes") for _ in "ab")
    assert (first["launched"], again["launched"]) == (True, False)
    assert first["window"]["id"] == again["window"]["id"]
