import socket
import subprocess
from time import monotonic

import pytest

from deskbrid import environments
from deskbrid.backends.wayland.backlog import AppQueues
from deskbrid.backends.wayland.lock import LockerPrograms
from tests.rigs.poll import PATIENCE
from tests.rigs.sandbox import SYSTEM_PYTHON

FORKING_LOCKER = """
import os, pathlib, socket, sys
pathlib.Path("/proc/self/comm").write_text("swaylock")
compositor = socket.socket(socket.AF_UNIX)
compositor.connect(sys.argv[1])
sys.stdin.read()
if not os.fork():
    compositor.recv(1)
"""


@pytest.mark.parametrize("reader", ["app", "compositor"])
def test_keys_wait_for_whichever_end_is_behind(sandbox, reader):
    path = str(sandbox.runtime / "wayland-0")
    with (
        socket.create_server(path, family=socket.AF_UNIX) as server,
        socket.socket(socket.AF_UNIX) as app,
    ):
        app.connect(path)
        with server.accept()[0] as compositor:
            slow, other = (app, compositor) if reader == "app" else (compositor, app)
            queues = AppQueues(path)
            queues.begin()
            other.sendall(bytes(20000))
            assert not queues.wait_until_read(monotonic() + 0.05)
            slow.recv(20000, socket.MSG_WAITALL)
            assert queues.wait_until_read(monotonic())


def test_a_locker_that_forks_during_the_search_is_found(sandbox, monkeypatch):
    path, list_pids = str(sandbox.runtime / "wayland-0"), environments.all_pids

    def list_pids_and_let_it_fork():
        pids = list_pids()
        locker.stdin.close()
        locker.wait(PATIENCE)
        return pids

    with socket.create_server(path, family=socket.AF_UNIX) as server:
        server.settimeout(PATIENCE)
        locker = sandbox.start(SYSTEM_PYTHON, "-c", FORKING_LOCKER, path, stdin=subprocess.PIPE)
        with server.accept()[0], monkeypatch.context() as patch:
            patch.setattr(environments, "all_pids", list_pids_and_let_it_fork)
            assert LockerPrograms(path).is_locked()
            assert locker.returncode == 0
