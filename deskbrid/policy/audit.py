"""The audit log: one line of JSON for each change and each refusal, never with their content."""

import contextlib
import fcntl
import itertools
import json
import logging
import os
import stat
import threading
import time
from collections.abc import Iterator
from typing import Any, TypedDict

from deskbrid import locations
from deskbrid.host.files import os_failure
from deskbrid.protocol import codec, limits
from deskbrid.protocol.errors import BackendError, DeskbridError
from deskbrid.services import Service

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
_OLDER_FILES = 3


class AuditEntry(TypedDict):
    """A change or a refusal. verb is the request's action parameter, and code the error's."""

    version: int
    timestamp: float
    pid: int
    profile: str
    action: str
    verb: str | None
    status: str
    code: str | None
    duration_ms: float


class AuditLog(Service):
    """Several daemons can share the file. Failing to write never fails a request."""

    def __init__(self, file_bytes: int = limits.AUDIT_FILE_BYTES) -> None:
        self._path = os.path.join(locations.data_folder(), "audit.jsonl")
        self._file_bytes = file_bytes
        self._lock = threading.Lock()
        #: How many entries could not be written, and why the last was not.
        self.lost, self.problem = 0, ""

    def record(
        self,
        pid: int,
        profile: str,
        action: str,
        error: DeskbridError | None,
        verb: str | None = None,
        seconds: float = 0,
    ) -> None:
        entry: AuditEntry = {
            "version": FORMAT_VERSION,
            "timestamp": round(time.time(), 3),
            "pid": pid,
            "profile": profile,
            "action": action,
            "verb": verb,
            "status": "error" if error else "ok",
            "code": error.code if error else None,
            "duration_ms": round(seconds * 1000, 2),
        }
        with self._lock:
            try:
                self._append(codec.encode(entry))
                self.problem = ""
            except OSError as failure:
                if not self.problem:
                    self.problem = os_failure(f"write {self._path}", failure).message
                    log.warning("%s Until it can be, the audit log loses entries.", self.problem)
                self.lost += 1

    def describe(self) -> str:
        if self.problem:
            raise BackendError(f"{self.problem} Make room, or mend its permissions.")
        return self._path

    def newest_first(self) -> Iterator[AuditEntry]:
        seen = set()
        for path in self._paths():
            try:
                with open(path, "rb") as file:
                    inode, lines = os.fstat(file.fileno()).st_ino, file.read().splitlines()
            except FileNotFoundError:
                continue
            except OSError as error:
                raise os_failure(f"read {path}", error) from None
            # A rotation meanwhile shows us a file again, under its next name.
            if inode not in seen:
                seen.add(inode)
                yield from filter(None, map(_entry, reversed(lines)))

    def _paths(self) -> list[str]:
        return [self._path, *(f"{self._path}.{n + 1}" for n in range(_OLDER_FILES))]

    def _append(self, line: bytes) -> None:
        """The file is opened each time, since any daemon may have rotated it."""
        flags = os.O_RDWR | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK
        try:
            descriptor = os.open(self._path, flags, 0o600)
        except FileNotFoundError:
            os.makedirs(os.path.dirname(self._path), 0o700, exist_ok=True)
            descriptor = os.open(self._path, flags, 0o600)
        try:
            status = os.fstat(descriptor)
            if stat.S_ISREG(status.st_mode) and status.st_mode & 0o077:
                os.fchmod(descriptor, 0o600)
            if status.st_size and os.pread(descriptor, 1, status.st_size - 1) != b"\n":
                line = b"\n" + line
            is_full = status.st_size + len(line) >= self._file_bytes
            while line:
                line = line[os.write(descriptor, line) :]
            if is_full:
                self._rotate(descriptor, status.st_ino)
        finally:
            os.close(descriptor)

    def _rotate(self, descriptor: int, inode: int) -> None:
        # Whoever holds the lock is doing it already.
        with contextlib.suppress(BlockingIOError, FileNotFoundError):
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            if os.stat(self._path).st_ino == inode:
                for older, newer in itertools.pairwise(reversed(self._paths())):
                    with contextlib.suppress(FileNotFoundError):
                        os.replace(newer, older)


def _entry(line: bytes) -> AuditEntry | None:
    """None for a line that a crash or a full disk has torn."""
    try:
        found: Any = json.loads(line)
        entry: AuditEntry = found
        return entry if found.keys() >= AuditEntry.__required_keys__ else None
    except (ValueError, AttributeError):
        return None
