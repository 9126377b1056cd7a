"""Bluetooth devices, through BlueZ."""

import contextlib
import threading
from typing import TypedDict

from deskbrid import waiting
from deskbrid.host.bus.buses import SystemBus, SystemService
from deskbrid.host.bus.errors import Peer, last_word, tolerating
from deskbrid.host.bus.remote import Properties, Remote
from deskbrid.protocol.errors import (
    BackendError,
    DeskbridError,
    InvalidParams,
    NotFound,
    NotSupported,
    timed_out,
)
from deskbrid.protocol.phrases import quote

SCAN_SECONDS = 120
_ADAPTER, _DEVICE = "org.bluez.Adapter1", "org.bluez.Device1"
_PATIENCE = 30
# Someone may have to compare two numbers.
_PAIRING_PATIENCE = 60


class BluetoothAdapter(TypedDict):
    address: str
    name: str
    is_powered: bool
    is_scanning: bool


class BluetoothDevice(TypedDict):
    """rssi is the signal in dBm while a scan sees the device; battery is in percent."""

    address: str
    name: str
    icon: str | None
    rssi: int | None
    battery: int | None
    is_paired: bool
    is_trusted: bool
    is_connected: bool


class BluetoothList(TypedDict):
    adapters: list[BluetoothAdapter]
    devices: list[BluetoothDevice]


class Bluez(SystemService):
    mechanism = "BlueZ"
    peer = Peer("org.bluez", "BlueZ", "Plug in an adapter, and install it: apt install bluez")
    root = "/", "org.freedesktop.DBus.ObjectManager"

    def __init__(self, bus: SystemBus) -> None:
        super().__init__(bus)
        self._lock = threading.Lock()
        self._scanning: set[Remote] = set()
        # A forgotten scan drains the battery and makes headphones stutter.
        self._forgotten = waiting.Lull(SCAN_SECONDS, self._give_up_scanning)

    def everything(self) -> BluetoothList:
        adapters, devices = self._objects()
        return {
            "adapters": [
                {
                    "address": adapter["Address"],
                    "name": adapter["Alias"],
                    "is_powered": adapter["Powered"],
                    "is_scanning": adapter["Discovering"],
                }
                for adapter in adapters.values()
            ],
            "devices": [_device(device) for device in devices.values()],
        }

    def start_scan(self) -> None:
        manager = self.manager()
        for path in _powered(self._objects()[0]):
            adapter = manager.at(path, _ADAPTER)
            with self._lock:
                self._scanning.add(adapter)
            self._forgotten.poke()
            with tolerating("InProgress"):
                adapter.call("StartDiscovery", patience=_PATIENCE)

    def stop_scan(self) -> None:
        with self._lock:
            adapters, self._scanning = self._scanning, set()
        for adapter in adapters:
            # Turning an adapter off, or losing the bus, has ended our scan already.
            with tolerating("Failed", "NotReady", "UnknownObject", "UnknownMethod"):
                if adapter.connection.is_open:
                    adapter.call("StopDiscovery", patience=_PATIENCE)

    def _give_up_scanning(self) -> None:
        with contextlib.suppress(DeskbridError):
            self.stop_scan()

    def connect(self, wanted: str) -> BluetoothDevice:
        remote, device = self._find(wanted, must_be_powered=True)
        # Connect also adds profiles to a connection that is there, which is not ours to end.
        cancel = None if device["Connected"] else "Disconnect"
        with tolerating("AlreadyConnected"):
            _call_or_cancel(remote, "Connect", cancel, _PATIENCE)
        return self._once(remote, "Connected", True)

    def disconnect(self, wanted: str) -> BluetoothDevice:
        remote, _ = self._find(wanted)
        with tolerating("NotConnected"):
            remote.call("Disconnect", patience=_PATIENCE)
        return self._once(remote, "Connected", False)

    def pair(self, wanted: str, trust: bool) -> BluetoothDevice:
        remote, device = self._find(wanted, must_be_powered=True)
        if not device["Paired"]:
            _call_or_cancel(remote, "Pair", "CancelPairing", _PAIRING_PATIENCE)
        if trust:
            remote.set("Trusted", "b", True)
        return self._once(remote, "Paired", True)

    def forget(self, wanted: str) -> str:
        remote, device = self._find(wanted)
        adapter = remote.at(device["Adapter"], _ADAPTER)
        adapter.call("RemoveDevice", "o", remote.path, patience=_PATIENCE)
        return str(device["Address"])

    def _objects(self) -> tuple[dict[str, Properties], dict[str, Properties]]:
        """The adapters and the devices, by path."""
        objects = self.manager().managed_objects()
        batteries = objects["org.bluez.Battery1"]
        return dict(sorted(objects[_ADAPTER].items())), {
            path: batteries.get(path, {}) | device
            for path, device in sorted(objects[_DEVICE].items())
        }

    def _find(self, wanted: str, *, must_be_powered: bool = False) -> tuple[Remote, Properties]:
        adapters, devices = self._objects()
        usable = _powered(adapters) if must_be_powered else adapters
        devices = {path: device for path, device in devices.items() if device["Adapter"] in usable}
        paths = [path for path, d in devices.items() if d["Address"].upper() == wanted.upper()] or [
            path for path, d in devices.items() if d["Alias"].casefold() == wanted.casefold()
        ]
        addresses = sorted({devices[path]["Address"] for path in paths})
        if not addresses:
            raise NotFound(f"BlueZ knows no device {quote(wanted)}. Find it with bluetooth.scan.")
        if len(addresses) > 1:
            raise InvalidParams(
                f"Several devices are called {quote(wanted)}. Say {' or '.join(addresses)}."
            )
        # Each adapter that has seen a device has an object for it.
        path = max(paths, key=lambda path: (devices[path]["Connected"], devices[path]["Paired"]))
        return self.manager().at(path, _DEVICE), devices[path]

    def _once(self, remote: Remote, name: str, value: bool) -> BluetoothDevice:
        def probe() -> Properties | None:
            device = self._objects()[1].get(remote.path)
            return device if device and device[name] == value else None

        if device := remote.connection.wait_until(probe, waiting.PATIENCE):
            return _device(device)
        state = f"{'not ' if value else 'still '}{name.lower()}"
        raise timed_out(f"BlueZ took the request, but the device is {state}. Try again.")


