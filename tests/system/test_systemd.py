"""Real systemd, logind, polkit and NetworkManager, from a daemon that is an ordinary user's."""

import time

import pytest

from deskbrid.protocol.errors import BackendError, InvalidParams, NotFound, PermissionDenied
from tests.rigs.container import UID, USER, Container
from tests.rigs.daemon import next_event
from tests.rigs.poll import PATIENCE, becomes, until

pytestmark = [pytest.mark.slow, pytest.mark.timeout(900)]

SLEEPER = "[Service]\nExecStart=sleep infinity\n"
UNITS = {
    "test-web.service": f"[Unit]\nDescription=Wéb\n{SLEEPER}[Install]\nWantedBy=default.target",
    "test-slow.service": f"{SLEEPER}ExecStartPre=sleep 1\nExecStop=sleep 0.3",
    "test-once.service": "[Service]\nType=oneshot\nExecStart=echo tick",
    "test-broken.service": "[Service]\nType=oneshot\nExecStart=sh -c 'echo no config; exit 3'",
    "test-needy.service": "[Unit]\nRequires=test-broken.service\nAfter=test-broken.service\n"
    + SLEEPER,
    "test-picky.service": f"[Unit]\nConditionPathExists=/nowhere\n{SLEEPER}",
    "test-typo.service": "[Service]\nExecStart=/no/such/program",
    "test-flaky.service": "[Service]\nExecStart=false\nRestart=always\nRestartSec=1h",
    "test-quick.service": "[Service]\nExecStart=true",
    "test-once.timer": "[Timer]\nOnActiveSec=0\nOnCalendar=2099-01-01 UTC\nAccuracySec=1ms",
    "test-web.timer": "[Timer]\nOnActiveSec=1h",
    "-guarded.service": SLEEPER,
}
TEST_UNITS = '/^test-/.test(action.lookup("unit")) || /inhibit-block/.test(action.id)'
BOTH_SCOPES = pytest.mark.parametrize("scope", ["system", "user"])


@pytest.fixture(scope="module")
def machine():
    with Container() as made:
        for name, text in UNITS.items():
            for scope in ("system", "user"):
                made.write(f"/etc/systemd/{scope}/{name}", text + "\n")
        allow(made, TEST_UNITS)
        made.script("systemctl daemon-reload")
        made.user("systemctl", "--user", "daemon-reload")
        yield made


@pytest.fixture(scope="module")
def client(machine):
    return machine.daemon().client()


def allow(machine, condition):
    rule = f"polkit.addRule(function(action) {{ if ({condition}) return polkit.Result.YES; }});"
    machine.write("/etc/polkit-1/rules.d/10-test.rules", rule)
    machine.script("systemctl reset-failed polkit || true; systemctl restart polkit")


def systemctl(machine, scope, *words):
    run = machine.user if scope == "user" else machine.root
    return run("systemctl", f"--{scope}", *words).strip()


def show(machine, scope, name, field):
    return systemctl(machine, scope, "show", "--value", f"--property={field}", "--", name)


@BOTH_SCOPES
def test_start_restart_and_stop(machine, client, scope):
    started = client.service_start("test-web", scope=scope)
    assert started == {
        "name": "test-web.service",
        "description": "Wéb",
        "load_state": "loaded",
        "active_state": "active",
        "sub_state": "running",
        "result": "success",
        "unit_file_state": "disabled",
        "main_pid": int(show(machine, scope, "test-web", "MainPID")),
    }
    assert client.service_status("test-web.service", scope=scope) == started
    running = client.service_list(scope=scope, state="running")["units"]
    assert "test-web.service" in [unit["name"] for unit in running]
    restarted = client.service_restart("test-web", scope=scope)["main_pid"]
    assert started["main_pid"] != restarted == int(show(machine, scope, "test-web", "MainPID"))
    assert client.service_stop("test-web", scope=scope)["sub_state"] == "dead"
    assert show(machine, scope, "test-web", "SubState") == "dead"
    installed = client.service_list(scope=scope, installed=True)["units"]
    assert {n for n in UNITS if n.endswith(".service")} <= {unit["name"] for unit in installed}


def test_each_job_is_waited_for(machine, client):
    assert client.service_start("test-slow")["sub_state"] == "running"
    assert client.service_stop("test-slow")["sub_state"] == "dead"
    assert client.service_start("test-once")["result"] == "success"
    with pytest.raises(BackendError, match="carries on") as failure:
        client.service_start("test-slow", timeout_ms=500)
    assert failure.value.details["timed_out"]
    becomes(lambda: show(machine, "system", "test-slow", "SubState"), "running")


