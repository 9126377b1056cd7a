"""For the apps in this folder: a Qt that has an accessibility tree on their desktop."""

import os
from platform import freedesktop_os_release

# On Wayland, Debian 13's Qt 5 never joins the accessibility bus.
if "WAYLAND_DISPLAY" in os.environ and freedesktop_os_release().get("VERSION_ID") != "12":
    from PyQt6 import QtWidgets as Qt
else:
    from PyQt5 import QtWidgets as Qt

__all__ = ["Qt"]
