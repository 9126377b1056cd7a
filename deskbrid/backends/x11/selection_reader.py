"""Reading a selection that another program owns."""

import array
import contextlib
import threading
from collections import deque
from collections.abc import Iterator

from Xlib import X, Xatom
from Xlib.ext import xfixes
from Xlib.protocol import event
from Xlib.protocol import request as core

from deskbrid import waiting
from deskbrid.backends import selections
from deskbrid.backends.ports import TEXT
from deskbrid.backends.x11.connection import Connection
from deskbrid.backends.x11.messages import Message
from deskbrid.backends.x11.properties import Value, decode, post_get
from deskbrid.protocol import limits

_KEPT_WINDOWS = 16


def watch_owner(x: Connection, window: int, selection: int, watch: bool = True) -> None:
    """Have changes of owner reported to the window, or no longer."""
    opcode, mask = x.extension("XFIXES").opcode, 0b111 if watch else 0
    x.send(
        xfixes.SelectSelectionInput, opcode=opcode, window=window, selection=selection, mask=mask
    )


def start_xfixes(x: Connection) -> int:
    """Returns the code of the event for a change of owner."""
    opcode, event_code = x.extension("XFIXES")
    x.ask(xfixes.QueryVersion, opcode=opcode, major_version=4, minor_version=0)
    return event_code


class SelectionReader:
    """Reads one at a time: simple owners such as xclip drop a request that comes mid-transfer."""

    def __init__(self, x: Connection, selection: int) -> None:
        self._x, self._selection = x, selection
        self._turn = threading.Lock()
        self._windows: deque[int] = deque()
        self._answer: int | None = None
        self._piece_is_ready = self._owner_changed = False
        x.on(X.SelectionNotify, event.SelectionNotify, self._on_answer)
        x.on(X.PropertyNotify, event.PropertyNotify, self._on_property)
        x.on(start_xfixes(x), xfixes.SelectionNotify, self._on_new_owner)

    def mime_types(self) -> list[str]:
        with self._taking_turn() as until:
            return selections.content_types(self._targets(until))

    def read(self, mime_type: str) -> bytes | None:
        with self._taking_turn() as until:
            if mime_type != TEXT:
                kind, data = self._convert(mime_type, until)
                return data if kind else None
            targets = self._targets(until)
            target = selections.name_to_ask_for(TEXT, targets)
            if target == "STRING" and "COMPOUND_TEXT" in targets:
                target = "COMPOUND_TEXT"  # It holds more than Latin-1.
            kind, data = self._convert(target, until)
            if kind in (Xatom.STRING, self._x.atom("COMPOUND_TEXT")):
                return decode(self._x, kind, data).encode()
        return data if kind else None

    @contextlib.contextmanager
    def _taking_turn(self) -> Iterator[float]:
        """Yields the deadline for the owner's first answer, which covers the queue too."""
        until = waiting.deadline()
        with waiting.holding(self._turn, until, selections.owner_stalled), self._x:
            yield until

    def _targets(self, until: float) -> list[str]:
        _, data = self._convert("TARGETS", until)
        return [self._x.atom_name(atom) for atom in array.array("I", data[: len(data) & ~3])]

    def _convert(self, target: str, until: float) -> tuple[int, bytes]:
        """The type, which is 0 for a refusal, and the data."""
        x, selection = self._x, self._selection
        while True:
            window = self._new_window()
            watch_owner(x, window, selection)
            x.send(
                core.ConvertSelection,
                requestor=window,
                selection=selection,
                target=x.atom(target),
                property=x.atom("DESKBRID_SELECTION"),
                time=X.CurrentTime,
            )
            try:
                if not x.handle_events_until(
                    lambda: self._answer is not None or self._owner_changed, until
                ):
                    raise selections.owner_stalled()
            finally:
                watch_owner(x, window, selection, False)
                x.flush()
            if self._answer is not None:
                return self._collect(self._answer) if self._answer else (X.NONE, b"")

    def _collect(self, place: int) -> tuple[int, bytes]:
        piece = self._take(place)
        if piece.kind != self._x.atom("INCR"):
            return piece.kind, piece.data
        pieces: list[bytes] = []
        size = 0
        while True:
            if not self._x.handle_events_until(lambda: self._piece_is_ready, waiting.deadline()):
                raise selections.owner_stalled()
            piece = self._take(place)
            if piece.kind and not piece.data:
                return piece.kind, b"".join(pieces)
            pieces.append(piece.data)
            if (size := size + len(piece.data)) > limits.CLIPBOARD_BYTES:
                raise selections.too_large()

    def _take(self, place: int) -> Value:
        self._piece_is_ready = False
        words = limits.CLIPBOARD_BYTES // 4
        piece = Value(
            self._x, post_get(self._x, self._windows[-1], place, words=words, delete=True)
        )
        if not piece.is_whole:
            raise selections.too_large()
        return piece

    def _new_window(self) -> int:
        """A window for each request keeps a late answer from passing for the next one's.

        It outlasts the request, because writing to a window that has gone kills some owners.
        """
        self._answer, self._owner_changed = None, False
        self._windows.append(self._x.create_window(X.PropertyChangeMask))
        if len(self._windows) > _KEPT_WINDOWS:
            self._x.send(core.DestroyWindow, window=self._windows.popleft())
        return self._windows[-1]

    def _on_answer(self, answer: Message) -> None:
        if answer.requestor == self._windows[-1]:
            self._answer = answer.property

    def _on_property(self, change: Message) -> None:
        if change.window == self._windows[-1] and change.state == X.PropertyNewValue:
            self._piece_is_ready = True

    def _on_new_owner(self, change: Message) -> None:
        self._owner_changed |= change.window == self._windows[-1]
