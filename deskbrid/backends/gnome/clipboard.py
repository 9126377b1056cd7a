"""The clipboard through Mutter's RemoteDesktop, and the primary selection through the extension.

A session that is never started serves the clipboard, and shows no sharing indicator.
"""

import contextlib
import socket
import threading
from collections.abc import Mapping
from time import monotonic
from typing import NamedTuple

from deskbrid import waiting
from deskbrid.backends import selections
from deskbrid.backends.desktop import Observer
from deskbrid.backends.gnome.remote_desktop import RemoteSession
from deskbrid.backends.gnome.shell import Extension, ScreenShield
from deskbrid.backends.ports import SECRET_HINT, TEXT, Clipboard, OnRead
from deskbrid.host.bus.connection import Connection
from deskbrid.host.bus.remote import Heard, plain
from deskbrid.protocol import limits
from deskbrid.protocol.errors import DeskbridError, NotSupported, timed_out
from deskbrid.protocol.records import Selection

_TAKEOVER_SECONDS = 0.5
_NOTHING = "application/x-deskbrid-nothing"


class _Offer(NamedTuple):
    content: Mapping[str, bytes]
    on_read: OnRead | None


class MutterClipboard(Clipboard):
    mechanism = "Mutter's RemoteDesktop"

    def __init__(self, bus: Connection, observer: Observer, primary: "Primary | str") -> None:
        """`primary` may be the reason why there is no primary selection."""
        self._primary_or_why = primary
        self._session = RemoteSession(
            bus, lambda session: session.tell("EnableClipboard", "a{sv}", {}), self._on_end
        )
        self._names: list[str] = []
        self._written, self._is_ours = _Offer({}, None), False
        self._lost: tuple[float, list[str]] = 0, []
        self._is_listening = self._is_mutters_turn = False
        self._reading, self._writing = threading.Lock(), threading.Lock()
        self.copies = selections.CopyReporter(self, observer, self._catch_up)
        self._session.any.listen("SelectionOwnerChanged", self._on_owner, below=True)
        self._session.any.listen("SelectionTransfer", self._on_transfer, below=True)
        ScreenShield(bus).remote.listen("ActiveChanged", self._on_lock_change)
        self._resume()

    def mime_types(self, selection: Selection) -> list[str]:
        if selection == "primary":
            return self._primary().mime_types()
        self._catch_up()
        return (
            list(self._written.content) if self._is_ours else selections.content_types(self._names)
        )

    def read(self, selection: Selection, mime_type: str) -> bytes | None:
        if selection == "primary":
            return self._primary().read(mime_type)
        # Mutter serves one read at a time.
        with waiting.holding(self._reading, waiting.deadline(), selections.owner_stalled):
            self._catch_up()
            if self._is_ours:
                return self._written.content.get(mime_type)
            if (name := selections.name_to_ask_for(mime_type, self._names)) not in self._names:
                return None
            with self._session.get().call("SelectionRead", "s", name)[0] as pipe:
                return selections.drain(pipe.fileno())

    def write(
        self, selection: Selection, content: Mapping[str, bytes], on_read: OnRead | None = None
    ) -> None:
        if selection == "primary":
            return self._primary().write(_Offer(content, on_read))
        with self._writing:
            session, self._written = self._session.get(), _Offer(content, on_read)
            # Mutter keeps a copy of the text, and would offer that in place of nothing.
            names = selections.names_to_offer(content) or [_NOTHING]
            calls = [session.begin("SetSelection", "a{sv}", {"mime-types": ("as", names)})]
            if not content:
                calls.append(session.begin("SetSelection", "a{sv}", {}))
            calls[-1].result(waiting.deadline(at_least=1))

    def _primary(self) -> "Primary":
        if isinstance(self._primary_or_why, str):
            raise NotSupported(self._primary_or_why)
        return self._primary_or_why

    def _catch_up(self) -> None:
        """The Shell's main loop answers this, after the signals that it has sent so far."""
        asked = self._session.get().begin_get_all()
        # A borrowed clipboard is given back even past a request's deadline.
        asked.result(waiting.deadline(at_least=0.2))
        self._is_listening = True

    def _resume(self) -> None:
        with contextlib.suppress(DeskbridError):
            self._catch_up()

    def _on_lock_change(self, signal: Heard) -> None:
        if not signal.body[0]:
            threading.Thread(target=self._resume, name="clipboard", daemon=True).start()

    def _on_end(self) -> None:
        self._names, self._is_ours, self._is_listening = [], False, False

    def _on_owner(self, signal: Heard) -> None:
        options, before = plain(signal.body[0]), self._names
        names = options.get("mime-types", [])
        # Some versions wrap the list in a struct.
        self._names = list(names[0] if isinstance(names, tuple) else names)
        self._is_ours = bool(options.get("session-is-owner"))
        self._is_mutters_turn = self._is_ours and TEXT in self._names
        if not self._names:
            self._lost = monotonic(), before
        lost_at, lost = self._lost
        is_mutters_copy = not before and len(self._names) == 1 and self._names[0] in lost
        if is_mutters_copy and monotonic() < lost_at + _TAKEOVER_SECONDS:
            # The owner has gone. This is nothing new, and a secret is still one.
            self._names += [SECRET_HINT] * (SECRET_HINT in lost)
            self.copies.changed(is_ours=True)
        elif self._is_listening:
            self.copies.changed(is_ours=self._is_ours or before + self._names == [_NOTHING])

    def _on_transfer(self, signal: Heard) -> None:
        (name, serial), (content, on_read) = signal.body, self._written
        if self._is_mutters_turn:
            # It reads each text first, and keeps a copy that would outlive us with no secret mark.
            self._is_mutters_turn, on_read = False, None
            content = {} if SECRET_HINT in content else content
        session = self._session.any.at(signal.path)
        call = session.begin("SelectionWrite", "u", serial)

        def serve() -> None:
            with contextlib.suppress(DeskbridError):
                pipe = call.result(waiting.deadline(limits.HOLD_SECONDS))[0].to_raw_fd()
                selections.serve(pipe, content, name, on_read)
                session.tell("SelectionWriteDone", "ub", serial, True)

        # A reader that stalls must hold up nobody else.
        threading.Thread(target=serve, name="paste", daemon=True).start()


