"""A real X server and window manager, and independent tools to judge and disturb them."""

import io
import os
import random
import subprocess

from PIL import Image

from tests.rigs.poll import until
from tests.rigs.sandbox import SYSTEM_PYTHON, DesktopSandbox

_I3_CONFIG = """\
# i3 config file (v4)
font pango:DejaVu Sans 9
focus_follows_mouse no
mouse_warping none
"""
_DUMMY_CONFIG = """\
Section "Device"
    Identifier "dummy"
    Driver "dummy"
    VideoRam 64000
EndSection
Section "ServerFlags"
    Option "AutoAddDevices" "false"
    Option "AutoAddGPU" "false"
    Option "AutoBindGPU" "false"
EndSection
"""
# XTEST can also speak for one of the server's real devices, which is as physical as Xvfb gets.
_PHYSICAL_INPUT = """
import ctypes, sys
x, xi, test = (ctypes.CDLL(f"lib{name}.so.6") for name in ("X11", "Xi", "Xtst"))
x.XOpenDisplay.restype = xi.XOpenDevice.restype = ctypes.c_void_p
display = ctypes.c_void_p(x.XOpenDisplay(None))
kind, code, pressed = sys.argv[1], *map(int, sys.argv[2:])
device = ctypes.c_void_p(xi.XOpenDevice(display, 7 if kind == "Key" else 6))
getattr(test, f"XTestFakeDevice{kind}Event")(display, device, code, pressed, None, 0, 0)
x.XSync(display, 0)
"""
_GRAB = "import sys; from PIL import ImageGrab; ImageGrab.grab().save(sys.stdout.buffer, 'BMP')"


class X11Desktop(DesktopSandbox):
    """Its public methods are what the contract suite asks of any desktop."""

    chromium_flags = ()
    has_input_devices = knows_pids = True
    tells_all_apps_maximized = False

    def __init__(self, manager="openbox", size="1280x800", depth=24, server="Xvfb", flags=()):
        super().__init__()
        self.manager_name, self.size = manager, tuple(map(int, size.split("x")))
        #: Actions that must answer not_supported here.
        self.unsupported = {"windows.maximize"} if manager == "i3" else set()
        self.second_workspace = 2 if manager == "i3" else 1
        self.env["DISPLAY"] = unused_display()
        self.env["XAUTHORITY"] = str(self.folder / "Xauthority")
        self.run("xauth", "add", self.env["DISPLAY"], ".", os.urandom(16).hex())
        self._server_command = ["Xvfb", "-screen", "0", f"{size}x{depth}", *flags]
        if server == "Xorg":
            (self.folder / "xorg.conf").write_text(_DUMMY_CONFIG)
            self._server_command = [
                *(
                    "/usr/lib/xorg/Xorg",
                    "-config",
                    self.folder / "xorg.conf",
                    "-configdir",
                    self.home,
                ),
                *(
                    "-logfile",
                    self.folder / "xorg.log",
                    "-novtswitch",
                    "-sharevts",
                    "-seat",
                    "test",
                ),
            ]

    def start_server(self):
        self.server = self.start(
            *self._server_command,
            *(self.env["DISPLAY"], "-auth", self.env["XAUTHORITY"], "-displayfd", "1"),
            # Without -noreset the keymap resets whenever the last client leaves.
            *("-noreset", "-nolisten", "tcp"),
            stdout=subprocess.PIPE,
        )
        assert self.server.stdout.readline(), "The X server did not start"
        # A slow test machine must not turn one press into several.
        self.run("xset", "r", "off")
        if self.manager_name:
            self.start_manager(self.manager_name)

    def start_manager(self, name):
        ready = self.folder / "manager-is-ready"
        ready.unlink(missing_ok=True)
        if name == "i3":
            (self.folder / "i3.conf").write_text(
                f"{_I3_CONFIG}exec --no-startup-id touch {ready}\n"
            )
            self.manager = self.start("i3", "-c", self.folder / "i3.conf")
        else:
            self.manager = self.start(name, "--sm-disable", "--startup", f"touch {ready}")
        until(ready.exists)

    def reset(self):
        self.set_layout("us")

    def set_layout(self, layouts, variants=""):
        self.run("setxkbmap", "-layout", layouts, "-variant", variants, "-option", "")

    def keymap(self):
        return self.output("xkbcomp", self.env["DISPLAY"], "-")

    def other_client_sets_key(self, name, pressed):
        self.run("xdotool", "keydown" if pressed else "keyup", name)

    def physical_key(self, evdev_code, pressed):
        self.run(SYSTEM_PYTHON, "-c", _PHYSICAL_INPUT, "Key", evdev_code + 8, int(pressed))

    def physical_left_button(self, pressed):
        self.run(SYSTEM_PYTHON, "-c", _PHYSICAL_INPUT, "Button", 1, int(pressed))

    def focus(self, window):
        self.run("wmctrl", "-ia", window["native_id"])

    def active_workspace_name(self):
        line = next(line for line in self.output("wmctrl", "-d").splitlines() if " * " in line)
        return line.rpartition("  ")[2].strip()

    def screen(self):
        return Image.open(io.BytesIO(self.run(SYSTEM_PYTHON, "-c", _GRAB).stdout))

    def copy(self, data, mime_type=None, selection="clipboard"):
        """Returns the process that owns the selection."""
        kind = ("-t", mime_type) if mime_type else ()
        owner = self.start(
            *("xclip", "-quiet", "-selection", selection, *kind),
            stdin=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        owner.stdin.write(data)
        owner.stdin.close()
        assert b"Waiting" in owner.stderr.readline()
        # xclip says so before its claim has left it, and then sleeps.
        until(lambda: _is_asleep(owner.pid))
        # A busy server takes its clients in turn, and this one needs several turns.
        self.run("xprop", "-root", "WM_NAME")
        return owner

    def paste(self, mime_type=None, selection="clipboard"):
        """None if there is nothing of that type."""
        kind = ("-t", mime_type) if mime_type else ()
        done = self.run("xclip", "-o", "-selection", selection, *kind, check=False)
        return None if done.returncode else done.stdout

    def abandon_a_paste(self):
        """Ask for the clipboard's text, and never collect it."""
        reader = self.start(SYSTEM_PYTHON, "-c", _ABANDONED_READ, stdout=subprocess.PIPE)
        assert reader.stdout.readline()
        return reader


_ABANDONED_READ = """
import signal, Xlib.display
display = Xlib.display.Display()
window = display.screen().root.create_window(0, 0, 1, 1, 0, 0)
window.convert_selection(*map(display.intern_atom, ("CLIPBOARD", "UTF8_STRING", "PLACE")), 0)
print(display.next_event(), flush=True)
signal.pause()
"""


def _is_asleep(pid):
    with open(f"/proc/{pid}/stat") as stat:
        return stat.read().rpartition(")")[2].split()[0] == "S"


def unused_display():
    while True:
        number = random.SystemRandom().randrange(1000, 50000)
        if not os.path.lexists(f"/tmp/.X11-unix/X{number}"):
            return f":{number}"
