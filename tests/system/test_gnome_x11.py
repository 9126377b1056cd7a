"""GNOME Shell as the window manager of an X server, with no extension of ours."""

import contextlib

import pytest

from deskbrid import PermissionDenied
from tests.rigs.apps import Apps
from tests.rigs.daemon import Daemon
from tests.rigs.gnome import GnomeDesktop
from tests.rigs.poll import becomes, until
from tests.rigs.x11 import X11Desktop


def test_it_is_a_plain_x11_desktop_whose_lock_screen_refuses_input():
    with X11Desktop(None) as x, contextlib.closing(GnomeDesktop(is_set_up=False)) as gnome:
        gnome.env.update(
            {name: x.env[name] for name in ("DISPLAY", "XAUTHORITY")}, XDG_SESSION_TYPE="x11"
        )
        gnome.start_shell("--x11")
        gnome.script("Main.overview.hide()")
        until(lambda: gnome.script("Main.modalCount == 0"))
        client = gnome.enter_context(Daemon(gnome)).client()
        assert client.system_info()["desktop"] == "x11"
        app = gnome.enter_context(Apps(gnome, client)).gtk()
        client.input_keyboard("type", text="Héllo 日本", window_id=app.id)
        becomes(app.text, "Héllo 日本")
        place = client.windows_get(app.id)["geometry"]
        middle = place["x"] + place["width"] // 2, place["y"] + place["height"] // 2
        until(lambda: client.color_pick(*middle)["hex"] == "#ffffff")
        for workspace in (1, 0):
            client.workspaces_switch(workspace)
            assert (client.color_pick(*middle)["hex"] == "#ffffff") == (workspace == 0)
        gnome.lock()
        with pytest.raises(PermissionDenied, match="locked"):
            until(lambda: not client.color_pick(0, 0))
        with pytest.raises(PermissionDenied, match="locked"):
            client.input_keyboard("type", text="hunter2")
        gnome.lock(False)
