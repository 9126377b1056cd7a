"""The dummy driver can neither rotate nor scale, so these checks run on a guest's graphics card."""

import pytest

from tests.rigs.guest import BUILD_TIME, Guest

CHECKS = "tests/system/in_guest/x11_monitors.py"
RUN_TIME = 900


@pytest.mark.slow
@pytest.mark.timeout(BUILD_TIME + RUN_TIME)
def test_monitors_on_the_modesetting_driver():
    with Guest() as guest:
        plug_in = "echo on >/sys/class/drm/card0-Virtual-2/status"
        guest.run(plug_in, user="root", check=True)
        output, status = guest.run(f"python3 -m pytest -q --tb=short {CHECKS}", timeout=RUN_TIME)
    assert status == 0, output
