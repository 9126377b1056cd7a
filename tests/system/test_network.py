"""Wi-Fi, against a mock of NetworkManager."""

import json
import os
import pwd

import pytest

from deskbrid.protocol.errors import (
    BackendError,
    InvalidParams,
    NotFound,
    NotSupported,
    PermissionDenied,
)
from tests.rigs.buses import PrivateBus
from tests.rigs.daemon import Daemon
from tests.rigs.mocks.network_manager import (
    ACTIVATION,
    ADD,
    DEVICE,
    HOME,
    NM,
    PASSWORD,
    PROFILE,
    ROOT,
    SECURITY,
    WIRELESS,
    WLAN,
    start_network_manager,
)
from tests.rigs.poll import becomes


@pytest.fixture
def nm(sandbox):
    return start_network_manager(PrivateBus(sandbox, "system"))


@pytest.fixture
def daemon(sandbox, nm):
    with Daemon(sandbox, config={"log_level": "debug"}, env={"DESKBRID_DESKTOP": "none"}) as made:
        yield made


@pytest.fixture
def client(daemon):
    return daemon.client()


def profiles(nm):
    return nm.get(f"{ROOT}/Settings", f"{NM}.Settings", "Connections")


def answer_permissions(nm, answers):
    named = {f"{NM}.{name}": answer for name, answer in answers.items()}
    nm.add_method(ROOT, NM, "GetPermissions", "", "a{ss}", f"ret = {named}")


def test_scanning_waits_for_the_result(nm, client):
    networks = client.network_wifi_scan()["networks"]
    assert [(each["ssid"], each["signal"], each["security"]) for each in networks] == [
        ("Open", 90, "open"),
        (HOME, 70, "wpa-psk"),
        ("Office", 50, "enterprise"),
        ("New", 40, "sae"),
    ]
    assert client.network_wifi_scan(rescan=False)["networks"] == networks
    assert nm.calls("RequestScan", WLAN) == [[{}]]
    nm.add_method(WLAN, WIRELESS, "RequestScan", "a{sv}")
    with pytest.raises(BackendError, match="scan did not end"):
        client.network_wifi_scan(timeout_ms=500)


def test_joining_with_a_password_that_is_in_no_argument_or_log(nm, daemon, client):
    words = "network", "wifi", "connect", HOME, "--password", "-"
    done = daemon.cli(*words, input=f"{PASSWORD}\n".encode())
    joined = json.loads(done.stdout)
    assert (joined["name"], joined["state"], joined["connection"]) == ("wlan0", "connected", HOME)
    ((settings, device, point),) = nm.calls(ADD, ROOT)
    assert (device, point) == (WLAN, f"{ROOT}/AccessPoint/ap0")
    assert settings["802-11-wireless"]["ssid"] == ("ay", HOME.encode())
    assert settings[SECURITY] == {"key-mgmt": ("s", "wpa-psk"), "psk": ("s", PASSWORD)}
    assert PASSWORD not in daemon.log + done.stdout.decode()
    (connection,) = client.network_status()["connections"]
    assert (connection["name"], connection["type"], connection["interfaces"]) == (
        HOME,
        "wifi",
        ["wlan0"],
    )
    states = {each["name"]: each["state"] for each in client.network_interfaces()["interfaces"]}
    assert states == {"eth0": "unavailable", "wlan0": "connected"}


def test_a_saved_network_survives_a_wrong_password_and_is_never_doubled(nm, client):
    client.network_wifi_connect(HOME, password=PASSWORD)
    (saved,) = profiles(nm)
    with pytest.raises(PermissionDenied, match="did not take the password") as failure:
        client.network_wifi_connect(HOME, password="wrong horse")
    assert "horse" not in str(failure.value.to_wire())
    becomes(lambda: profiles(nm), [saved])
    with pytest.raises(BackendError, match="called off"):
        client.network_wifi_connect(HOME, password="slow horse", timeout_ms=700)
    becomes(lambda: profiles(nm), [saved])
    client.network_wifi_connect(HOME)
    nm.set(WLAN, WIRELESS, ActiveAccessPoint=("o", f"{ROOT}/AccessPoint/ap0"))
    assert client.network_wifi_connect(HOME)["state"] == "connected"
    assert nm.calls("ActivateConnection", ROOT) == [[saved, WLAN, "/"]]
    client.network_wifi_connect(HOME, password=PASSWORD)
    assert len(profiles(nm)) == 1


