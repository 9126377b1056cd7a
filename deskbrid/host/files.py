"""Writing a file so that it is either whole or untouched."""

import contextlib
import errno
import os
import re
import stat
from collections.abc import Iterator
from typing import BinaryIO

from deskbrid.host.filesystem import attributes, paths
from deskbrid.protocol import limits
from deskbrid.protocol.errors import (
    BackendError,
    DeskbridError,
    InvalidParams,
    NotFound,
    PermissionDenied,
)

#: Begins the name of a file that is still being written.
DRAFT_PREFIX = ".deskbrid-"

_BLOCK, _KERNEL_BLOCK = limits.MIB // 4, 16 * limits.MIB
_ESCAPE = re.compile(rb"\\x(5c|[89a-f][0-9a-f])")
_ERRORS: dict[int | None, type[DeskbridError]] = {
    errno.ENOENT: NotFound,
    errno.EACCES: PermissionDenied,
    errno.EPERM: PermissionDenied,
    errno.EROFS: PermissionDenied,
    errno.ENOTDIR: InvalidParams,
    errno.EISDIR: InvalidParams,
    errno.ELOOP: InvalidParams,
    errno.ENAMETOOLONG: InvalidParams,
    errno.E2BIG: InvalidParams,
}


def os_failure(doing: str, error: OSError) -> DeskbridError:
    message = _as_unicode(f"Cannot {doing}: {error.strerror or error}.")
    return _ERRORS.get(error.errno, BackendError)(message)


@contextlib.contextmanager
def trying_to(doing: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise os_failure(doing, error) from None
    except RecursionError:
        message = f"Cannot {doing}: its folders are nested too deeply."
        raise InvalidParams(_as_unicode(message)) from None
    except DeskbridError as error:
        raise type(error)(_as_unicode(error.message), **error.details) from None


def _as_unicode(message: str) -> str:
    return message.encode(errors="surrogateescape").decode(errors="backslashreplace")


def readable(name: str) -> str:
    """A name from the system as valid Unicode, which `exact` turns back.

    A byte that is not UTF-8 is spelled out, and so is a backslash that would pass for that.
    """
    if name.isascii() and "\\" not in name:
        return name
    return _ESCAPE.sub(rb"\\x5cx\1", os.fsencode(name)).decode(errors="backslashreplace")


def exact(path: str) -> str:
    """The system's name for a path. A part that `readable` cannot have written is taken as is."""
    return "/".join(map(_exact_part, path.split("/"))) if "\\" in path else path


def _exact_part(part: str) -> str:
    name = os.fsdecode(_ESCAPE.sub(lambda found: bytes([int(found[1], 16)]), os.fsencode(part)))
    return name if readable(name) == part else part


def draft_beside(path: str) -> str:
    return os.path.join(os.path.dirname(path), DRAFT_PREFIX + os.urandom(8).hex())


def write_atomically(
    path: str,
    content: bytes,
    *,
    overwrite: bool,
    mode: int = 0o666,
    durable: bool = True,
    keeps_links: bool = True,
) -> None:
    """Raises FileExistsError for a file that is in the way, so that callers can name it."""
    try:
        with writing(
            path, overwrite=overwrite, mode=mode, durable=durable, keeps_links=keeps_links
        ) as file:
            file.write(content)
    except FileExistsError:
        raise
    except OSError as error:
        raise os_failure(f"write {path}", error) from None


@contextlib.contextmanager
def writing(
    path: str, *, overwrite: bool, mode: int = 0o666, durable: bool = True, keeps_links: bool = True
) -> Iterator[BinaryIO]:
    """A draft, which becomes the content at the path if the block ends well.

    A symlink is written through. A file that is there keeps its attributes and hard links. That can
    take rewriting it in place, which a kill would tear; without `keeps_links` it never is.
    """
    target = paths.followed(path)
    old = attributes.attributes_of(target) if os.path.lexists(target) else None
    if old and not stat.S_ISREG(old.mode):
        raise InvalidParams(f"{path} is not a regular file. Name a file to write.")
    if old and not overwrite:
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST))
    draft, flags = draft_beside(target), os.O_RDWR | os.O_CREAT | os.O_EXCL
    try:
        with open(os.open(draft, flags, 0o600 if old else mode), "wb") as file:
            # Before the content, so that writing drops privileges as it would from the old file.
            in_place = old and not _take_after(draft, target, old) and keeps_links
            yield file
            file.flush()
            if in_place:
                return _rewrite(target, file.fileno(), durable)
            if durable:
                os.fsync(file.fileno())
        _publish(draft, target, overwrite)
    finally:
        with contextlib.suppress(OSError):
            os.unlink(draft)


def _take_after(draft: str, target: str, old: attributes.Attributes) -> bool:
    """Whether the draft could be made to stand in for the target."""
    # With another group, the old mode would open the draft to other people.
    try:
        if (status := os.lstat(draft)).st_uid != old.uid or status.st_gid != old.gid:
            os.lchown(draft, old.uid, old.gid)
    except OSError:
        return False
    attributes.give(draft, old)
    return _can_stand_in(draft, target)


def _can_stand_in(new: str, old: str) -> bool:
    """Whether renaming one file over another would change nothing but the content."""
    has_one_name = os.lstat(old).st_nlink == 1
    return has_one_name and attributes.attributes_of(new) == attributes.attributes_of(old)


def _rewrite(target: str, draft: int, durable: bool) -> None:
    """The file grows first, so that a full disk is met before any old byte has gone."""
    descriptor = os.open(target, os.O_WRONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    try:
        old_size, size = os.fstat(descriptor).st_size, os.fstat(draft).st_size
        try:
            _transfer(draft, descriptor, old_size, size)
        except OSError:
            os.ftruncate(descriptor, old_size)
            raise
        _transfer(draft, descriptor, 0, min(old_size, size))
        os.ftruncate(descriptor, size)
        if durable:
            os.fsync(descriptor)
    finally:
        os.close(descriptor)


def _transfer(source: int, target: int, start: int, end: int) -> None:
    while start < end:
        start += copy_some(source, target, start, end)


def copy_some(source: int, target: int, start: int, end: int) -> int:
    """Copy to the same place in the target, and say how many bytes. 0 is the source's end."""
    # This shares the blocks where a file system can. It does not reach from one to another, and
    # some kernels have it find nothing in /proc.
    try:
        count = os.copy_file_range(source, target, min(end - start, _KERNEL_BLOCK), start, start)
    except OSError:
        count = 0
    return count or os.pwrite(target, os.pread(source, min(end - start, _BLOCK), start), start)


def _publish(draft: str, target: str, overwrite: bool) -> None:
    if not overwrite:
        try:
            return os.link(draft, target)
        except OSError:
            # FAT, SMB and others have no hard links, each with its own errno. Claiming the name
            # first is as safe, and fails too if it is taken.
            os.close(os.open(target, os.O_CREAT | os.O_EXCL))
    os.replace(draft, target)
