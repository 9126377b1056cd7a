"""The brightness of built-in screens."""

import contextlib
import os
from typing import TypedDict

from deskbrid.host.bus.remote import Remote
from deskbrid.host.files import os_failure
from deskbrid.host.systemd.logind import Logind
from deskbrid.protocol.errors import NotFound, NotSupported, PermissionDenied
from deskbrid.protocol.phrases import quote
from deskbrid.services import Service

FOLDER = "/sys/class/backlight"
# The kernel's advice, for a panel that has several.
_TYPE_RANKS = {"firmware": 0, "platform": 1, "raw": 2}


class Brightness(TypedDict):
    device: str
    percent: int
    brightness: int
    max_brightness: int
    devices: list[str]


class Backlights(Service):
    mechanism = "sysfs, logind"

    def __init__(self, logind: Logind) -> None:
        self._logind = logind

    def check(self) -> None:
        _devices()

    def get(self, device: str | None) -> Brightness:
        devices = _devices()
        if (device := device or devices[0]) not in devices:
            raise NotFound(f"There is no backlight {quote(device)}. Try {' or '.join(devices)}.")
        level, most = int(_read(device, "brightness")), int(_read(device, "max_brightness"))
        return {
            "device": device,
            "percent": round(100 * level / max(most, 1)),
            "brightness": level,
            "max_brightness": most,
            "devices": devices,
        }

    def set(self, device: str | None, percent: int) -> Brightness:
        before = self.get(device)
        device = before["device"]
        # Level 0 turns many panels off, so rounding must not reach it.
        level = max(round(before["max_brightness"] * percent / 100), min(percent, 1))
        if session := self._seated_session():
            session.call("SetBrightness", "ssu", "backlight", device, level)
        else:
            _write(device, level)
        return self.get(device)

    def _seated_session(self) -> Remote | None:
        """logind acts for whoever sits at the machine. Anyone else needs rights to the file."""
        with contextlib.suppress(NotSupported):
            session = self._logind.main_session()
            if session.get("Seat")[0] and session.get("Active"):
                return session
        return None


def _devices() -> list[str]:
    names = sorted(os.listdir(FOLDER)) if os.path.isdir(FOLDER) else []
    if not names:
        raise NotSupported("This machine has no backlight. For an external monitor, use ddcutil.")
    return sorted(names, key=lambda name: _TYPE_RANKS.get(_read(name, "type"), len(_TYPE_RANKS)))


def _read(device: str, attribute: str) -> str:
    try:
        with open(f"{FOLDER}/{device}/{attribute}") as file:
            return file.read().strip()
    except OSError as error:
        raise os_failure(f"read the backlight {device}", error) from None


def _write(device: str, level: int) -> None:
    try:
        with open(f"{FOLDER}/{device}/brightness", "w") as file:
            file.write(str(level))
    except PermissionError:
        raise PermissionDenied(
            f"This user may not set the backlight {device}. Log in at the machine itself."
        ) from None
    except OSError as error:
        raise os_failure(f"set the backlight {device}", error) from None
