"""One connection to a bus, which any number of threads may share.

jeepney is the codec and the handshake. Its own router is not used: a bad string or a filter that
changes at the wrong moment kills it, and closing it leaks descriptors.
"""

import array
import contextlib
import itertools
import logging
import re
import socket
import struct
import threading
import weakref
from collections.abc import Callable, Sequence
from time import monotonic
from typing import Any, TypeVar

import jeepney  # type: ignore[import-untyped]
from jeepney.bus import get_bus  # type: ignore[import-untyped]
from jeepney.fds import fds_buf_size  # type: ignore[import-untyped]
from jeepney.io.blocking import prep_socket  # type: ignore[import-untyped]

from deskbrid import waiting
from deskbrid.host.bus.errors import Peer, translate
from deskbrid.host.bus.exports import Exports, Invocation
from deskbrid.host.bus.remote import THE_BUS, Heard, Remote
from deskbrid.host.bus.signals import Signals
from deskbrid.protocol import limits
from deskbrid.protocol.errors import (
    BackendError,
    DeskbridError,
    InvalidParams,
    NotSupported,
    timed_out,
)
from deskbrid.protocol.phrases import quote

log = logging.getLogger(__name__)

T = TypeVar("T")
Field, Kind = jeepney.HeaderFields, jeepney.MessageType

# A bus hangs up on a client whose message is too large or has a malformed name, path or string.
_MESSAGE_BYTES = 16 * limits.MIB
_PATH = re.compile(r"/|(/\w+)+", re.ASCII)
_NAME = re.compile(r":[\w-]+(\.[\w-]+)+|[A-Za-z_-][\w-]*(\.[A-Za-z_-][\w-]*)+", re.ASCII)
_NAME_CHARACTERS = 255
_SEND_SECONDS = 2
_CHECKPOINT_SECONDS = 0.25
_ACTIVATION_SECONDS = 2


class Call:
    """A call that is under way. Dropping it discards the reply."""

    def __init__(self, remote: Remote, method: str) -> None:
        self._remote, self._method = remote, method
        self._began = monotonic()
        self._reply: Any = None
        self.is_collected = False
        self._unanswered = threading.Lock()
        self._unanswered.acquire()

    def answer(self, reply: Any) -> None:
        """None says that the connection has closed."""
        self._reply = reply
        self._unanswered.release()

    def result(self, until: float) -> tuple[Any, ...]:
        """Block for the reply's arguments, or raise its error. Never once `is_collected`."""
        while not self._unanswered.acquire(
            timeout=min(waiting.remaining(until), _CHECKPOINT_SECONDS)
        ):
            if not waiting.remaining(until):
                raise self._silence()
            waiting.checkpoint()
        self.is_collected = True
        if self._reply is None:
            raise _closed()
        body: tuple[Any, ...] = self._reply.body
        if self._reply.header.message_type is Kind.error:
            name = self._reply.header.fields[Field.error_name]
            raise translate(self._remote.peer, self._method, name, str(body[0]) if body else "")
        return body

    def _silence(self) -> DeskbridError:
        peer, bus = self._remote.peer, self._remote.connection.bus
        # The bus waits far longer than we do for a service that it has tried to start.
        may_be_starting = peer is not THE_BUS and not bus.connection.is_direct
        if may_be_starting and monotonic() - self._began > _ACTIVATION_SECONDS:
            with contextlib.suppress(BackendError):
                owned = bus.begin("NameHasOwner", "s", peer.name)
                if not owned.result(monotonic() + _CHECKPOINT_SECONDS)[0]:
                    return peer.missing()
        return timed_out(f"{peer.title} did not answer {self._method} in time.")


