"""The clipboard and the primary selection, owned by the daemon itself."""

import contextlib
import re
from collections.abc import Callable, Mapping
from functools import partial

from Xlib import X, Xatom
from Xlib.ext import xfixes
from Xlib.protocol import request as core

from deskbrid.backends.desktop import Observer
from deskbrid.backends.ports import Clipboard, OnRead
from deskbrid.backends.selections import CopyReporter
from deskbrid.backends.x11.connection import Connection
from deskbrid.backends.x11.messages import Message
from deskbrid.backends.x11.properties import owner_pid
from deskbrid.backends.x11.selection_owner import Offer, SelectionOwner
from deskbrid.backends.x11.selection_reader import SelectionReader, start_xfixes, watch_owner
from deskbrid.protocol.errors import BackendError
from deskbrid.protocol.records import Selection

_XCLIP_PIECE_KILOBYTES = 1000


class X11Clipboard(Clipboard):
    mechanism = "X selections"

    def __init__(self, connect: Callable[[], Connection], observer: Observer) -> None:
        """With a connection each, a stalled owner delays neither our readers nor the other's."""
        self._x = serving = connect()
        self._owner, self._observer = SelectionOwner(serving), observer
        self._atoms = {"clipboard": serving.atom("CLIPBOARD"), "primary": Xatom.PRIMARY}
        self._readers = {
            name: SelectionReader(connect(), atom) for name, atom in self._atoms.items()
        }
        self._claims: dict[int, Offer] = {}
        self._copies = CopyReporter(
            self, observer, partial(self._own_offer, "clipboard"), self._is_harmless_to_read
        )
        serving.on(start_xfixes(serving), xfixes.SelectionNotify, self._on_new_owner)
        for selection in self._atoms.values():
            watch_owner(serving, self._owner.window, selection)
        serving.sync()
        serving.listen("x11-clipboard", self._on_lost)
        self._copies.start()

    def mime_types(self, selection: Selection) -> list[str]:
        offer = self._own_offer(selection)
        return list(offer.content) if offer else self._readers[selection].mime_types()

    def read(self, selection: Selection, mime_type: str) -> bytes | None:
        # `mime_types` comes first, and has just brought the offers up to date.
        if offer := self._owner.offers.get(self._atoms[selection]):
            return offer.content.get(mime_type)
        return self._readers[selection].read(mime_type)

    def write(
        self, selection: Selection, content: Mapping[str, bytes], on_read: OnRead | None = None
    ) -> None:
        atom, offer = self._atoms[selection], Offer(content, on_read)
        with self._x:
            self._claims[atom] = offer
            window = self._owner.window if content else X.NONE
            self._x.send(core.SetSelectionOwner, window=window, selection=atom, time=X.CurrentTime)
            self._x.catch_up()
        if content and not offer.timestamp:
            raise BackendError(f"The X server did not give us the {selection}.")

    def _own_offer(self, selection: Selection) -> Offer | None:
        with self._x:
            self._x.catch_up()
            return self._owner.offers.get(self._atoms[selection])

    def _is_harmless_to_read(self) -> bool:
        """While xclip sends a large text in pieces it drops other requests, which then hang.

        It does not tell the size beforehand, but its memory does.
        """
        with self._x:
            owner = self._x.ask(core.GetSelectionOwner, selection=self._atoms["clipboard"]).owner
            pid = owner and owner_pid(self._x, owner)
        with contextlib.suppress(OSError), open(f"/proc/{pid}/status", "rb") as status:
            found = re.match(rb"Name:\s+xclip\n.*RssAnon:\s+(\d+)", status.read(), re.DOTALL)
            return not found or int(found[1]) < _XCLIP_PIECE_KILOBYTES
        return True

    def _on_new_owner(self, change: Message) -> None:
        is_ours = change.owner == self._owner.window
        if not is_ours:
            self._owner.offers.pop(change.selection, None)
        elif offer := self._claims.pop(change.selection, None):
            offer.timestamp = change.selection_timestamp
            self._owner.offers[change.selection] = offer
        if change.selection == self._atoms["clipboard"]:
            self._copies.changed(is_ours=is_ours)

    def _on_lost(self) -> None:
        self._copies.stop()
        self._observer.lost()
