"""Writing a file so that it is either whole or untouched."""

import contextlib
import errno
import os
import stat
from collections.abc import Iterator

from deskbrid.protocol.errors import (
    BackendError,
    DeskbridError,
    InvalidParams,
    NotFound,
    PermissionDenied,
)

#: Begins the name of a file that is still being written.
DRAFT_PREFIX = ".deskbrid-"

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
    return _ERRORS.get(error.errno, BackendError)(f"Cannot {doing}: {error.strerror or error}.")


@contextlib.contextmanager
def trying_to(doing: str) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise os_failure(doing, error) from None
    except RecursionError:
        raise InvalidParams(f"Cannot {doing}: its folders are nested too deeply.") from None


def readable(name: str) -> str:
    """A name from the system as valid Unicode: a byte that is not UTF-8 is spelled out."""
    return name if name.isascii() else os.fsencode(name).decode(errors="backslashreplace")


def draft_beside(path: str) -> str:
    return os.path.join(os.path.dirname(path), DRAFT_PREFIX + os.urandom(8).hex())


def write_atomically(
    path: str, content: bytes, *, overwrite: bool, mode: int = 0o666, durable: bool = True
) -> None:
    """Raises FileExistsError for a file that is in the way, so that callers can name it."""
    target = os.path.realpath(path)
    draft = draft_beside(target)
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            with contextlib.suppress(FileNotFoundError):
                present = os.stat(target)
                if not stat.S_ISREG(present.st_mode):
                    raise InvalidParams(f"{path} is not a regular file. Name a file to write.")
                # Not everyone may give a file away.
                with contextlib.suppress(OSError):
                    os.fchown(file.fileno(), present.st_uid, present.st_gid)
                os.fchmod(file.fileno(), stat.S_IMODE(present.st_mode))
            file.write(content)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        _publish(draft, target, overwrite)
    except FileExistsError:
        raise
    except OSError as error:
        raise os_failure(f"write {path}", error) from None
    finally:
        with contextlib.suppress(OSError):
            os.unlink(draft)


def _publish(draft: str, target: str, overwrite: bool) -> None:
    if not overwrite:
        try:
            return os.link(draft, target)
        except PermissionError:
            # FAT has no hard links. Claiming the name first is as safe.
            os.close(os.open(target, os.O_CREAT | os.O_EXCL))
    os.replace(draft, target)
