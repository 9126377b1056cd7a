"""Input through the kernel reaches whatever is on the screen, so its checks run in a guest."""

import pytest

from tests.rigs.guest import BUILD_TIME, Guest

RUN_TIME = 1200
LEAVE_INPUT_GROUP = "sed -i '/^input:/s/tester//' /etc/group"

pytestmark = [pytest.mark.slow, pytest.mark.timeout(BUILD_TIME + RUN_TIME)]


def check(checks, set_up="true", user="tester"):
    with Guest() as guest:
        guest.run(set_up, user="root", check=True)
        command = f"python3 -m pytest -q --tb=short --timeout=300 tests/system/in_guest/{checks}"
        output, status = guest.run(command, user=user, timeout=RUN_TIME, env={"TEST_SLOWNESS": 4})
    assert status == 0, output


def test_the_keyboard_on_sway():
    check("uinput_keyboard.py")


def test_the_pointer_on_sway():
    check("uinput_pointer.py", "echo on >/sys/class/drm/card0-Virtual-2/status")


def test_a_kiosk_with_no_keyboard_and_no_ipc():
    keyboards = "grep -l ID_INPUT_KEY=1 /run/udev/data/c13:* | sed 's,.*/c,/dev/char/,'"
    check("uinput_labwc.py", f"{keyboards} | xargs realpath | xargs rm")


def test_the_console_and_raw_events():
    # Loading a console keymap takes root.
    check("uinput_console.py", user="root")


def test_with_the_right_to_make_devices_but_not_to_read_them():
    # A program that may not be read hides its files in /proc, as one with privileges does.
    hide = "chmod 711 /usr/bin/sway"
    check("uinput_write_only.py", f"{LEAVE_INPUT_GROUP} && chown tester /dev/uinput && {hide}")


def test_where_only_ydotoold_has_access():
    privileged = "install -m 2755 -g input /usr/bin/ydotoold /usr/local/bin/"
    check("uinput_ydotool.py", f"{LEAVE_INPUT_GROUP} && {privileged}")
