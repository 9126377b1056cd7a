"""Real KWin, with its permission checks on."""

import contextlib
import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from jeepney import DBusAddress, DBusErrorResponse, new_signal
from PIL import Image

from tests.rigs.buses import PROPERTIES, PrivateBus
from tests.rigs.container import debian_root
from tests.rigs.daemon import PATIENT_DESKBRID
from tests.rigs.poll import PATIENCE, SLOWNESS, until
from tests.rigs.sandbox import DESKBRID, SYSTEM_PYTHON, stopped
from tests.rigs.wayland import WaylandDesktop
from tests.rigs.x11 import X11Desktop

KWIN = "org.kde.KWin"
_PERSONS_GRANT = """\
[Desktop Entry]
Type=Application
Name=Person
Exec={}
X-KDE-DBUS-Restricted-Interfaces=org.kde.KWin.ScreenShot2
X-KDE-Wayland-Interfaces=org_kde_kwin_fake_input
"""
_CONFIG = {
    "kwinrc": """\
[Desktops]
Number=2
[Effect-windowview]
BorderActivateAll=9
[Effect-overview]
BorderActivate=9
[Plugins]
blurEnabled=false
contrastEnabled=false
shakecursorEnabled=false
screenedgeEnabled=false
""",
    "breezerc": "[Common]\nShadowSize=ShadowNone\n[Windeco]\nButtonSize=ButtonSmall\n",
    "kglobalshortcutsrc": "[kwin]\nWindow Minimize=none,Meta+PgDown,Minimize Window\n",
    "kdeglobals": "[KDE]\nAnimationDurationFactor=0\n",
    # A slow test machine must not turn one press into several.
    "kcminputrc": "[Keyboard]\nRepeatDelay=600000\n",
    "kscreenlockerrc": "[Daemon]\nAutolock=false\n",
    # Plasma ships such a menu. With none, KWin sees no desktop entry and so no grant.
    "menus/applications.menu": (
        "<Menu><Name>Applications</Name><DefaultAppDirs/><Include><All/></Include></Menu>"
    ),
}
_KWIN_6_PACKAGES = (
    "kwin-wayland,kwin-common,kwin-style-breeze,xwayland,libgl1-mesa-dri,libkscreen-bin,"
    "qt6-wayland,kde-spectacle,fonts-dejavu-core"
)
_HOLD_ROOT = """
for folder in tmp dev proc; do mount --rbind /$folder "$0/$folder" || exit; done
exec /usr/sbin/chroot "$0" sh -c 'echo; exec cat'
"""


def kwin_6_root():
    return debian_root("kwin", _KWIN_6_PACKAGES, "--variant=apt")


