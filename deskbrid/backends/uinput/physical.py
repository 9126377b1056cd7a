"""The devices that a person presses, opened for reading."""

import contextlib
import ctypes
import fcntl
import os
import struct
from typing import Any

from deskbrid.backends.uinput import codes, nodes
from deskbrid.protocol.errors import NotSupported

_EVIOCSMASK = 0x40104593


class PhysicalDevices:
    """Keeps them open, since closing one blocks for many milliseconds."""

    def __init__(self) -> None:
        self._evdev = nodes.evdev()
        #: An evdev InputDevice for each device that has keys or buttons.
        self.opened: dict[nodes.Node, Any] = {}
        self._keyless: set[nodes.Node] = set()

    def refresh(self) -> None:
        """Follow plugging and unplugging. A device that may not be read yet is tried again."""
        present = {node for node in nodes.present() if not node.is_injected}
        self._keyless &= present
        for node in self.opened.keys() - present:
            self.drop(node)
        for node in present - self._keyless - self.opened.keys():
            with contextlib.suppress(OSError):
                self._open(node)

    def held_keys(self) -> set[int]:
        self.refresh()
        held: set[int] = set()
        for device in list(self.opened.values()):
            with contextlib.suppress(OSError):
                held.update(device.active_keys())
        return held

    def drop(self, node: nodes.Node) -> None:
        with contextlib.suppress(OSError, KeyError):
            self.opened.pop(node).close()

    def close(self) -> None:
        for node in list(self.opened):
            self.drop(node)

    def _open(self, node: nodes.Node) -> None:
        device = self._evdev.InputDevice(node.path)
        # Another device may have taken over the path since it was listed.
        if codes.EV_KEY in device.capabilities(absinfo=False) and node.folder.exists():
            _receive_only_keys(device.fd)
            self.opened[node] = device
        else:
            self._keyless.add(node)
            device.close()


def check_readable() -> None:
    nodes.evdev()
    if not any(os.access(node.path, os.R_OK) for node in nodes.present() if not node.is_injected):
        raise NotSupported(
            "No device in /dev/input can be read. Join the group input and log in again."
        )


def _receive_only_keys(descriptor: int) -> None:
    """A moving mouse would otherwise wake its reader a thousand times a second."""
    kinds = ctypes.c_ulong(1 << codes.EV_KEY)
    mask = struct.pack("=IIQ", 0, ctypes.sizeof(kinds), ctypes.addressof(kinds))
    with contextlib.suppress(OSError):
        fcntl.ioctl(descriptor, _EVIOCSMASK, mask)
