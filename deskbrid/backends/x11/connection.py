"""A connection with one lock, event handlers, and optionally a thread that listens."""

import contextlib
import logging
import os
import select
import socket
import struct
import threading
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from Xlib import X
from Xlib.protocol import request as core

from deskbrid import waiting
from deskbrid.backends.x11.address import Address
from deskbrid.backends.x11.transport import Disconnected, Refused, Transport
from deskbrid.protocol.errors import BackendError, NotSupported

log = logging.getLogger(__name__)

_CLIENT_MESSAGE = struct.Struct("=BBHII5I")


class Extension(NamedTuple):
    opcode: int
    first_event: int


class _Barrier:
    """GetInputFocus, encoded once and with its reply unread: nearly every action sends one."""

    _binary = struct.pack("=BxH", 43, 1)
    _data: bytes | None = None
    _error = None

    def _parse_response(self, reply: bytes) -> None:
        self._data = reply


class Connection(Transport):
    """Use it inside `with connection:`, which holds its lock."""

    def __init__(self, address: Address) -> None:
        super().__init__(address)
        self.root = self.screen.root
        self._lock = threading.Lock()
        self._atoms: dict[str, int] = {}
        self._atom_names: dict[int, str] = {}
        self._extensions: dict[str, Any] = {}
        self._handlers: dict[int, list[tuple[Any, Callable[[Any], None]]]] = {}
        self._refreshers: list[Callable[[], None]] = []
        self._announcements: deque[Callable[[], None]] = deque()
        self._wakeups: select.epoll | None = None
        self._bell = -1

    def __enter__(self) -> "Connection":
        if not self._lock.acquire(False) and not self._lock.acquire(
            timeout=waiting.remaining(self.deadline())
        ):
            raise self.stalled()
        if self._wakeups:
            # Replies for this thread must not wake the listener, which would fight for the GIL.
            self._wakeups.modify(self.socket, 0)
        self.refusals.clear()
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self._wakeups:
            self._wakeups.modify(self.socket, select.EPOLLIN)
            if failure or self.events or self._announcements:
                os.eventfd_write(self._bell, 1)
        self._lock.release()

    def send(self, request: Any, /, **fields: Any) -> None:
        """Queue a request that has no reply."""
        request(self, **fields)

    def post(self, request: Any, /, **fields: Any) -> Any:
        """Queue a request, to `wait` for later. Several posts share one round trip."""
        return request(self, True, **fields)

    def ask(self, request: Any, /, **fields: Any) -> Any:
        return self.wait(request(self, True, **fields))

    def sync(self) -> None:
        """Return once the server has done all that was sent, and we have its events."""
        self.send_request(barrier := _Barrier(), True)
        self.wait(barrier)

    def sync_checked(self) -> None:
        self.sync()
        if self.refusals:
            raise self.refusals.pop()

    def atom(self, name: str) -> int:
        if name not in self._atoms:
            atom = self.ask(core.InternAtom, name=name.encode(), only_if_exists=False).atom
            self._atoms[name], self._atom_names[atom] = atom, name
        return self._atoms[name]

    def atom_name(self, atom: int) -> str:
        """Empty for a number that is no atom, as other programs' properties may hold."""
        if atom not in self._atom_names:
            try:
                name = self.ask(core.GetAtomName, atom=atom).name
            except Refused:
                return ""
            self._atom_names[atom] = as_text(name)
        return self._atom_names[atom]

    def extension(self, name: str) -> Extension:
        if name not in self._extensions:
            self._extensions[name] = self.ask(core.QueryExtension, name=name)
        found = self._extensions[name]
        if not found.present:
            raise NotSupported(f"The X server lacks the {name} extension. Start it with that on.")
        return Extension(found.major_opcode, found.first_event)

    def has_extension(self, name: str) -> bool:
        with contextlib.suppress(NotSupported):
            return bool(self.extension(name))
        return False

    def select_events(self, window: int, mask: int) -> None:
        self.send(core.ChangeWindowAttributes, window=window, attrs={"event_mask": mask})

    def create_window(self, mask: int = 0) -> int:
        """An invisible window, to own things and receive events."""
        window = self.new_id()
        self.send(
            core.CreateWindow,
            depth=0,
            wid=window,
            parent=self.root,
            x=0,
            y=0,
            width=1,
            height=1,
            border_width=0,
            window_class=X.InputOnly,
            visual=X.CopyFromParent,
            attrs={"event_mask": mask},
        )
        return window

    def send_event(self, destination: int, event: bytes, mask: int = 0) -> None:
        self.send_encoded(struct.pack("=BBHII32s", 25, False, 11, destination, mask, event))

    def client_message(self, window: int, name: str, values: Sequence[int]) -> bytes:
        words = [value & 0xFFFFFFFF for value in (*values, 0, 0, 0, 0, 0)][:5]
        return _CLIENT_MESSAGE.pack(X.ClientMessage, 32, 0, window, self.atom(name), *words)

    def on(self, code: int, parser: Any, handler: Callable[[Any], None]) -> None:
        """Handle events with this code, parsed by a python-xlib class, or raw without one."""
        self._handlers.setdefault(code, []).append((parser, handler))

    def after_events(self, refresh: Callable[[], None]) -> None:
        """Run after each batch of events, to fetch in one go what they made stale."""
        self._refreshers.append(refresh)

    def announce(self, callback: Callable[[], None]) -> None:
        """Have the listener call this, in order, once the lock is free."""
        self._announcements.append(callback)

    def handle_events(self) -> None:
        for _ in range(len(self.events)):
            packet = self.events.popleft()
            for parser, handler in self._handlers.get(packet[0] & 0x7F, ()):
                handler(parser(packet, self) if parser else packet)
        for refresh in self._refreshers:
            refresh()

    def catch_up(self) -> None:
        """A barrier: whatever happened before this call has been handled after it."""
        self.sync()
        self.handle_events()

    def handle_events_until(self, done: Callable[[], object], until: float) -> bool:
        while True:
            self.handle_events()
            if done():
                return True
            if not (left := waiting.remaining(until)):
                return False
            if not self.events:
                self.exchange(left)

    def listen(self, name: str, on_lost: Callable[[], None]) -> None:
        """Handle events as they come, on a thread of their own, until the connection ends."""
        with self._lock:
            self._bell = os.eventfd(1, os.EFD_CLOEXEC | os.EFD_NONBLOCK)
            self._wakeups = wakeups = select.epoll()
            wakeups.register(self.socket, select.EPOLLIN)
            wakeups.register(self._bell, select.EPOLLIN)
        threading.Thread(
            target=self._listen, args=(wakeups, on_lost), name=name, daemon=True
        ).start()

    def _listen(self, wakeups: select.epoll, on_lost: Callable[[], None]) -> None:
        while True:
            if not self.events:
                wakeups.poll()
            with contextlib.suppress(BlockingIOError):
                os.eventfd_read(self._bell)
            try:
                with self._lock:
                    self.exchange(0)
                    self.handle_events()
                    self.flush()
                while self._announcements:
                    self._announcements.popleft()()
            except Disconnected:
                break
            except BackendError as error:
                log.warning("%s", error.message)
            except Exception:
                log.exception("Handling an X event failed")
        with self._lock:
            self._wakeups = None
            wakeups.close()
            os.close(self._bell)
            self.socket.close()
        on_lost()

    def close(self) -> None:
        """Wakes whoever waits on the connection. A listener ends, and closes the socket itself."""
        with contextlib.suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)
        with self._lock:
            if not self._wakeups:
                self.socket.close()


def as_text(value: str | bytes) -> str:
    """python-xlib gives a string field as bytes when it is not ASCII."""
    return value if isinstance(value, str) else value.decode(errors="replace")
