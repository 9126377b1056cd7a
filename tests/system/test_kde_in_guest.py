"""KWin 6 gives screenshots only with a graphics device, so those checks run inside the guest."""

import pytest

from tests.rigs.guest import BUILD_TIME
from tests.rigs.kde_guest import KdeGuest

CHECKS = [
    "contract/test_capture.py::test_the_whole_desktop_pixel_for_pixel_as_it_changes",
    "contract/test_capture.py::test_a_window_shows_its_own_pixels_or_is_flagged",
    "contract/test_capture.py::test_color_pick",
    "contract/test_windows.py::test_the_table_in_the_manual_is_current",
    "system/test_wayland.py::test_find_a_square_on_an_odd_monitor_and_click_it[kwin_6_guest-1.25-normal-1280]",
]
SLOWNESS, RUN_TIME = 6, 2400


@pytest.mark.slow
@pytest.mark.timeout(BUILD_TIME + RUN_TIME)
def test_capture_on_kwin_6():
    options = ["-v", "--tb=short", f"--timeout={RUN_TIME}"]
    with KdeGuest() as guest:
        output, status = guest.run(
            ["python3", "-m", "pytest", *options, *(f"tests/{check}" for check in CHECKS)],
            env={"TEST_DESKTOPS": "kwin_6_guest", "TEST_SLOWNESS": SLOWNESS},
            timeout=RUN_TIME,
        )
    print(output)
    assert status == 0
