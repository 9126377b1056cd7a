"""The README's two commands, in a Debian root that holds only git and make."""

import os
import re
import shlex
import shutil

import pytest

from tests.rigs import examples
from tests.rigs.container import debian_root
from tests.rigs.shipping import committed, copy_of_source, index_settings
from tests.rigs.throwaway import in_throwaway

pytestmark = [pytest.mark.slow, pytest.mark.timeout(7200)]

USE = """
make run >/tmp/log 2>&1 &
until grep -q 'is listening' /tmp/log; do kill -0 $! || { cat /tmp/log >&2; exit 1; }; sleep 1; done
"""


@pytest.fixture(params=["bookworm", "trixie"])
def in_a_clone(request, sandbox):
    root = debian_root("bare", "git,make", "--variant=apt", release=request.param)
    committed(sandbox, copy_of_source(sandbox.folder / "source"))
    # The way to the package index is this machine's own, and so is what it trusts.
    shutil.copy(os.environ.get("PIP_CERT") or "/etc/ssl/certs/ca-certificates.crt", sandbox.home)
    (trusted,) = sandbox.home.iterdir()
    passed_on = {name: os.environ.get(name, "") for name in ("PYTEST_ADDOPTS", "TEST_SLOWNESS")}
    trust = dict.fromkeys(("PIP_CERT", "NODE_EXTRA_CA_CERTS"), f"/srv/home/{trusted.name}")
    variables = {**index_settings(), **passed_on, **trust}
    exports = shlex.join(f"{name}={value}" for name, value in variables.items() if value)
    clone = "git config --global safe.directory '*'; git clone -q source /opt/deskbrid"
    start = f"export {exports}; {clone}; cd /opt/deskbrid\n"
    return lambda text: in_throwaway(sandbox, root, start + text, has_network=True, timeout=7000)


def test_make_run_and_the_first_example(in_a_clone):
    first = examples.blocks("README.md", "sh")[0].code
    printed = in_a_clone(f"{USE}{first}\nhead -c 4 ~/desktop.png; ./deskbrid.py doctor")
    assert "PNG" in printed


def test_make_test(in_a_clone):
    printed = in_a_clone("make test >log 2>&1 || { tail -99 log >&2; false; }; cat log")
    assert re.search(r"^\d+ passed", printed, re.MULTILINE)
