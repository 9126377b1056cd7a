"""Changing units, and waiting for each job."""

import contextlib
import time
from collections.abc import Callable, Iterator
from functools import partial

from deskbrid import waiting
from deskbrid.control.events import EventHub
from deskbrid.host.bus.buses import Bus, SessionBus, SystemBus
from deskbrid.host.bus.errors import last_word, tolerating
from deskbrid.host.bus.remote import Heard, Remote
from deskbrid.host.bus.watch import Watch
from deskbrid.host.session import SessionVariables
from deskbrid.host.systemd.changes import EVENT, report_changes
from deskbrid.host.systemd.journal import Journal
from deskbrid.host.systemd.manager import PEERS, ROOT, SERVICE, UNIT, UnitStatus, status
from deskbrid.host.systemd.names import Scope
from deskbrid.protocol.errors import (
    BackendError,
    DeskbridError,
    InvalidParams,
    NotFound,
    NotSupported,
    timed_out,
)
from deskbrid.services import Service

# By default systemd gives a unit 90 s to stop and 90 s to start.
_JOB_PATIENCE = 200
_RELOAD_PATIENCE = 30
_FIRST_SECONDS = 0.3


class Systemd(Service):
    mechanism = "systemd over D-Bus"

    def __init__(
        self,
        system: SystemBus,
        session: SessionBus,
        variables: SessionVariables,
        journal: Journal,
        hub: EventHub,
    ) -> None:
        self._buses: dict[Scope, Bus] = {"system": system, "user": session}
        self._journal = journal
        for scope, bus in self._buses.items():
            watch = Watch(bus, partial(report_changes, hub, scope), partial(hub.is_wanted, EVENT))
            hub.on_demand([EVENT], watch.refresh)
            if bus is session:
                variables.on_change.append(watch.refresh_soon)

    def check(self) -> None:
        # Its package makes the name startable even where something else is init.
        try:
            self._buses["user"].require(PEERS["user"], or_startable=False)
        except NotSupported:
            self._buses["system"].require(PEERS["system"], or_startable=False)

    def manager(self, scope: Scope) -> Remote:
        return self._buses[scope].remote(PEERS[scope], *ROOT)

    def run_job(self, scope: Scope, verb: str, name: str) -> UnitStatus:
        """`verb` is start, stop or restart."""
        manager, began = self.manager(scope), time.time()
        before = status(manager, name)

        def look() -> UnitStatus:
            try:
                return status(manager, name)
            except NotFound:
                # A transient unit has nothing to be loaded from again.
                return {**before, "active_state": "inactive", "sub_state": "dead", "main_pid": None}

        with _kept_loaded(manager, name):
            outcome = _finished_job(manager, verb, name)
            unit = look()
            was_started = outcome == "done" and verb != "stop"
            ran_already = before["main_pid"] and before["main_pid"] == unit["main_pid"]
            if was_started and name.endswith(".service") and not ran_already:
                unit = _after_first_moments(manager, unit, look)
            if was_started and unit["active_state"] == "inactive" and _was_skipped(manager, name):
                outcome = "a condition is not met"
        if outcome == "done" and (verb == "stop" or not _has_failed(unit)):
            return unit
        lines = self._journal.last_words(scope, unit["name"], _last_pid(manager, name), began)
        why = unit["result"] if _has_failed(unit) else outcome
        raise BackendError(
            f"{name} failed to {verb} ({why or outcome}). "
            + ("\n  ".join(["Its last lines:", *lines]) if lines else "See journal.query."),
            unit=unit,
            journal=lines,
        )

    def set_enabled(self, scope: Scope, name: str, enabled: bool) -> UnitStatus:
        manager = self.manager(scope)
        # Not the alias, which disabling may remove.
        name = status(manager, name)["name"]
        if enabled:
            is_installable, changes = manager.call(
                "EnableUnitFiles", "asbb", [name], False, False, patience=_RELOAD_PATIENCE
            )
            if not is_installable:
                raise InvalidParams(
                    f"{name} cannot be enabled: it has no [Install] section. Use service.start."
                )
        else:
            (changes,) = manager.call(
                "DisableUnitFiles", "asb", [name], False, patience=_RELOAD_PATIENCE
            )
        if changes:
            manager.call("Reload", patience=_RELOAD_PATIENCE)
        unit = status(manager, name)
        if not enabled and (unit["unit_file_state"] or "").startswith("enabled"):
            raise BackendError(
                f"{name} is still enabled, for all users or until the next boot. "
                "Disable it with systemctl --global or --runtime.",
                unit=unit,
            )
        return unit


def _has_failed(unit: UnitStatus) -> bool:
    """One that waits for its automatic restart is "activating"."""
    state = unit["active_state"]
    return state == "failed" or (state != "active" and unit["result"] not in (None, "success"))


def _after_first_moments(
    manager: Remote, unit: UnitStatus, look: Callable[[], UnitStatus]
) -> UnitStatus:
    """systemd calls a simple service started even before it has looked for the program."""

    def ended() -> UnitStatus | None:
        now = look()
        return None if now["active_state"] == "active" else now

    with tolerating("NoSuchUnit"):
        service = manager.at(manager.call("GetUnit", "s", unit["name"])[0], SERVICE)
        if service.get("Type") != "simple":
            return unit
    # It must end early enough for the last look to beat the request's deadline.
    spare = waiting.remaining(waiting.deadline()) / 2
    return waiting.wait_until(ended, waiting.briefly(min(_FIRST_SECONDS, spare))) or unit


@contextlib.contextmanager
def _kept_loaded(manager: Remote, name: str) -> Iterator[None]:
    """systemd forgets how an inactive unit fared, unless someone holds on to it."""
    try:
        try:
            manager.call("RefUnit", "s", name)
        except DeskbridError as error:
            # A masked or broken unit can still be stopped, and polkit may allow only the job.
            if not last_word(error):
                raise
        yield
    finally:
        manager.tell("UnrefUnit", "s", name)


def _was_skipped(manager: Remote, name: str) -> bool:
    with tolerating("NoSuchUnit"):
        unit = manager.at(manager.call("GetUnit", "s", name)[0])
        checked_at, is_met = unit.get_several(
            (UNIT, "ConditionTimestamp"), (UNIT, "ConditionResult")
        )
        return bool(checked_at) and not is_met
    return False


def _last_pid(manager: Remote, name: str) -> int:
    with tolerating("NoSuchUnit", "UnknownProperty", "UnknownInterface"):
        return int(manager.at(manager.call("GetUnit", "s", name)[0], SERVICE).get("ExecMainPID"))
    return 0


def _finished_job(manager: Remote, verb: str, name: str) -> str:
    outcomes: dict[str, str] = {}

    def removed(signal: Heard) -> None:
        outcomes[signal.body[1]] = signal.body[3]
        waiting.wake()

    # A short job can end before the reply that names it has been read.
    with manager.listen("JobRemoved", removed):
        (job,) = manager.call(f"{verb.title()}Unit", "ss", name, "replace")
        if outcome := manager.connection.wait_until(lambda: outcomes.get(job), _JOB_PATIENCE):
            return outcome
    raise timed_out(f"{name} did not {verb} in time. systemd carries on; see service.status.")
