"""A display server that stops for a while, and then goes on."""

import contextlib
import socket

import pytest

from deskbrid import BackendError
from tests.rigs.apps import Apps
from tests.rigs.daemon import Daemon, Wire
from tests.rigs.desktops import make
from tests.rigs.poll import becomes, until
from tests.rigs.requests import step, typing
from tests.rigs.sandbox import stopped

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module", params=["openbox", "sway"])
def desktop(request):
    with make(request.param) as made:
        yield made


def stall_during(desktop, daemon, request, has_begun):
    with Wire(daemon.socket_path) as wire:
        wire.send({**request, "timeout_ms": 1000})
        until(has_begun)
        with stopped(desktop.server):
            assert wire.read()["error"]["details"]["timed_out"]


def test_nothing_stays_down_after_a_stall_in_a_drag(desktop):
    with Daemon(desktop) as daemon, Apps(desktop, daemon.client()) as apps:
        canvas = apps.canvas({"x": 100, "y": 100, "width": 300, "height": 300})
        way = {"from_x": 200, "from_y": 200, "to_x": 300, "to_y": 300, "duration_ms": 9000}
        drag = step("input.mouse.drag", **way, modifiers=["shift"])
        stall_during(desktop, daemon, drag, lambda: len(canvas.held()) == 2)
        becomes(canvas.held, [])


@pytest.mark.parametrize("desktop", ["openbox"], indirect=True)
def test_the_keymap_and_caps_lock_come_back_after_a_stall_in_typing(desktop):
    with Daemon(desktop) as daemon, Apps(desktop, daemon.client()) as apps:
        editor = apps.gtk(ms_per_event=100)
        desktop.physical_tap(58)
        keymap = desktop.keymap()
        editor.clear()
        stall_during(desktop, daemon, typing("日本語です"), lambda: desktop.keymap() != keymap)
        becomes(lambda: desktop.keymap() == keymap, True)
        assert "Caps Lock:   on" in desktop.output("xset", "q")
        desktop.physical_tap(58)


def test_a_desktop_that_stalls_from_the_start_holds_up_nothing_else(desktop):
    with contextlib.ExitStack() as stack:
        with stopped(desktop.server):
            for _ in range(9 if desktop.rig == "sway" else 0):
                # Sway's own socket, by which it is known, has room for few callers.
                caller = stack.enter_context(socket.socket(socket.AF_UNIX))
                caller.setblocking(False)
                caller.connect_ex(desktop.env["SWAYSOCK"])
            client = stack.enter_context(Daemon(desktop)).client()
            terminal = client.terminal_create(["sh", "-c", 'echo "<$DISPLAY>"'])
            printed = client.terminal_read(terminal["terminal_id"], until=">")["output"]
            assert printed == f"<{desktop.env['DISPLAY']}>"
            with pytest.raises(BackendError):
                client.windows_list(timeout_ms=100)
        kind = until(lambda: client.system_info()["desktop"])
        assert kind == {"openbox": "x11", "sway": "sway"}[desktop.rig]
