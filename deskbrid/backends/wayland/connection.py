"""The connection to a Wayland compositor, and its objects."""

import contextlib
import itertools
import logging
import mmap
import os
import socket
from collections.abc import Callable, Iterator
from typing import Any

from deskbrid import waiting
from deskbrid.backends.channel import Channel
from deskbrid.backends.wayland import wire
from deskbrid.backends.wayland.interfaces import interface
from deskbrid.protocol.errors import NotSupported

log = logging.getLogger(__name__)


class Proxy:
    """One object. Objects among the arguments, in either direction, are proxies or None."""

    def __init__(self, connection: "Connection", object_id: int, name: str) -> None:
        self._connection, self.id, self.interface = connection, object_id, interface(name)
        self.version = 1
        #: The arguments of the latest event of each name.
        self.latest: dict[str, list[Any]] = {}
        self.handlers: dict[str, Callable[..., object]] = {}

    def on(self, **handlers: Callable[..., object]) -> "Proxy":
        self.handlers.update(handlers)
        return self

    def send(self, name: str, *arguments: Any) -> "Proxy":
        """Queue a request. Leave out the object that it makes, which is returned."""
        return self._connection.send(self, name, arguments)

    def value(self, event: str, default: Any = None) -> Any:
        """The first argument of the latest such event."""
        return self.latest[event][0] if event in self.latest else default


class Connection(Channel):
    def __init__(self, connected: socket.socket, name: str) -> None:
        super().__init__(connected, f"The compositor on {name}")
        self._objects: dict[int, Proxy] = {}
        self._new_ids, self._free_ids = itertools.count(1), list[int]()
        self._awaited_callback: int | None = None
        self._display = self._make("wl_display").on(error=self._on_error, delete_id=self._on_delete)
        #: The interface and version of each global, by its number.
        self.globals: dict[int, tuple[str, int]] = {}
        self._on_globals: list[Callable[[], None]] = []
        self._registry = self._display.send("get_registry")
        self._registry.handlers.update(
            {"global": self._on_global, "global_remove": self._on_global}
        )

    def _make(self, name: str, object_id: int = 0) -> Proxy:
        object_id = object_id or (self._free_ids.pop() if self._free_ids else next(self._new_ids))
        self._objects[object_id] = made = Proxy(self, object_id, name)
        return made

    def send(self, target: Proxy, name: str, arguments: tuple[Any, ...]) -> Proxy:
        opcode, _, signature, makes = target.interface.requests[name]
        values = [0 if each is None else getattr(each, "id", each) for each in arguments]
        made = target
        if makes:
            made = self._make(makes)
            values.insert(signature.index("n"), made.id)
        self._outgoing += wire.encode(target.id, opcode, signature, values)
        if "h" in signature:
            self.pass_descriptor(values[signature.index("h")])
        if name in ("destroy", "release"):
            # It stays known, since events that carry descriptors may be on their way.
            target.handlers.clear()
        return made

    def version_of(self, name: str) -> int:
        """0 if the compositor lacks the interface."""
        return max((version for each, version in self.globals.values() if each == name), default=0)

    def bind(self, name: str, version: int = 1, number: int | None = None) -> Proxy:
        """Up to that version of a global: the first of its kind, or the one with that number."""
        number = number or next((n for n, (each, _) in self.globals.items() if each == name), None)
        if number is None:
            raise NotSupported(f"The compositor does not offer the protocol {name}.")
        bound = self._make(name)
        bound.version = min(version, self.globals[number][1])
        self._registry.send("bind", number, name, bound.version, bound.id)
        return bound

    def when_globals_change(self, callback: Callable[[], None]) -> None:
        self._on_globals.append(callback)
        callback()

    def sync(self) -> None:
        self._awaited_callback, until = self._display.send("sync").id, self.deadline()
        while self._awaited_callback:
            self.exchange(self._time_left(until))

    def wait_for(self, done: Callable[[], object], until: float) -> bool:
        """Call without the lock, which others can use meanwhile. See `wake`."""
        with self:
            self.flush()
        return bool(waiting.wait_until(done, until))

    def wake(self, *_: object) -> None:
        """A handler for events that `wait_for` is waiting on."""
        self.announce(waiting.wake)

    def _sort_incoming(self) -> None:
        try:
            messages = wire.split(self._incoming)
        except ValueError as error:
            raise self._disconnected() from error
        for message in messages:
            object_id, opcode = wire.address(message)
            if object_id == self._awaited_callback:
                self._awaited_callback = None
            elif (object_id, opcode) == (self._display.id, 0):
                self._dispatch(message)  # An error is the last thing before the end.
            else:
                self.events.append(message)

    def _dispatch(self, event: bytes) -> None:
        object_id, opcode = wire.address(event)
        target = self._objects.get(object_id)
        if target is None or opcode >= len(target.interface.events):
            return
        _, name, signature, makes = target.interface.events[opcode]
        try:
            values = wire.decode(event, signature, self._descriptors_in.popleft)
        except (ValueError, IndexError) as error:
            # Whichever thread met it, the listener must see the end too.
            self.socket.shutdown(socket.SHUT_RDWR)
            raise self._disconnected() from error
        for index, kind in enumerate(signature):
            if kind == "n":
                values[index] = self._make(makes, values[index])
            elif kind == "o":
                values[index] = self._objects.get(values[index])
        target.latest[name] = values
        if handler := target.handlers.get(name):
            handler(*values)
        elif "h" in signature:
            os.close(values[signature.index("h")])

    def _on_error(self, _: Proxy | None, code: int, message: str) -> None:
        log.error("%s ended the connection: %s (%d)", self._peer, message, code)
        raise self._disconnected()

    def _on_delete(self, object_id: int) -> None:
        if self._objects.pop(object_id, None):
            self._free_ids.append(object_id)

    def _on_global(self, number: int, name: str = "", version: int = 0) -> None:
        if name:
            self.globals[number] = name, version
        else:
            self.globals.pop(number, None)
        for callback in self._on_globals:
            callback()


@contextlib.contextmanager
def shared_file(size: int) -> Iterator[int]:
    """The descriptor of that much memory, all zero."""
    descriptor = os.memfd_create("deskbrid")
    try:
        os.ftruncate(descriptor, size)
        yield descriptor
    finally:
        os.close(descriptor)


class Buffer:
    """A wl_buffer in shared memory."""

    def __init__(self, shm: Proxy, pixel_format: int, width: int, height: int, stride: int) -> None:
        self.shape = pixel_format, width, height, stride
        with shared_file(stride * height) as descriptor:
            pool = shm.send("create_pool", descriptor, stride * height)
            self.memory = mmap.mmap(descriptor, stride * height, prot=mmap.PROT_READ)
        self.proxy = pool.send("create_buffer", 0, width, height, stride, pixel_format)
        pool.send("destroy")
