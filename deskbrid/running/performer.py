"""The one path that every request takes, be it a client's, a batch's step or a job."""

import copy
import logging
from time import monotonic
from typing import Any

from deskbrid import waiting
from deskbrid.backends.desktop import DesktopSource, of_desktop, provide
from deskbrid.backends.ports import Capture
from deskbrid.control.events import Subscriber
from deskbrid.control.gestures import Gestures
from deskbrid.control.screen_lock import LockGuard
from deskbrid.host.libraries import require_modules
from deskbrid.policy import pause
from deskbrid.policy.audit import AuditLog
from deskbrid.policy.guarded import GuardedDesktop
from deskbrid.policy.rights import Caller
from deskbrid.protocol.action import ACTIONS
from deskbrid.protocol.errors import (
    DeskbridError,
    InternalError,
    InvalidParams,
    NotSupported,
    PermissionDenied,
)
from deskbrid.protocol.request import Request, parse
from deskbrid.running.jobs import Jobs
from deskbrid.services import ConnectionService, Services

log = logging.getLogger(__name__)

#: What a pause leaves working besides reading.
_WORK_IN_A_PAUSE = ("control.pause", "control.resume", "jobs.cancel")


class Performer(ConnectionService):
    """An *outcome* is a reply's data, or its error."""

    def __init__(self, services: Services) -> None:
        self._services = services
        self._caller: Caller = services[Caller]
        self._pause: pause.Pause = services[pause.Pause]
        #: By the identity of its request, each condition that a batch has begun early.
        self.head_starts: dict[int, Any] = {}

    def answer(self, message: dict[str, Any], interruption: waiting.Interruption) -> object:
        """The outcome of a client's own request."""
        try:
            request = parse(message)
        except DeskbridError as error:
            action = ACTIONS.get(name) if isinstance(name := message.get("type"), str) else None
            if action and action.effect != "read":
                self._audit(action.name, error)
            return error
        self._begin(request, interruption)
        return self.outcome(request)

    def outcome(self, request: Request) -> object:
        action, started, error = request.action, monotonic(), None
        log.debug("%s", action.name)
        try:
            outcome = self.perform(request)
        except DeskbridError as failure:
            # Only the code: a message can quote what the client sent.
            log.debug("A request failed with %s", failure.code)
            outcome = error = failure
        except Exception as failure:
            log.exception("%s failed", action.name)
            kind = type(failure).__name__
            outcome = error = InternalError(
                f"{action.name} failed with {kind}. The daemon's log has the details."
            )
        # A job and a batch's steps have entries of their own.
        is_change = action.may_change and request.changes_by_itself
        if (is_change and (error or not request.is_async)) or (
            isinstance(error, PermissionDenied) and "results" not in error.details
        ):
            self.record(request, error, monotonic() - started)
        return outcome

    def record(self, request: Request, error: DeskbridError | None, seconds: float = 0) -> None:
        """Write its entry in the audit log."""
        verb = request.action.params.get("action")
        chosen = request.values.get("action") if verb and verb.choices else None
        self._audit(request.action.name, error, chosen, seconds)

    def perform(self, request: Request) -> Any:
        """The data, or the error raised. It writes no audit entry."""
        self._caller.rights.authorise(request)
        if self._pause.is_on and _is_stopped_by_pause(request):
            raise pause.refusal()
        if request.dry_run:
            for each in _with_inner(request):
                self._parts(each)
            return {"dry_run": True}
        if request.is_async:
            return {"job_id": self._start_job(request)}
        action, services = request.action, self._services
        if not (action.needs or action.modules):
            return action.handler(**request.values)
        parts = self._parts(request)
        injected = [parts[need] if need in parts else services[need] for need in action.needs]
        return action.handler(*injected, **request.values)

    def _begin(self, request: Request, interruption: waiting.Interruption) -> None:
        if not (request.action.may_change and _is_stopped_by_pause(request)):
            return waiting.begin(request.timeout_ms, interruption)
        pauses = self._pause.count

        def pause_or_other() -> DeskbridError | None:
            return pause.refusal() if self._pause.count != pauses else interruption()

        waiting.begin(request.timeout_ms, pause_or_other)

    def _parts(self, request: Request) -> dict[type, Any]:
        action = request.action
        require_modules(*action.modules)
        parts = of_desktop(action.needs)
        if not parts or action.instead_of_desktop in request.values:
            return {Request: request, **dict.fromkeys(parts)}
        guard, real = self._services[LockGuard], self._services[DesktopSource].current()
        desktop = GuardedDesktop(real, self._caller.rights, guard, self._services[Gestures], action)
        try:
            return {Request: request, **provide(desktop, action.name, action.needs)}
        except NotSupported:
            # GNOME switches its extensions off while the screen is locked.
            reads_trees = (action.acts_as or action.name).startswith("ui.")
            if Gestures in action.needs or Capture in action.needs or reads_trees:
                guard.refuse_if_locked()
            raise

    def _start_job(self, request: Request) -> str:
        for each in _with_inner(request):
            lasting = {need for need in each.action.needs if issubclass(need, ConnectionService)}
            if lasting - {Caller, Performer}:
                raise InvalidParams(f"{each.action.name} needs its connection. Leave out async.")
        services = Services(self._services)
        services[Caller] = copy.copy(self._caller)
        services[Performer] = own = Performer(services)
        work = request._replace(is_async=False)

        def run(interruption: waiting.Interruption) -> object:
            own._begin(work, interruption)
            return own.outcome(work)

        jobs: Jobs = services[Jobs]
        return jobs.start(work, self._caller.rights, services[Subscriber], run)

    def _audit(
        self, name: str, error: DeskbridError | None, verb: str | None = None, seconds: float = 0
    ) -> None:
        audit: AuditLog = self._services[AuditLog]
        audit.record(self._caller.pid, self._caller.rights.name, name, error, verb, seconds)


def _with_inner(request: Request) -> list[Request]:
    return [request, *(each for inner in request.inner for each in _with_inner(inner))]


def _is_stopped_by_pause(request: Request) -> bool:
    if request.inner:
        return not request.dry_run and any(map(_is_stopped_by_pause, request.inner))
    return request.changes and request.action.name not in _WORK_IN_A_PAUSE
