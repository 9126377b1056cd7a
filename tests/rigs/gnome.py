"""Real GNOME Shell. It gets our extension from `deskbrid setup`, beside one of the test's own."""

import contextlib
import json
import os
import re
import shlex
from importlib import resources
from pathlib import Path

from jeepney import DBusErrorResponse
from PIL import Image

from tests.rigs.buses import Mock, PrivateBus
from tests.rigs.container import debian_root
from tests.rigs.poll import SLOWNESS, becomes, until
from tests.rigs.sandbox import DESKBRID
from tests.rigs.wayland import WaylandDesktop

SHELL, PERSON = "org.gnome.Shell", "person@tests"
_SETTINGS = f"""\
[org/gnome/shell]
enabled-extensions=['{PERSON}']
welcome-dialog-last-shown-version='9999'
[org/gnome/desktop/interface]
enable-animations=false
enable-hot-corners=false
[org/gnome/desktop/background]
picture-options='none'
primary-color='#000000'
[org/gnome/desktop/notifications]
show-banners=false
[org/gnome/desktop/peripherals/keyboard]
repeat=false
[org/gnome/desktop/input-sources]
sources=[('xkb', 'us')]
[org/gnome/desktop/wm/keybindings]
begin-move=@as []
switch-to-workspace-right=@as []
[org/gnome/mutter]
dynamic-workspaces=false
check-alive-timeout=uint32 0
experimental-features=['scale-monitor-framebuffer']
"""
_GNOME_48_PACKAGES = (
    "gnome-shell,xwayland,fonts-dejavu-core,libgl1-mesa-dri,libglib2.0-bin,ibus,ibus-hangul,"
    "xdg-desktop-portal,xdg-desktop-portal-gnome"
)
_ENTER_ROOT = """
for folder in tmp dev proc sys; do mount --rbind /$folder "$0/$folder" || exit; done
mount -t tmpfs tmpfs "$0/run" && mkdir -p "$0/run/systemd/seats" || exit
exec /usr/sbin/chroot "$0" setpriv --ambient-caps=-all --inh-caps=-all "$@"
"""
_DISPLAY_CONFIG = "org.gnome.Mutter.DisplayConfig"


