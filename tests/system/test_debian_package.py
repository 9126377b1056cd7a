"""The Debian packages, built, judged and used on each release, in clean roots with real systemd."""

import json
import re
from pathlib import Path

import pytest

from tests.rigs import examples
from tests.rigs.container import AS_ROOT, SYSTEMD, UID, USER, Container, debian_root
from tests.rigs.poll import becomes, until
from tests.rigs.sandbox import Sandbox
from tests.rigs.shipping import copy_of_source
from tests.rigs.throwaway import in_throwaway

pytestmark = [pytest.mark.slow, pytest.mark.timeout(3600)]

BUILDER = "build-essential,debhelper,dh-python,python3,lintian,autopkgtest"
SOCKET = f"/run/user/{UID}/deskbrid.sock"
GNOME = {"bookworm": "43", "trixie": "48"}
DESKTOP = "xvfb openbox xterm fonts-dejavu-core"


class Packages(Sandbox):
    def __init__(self, release):
        super().__init__()
        self.release, self.built = release, self.folder / "source/build"
        self._root = debian_root("builder", BUILDER, "--variant=apt", release=release)
        copy_of_source(self.folder / "source")
        self.run(*AS_ROOT, "chown", "-R", UID, self.folder)

    def in_builder(self, commands):
        """As an ordinary user, with no network."""
        return in_throwaway(self, self._root, f"cd source; {commands}", uid=UID)


class Machine(Container):
    """Has only systemd, and installs the rest as its user would: from the mirror."""

    packages = f"{SYSTEMD},passwd"
    options = ("--resolv-conf=copy-host",)

    def __init__(self, packages):
        super().__init__()
        self.release = packages.release
        self.options = (*self.options, f"--bind-ro={packages.built}:/packages")

    def apt(self, words):
        command = f"DEBIAN_FRONTEND=noninteractive apt-get -qy {words}"
        return self.output(*self._inside("sh", "-c", command), timeout=1800)

    def shell(self, text):
        return self.output(*self.as_user("sh", "-ec", text), timeout=300).strip()

    def ask(self, words):
        return json.loads(self.shell(f"deskbrid {words}"))

    def state(self, unit):
        return self.user("systemctl", "--user", "is-active", unit).strip()


@pytest.fixture(scope="module", params=["bookworm", "trixie"])
def packages(request):
    with Packages(request.param) as made:
        made.in_builder("make deb")
        made.in_builder(
            "mv build /tmp/first; "
            """sed -i 's/^__version__ = .*/__version__ = "99"/' deskbrid/__init__.py; """
            "sed -i '1s/(.*)/(99)/' debian/changelog; make deb; "
            "mv build /tmp/first/next; mv /tmp/first build"
        )
        yield made


def test_lintian_finds_nothing(packages):
    judging = "lintian --fail-on error,warning --suppress-tags initial-upload-closes-no-bugs"
    assert packages.in_builder(f"{judging} build/*.changes >&2 && echo clean") == "clean\n"


def test_install_use_upgrade_and_purge(packages):
    with Machine(packages) as machine:
        machine.apt("update")
        machine.apt("install --install-recommends /packages/deskbrid_*.deb")
        machine.apt(f"install --no-install-recommends {DESKTOP}")
        log_in_graphically(machine)
        metadata = machine.shell("cat /usr/share/gnome-shell/extensions/deskbrid@*/metadata.json")
        assert GNOME[packages.release] in json.loads(metadata)["shell-version"]

        assert machine.state("deskbrid.socket") == "active"
        assert machine.state("deskbrid.service") == "inactive"
        listing = machine.shell(f"""echo '{{"type":"windows.list"}}' | nc -NU {SOCKET}""")
        assert json.loads(listing)["data"] == []
        assert machine.state("deskbrid.service") == "active"
        assert "Attached to the x11" in machine.shell("journalctl --user -u deskbrid -p 6..6")
        assert machine.ask("doctor --json")["ok"]
        assert "stop deskbrid.socket" in machine.shell("deskbrid daemon --headless 2>&1 || true")
        machine.shell("systemctl --user stop deskbrid.socket")
        assert "restart deskbrid.socket" in machine.user("deskbrid", "doctor")
        machine.shell("systemctl --user restart deskbrid.socket")

        xterm = "xterm -fa Monospace -fs 16 -hold -e echo marmalade"
        app = machine.ask(f"windows activate_or_launch xterm --command '{xterm}'")["window"]
        assert machine.ask("screenshot")["width"] == 1024
        until(lambda: "marmalade" in machine.ask("screenshot ocr")["text"], 120)
        place = machine.ask("windows tile xterm right")["geometry"]
        machine.ask("layout_profiles save kept")
        machine.ask("windows tile xterm left")

        machine.shell("systemctl --user restart deskbrid")
        assert machine.ask("windows get xterm")["pid"] == app["pid"]

        terminal = machine.ask("terminal create")["terminal_id"]
        machine.apt("install /packages/next/deskbrid_99_all.deb")
        machine.ask(f"terminal write {terminal} 'echo $((6 * 7))' --enter")
        assert "42" in machine.ask(f"terminal read {terminal} --until 42")["output"]
        assert "restart" in machine.user("deskbrid", "doctor")
        machine.ask(f"terminal kill {terminal}")
        becomes(lambda: machine.ask("ping")["version"], "99")
        (restored,) = machine.ask("layout_profiles restore kept")["restored"]
        assert (restored["pid"], restored["geometry"]) == (app["pid"], place)

        survive_a_bad_config(machine)
        machine.shell("systemctl --user stop test-session")
        becomes(lambda: machine.state("deskbrid.service"), "inactive")
        assert machine.state("deskbrid.socket") == "active"

        for example in examples.runnable("install.md"):
            example.judge(machine.run(*machine.as_user(*example.command()), check=False))
        private = f"--socket /run/user/{UID}/deskbrid-robot.sock"
        assert machine.ask(f"{private} screenshot")["width"] == 1920

        machine.apt("install --no-install-recommends /packages/next/deskbrid-uinput_99_all.deb")
        machine.script("cd /usr/lib/udev/rules.d; test -f 70-deskbrid-uinput.rules")
        purge(machine)
        assert machine.shell("ls ~/.local/share/deskbrid/layouts") == "kept.json"


