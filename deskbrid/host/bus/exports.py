"""Our own objects and names on a bus."""

from collections.abc import Callable
from typing import Any

import jeepney  # type: ignore[import-untyped]

from deskbrid.host.bus.remote import Heard, Remote

_DO_NOT_QUEUE, _NOW_OURS, _ALREADY_OURS = 4, 1, 4


class Invocation:
    """A call to one of our objects. Any thread may answer it, once, now or later."""

    def __init__(self, heard: Heard, message: Any, send: Callable[[Any], None]) -> None:
        self.heard, self._message, self._send = heard, message, send

    def reply(self, signature: str = "", *values: object) -> None:
        if self.heard.wants_reply:
            self._send(jeepney.new_method_return(self._message, signature or None, values))

    def refuse(self, word: str) -> None:
        """With the end of a standard error's name, such as AccessDenied."""
        if self.heard.wants_reply:
            self._send(jeepney.new_error(self._message, f"org.freedesktop.DBus.Error.{word}"))


class Exports:
    def __init__(self, bus: Remote) -> None:
        self._bus = bus
        self._handlers: dict[tuple[str, str], Callable[[Invocation], None]] = {}

    def add(self, path: str, interface: str, handler: Callable[[Invocation], None]) -> None:
        """The handler runs on the connection's thread, so it must never wait for a reply.

        Anyone on the bus may call: it checks the sender, the member and the signature.
        """
        self._handlers[path, interface] = handler

    def own(self, name: str) -> bool:
        """Hold the name for as long as the connection lasts. False if another program has it."""
        (outcome,) = self._bus.call("RequestName", "su", name, _DO_NOT_QUEUE)
        return outcome in (_NOW_OURS, _ALREADY_OURS)

    def deliver(self, call: Invocation) -> None:
        if handler := self._handlers.get((call.heard.path, call.heard.interface)):
            handler(call)
        else:
            # Tools that walk the bus would otherwise wait for us.
            call.refuse("UnknownObject")
