"""Waiting for an app's other processes."""

import os
import signal
import subprocess
import threading
import time
from unittest.mock import Mock

import pytest

from deskbrid import waiting
from deskbrid.control.paste import _await_last_read
from deskbrid.control.typist import _await_page
from deskbrid.host.quiet import Family, Pages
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


def test_a_paste_waits_for_a_page_at_work_however_often_it_was_read(sandbox, monkeypatch):
    app = sandbox.start(SYSTEM_PYTHON, "-c", SPINNING_CHILD, stdout=subprocess.PIPE)
    assert app.stdout.readline()
    monkeypatch.setattr(waiting, "PATIENCE", 0)
    threading.Timer(0.5, os.killpg, (app.pid, signal.SIGSTOP)).start()
    family, loan = Family(app.pid), Mock(reads=lambda: 2)
    assert _await_last_read(Mock(), loan, family, never_rests=False)
    assert not family.is_at_work()