def test_without_recommends_and_the_autopkgtests(packages):
    with Machine(packages) as machine:
        machine.apt("update")
        machine.apt(f"install --no-install-recommends /packages/deskbrid_*.deb {DESKTOP}")
        log_in_graphically(machine)
        machine.ask("windows activate_or_launch xterm")
        machine.ask("input keyboard type 'echo Grüße >typed\n' --window-id xterm")
        becomes(lambda: machine.user("cat", f"/home/{USER}/typed"), "Grüße\n")
        assert machine.ask("screenshot")["width"] == 1024

        checks = json.loads(machine.user("deskbrid", "doctor", "--json"))["checks"]
        remedies = " ".join(check["remedy"] or "" for check in checks)
        named = set(re.findall(r"apt install ([\w-]+)", remedies))
        assert named >= {"tesseract-ocr", "python3-psutil", "python3-pyte"}
        machine.apt("install --no-install-recommends tesseract-ocr autopkgtest xz-utils")
        assert machine.ask("screenshot ocr")["text"]

        machine.script("mkdir /tmp/tests; tar -xf /packages/*.tar.xz -C /tmp/tests")
        command = "autopkgtest -B /tmp/tests/*/ --summary /tmp/summary -- null"
        machine.output(*machine._inside("sh", "-c", command), timeout=1800)
        verdicts = machine.root("cat", "/tmp/summary")
        assert re.findall(r"PASS|FAIL|SKIP", verdicts) == ["PASS", "PASS"]


def log_in_graphically(machine):
    """As a display manager's session does it."""
    machine.shell(
        "systemd-run --user --unit test-session -p BindsTo=graphical-session.target "
        "-E DISPLAY=:4999 sh -c "
        "'Xvfb :4999 -screen 0 1024x768x24 -noreset -nolisten local -displayfd 1 | "
        '{ read ready; openbox --startup "touch /tmp/ready"; }\'; '
        "systemctl --user set-environment DISPLAY=:4999"
    )
    until(lambda: machine.root("ls", "/tmp/ready"), 60)


def survive_a_bad_config(machine):
    config = Path(f"/home/{USER}/.config/deskbrid/config.json")
    machine.shell(f"""mkdir -p {config.parent}; echo '{{"loglevel": 1}}' >{config}""")
    machine.shell("systemctl --user stop deskbrid")
    for _ in range(8):
        assert "Did you mean log_level" in machine.shell("deskbrid ping 2>&1 || true")
    machine.shell(f"rm {config}")
    assert machine.ask("ping")


def purge(machine):
    machine.apt("purge deskbrid deskbrid-uinput")
    places = "/usr /etc /var/lib /var/cache /opt /run/user"
    # Apps that still run and screenshots are the user's, until logout.
    users = "! -path '/run/*app-deskbrid-*' ! -path '/run/*deskbrid-screenshots*'"
    assert machine.root("sh", "-c", f"find {places} -ipath '*deskbrid*' {users}") == ""
    assert machine.root("sh", "-c", "grep -ls 'bin/deskbri[d]' /proc/[0-9]*/cmdline") == ""
