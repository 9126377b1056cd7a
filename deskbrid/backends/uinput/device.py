"""Virtual devices of our own, made through /dev/uinput."""

import os
import threading
from collections.abc import Mapping, Sequence

from deskbrid.backends.uinput import codes, nodes
from deskbrid.backends.uinput.outlet import Outlet
from deskbrid.host.files import os_failure
from deskbrid.protocol.errors import BackendError, NotSupported

#: The positions on each axis of the pointer.
STEPS = 1 << 16
_UINPUT = "/dev/uinput"
_BUS_VIRTUAL = 6


class UinputDevice(Outlet):
    """The kernel releases its keys when it goes, even if the daemon is killed."""

    mechanism = "uinput"

    def __init__(self, kind: str, events: Mapping[int, Sequence[object]]) -> None:
        _check_access()
        evdev = nodes.evdev()
        # UInput would also open the new device for reading, which takes a right of its own.
        write_only = type("WriteOnly", (evdev.UInput,), {"_find_device": lambda *_: None})
        phys = f"deskbrid/{os.urandom(8).hex()}"
        try:
            self._device = write_only(
                events, name=nodes.OWN_PREFIX + kind, bustype=_BUS_VIRTUAL, phys=phys
            )
        except (OSError, evdev.UInputError) as error:
            raise NotSupported(
                f"No device can be made through {_UINPUT}: {error}. Run: sudo modprobe uinput"
            ) from None
        self._node = next((node for node in nodes.present() if node.phys == phys), None)
        self._lock = threading.Lock()

    def node(self) -> nodes.Node | None:
        return self._node

    def write(self, reports: Sequence[codes.Report]) -> None:
        with self._lock:
            if self._device.fd < 0:
                raise BackendError("The desktop has gone.")
            try:
                os.write(self._device.fd, b"".join(codes.encode(reports)))
            except OSError as error:
                raise os_failure(f"write to {_UINPUT}", error) from None

    def close(self) -> None:
        with self._lock:
            self._device.close()


def new_keyboard() -> UinputDevice:
    # Its lights are how the desktop tells us of Caps Lock and Num Lock.
    lights = [codes.LED_NUML, codes.LED_CAPSL, codes.LED_SCROLLL]
    return UinputDevice("keyboard", {codes.EV_KEY: codes.KEYS, codes.EV_LED: lights})


def new_pointer() -> UinputDevice:
    """Absolute, as in a virtual machine, so that no acceleration applies."""
    axis = (0, 0, STEPS - 1, 0, 0, 0)
    return UinputDevice(
        "pointer",
        {
            codes.EV_KEY: list(codes.BUTTONS.values()),
            codes.EV_ABS: [(codes.ABS_X, axis), (codes.ABS_Y, axis)],
            codes.EV_REL: [codes.REL_WHEEL, codes.REL_HWHEEL],
        },
    )


def _check_access() -> None:
    if not os.path.exists(_UINPUT):
        raise NotSupported(f"There is no {_UINPUT}. Run: sudo modprobe uinput")
    if not os.access(_UINPUT, os.R_OK | os.W_OK):
        raise NotSupported(
            f"You may not use {_UINPUT}. A udev rule can tag it uaccess for the user at the seat. "
            "Install one: apt install deskbrid-uinput"
        )
