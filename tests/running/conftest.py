"""What is the same on every desktop is tested on one."""

import pytest

from tests.rigs.accessible import make_accessible
from tests.rigs.apps import Apps
from tests.rigs.daemon import Daemon
from tests.rigs.x11 import X11Desktop

EVERYDAY = ["read", "change"]
PROFILES = {
    "editor": {"effects": EVERYDAY, "apps": ["editor"]},
    "no-launching": {"effects": EVERYDAY, "deny": ["process.start"]},
    "blind": {"effects": EVERYDAY, "deny": ["screenshot"]},
    "no-hands": {"effects": EVERYDAY, "deny": ["input.keyboard", "input.mouse"]},
    "windows": {"allow": ["windows.*", "events.*", "batch", "wait.for"]},
}


@pytest.fixture(scope="module")
def desktop():
    with X11Desktop() as made:
        make_accessible(made)
        yield made


@pytest.fixture(scope="module")
def daemon(desktop):
    with Daemon(desktop, config={"profiles": PROFILES, "raw_input_events": True}) as started:
        yield started


@pytest.fixture
def client(daemon):
    with daemon.client() as connected:
        yield connected
        connected.control_resume()


@pytest.fixture
def using(daemon):
    """Makes a client with these profiles."""
    made = []

    def connect(*profiles):
        made.append(daemon.client())
        for name in profiles:
            made[-1].profile_use(name)
        return made[-1]

    yield connect
    for each in made:
        each.close()


@pytest.fixture
def apps(desktop, client):
    with Apps(desktop, client) as started:
        yield started
