"""The one path from a request to its reply."""

import itertools
import logging
import os
from collections.abc import Callable
from typing import Any

import deskbrid.actions  # noqa: F401 - fills ACTIONS
from deskbrid import waiting
from deskbrid.backends.desktop import DesktopSource, comes_from_desktop, provide
from deskbrid.host.libraries import require_modules
from deskbrid.protocol import codec
from deskbrid.protocol.action import ACTIONS, DRY_RUN, TIMEOUT, find_action
from deskbrid.protocol.errors import DeskbridError, InternalError, InvalidParams
from deskbrid.services import Services, is_shared

log = logging.getLogger(__name__)


class Dispatcher:
    def __init__(self, services: Services) -> None:
        self.services = services
        self._source: DesktopSource = services[DesktopSource]
        for action in ACTIONS.values():
            for need in filter(is_shared, action.needs):
                services[need]
        self._uses_desktop = {
            name for name, action in ACTIONS.items() if any(map(comes_from_desktop, action.needs))
        }
        self._id_prefix, self._numbers = os.urandom(3).hex(), itertools.count(1)

    def answer(self, line: bytes, services: Services, abandoned: Callable[[], bool]) -> bytes:
        """The reply to a line. `services` are the connection's."""
        try:
            request = codec.decode(line)
        except InvalidParams as error:
            return self.refusal(error, codec.salvage_id(line))
        given_id, name = request.pop("id", None), request.pop("type", None)
        if type(given_id) not in (str, int, float, type(None)):
            return self.refusal(InvalidParams("id must be a string or a number."))
        try:
            data = self._perform(name, request, services, abandoned)
            return self._reply(given_id, status="ok", data=data)
        except DeskbridError as error:
            # Only the code: a message can quote what the client sent.
            log.debug("A request failed with %s", error.code)
            return self.refusal(error, given_id)
        except Exception as error:
            log.exception("%s failed", name)
            problem = (
                f"{name} failed with {type(error).__name__}. The daemon's log has the details."
            )
            return self.refusal(InternalError(problem), given_id)

    def refusal(self, error: DeskbridError, given_id: object = None) -> bytes:
        return self._reply(given_id, status="error", error=error.to_wire())

    def _reply(self, given_id: object, **outcome: object) -> bytes:
        if given_id is None:
            request_id = f"{self._id_prefix}-{next(self._numbers)}"
            return codec.encode({"type": "response", **outcome, "request_id": request_id})
        return codec.encode({"type": "response", **outcome, "id": given_id, "request_id": given_id})

    def _perform(
        self,
        name: object,
        request: dict[str, Any],
        services: Services,
        abandoned: Callable[[], bool],
    ) -> object:
        action = find_action(name)
        timeout_ms, dry_run = request.pop("timeout_ms", None), request.pop("dry_run", None)
        waiting.begin(None if timeout_ms is None else TIMEOUT.check(timeout_ms), abandoned)
        dry_run = dry_run is not None and DRY_RUN.check(dry_run)
        values = action.validate(request)
        log.debug("%s", name)
        require_modules(*action.modules)
        parts = {}
        if name in self._uses_desktop:
            parts = provide(self._source.current(), action.name, action.needs)
        if dry_run:
            return {"dry_run": True}
        injected = [parts[need] if need in parts else services[need] for need in action.needs]
        return action.handler(*injected, **values)
