"""Screen lockers on X11: a real one, and mocks of what the others put on the bus."""

import os

import pytest

from deskbrid import PermissionDenied
from tests.rigs.buses import Mock, PrivateBus
from tests.rigs.daemon import Daemon
from tests.rigs.poll import PATIENCE, becomes, until
from tests.rigs.requests import typing
from tests.rigs.sandbox import end
from tests.rigs.x11 import X11Desktop

LOGIN, ROOT = "org.freedesktop.login1", "/org/freedesktop/login1"


def is_refused(client):
    try:
        client.color_pick(0, 0)
    except PermissionDenied as error:
        return error.details["locked"]
    return False


def saver(desktop, name):
    path = "/" + name.replace(".", "/")
    mock = Mock(desktop.bus, name, path, name)
    mock.add_method(path, name, "GetActive", "", "b", "ret = getattr(self, 'on', False)")
    code = f"self.on = args[0]; self.EmitSignal({name!r}, 'ActiveChanged', 'b', [args[0]])"
    mock.add_method(path, name, "SetActive", "b", "", code)
    mock.lock = lambda on: mock.do("SetActive", "b", on, interface=name)
    return mock


@pytest.mark.parametrize("name", ["org.freedesktop.ScreenSaver", "org.gnome.ScreenSaver"])
def test_nothing_reaches_a_locked_screen(desktop, client, apps, name):
    editor = apps.gtk()
    assert not is_refused(client)
    locker = saver(desktop, name)
    job = client.start("input.keyboard", action="type", text="x" * 5000, delay_ms=5)
    until(editor.text)
    locker.lock(True)
    error = client.jobs_get(job, wait_ms=PATIENCE * 1000)["reply"]["error"]
    assert error["code"] == "permission_denied"
    for attempt in (
        lambda: client.input_keyboard("key", key="a"),
        lambda: client.batch([typing("a")]),
        lambda: client.input_mouse("click", 5, 5),
        client.screenshot,
        client.screenshot_ocr,
        lambda: client.wait_for("screenshot_stable"),
        client.ui_snapshot,
        lambda: client.ui_find(role="textbox"),
        lambda: client.ui_get_text(role="textbox"),
        lambda: client.wait_for("element_gone", params={"name": "Save"}),
    ):
        with pytest.raises(PermissionDenied, match="locked"):
            attempt()
    assert client.windows_list()
    locker.lock(False)
    becomes(lambda: is_refused(client), False)
    client.input_keyboard("type", text="y")
    becomes(editor.text, "x" * error["details"]["typed"] + "y")
    locker.lock(True)
    until(lambda: is_refused(client))
    end(locker.process)
    becomes(lambda: is_refused(client), False)


def test_a_held_key_is_let_go_with_no_further_request(desktop, client, apps):
    editor, locker = apps.gtk(), saver(desktop, "org.xfce.ScreenSaver")
    client.input_keyboard("down", key="shift")
    until(editor.held)
    locker.lock(True)
    becomes(editor.held, [])
    end(locker.process)
    becomes(lambda: is_refused(client), False)


def test_a_real_locker():
    with X11Desktop() as desktop:
        PrivateBus(desktop, "system")
        PrivateBus(desktop).serve("org.mate.ScreenSaver", "mate-screensaver")
        client = desktop.enter_context(Daemon(desktop)).client()
        assert not is_refused(client)
        desktop.run("mate-screensaver-command", "--activate")
        until(lambda: is_refused(client))
        with pytest.raises(PermissionDenied):
            client.input_keyboard("type", text="x")
        desktop.run("mate-screensaver-command", "--deactivate")
        becomes(lambda: is_refused(client), False)


def test_the_lock_of_another_display_on_the_same_bus_does_not_count(desktop, daemon):
    own, desktop.env["DISPLAY"] = desktop.env["DISPLAY"], ":99999"
    locker = saver(desktop, "org.mate.ScreenSaver")
    desktop.env["DISPLAY"] = own
    locker.lock(True)
    with Daemon(desktop) as fresh:
        assert not is_refused(fresh.client())
    end(locker.process)


def test_loginds_hint():
    with X11Desktop() as desktop:
        logind = Mock(PrivateBus(desktop, "system"), LOGIN, ROOT, "logind")
        path = logind.do("AddSession", "ssusb", "c1", "seat0", os.getuid(), "user", True)
        user = f"{ROOT}/user/{os.getuid()}"
        logind.add_method(ROOT, f"{LOGIN}.Manager", "GetUser", "u", "o", f"ret = {user!r}")
        logind.set(user, f"{LOGIN}.User", Display=("(so)", ("c1", path)))
        client = desktop.enter_context(Daemon(desktop)).client()
        for kind, hint, refused in (
            ("x11", True, True),
            ("x11", False, False),
            ("x11", True, True),
            ("wayland", True, False),
        ):
            logind.set(path, f"{LOGIN}.Session", Type=("s", kind), LockedHint=("b", hint))
            becomes(lambda: is_refused(client), refused)
