"""Waiting for an app's other processes."""

import subprocess
import time

from deskbrid.host.quiet import Pages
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
