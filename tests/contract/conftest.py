"""One suite for every real desktop. To add one, give it a rig and a line in rigs/desktops.py."""

import pytest

from tests.rigs.apps import Apps
from tests.rigs.daemon import Daemon
from tests.rigs.desktops import CheckingClient, desktops
from tests.rigs.poll import PATIENCE


@pytest.fixture(scope="module", params=desktops())
def desktop(request):
    with request.param() as started:
        yield started


@pytest.fixture(scope="module")
def daemon(desktop):
    with Daemon(desktop, config={"log_level": "debug"}) as started:
        yield started


@pytest.fixture
def client(desktop, daemon):
    with CheckingClient(daemon.socket_path, desktop.unsupported) as connected:
        listed = [] if "workspaces.list" in desktop.unsupported else connected.workspaces_list()
        yield connected
        for home in (workspace for workspace in listed if workspace["is_active"]):
            connected.workspaces_switch(home["id"])


@pytest.fixture
def apps(desktop, client):
    with Apps(desktop, client) as started:
        yield started
    desktop.reset()


@pytest.fixture
def events(client):
    with client.events(timeout=PATIENCE) as stream:
        yield stream
