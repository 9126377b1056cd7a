"""Copying, moving and removing, so that a failure leaves nothing half done at the destination."""

import contextlib
import ctypes
import errno
import os
import re
import stat
import sys

from deskbrid import waiting
from deskbrid.host.files import copy_some, draft_beside, writing
from deskbrid.host.filesystem import attributes
from deskbrid.host.filesystem.paths import is_within, located
from deskbrid.host.filesystem.reading import open_regular, require_regular, type_of
from deskbrid.protocol import limits
from deskbrid.protocol.errors import BackendError, InvalidParams

_AT_FDCWD, _RENAME_NOREPLACE = -100, 1
# Less can be an illusion, as with the files in /sys.
_SMALLEST_HOLES = limits.MIB
_libc = ctypes.CDLL(None, use_errno=True)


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
    if _libc.renameat2(*names, _RENAME_NOREPLACE) == 0:
        return
    # NFS and FUSE lack the flag.
    if (number := ctypes.get_errno()) != errno.EINVAL:
        raise _failure(number)
    if os.path.lexists(target):
        raise _failure(errno.EEXIST)
    os.rename(source, target)


def _failure(number: int) -> OSError:
    return OSError(number, os.strerror(number))


def copy(source: str, target: str, *, overwrite: bool) -> None:
    if overwrite and os.path.lexists(target):
        _replace(source, target)
    else:
        _Copier().place(source, target, overwrite)


def move(source: str, target: str, *, overwrite: bool) -> None:
    try:
        return rename(source, target, overwrite=overwrite)
    except OSError as error:
        if error.errno != errno.EXDEV:
            raise
    if not os.access(os.path.dirname(source), os.W_OK):
        raise _failure(errno.EACCES)
    _Mover().place(source, target, overwrite)


def _replace(source: str, target: str) -> None:
    status = os.stat(source)
    with (
        open_regular(source) as original,
        writing(target, overwrite=True, mode=status.st_mode & 0o777) as draft,
    ):
        _pour(original.fileno(), draft.fileno(), status)
    _keep_times(os.path.realpath(target), status)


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

    def place(self, source: str, target: str, overwrite: bool) -> None:
        draft = draft_beside(target)
        try:
            self._make_draft(source, draft)
            rename(draft, target, overwrite=overwrite)
        except BaseException:
            with contextlib.suppress(OSError, RecursionError):
                _discard(draft)
            raise

    def _make_draft(self, source: str, draft: str) -> None:
        self._duplicate(source, draft)

    def _duplicate(self, source: str, target: str) -> None:
        waiting.checkpoint()
        status = os.lstat(source)
        if stat.S_ISLNK(status.st_mode):
            os.symlink(os.readlink(source), target)
        elif stat.S_ISDIR(status.st_mode):
            os.mkdir(target, 0o700)
            for name in os.listdir(source):
                self._duplicate(f"{source}/{name}", f"{target}/{name}")
        else:
            self._make_file(source, target, status)
        self._finish(source, target, status)
        _keep_times(target, status)

    def _make_file(self, source: str, target: str, status: os.stat_result) -> None:
        require_regular(source, status)
        original = os.open(source, os.O_RDONLY | os.O_NONBLOCK | os.O_NOFOLLOW)
        try:
            duplicate = os.open(target, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600)
            try:
                _pour(original, duplicate, status)
            finally:
                os.close(duplicate)
        finally:
            os.close(original)

    def _finish(self, source: str, target: str, status: os.stat_result) -> None:
        # The copy is ours, and must not run with our rights for whoever wrote the source. FAT and
        # many network file systems have no modes at all.
        if not stat.S_ISLNK(status.st_mode):
            with contextlib.suppress(OSError):
                os.chmod(target, stat.S_IMODE(status.st_mode) & ~(stat.S_ISUID | stat.S_ISGID))


class _Mover(_Copier):
    """The original is about to go, so its copy keeps all that a rename would."""

    def __init__(self) -> None:
        self._first_names: dict[tuple[int, int], str] = {}
        #: A folder comes after what it holds.
        self._copied: list[tuple[str, tuple[int, ...] | None]] = []

    def place(self, source: str, target: str, overwrite: bool) -> None:
        super().place(source, target, overwrite)
        # Not every folder can be opened, and not every file system syncs one.
        with contextlib.suppress(OSError):
            _sync(os.path.dirname(target))
        if left := [path for path, version in self._copied if not _take_away(path, version)]:
            raise BackendError(
                f"{target} holds the copy, but {left[0]} has changed meanwhile or cannot be "
                "removed. Move or delete what is left."
            )

    def _make_draft(self, source: str, draft: str) -> None:
        self._duplicate(source, draft)
        if (kind := type_of(os.lstat(draft).st_mode)) in ("file", "directory"):
            # Syncing a tree's files one by one would wait for the disk as often.
            _sync(draft, whole_disk=kind == "directory")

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
        self._copied.append((source, None if stat.S_ISDIR(status.st_mode) else _version(status)))


def _version(status: os.stat_result) -> tuple[int, ...]:
    return status.st_size, status.st_mtime_ns


def _take_away(path: str, version: tuple[int, ...] | None) -> bool:
    """Whether it is gone. A folder that is not empty stays, as does a file of another version."""
    try:
        if version is None:
            os.rmdir(path)
        elif _version(os.lstat(path)) == version:
            os.unlink(path)
        else:
            return False
    except OSError as error:
        return error.errno == errno.ENOENT
    return True


def _sync(path: str, *, whole_disk: bool = False) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        if not whole_disk:
            os.fsync(descriptor)
        elif _libc.syncfs(descriptor):
            raise _failure(ctypes.get_errno())
    finally:
        os.close(descriptor)


def _keep_times(target: str, status: os.stat_result) -> None:
    with contextlib.suppress(OSError):
        os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns), follow_symlinks=False)


def _pour(original: int, duplicate: int, status: os.stat_result) -> None:
    if status.st_size - status.st_blocks * 512 <= _SMALLEST_HOLES:
        return _pour_part(original, duplicate, 0, sys.maxsize)
    end = 0
    try:
        while True:
            start = os.lseek(original, end, os.SEEK_DATA)
            end = os.lseek(original, start, os.SEEK_HOLE)
            _pour_part(original, duplicate, start, end)
    except OSError as error:
        if error.errno != errno.ENXIO:
            raise
    os.ftruncate(duplicate, os.fstat(original).st_size)


def _pour_part(original: int, duplicate: int, start: int, end: int) -> None:
    while start < end and (count := copy_some(original, duplicate, start, end)):
        start += count
        waiting.checkpoint()
