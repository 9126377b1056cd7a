"""Inhibitor locks. Each lasts for as long as its descriptor stays open."""

import os
import threading
from typing import Any, TypedDict

from deskbrid import waiting
from deskbrid.host.systemd.logind import Logind
from deskbrid.protocol.errors import InvalidParams, NotFound, timed_out
from deskbrid.protocol.phrases import quote
from deskbrid.services import Service

MOST_INHIBITORS = 64
KINDS = (
    *("sleep", "idle", "shutdown"),
    *("handle-power-key", "handle-suspend-key", "handle-hibernate-key", "handle-lid-switch"),
)
_WHO = "Deskbrid "


class Inhibitor(TypedDict):
    """inhibitor_id is null for another program's."""

    inhibitor_id: str | None
    what: list[str]
    mode: str
    who: str
    pid: int
    why: str


class Inhibitors(Service):
    mechanism = Logind.mechanism

    def __init__(self, logind: Logind) -> None:
        self._logind = logind
        self._lock = threading.Lock()
        self._descriptors: dict[str, Any] = {}

    def check(self) -> None:
        self._logind.check()

    def is_busy(self) -> bool:
        return bool(self._descriptors)

    def take(self, what: list[str], why: str) -> str:
        inhibitor_id = f"inhibitor-{os.urandom(4).hex()}"
        (descriptor,) = self._logind.manager().call(
            "Inhibit", "ssss", ":".join(dict.fromkeys(what)), _WHO + inhibitor_id, why, "block"
        )
        with self._lock:
            if len(self._descriptors) < MOST_INHIBITORS:
                self._descriptors[inhibitor_id] = descriptor
                return inhibitor_id
        descriptor.close()
        raise InvalidParams(
            f"The daemon holds its limit of {MOST_INHIBITORS} inhibitors. Release some.",
            limit="inhibitors",
            value=MOST_INHIBITORS,
        )

    def release(self, inhibitor_id: str) -> None:
        with self._lock:
            descriptor = self._descriptors.pop(inhibitor_id, None)
        if descriptor is None:
            raise NotFound(f"There is no inhibitor {quote(inhibitor_id)}. See system.inhibitors.")
        descriptor.close()

        def is_gone() -> bool:
            return all(each["who"] != _WHO + inhibitor_id for each in self.everyones())

        if not waiting.wait_until(is_gone, waiting.deadline()):
            raise timed_out("logind still lists the inhibitor. See system.inhibitors.")

    def everyones(self) -> list[Inhibitor]:
        (rows,) = self._logind.manager().call("ListInhibitors")
        ours = {_WHO + inhibitor_id: inhibitor_id for inhibitor_id in list(self._descriptors)}
        return [
            {
                "inhibitor_id": ours.get(who),
                "what": what.split(":"),
                "mode": mode,
                "who": who,
                "pid": pid,
                "why": why,
            }
            for what, who, why, mode, _, pid in rows
        ]
