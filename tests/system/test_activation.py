"""The daemon under a service manager. The units themselves run in test_debian_package.py."""

import os
import shutil
import socket
import subprocess

import psutil
import pytest

from deskbrid import Client, InvalidParams
from tests.rigs.poll import PATIENCE, becomes
from tests.rigs.sandbox import CHECKOUT, SYSTEM_PYTHON

# As systemd does: the listener is descriptor 3, and the journal is standard error.
_ACTIVATE = """
exec 3<&0 0</dev/null
LISTEN_PID=$$ LISTEN_FDS=1 JOURNAL_STREAM=$(stat -Lc %d:%i /proc/$$/fd/2) exec "$@"
"""


class Manager:
    """Keeps the socket while daemons come and go."""

    def __init__(self, sandbox, folder=CHECKOUT):
        self.sandbox, self.launcher = sandbox, folder / "deskbrid.py"
        self.path = sandbox.runtime / "managed.sock"
        self.listener = sandbox.enter_context(socket.socket(socket.AF_UNIX))
        self.listener.bind(str(self.path))
        self.listener.listen()
        self.notices = sandbox.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
        self.notices.bind(str(sandbox.runtime / "notify"))
        self.notices.settimeout(PATIENCE)

    def start(self):
        return self.sandbox.start(
            *("sh", "-c", _ACTIVATE, "sh", SYSTEM_PYTHON, self.launcher, "daemon"),
            env={"NOTIFY_SOCKET": self.notices.getsockname(), "DESKBRID_DESKTOP": "none"},
            stdin=self.listener,
            stderr=subprocess.PIPE,
        )


def test_it_serves_the_managers_socket_and_leaves_it(sandbox):
    manager = Manager(sandbox)
    with Client(manager.path) as early:
        daemon = manager.start()
        assert early.system_info()["pid"] == daemon.pid
    assert manager.notices.recv(99) == b"READY=1"
    daemon.terminate()
    assert (manager.notices.recv(99), daemon.wait(PATIENCE)) == (b"STOPPING=1", 0)
    journal = daemon.stderr.read().decode().splitlines()
    assert "<6>Stopping" in journal
    assert any(line.startswith("<4>There is no desktop") for line in journal)
    with Client(manager.path) as next_one:
        successor = manager.start()
        assert next_one.system_info()["pid"] == successor.pid


def test_children_get_nothing_of_the_managers(sandbox):
    manager = Manager(sandbox)
    manager.start()
    with Client(manager.path) as client:
        app = psutil.Process(client.process_start(["sleep", "60"])["pid"])
        sandbox.callback(app.kill)
        for child in (app, psutil.Process(client.terminal_create(command=["sleep", "60"])["pid"])):
            assert not [name for name in child.environ() if name.startswith(("LISTEN", "NOTIFY"))]
            becomes(child.num_fds, 3)


def test_a_waiting_client_learns_why_the_daemon_cannot_start(sandbox):
    (config := sandbox.home / ".config/deskbrid").mkdir(parents=True)
    (config / "config.json").write_text('{\n"loglevel": "info"}')
    manager = Manager(sandbox)
    with Client(manager.path) as client, pytest.raises(InvalidParams, match=r"line 2.*log_level"):
        daemon = manager.start()
        client.ping()
    assert daemon.wait(PATIENCE) == 2


def test_a_tcp_socket_is_refused(sandbox):
    manager = Manager(sandbox)
    manager.listener = sandbox.enter_context(socket.create_server(("127.0.0.1", 0)))
    assert b"one listening Unix socket" in manager.start().stderr.read()


def test_it_makes_way_for_an_upgrade_once_nothing_would_be_lost(sandbox):
    shutil.copytree(CHECKOUT / "deskbrid", sandbox.home / "deskbrid")
    shutil.copy(CHECKOUT / "deskbrid.py", sandbox.home)
    manager = Manager(sandbox, sandbox.home)
    old = manager.start()

    def ask(action, **params):
        with Client(manager.path) as client:
            data = client.call(action, **params)
        # Its listener, and nothing else on that path.
        connections = psutil.Process(old.pid).net_connections
        becomes(lambda: sum(each.laddr == str(manager.path) for each in connections("unix")), 1)
        return data

    terminal = ask("terminal.create", command=["sleep", "60"])
    for module in sandbox.home.glob("deskbrid/*.py"):
        os.utime(module)
    assert ask("system.info")["pid"] == old.pid
    ask("terminal.kill", terminal_id=terminal["terminal_id"])
    with Client(manager.path) as client:
        assert old.wait(PATIENCE) == 0
        new = manager.start()
        assert client.system_info()["pid"] == new.pid
