"""Hyprland needs a graphics card, so the shared suites run on it inside the guest."""

import pytest

from tests.rigs.guest import BUILD_TIME, Guest

SUITES = [
    *(f"contract/test_{x}.py" for x in ("windows", "keyboard", "pointer", "clipboard", "capture")),
    "system/test_wayland.py",
    "system/in_guest/hyprland.py",
]
# The guest has no Qt, and its Chromium does not get as far as showing the page.
CHOICE = "not qt and not chromium"
SLOWNESS, CHECK_TIME, RUN_TIME = 6, 900, 3600


@pytest.mark.slow
@pytest.mark.timeout(BUILD_TIME + RUN_TIME)
@pytest.mark.parametrize("suite", SUITES)
@pytest.mark.parametrize("dialect", ["lua", "conf"])
def test_on_real_hyprland(dialect, suite):
    options = ["-q", "--tb=short", f"--timeout={CHECK_TIME}", "-k", CHOICE]
    with Guest() as guest:
        output, status = guest.run(
            ["python3", "-m", "pytest", *options, f"tests/{suite}"],
            env={"TEST_DESKTOPS": f"hyprland_{dialect}", "TEST_SLOWNESS": SLOWNESS},
            timeout=RUN_TIME,
        )
    assert status == 0, output