@BOTH_SCOPES
def test_a_failed_start_has_the_last_journal_lines(client, scope):
    with pytest.raises(BackendError, match=r"(?s)exit-code.*no config") as failure:
        client.service_start("test-broken", scope=scope)
    assert failure.value.details["unit"]["active_state"] == "failed"
    failed = client.service_list(scope=scope, state="failed")["units"]
    assert "test-broken.service" in [unit["name"] for unit in failed]
    with pytest.raises(BackendError, match="dependency"):
        client.service_start("test-needy", scope=scope)
    with pytest.raises(BackendError, match="condition"):
        client.service_start("test-picky", scope=scope)


@BOTH_SCOPES
def test_a_simple_service_that_dies_at_once_has_failed_to_start(client, scope):
    for name in ("test-typo", "test-flaky"):
        with pytest.raises(BackendError, match=r"failed to start \(exit-code"):
            client.service_start(name, scope=scope)
    assert client.service_start("test-quick", scope=scope)["result"] == "success"


@pytest.mark.parametrize("change", ["ln -sf /dev/null", "rm", "echo [Service] >"])
def test_a_service_stops_whatever_became_of_its_file(machine, client, change):
    path = "/etc/systemd/user/test-doomed.service"
    machine.script(f"rm -f {path}; cat >{path}", SLEEPER)
    systemctl(machine, "user", "daemon-reload")
    client.service_start("test-doomed", scope="user")
    machine.script(f"{change} {path}")
    systemctl(machine, "user", "daemon-reload")
    assert client.service_stop("test-doomed", scope="user")["main_pid"] is None
    assert show(machine, "user", "test-doomed", "MainPID") == "0"


@BOTH_SCOPES
def test_enable_and_disable(machine, client, scope, request):
    allow(machine, "/manage-unit-files/.test(action.id)")
    request.addfinalizer(lambda: allow(machine, TEST_UNITS))
    for action, state in (("enable", "enabled"), ("enable", "enabled"), ("disable", "disabled")):
        unit = client.call(f"service.{action}", name="test-web", scope=scope)
        assert (
            unit["unit_file_state"] == systemctl(machine, scope, "is-enabled", "test-web") == state
        )
        assert unit["active_state"] == "inactive"
    with pytest.raises(InvalidParams, match=r"no \[Install\]"):
        client.service_enable("test-once", scope=scope)


def test_unknown_masked_and_transient_units(machine, client):
    for action in ("status", "start", "stop", "enable", "disable"):
        with pytest.raises(NotFound, match=r"Did you mean test-web\.service"):
            client.call(f"service.{action}", name="test-wbe")
    machine.script("systemctl mask test-masked; systemd-run --unit=test-brief sleep infinity")
    with pytest.raises(BackendError, match="masked"):
        client.service_start("test-masked")
    assert client.service_stop("test-brief")["active_state"] == "inactive"
    assert client.service_status("-.mount")["active_state"] == "active"


def test_polkit_refuses_without_a_prompt(machine, client):
    with pytest.raises(PermissionDenied, match="polkit rule"):
        client.service_start("-guarded", timeout_ms=3000)
    assert show(machine, "system", "-guarded.service", "ActiveState") == "inactive"
    with pytest.raises(PermissionDenied, match="polkit rule"):
        client.system_power("reboot", timeout_ms=3000)


@BOTH_SCOPES
def test_changes_by_anyone_are_events(machine, client, scope):
    def states_until(last):
        states = []
        while last not in states:
            change = next_event(events, "service.changed", name="test-web.service", scope=scope)
            states.append(change["active_state"])
        return states

    with client.events("service.*", timeout=PATIENCE) as events:
        systemctl(machine, scope, "start", "test-web")
        assert states_until("active") == ["active"]
        systemctl(machine, scope, "daemon-reexec")
        until(lambda: show(machine, scope, "test-web", "ActiveState") == "active")
        systemctl(machine, scope, "stop", "test-web")
        assert states_until("inactive") == ["deactivating", "inactive"]