def _powered(adapters: dict[str, Properties]) -> list[str]:
    if not adapters:
        raise NotSupported("This machine has no Bluetooth adapter. Plug one in.")
    if powered := [path for path, adapter in adapters.items() if adapter["Powered"]]:
        return powered
    raise NotSupported("Bluetooth is off. Turn it on: bluetoothctl power on")


def _call_or_cancel(device: Remote, method: str, cancel: str | None, patience: float) -> None:
    try:
        device.call(method, patience=patience)
    except BackendError as error:
        if cancel and not last_word(error):
            # We stopped waiting, so it must not succeed behind the caller's back.
            device.tell(cancel)
        elif last_word(error).startswith("Authentication"):
            remedy = "If it needs a code, open the desktop's Bluetooth settings or bluetoothctl."
            raise BackendError(f"{error.message} {remedy}", **error.details) from None
        elif last_word(error) in ("Failed", "ConnectionAttemptFailed"):
            remedy = "Check that the device is on and in range."
            raise BackendError(f"{error.message} {remedy}", **error.details) from None
        raise


def _device(device: Properties) -> BluetoothDevice:
    return {
        "address": device["Address"],
        "name": device["Alias"],
        "icon": device.get("Icon") or None,
        "rssi": device.get("RSSI"),
        "battery": device.get("Percentage"),
        "is_paired": device["Paired"],
        "is_trusted": device["Trusted"],
        "is_connected": device["Connected"],
    }
