"""With no bus, no service or no jeepney, each action says so at once, with the remedy."""

import time

import pytest

from deskbrid.protocol.errors import InvalidParams, NotSupported
from tests.rigs.buses import PrivateBus, client_of_new_daemon
from tests.rigs.sandbox import DESKBRID, SYSTEM_PYTHON, stopped

REMEDIES = {
    "service.": "Boot the machine with systemd",
    "timer.": "Boot the machine with systemd",
    "system.power": "elogind",
    "system.sessions": "elogind",
    "system.inhibit": "elogind",
    "system.battery": "apt install upower",
    "notification.send": "apt install dunst",
    "notification.close": "apt install dunst",
    "network.": "apt install network-manager",
    "bluetooth.": "apt install bluez",
}


def assert_all_are_refused(client, remedies):
    capabilities = client.system_capabilities()["actions"]
    for prefix, remedy in remedies.items():
        names = [name for name in capabilities if name.startswith(prefix)]
        assert names
        for name in names:
            assert remedy in capabilities[name]["reason"], name
            example, began = client.actions_describe(name)["example"], time.monotonic()
            with pytest.raises(NotSupported, match=remedy):
                client.call(example.pop("type"), **example)
            assert time.monotonic() - began < 1


def test_with_buses_but_no_services(sandbox):
    PrivateBus(sandbox), PrivateBus(sandbox, "system")
    client = client_of_new_daemon(sandbox)
    assert_all_are_refused(client, REMEDIES)
    with pytest.raises(NotSupported, match="dbus-user-session"):
        client.service_list(scope="user")


@pytest.mark.parametrize("address", [None, "nonsense", "autolaunch:"])
def test_with_no_buses(sandbox, address):
    if address:
        sandbox.env.update(DBUS_SESSION_BUS_ADDRESS=address, DBUS_SYSTEM_BUS_ADDRESS=address)
    client = client_of_new_daemon(sandbox)
    assert client.events_subscribe() == {"events": ["*"]}
    assert_all_are_refused(client, dict.fromkeys((*REMEDIES, "mpris."), "cannot be reached"))


def test_with_no_jeepney_and_no_programs(sandbox):
    sandbox.env["PATH"] = str(sandbox.home)
    # Without the site module, Python finds none of the distribution's packages.
    client = client_of_new_daemon(sandbox, command=[SYSTEM_PYTHON, "-S", DESKBRID[1]])
    remedies = dict.fromkeys((*REMEDIES, "mpris."), "apt install python3-jeepney")
    programs = {"audio.": "apt install pipewire-pulse", "journal.": "apt install systemd"}
    assert_all_are_refused(client, remedies | programs)


def test_a_hung_bus_delays_capabilities_only_once(sandbox):
    bus = PrivateBus(sandbox, "system")
    client, began = client_of_new_daemon(sandbox), time.monotonic()
    with stopped(bus.process):
        capabilities = client.system_capabilities()["actions"]
    assert time.monotonic() - began < 5
    assert "answer" in capabilities["network.status"]["reason"]


@pytest.mark.parametrize(
    "name", ["a b", "../x", "ssh;reboot", "*", "é", "x" * 300, "getty@", "a\0"]
)
def test_a_bad_unit_name_is_refused_first(bare_daemon, name):
    client = bare_daemon.client()
    for action in ("service.status", "service.start", "service.enable"):
        with pytest.raises(InvalidParams):
            client.call(action, name=name, dry_run=True)
    with pytest.raises(InvalidParams):
        client.journal_query(name, dry_run=True)


@pytest.mark.parametrize(
    ("action", "values", "hint"),
    [
        ("system.inhibit", {"what": ["nap"]}, "what takes"),
        ("notification.send", {"title": "T", "body": "a\0"}, "body must not hold a NUL"),
        ("notification.send", {"title": "T", "icon": "a\0"}, "icon must not hold a NUL"),
        ("notification.send", {"title": "T", "body": "x" * 65537}, "limit"),
        ("notification.send", {"title": "T", "icon": "./a.png"}, "absolute path"),
        ("network.wifi.connect", {"ssid": "x" * 33, "hidden": True}, "32 bytes"),
    ],
)
def test_a_dry_run_refuses_what_needs_no_bus_to_judge(bare_daemon, action, values, hint):
    with pytest.raises(InvalidParams, match=hint):
        bare_daemon.client().call(action, **values, dry_run=True)
