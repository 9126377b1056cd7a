"""From a line to the line that answers it."""

import itertools
import logging
import os
from collections.abc import Iterable
from time import monotonic

import deskbrid.actions  # noqa: F401 - fills ACTIONS
from deskbrid import waiting
from deskbrid.control.events import Subscriber
from deskbrid.host.notifications.monitor import NotificationMonitor
from deskbrid.host.systemd.units import Systemd
from deskbrid.policy.audit import AuditLog
from deskbrid.policy.rights import Caller
from deskbrid.protocol import codec
from deskbrid.protocol.decoding import decode, salvage_id
from deskbrid.protocol.errors import DeskbridError, InternalError, InvalidParams, PermissionDenied
from deskbrid.protocol.request import id_of, reply
from deskbrid.running.performer import Performer
from deskbrid.services import Services

log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, services: Services) -> None:
        self._services = services
        # These follow the buses, for histories and subscribers, before any action needs them.
        for listener in (NotificationMonitor, Systemd):
            services[listener]
        self._recorded_at = 0.0
        self._id_prefix, self._numbers = os.urandom(3).hex(), itertools.count(1)

    def admit(self, pid: int) -> Services:
        """A new connection's services."""
        services = Services(self._services)
        caller = services[Caller]
        caller.pid, services[Subscriber].rights = pid, caller.rights
        return services

    def record_stranger(self, pid: int = 0) -> None:
        """At most one a second, or a stranger could push every other entry out of the log."""
        if monotonic() - self._recorded_at >= 1:
            self._recorded_at = monotonic()
            self._services[AuditLog].record(pid, "", "connect", PermissionDenied(""))

    def answer(
        self, line: bytearray, services: Services, interruption: waiting.Interruption
    ) -> Iterable[bytes]:
        try:
            message = decode(line)
        except InvalidParams as error:
            return self.line(error, salvage_id(line))
        line.clear()  # A long one need not stay for as long as its work takes.
        try:
            return self.line(services[Performer].answer(message, interruption), id_of(message))
        except Exception:
            log.exception("Answering a request failed")
            problem = InternalError("The request failed. The daemon's log has the details.")
            return self.line(problem, id_of(message))

    def line(self, outcome: object, given_id: object = None) -> Iterable[bytes]:
        made_id = f"{self._id_prefix}-{next(self._numbers)}" if given_id is None else ""
        if made_id and not isinstance(outcome, DeskbridError):
            return codec.with_envelope(outcome, made_id)
        return codec.pieces(reply(outcome, given_id, made_id))
