"""Copying, moving and removing, so that a failure leaves nothing half done at the destination."""

import contextlib
import ctypes
import errno
import os
import re
import stat
from typing import BinaryIO

from deskbrid import waiting
from deskbrid.host.files import draft_beside, writing
from deskbrid.host.filesystem import attributes
from deskbrid.host.filesystem.paths import is_within, located
from deskbrid.host.filesystem.reading import open_regular, type_of
from deskbrid.protocol import limits
from deskbrid.protocol.errors import InvalidParams

_AT_FDCWD, _RENAME_NOREPLACE = -100, 1
_BLOCK = limits.MIB


def is_folder(path: str) -> bool:
    return stat.S_ISDIR(os.lstat(path).st_mode)


def mount_points() -> list[str]:
    with open("/proc/self/mounts", "rb") as mounts:
        escaped = [line.split(b" ")[1] for line in mounts]
    octal = re.compile(rb"\\([0-7]{3})")
    return [os.fsdecode(octal.sub(lambda m: bytes([int(m[1], 8)]), each)) for each in escaped]


def refuse_if_home(path: str, home: str) -> None:
    if is_within(home, path):
        raise InvalidParams(f"{path} is or holds the home folder. Name something inside it.")


def refuse_if_vital(path: str) -> None:
    """An empty variable in a script must not cost a home, or a disk mounted below the path."""
    refuse_if_home(path, os.path.realpath(os.path.expanduser("~")))
    if is_folder(path) and (mounted := [m for m in mount_points() if is_within(m, path)]):
        raise InvalidParams(f"A file system is mounted on {mounted[0]}. Unmount it first.")


def already_there(path: str) -> InvalidParams:
    return InvalidParams(f"{path} already exists. Give overwrite to replace it.")


def destination_for(source: str, name: str, destination: str, *, overwrite: bool) -> str:
    """Where the source will be. As with cp and mv, it goes into a folder that exists."""
    from_folder = is_folder(source)
    if os.path.isdir(destination) or (destination.endswith("/") and not from_folder):
        destination = os.path.join(destination, name)
    target = located(destination)
    if is_within(target, source):
        raise InvalidParams(f"{target} is the source, or inside it. Name another destination.")
    if os.path.lexists(target):
        if from_folder or type_of(os.lstat(target).st_mode) not in ("file", "symlink"):
            raise InvalidParams(
                f"{target} already exists, and only a file can replace a file. Delete it first."
            )
        with contextlib.suppress(FileNotFoundError):
            if os.path.samefile(source, target):
                raise InvalidParams(f"{source} and {target} are the same file.")
        if not overwrite:
            raise already_there(target)
    return target


def rename(source: str, target: str, *, overwrite: bool) -> None:
    if overwrite:
        return os.rename(source, target)
    names = _AT_FDCWD, os.fsencode(source), _AT_FDCWD, os.fsencode(target)
    if ctypes.CDLL(None, use_errno=True).renameat2(*names, _RENAME_NOREPLACE) == 0:
        return
    number = ctypes.get_errno()
    # NFS and FUSE lack the flag.
    if number != errno.EINVAL or os.path.lexists(target):
        raise OSError(number, os.strerror(number))
    os.rename(source, target)


def copy(source: str, target: str, *, overwrite: bool) -> None:
    if overwrite and os.path.lexists(target):
        _replace(source, target)
    else:
        _place(_Copier(), source, target, overwrite)


def move(source: str, target: str, *, overwrite: bool) -> None:
    try:
        return rename(source, target, overwrite=overwrite)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
    if not os.access(os.path.dirname(source), os.W_OK):
        raise OSError(errno.EACCES, os.strerror(errno.EACCES))
    _place(_Mover(), source, target, overwrite)
    remove(source)


def _replace(source: str, target: str) -> None:
    status = os.stat(source)
    with (
        open_regular(source) as original,
        writing(target, overwrite=True, mode=status.st_mode & 0o777) as draft,
    ):
        _pour(original, draft)
    _keep_times(os.path.realpath(target), status)


def _place(copier: "_Copier", source: str, target: str, overwrite: bool) -> None:
    draft = draft_beside(target)
    try:
        copier.duplicate(source, draft)
        rename(draft, target, overwrite=overwrite)
    except BaseException:
        with contextlib.suppress(OSError, RecursionError):
            _discard(draft)
        raise


def remove(path: str) -> None:
    import shutil  # With its compressors, half a megabyte that a daemon at rest can spare.

    (shutil.rmtree if is_folder(path) else os.unlink)(path)


def _discard(draft: str) -> None:
    # Copies of read-only folders are read-only too.
    if is_folder(draft):
        for folder, _, _ in os.walk(draft):
            os.chmod(folder, 0o700)
    remove(draft)


class _Copier:
    """Copies stay private until they are whole and have the mode of their source."""

    durable = False

    def duplicate(self, source: str, target: str) -> None:
        waiting.checkpoint()
        status = os.lstat(source)
        if stat.S_ISLNK(status.st_mode):
            os.symlink(os.readlink(source), target)
        elif stat.S_ISDIR(status.st_mode):
            os.mkdir(target, 0o700)
            for name in os.listdir(source):
                self.duplicate(os.path.join(source, name), os.path.join(target, name))
        else:
            self._make_file(source, target, status)
        self._finish(source, target, status)
        _keep_times(target, status)

    def _make_file(self, source: str, target: str, status: os.stat_result) -> None:
        with (
            open_regular(source) as original,
            open(os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as duplicate,
        ):
            _pour(original, duplicate)
            if self.durable:
                duplicate.flush()
                os.fsync(duplicate.fileno())

    def _finish(self, source: str, target: str, status: os.stat_result) -> None:
        # The copy is ours, and must not run with our rights for whoever wrote the source. FAT and
        # many network file systems have no modes at all.
        if not stat.S_ISLNK(status.st_mode):
            with contextlib.suppress(OSError):
                os.chmod(target, stat.S_IMODE(status.st_mode) & ~(stat.S_ISUID | stat.S_ISGID))


class _Mover(_Copier):
    """The original is about to go, so its copy keeps all that a rename would."""

    durable = True

    def __init__(self) -> None:
        self._first_names: dict[tuple[int, int], str] = {}

    def _make_file(self, source: str, target: str, status: os.stat_result) -> None:
        if status.st_nlink > 1:
            first = self._first_names.setdefault((status.st_dev, status.st_ino), target)
            if first != target:
                with contextlib.suppress(OSError):  # FAT has no hard links.
                    return os.link(first, target)
        if stat.S_ISREG(status.st_mode):
            super()._make_file(source, target, status)
        else:
            os.mknod(target, stat.S_IFMT(status.st_mode) | 0o600, status.st_rdev)

    def _finish(self, source: str, target: str, status: os.stat_result) -> None:
        attributes.give(target, attributes.attributes_of(source))


def _keep_times(target: str, status: os.stat_result) -> None:
    with contextlib.suppress(OSError):
        os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns), follow_symlinks=False)


def _pour(original: BinaryIO, duplicate: BinaryIO) -> None:
    status = os.fstat(original.fileno())
    has_holes = status.st_size - status.st_blocks * 512 > _BLOCK
    while True:
        if has_holes:
            try:
                duplicate.seek(original.seek(original.tell(), os.SEEK_DATA))
            except OSError as error:
                if error.errno != errno.ENXIO:
                    raise
                duplicate.truncate(original.seek(0, os.SEEK_END))
                return
        if not (block := os.read(original.fileno(), _BLOCK)):
            return
        duplicate.write(block)
        waiting.checkpoint()
