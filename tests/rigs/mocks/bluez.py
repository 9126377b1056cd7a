from tests.rigs.buses import Mock

ADAPTER, DEVICE, MOCK = "org.bluez.Adapter1", "org.bluez.Device1", "org.bluez.Mock"
HCI, ADDRESS = "/org/bluez/hci0", "11:22:33:AA:BB:CC"
PHONES = f"{HCI}/dev_11_22_33_AA_BB_CC"


def start_bluez(bus):
    mock = Mock(bus, "org.bluez", "/", "bluez5")
    mock.do("AddAdapter", "ss", "hci0", "Laptop", interface=MOCK)
    mock.do("AddDevice", "sss", "hci0", ADDRESS, "Hörer", interface=MOCK)
    # The template announces these changes, but does not keep them as BlueZ does.
    for path, interface, method, name, value in (
        (HCI, ADAPTER, "StartDiscovery", "Discovering", True),
        (HCI, ADAPTER, "StopDiscovery", "Discovering", False),
        (PHONES, DEVICE, "Connect", "Connected", True),
        (PHONES, DEVICE, "Disconnect", "Connected", False),
        (PHONES, DEVICE, "Pair", "Paired", True),
    ):
        mock.add_method(path, interface, method, code=f"self.Set({interface!r}, {name!r}, {value})")
    return mock
