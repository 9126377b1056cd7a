"""Real wlroots compositors, and independent tools to judge and disturb them."""

import contextlib
import io
import json
import os
import re
import subprocess

from PIL import Image

from tests.rigs.poll import SLOWNESS, until
from tests.rigs.sandbox import CHECKOUT, SYSTEM_PYTHON, DesktopSandbox, end

HEADLESS = {"WLR_BACKENDS": "headless", "WLR_RENDERER": "pixman", "WLR_LIBINPUT_NO_DEVICES": "1"}
_SWAY_CONFIG = """\
font pango:DejaVu Sans 9
focus_follows_mouse no
mouse_warping none
output * bg #000000 solid_color
output HEADLESS-1 mode {size} position 0 0
exec {report}
"""
_SESSION_VARIABLES = ("WAYLAND_DISPLAY", "DISPLAY", "SWAYSOCK", "HYPRLAND_INSTANCE_SIGNATURE")


class Compositor(DesktopSandbox):
    """A rig supplies `launch`, which has the compositor run `report`."""

    def __init__(self):
        super().__init__()
        self._variables = self.folder / "variables"
        #: For the compositor to run once it is ready.
        self.report = self.folder / "report"
        self.report.write_text(
            f"#!/bin/sh\nenv > {self._variables}.new\nmv {self._variables}.new {self._variables}\n"
        )
        self.report.chmod(0o755)

    def start_server(self):
        self._variables.unlink(missing_ok=True)
        for name in _SESSION_VARIABLES:
            self.env.pop(name, None)
        with (self.folder / "compositor.log").open("w") as log:
            self.server = self.launch(log)
        until(lambda: self._variables.exists() or self.server.poll() is not None, 60 * SLOWNESS)
        assert self.server.poll() is None, (self.folder / "compositor.log").read_text()
        found = dict(line.partition("=")[::2] for line in self._variables.read_text().splitlines())
        self.env.update({name: found[name] for name in _SESSION_VARIABLES if name in found})

    def screen(self):
        return Image.open(io.BytesIO(self.run("grim", "-s", "1", "-t", "ppm", "-").stdout))

    def copying(self):
        return contextlib.nullcontext()


