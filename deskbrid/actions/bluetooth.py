"""Bluetooth."""

from typing import Annotated, TypedDict

from deskbrid import waiting
from deskbrid.host.bluetooth import BluetoothDevice, BluetoothList, Bluez
from deskbrid.host.bus.buses import JEEPNEY
from deskbrid.protocol.action import action
from deskbrid.protocol.parameters import Param

Address = Annotated[str, Param("A device's address, or its whole name")]
_EXAMPLE = {"address": "00:1B:66:A1:23:45"}


class BluetoothAddress(TypedDict):
    address: str


@action("bluetooth.list", effect="read", modules=JEEPNEY)
def list_devices(bluez: Bluez, /) -> BluetoothList:
    """List the adapters, and the devices that are paired or were seen lately."""
    return bluez.everything()


@action("bluetooth.scan", effect="admin", modules=JEEPNEY)
def scan(
    bluez: Bluez,
    /,
    *,
    wait_ms: Annotated[int, Param("How long to listen before replying", range=(0, 60000))] = 5000,
) -> BluetoothList:
    """Look for devices nearby.

    The scan goes on for two minutes or until bluetooth.scan_stop, and bluetooth.list shows what
    else it finds. BlueZ forgets unpaired devices soon after a scan ends.
    """
    bluez.start_scan()
    waiting.pause(wait_ms / 1000)
    return bluez.everything()


@action("bluetooth.scan_stop", effect="admin", modules=JEEPNEY)
def scan_stop(bluez: Bluez, /) -> BluetoothList:
    """End our scan. An adapter stays scanning if another program has asked it to."""
    bluez.stop_scan()
    return bluez.everything()


@action("bluetooth.connect", effect="admin", example=_EXAMPLE, modules=JEEPNEY)
def connect(bluez: Bluez, /, *, address: Address) -> BluetoothDevice:
    """Connect to a device. Most need bluetooth.pair first."""
    return bluez.connect(address)


@action("bluetooth.disconnect", effect="admin", example=_EXAMPLE, modules=JEEPNEY)
def disconnect(bluez: Bluez, /, *, address: Address) -> BluetoothDevice:
    """Disconnect from a device. It stays paired."""
    return bluez.disconnect(address)


@action("bluetooth.pair", effect="admin", example=_EXAMPLE, modules=JEEPNEY)
def pair(
    bluez: Bluez,
    /,
    *,
    address: Address,
    trust: Annotated[bool, Param("Let it connect by itself from now on")] = False,
) -> BluetoothDevice:
    """Pair with a device. If it needs a code, the desktop's own Bluetooth agent asks the user."""
    return bluez.pair(address, trust)


@action("bluetooth.forget", effect="admin", example=_EXAMPLE, modules=JEEPNEY)
def forget(bluez: Bluez, /, *, address: Address) -> BluetoothAddress:
    """Disconnect from a device and delete its pairing."""
    return {"address": bluez.forget(address)}
