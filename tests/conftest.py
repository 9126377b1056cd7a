import pytest

pytest.register_assert_rewrite("tests.rigs")

from tests.rigs.daemon import Daemon  # noqa: E402
from tests.rigs.desktops import Refused  # noqa: E402
from tests.rigs.sandbox import Sandbox  # noqa: E402


@pytest.fixture
def sandbox():
    with Sandbox() as made:
        yield made


@pytest.fixture(scope="module")
def bare_daemon():
    """A daemon with no desktop."""
    with Sandbox() as made, Daemon(made, env={"DESKBRID_DESKTOP": "none"}) as daemon:
        yield daemon


@pytest.hookimpl(wrapper=True)
def pytest_pyfunc_call():
    try:
        return (yield)
    except Refused:
        return True


def _is_marked(item, name):
    """Whether a marker of that name lists one of the test's parameters, such as its desktop."""
    parameters = set(item.callspec.id.split("-")) if hasattr(item, "callspec") else set()
    return any(parameters.intersection(mark.args) for mark in item.iter_markers(name))


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    items[:] = (item for item in items if not _is_marked(item, "not_on"))
    for item in items:
        if _is_marked(item, "slow_on"):
            item.add_marker(pytest.mark.slow)
        if item.get_closest_marker("slow"):
            # Any of them can be the first to need a root, and so have to build it.
            own = item.get_closest_marker("timeout")
            item.add_marker(pytest.mark.timeout(max(own.args[0] if own else 0, 1800)), append=False)
