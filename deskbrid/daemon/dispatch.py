"""From a line to the line that answers it."""

import itertools
import logging
import os

import deskbrid.actions  # noqa: F401 - fills ACTIONS
from deskbrid import waiting
from deskbrid.control.events import Subscriber
from deskbrid.policy.audit import AuditLog
from deskbrid.policy.rights import Caller
from deskbrid.protocol import codec
from deskbrid.protocol.action import ACTIONS, CONDITIONS
from deskbrid.protocol.errors import DeskbridError, InternalError, InvalidParams, PermissionDenied
from deskbrid.protocol.request import id_of, reply
from deskbrid.running.performer import Performer
from deskbrid.services import Services, is_shared

log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, services: Services) -> None:
        self._services = services
        for action in (*ACTIONS.values(), *CONDITIONS.values()):
            for need in filter(is_shared, action.needs):
                services[need]
        self._id_prefix, self._numbers = os.urandom(3).hex(), itertools.count(1)

    def admit(self, pid: int) -> Services:
        """A new connection's services."""
        services = Services(self._services)
        caller = services[Caller]
        caller.pid, services[Subscriber].rights = pid, caller.rights
        return services

    def turn_away(self, pid: int, error: DeskbridError) -> bytes:
        if isinstance(error, PermissionDenied):
            self._services[AuditLog].record(pid, "", "connect", error)
        return self.line(error)

    def answer(self, line: bytes, services: Services, interruption: waiting.Interruption) -> bytes:
        try:
            message = codec.decode(line)
        except InvalidParams as error:
            return self.line(error, codec.salvage_id(line))
        try:
            return self.line(services[Performer].answer(message, interruption), id_of(message))
        except Exception:
            log.exception("Answering a request failed")
            problem = InternalError("The request failed. The daemon's log has the details.")
            return self.line(problem, id_of(message))

    def line(self, outcome: object, given_id: object = None) -> bytes:
        made_id = f"{self._id_prefix}-{next(self._numbers)}" if given_id is None else ""
        return codec.encode(reply(outcome, given_id, made_id))