def _prepare(desktop):
    for name, text in _CONFIG.items():
        (path := desktop.home / ".config" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    return PrivateBus(desktop)


class KdeDesktop(WaylandDesktop):
    """KWin 5.27. Its monitors are there from the start, and all but the first are off."""

    name, unsupported = "kde", frozenset()
    can_lend_keys, outline = False, 1
    has_fixed_modes = starts_at_origin = True
    # foot divides by the physical size of a monitor, and these have none.
    terminal = "konsole"
    kwin = "/usr/bin/kwin_wayland"
    #: What to put before a program of KWin's own release, and before one that needs a grant.
    in_its_root = in_its_sight = ()

    def __init__(
        self,
        size="1280x800",
        *,
        is_set_up=True,
        launcher="kwin_wayland",
        data_folder=".local/share",
    ):
        super().__init__(size)
        self._launcher = launcher
        self.env.update(XDG_CURRENT_DESKTOP="KDE", XDG_SESSION_TYPE="wayland")
        self.bus = _prepare(self)
        # Debian's has a file capability, which a container may forbid. A copy has none.
        (programs := self.folder / "bin").mkdir()
        shutil.copy(self.kwin, programs)
        person = shutil.copy(SYSTEM_PYTHON, programs / "person")
        self.person_command = (*self.in_its_sight, person, "-m", "tests.rigs.kde_person")
        self.daemon_command = [*self.in_its_sight, *DESKBRID]
        self.env["XDG_DATA_HOME"] = str(self.home / data_folder)
        (entries := self.home / data_folder / "applications").mkdir(parents=True)
        (entries / "person.desktop").write_text(_PERSONS_GRANT.format(person))
        if is_set_up:
            self.run(*DESKBRID, "setup")

    def launch(self, log, *backend, **variables):
        return self.start(
            *(*self.in_its_root, self._launcher, "--xwayland", *(backend or ["--virtual"])),
            *("--output-count", 2, "--width", self.size[0], "--height", self.size[1], self.report),
            env={"PATH": f"{self.folder}/bin:/usr/bin", "QT_FORCE_STDERR_LOGGING": 1, **variables},
            stderr=log,
        )

    def kscreen(self, *words):
        return self.output(
            *self.in_its_root,
            *("kscreen-doctor", *words),
            env={"QT_QPA_PLATFORM": "wayland", "KSCREEN_BACKEND_INPROCESS": 1},
        )

    def outputs(self):
        listed = json.JSONDecoder().raw_decode(self.kscreen("--json"))[0]["outputs"]
        return sorted(listed, key=lambda output: output["name"])

    def arrange_monitors(self):
        self._layout, self._second = ("us", ""), self.outputs()[1]["name"]
        self.kscreen(f"output.{self._second}.disable")
        # With no wallpaper KWin leaves trails on a second monitor.
        self.start("swaybg", "-c", "#000000")

    def add_monitor(self):
        second = f"output.{self._second}"
        self.kscreen(f"{second}.enable", f"{second}.position.{self.size[0]},0")

    def monitor_as_seen(self, name):
        (seen,) = (output for output in self.outputs() if output["name"] == name)
        return (seen["pos"]["x"], seen["pos"]["y"], seen["scale"]) if seen["enabled"] else None

    def person(self, method, *arguments):
        if method == "move":
            arguments = [
                size * part // 1000 for size, part in zip(self.size, arguments, strict=True)
            ]
        super().person(method, *arguments)

    def copy(self, data, mime_type=None, selection="clipboard"):
        # KWin says nothing of an empty primary selection, which wl-copy takes for having none.
        if selection == "primary":
            self.person("select")
        return super().copy(data, mime_type, selection)

    def paste(self, mime_type=None, selection="clipboard"):
        # For the same reason wl-paste waits for ever on an empty selection.
        try:
            self.run(
                "wl-paste",
                "-l",
                *["-p"] * (selection == "primary"),
                check=False,
                timeout=3 * SLOWNESS,
            )
        except subprocess.TimeoutExpired:
            return None
        return super().paste(mime_type, selection)

    def screen(self):
        self.person("look", str(path := self.folder / "screen.bmp"), 0, 0, *self.size)
        with Image.open(path) as picture:
            return picture.copy()

    def set_layout(self, layouts, variants=""):
        if self._layout != (layouts, variants):
            self._layout = layouts, variants
            settings = f"[Layout]\nUse=true\nLayoutList={layouts}\nVariantList={variants}\n"
            (self.home / ".config/kxkbrc").write_text(settings)
            keyboard = DBusAddress("/Layouts", interface="org.kde.keyboard")
            self.bus.connection.send(new_signal(keyboard, "reloadConfig"))
            self.bus.call(KWIN, "/KWin", KWIN, "currentDesktop")

    def keymap(self):
        return [path.read_bytes() for path in self.home.glob(".config/kxkbrc")]

    def script(self, text):
        """Run this in KWin, and return once it has."""
        end = f"callDBus('{KWIN}', '/Scripting', 'org.kde.kwin.Scripting', 'unloadScript', 'rig')"
        (path := self.folder / "rig.js").write_text(f"{text}; {end}")
        self.scripting("loadScript", str(path), "rig")
        self.scripting("start")
        until(lambda: self.scripting("isScriptLoaded", "rig") == (False,))

    def pid_of(self, name):
        with contextlib.suppress(DBusErrorResponse):
            return self.bus.ask("GetConnectionUnixProcessID", "s", name)

    def scripting(self, method, *words):
        scripting = KWIN, "/Scripting", "org.kde.kwin.Scripting"
        return self.bus.call(*scripting, method, "s" * len(words) or None, *words)

    def _with_window(self, window, text):
        self.script(
            "const all = workspace.windowList ? workspace.windowList() : workspace.clientList();"
            f"const w = all.find(w => String(w.internalId) == '{window['native_id']}'); {text}"
        )

    def focus(self, window):
        self._with_window(
            window, "workspace[workspace.windowList ? 'activeWindow' : 'activeClient'] = w"
        )

    def nudge(self, window):
        self._with_window(
            window, "w.frameGeometry = {x: w.x + 30, y: w.y, width: w.width, height: w.height}"
        )

    def _desktops(self, method, *arguments, interface=f"{KWIN}.VirtualDesktopManager"):
        return self.bus.call(KWIN, "/VirtualDesktopManager", interface, method, "ss", *arguments)

    def _active_desktop(self):
        current, listed = (
            self._desktops("Get", f"{KWIN}.VirtualDesktopManager", name, interface=PROPERTIES)[0][1]
            for name in ("current", "desktops")
        )
        return next(each[1:] for each in listed if each[1] == current)

    def active_workspace_name(self):
        return self._active_desktop()[1]

    def give_workspace_only_a_name(self, name):
        self._desktops("setDesktopName", self._active_desktop()[0], name)


class Kde6Desktop(KdeDesktop):
    """With no graphics device KWin 6 gives no screenshots, so it draws into an Xvfb."""

    rig = "kwin_6"
    unsupported = frozenset({"screenshot", "screenshot.ocr", "screenshot.diff", "color.pick"})
    waits_for_held_modifiers, outline = True, 0

    def __init__(self, size="1280x800", **options):
        super().__init__(size, **options)
        self._host = self.enter_context(X11Desktop(None, size))

    def launch(self, log):
        display, cookie = (self._host.env[name] for name in ("DISPLAY", "XAUTHORITY"))
        return super().launch(log, "--x11-display", display, XAUTHORITY=cookie)

    def arrange_monitors(self):
        super().arrange_monitors()
        tree = self._host.output("xwininfo", "-root", "-tree")
        self._host.run("xdotool", "windowraise", min(re.findall(r"(0x\w+) \"KDE", tree)))

    def screen(self):
        return self._host.screen()


class Kde6RootDesktop(Kde6Desktop):
    """From a Debian 13 root, with the apps and tools of the machine around it."""

    def __init__(self, size="1280x800", **options):
        root = kwin_6_root()
        self.kwin = root / "usr/bin/kwin_wayland"
        # KWin can see the executable only of a process in its own user namespace. Root needs none.
        own = ["--map-current-user", "--keep-caps"] if os.geteuid() else []
        holder = subprocess.Popen(
            ["unshare", *own, "--mount", "sh", "-c", _HOLD_ROOT, root],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )
        assert holder.stdout.readline()
        enter = ("nsenter", "-t", holder.pid)
        self.in_its_sight = (*enter, "--user", "--preserve-credentials") if own else ()
        self.in_its_root = (*(self.in_its_sight or enter), "--mount", "--root", "--wd")
        super().__init__(size, **options)
        self.callback(holder.communicate)


#: For the KWin that this machine has.
OwnKdeDesktop = Kde6Desktop if any(Path("/usr/lib").glob("*/libkwin.so.6")) else KdeDesktop


class Kde6GuestDesktop(KdeDesktop):
    """KWin 6 where it is installed: see kde_guest.py."""

    waits_for_held_modifiers, outline = True, 0

    def __init__(self):
        super().__init__()
        self.daemon_command = PATIENT_DESKBRID


class KwinX11Desktop(X11Desktop):
    def __init__(self):
        super().__init__("kwin_x11")
        self.bus = _prepare(self)

    def start_manager(self, name):
        self.manager = self.bus.serve(KWIN, name, env={"KWIN_COMPOSE": "N"})
        self.bus.call(KWIN, "/KWin", KWIN, "currentDesktop")

    def paste(self, mime_type=None, selection="clipboard"):
        # KWin stamps each new window, and xclip takes that for the end of a long transfer.
        with stopped(self.manager):
            return super().paste(mime_type, selection)


class PlasmaDesktop(KdeDesktop):
    """With plasmashell: its wallpaper, panel, launcher, notifications and Klipper."""

    def __enter__(self):
        super().__enter__()
        self.env.update(QT_QPA_PLATFORM="wayland", QT_QUICK_BACKEND="software")
        (manager,) = Path("/usr/lib").glob("*/libexec/kactivitymanagerd")
        self.bus.serve("org.kde.ActivityManager", manager)
        self.shell = self.bus.serve("org.kde.plasmashell", "plasmashell", "--no-respawn")
        for name in ("org.kde.klipper", "org.freedesktop.Notifications"):
            until(lambda name=name: self.pid_of(name), 4 * PATIENCE)
        return self

    def klipper(self, method, *words):
        klipper = "org.kde.klipper", "/klipper", "org.kde.klipper.klipper"
        return self.bus.call(*klipper, method, "s" * len(words) or None, *words)
