"""Network interfaces and Wi-Fi."""

from typing import Annotated, TypedDict

from deskbrid.host.bus.buses import JEEPNEY
from deskbrid.host.network import joining, manager, radio
from deskbrid.host.network.manager import NetworkInterface, NetworkManager, NetworkStatus
from deskbrid.host.network.radio import WifiNetwork
from deskbrid.protocol.action import action
from deskbrid.protocol.errors import InvalidParams
from deskbrid.protocol.parameters import Param

Interface = Annotated[str | None, Param("Only this Wi-Fi interface, such as wlan0")]
_SSID_BYTES = 32


class NetworkInterfaces(TypedDict):
    interfaces: list[NetworkInterface]


class WifiNetworks(TypedDict):
    networks: list[WifiNetwork]


@action("network.status", effect="read", modules=JEEPNEY)
def status(network: NetworkManager, /) -> NetworkStatus:
    """Say whether the machine is online, and through which connections.

    connectivity is full, limited, portal (a page wants a login), none or unknown.
    """
    return manager.status(manager.snapshot(network.manager()))


@action("network.interfaces", effect="read", modules=JEEPNEY)
def interfaces(network: NetworkManager, /) -> NetworkInterfaces:
    """List the network interfaces with their addresses."""
    objects = manager.snapshot(network.manager())
    devices = manager.devices(objects).values()
    return {"interfaces": [manager.interface(objects, device) for device in devices]}


@action("network.wifi.scan", effect="read", modules=JEEPNEY)
def scan(
    network: NetworkManager,
    /,
    *,
    interface: Interface = None,
    rescan: Annotated[bool, Param("false answers at once, from the last scan")] = True,
) -> WifiNetworks:
    """List the Wi-Fi access points in range, strongest first. A scan takes a few seconds."""
    remote = network.manager()
    ready = radio.radios(remote, interface)
    if rescan:
        radio.scan(remote, ready)
    return {"networks": [sighting.network for sighting in radio.sightings(ready)]}


def _check_ssid(ssid: str, hidden: bool = False, **_: object) -> None:
    # A name from a scan can be longer, since its bytes may be escaped.
    if hidden and len(ssid.encode()) > _SSID_BYTES:
        raise InvalidParams(f"ssid is longer than the limit of {_SSID_BYTES} bytes.")


@action(
    "network.wifi.connect",
    effect="admin",
    example={"ssid": "Home"},
    modules=JEEPNEY,
    check=_check_ssid,
)
def connect(
    network: NetworkManager,
    /,
    *,
    ssid: Annotated[str, Param("The network's name")],
    password: Annotated[
        str | None, Param("Unless it is saved. On a command line, give - and pipe it in")
    ] = None,
    interface: Interface = None,
    hidden: Annotated[bool, Param("The network does not announce its name")] = False,
) -> NetworkInterface:
    """Join a Wi-Fi network, and wait until it is usable.

    A new network or password is saved only if it works; a wrong password is permission_denied.
    """
    return joining.join(network.manager(), ssid, password, interface, hidden)
