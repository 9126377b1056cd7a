"""Paths as the kernel reads them. realpath alone lets `missing/..` and `file/..` pass."""

import errno
import os

_MOST_LINKS = 40


def real(path: str) -> str:
    os.stat(path)
    return os.path.realpath(path, strict=True)


def last_part(path: str) -> str:
    return os.path.basename(path.rstrip("/"))


def located(path: str) -> str:
    """The path with every symlink resolved but its last part, which is the thing meant."""
    folder, name = os.path.split(path.rstrip("/") or "/")
    if name in ("", ".", ".."):
        return real(path)
    found = os.path.join(real(os.path.join(folder, ".")), name)
    if path.endswith("/") and os.path.lexists(found):
        os.stat(path)  # Only a folder may be named with a final slash.
    return found


def followed(path: str) -> str:
    """Where the path leads, whether or not a file is there yet."""
    for _ in range(_MOST_LINKS):
        if not os.path.islink(path := located(path)):
            return path
        path = os.path.join(os.path.dirname(path), os.readlink(path))
    raise OSError(errno.ELOOP, os.strerror(errno.ELOOP))


def tidy(path: str) -> str:
    """Without dots and spare slashes. Symlinks stay as they were named, unless `..` follows."""
    before, up, after = f"{path}/".rpartition("/../")
    parts = [part for part in after.split("/") if part not in ("", ".")]
    return os.path.join(real(before + up) if up else "/", *parts)


def is_within(path: str, folder: str) -> bool:
    """Both must be tidy."""
    return path == folder or path.startswith(os.path.join(folder, ""))
