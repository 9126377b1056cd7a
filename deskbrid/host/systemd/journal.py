"""The journal, through journalctl."""

import contextlib
import json
import os
import re
from functools import partial
from typing import Any, Literal, TypedDict, get_args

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

MOST_ENTRIES = 10000
_PRIORITIES = {str(level): name for level, name in enumerate(get_args(Priority))}
# systemd's own remarks on a unit name it in the first two.
_UNIT_FIELDS = ("USER_UNIT", "UNIT", "_SYSTEMD_USER_UNIT", "_SYSTEMD_UNIT")
_VERDICT_FIELDS = ("JOB_RESULT", "UNIT_RESULT")
_FIELDS = ("MESSAGE", "PRIORITY", "_PID", "SYSLOG_IDENTIFIER", *_UNIT_FIELDS, *_VERDICT_FIELDS)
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
        records: list[dict[str, Any]] = []

        def has_verdict() -> bool:
            # journald may still be behind the signal that told us.
            records[:] = recent(*_whose(scope, unit))
            return any(field in record for record in records for field in _VERDICT_FIELDS)

        with contextlib.suppress(DeskbridError):
            waiting.wait_until(has_verdict, waiting.briefly(1))
            if pid and scope == "user":
                # journald cannot tell the user unit of a process that has already gone.
                records += recent(f"_PID={pid}")
        entries = {record["__CURSOR"]: _entry(record) for record in records}.values()
        in_order = sorted(entries, key=lambda entry: entry["timestamp"])
        # They go into an error's message, which the command line prints as it is.
        return [re.sub(_CONTROL, " ", entry["message"][:500]) for entry in in_order[-_LAST_LINES:]]

    def _records(self, tail: int, *selection: str) -> list[dict[str, Any]]:
        self.check()
        # Without --reverse, some releases give the first lines after --since, not the last.
        command = ["journalctl", "--quiet", "--all", "--reverse", f"--lines={tail}"]
        command += ["--output=json", f"--output-fields={','.join(_FIELDS)}", *selection]
        try:
            output = programs.run(command, {"LC_ALL": "C"}, patience=_PATIENCE)
        except BackendError as error:
            raise _explained(error) from None
        return [json.loads(line) for line in reversed(output.split("\n")) if line]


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


def _text(value: Any) -> str:
    """A field that is not plain text is a list of bytes; a repeated one, a list of values."""
    if not isinstance(value, list):
        return value or ""
    if all(isinstance(item, int) for item in value):
        return bytes(value).decode(errors="replace")
    return _text(value[0])


def _entry(record: dict[str, Any]) -> JournalEntry:
    fields = {name: _text(record.get(name)) for name in _FIELDS}
    return {
        "timestamp": int(record["__REALTIME_TIMESTAMP"]) / 1e6,
        "priority": _PRIORITIES.get(fields["PRIORITY"]),
        "unit": next(filter(None, map(fields.get, _UNIT_FIELDS)), None),
        "identifier": fields["SYSLOG_IDENTIFIER"] or None,
        "pid": int(fields["_PID"]) if fields["_PID"] else None,
        "message": fields["MESSAGE"],
    }
