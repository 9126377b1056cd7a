"""The guest's own seat: compositors on its graphics card, its console, and a person's devices."""

import contextlib
import json
import os
import socket
import struct
import termios
import tty
from pathlib import Path

import evdev

from tests.rigs.apps import Apps
from tests.rigs.daemon import Daemon
from tests.rigs.poll import PATIENCE
from tests.rigs.wayland import Compositor

assert socket.gethostname() == "guest", "These checks would type into your own session"

ASCII = "".join(map(chr, range(32, 127)))
OWN_KEYBOARD = "1:1:Deskbrid_virtual_keyboard"
_IPC_HEADER, _RUN_COMMAND, _GET_INPUTS = struct.Struct("=6sII"), 0, 100
_SWAY_CONFIG = """\
xwayland disable
default_border none
focus_follows_mouse no
mouse_warping none
# A slow frame between press and release would repeat the key.
input type:keyboard repeat_rate 0
exec {report}
"""
_LABWC_CONFIG = "<labwc_config><keyboard><repeatRate>0</repeatRate></keyboard></labwc_config>"


class SeatCompositor(Compositor):
    unsupported = frozenset()

    def __init__(self, **variables):
        super().__init__()
        self._settings = {
            "WLR_BACKENDS": "drm,libinput",
            "WLR_RENDERER": "pixman",
            "LIBSEAT_BACKEND": "seatd",
            **variables,
        }

    def launch(self, log):
        return self.start(*self.command(), env=self._settings, stderr=log)

    def daemon(self, **config):
        return Daemon(self, config=config, env={"DESKBRID_INPUT": "uinput"})

    @contextlib.contextmanager
    def driven(self, **config):
        """A client of a new daemon."""
        with self.daemon(**config) as daemon:
            yield attached(daemon)

    @contextlib.contextmanager
    def app(self, **options):
        """It is opened by a daemon that makes no devices, and lasts while others come and go."""
        with Daemon(self) as daemon, Apps(self, attached(daemon)) as apps:
            yield apps.gtk(**options)


class Sway(SeatCompositor):
    def command(self):
        (self.folder / "sway.conf").write_text(_SWAY_CONFIG.format(report=self.report))
        return "sway", "-c", self.folder / "sway.conf"

    def _request(self, kind, text=""):
        """swaymsg gives up after 3 s, and compiling keymaps can take the guest longer."""
        with socket.socket(socket.AF_UNIX) as line, line.makefile("rb") as replies:
            line.settimeout(PATIENCE)
            line.connect(self.env["SWAYSOCK"])
            line.sendall(_IPC_HEADER.pack(b"i3-ipc", len(text), kind) + text.encode())
            return json.loads(replies.read(_IPC_HEADER.unpack(replies.read(_IPC_HEADER.size))[1]))

    def tell(self, command):
        results = self._request(_RUN_COMMAND, command)
        assert all(result["success"] for result in results), results

    def inputs(self):
        return self._request(_GET_INPUTS)

    def set_layout(self, layouts, device="type:keyboard"):
        self.tell(f'input {device} xkb_layout "{layouts}"')

    def active_layouts(self):
        return {device.get("xkb_active_layout_index") for device in self.inputs()} - {None}

    def reads(self, name):
        return any(device["name"] == name for device in self.inputs())


class Labwc(SeatCompositor):
    def command(self):
        (self.folder / "rc.xml").write_text(_LABWC_CONFIG)
        return "labwc", "-C", self.folder, "-s", self.report


class Person(evdev.UInput):
    """A keyboard with a mouse, which is plugged in when it is made."""

    NAME = "A person's keyboard"

    def __init__(self, *more_buttons):
        codes = evdev.ecodes
        events = {
            codes.EV_KEY: [*range(1, 128), codes.BTN_LEFT, codes.BTN_SIDE, *more_buttons],
            codes.EV_REL: [codes.REL_X, codes.REL_Y],
            codes.EV_LED: [codes.LED_NUML, codes.LED_CAPSL],
        }
        super().__init__(events, name=self.NAME)

    def set(self, name, value):
        code = evdev.ecodes.ecodes[name]
        self.write(evdev.ecodes.EV_REL if "REL_" in name else evdev.ecodes.EV_KEY, code, value)
        self.syn()

    def tap(self, *names):
        for name in names:
            self.set(name, 1)
        for name in reversed(names):
            self.set(name, 0)

    def has_caps_lock(self):
        return evdev.ecodes.LED_CAPSL in self.device.leds()


class Terminal(contextlib.ExitStack):
    """What a program on the first virtual terminal reads."""

    def __init__(self):
        super().__init__()
        self.fd = os.open("/dev/tty1", os.O_RDWR | os.O_NOCTTY | os.O_NONBLOCK)
        self.callback(os.close, self.fd)
        self.callback(termios.tcsetattr, self.fd, termios.TCSAFLUSH, termios.tcgetattr(self.fd))
        tty.setraw(self.fd)
        self._read = b""

    def text(self):
        with contextlib.suppress(BlockingIOError):
            self._read += os.read(self.fd, 1 << 16)
        return self._read.decode(errors="replace")


def attached(daemon):
    client = daemon.client()
    # Loading evdev takes the guest longer than a request waits for a desktop by default.
    assert client.call("system.capabilities", timeout_ms=PATIENCE * 1000)
    return client


def type_text(client, text, **options):
    reply = client.input_keyboard("type", text=text, **options)
    assert reply == {"typed": len(text)}


def keys_down(name):
    """What the kernel holds down for the device of that name."""
    for path in evdev.list_devices():
        with contextlib.closing(evdev.InputDevice(path)) as device:
            if device.name == name:
                return device.active_keys()
    return None


def front_terminal():
    return Path("/sys/class/tty/tty0/active").read_text().strip()
