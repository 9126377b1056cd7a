"""What a file has besides its content: owner, mode and extended attributes, ACLs among them."""

import contextlib
import os
import stat
from typing import NamedTuple

_ACL = "system.posix_acl_access"
# The kernel works these out from each file's own content and inode.
_DERIVED = ("security.ima", "security.evm")


class Attributes(NamedTuple):
    uid: int
    gid: int
    mode: int
    #: None stands for a value that we may not read.
    extended: dict[str, bytes | None]


def attributes_of(path: str) -> Attributes:
    status = os.lstat(path)
    extended: dict[str, bytes | None] = dict.fromkeys(_extended_names(path))
    for name in extended:
        with contextlib.suppress(OSError):
            extended[name] = os.getxattr(path, name, follow_symlinks=False)
    return Attributes(status.st_uid, status.st_gid, status.st_mode, extended)


def _extended_names(path: str) -> list[str]:
    try:
        return [name for name in os.listxattr(path, follow_symlinks=False) if name not in _DERIVED]
    except OSError:
        return []


def give(path: str, wanted: Attributes) -> None:
    """As much as we may and the file system can hold. Nobody gains rights by what is lost."""
    for uid, gid in ((-1, wanted.gid), (wanted.uid, -1)):
        with contextlib.suppress(OSError):
            os.lchown(path, uid, gid)
    # A folder's default ACL is handed to everything that is made in it.
    for name in _extended_names(path):
        if name not in wanted.extended:
            with contextlib.suppress(OSError):
                os.removexattr(path, name, follow_symlinks=False)
    # The ACL comes last, since it can take away our right to set the others.
    for name in sorted(wanted.extended, key=_ACL.__eq__):
        if (value := wanted.extended[name]) is not None:
            with contextlib.suppress(OSError):
                os.setxattr(path, name, value, follow_symlinks=False)
    if stat.S_ISLNK(wanted.mode):
        return
    mode, got = stat.S_IMODE(wanted.mode), attributes_of(path)
    if (got.uid, got.gid) != (wanted.uid, wanted.gid) and not stat.S_ISDIR(wanted.mode):
        mode &= ~(stat.S_ISUID | stat.S_ISGID)
    # Beside an ACL these bits are its mask. Without it they would be the group's rights.
    if _ACL in wanted.extended and _ACL not in got.extended:
        mode &= ~stat.S_IRWXG
    with contextlib.suppress(OSError):
        os.chmod(path, mode)
