"""Owning a selection and serving it to other programs, as ICCCM describes."""

import contextlib
import struct
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial

from Xlib import X, Xatom
from Xlib.protocol import event

from deskbrid.backends.ports import SECRET_HINT, TEXT, OnRead
from deskbrid.backends.selections import names_to_offer
from deskbrid.backends.x11.connection import Connection
from deskbrid.backends.x11.messages import Message
from deskbrid.backends.x11.properties import Value, owner_pid, post_get
from deskbrid.backends.x11.transport import Refused

_ABANDONED_SECONDS = 30
_CHANGE_PROPERTY = struct.Struct("=BBHIIIB3xI")


@dataclass
class Offer:
    content: Mapping[str, bytes]
    on_read: OnRead | None
    timestamp: int = X.CurrentTime

    @property
    def targets(self) -> list[str]:
        return names_to_offer(self.content)


@dataclass
class _Transfer:
    """Data too large for one property, sent a piece each time the reader deletes the last."""

    offer: Offer
    kind: int
    rest: memoryview
    touched: float = field(default_factory=time.monotonic)


class SelectionOwner:
    def __init__(self, x: Connection) -> None:
        self._x = x
        self.window = x.create_window()
        #: By selection atom.
        self.offers: dict[int, Offer] = {}
        self._transfers: dict[tuple[int, int], _Transfer] = {}
        x.on(X.SelectionRequest, event.SelectionRequest, self._on_request)
        x.on(X.PropertyNotify, event.PropertyNotify, self._on_property)
        x.on(X.DestroyNotify, event.DestroyNotify, self._on_destroy)

    def _on_request(self, asked: Message) -> None:
        # Old programs name no property, and mean the one called after the target.
        place = asked.property or asked.target
        offer = self.offers.get(asked.selection)
        if offer and asked.target == self._x.atom("MULTIPLE"):
            done = bool(asked.property) and self._convert_several(offer, asked.requestor, place)
        else:
            done = bool(offer and self._convert(offer, asked.requestor, asked.target, place))
        fields = asked.time, asked.requestor, asked.selection, asked.target, place if done else 0
        self._x.send_event(asked.requestor, struct.pack("=B3x5I", X.SelectionNotify, *fields))

    def _convert_several(self, offer: Offer, reader: int, place: int) -> bool:
        with contextlib.suppress(Refused):
            pairs = list(Value(self._x, post_get(self._x, reader, place)).numbers)
            for index in range(1, len(pairs), 2):
                if not self._convert(offer, reader, pairs[index - 1], pairs[index]):
                    # ICCCM marks a failure on the target, and the toolkits on the property.
                    pairs[index - 1] = pairs[index] = X.NONE
            self._put(reader, place, self._x.atom("ATOM_PAIR"), pairs)
            return True
        return False

    def _convert(self, offer: Offer, reader: int, target: int, place: int) -> bool:
        x, name = self._x, self._x.atom_name(target)
        if name == "TARGETS":
            names = ("TARGETS", "MULTIPLE", "TIMESTAMP", *offer.targets)
            self._put(reader, place, Xatom.ATOM, [x.atom(each) for each in names])
        elif name == "TIMESTAMP":
            self._put(reader, place, Xatom.INTEGER, [offer.timestamp])
        elif name == SECRET_HINT and name in offer.content:
            self._put(reader, place, target, offer.content[name])
        elif name in offer.targets:
            data = offer.content[name if name in offer.content else TEXT]
            if name == "STRING":
                data = data.decode(errors="replace").encode("latin-1", "replace")
            self._deliver(
                offer, reader, place, x.atom("UTF8_STRING") if name == "TEXT" else target, data
            )
        else:
            return False
        return True

    def _deliver(self, offer: Offer, reader: int, place: int, kind: int, data: bytes) -> None:
        if len(data) <= self._x.setup.request_bytes:
            self._report_read(offer, reader)
            return self._put(reader, place, kind, data)
        oldest = time.monotonic() - _ABANDONED_SECONDS
        self._transfers = {key: t for key, t in self._transfers.items() if t.touched > oldest}
        self._transfers[reader, place] = _Transfer(offer, kind, memoryview(data))
        self._x.select_events(reader, X.PropertyChangeMask | X.StructureNotifyMask)
        self._put(reader, place, self._x.atom("INCR"), [len(data)])

    def _on_property(self, change: Message) -> None:
        reader, place = change.window, change.atom
        if change.state == X.PropertyDelete and (transfer := self._transfers.get((reader, place))):
            size = self._x.setup.request_bytes
            piece, transfer.rest = transfer.rest[:size], transfer.rest[size:]
            transfer.touched = time.monotonic()
            if not piece:
                del self._transfers[reader, place]
                self._report_read(transfer.offer, reader)
            self._put(reader, place, transfer.kind, piece)

    def _on_destroy(self, change: Message) -> None:
        self._transfers = {key: t for key, t in self._transfers.items() if key[0] != change.window}

    def _report_read(self, offer: Offer, reader: int) -> None:
        if offer.on_read:
            self._x.announce(partial(offer.on_read, owner_pid(self._x, reader)))

    def _put(
        self, window: int, place: int, kind: int, data: bytes | memoryview | list[int]
    ) -> None:
        """python-xlib would copy the data four times."""
        bits, count = 32 if isinstance(data, list) else 8, len(data)
        raw = struct.pack(f"={count}I", *data) if isinstance(data, list) else data
        words = (_CHANGE_PROPERTY.size + len(raw) + 3) // 4
        head = _CHANGE_PROPERTY.pack(18, X.PropModeReplace, words, window, place, kind, bits, count)
        self._x.send_encoded(head, raw)
