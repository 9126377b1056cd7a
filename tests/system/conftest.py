import pytest

from tests.rigs.daemon import Daemon
from tests.rigs.sandbox import Sandbox


@pytest.fixture(scope="module")
def headless():
    """A daemon with a private desktop of its own, on the default socket."""
    with Sandbox() as sandbox:
        path = sandbox.runtime / "deskbrid.sock"
        with Daemon(sandbox, "--headless", "1024x768", socket_path=path) as daemon:
            yield daemon
