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


def pytest_collection_modifyitems(items):
    def applies(item):
        mark = item.get_closest_marker("not_on")
        return not mark or item.callspec.id.partition("-")[0] not in mark.args

    items[:] = filter(applies, items)
    for item in items:
        if item.get_closest_marker("slow"):
            # Any of them can be the first to need a root, and so have to build it.
            own = item.get_closest_marker("timeout")
            item.add_marker(pytest.mark.timeout(max(own.args[0] if own else 0, 1800)), append=False)
