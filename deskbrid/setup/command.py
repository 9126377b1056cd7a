"""Choosing the desktop to set up, and telling the user what changed."""

import importlib
import os

from deskbrid.protocol.errors import NotSupported
from deskbrid.protocol.parameters import Param

_TITLES = {"gnome": "GNOME", "kde": "KDE Plasma"}
_NEED_NOTHING = ("x11", "sway", "hyprland", "wlroots")
_DESKTOP = Param("", "name", name="--desktop", choices=(*_TITLES, *_NEED_NOTHING))


def run(desktop: str | None = None, undo: bool = False) -> int:
    names = [_DESKTOP.check(desktop)] if desktop else list(_TITLES) if undo else [_running()]
    for name in names:
        if name not in _TITLES:
            print("This desktop needs no setup.")
            continue
        module = importlib.import_module(f"deskbrid.setup.{name}")
        changes = module.undo() if undo else module.install()
        state = "was not set up" if undo else "is set up already"
        print(*changes or [f"{_TITLES[name]} {state}. Nothing changed."], sep="\n")
    return 0


def _running() -> str:
    if not (listed := os.environ.get("XDG_CURRENT_DESKTOP", "").lower()):
        raise NotSupported("No desktop is running here. Name one: --desktop gnome or --desktop kde")
    return next((name for name in listed.split(":") if name in _TITLES), listed)
