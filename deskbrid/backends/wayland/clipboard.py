"""The clipboard, through ext-data-control or wlr-data-control."""

import contextlib
import fcntl
import os
import threading
from collections.abc import Mapping
from functools import partial

from deskbrid.backends import selections
from deskbrid.backends.desktop import Observer
from deskbrid.backends.ports import Clipboard, OnRead
from deskbrid.backends.wayland import wire
from deskbrid.backends.wayland.connection import Connection, Proxy
from deskbrid.backends.wayland.seat import Seat
from deskbrid.environments import about
from deskbrid.host.descriptors import reader_of
from deskbrid.protocol.errors import InvalidParams, NotSupported
from deskbrid.protocol.records import Selection

_SETTERS = {"clipboard": "set_selection", "primary": "set_primary_selection"}


class DataControl(Clipboard):
    def __init__(
        self, wayland: Connection, seat: Seat, compositor: int, observer: Observer
    ) -> None:
        self._wayland, self._seat, self._compositor = wayland, seat, compositor
        #: False for a compositor that says nothing when a selection becomes empty.
        self.hears_of_emptying = True
        prefix = "ext" if wayland.version_of("ext_data_control_manager_v1") else "zwlr"
        self.mechanism = f"{prefix.removeprefix('z')}-data-control"
        self._manager = wayland.bind(
            f"{prefix}_data_control_manager_v1", 1 if prefix == "ext" else 2
        )
        self._has_primary = prefix == "ext" or self._manager.version >= 2
        self._types: dict[Proxy, list[str]] = {}
        self._offers: dict[Selection, Proxy] = {}
        self._own: dict[Selection, tuple[Proxy, Mapping[str, bytes]]] = {}
        self.copies = selections.CopyReporter(
            self, observer, partial(self._own_content, "clipboard")
        )
        self._device = self._manager.send("get_data_device", seat.proxy).on(
            data_offer=self._on_offer,
            selection=partial(self._on_selection, "clipboard"),
            primary_selection=partial(self._on_selection, "primary"),
        )

    def mime_types(self, selection: Selection) -> list[str]:
        if (content := self._own_content(selection)) is not None:
            return list(content)
        with self._wayland:
            if selection in self._offers and not self.hears_of_emptying:
                self._forget_if_empty(selection)
            offer = self._offers.get(selection)
            return selections.content_types(self._types[offer]) if offer else []

    def read(self, selection: Selection, mime_type: str) -> bytes | None:
        with contextlib.ExitStack() as pipe:
            with self._wayland:
                if own := self._own.get(selection):
                    return own[1].get(mime_type)
                if not (offer := self._offers.get(selection)):
                    return None
                reading, writing = _pipe()
                pipe.callback(os.close, reading)
                offer.send(
                    "receive", selections.name_to_ask_for(mime_type, self._types[offer]), writing
                )
                os.close(writing)
                self._wayland.flush()
            return selections.drain(reading)

    def write(
        self, selection: Selection, content: Mapping[str, bytes], on_read: OnRead | None = None
    ) -> None:
        self._check(selection)
        if any(
            len(name.encode(errors="surrogateescape")) > wire.LONGEST_STRING for name in content
        ):
            raise InvalidParams(f"A mime_type can have {wire.LONGEST_STRING} bytes at most.")
        focused = self._seat.focus().pid if on_read else None
        with self._wayland:
            source = None
            if content:
                source = self._manager.send("create_data_source")
                source.on(
                    send=partial(self._on_send, content, on_read, focused),
                    cancelled=partial(self._on_cancelled, selection, source),
                )
                for name in selections.names_to_offer(content):
                    source.send("offer", name)
                self._own[selection] = source, content
            self._device.send(_SETTERS[selection], source)
            self._wayland.catch_up()

    def _check(self, selection: Selection) -> None:
        if selection == "primary" and not self._has_primary:
            raise NotSupported("The compositor gives no access to the primary selection.")

    def _own_content(self, selection: Selection) -> Mapping[str, bytes] | None:
        self._check(selection)
        with self._wayland:
            self._wayland.catch_up()
            return self._own[selection][1] if selection in self._own else None

    def _forget_if_empty(self, selection: Selection) -> None:
        """A new device is told what there is now."""
        offers: list[Proxy] = []
        device = self._manager.send("get_data_device", self._seat.proxy).on(
            data_offer=offers.append
        )
        try:
            self._wayland.catch_up()
        finally:
            for each in (*offers, device):
                each.send("destroy")
        if not device.value(_SETTERS[selection].removeprefix("set_")):
            self._on_selection(selection, None)

    def _on_offer(self, offer: Proxy) -> None:
        offer.on(offer=self._types.setdefault(offer, []).append)

    def _on_selection(self, selection: Selection, offer: Proxy | None) -> None:
        if previous := self._offers.pop(selection, None):
            del self._types[previous]
            previous.send("destroy")
        if offer:
            self._offers[selection] = offer
        if selection == "clipboard" and (offer or previous):
            self.copies.changed(is_ours=selection in self._own)

    def _on_cancelled(self, selection: Selection, source: Proxy) -> None:
        if selection in self._own and self._own[selection][0] is source:
            del self._own[selection]
        source.send("destroy")

    def _on_send(
        self,
        content: Mapping[str, bytes],
        on_read: OnRead | None,
        focused: int | None,
        name: str,
        pipe: int,
    ) -> None:
        def serve() -> None:
            reader = self._app_that_reads(pipe, focused) if on_read else None
            selections.serve(pipe, content, name, on_read, reader)

        # A reader that stalls must hold up nobody else.
        threading.Thread(target=serve, name="paste", daemon=True).start()

    def _app_that_reads(self, pipe: int, focused: int | None) -> int | None:
        """The compositor reads for every X app. KWin is a child of what made its socket."""
        reader = reader_of(pipe, focused)
        if reader and reader != focused:
            is_child = f"\nPPid:\t{self._compositor}\n" in about(reader, "status")
            return None if is_child or reader == self._compositor else reader
        return reader


def _pipe() -> tuple[int, int]:
    reading, writing = os.pipe()
    with contextlib.suppress(OSError):
        fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, selections.PIPE_BYTES)
    return reading, writing
