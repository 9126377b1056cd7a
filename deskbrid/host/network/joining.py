"""Joining a Wi-Fi network. The password goes to NetworkManager and into no message or log."""

import contextlib
import os
import pwd
import re
import threading
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from deskbrid import waiting
from deskbrid.host.bus.errors import tolerating
from deskbrid.host.bus.remote import GONE, Heard, Remote
from deskbrid.host.network import radio
from deskbrid.host.network.manager import (
    ACTIVE,
    DEVICE,
    IP4,
    NAME,
    NO_OBJECT,
    NetworkInterface,
    allows,
    interface,
    require_permission,
    snapshot,
)
from deskbrid.protocol.errors import (
    BackendError,
    DeskbridError,
    InvalidParams,
    NotFound,
    NotSupported,
    PermissionDenied,
    timed_out,
)
from deskbrid.protocol.phrases import did_you_mean, quote

if TYPE_CHECKING:
    from deskbrid.host.bus.connection import Call

#: By setting and key, variants.
Settings = dict[str, dict[str, tuple[str, Any]]]

_PROFILE = f"{NAME}.Settings.Connection"
_WIFI, _SECURITY = "802-11-wireless", "802-11-wireless-security"
_ACTIVATED, _DEACTIVATED = 2, 4
_DEVICE_UP, _DEVICE_FAILED = 100, 120
# By NMDeviceStateReason.
_BAD_PASSWORD = (7, 8)
_REASONS = {
    **dict.fromkeys((5, 15, 16, 17), "it gave us no address"),
    **dict.fromkeys((11, 53), "it did not answer"),
}
_PATIENCE = 90


def join(
    manager: Remote, ssid: str, password: str | None, wanted_interface: str | None, hidden: bool
) -> NetworkInterface:
    ready = radio.radios(manager, wanted_interface)
    require_permission(manager, "network-control")
    seen = _find(manager, ready, ssid, hidden)
    device = seen.radio.at(seen.radio.path, DEVICE)
    if password is None and seen.network["is_connected"] and device.get("State") == _DEVICE_UP:
        return _with_addresses(device)
    saved, settings = _saved_profile(device, seen.ssid)
    failures: list[int] = []

    def changed(signal: Heard) -> None:
        if signal.body[0] == _DEVICE_FAILED:
            failures.append(signal.body[2])
        waiting.wake()

    def deactivate(active: str) -> None:
        manager.tell("DeactivateConnection", "o", active)

    def delete(profile: str, _active: str) -> None:
        manager.at(profile, _PROFILE).tell("Delete")

    with device.listen("StateChanged", changed), contextlib.ExitStack() as on_failure:
        if saved and password is None:
            call = manager.begin("ActivateConnection", "ooo", saved.path, device.path, NO_OBJECT)
            (active,) = _undoable(call, deactivate, on_failure)
        else:
            # A copy takes the new password, so that a wrong one cannot destroy the right one.
            settings = _new_settings(manager, settings, seen, password, hidden)
            call = manager.begin(
                "AddAndActivateConnection", "a{sa{sv}}oo", settings, device.path, seen.path
            )
            _, active = _undoable(call, delete, on_failure)
        _await_activation(manager.at(active, ACTIVE), ssid, failures)
        on_failure.pop_all()
    if saved and password is not None:
        saved.call("Delete")
    return _with_addresses(device)


def _undoable(
    call: "Call", undo: Callable[..., None], on_failure: contextlib.ExitStack
) -> tuple[Any, ...]:
    """The reply, which `undo` gets on failure, even if it comes after we have stopped waiting."""

    def undo_late() -> None:
        with contextlib.suppress(DeskbridError):
            undo(*call.result(waiting.deadline(_PATIENCE)))

    try:
        reply = call.result(waiting.deadline(_PATIENCE))
    except DeskbridError:
        if not call.is_collected:
            threading.Thread(target=undo_late, name="wifi-undo", daemon=True).start()
        raise
    on_failure.callback(undo, *reply)
    return reply


def _with_addresses(device: Remote) -> NetworkInterface:
    """NetworkManager publishes addresses a moment after it says that the connection is up."""
    if (config := device.get_all().get("Ip4Config", NO_OBJECT)) != NO_OBJECT:
        ip4 = device.at(config, IP4)
        with contextlib.suppress(BackendError):
            waiting.wait_until(lambda: ip4.get("AddressData"), waiting.briefly(2))
    return interface(snapshot(device), device.get_all())