class GnomeDesktop(WaylandDesktop):
    """The machine's own, black and with no top bar. Its second monitor is off until asked for."""

    name, unsupported = "gnome", frozenset()
    second_workspace, keeps_copies = 1, True
    has_fixed_modes = starts_at_origin = refuses_gaps = True
    #: What to put before a program of the Shell's own release.
    in_its_root = ()

    def __init__(self, size="1280x800", *, is_set_up=True):
        super().__init__(size)
        self.second_size, self._log = (1920, 1200), self.folder / "compositor.log"
        self._log.touch()
        (programs := self.folder / "bin").mkdir()
        self.env.update(
            PATH=f"{programs}:/usr/bin:/bin",
            XDG_CURRENT_DESKTOP="GNOME",
            XDG_SESSION_TYPE="wayland",
            GSETTINGS_BACKEND="keyfile",
            XDG_SESSION_ID="c1",
        )
        launcher = shlex.join(map(str, (*self.in_its_root, "/usr/bin/gnome-shell")))
        self._write(programs / "gnome-shell", f'#!/bin/sh\nexec {launcher} "$@"\n').chmod(0o755)
        self.version = int(re.search(r"\d+", self.output("gnome-shell", "--version"))[0])
        self._changed = {}
        self._write(self.home / ".config/glib-2.0/settings/keyfile", _SETTINGS)
        self._install_person()
        self.bus, system = PrivateBus(self), PrivateBus(self, "system")
        # The Shell has a lock screen only where GDM and logind run.
        logind = Mock(system, "org.freedesktop.login1", "/org/freedesktop/login1", "logind")
        logind.do("AddSession", "ssusb", "c1", "seat0", os.getuid(), "tester", True)
        gdm = "org.gnome.DisplayManager", "/org/gnome/DisplayManager/Manager"
        manager = Mock(system, *gdm, f"{gdm[0]}.Manager")
        manager.add_properties(gdm[1], f"{gdm[0]}.Manager", Version=("s", "43.0"))
        if is_set_up:
            self.run(*DESKBRID, "setup")

    def _write(self, path, text):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def _install_person(self):
        folder = self.home / ".local/share/gnome-shell/extensions" / PERSON
        head = "head-legacy.js" if self.version < 45 else "head-module.js"
        imports = (resources.files("deskbrid.backends.gnome") / "extension" / head).read_text()
        body = Path(__file__).with_name("gnome_person.js").read_text()
        self._write(folder / "extension.js", imports.replace("Service", "Person") + body)
        metadata = {
            **dict.fromkeys(("uuid", "name", "description"), PERSON),
            "shell-version": [str(self.version)],
            "session-modes": ["user", "unlock-dialog"],
        }
        self._write(folder / "metadata.json", json.dumps(metadata))

    def _safe_ibus_start(self):
        """With no systemd to start IBus, 43 forks and runs JavaScript, which often deadlocks.

        That script only lowers a limit. These variables have the Shell do without it.
        """
        if self.version != 43:
            return {}
        name = "/org/gnome/shell/misc/ibusManager.js"
        script = self.output("gresource", "extract", "/usr/lib/gnome-shell/libgnome-shell.so", name)
        script, count = re.subn(
            r"\(\) => {\s*try {\s*\S+rlimit_nofile[^}]*}[^}]*}\s*}", "null", script
        )
        assert count == 1
        return {"G_RESOURCE_OVERLAYS": f"{name}={self._write(self.folder / 'ibus.js', script)}"}

    def start_server(self):
        for name in ("WAYLAND_DISPLAY", "DISPLAY", "XAUTHORITY"):
            self.env.pop(name, None)
        # Mutter dies unless all may write there, and a compositor that makes it applies its umask.
        (sockets := Path("/tmp/.X11-unix")).mkdir(exist_ok=True)
        if sockets.stat().st_uid == os.getuid():
            sockets.chmod(0o1777)
        monitors = ["--virtual-monitor={}x{}".format(*s) for s in (self.size, self.second_size)]
        self.start_shell("--headless", "--wayland", *monitors)
        for name in ("WAYLAND_DISPLAY", "DISPLAY", "XAUTHORITY"):
            self.env[name] = self.script(f"GLib.getenv('{name}')")
        self.start_afresh()
        until(lambda: self.script("!!Main.inputMethod._context"))

    def start_shell(self, *flags):
        command = "gnome-shell", *flags
        with self._log.open("a") as log:
            self.server = self.start(*command, env=self._safe_ibus_start(), stdout=log, stderr=log)

        def has_started():
            assert self.server.poll() is None, self._log.read_text()
            with contextlib.suppress(DBusErrorResponse):
                return self.script("!Main.layoutManager._startingUp")

        until(has_started, 60 * SLOWNESS)

    def start_afresh(self):
        while self._changed:
            self.set(*(each := next(iter(self._changed))), self._changed[each])
            del self._changed[each]
        self.lock(False)
        self.script("plug(); Main.overview.hide()")
        until(lambda: self.script("Main.modalCount == 0"))
        self.script("global.workspace_manager.get_workspace_by_index(0).activate(0)")
        self._arrange(1)
        self.show_top_bar(False)
        self.reset()
        becomes(lambda: self.screen().getbbox(), None)

    def __exit__(self, *failure):
        said = self._log.read_text(errors="replace")
        super().__exit__(*failure)
        assert not (found := re.search(r".*\n.*deskbrid@deskbrid/extension.js.*", said)), found[0]

    def start_portal(self):
        """Returns what answers for the user, with yes or no."""
        store, desktop = (
            "org.freedesktop.impl.portal.PermissionStore",
            "org.freedesktop.portal.Desktop",
        )
        for name, program in (
            (store, "xdg-permission-store"),
            ("org.freedesktop.impl.portal.desktop.gnome", "xdg-desktop-portal-gnome"),
            (desktop, "xdg-desktop-portal"),
        ):
            env = {"GSK_RENDERER": "cairo"}
            # From another namespace the front end could not tell who calls it.
            root = self.in_its_root if program.endswith("gnome") else ()
            self.bus.serve(name, *root, f"/usr/libexec/{program}", env=env)
        return lambda answer: self.bus.call(
            *(store, "/" + store.replace(".", "/"), store, "SetPermission", "sbssas"),
            *("screenshot", True, "screenshot", "", [answer]),
        )

    def script(self, code):
        """The value of this JavaScript in the Shell."""
        return json.loads(self.bus.call(SHELL, "/test/Person", "test.Person", "Run", "s", code)[0])

    def set(self, schema, key, value):
        """Until `start_afresh`."""
        setting = f"new Gio.Settings({{schema_id: '{schema}'}})"
        before = self.script(f"{setting}.get_value('{key}').print(true)")
        self._changed.setdefault((schema, key), before)
        parsed = f"GLib.Variant.parse(null, {json.dumps(str(value))}, null, null)"
        self.script(f"{setting}.set_value('{key}', {parsed})")

    @contextlib.contextmanager
    def animating(self):
        """As on a real screen. With no graphics card the Shell holds its animations back."""
        settings = "imports.gi.St.Settings.get()"
        self.set("org.gnome.desktop.interface", "enable-animations", "true")
        self.script(f"{settings}.uninhibit_animations()")
        try:
            until(lambda: self.script(f"{settings}.enable_animations"))
            yield
        finally:
            self.script(f"{settings}.inhibit_animations()")

    def show_top_bar(self, is_shown):
        self.script(
            "{const layout = Main.layoutManager, box = layout.panelBox; layout.untrackChrome(box);"
            f"if (box.visible = {int(is_shown)}) layout._trackActor(box, {{affectsStruts: true}});"
            "layout._updateRegions()}"
        )

    def lock(self, is_locked=True):
        self.script(f"Main.screenShield.{'lock' if is_locked else 'deactivate'}(false)")
        both = "[Main.sessionMode.isLocked, Main.screenShield.active]"
        becomes(lambda: self.script(both), [is_locked] * 2)

    def display_config(self, method, *arguments):
        path = "/" + _DISPLAY_CONFIG.replace(".", "/")
        return self.bus.call(SHELL, path, _DISPLAY_CONFIG, method, *arguments)

    def _arrange(self, count, **properties):
        serial, connected, _, _ = self.display_config("GetCurrentState")
        logical = [
            (index * self.size[0], 0, 1.0, 0, not index, [(names[0], modes[0][0], {})])
            for index, (names, modes, _) in enumerate(sorted(connected)[:count])
        ]
        signature = "uua(iiduba(ssa{sv}))a{sv}"
        self.display_config("ApplyMonitorsConfig", signature, serial, 1, logical, properties)

    def add_monitor(self, **properties):
        self._arrange(2, **properties)

    def monitor_as_seen(self, name):
        logical = self.display_config("GetCurrentState")[2]
        return next((each[:3] for each in logical if each[5][0][0] == name), None)

    def person(self, method, *arguments):
        if method == "key":
            self.script("key({:d}, {:d})".format(*arguments))
            return
        place = [min(s * part // 1000, s - 1) for s, part in zip(self.size, arguments, strict=True)]

        def moved():
            """Each time, since the Shell can stop it while it rearranges the monitors."""
            self.script("pointer.notify_absolute_motion(now(), {}, {})".format(*place))
            return self.script("global.get_pointer().slice(0, 2)")

        becomes(moved, place)

    def unplug_person(self):
        self.script("unplug()")

    def set_layout(self, layouts, variants=""):
        names = [f"{name}+{variants}" if variants else name for name in layouts.split(",")]
        now = "Object.values(InputSources.getInputSourceManager().inputSources).map(s => s.id)"
        if self.script(now) != names:
            self.set("org.gnome.desktop.input-sources", "sources", [("xkb", n) for n in names])
            becomes(lambda: self.script(now), names)

    def keymap(self):
        """As an X app is told it, which Xwayland has from the Shell."""
        return self.output("xkbcomp", "-w", 0, self.env["DISPLAY"], "-").partition("xkb_symbols")[2]

    def screen(self):
        self.script(f"look('{(path := self.folder / 'screen.png')}')")
        with Image.open(path) as picture:
            return picture.convert("RGB")

    @contextlib.contextmanager
    def copying(self):
        """wl-copy and wl-paste each need the focus, and would take it from one another."""
        before = self.script("copies")
        yield
        until(lambda: self.script("copies") > before)

    def focus(self, window):
        self.script(f"Main.activateWindow(windowOf({window['native_id']}))")

    def nudge(self, window):
        frame = f"(w = windowOf({window['native_id']})).get_frame_rect()"
        self.script(f"let w, {{x, y}} = {frame}; w.move_frame(true, x + 30, y)")

    def active_workspace_name(self):
        return self.script(f"Meta.prefs_get_workspace_name({_ACTIVE})")

    def give_workspace_only_a_name(self, name):
        self.script(f"Meta.prefs_change_workspace_name({_ACTIVE}, {json.dumps(name)})")


_ACTIVE = "global.workspace_manager.get_active_workspace_index()"


class Gnome48Desktop(GnomeDesktop):
    """From a Debian 13 root, with the apps and tools of the machine around it."""

    def __init__(self, *arguments, **options):
        root = debian_root("gnome", _GNOME_48_PACKAGES, "--variant=apt")
        own_mounts = ("unshare", "--map-current-user", "--keep-caps", "--mount")
        self.in_its_root = (*own_mounts, "sh", "-c", _ENTER_ROOT, root)
        super().__init__(*arguments, **options)
