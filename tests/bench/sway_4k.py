"""Headless Sway at 720p and 4K, with a photograph for wallpaper."""

from tests.bench import scenes, sway
from tests.rigs.apps import Apps
from tests.rigs.daemon import Daemon
from tests.rigs.poll import until
from tests.rigs.wayland import SwayDesktop


def rows(report):
    for name, size in (("720p", "1280x720"), ("4K", "3840x2160")):
        with SwayDesktop(size) as desktop, Daemon(desktop) as daemon:
            desktop.swaymsg(f"output * bg {scenes.PHOTOGRAPH} fill")
            until(lambda: desktop.screen().getcolors() is None)
            with Apps(desktop, client := daemon.client()) as apps:
                sway.screenshot(report, desktop, client, apps, f"PNG of a photograph, {name}", 2)
