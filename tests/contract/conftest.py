"""One suite for every real desktop. To add one, give it a rig and a line in DESKTOPS."""

import pytest

from deskbrid import Client
from tests.rigs.apps import Apps
from tests.rigs.daemon import Daemon
from tests.rigs.poll import PATIENCE
from tests.rigs.wayland import SwayDesktop
from tests.rigs.x11 import X11Desktop

DESKTOPS = [
    pytest.param(lambda: X11Desktop("openbox"), id="openbox"),
    pytest.param(lambda: X11Desktop("i3"), id="i3"),
    pytest.param(SwayDesktop, id="sway"),
]


@pytest.fixture(scope="module", params=DESKTOPS)
def desktop(request):
    with request.param() as started:
        yield started


@pytest.fixture(scope="module")
def daemon(desktop):
    with Daemon(desktop, config={"log_level": "debug"}) as started:
        yield started


@pytest.fixture
def client(daemon):
    with Client(daemon.socket_path) as connected:
        home = next(each["id"] for each in connected.workspaces_list() if each["is_active"])
        yield connected
        connected.workspaces_switch(home)


@pytest.fixture
def apps(desktop, client):
    with Apps(desktop, client) as started:
        yield started
    desktop.reset()


@pytest.fixture
def events(client):
    with client.events(timeout=PATIENCE) as stream:
        yield stream