class Connection:
    def __init__(
        self,
        address: str,
        target: Peer,
        on_close: Callable[[], None] | None = None,
        *,
        is_direct: bool = False,
        authenticated: socket.socket | None = None,
    ):
        """Blocks until the bus has said hello. `target` words the error if there is no bus.

        With `is_direct` the address is one program's own: only calls work, and no `bus` is there.
        `authenticated` is a socket that was dialled by other means.
        """
        self.address, self.is_open, self.is_direct = address, True, is_direct
        #: Whether it was closed because the bus had stopped reading.
        self.has_stalled = False
        self.bus = Remote(self, THE_BUS, "/org/freedesktop/DBus", THE_BUS.name)
        self.signals, self.exports = Signals(self.bus), Exports(self.bus)
        self._hear: Callable[[Heard], None] = self.signals.deliver
        self._on_close, self._is_monitor = on_close, False
        self._calls: weakref.WeakValueDictionary[int, Call] = weakref.WeakValueDictionary()
        self._serials = itertools.count(1)
        self._sending, self._calls_lock = threading.Lock(), threading.Lock()
        self._socket = authenticated or _dial(address, target)
        # Only sending gets a timeout: the reader must sleep for as long as nothing comes.
        patience = struct.pack("ll", _SEND_SECONDS, 0)
        self._socket.setsockopt(socket.SOL_SOCKET, socket.SO_SNDTIMEO, patience)
        threading.Thread(target=self._read, name="bus", daemon=True).start()
        try:
            self.unique_name: str = "" if is_direct else self.bus.call("Hello")[0]
        except BaseException:
            self.close()
            raise

    def become_monitor(self, rules: Sequence[str], handler: Callable[[Heard], None]) -> None:
        """Overhear other programs' messages. The connection can never send again."""
        self._hear, self._is_monitor = handler, True
        monitoring = self.bus.at(self.bus.path, "org.freedesktop.DBus.Monitoring")
        monitoring.call("BecomeMonitor", "asu", list(rules), 0)

    def begin(self, to: Remote, method: str, signature: str, arguments: tuple[object, ...]) -> Call:
        """No call allows interactive authorisation, so polkit refuses rather than prompts.

        An argument of type h is a descriptor, which the caller may close once this returns.
        """
        name = to.peer.name
        if not (_PATH.fullmatch(to.path) and _NAME.fullmatch(name)) or len(name) > _NAME_CHARACTERS:
            raise InvalidParams(f"{quote(to.path)} of {quote(name)} is no D-Bus address.")
        _refuse_nul(arguments)
        address = jeepney.DBusAddress(to.path, name, to.interface)
        message = jeepney.new_method_call(address, method, signature or None, arguments)
        call, serial = Call(to, method), next(self._serials)
        descriptors = array.array("i")
        data = message.serialise(serial=serial, fds=descriptors)
        if len(data) > _MESSAGE_BYTES:
            raise InvalidParams(f"This is past D-Bus's limit of {_MESSAGE_BYTES} bytes. Send less.")
        with self._calls_lock:
            if not self.is_open:
                call.answer(None)
                return call
            self._calls[serial] = call
        self._send(data, descriptors)
        return call

    def wait_until(self, probe: Callable[[], T | None], patience: float) -> T | None:
        """`waiting.wait_until`, which also ends if this connection or the client goes away."""
        until = waiting.deadline(patience)

        def look() -> T | None:
            try:
                result = probe()
            except BackendError as error:
                # A call that the same deadline cut off says nothing about the peer.
                if waiting.remaining(until) or not error.details.get("timed_out"):
                    raise
                return None
            if not result and waiting.remaining(until):
                if not self.is_open:
                    raise _closed()
                waiting.checkpoint()
            return result

        return waiting.wait_until(look, until)

    def close(self) -> None:
        self.is_open = False
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def _reply(self, message: Any) -> None:
        self._send(message.serialise(serial=next(self._serials)))

    def _send(self, data: bytes, descriptors: Sequence[int] = ()) -> None:
        with self._sending:
            try:
                if descriptors:
                    data = data[socket.send_fds(self._socket, [data], descriptors) :]
                self._socket.sendall(data)
            except OSError as error:
                self.has_stalled |= isinstance(error, BlockingIOError)
                # Nothing can follow half a message. The reader fails the calls.
                self.close()

    def _read(self) -> None:
        parser, room = jeepney.Parser(), fds_buf_size()
        try:
            while True:
                data, extra, _, _ = self._socket.recvmsg(1 << 14, room, socket.MSG_CMSG_CLOEXEC)
                if not data:
                    break
                parser.add_data(data, jeepney.FileDescriptor.from_ancdata(extra) if extra else ())
                while self._take(parser.get_next_message()):
                    pass
        except OSError as error:
            log.debug("A bus connection ended: %s", error)
        finally:
            self._end()

    def _take(self, message: Any) -> bool:
        if message is None:
            return False
        header, fields = message.header, message.header.fields
        is_ours = not self._is_monitor or fields.get(Field.destination) == self.unique_name
        if is_ours and Field.reply_serial in fields:
            with self._calls_lock:
                call = self._calls.pop(fields[Field.reply_serial], None)
            if call:
                call.answer(message)
            return True
        try:
            if header.message_type is Kind.method_call and not self._is_monitor:
                self.exports.deliver(Invocation(_heard(message), message, self._reply))
            else:
                self._hear(_heard(message))
        except Exception:
            log.exception("Handling a D-Bus message failed")
        return True

    def _end(self) -> None:
        self.close()
        with self._sending:
            self._socket.close()
        with self._calls_lock:
            for call in list(self._calls.values()):
                call.answer(None)
        if self._on_close:
            self._on_close()


def _dial(address: str, target: Peer) -> socket.socket:
    try:
        patience = waiting.remaining(waiting.deadline(at_least=0.1))
        made: socket.socket = prep_socket(get_bus(address), enable_fds=True, timeout=patience)
    except (TimeoutError, BlockingIOError):
        raise timed_out(f"{target.title} at {address} did not answer in time.") from None
    except (OSError, ValueError, RuntimeError) as error:
        why = getattr(error, "strerror", None) or error
        raise NotSupported(
            f"{target.title} at {address} cannot be reached ({why}). {target.remedy}"
        ) from None
    return made


def _closed() -> BackendError:
    return BackendError("The connection to the bus closed before the answer came. Try again.")


def _refuse_nul(value: object) -> None:
    if isinstance(value, str):
        if "\0" in value:
            raise InvalidParams("D-Bus cannot carry a NUL character. Take it out of the text.")
    elif isinstance(value, tuple | list | dict):
        for item in value.items() if isinstance(value, dict) else value:
            _refuse_nul(item)


def _heard(message: Any) -> Heard:
    header, field = message.header, message.header.fields.get
    return Heard(
        kind=header.message_type.name,
        sender=field(Field.sender, ""),
        destination=field(Field.destination, ""),
        path=field(Field.path, ""),
        interface=field(Field.interface, ""),
        member=field(Field.member, ""),
        serial=field(Field.reply_serial, header.serial),
        wants_reply=not header.flags & jeepney.MessageFlag.no_reply_expected,
        signature=field(Field.signature, ""),
        body=message.body,
    )
