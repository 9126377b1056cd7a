"""Reading files without hanging on those that are not files at all."""

import os
import stat
from typing import BinaryIO, Literal

from deskbrid.protocol.errors import InvalidParams

FileType = Literal["file", "directory", "symlink", "fifo", "socket", "device"]

_TYPES: dict[int, FileType] = {
    stat.S_IFREG: "file",
    stat.S_IFDIR: "directory",
    stat.S_IFLNK: "symlink",
    stat.S_IFIFO: "fifo",
    stat.S_IFSOCK: "socket",
}


def type_of(mode: int) -> FileType:
    return _TYPES.get(stat.S_IFMT(mode), "device")


def require_regular(path: str, status: os.stat_result) -> None:
    """Merely opening a device can set it off, and opening a FIFO releases its writer."""
    if (kind := type_of(status.st_mode)) != "file":
        remedy = "files.list shows what it holds" if kind == "directory" else "Name a regular file"
        raise InvalidParams(f"{path} is a {kind}, not a file. {remedy}.")


def open_regular(path: str) -> BinaryIO:
    require_regular(path, os.stat(path))
    # Some files in /proc and /sys block although they are regular.
    return open(path, "rb", 0, opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK))


def read_up_to(file: BinaryIO, count: int) -> bytes:
    """Files in /proc come a page at a time, whatever size they claim."""
    parts = []
    while count and (part := os.read(file.fileno(), count)):
        parts.append(part)
        count -= len(part)
    return b"".join(parts)