class Primary:
    """The extension can offer one content: the text, or else the first."""

    def __init__(self, extension: Extension) -> None:
        self._extension, self._written = extension, _Offer({}, None)
        extension.remote.listen("PrimaryRead", self._on_read)

    def mime_types(self) -> list[str]:
        now = self._extension.ask("Primary")
        return (
            list(self._written.content)
            if now["is_yours"]
            else selections.content_types(now["names"])
        )

    def read(self, mime_type: str) -> bytes | None:
        if (now := self._extension.ask("Primary"))["is_yours"]:
            return self._written.content.get(mime_type)
        if (name := selections.name_to_ask_for(mime_type, now["names"])) not in now["names"]:
            return None
        limit = limits.CLIPBOARD_BYTES + 1
        with self._extension.streaming("ReadPrimary", "su", name, limit) as (stream, call):
            data = selections.drain(stream.fileno())
            return None if self._extension.answer(call) else data

    def write(self, offer: _Offer) -> None:
        kinds = [TEXT] if TEXT in offer.content else list(offer.content)[:1]
        content = {kind: offer.content[kind] for kind in kinds}
        names = selections.names_to_offer(content)
        with self._extension.streaming("WritePrimary", "as", names) as (stream, call):
            stream.settimeout(waiting.remaining(waiting.deadline(at_least=1)))
            try:
                stream.sendall(b"".join(content.values()))
                stream.shutdown(socket.SHUT_WR)
            except OSError:
                raise timed_out("GNOME Shell did not take the selection in time.") from None
            self._extension.answer(call)
            self._written = offer

    def _on_read(self, _: Heard) -> None:
        if on_read := self._written.on_read:
            on_read(None)
