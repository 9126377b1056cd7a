"""Power, sessions, batteries and the backlight, against mocks of logind and UPower."""

import os
import time
from pathlib import Path

import pytest

from deskbrid.protocol.errors import (
    BackendError,
    InvalidParams,
    NotFound,
    NotSupported,
    PermissionDenied,
)
from tests.rigs.buses import Mock, PrivateBus, client_of_new_daemon
from tests.rigs.daemon import Daemon
from tests.rigs.mocks.logind import (
    MANAGER,
    METHODS,
    ROOT,
    SESSION,
    WITH_BACKLIGHTS_IN,
    log_in,
    start_logind,
)
from tests.rigs.poll import becomes
from tests.rigs.sandbox import CHECKOUT, DESKBRID, SYSTEM_PYTHON


@pytest.fixture
def logind(sandbox):
    return start_logind(PrivateBus(sandbox, "system"))


@pytest.fixture
def client(sandbox, logind):
    return client_of_new_daemon(sandbox)


def inhibitors(logind):
    return logind.do("ListInhibitors", interface=MANAGER)


def test_each_power_action_makes_one_call_that_allows_no_prompt(logind, client):
    for action, method in METHODS.items():
        client.system_power(action, dry_run=True)
        assert logind.calls(method) == []
        assert client.system_power(action) == {"action": action}
        assert logind.calls(method) == [[False]]


def test_the_users_own_inhibitor_holds_a_power_action_back(logind, client):
    for what, blocked, free in (
        ("sleep", "suspend", "reboot"),
        ("shutdown", "shutdown", "hibernate"),
    ):
        held = client.system_inhibit(["idle", what], why="A backup")
        with pytest.raises(PermissionDenied, match="A backup"):
            client.system_power(blocked)
        assert logind.calls(METHODS[blocked]) == []
        client.system_power(free)
        client.system_release_inhibit(**held)


def test_refusals(logind, client):
    for name, text, kind, hint in (
        ("DBus.Error.InteractiveAuthorizationRequired", "No", PermissionDenied, "polkit rule"),
        ("DBus.Error.AccessDenied", "Active block inhibitor", PermissionDenied, "inhibitors"),
        ("login1.SleepVerbNotSupported", "Not enough swap", NotSupported, "Not enough swap"),
        ("login1.OperationInProgress", "Already going", BackendError, "Already going"),
    ):
        logind.refuse(ROOT, MANAGER, METHODS["hibernate"], "b", f"org.freedesktop.{name}", text)
        with pytest.raises(kind, match=hint):
            client.system_power("hibernate")


def test_a_headless_daemon_keeps_the_system_bus_that_it_was_given(sandbox, logind):
    log_in(logind)
    client = sandbox.enter_context(Daemon(sandbox, "--headless", "640x480")).client()
    assert [session["id"] for session in client.system_sessions()["sessions"]] == ["c2"]


def test_lock_and_logout_act_on_our_session_alone(logind, client):
    other = logind.do("AddSession", "ssusb", "c1", "seat0", os.getuid() + 1, "bo", False)
    with pytest.raises(NotSupported, match="no session"):
        client.system_power("logout")
    ours = log_in(logind)
    with pytest.raises(BackendError, match="No screen locker"):
        client.system_power("lock", timeout_ms=500)
    logind.add_method(ours, SESSION, "Lock", code="self.SetLockedHint(True)")
    client.system_power("lock")
    sessions = client.system_sessions()["sessions"]
    assert [(s["user"], s["seat"], s["is_active"], s["is_locked"]) for s in sessions] == [
        ("bo", "seat0", False, False),
        ("ann", "seat0", True, True),
    ]
    client.system_power("logout")
    assert (logind.calls("Terminate", ours), logind.calls("Terminate", other)) == ([[]], [])


def test_an_inhibitor_outlives_its_connection_but_not_the_daemon(sandbox, logind):
    with Daemon(sandbox, env={"DESKBRID_DESKTOP": "none"}) as daemon:
        daemon.cli("system", "inhibit", "--why", "Backup")
        client = daemon.client()
        second = client.system_inhibit(["shutdown"])
        held = [(what, why, mode) for what, _, why, mode, *_ in inhibitors(logind)]
        assert held[0] == ("sleep:idle", "Backup", "block")
        assert client.system_inhibitors()["inhibitors"][1].items() >= second.items()
        pipes = [fd for fd in Path(f"/proc/{daemon.process.pid}/fd").iterdir() if int(fd.name) > 2]
        for fd in pipes:
            flags = (
                (fd.parent.parent / "fdinfo" / fd.name).read_text().split("flags:")[1].split()[0]
            )
            assert int(flags, 8) & os.O_CLOEXEC
        client.system_release_inhibit(**second)
        assert [what for what, *_ in inhibitors(logind)] == ["sleep:idle"]
        with pytest.raises(NotFound):
            client.system_release_inhibit(**second)
    becomes(lambda: inhibitors(logind), [])