def test_a_profile_that_is_added_after_the_deadline_is_removed(nm, client):
    nm.add_method(ROOT, NM, ADD, "a{sa{sv}}oo", "oo", f"time.sleep(2){ACTIVATION}")
    with pytest.raises(BackendError, match=ADD):
        client.network_wifi_connect(HOME, password="wrong horse", timeout_ms=1500)
    assert len(nm.calls(ADD, ROOT)) == 1
    becomes(lambda: profiles(nm), [])


def change_saved(nm, setting, key, variant):
    (path,) = profiles(nm)
    settings = nm.do("GetSettings", path=path, interface=PROFILE)
    settings[setting][key] = variant
    nm.do("Update", "a{sa{sv}}", settings, path=path, interface=PROFILE)


def test_a_new_password_does_not_weaken_a_wpa3_profile(nm, client):
    client.network_wifi_connect(HOME, password=PASSWORD)
    change_saved(nm, SECURITY, "key-mgmt", ("s", "sae"))
    client.network_wifi_connect(HOME, password=PASSWORD)
    assert nm.calls(ADD, ROOT)[-1][0][SECURITY]["key-mgmt"] == ("s", "sae")


def test_a_profile_is_not_taken_from_its_other_users(nm, client):
    client.network_wifi_connect(HOME, password=PASSWORD)
    users = [f"user:{pwd.getpwuid(os.getuid()).pw_name}:", "user:bo:"]
    change_saved(nm, "connection", "permissions", ("as", users))
    answer_permissions(nm, {"settings.modify.system": "auth"})
    with pytest.raises(PermissionDenied, match=r"modify\.system"):
        client.network_wifi_connect(HOME, password=PASSWORD)
    assert len(nm.calls(ADD, ROOT)) == 1


def test_what_cannot_work_is_refused_before_anything_changes(nm, client):
    for values, kind, hint in (
        ({"ssid": HOME}, InvalidParams, "needs a password"),
        ({"ssid": HOME, "password": "horse"}, InvalidParams, "8 to 63"),
        ({"ssid": HOME, "password": "horse\0horse"}, InvalidParams, "NUL"),
        ({"ssid": "Open", "password": PASSWORD}, InvalidParams, "open network"),
        ({"ssid": "Office", "password": PASSWORD}, NotSupported, "nmcli"),
        ({"ssid": "open"}, NotFound, 'Did you mean "Open"'),
        ({"ssid": "Secret", "hidden": True}, NotFound, "in range"),
        ({"ssid": "x" * 33, "hidden": True}, InvalidParams, "32 bytes"),
        ({"ssid": "Open", "interface": "eth0"}, NotFound, "Try wlan0"),
    ):
        with pytest.raises(kind, match=hint) as failure:
            client.network_wifi_connect(**values)
        assert "horse" not in failure.value.message
    assert nm.calls("RequestScan", WLAN)[-1] == [{"ssids": ("aay", [b"Secret"])}]
    nm.set(WLAN, DEVICE, State=("u", 20))
    with pytest.raises(NotSupported, match="Wi-Fi is off"):
        client.network_wifi_connect("Open")
    assert nm.calls(ADD, ROOT) == []


def test_polkit_never_gets_to_prompt(nm, client):
    answer_permissions(nm, {"network-control": "auth", "wifi.scan": "auth"})
    with pytest.raises(PermissionDenied, match="network-control"):
        client.network_wifi_connect("Open")
    with pytest.raises(PermissionDenied, match=r"wifi\.scan"):
        client.network_wifi_scan()
    assert nm.calls(ADD, ROOT) == nm.calls("RequestScan", WLAN) == []
    answer_permissions(nm, {"settings.modify.system": "auth"})
    client.network_wifi_connect("Open")
    ((settings, *_),) = nm.calls(ADD, ROOT)
    user = pwd.getpwuid(os.getuid()).pw_name
    assert settings["connection"]["permissions"] == ("as", [f"user:{user}:"])
    assert SECURITY not in settings