class WaylandDesktop(Compositor):
    chromium_flags = ("--ozone-platform=wayland",)
    has_input_devices, knows_pids, tells_all_apps_maximized = False, True, False
    second_workspace, keeps_monitors_on = 2, False
    has_fixed_modes = starts_at_origin = refuses_gaps = False
    terminal = "foot"
    person_command = (SYSTEM_PYTHON, "-m", "tests.rigs.wayland_person")

    def __init__(self, size="1280x800"):
        super().__init__()
        self.size = self.second_size = tuple(map(int, size.split("x")))

    def start_server(self):
        super().start_server()
        self.arrange_monitors()
        self._person = self.start(
            *self.person_command,
            **dict.fromkeys(("stdin", "stdout"), subprocess.PIPE),
            env={"TEST_SLOWNESS": SLOWNESS},
            stderr=None,
            cwd=CHECKOUT,
        )
        self.reset()
        until(lambda: self.screen().getpixel((5, 5)) == (0, 0, 0))

    def arrange_monitors(self):
        """For a compositor whose config cannot."""

    def start_headless(self, *command, log):
        # Sway refuses to be root. In a namespace of its own, root can go by another number.
        # Xwayland admits only a user who has a name, as 1 has everywhere.
        disguise = ["unshare", "--map-user=1", "--map-group=1"] if os.geteuid() == 0 else []
        return self.start(*disguise, *command, env=HEADLESS, stderr=log, cwd=self.folder)

    def person(self, *call):
        self._person.stdin.write(json.dumps(call).encode() + b"\n")
        self._person.stdin.flush()
        assert self._person.stdout.readline()

    def unplug_person(self):
        end(self._person)

    def reset(self):
        self.set_layout("us")
        # With no graphics card the pointer is painted into every picture, so put it out of the way.
        self.person("move", 1000, 1000)

    def set_layout(self, layouts, variants=""):
        self.person("layout", layouts, variants)

    def keymap(self):
        """The person's keyboard belongs to another program, which nothing else can alter."""
        return self._person.poll()

    def physical_key(self, evdev_code, pressed):
        self.person("key", evdev_code, pressed)

    def other_client_sets_key(self, name, pressed):
        self.person("key", {"Super_L": 125}[name], pressed)

    def monitor_as_seen(self, name):
        """Its x, y and scale; or None while it is off."""
        block = re.search(rf"^{name} .*?(?=^\S|\Z)", self.output("wlr-randr"), re.M | re.S)[0]
        found = re.search(r"Position: (\S+),(\S+).*Scale: (\S+)", block, re.S)
        return found and tuple(map(float, found.groups()))

    def copy(self, data, mime_type=None, selection="clipboard"):
        """Returns the process that owns the selection."""
        flags = _flags(mime_type or "text/plain;charset=utf-8", selection)
        with self.copying():
            owner = self.start("wl-copy", "--foreground", *flags, stdin=subprocess.PIPE)
            owner.stdin.write(data)
            owner.stdin.close()
        # The earlier owner may be stopped, and would never answer.
        read = ("timeout", 2 * SLOWNESS, "wl-paste", "-n", *flags)
        until(lambda: self.run(*read, check=False).stdout == data)
        return owner

    def paste(self, mime_type=None, selection="clipboard"):
        done = self.run("wl-paste", "-n", *_flags(mime_type, selection), check=False)
        return None if done.returncode else done.stdout

    def abandon_a_paste(self):
        reader = self.start("wl-paste", stdout=subprocess.PIPE)
        assert reader.stdout.read(1)
        return reader


def _flags(mime_type, selection):
    return [*(("-t", mime_type) if mime_type else ()), *(["-p"] if selection == "primary" else [])]


class SwayDesktop(WaylandDesktop):
    name = "sway"
    unsupported = frozenset({"windows.maximize", "monitor.set_primary"})
    more_config = ""

    @property
    def keeps_monitors_on(self):
        """Sway 1.7 cannot switch a headless monitor off, though swaymsg reports success."""
        return self.query("get_version")["minor"] < 8

    def launch(self, log):
        config = _SWAY_CONFIG.format(size="{}x{}".format(*self.size), report=self.report)
        (self.folder / "sway.conf").write_text(config + self.more_config)
        return self.start_headless("sway", "-c", self.folder / "sway.conf", log=log)

    def swaymsg(self, *words):
        return json.loads(self.output("swaymsg", "--raw", "--", *words) or "null")

    def query(self, kind):
        return json.loads(self.output("swaymsg", "--raw", "-t", kind))

    def keymap(self):
        layouts = [device.get("xkb_layout_names") for device in self.query("get_inputs")]
        return [names for names in layouts if names and names != ["Deskbrid"]]

    def focus(self, window):
        self.swaymsg(f"[con_id={window['native_id']}] focus")

    def active_workspace_name(self):
        return next(each["name"] for each in self.query("get_workspaces") if each["focused"])

    def monitor_as_seen(self, name):
        """Sway 1.7 tells wlr-randr that every headless monitor is off."""
        (seen,) = (output for output in self.query("get_outputs") if output["name"] == name)
        return (seen["rect"]["x"], seen["rect"]["y"], seen["scale"]) if seen["active"] else None

    def add_monitor(self):
        self.swaymsg("create_output")

    def nudge(self, window):
        self.swaymsg(f"[con_id={window['native_id']}] move right 30 px")

    def give_workspace_only_a_name(self, name):
        quotable = name.translate(dict.fromkeys(map(ord, '"\\$')))
        self.swaymsg(f'rename workspace to "{quotable}"')
