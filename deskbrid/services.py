"""State that actions share. An action names a service's class before its slash to get it."""

import contextlib
import functools
import inspect
import threading
from typing import Any


class Service:
    """Made once, when it is first needed. Making one must be quick and must not fail.

    The constructor's parameters are injected by type too: other services, or DesktopSource.
    """

    #: How it does its work, for system.capabilities.
    mechanism: str | None = None

    def check(self) -> None:
        """Raise NotSupported, with the remedy, if it cannot work here. For system.capabilities."""

    def is_busy(self) -> bool:
        """Whether it holds something that would end with the daemon, which an upgrade must not."""
        return False

    def stop(self) -> None:
        """The daemon is ending."""


class ConnectionService(Service):
    """Made for a connection when it is first needed there, and stopped when that ends."""


class Services(dict[type, Any]):
    """By type. One that is missing is made, after those that its constructor names."""

    def __init__(self, parent: "Services | None" = None) -> None:
        """With a parent, these are one connection's."""
        super().__init__({**(parent.copy() if parent else {}), Services: self})
        self._shared: Services = parent._shared if parent else self
        self._making = threading.RLock()
        self._made: list[Service] = []

    def __missing__(self, kind: type) -> Any:
        if self._shared is not self and not issubclass(kind, ConnectionService):
            return self.setdefault(kind, self._shared[kind])
        with self._making:
            if kind not in self:
                self[kind] = kind(*(self[need] for need in _needs_of(kind)))
                self._made.append(self[kind])
            return self[kind]

    def are_busy(self) -> bool:
        return any(service.is_busy() for service in self._made)

    def stop(self) -> None:
        with contextlib.ExitStack() as all_of_them:
            for service in self._made:
                all_of_them.callback(service.stop)


@functools.cache
def _needs_of(kind: type) -> list[type]:
    parameters = inspect.signature(kind).parameters.values()
    return [each.annotation for each in parameters if each.default is each.empty]