def test_inhibitors_are_checked_and_limited(logind, client):
    with pytest.raises(InvalidParams, match="what takes sleep"):
        client.system_inhibit(["sleep:nap"])
    for _ in range(64):
        client.system_inhibit()
    with pytest.raises(InvalidParams, match="limit of 64"):
        client.system_inhibit()
    becomes(lambda: len(inhibitors(logind)), 64)


def test_battery(sandbox):
    bus = PrivateBus(sandbox, "system")
    upower = Mock(bus, "org.freedesktop.UPower", "/org/freedesktop/UPower", "upower")
    upower.do("AddAC", "ss", "AC", "Mains")
    client = client_of_new_daemon(sandbox)
    empty = dict.fromkeys(("percentage", "state", "seconds_to_empty", "seconds_to_full"))
    assert client.system_battery() == {**empty, "on_battery": False, "batteries": []}
    upower.do("AddDischargingBattery", "ssdx", "BAT0", "Cell", 42.0, 1800)
    upower.do("SetupDisplayDevice", "uuddddxxbsu", 2, 2, 42.0, 1, 2, 3, 1800, 0, True, "", 1)
    upower.set(upower.path, upower.name, OnBattery=("b", True))
    charge = {**empty, "percentage": 42, "state": "discharging", "seconds_to_empty": 1800}
    batteries = [{**charge, "kind": "battery", "model": "Cell"}]
    assert client.system_battery() == {**charge, "on_battery": True, "batteries": batteries}
    upower.set(f"{upower.path}/devices/BAT0", f"{upower.name}.Device", Type=("u", 17))
    assert client.system_battery()["batteries"][0]["kind"] == "headset"


def test_backlight(sandbox, logind):
    folder = sandbox.folder / "backlight"
    command = [SYSTEM_PYTHON, "-c", WITH_BACKLIGHTS_IN, CHECKOUT, folder]
    client = client_of_new_daemon(sandbox, command=command)
    with pytest.raises(NotSupported, match="no backlight"):
        client.system_backlight_get()
    for name, kind, level, most in (("amdgpu_bl0", "raw", 51, 255), ("video0", "firmware", 5, 10)):
        (folder / name).mkdir(parents=True)
        for attribute, value in (("type", kind), ("brightness", level), ("max_brightness", most)):
            (folder / name / attribute).write_text(f"{value}\n")
    assert client.system_backlight_get(device="amdgpu_bl0")["percent"] == 20
    with pytest.raises(NotFound, match="Try video0 or amdgpu_bl0"):
        client.system_backlight_set(50, device="../backlight/video0")
    assert client.system_backlight_set(1)["percent"] == 10
    assert (folder / "video0/brightness").read_text() == "1"
    session = log_in(logind)
    write = f"open('{folder}/%s/brightness' % args[1], 'w').write('%d' % args[2])"
    logind.add_method(session, SESSION, "SetBrightness", "ssu", code=write)
    assert client.system_backlight_set(80, device="amdgpu_bl0")["brightness"] == 204
    assert logind.calls("SetBrightness", session) == [["backlight", "amdgpu_bl0", 204]]


def test_time_asleep_does_not_shift_a_timer_that_wakes_the_machine(sandbox):
    name, path = "org.freedesktop.systemd1", "/org/freedesktop/systemd1"
    systemd = Mock(PrivateBus(sandbox, "system"), name, path, f"{name}.Manager")
    row = ("wake.timer", "", "loaded", "active", "waiting", "", "/wake", 0, "", "/")
    systemd.add_method(path, "", "ListUnitsByPatterns", "asas", "a(ssssssouso)", f"ret = [{row}]")
    timer = {
        "Unit": ("s", "wake.service"),
        "WakeSystem": ("b", True),
        "NextElapseUSecMonotonic": ("t", int((time.monotonic() + 3600) * 1e6)),
        **dict.fromkeys(("NextElapseUSecRealtime", "LastTriggerUSec"), ("t", 0)),
    }
    systemd.do("AddObject", "ssa{sv}a(ssss)", "/wake", f"{name}.Timer", timer, [])
    after_a_night = ["unshare", "--map-current-user", "--time", "--boottime=30000", "--fork"]
    client = client_of_new_daemon(sandbox, command=[*after_a_night, *DESKBRID])
    (found,) = client.timer_list()["timers"]
    assert found["next_run"] == pytest.approx(time.time() + 3600, abs=60)
