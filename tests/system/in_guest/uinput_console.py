"""The text console, judged by what a program on it reads; and raw events."""

import contextlib
import fcntl
import struct
from pathlib import Path

import evdev
import psutil
import pytest

from deskbrid import NotSupported
from tests.rigs.daemon import Daemon
from tests.rigs.poll import PATIENCE, becomes, until
from tests.rigs.sandbox import stopped
from tests.system.in_guest.seat import ASCII, Person, Terminal, attached, type_text

SETTINGS = Path("/etc/default/keyboard")
KDGKBENT, KDSKBENT = 0x4B46, 0x4B47
PLAIN, ALT_GR = 0, 2
LETTER, DEAD_CIRCUMFLEX = 0xB00, 0x402
#: Enough of the German layout, by table and key.
GERMAN = {
    (PLAIN, 21): LETTER | ord("z"),
    (PLAIN, 44): LETTER | ord("y"),
    (PLAIN, 26): LETTER | ord("ü"),
    (PLAIN, 41): DEAD_CIRCUMFLEX,
    (ALT_GR, 16): ord("@"),
}


@pytest.fixture
def terminal():
    with Terminal() as made:
        yield made


@pytest.fixture
def start(sandbox):
    with contextlib.ExitStack() as daemons:
        yield lambda config=None, **variables: daemons.enter_context(
            Daemon(sandbox, config=config, env={"DESKBRID_DESKTOP": "console", **variables})
        )


@pytest.fixture
def german(terminal):
    def set_key(*entry):
        fcntl.ioctl(terminal.fd, KDSKBENT, struct.pack("BBH", *entry))

    for place, value in GERMAN.items():
        before = fcntl.ioctl(terminal.fd, KDGKBENT, struct.pack("BBH", *place, 0))
        terminal.callback(set_key, *struct.unpack("BBH", before))
        set_key(*place, value)
    terminal.callback(SETTINGS.write_text, SETTINGS.read_text())
    SETTINGS.write_text('# It\'s German.\nXKBMODEL="pc105"\nXKBLAYOUT="de"  # or "us"\n')


def test_text_keys_and_shortcuts(start, terminal):
    client = attached(start())
    type_text(client, (ASCII + "\t\n") * 20)
    client.input_keyboard("combo", keys=["ctrl", "c"])
    client.input_keyboard("key", key="Up")
    becomes(terminal.text, (ASCII + "\t\r") * 20 + "\x03\x1b[A")
    with pytest.raises(NotSupported):
        client.input_mouse("click", 1, 1)


def test_the_desktop_is_named(start):
    events = attached(start()).events("desktop.attached", initial=True, timeout=PATIENCE)
    assert next(events)["data"] == {"desktop": "console", "session_type": "tty"}


def test_the_layout_comes_from_the_machines_settings(start, terminal, german):
    client = attached(start())
    with pytest.raises(NotSupported, match=r'German.*"я".*setupcon'):
        type_text(client, "no\nя")
    type_text(client, "yz@ü^aê")
    becomes(terminal.text, "yz@ü^aê")


def test_the_environment_comes_before_the_settings(start, terminal):
    client = attached(start(XKB_DEFAULT_LAYOUT="us,ru"))
    with pytest.raises(NotSupported, match="XKB_DEFAULT_LAYOUT set to the active one"):
        type_text(client, "1a")
    type_text(client, "2")
    becomes(terminal.text, "2")


def test_an_unknown_layout_is_named(start):
    with pytest.raises(NotSupported, match=r"layout nowhere.*Check the XKB_DEFAULT"):
        type_text(attached(start(XKB_DEFAULT_LAYOUT="nowhere")), "a")


def test_caps_lock_that_was_on_before_the_daemon(start, terminal):
    with Person() as person:
        person.tap("KEY_CAPSLOCK")
        until(person.has_caps_lock)
        client = attached(start())
        for _ in range(20):
            type_text(client, "aB")
        person.tap("KEY_C")
        person.tap("KEY_CAPSLOCK")
        becomes(terminal.text, "aB" * 20 + "C")


class TestRawEvents:
    @pytest.fixture
    def daemon(self, start, terminal):
        return start({"raw_input_events": True})

    @pytest.fixture
    def heard(self, daemon):
        events = attached(daemon).events("input.key", "input.button", timeout=PATIENCE)
        return lambda count: [tuple(next(events)["data"].values()) for _ in range(count)]

    @pytest.fixture
    def person(self, daemon, heard):
        """Plugged in after the daemon has started."""
        with Person(evdev.ecodes.BTN_TRIGGER_HAPPY) as made:
            until(lambda: made.device.path in open_files(daemon))
            yield made

    def test_keys_and_buttons_but_no_repeats_or_joysticks(self, person, heard):
        for value in (1, 2, 2, 0):
            person.set("KEY_A", value)
        for button in ("BTN_TRIGGER_HAPPY", "BTN_LEFT", "BTN_SIDE"):
            person.tap(button)
        assert heard(6) == [(what, down) for what in (30, "left", "back") for down in (True, False)]

    def test_injected_keys_are_left_out(self, sandbox, daemon, terminal, person, heard):
        path = sandbox.runtime / "ydotool"
        sandbox.start("ydotoold", "-p", path)
        until(path.exists)
        sandbox.run("ydotool", "type", "y", env={"YDOTOOL_SOCKET": path})
        becomes(terminal.text, "y")
        type_text(daemon.client(), "d")
        person.tap("KEY_B")
        assert heard(2) == [(48, True), (48, False)]
        becomes(terminal.text, "ydb")

    def test_unplugging_releases_what_was_down(self, daemon, person, heard):
        path = person.device.path
        person.set("KEY_LEFTSHIFT", 1)
        assert heard(1) == [(42, True)]
        person.close()
        assert heard(1) == [(42, False)]
        until(lambda: not any(name.startswith(path) for name in open_files(daemon)))

    def test_a_release_lost_to_an_overflow_is_made_up_for(self, daemon, person, heard):
        person.set("KEY_LEFTSHIFT", 1)
        assert heard(1) == [(42, True)]
        with stopped(daemon.process):
            person.set("KEY_LEFTSHIFT", 0)
            for _ in range(200):
                person.tap("KEY_A")
        assert heard(1) == [(42, False)]

    def test_neither_rest_nor_motion_wakes_the_daemon(self, daemon, person, heard):
        person.tap("KEY_A")
        heard(2)
        before = wake_ups(daemon)
        for _ in range(2000):
            person.set("REL_X", 1)
        person.tap("KEY_B")
        heard(2)
        assert wake_ups(daemon) - before < 40


def open_files(daemon):
    names = []
    for link in Path(f"/proc/{daemon.process.pid}/fd").iterdir():
        with contextlib.suppress(OSError):
            names.append(str(link.readlink()))
    return names


def wake_ups(daemon):
    threads = psutil.Process(daemon.process.pid).threads()
    return sum(psutil.Process(thread.id).num_ctx_switches().voluntary for thread in threads)
