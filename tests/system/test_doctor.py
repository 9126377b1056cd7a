"""On an installation that lacks things. Under systemd, see test_debian_package.py."""

import json
import re

from tests.rigs.daemon import Daemon
from tests.rigs.sandbox import DESKBRID, SYSTEM_PYTHON
from tests.rigs.x11 import X11Desktop


def remedies(daemon):
    checks = json.loads(daemon.cli("doctor", "--json", check=False).stdout)["checks"]
    return {check["name"]: check["remedy"] for check in checks if not check["ok"]}


def test_each_missing_program_is_named_with_its_package():
    with X11Desktop() as desktop, Daemon(desktop, env={"PATH": desktop.home}) as daemon:
        found = remedies(daemon)
        assert found["ocr"] == "Install it: apt install tesseract-ocr"
        assert found["audio.*"] == "Start PipeWire or PulseAudio: apt install pipewire-pulse"
        report = daemon.cli("doctor", check=False).stdout.decode()
        assert re.search(r"^lack +audio\.\* +No sound server answers", report, re.MULTILINE)
        assert report.count("tesseract-ocr") == 1


def test_in_a_virtual_environment_the_remedy_is_its_own_pip(sandbox):
    python = sandbox.home / "my venv/bin/python"
    sandbox.run(SYSTEM_PYTHON, "-m", "venv", "--without-pip", python.parents[1])
    with Daemon(sandbox, command=[python, DESKBRID[1]], env={"DESKBRID_DESKTOP": "none"}) as daemon:
        assert remedies(daemon)["terminal.screen"] == f"Install it: '{python}' -m pip install pyte"