def test_timers(client):
    client.service_start("test-once.timer")
    client.service_start("test-web.timer")

    def timer(name):
        return next(each for each in client.timer_list()["timers"] if each["name"] == name)

    assert until(lambda: timer("test-once.timer")["last_run"]) == pytest.approx(time.time(), abs=30)
    becomes(lambda: timer("test-once.timer")["next_run"], 4070908800)
    hourly = timer("test-web.timer")
    assert (hourly["activates"], hourly["last_run"]) == ("test-web.service", None)
    assert hourly["next_run"] == pytest.approx(time.time() + 3600, abs=30)


@BOTH_SCOPES
def test_the_journal(machine, client, scope):
    began, run = time.time(), machine.user if scope == "user" else machine.root
    script = r"printf 'one\n<3>two €\n\377\033[1mx\n%05000d\n' 4; exec sleep infinity"
    run("systemd-run", f"--{scope}", "--unit=test-talk", "sh", "-c", script)

    def said(**filters):
        entries = client.journal_query("test-talk", scope=scope, **filters)["entries"]
        return [entry for entry in entries if entry["identifier"] == "sh"]

    lines = ["one", "two €", "\ufffd\x1b[1mx", f"{4:05000}"]
    becomes(lambda: [entry["message"] for entry in said()], lines)
    (error,) = said(priority="err")
    assert (error["message"], error["priority"], error["unit"]) == (
        "two €",
        "err",
        "test-talk.service",
    )
    assert began < error["timestamp"] < time.time()
    assert [entry["message"] for entry in said(since="-5min", tail=2)] == lines[2:]
    assert said(until=str(began)) == []
    assert error in client.journal_query(scope=scope, since=int(began))["entries"]


def test_a_message_cannot_pass_for_more_entries(machine, client):
    text = "one\n\n__REALTIME_TIMESTAMP=1\nMESSAGE=two=2"
    machine.root("logger", "--tag=lines", text)

    def said():
        entries = client.journal_query()["entries"]
        return [entry["message"] for entry in entries if entry["identifier"] == "lines"]

    becomes(said, [text])


def test_bad_journal_queries(machine, client):
    for filters in ({"since": "--vacuum-time=1s"}, {"since": "today", "until": "yesterday"}):
        with pytest.raises(InvalidParams, match="since"):
            client.journal_query(**filters)
    assert client.journal_query("--version") == {"entries": []}
    with pytest.raises(PermissionDenied, match="systemd-journal"):
        machine.daemon(groups="--clear-groups").client().journal_query()


def test_inhibitors_and_sessions(machine, client):
    held = client.system_inhibit(["shutdown"], why="A test")
    assert "A test" in machine.root("systemd-inhibit", "--list")
    client.system_release_inhibit(**held)
    assert "A test" not in machine.root("systemd-inhibit", "--list")
    machine.script(
        f"systemd-run --unit=login --uid={USER} -p PAMName=login -E XDG_SESSION_TYPE=x11 "
        "-E XDG_SESSION_CLASS=user sleep infinity"
    )

    def graphical():
        return [each for each in client.system_sessions()["sessions"] if each["type"] == "x11"]

    (session,) = until(graphical)
    assert (session["user"], session["uid"]) == (USER, UID)
    with pytest.raises(BackendError, match="No screen locker"):
        client.system_power("lock", timeout_ms=500)
    client.system_power("logout")
    becomes(lambda: show(machine, "system", "login", "MainPID"), "0")


def test_network_manager(machine, client):
    machine.script(
        "nmcli connection add type veth ifname test0 con-name Wired veth.peer test1 "
        "ipv4.method manual ipv4.addresses 192.0.2.2/24 ipv4.gateway 192.0.2.1 ipv4.dns 192.0.2.3 "
        "ipv6.method manual ipv6.addresses 2001:db8::2/64 ipv6.dns 2001:db8::3"
    )
    until(lambda: "test1" in machine.root("ip", "link"))
    machine.script("ip link set test1 up; nmcli connection up Wired")
    status = client.network_status()
    primary = [(c["name"], c["interfaces"]) for c in status["connections"] if c["is_primary"]]
    assert (status["state"], primary) == ("connected", [("Wired", ["test0"])])

    def wired():
        return next(i for i in client.network_interfaces()["interfaces"] if i["name"] == "test0")

    until(lambda: {"192.0.2.2/24", "2001:db8::2/64"} <= set(wired()["addresses"]))
    becomes(lambda: wired()["dns"], ["192.0.2.3", "2001:db8::3"])
    assert (wired()["gateway"], wired()["connection"]) == ("192.0.2.1", "Wired")
    assert wired()["mac"].lower() in machine.root("ip", "link", "show", "test0")
