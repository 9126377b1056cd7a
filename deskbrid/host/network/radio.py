"""Wi-Fi interfaces, and the networks that they see."""

from typing import NamedTuple, TypedDict

from deskbrid.host.bus.errors import tolerating
from deskbrid.host.bus.remote import Properties, Remote
from deskbrid.host.network.manager import NAME, WIFI_TYPE, devices, require_permission, snapshot
from deskbrid.protocol.errors import NotFound, NotSupported, timed_out
from deskbrid.protocol.phrases import quote

_WIRELESS = f"{NAME}.Device.Wireless"
_DISCONNECTED = 30
_SCAN_PATIENCE = 20
_PRIVACY = 0x1
# By NM80211ApSecurityFlags. A network that takes both WPA2 and WPA3 counts as the first.
_SECURITY = {0x100: "wpa-psk", 0x400: "sae", 0x2200: "enterprise", 0x1800: "owe"}


class WifiNetwork(TypedDict):
    """signal is in percent. security is open, owe, wep, wpa-psk, sae or enterprise."""

    ssid: str
    bssid: str
    signal: int
    frequency_mhz: int
    security: str
    interface: str
    is_connected: bool


class Sighting(NamedTuple):
    radio: Remote
    path: str
    #: Any bytes; the record has them as text.
    ssid: bytes
    network: WifiNetwork


def radios(manager: Remote, wanted: str | None) -> dict[str, Remote]:
    """By name, the interfaces that are ready."""
    known = devices(snapshot(manager))
    found = {path: device for path, device in known.items() if device["DeviceType"] == WIFI_TYPE}
    names = [device["Interface"] for device in found.values()]
    if not names:
        raise NotSupported("This machine has no Wi-Fi interface. Plug one in.")
    if wanted and wanted not in names:
        raise NotFound(f"There is no Wi-Fi interface {quote(wanted)}. Try {' or '.join(names)}.")
    ready = {
        device["Interface"]: manager.at(path, _WIRELESS)
        for path, device in found.items()
        if wanted in (None, device["Interface"]) and device["State"] >= _DISCONNECTED
    }
    if not ready:
        raise NotSupported("Wi-Fi is off or unmanaged. Turn it on: nmcli radio wifi on")
    return ready


def scan(manager: Remote, ready: dict[str, Remote], hidden_ssid: bytes | None = None) -> None:
    require_permission(manager, "wifi.scan")
    options = {"ssids": ("aay", [hidden_ssid])} if hidden_ssid else {}
    before = {}
    for radio in ready.values():
        last = radio.get("LastScan")
        # Older releases refuse while they connect, and then what was seen must do.
        with tolerating("NotAllowed"):
            radio.call("RequestScan", "a{sv}", options)
            before[radio] = last
    if not manager.connection.wait_until(
        lambda: all(radio.get("LastScan") != last for radio, last in before.items()), _SCAN_PATIENCE
    ):
        raise timed_out("The Wi-Fi scan did not end in time. Try again, or set rescan to false.")


def sightings(ready: dict[str, Remote]) -> list[Sighting]:
    """The strongest first. Those with no name are left out."""
    found = []
    for name, radio in ready.items():
        state = radio.get_all()
        for path, point in radio.get_all_of(state["AccessPoints"], f"{NAME}.AccessPoint").items():
            network: WifiNetwork = {
                "ssid": point["Ssid"].decode(errors="backslashreplace"),
                "bssid": point["HwAddress"],
                "signal": point["Strength"],
                "frequency_mhz": point["Frequency"],
                "security": _security(point),
                "interface": name,
                "is_connected": path == state["ActiveAccessPoint"],
            }
            if point["Ssid"]:
                found.append(Sighting(radio, path, point["Ssid"], network))
    return sorted(found, key=lambda sighting: -sighting.network["signal"])


def _security(point: Properties) -> str:
    flags = point["WpaFlags"] | point["RsnFlags"]
    otherwise = "wep" if point["Flags"] & _PRIVACY else "open"
    return next((name for mask, name in _SECURITY.items() if flags & mask), otherwise)
