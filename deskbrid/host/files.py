"""Writing a file so that it is either whole or untouched."""

import contextlib
import errno
import os
import stat

from deskbrid.protocol.errors import (
    BackendError,
    DeskbridError,
    InvalidParams,
    NotFound,
    PermissionDenied,
)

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


def write_atomically(
    path: str, content: bytes, *, overwrite: bool, mode: int = 0o666, durable: bool = True
) -> None:
    """Raises FileExistsError for a file that is in the way, so that callers can name it."""
    target = os.path.realpath(path)
    draft = os.path.join(os.path.dirname(target), f".deskbrid-{os.urandom(8).hex()}")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            with contextlib.suppress(FileNotFoundError):
                present = os.stat(target).st_mode
                if not stat.S_ISREG(present):
                    raise InvalidParams(f"{path} is not a regular file. Name a file to write.")
                os.fchmod(file.fileno(), stat.S_IMODE(present))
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
