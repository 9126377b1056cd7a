"""What NetworkManager says about the machine and its interfaces."""

import socket
from typing import TypedDict

from deskbrid.host.bus.buses import SystemService
from deskbrid.host.bus.errors import ASK_AN_ADMINISTRATOR, Peer
from deskbrid.host.bus.remote import Objects, Properties, Remote
from deskbrid.protocol.errors import PermissionDenied

NAME = "org.freedesktop.NetworkManager"
DEVICE, ACTIVE, IP4 = f"{NAME}.Device", f"{NAME}.Connection.Active", f"{NAME}.IP4Config"
WIFI_TYPE = 2
NO_OBJECT = "/"

_ROOT = "/org/freedesktop/NetworkManager"
_STATES = {10: "asleep", 20: "disconnected", 30: "disconnecting", 40: "connecting"}
_STATES |= dict.fromkeys((50, 60, 70), "connected")
_CONNECTIVITY = {1: "none", 2: "portal", 3: "limited", 4: "full"}
_ACTIVE_STATES = {1: "connecting", 2: "connected", 3: "disconnecting", 4: "disconnected"}
_DEVICE_STATES = {10: "unmanaged", 20: "unavailable", 30: "disconnected", 100: "connected"}
_DEVICE_STATES |= {110: "disconnecting", 120: "failed"}
_DEVICE_STATES |= dict.fromkeys(range(40, 100, 10), "connecting")
_DEVICE_TYPES = {1: "ethernet", WIFI_TYPE: "wifi", 5: "bluetooth", 8: "modem", 10: "bond"}
_DEVICE_TYPES |= {11: "vlan", 13: "bridge", 16: "tun", 20: "veth", 22: "dummy", 29: "wireguard"}
_DEVICE_TYPES |= {30: "wifi-p2p", 32: "loopback"}
_CONNECTION_TYPES = {"802-11-wireless": "wifi", "802-3-ethernet": "ethernet"}


class NetworkConnection(TypedDict):
    name: str
    type: str
    connection_state: str
    interfaces: list[str]
    is_primary: bool


class NetworkStatus(TypedDict):
    state: str
    connectivity: str
    wifi_enabled: bool
    connections: list[NetworkConnection]


class NetworkInterface(TypedDict):
    name: str
    type: str
    state: str
    connection: str | None
    mac: str | None
    gateway: str | None
    dns: list[str]
    addresses: list[str]


class NetworkManager(SystemService):
    mechanism = "NetworkManager"
    peer = Peer(
        NAME,
        "NetworkManager",
        "Install and start it: apt install network-manager",
        asks_polkit=True,
    )
    root = _ROOT, NAME


def snapshot(manager: Remote) -> Objects:
    """One call costs NetworkManager and us less than one for each interface."""
    return manager.at("/org/freedesktop").managed_objects()


def devices(objects: Objects) -> dict[str, Properties]:
    """Without those that it would only make on demand."""
    known = objects[DEVICE]
    return {path: known[path] for path in objects[NAME][_ROOT]["Devices"] if path in known}


def status(objects: Objects) -> NetworkStatus:
    overall, known = objects[NAME][_ROOT], objects[DEVICE]
    return {
        "state": _STATES.get(overall["State"], "unknown"),
        "connectivity": _CONNECTIVITY.get(overall["Connectivity"], "unknown"),
        "wifi_enabled": overall["WirelessEnabled"] and overall["WirelessHardwareEnabled"],
        "connections": [
            {
                "name": active["Id"],
                "type": _CONNECTION_TYPES.get(active["Type"]) or active["Type"],
                "connection_state": _ACTIVE_STATES.get(active["State"], "unknown"),
                "interfaces": [known[d]["Interface"] for d in active["Devices"] if d in known],
                "is_primary": path == overall.get("PrimaryConnection"),
            }
            for path in overall["ActiveConnections"]
            if (active := objects[ACTIVE].get(path))
        ],
    }


def interface(objects: Objects, device: Properties) -> NetworkInterface:
    def linked(key: str, kind: str) -> Properties:
        return objects[kind].get(device.get(key, NO_OBJECT), {})

    ip4, ip6 = linked("Ip4Config", IP4), linked("Ip6Config", f"{NAME}.IP6Config")
    addresses = [*ip4.get("AddressData", ()), *ip6.get("AddressData", ())]
    return {
        "name": device["Interface"],
        "type": _DEVICE_TYPES.get(device["DeviceType"], "other"),
        "state": _DEVICE_STATES.get(device["State"], "unknown"),
        "connection": linked("ActiveConnection", ACTIVE).get("Id"),
        "mac": device.get("HwAddress") or None,
        "gateway": ip4.get("Gateway") or ip6.get("Gateway") or None,
        "dns": [server["address"][1] for server in ip4.get("NameserverData", ())]
        + [socket.inet_ntop(socket.AF_INET6, server) for server in ip6.get("Nameservers", ())],
        "addresses": [f"{each['address'][1]}/{each['prefix'][1]}" for each in addresses],
    }


def allows(manager: Remote, permission: str) -> bool:
    """Ask before acting: NetworkManager would have polkit prompt, whatever the caller's flags."""
    answers: dict[str, str] = manager.call("GetPermissions")[0]
    return answers.get(f"{NAME}.{permission}", "yes") == "yes"


def require_permission(manager: Remote, permission: str) -> None:
    if not allows(manager, permission):
        raise PermissionDenied(
            f"This user may not do {NAME}.{permission} unasked. {ASK_AN_ADMINISTRATOR}"
        )
