"""Batteries, through UPower."""

from typing import TypedDict

from deskbrid.host.bus.buses import SystemService
from deskbrid.host.bus.errors import Peer
from deskbrid.host.bus.remote import Properties

_NAME = "org.freedesktop.UPower"
_STATES = {1: "charging", 2: "discharging", 3: "empty", 4: "full", 5: "paused", 6: "paused"}
_MAINS = 1
_KINDS = {2: "battery", 3: "ups", 5: "mouse", 6: "keyboard", 8: "phone", 10: "tablet"}
_KINDS |= {
    12: "gamepad",
    13: "pen",
    14: "touchpad",
    17: "headset",
    18: "speakers",
    19: "headphones",
}


class Charge(TypedDict):
    percentage: float | None
    state: str | None
    seconds_to_empty: int | None
    seconds_to_full: int | None


class Battery(Charge):
    """state is charging, discharging, empty, full, paused or unknown."""

    kind: str
    model: str


class BatteryStatus(Charge):
    on_battery: bool
    batteries: list[Battery]


class UPower(SystemService):
    mechanism = "UPower"
    peer = Peer(_NAME, "UPower", "Install it: apt install upower")
    root = "/org/freedesktop/UPower", _NAME

    def status(self) -> BatteryStatus:
        manager = self.manager()
        (combined,) = manager.call("GetDisplayDevice")
        devices = manager.get_all_of(manager.call("EnumerateDevices")[0], f"{_NAME}.Device")
        return {
            **_charge(manager.at(combined, f"{_NAME}.Device").get_all()),
            "on_battery": manager.get("OnBattery"),
            "batteries": [
                {
                    "kind": _KINDS.get(device["Type"], "other"),
                    **_charge(device),
                    "model": device["Model"],
                }
                for device in devices.values()
                if device.get("IsPresent") and device["Type"] != _MAINS
            ],
        }


def _charge(device: Properties) -> Charge:
    is_present = device["IsPresent"]
    return {
        "percentage": round(device["Percentage"], 1) if is_present else None,
        "state": _STATES.get(device["State"], "unknown") if is_present else None,
        "seconds_to_empty": device.get("TimeToEmpty") or None,
        "seconds_to_full": device.get("TimeToFull") or None,
    }
