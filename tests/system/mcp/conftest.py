import pytest

from tests.rigs.apps import Apps
from tests.rigs.daemon import Daemon
from tests.rigs.mcp import Stdio, free_port
from tests.rigs.sandbox import end
from tests.rigs.x11 import X11Desktop


@pytest.fixture(scope="module")
def daemon():
    """On a desktop that is too wide for a host to take its screenshot as it is."""
    with X11Desktop(size="2400x1000") as desktop:
        port = free_port()
        with Daemon(desktop, config={"mcp_port": port}) as started:
            started.port = port
            yield started


@pytest.fixture
def apps(daemon):
    with Apps(daemon.sandbox, daemon.client()) as started:
        yield started


@pytest.fixture
def agent(daemon):
    started = Stdio(daemon.sandbox, "--socket", daemon.socket_path)
    yield started
    end(started.process)
