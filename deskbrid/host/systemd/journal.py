"""The journal, through journalctl."""

import contextlib
import os
import re
from collections.abc import Iterator
from functools import partial
from typing import Literal, TypedDict, get_args

from deskbrid import waiting
from deskbrid.host import programs
from deskbrid.host.systemd.names import Scope
from deskbrid.protocol.errors import (
    BackendError,
    DeskbridError,
    InvalidParams,
    NotSupported,
    PermissionDenied,
)
from deskbrid.services import Service

Priority = Literal["emerg", "alert", "crit", "err", "warning", "notice", "info", "debug"]
#: By field name. Of a repeated field, the first.
Record = dict[bytes, bytes]

MOST_ENTRIES = 10000
_PRIORITIES = {b"%d" % level: name for level, name in enumerate(get_args(Priority))}
# systemd's own remarks on a unit name it in the first two.
_UNIT_FIELDS = (b"USER_UNIT", b"UNIT", b"_SYSTEMD_USER_UNIT", b"_SYSTEMD_UNIT")
_VERDICT_FIELDS = (b"JOB_RESULT", b"UNIT_RESULT")
_FIELDS = (b"MESSAGE", b"PRIORITY", b"_PID", b"SYSLOG_IDENTIFIER", *_UNIT_FIELDS, *_VERDICT_FIELDS)
_CONTROL = r"\x1b\[[0-9;]*m|[\x00-\x1f\x7f-\x9f]"
_PATIENCE = 15
_LAST_LINES = 10


class JournalEntry(TypedDict):
    timestamp: float
    priority: str | None
    unit: str | None
    identifier: str | None
    pid: int | None
    message: str


class Journal(Service):
    mechanism = "journalctl"

    def check(self) -> None:
        programs.require("journalctl", "systemd")
        if not any(map(os.path.isdir, ("/run/systemd/journal", "/run/log/journal"))):
            raise NotSupported("journald is not running. Boot the machine with systemd.")

    def query(
        self, scope: Scope, unit: str | None, tail: int, **filters: str | None
    ) -> list[JournalEntry]:
        options = [f"--{name}={value}" for name, value in filters.items() if value]
        return [_entry(record) for record in self._records(tail, *options, *_whose(scope, unit))]

    def last_words(self, scope: Scope, unit: str, pid: int, since: float) -> list[str]:
        """What a unit that has just failed logged; nothing if we may not read it."""
        recent = partial(self._records, _LAST_LINES, f"--since=@{since:.6f}")
        records: list[Record] = []

        def has_verdict() -> bool:
            # journald may still be behind the signal that told us.
            records[:] = recent(*_whose(scope, unit))
            return any(field in record for record in records for field in _VERDICT_FIELDS)

        with contextlib.suppress(DeskbridError):
            waiting.wait_until(has_verdict, waiting.briefly(1))
            if pid and scope == "user":
                # journald cannot tell the user unit of a process that has already gone.
                records += recent(f"_PID={pid}")
        entries = {record[b"__CURSOR"]: _entry(record) for record in records}.values()
        in_order = sorted(entries, key=lambda entry: entry["timestamp"])
        # They go into an error's message, which the command line prints as it is.
        return [re.sub(_CONTROL, " ", entry["message"][:500]) for entry in in_order[-_LAST_LINES:]]

    def _records(self, tail: int, *selection: str) -> list[Record]:
        self.check()
        # Without --reverse, some releases give the first lines after --since, not the last.
        command = ["journalctl", "--quiet", "--all", "--reverse", f"--lines={tail}"]
        command += ["--output=export", f"--output-fields={b','.join(_FIELDS).decode()}", *selection]
        try:
            output = programs.run_raw(command, {"LC_ALL": "C"}, "", _PATIENCE)
        except BackendError as error:
            raise _explained(error) from None
        return list(_exported(output))[::-1]


def _whose(scope: Scope, unit: str | None) -> list[str]:
    if scope == "system":
        return ["--system", f"--unit={unit}"] if unit else ["--system"]
    # --user finds nothing where the journal is not split by user.
    return [f"--user-unit={unit}" if unit else f"_UID={os.getuid()}"]


def _explained(error: BackendError) -> DeskbridError:
    if "insufficient permissions" in error.message:
        return PermissionDenied(
            "This user may not read that journal. Add the user to the group systemd-journal."
        )
    if "must be before" in error.message:
        return InvalidParams("since must be before until.")
    if "parse timestamp" in error.message:
        return InvalidParams(
            f"{error.message[:200]}. Give since and until as 2026-01-31 14:00, today or -10min."
        )
    return error


def _exported(output: bytes) -> Iterator[Record]:
    """The Journal Export Format, which costs journalctl a third of what JSON does."""
    record: Record = {}
    start = 0
    while (end := output.find(b"\n", start)) >= 0:
        name, is_text, value = output[start:end].partition(b"=")
        if not name:
            yield record
            record = {}
        elif is_text:
            record.setdefault(name, value)
        else:
            # The next 8 bytes give the size of a value that may hold anything.
            start = end + 9
            end = start + int.from_bytes(output[end + 1 : start], "little")
            record.setdefault(name, output[start:end])
        start = end + 1


def _entry(record: Record) -> JournalEntry:
    field = record.get
    unit = next(filter(None, map(field, _UNIT_FIELDS)), b"")
    return {
        "timestamp": int(record[b"__REALTIME_TIMESTAMP"]) / 1e6,
        "priority": _PRIORITIES.get(field(b"PRIORITY", b"")),
        "unit": unit.decode(errors="replace") or None,
        "identifier": field(b"SYSLOG_IDENTIFIER", b"").decode(errors="replace") or None,
        "pid": int(field(b"_PID", 0)) or None,
        "message": field(b"MESSAGE", b"").decode(errors="replace"),
    }
