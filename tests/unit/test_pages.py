"""Waiting for an app's other processes."""

import subprocess
import time

import pytest

from deskbrid import waiting
from deskbrid.control.typist import _await_page
from deskbrid.host.quiet import Pages
from deskbrid.protocol.errors import PermissionDenied
from tests.rigs.poll import PATIENCE
from tests.rigs.sandbox import SYSTEM_PYTHON

SPINNING_CHILD = """
import os
if os.fork():
    print(flush=True)
    os.wait()
while True:
    pass
"""


def test_a_process_that_never_rests_is_waited_for_once(sandbox):
    app = sandbox.start(SYSTEM_PYTHON, "-c", SPINNING_CHILD, stdout=subprocess.PIPE)
    assert app.stdout.readline()
    pages = Pages(app.pid)
    assert not pages.catch_up(1000, time.monotonic() + 0.05)
    assert pages.catch_up(0, time.monotonic() + PATIENCE)
    assert pages.catch_up(1000, time.monotonic() + PATIENCE)


def test_an_interrupted_wait_gives_the_reason_for_the_interruption(sandbox):
    app = sandbox.start(SYSTEM_PYTHON, "-c", SPINNING_CHILD, stdout=subprocess.PIPE)
    assert app.stdout.readline()
    with waiting.apart(), pytest.raises(PermissionDenied, match="Paused"):
        waiting.begin(50, lambda: PermissionDenied("Paused."))
        _await_page(Pages(app.pid), "x" * 256)