def _find(manager: Remote, ready: dict[str, Remote], ssid: str, hidden: bool) -> radio.Sighting:
    def look() -> radio.Sighting | None:
        matches = (each for each in radio.sightings(ready) if each.network["ssid"] == ssid)
        return max(matches, key=lambda each: each.network["is_connected"], default=None)

    if not (seen := look()):
        radio.scan(manager, ready, ssid.encode() if hidden else None)
    if seen := seen or look():
        return seen
    names = {sighting.network["ssid"] for sighting in radio.sightings(ready)}
    hint = did_you_mean(
        [quote(name) for name in names if name.casefold() == ssid.casefold()],
        "See network.wifi.scan, or set hidden if it does not announce itself.",
    )
    raise NotFound(f"No Wi-Fi network {quote(ssid)} is in range. {hint}")


def _saved_profile(device: Remote, ssid: bytes) -> tuple[Remote | None, Settings]:
    """The one that was used last."""
    found = []
    for path in device.get("AvailableConnections"):
        with tolerating(*GONE, "PermissionDenied"):
            (settings,) = (profile := device.at(path, _PROFILE)).call("GetSettings")
            wifi = settings.get(_WIFI, {})
            if wifi.get("ssid") == ("ay", ssid) and wifi.get("mode") != ("s", "ap"):
                found.append((profile, settings))
    return max(
        found, key=lambda each: each[1]["connection"].get("timestamp", ("t", 0)), default=(None, {})
    )


def _new_settings(
    manager: Remote, saved: Settings, seen: radio.Sighting, password: str | None, hidden: bool
) -> Settings:
    settings = {name: dict(values) for name, values in saved.items()}
    connection = settings.setdefault("connection", {"id": ("s", seen.network["ssid"])})
    connection["type"] = "s", _WIFI
    connection.pop("uuid", None)
    settings.setdefault(_WIFI, {"ssid": ("ay", seen.ssid), "hidden": ("b", hidden)})
    if security := _security(seen.network, password):
        if saved.get(_SECURITY, {}).get("key-mgmt") == ("s", "sae"):
            # The user chose WPA3 alone, although the network may offer WPA2 as well.
            del security["key-mgmt"]
        settings[_SECURITY] = settings.get(_SECURITY, {}) | security
    if not allows(manager, "settings.modify.system"):
        only_us = "as", [f"user:{pwd.getpwuid(os.getuid()).pw_name}:"]
        is_shared = saved and connection.get("permissions") != only_us
        require_permission(manager, f"settings.modify.{'system' if is_shared else 'own'}")
        connection["permissions"] = only_us
    return settings


def _security(network: radio.WifiNetwork, password: str | None) -> dict[str, tuple[str, Any]]:
    kind, ssid = network["security"], quote(network["ssid"])
    if kind in ("wep", "enterprise"):
        raise NotSupported(
            f"{ssid} has {kind} security. Set it up once with nmcli, then join it with no password."
        )
    if kind in ("open", "owe"):
        if password is not None:
            # Anyone can put up an open network with the name of a private one.
            raise InvalidParams(f"{ssid} is an open network. To join it anyway, give no password.")
        return {"key-mgmt": ("s", kind)} if kind == "owe" else {}
    if password is None:
        raise InvalidParams(f"{ssid} needs a password, and none is saved. Give password.")
    is_valid = 8 <= len(password.encode()) <= 63 or re.fullmatch("[0-9a-fA-F]{64}", password)
    if kind == "wpa-psk" and not is_valid:
        raise InvalidParams("password must have 8 to 63 characters, or 64 hexadecimal digits.")
    return {"key-mgmt": ("s", kind), "psk": ("s", password)}


def _await_activation(active: Remote, ssid: str, failures: list[int]) -> None:
    def outcome() -> int | None:
        with tolerating(*GONE):
            state = active.get("State")
            return state if state in (_ACTIVATED, _DEACTIVATED) else None
        return _DEACTIVATED

    state = active.connection.wait_until(outcome, _PATIENCE)
    if state is None:
        raise timed_out(f"Joining {quote(ssid)} took too long, and was called off.")
    if state == _DEACTIVATED:
        reason = failures[0] if failures else 0
        if reason in _BAD_PASSWORD:
            raise PermissionDenied(
                f"{quote(ssid)} did not take the password. Give the right one.", reason=reason
            )
        raise BackendError(
            f"Cannot join {quote(ssid)}: {_REASONS.get(reason, 'NetworkManager gave up')}. "
            "See journal.query for the unit NetworkManager.",
            reason=reason,
        )
