"""The real desktops that the shared suites run on. TEST_DESKTOPS names others than the default."""

import importlib
import os
from functools import partial

import pytest

from deskbrid import Client, NotSupported

# The module in tests.rigs, its class, and the first argument.
_RIGS = {
    "openbox": ("x11", "X11Desktop", "openbox"),
    "i3": ("x11", "X11Desktop", "i3"),
    "sway": ("wayland", "SwayDesktop"),
    "gnome": ("gnome", "GnomeDesktop"),
    "gnome_48": ("gnome", "Gnome48Desktop"),
    "labwc": ("labwc", "LabwcDesktop"),
    "kwin": ("kde", "OwnKdeDesktop"),
    "kwin_6": ("kde", "Kde6RootDesktop"),
    "kwin_6_guest": ("kde", "Kde6GuestDesktop"),
    "kwin_x11": ("kde", "KwinX11Desktop"),
    "hyprland_lua": ("hyprland", "HyprlandDesktop", "lua"),
    "hyprland_conf": ("hyprland", "HyprlandDesktop", "conf"),
}
_SLOW = {"labwc", "gnome_48", "kwin_6", "kwin_x11"}
_CHOSEN = os.environ.get(
    "TEST_DESKTOPS", "openbox i3 sway gnome gnome_48 labwc kwin kwin_x11 kwin_6"
).split()


def make(rig, **options):
    module, name, *arguments = _RIGS[rig]
    made = getattr(importlib.import_module(f"tests.rigs.{module}"), name)(*arguments, **options)
    made.rig = getattr(made, "rig", rig)
    return made


def desktops(wayland_only=False):
    """Parameters for a fixture, each a callable that makes a desktop."""
    return [
        pytest.param(partial(make, name), id=name, marks=[pytest.mark.slow] * (name in _SLOW))
        for name in _CHOSEN
        if not (wayland_only and "x11" in f"{name} {_RIGS[name][0]}")
    ]


class Refused(Exception):
    """An action that the desktop's rig lists as unsupported has answered not_supported."""


class CheckingClient(Client):
    """Holds a desktop to its list: each action on it must be refused, which ends the test there."""

    def __init__(self, socket_path, unsupported):
        super().__init__(socket_path)
        self._unsupported = unsupported

    def call(self, action, /, **params):
        uses = {
            action,
            *(f"{action} {name}" for name, value in params.items() if value is not None),
        }
        if not uses & self._unsupported:
            return super().call(action, **params)
        with pytest.raises(NotSupported):
            super().call(action, **params)
        raise Refused
