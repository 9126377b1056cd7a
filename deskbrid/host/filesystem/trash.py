"""The trash, as the freedesktop.org specification has it, so that file managers can restore."""

import contextlib
import itertools
import os
import stat
import time

from deskbrid import locations
from deskbrid.host.filesystem import moving, paths
from deskbrid.protocol.errors import InvalidParams, NotSupported

# Leaves room for a number and for .trashinfo in a name of 255 bytes.
_NAME_BYTES = 230


def discard(path: str) -> str:
    """Move it to the trash of its own file system, and say where it is now."""
    home_trash = os.path.join(os.path.dirname(locations.data_folder()), "Trash")
    os.makedirs(home_trash, 0o700, exist_ok=True)
    home_trash = os.path.realpath(home_trash)
    top = _top_folder(os.path.dirname(path))
    if top == _top_folder(home_trash):
        return _put(path, home_trash, recorded=path)
    return discard_on_volume(path, top)


def discard_on_volume(path: str, top: str) -> str:
    uid, shared = os.getuid(), os.path.join(top, ".Trash")
    candidates = [os.path.join(top, f".Trash-{uid}")]
    # Without the sticky bit, other users could swap our folder for theirs.
    if os.path.isdir(shared) and os.lstat(shared).st_mode & stat.S_ISVTX:
        candidates.insert(0, os.path.join(shared, str(uid)))
    for trash in candidates:
        with contextlib.suppress(OSError):
            os.mkdir(trash, 0o700)
        if os.path.isdir(trash) and moving.is_folder(trash) and os.lstat(trash).st_uid == uid:
            return _put(path, trash, recorded=os.path.relpath(path, top))
    raise NotSupported(
        f"The file system on {top} has no trash of yours, and none can be made. "
        "Give permanent to delete for good."
    )


def _top_folder(folder: str) -> str:
    """How far up a rename can reach: bind mounts and btrfs subvolumes both stop it."""
    mounts, device = moving.mount_points(), os.stat(folder).st_dev
    while folder not in ("/", *mounts) and os.stat(os.path.dirname(folder)).st_dev == device:
        folder = os.path.dirname(folder)
    return folder


def _put(path: str, trash: str, recorded: str) -> str:
    from urllib.parse import quote

    if paths.is_within(path, trash) or paths.is_within(trash, path):
        raise InvalidParams(f"{path} is in the trash or holds it. Give permanent to delete it.")
    for part in ("files", "info"):
        os.makedirs(os.path.join(trash, part), 0o700, exist_ok=True)
    record = (
        f"[Trash Info]\nPath={quote(os.fsencode(recorded))}\n"
        f"DeletionDate={time.strftime('%Y-%m-%dT%H:%M:%S')}\n"
    )
    stem = os.fsencode(os.path.basename(path))[:_NAME_BYTES].decode(errors="ignore")
    numbers = itertools.count(2)
    name = stem
    while True:
        with contextlib.suppress(FileExistsError):
            return _put_as(path, trash, name, record)
        name = f"{stem}.{next(numbers)}"


def _put_as(path: str, trash: str, name: str, record: str) -> str:
    """The record comes first, and claims the name."""
    info, target = f"{trash}/info/{name}.trashinfo", f"{trash}/files/{name}"
    descriptor = os.open(info, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
    try:
        with open(descriptor, "w") as file:
            file.write(record)
        moving.rename(path, target, overwrite=False)
    except OSError:
        os.unlink(info)
        raise
    return target
