"""A socket to a display server: one lock, deadlines, and optionally a thread that listens."""

import contextlib
import logging
import os
import select
import socket
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable
from typing import Self

from deskbrid import waiting
from deskbrid.protocol.errors import BackendError, timed_out

log = logging.getLogger(__name__)

# However short a request's timeout_ms, a healthy server gets the time to answer.
_SHORTEST_WAIT = 0.2
_READ_BYTES = 1 << 16
# libwayland's limit for one message.
_MOST_DESCRIPTORS = 28


class Disconnected(BackendError):
    pass


class Channel(ABC):
    """Use it inside `with channel:`, which holds its lock."""

    def __init__(self, connected: socket.socket, peer: str) -> None:
        """`peer` names the other end in messages."""
        self.socket, self._peer = connected, peer
        self.socket.setblocking(False)
        self.events: deque[bytes] = deque()
        self._outgoing, self._incoming = bytearray(), bytearray()
        self._descriptors_out: list[int] = []
        self._descriptors_in: deque[int] = deque()
        self._poll = select.poll()
        self._lock = threading.Lock()
        self._refreshers: list[Callable[[], None]] = []
        self._announcements: deque[Callable[[], None]] = deque()
        self._wakeups: select.epoll | None = None
        self._bell = -1

    @abstractmethod
    def sync(self) -> None:
        """Return once the server has done all that was sent, and we have its events."""

    @abstractmethod
    def _sort_incoming(self) -> None:
        """Take each whole message out of `_incoming`, and queue the events among them."""

    @abstractmethod
    def _dispatch(self, event: bytes) -> None: ...

    def __enter__(self) -> Self:
        if not self._lock.acquire(False) and not self._lock.acquire(
            timeout=waiting.remaining(self.deadline())
        ):
            raise self.stalled()
        if self._wakeups:
            # Replies for this thread must not wake the listener, which would fight for the GIL.
            self._wakeups.modify(self.socket, 0)
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self._wakeups:
            self._wakeups.modify(self.socket, select.EPOLLIN)
            if failure or self.events or self._announcements:
                os.eventfd_write(self._bell, 1)
        self._lock.release()

    def pass_descriptor(self, descriptor: int) -> None:
        """Send a copy along with the request that was just queued."""
        self._descriptors_out.append(os.dup(descriptor))

    def flush(self) -> None:
        until = self.deadline()
        while self._outgoing:
            self.exchange(0)
            if self._outgoing:
                self.exchange(self._time_left(until))

    def exchange(self, seconds: float) -> None:
        """Send what the socket takes, and sort what arrives within that time."""
        self._transfer(seconds)
        self._sort_incoming()

    def _transfer(self, seconds: float) -> None:
        try:
            if self._outgoing:
                self._write()
            self._poll.register(self.socket, select.POLLIN | bool(self._outgoing) * select.POLLOUT)
            ready = self._poll.poll(seconds * 1000)
            if ready and ready[0][1] != select.POLLOUT:
                if not (received := self._read()):
                    raise self._disconnected()
                self._incoming += received
        except (OSError, ValueError) as error:
            raise self._disconnected() from error

    def _write(self) -> None:
        try:
            if passed := self._descriptors_out[:_MOST_DESCRIPTORS]:
                del self._outgoing[: socket.send_fds(self.socket, [self._outgoing], passed)]
                del self._descriptors_out[: len(passed)]
                for descriptor in passed:
                    os.close(descriptor)
            else:
                del self._outgoing[: self.socket.send(self._outgoing)]
        except BlockingIOError:
            pass

    def _read(self) -> bytes:
        room = socket.CMSG_SPACE(4 * _MOST_DESCRIPTORS)
        data, extras, _, _ = self.socket.recvmsg(_READ_BYTES, room, socket.MSG_CMSG_CLOEXEC)
        for _, _, descriptors in extras:
            self._descriptors_in.extend(memoryview(descriptors).cast("i"))
        return data

    def deadline(self) -> float:
        return waiting.deadline(at_least=_SHORTEST_WAIT)

    def _time_left(self, until: float) -> float:
        if not (left := waiting.remaining(until)):
            raise self.stalled()
        return left

    def stalled(self) -> BackendError:
        return timed_out(f"{self._peer} did not answer in time. It may be stopped or overloaded.")

    def _disconnected(self) -> Disconnected:
        return Disconnected(f"{self._peer} has gone away.")

    def after_events(self, refresh: Callable[[], None]) -> None:
        """Run after each batch of events, to fetch in one go what they made stale."""
        self._refreshers.append(refresh)

    def announce(self, callback: Callable[[], None]) -> None:
        """Have the listener call this, in order, once the lock is free."""
        self._announcements.append(callback)

    def handle_events(self) -> None:
        for _ in range(len(self.events)):
            self._dispatch(self.events.popleft())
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
                log.exception("Handling an event from %s failed", self._peer)
        with self._lock:
            self._wakeups = None
            wakeups.close()
            os.close(self._bell)
            self._release()
        on_lost()

    def close(self) -> None:
        """Wakes whoever waits on the connection. A listener ends, and closes the socket itself."""
        with contextlib.suppress(OSError):
            self.socket.shutdown(socket.SHUT_RDWR)
        with self._lock:
            if not self._wakeups:
                self._release()

    def _release(self) -> None:
        self.socket.close()
        for descriptors in (self._descriptors_in, self._descriptors_out):
            while descriptors:
                os.close(descriptors.pop())
