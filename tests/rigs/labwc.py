"""labwc, from a Debian 13 root, with the apps and tools of the machine around it."""

from tests.rigs.container import debian_root
from tests.rigs.wayland import HEADLESS, WaylandDesktop

# In namespaces of its own any user may do this, and the process keeps its pid.
_ENTER_ROOT = """
for folder in tmp dev proc; do mount --rbind /$folder "$0/$folder" || exit; done
exec /usr/sbin/chroot "$0" "$@"
"""
_CONFIG = """\
<labwc_config>
  <core><decoration>server</decoration></core>
  <theme><cornerRadius>0</cornerRadius></theme>
  <keyboard><keybind key="W-F12"><action name="NextWindow"/></keybind></keyboard>
  <mouse><default/></mouse>
</labwc_config>
"""


class LabwcDesktop(WaylandDesktop):
    name, knows_pids = "wlroots", False
    unsupported = frozenset(
        {
            *("windows.move_resize", "windows.tile", "screenshot window_id"),
            "screenshot.ocr window_id",
            *("workspaces.list", "workspaces.switch", "workspaces.move_window"),
            *("layout_profiles.save", "layout_profiles.restore"),
            *("input.layouts.list", "input.layout.set", "monitor.set_primary"),
        }
    )

    def launch(self, log):
        root = debian_root("labwc", "labwc,xwayland,fonts-dejavu-core", "--variant=apt")
        (self.folder / "rc.xml").write_text(_CONFIG)
        return self.start(
            *("unshare", "--map-root-user", "--mount", "sh", "-c", _ENTER_ROOT, root),
            *("labwc", "-C", self.folder, "-s", self.report),
            env={**HEADLESS, "WLR_HEADLESS_OUTPUTS": 2},
            stderr=log,
        )

    def arrange_monitors(self):
        """labwc cannot make a monitor while it runs, so a second one waits, switched off."""
        size = "{}x{}".format(*self.size)
        first = ("--output", "HEADLESS-1", "--custom-mode", size, "--pos", "0,0")
        self.run("wlr-randr", *first, "--output", "HEADLESS-2", "--off")

    def add_monitor(self):
        setting = ("--on", "--custom-mode", "800x600", "--pos", f"{self.size[0]},0")
        self.run("wlr-randr", "--output", "HEADLESS-2", *setting)

    def focus(self, window):
        """With two windows open, the other one."""
        for code, pressed in ((125, True), (88, True), (88, False), (125, False)):
            self.physical_key(code, pressed)
