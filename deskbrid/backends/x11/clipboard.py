"""The clipboard and the primary selection, owned by the daemon itself."""

import logging
import queue
import threading
from collections.abc import Mapping
from functools import partial
from typing import Any

from Xlib import X, Xatom
from Xlib.ext import xfixes
from Xlib.protocol import request as core

from deskbrid.backends.desktop import Observer
from deskbrid.backends.ports import TEXT, Clipboard, OnRead
from deskbrid.backends.x11.connection import Connection
from deskbrid.backends.x11.selection_owner import Offer, SelectionOwner
from deskbrid.backends.x11.selection_reader import SelectionReader, start_xfixes, watch_owner
from deskbrid.protocol.errors import BackendError, DeskbridError
from deskbrid.protocol.records import Selection

log = logging.getLogger(__name__)


class X11Clipboard(Clipboard):
    mechanism = "X selections"

    def __init__(self, serving: Connection, reading: Connection, observer: Observer) -> None:
        """Two connections, so that waiting on a stalled owner never delays our own readers."""
        self._x, self._observer = serving, observer
        self._owner, self._reader = SelectionOwner(serving), SelectionReader(reading)
        self._atoms = {"clipboard": serving.atom("CLIPBOARD"), "primary": Xatom.PRIMARY}
        self._claims: dict[int, Offer] = {}
        self._clipboard_changes = 0
        self._foreign_copies: queue.SimpleQueue[int | None] = queue.SimpleQueue()
        serving.on(start_xfixes(serving), xfixes.SelectionNotify, self._on_new_owner)
        for selection in self._atoms.values():
            watch_owner(serving, self._owner.window, selection)
        serving.sync()
        serving.listen("x11-clipboard", self._on_lost)
        threading.Thread(target=self._report_copies, name="x11-copies", daemon=True).start()

    def mime_types(self, selection: Selection) -> list[str]:
        offer = self._own_offer(selection)
        return list(offer.content) if offer else self._reader.mime_types(self._atoms[selection])

    def read(self, selection: Selection, mime_type: str) -> bytes | None:
        # `mime_types` comes first, and has just brought the offers up to date.
        if offer := self._owner.offers.get(self._atoms[selection]):
            return offer.content.get(mime_type)
        return self._reader.read(self._atoms[selection], mime_type)

    def write(
        self, selection: Selection, content: Mapping[str, bytes], on_read: OnRead | None = None
    ) -> None:
        atom, offer = self._atoms[selection], Offer(content, on_read)
        with self._x:
            self._claims[atom] = offer
            window = self._owner.window if content else X.NONE
            self._x.send(core.SetSelectionOwner, window=window, selection=atom, time=X.CurrentTime)
            self._x.catch_up()
        if not content:
            return
        if not offer.timestamp:
            raise BackendError(f"The X server did not give us the {selection}.")
        if selection == "clipboard":
            self._observer.copied(list(content), partial(content.get, TEXT))

    def _own_offer(self, selection: Selection) -> Offer | None:
        with self._x:
            self._x.catch_up()
            return self._owner.offers.get(self._atoms[selection])

    def _on_new_owner(self, change: Any) -> None:
        is_ours = change.owner == self._owner.window
        if not is_ours:
            self._owner.offers.pop(change.selection, None)
        elif offer := self._claims.pop(change.selection, None):
            offer.timestamp = change.selection_timestamp
            self._owner.offers[change.selection] = offer
        if change.selection == self._atoms["clipboard"]:
            self._clipboard_changes += 1
            if not is_ours:
                self._foreign_copies.put(self._clipboard_changes)

    def _report_copies(self) -> None:
        while (number := self._foreign_copies.get()) is not None:
            try:
                if number == self._clipboard_changes:
                    offered = self._reader.mime_types(self._atoms["clipboard"])
                    if self._is_latest(number):
                        self._observer.copied(offered, partial(self._read_copy, number))
            except DeskbridError as error:
                log.debug("A copy could not be read: %s", error.message)

    def _read_copy(self, number: int) -> bytes | None:
        text = self._reader.read(self._atoms["clipboard"], TEXT)
        # The text of a newer copy, which may be a secret, must not pass for this one's.
        return text if self._is_latest(number) else None

    def _is_latest(self, number: int) -> bool:
        with self._x:
            self._x.catch_up()
            return number == self._clipboard_changes

    def _on_lost(self) -> None:
        self._foreign_copies.put(None)
        self._observer.lost()
