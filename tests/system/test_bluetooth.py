"""Bluetooth, against a mock of BlueZ."""

import pytest

from deskbrid.protocol.errors import BackendError, InvalidParams, NotFound, NotSupported
from tests.rigs.buses import PrivateBus, client_of_new_daemon
from tests.rigs.mocks.bluez import ADAPTER, ADDRESS, DEVICE, HCI, MOCK, PHONES, start_bluez
from tests.rigs.poll import becomes


@pytest.fixture
def bluez(sandbox):
    return start_bluez(PrivateBus(sandbox, "system"))


@pytest.fixture
def client(sandbox, bluez):
    return client_of_new_daemon(sandbox)


def test_from_scanning_to_forgetting(bluez, client):
    bluez.add_properties(PHONES, "org.bluez.Battery1", Percentage=("y", 80))
    found = client.bluetooth_scan(wait_ms=0)
    assert [(a["name"], a["is_scanning"]) for a in found["adapters"]] == [("Laptop", True)]
    (device,) = found["devices"]
    assert [device[key] for key in ("address", "name", "rssi", "battery")] == [
        ADDRESS,
        "Hörer",
        -79,
        80,
    ]
    for _ in range(2):
        assert not client.bluetooth_scan_stop()["adapters"][0]["is_scanning"]
    assert bluez.calls("StopDiscovery", HCI) == [[]]
    assert client.bluetooth_pair(ADDRESS.lower()) == {**device, "is_paired": True}
    assert client.bluetooth_pair(ADDRESS, trust=True)["is_trusted"]
    assert (bluez.calls("Pair", PHONES), bluez.get(PHONES, DEVICE, "Trusted")) == ([[]], True)
    assert client.bluetooth_connect("hörer")["is_connected"]
    assert bluez.get(PHONES, DEVICE, "Connected")
    assert not client.bluetooth_disconnect(ADDRESS)["is_connected"]
    assert not bluez.get(PHONES, DEVICE, "Connected")
    assert client.bluetooth_forget("Hörer") == {"address": ADDRESS}
    assert bluez.calls("RemoveDevice", HCI) == [[PHONES]]
    assert client.bluetooth_list()["devices"] == []


def test_failures_have_remedies(bluez, client):
    bluez.refuse(PHONES, DEVICE, "Disconnect", "", "org.bluez.Error.NotConnected")
    assert not client.bluetooth_disconnect(ADDRESS)["is_connected"]
    bluez.refuse(PHONES, DEVICE, "Connect", "", "org.bluez.Error.Failed", "page-timeout")
    with pytest.raises(BackendError, match=r"page-timeout.*in range"):
        client.bluetooth_connect(ADDRESS)
    bluez.refuse(PHONES, DEVICE, "Pair", "", "org.bluez.Error.AuthenticationFailed")
    with pytest.raises(BackendError, match="needs a code"):
        client.bluetooth_pair(ADDRESS)
    bluez.add_method(PHONES, DEVICE, "Connect")
    with pytest.raises(BackendError, match="is not connected"):
        client.bluetooth_connect(ADDRESS, timeout_ms=500)


def test_pairing_that_runs_out_of_time_is_cancelled(bluez, client):
    bluez.add_method(PHONES, DEVICE, "Pair", code="time.sleep(1)")
    with pytest.raises(BackendError) as failure:
        client.bluetooth_pair(ADDRESS, timeout_ms=500)
    assert failure.value.details["timed_out"]
    becomes(lambda: bluez.calls("CancelPairing", PHONES), [[]])


def test_running_out_of_time_drops_no_connection_that_was_there(bluez, client):
    client.bluetooth_connect(ADDRESS)
    bluez.add_method(PHONES, DEVICE, "Connect", code="time.sleep(1)")
    with pytest.raises(BackendError):
        client.bluetooth_connect(ADDRESS, timeout_ms=500)
    assert client.bluetooth_list()["devices"][0]["is_connected"]


def test_no_guessing_between_devices(bluez, client):
    bluez.do("AddDevice", "sss", "hci0", "66:66:66:66:66:66", "Hörer", interface=MOCK)
    with pytest.raises(InvalidParams, match=f"Say {ADDRESS} or 66"):
        client.bluetooth_pair("Hörer")
    with pytest.raises(NotFound, match=r"bluetooth\.scan"):
        client.bluetooth_forget("../Hör")
    assert bluez.calls("Pair", PHONES) == bluez.calls("RemoveDevice", HCI) == []


def test_with_the_adapter_off_or_gone(bluez, client):
    bluez.set(HCI, ADAPTER, Powered=("b", False))
    with pytest.raises(NotSupported, match="power on"):
        client.bluetooth_connect(ADDRESS)
    bluez.do("RemoveAdapterWithDevices", "s", "hci0", interface=MOCK)
    with pytest.raises(NotSupported, match="no Bluetooth adapter"):
        client.bluetooth_scan()
