"""The kernel's inotify, through libc."""

import ctypes
import errno
import os
import struct
from collections.abc import Iterator
from typing import NamedTuple

from deskbrid.protocol.errors import BackendError

CHANGED = 0x2 | 0x4  # IN_MODIFY, IN_ATTRIB
LEFT = 0x40 | 0x200  # IN_MOVED_FROM, IN_DELETE
MOVED_IN = 0x80
ARRIVED = MOVED_IN | 0x100  # IN_CREATE
SELF_LEFT = 0x400 | 0x800 | 0x2000  # IN_DELETE_SELF, IN_MOVE_SELF, IN_UNMOUNT
OVERFLOW = 0x4000
IS_FOLDER = 0x40000000

_HOW = 0x1000000 | 0x4000000  # IN_ONLYDIR, IN_EXCL_UNLINK
_HEADER = struct.Struct("iIII")
_KERNEL_LIMITS = {errno.ENOSPC: "max_user_watches", errno.EMFILE: "max_user_instances"}


class Notice(NamedTuple):
    number: int
    mask: int
    name: str


class Inotify:
    def __init__(self) -> None:
        self._libc = ctypes.CDLL(None, use_errno=True)
        self.descriptor = _checked(self._libc.inotify_init1(os.O_CLOEXEC | os.O_NONBLOCK))

    def add(self, folder: str) -> int:
        """A folder has one number, however often and by whichever path it is added."""
        mask = CHANGED | LEFT | ARRIVED | SELF_LEFT | _HOW
        return _checked(self._libc.inotify_add_watch(self.descriptor, os.fsencode(folder), mask))

    def remove(self, number: int) -> None:
        # It fails only if the folder has gone, and its watch with it.
        self._libc.inotify_rm_watch(self.descriptor, number)

    def read(self) -> Iterator[Notice]:
        data, offset = os.read(self.descriptor, 1 << 16), 0
        while offset < len(data):
            number, mask, _, length = _HEADER.unpack_from(data, offset)
            offset += _HEADER.size + length
            yield Notice(number, mask, os.fsdecode(data[offset - length : offset].rstrip(b"\0")))

    def close(self) -> None:
        os.close(self.descriptor)


def _checked(result: int) -> int:
    if result >= 0:
        return result
    number = ctypes.get_errno()
    if setting := _KERNEL_LIMITS.get(number):
        raise BackendError(
            f"The kernel allows no more file watches. Raise the sysctl fs.inotify.{setting}."
        )
    raise OSError(number, os.strerror(number))
