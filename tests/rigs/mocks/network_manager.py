from tests.rigs.buses import Mock

NM, ROOT = "org.freedesktop.NetworkManager", "/org/freedesktop/NetworkManager"
DEVICE, WIRELESS, WLAN = f"{NM}.Device", f"{NM}.Device.Wireless", f"{ROOT}/Devices/wlan0"
HOME, PASSWORD, SECURITY = "Café -1", "correct horse", "802-11-wireless-security"
ADD, PROFILE = "AddAndActivateConnection", f"{NM}.Settings.Connection"
# The template's own version drops the settings, and can never fail.
ACTIVATION = f"""
profile = objects['{ROOT}/Settings'].AddConnection(args[0])
active = self.activate_connection(self, profile, args[1], args[2])
device = objects[args[1]]
device.props['{DEVICE}']['AvailableConnections'].append(profile)
password = args[0].get('{SECURITY}', {{}}).get('psk', '{PASSWORD}')
if password != '{PASSWORD}':
    state = dbus.UInt32(1 if 'slow' in password else 4)
    objects[active].Set('{NM}.Connection.Active', 'State', state)
    device.EmitSignal('{DEVICE}', 'StateChanged', 'uuu', [120, 60, 7])
ret = (profile, active)
"""


def start_network_manager(bus):
    mock = Mock(bus, NM, "/org/freedesktop", "networkmanager")
    mock.do("AddEthernetDevice", "ssi", "eth0", "eth0", 20)
    mock.do("AddWiFiDevice", "ssi", "wlan0", "wlan0", 30)
    for number, (ssid, strength, security) in enumerate(
        ((HOME, 70, 0x100), ("Open", 90, 0), ("Office", 50, 0x200), ("New", 40, 0x400), ("", 99, 0))
    ):
        point = WLAN, f"ap{number}", ssid, f"00:00:00:00:00:0{number}", 2, 2412, 54000
        mock.do("AddAccessPoint", "ssssuuuyu", *point, strength, security)
    mock.add_properties(WLAN, WIRELESS, LastScan=("x", -1), ActiveAccessPoint=("o", "/"))
    scanned = f"self.Set('{WIRELESS}', 'LastScan', dbus.Int64(time.monotonic_ns()))"
    mock.add_method(WLAN, WIRELESS, "RequestScan", "a{sv}", code=scanned)
    mock.add_method(ROOT, NM, ADD, "a{sa{sv}}oo", "oo", ACTIVATION)
    return mock
