"""The texts that were copied, in memory only."""

import threading
import time
from collections import deque
from collections.abc import Callable

from deskbrid.backends.ports import SECRET_HINT, TEXT
from deskbrid.control.events import EventHub
from deskbrid.protocol import limits
from deskbrid.protocol.errors import NotSupported
from deskbrid.protocol.records import HistoryEntry
from deskbrid.services import Service


class ClipboardHistory(Service):
    def __init__(self, hub: EventHub, *, enabled: bool) -> None:
        self._hub, self.enabled = hub, enabled
        self._lock = threading.Lock()
        self._newest_first: deque[tuple[bytes, float]] = deque()
        self._size = 0

    def check(self) -> None:
        if not self.enabled:
            raise NotSupported('The history is off. Take "clipboard_history" out of the config.')

    def copied(self, mime_types: list[str], read_text: Callable[[], bytes | None]) -> None:
        secret = SECRET_HINT in mime_types
        try:
            # First, so that whoever hears the event finds the text in the history.
            if self.enabled and TEXT in mime_types and not secret:
                self.add(read_text() or b"")
        finally:
            self._hub.publish("clipboard.changed", {"mime_types": mime_types, "secret": secret})

    def add(self, text: bytes) -> None:
        """A text too large to keep is left out, and does not cost the others their place."""
        with self._lock:
            entries = self._newest_first
            if not 0 < len(text) <= limits.HISTORY_BYTES or (entries and entries[0][0] == text):
                return
            entries.appendleft((text, time.time()))
            self._size += len(text)
            while len(entries) > limits.HISTORY_ENTRIES or self._size > limits.HISTORY_BYTES:
                self._size -= len(entries.pop()[0])

    def entries(self) -> list[HistoryEntry]:
        with self._lock:
            kept = list(self._newest_first)
        return [{"text": text.decode(errors="replace"), "timestamp": when} for text, when in kept]

    def clear(self) -> int:
        with self._lock:
            count, self._size = len(self._newest_first), 0
            self._newest_first.clear()
        return count
