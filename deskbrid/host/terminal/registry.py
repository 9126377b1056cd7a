"""The daemon's terminals, by id."""

import itertools
import threading
from collections.abc import Mapping, Sequence

from deskbrid import waiting
from deskbrid.control.events import EventHub
from deskbrid.host import processes
from deskbrid.host.terminal.session import Terminal
from deskbrid.protocol.errors import InvalidParams, NotFound, timed_out
from deskbrid.protocol.phrases import quote
from deskbrid.services import Service

MOST_TERMINALS = 64


class Terminals(Service):
    mechanism = "pseudo-terminals"

    def __init__(self, hub: EventHub) -> None:
        self._hub = hub
        self._lock = threading.Lock()
        self._terminals: dict[str, Terminal] = {}
        self._numbers = itertools.count(1)

    def create(
        self,
        command: Sequence[str],
        environment: Mapping[str, str],
        cwd: str | None,
        size: tuple[int, int],
    ) -> Terminal:
        with self._lock:
            spare = self._most_dispensable() if len(self._terminals) >= MOST_TERMINALS else None
            terminal_id = f"term_{next(self._numbers)}"
            terminal = Terminal(terminal_id, self._hub, command, environment, cwd, size)
            self._terminals[terminal_id] = terminal
            if spare:
                del self._terminals[spare.id]
        return terminal

    def all(self) -> list[Terminal]:
        with self._lock:
            return list(self._terminals.values())

    def find(self, terminal_id: str) -> Terminal:
        if terminal := self._terminals.get(terminal_id):
            return terminal
        raise NotFound(f"There is no terminal {quote(terminal_id)}. terminal.list names them.")

    def kill(self, terminal: Terminal) -> None:
        terminal.hang_up()
        if not terminal.has_ended(waiting.deadline(at_least=1)):
            raise timed_out(f"The program of {terminal.id}, pid {terminal.pid}, did not end.")
        with self._lock:
            self._terminals.pop(terminal.id, None)

    def is_busy(self) -> bool:
        return any(each.exit_code is None or each.unread_bytes for each in self.all())

    def stop(self) -> None:
        processes.end_sessions({each.pid for each in self.all() if each.exit_code is None})

    def _most_dispensable(self) -> Terminal:
        """The oldest that has ended, and if possible one that has been read to its end."""
        ended = [each for each in self._terminals.values() if each.exit_code is not None]
        if not ended:
            raise InvalidParams(
                f"The daemon has its limit of {MOST_TERMINALS} terminals. "
                "End some with terminal.kill.",
                limit="terminals",
                value=MOST_TERMINALS,
            )
        return min(ended, key=lambda each: each.unread_bytes > 0)
