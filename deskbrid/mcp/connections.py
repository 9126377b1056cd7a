"""Connections to the daemon, each confined to the profile before anything else is sent."""

from collections import deque
from collections.abc import Callable
from typing import Any

from deskbrid.link import Link, data_of, parsed
from deskbrid.mcp.calls import Call
from deskbrid.protocol import codec
from deskbrid.protocol.errors import DaemonUnreachable

_IDLE_CONNECTIONS = 4


class NotSent(DaemonUnreachable):
    """The daemon had closed the connection, so it cannot have acted."""


class Connection(Link):
    def next_line(self, call: Call, until: float | None = None) -> bytearray | None:
        """The next reply or event, not parsed. None if there is none by then."""
        line = self._unread.line()
        while not line and call.wait(self.socket.fileno(), until):
            line = self._unread.line(self._receive_more())
        return line

    def _lost(self) -> DaemonUnreachable:
        return DaemonUnreachable(
            "The daemon stopped before it answered, so the request may be half done. "
            "Look at the desktop before you repeat it."
        )

    def ask(self, request: dict[str, Any], call: Call) -> bytearray:
        """The reply, not parsed. Events that come before it are dropped."""
        if not self.send(request):
            raise NotSent(f"The daemon on {self.path} closed the connection.")
        while not (line := self.next_line(call)) or line.startswith(codec.EVENT):
            pass
        return line

    def data(self, request: dict[str, Any], call: Call) -> Any:
        return data_of(parsed(self.ask(request, call)))


class Pool:
    """A request has a connection to itself, so closing that cancels the one request."""

    def __init__(self, connect: Callable[[Call], Connection], *profiles: str) -> None:
        self._connect, self._profiles = connect, profiles
        self._idle: deque[Connection] = deque()

    def dial(self, call: Call) -> Connection:
        """A new connection, which the caller closes."""
        connection = self._connect(call)
        try:
            for name in self._profiles:
                connection.data({"type": "profile.use", "name": name}, call)
        except BaseException:
            connection.close()
            raise
        return connection

    def ask(self, request: dict[str, Any], call: Call) -> bytearray:
        while True:
            try:
                connection = self._idle.pop()
            except IndexError:
                return self._ask_on(self.dial(call), request, call)
            try:
                return self._ask_on(connection, request, call)
            except NotSent:
                continue  # The daemon has restarted since.

    def data(self, request: dict[str, Any], call: Call) -> Any:
        return data_of(parsed(self.ask(request, call)))

    def _ask_on(self, connection: Connection, request: dict[str, Any], call: Call) -> bytearray:
        try:
            reply = connection.ask(request, call)
        except BaseException:
            connection.close()
            raise
        if len(self._idle) < _IDLE_CONNECTIONS:
            self._idle.append(connection)
        else:
            connection.close()
        return reply
