"""Real Hyprland. It aborts without a graphics card, so this rig works only under user_mode.py."""

import json
import socket
import tempfile
from pathlib import Path

import evdev

from tests.rigs.daemon import PATIENT_DESKBRID
from tests.rigs.poll import PATIENCE, until
from tests.rigs.wayland import WaylandDesktop

assert socket.gethostname() == "guest", "This rig would take over your own screen and keyboard"

_OPTIONS = {
    "general:gaps_in": 0,
    "general:gaps_out": 0,
    "general:border_size": 2,
    "animations:enabled": False,
    "decoration:rounding": 0,
    "decoration:blur:enabled": False,
    "decoration:shadow:enabled": False,
    "cursor:invisible": True,
    "cursor:no_warps": True,
    "misc:background_color": "rgb(000000)",
    "misc:disable_hyprland_logo": True,
    "misc:disable_splash_rendering": True,
    "misc:disable_watchdog_warning": True,
    "misc:disable_hyprland_guiutils_check": True,
    "misc:disable_xdg_env_checks": True,
    "misc:disable_scale_notification": True,
    "misc:disable_autoreload": True,
    "misc:enable_anr_dialog": False,
    "render:cm_enabled": False,
    # A slow frame between press and release would repeat the key.
    "input:repeat_rate": 0,
    "ecosystem:no_update_news": True,
    "ecosystem:no_donation_nag": True,
}
# The commonest app floats, since painting a tile takes the guest seconds. The others are tiled.
_STARTUP = {
    "lua": 'hl.monitor({{output="Virtual-1", mode="{size}", position="0x0", scale=1}})\n'
    'hl.monitor({{output="", mode="640x480", position="auto", scale=1}})\n'
    'hl.window_rule({{match={{class="org.example.Editor"}}, float=true}})\n'
    'hl.on("hyprland.start", function() hl.exec_cmd("{report}") end)\n',
    "conf": "monitor = Virtual-1, {size}, 0x0, 1\n"
    "monitor = , 640x480, auto, 1\n"
    "windowrule = match:class org.example.Editor, float on\n"
    "exec-once = {report}\n",
}
_GRAPHICS = {
    "LIBSEAT_BACKEND": "seatd",
    "LP_NUM_THREADS": 0,
    # Compiling shaders is most of a start, so the guest's Hyprlands share them.
    "MESA_SHADER_CACHE_DIR": Path.home() / "shaders",
}
_CALM_GTK = "[Settings]\ngtk-enable-animations=0\ngtk-cursor-blink=0\n"
_PERSON = "persons-keyboard"


class HyprlandDesktop(WaylandDesktop):
    name = "hyprland"
    # The guest has no tesseract.
    unsupported = frozenset({"monitor.set_primary", "screenshot.ocr"})
    has_input_devices = tells_all_apps_maximized = True
    daemon_command = PATIENT_DESKBRID
    # Its sandbox crashes under User-mode Linux. It is shown only our own page.
    chromium_flags = (*WaylandDesktop.chromium_flags, "--no-sandbox")

    def __init__(self, dialect):
        super().__init__()
        self._dialect, self._layout = dialect, None
        # With more than 25 bytes here, the paths of Hyprland's sockets are too long.
        self.runtime = Path(self.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        self.env["XDG_RUNTIME_DIR"] = str(self.runtime)
        (self.home / ".config/gtk-3.0").mkdir(parents=True)
        (self.home / ".config/gtk-3.0/settings.ini").write_text(_CALM_GTK)
        codes = evdev.ecodes
        events = {
            codes.EV_KEY: [*range(1, 128), codes.BTN_LEFT],
            codes.EV_REL: [codes.REL_X, codes.REL_Y],
        }
        self._device = self.enter_context(evdev.UInput(events, name=_PERSON))

    def launch(self, log):
        config, self._layout = self.folder / f"hyprland.{self._dialect}", ("us", "")
        startup = _STARTUP[self._dialect].format(
            size="{}x{}".format(*self.size), report=self.report
        )
        config.write_text(startup + "\n".join(map(self._setting, _OPTIONS, _OPTIONS.values())))
        return self.start(
            *("Hyprland", "--config", config),
            env=_GRAPHICS,
            stdout=log,
            stderr=log,
            cwd=self.folder,
        )

    def start_server(self):
        super().start_server()
        assert not any(self.query("configerrors"))

    def _setting(self, name, value):
        if self._dialect == "conf":
            return f"{name} = {value if isinstance(value, str) else json.dumps(value)}"
        text = json.dumps(value)
        for key in reversed(name.split(":")):
            text = f"{{{key}={text}}}"
        return f"hl.config({text})"

    def _request(self, text):
        """hyprctl gives up after 5 s, and the guest can take longer."""
        folder = self.runtime / "hypr" / self.env["HYPRLAND_INSTANCE_SIGNATURE"]
        with socket.socket(socket.AF_UNIX) as line, line.makefile("rb") as reply:
            line.settimeout(PATIENCE)
            line.connect(str(folder / ".socket.sock"))
            line.sendall(text.encode())
            return reply.read().decode()

    def tell(self, text):
        assert self._request(f"/{text}").strip() == "ok"

    def query(self, kind):
        return json.loads(self._request(f"j/{kind}"), strict=False)

    def dispatch(self, conf, lua):
        self.tell(f"dispatch {conf}" if self._dialect == "conf" else f"dispatch hl.dsp.{lua}")

    def configure(self, conf, lua):
        self.tell(f"keyword {conf}" if self._dialect == "conf" else f"eval {lua}")

    def set_option(self, name, value):
        self.configure(f"{name} {value}", self._setting(name, value))

    def _keyboard(self):
        keyboards = self.query("devices")["keyboards"]
        return next((each for each in keyboards if each["name"].startswith(_PERSON)), {})

    def set_layout(self, layouts, variants=""):
        if (layouts, variants) != self._layout:
            # A variant that the layout lacks is an error, which stays on the screen.
            for name, value in (("variant", ""), ("layout", layouts), ("variant", variants)):
                self.set_option(f"input:kb_{name}", value)
            self._layout = layouts, variants
        until(lambda: tuple(map(self._keyboard().get, ("layout", "variant"))) == self._layout)

    def keymap(self):
        return self._keyboard()["active_keymap"]

    def physical_key(self, evdev_code, pressed):
        self._device.write(evdev.ecodes.EV_KEY, evdev_code, pressed)
        self._device.syn()
        # Hyprland answers this no sooner than it reads the key.
        self.query("status")

    def physical_left_button(self, pressed):
        self.physical_key(evdev.ecodes.BTN_LEFT, pressed)

    def unplug_person(self):
        super().unplug_person()
        self._device.close()

    def focus(self, window):
        address = f"address:{window['native_id']}"
        self.dispatch(f"focuswindow {address}", f'focus({{window="{address}"}})')

    def active_workspace_name(self):
        return self.query("activeworkspace")["name"]

    def add_monitor(self):
        self.tell("output create headless")

    def nudge(self, window):
        address = f"address:{window['native_id']}"
        self.dispatch(
            f"movewindowpixel 30 0,{address}",
            f'window.move({{x=30,y=0,relative=true,window="{address}"}})',
        )

    def give_workspace_only_a_name(self, name):
        """Renaming would leave it its number, so its window moves to one that has none."""
        self.dispatch(
            f"movetoworkspace name:{name.replace(',', '')}",
            f"window.move({{workspace={json.dumps(f'name:{name}')}}})",
        )
