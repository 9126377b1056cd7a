import pytest

from tests.rigs.apps import Apps
from tests.rigs.daemon import Daemon
from tests.rigs.sandbox import Sandbox


@pytest.fixture(scope="module")
def headless():
    """A daemon with a private desktop of its own, on the default socket."""
    with Sandbox() as sandbox:
        path = sandbox.runtime / "deskbrid.sock"
        with Daemon(sandbox, "--headless", "1024x768", socket_path=path) as daemon:
            yield daemon


@pytest.fixture
def desktop(lender):
    """A module gives a `lender`, or a `desktop` of its own."""
    with lender.lend() as lent:
        yield lent


@pytest.fixture
def daemon(desktop):
    with Daemon(desktop) as started:
        yield started


@pytest.fixture
def client(daemon):
    return daemon.client()


@pytest.fixture
def apps(desktop, client):
    with Apps(desktop, client) as started:
        yield started
