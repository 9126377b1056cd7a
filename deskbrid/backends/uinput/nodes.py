"""The machine's input devices, as sysfs shows them to anyone."""

import contextlib
import importlib
from pathlib import Path
from typing import Any, NamedTuple

from deskbrid.host.libraries import require_modules

OWN_PREFIX = "Deskbrid virtual "
YDOTOOL_NAME = "ydotoold virtual device"
_SYSFS = Path("/sys/class/input")


class Node(NamedTuple):
    path: str
    name: str
    phys: str
    #: The kernel reuses a path for the next device, but never this folder.
    folder: Path

    @property
    def is_injected(self) -> bool:
        return self.name == YDOTOOL_NAME or self.name.startswith(OWN_PREFIX)

    def is_lit(self, led: str) -> bool | None:
        """None if the device has no such light."""
        try:
            return int((self.folder / f"{self.folder.name}::{led}/brightness").read_text()) > 0
        except OSError:
            return None

    def is_known_to_udev(self) -> bool:
        """libinput takes a device only once udev has classified it."""
        try:
            number = (self.folder / Path(self.path).name / "dev").read_text().strip()
        except OSError:
            return False
        return Path(f"/run/udev/data/c{number}").exists() or not Path("/run/udev/data").exists()


def present() -> list[Node]:
    found = []
    for entry in _SYSFS.glob("event*"):
        # It may be unplugged meanwhile.
        with contextlib.suppress(OSError):
            folder = entry.resolve().parent
            name, phys = (
                (folder / field).read_text(errors="replace").strip() for field in ("name", "phys")
            )
            found.append(Node(f"/dev/input/{entry.name}", name, phys, folder))
    return found


def evdev() -> Any:
    require_modules("evdev")
    return importlib.import_module("evdev")
