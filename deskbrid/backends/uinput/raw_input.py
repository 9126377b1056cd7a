"""Physical keys and buttons, as events."""

import contextlib
import select
import socket
import threading
from typing import Any

from deskbrid import waiting
from deskbrid.backends.desktop import Observer
from deskbrid.backends.uinput import codes
from deskbrid.backends.uinput.nodes import Node
from deskbrid.backends.uinput.physical import PhysicalDevices, check_readable
from deskbrid.protocol.errors import NotSupported

_NETLINK_KOBJECT_UEVENT = 15
# The kernel announces a device first, and udev again once it has set the permissions.
_KERNEL_AND_UDEV = 0b11
_BUTTON_NAMES = {
    **{code: name for name, code in codes.BUTTONS.items()},
    0x115: "forward",
    0x116: "back",
}
# Joysticks, pens and fingers share the keys' numbering.
_NOT_KEYS = frozenset((*range(0x100, 0x160), *range(0x220, 0x228), *range(0x2C0, 0x300)))
_REPEAT = 2


class RawInput:
    def __init__(self, observer: Observer) -> None:
        check_readable()
        self._observer = observer
        self._announcements = _listen_for_devices()
        self._stop_signal, self._stop_sender = socket.socketpair()
        self._devices = PhysicalDevices()
        self._devices.refresh()
        self._down: dict[Node, set[int]] = {}
        self._thread = threading.Thread(target=self._listen, name="raw-input", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stop_sender.close()
        self._thread.join(waiting.PATIENCE)

    def _listen(self) -> None:
        with self._announcements, self._stop_signal, contextlib.closing(self._devices):
            while self._stop_signal.fileno() not in (ready := self._wait()):
                for node, device in list(self._devices.opened.items()):
                    if device.fd in ready:
                        self._read(node, device)
                if self._announcements.fileno() in ready and self._input_was_announced():
                    self._devices.refresh()
                for node in self._down.keys() - self._devices.opened.keys():
                    self._now_down(node, set())
                    del self._down[node]

    def _wait(self) -> set[int]:
        watched = select.poll()
        for source in (self._stop_signal, self._announcements, *self._devices.opened.values()):
            watched.register(source, select.POLLIN)
        return {descriptor for descriptor, _ in watched.poll()}

    def _input_was_announced(self) -> bool:
        try:
            return b"SUBSYSTEM=input\0" in self._announcements.recv(1 << 16)
        except OSError:
            # Announcements overflowed, and any of them may have been one.
            return True

    def _read(self, node: Node, device: Any) -> None:
        try:
            for event in device.read():
                if event.type == codes.EV_KEY and event.value != _REPEAT:
                    self._report(node, event.code, bool(event.value))
                elif (event.type, event.code) == (codes.EV_SYN, codes.SYN_DROPPED):
                    self._now_down(node, set(device.active_keys()))
                    break
        except BlockingIOError:
            pass
        except OSError:
            self._devices.drop(node)

    def _now_down(self, node: Node, held: set[int]) -> None:
        """Make up for the changes that were lost to an overflow or a pulled plug."""
        for code in sorted(held ^ self._down.get(node, set())):
            self._report(node, code, code in held)

    def _report(self, node: Node, code: int, pressed: bool) -> None:
        down = self._down.setdefault(node, set())
        (down.add if pressed else down.discard)(code)
        if button := _BUTTON_NAMES.get(code):
            self._observer.happened("input.button", {"button": button, "pressed": pressed})
        elif code not in _NOT_KEYS:
            self._observer.happened("input.key", {"code": code, "pressed": pressed})


def _listen_for_devices() -> socket.socket:
    try:
        listener = socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_KOBJECT_UEVENT)
        listener.bind((0, _KERNEL_AND_UDEV))
    except OSError as error:
        raise NotSupported(
            f"Cannot watch for new input devices: {error.strerror}. Let the daemon use AF_NETLINK."
        ) from None
    return listener
