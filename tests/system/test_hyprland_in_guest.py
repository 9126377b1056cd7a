"""Hyprland needs a graphics card, so the shared suites run on it under User-mode Linux."""

import pytest

from tests.rigs import user_mode
from tests.rigs.guest import BUILD_TIME
from tests.rigs.poll import SLOWNESS

SUITES = [
    *(f"contract/test_{x}.py" for x in ("windows", "keyboard", "pointer", "clipboard", "capture")),
    "system/test_wayland.py",
    "system/in_guest/hyprland.py",
]
CHECK_TIME, RUN_TIME = 300, 1800


@pytest.mark.slow
@pytest.mark.timeout(2 * BUILD_TIME + RUN_TIME)
@pytest.mark.parametrize("suite", SUITES)
@pytest.mark.parametrize("dialect", ["lua", "conf"])
def test_on_real_hyprland(dialect, suite):
    output, status = user_mode.run(
        [
            "python3",
            "-m",
            "pytest",
            "-v",
            "--tb=short",
            f"--timeout={CHECK_TIME}",
            f"tests/{suite}",
        ],
        env={"TEST_DESKTOPS": f"hyprland_{dialect}", "TEST_SLOWNESS": max(2, SLOWNESS)},
        timeout=RUN_TIME,
    )
    print(output)
    assert status == 0
