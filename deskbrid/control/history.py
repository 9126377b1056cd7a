"""The texts that were copied, in memory only."""

import time
from collections.abc import Callable

from deskbrid.backends.ports import SECRET_HINT, TEXT
from deskbrid.control.events import EventHub
from deskbrid.host.recent import Recent
from deskbrid.protocol.errors import NotSupported
from deskbrid.protocol.records import HistoryEntry
from deskbrid.services import Service


class ClipboardHistory(Service):
    def __init__(self, hub: EventHub, *, enabled: bool) -> None:
        self._hub, self.enabled = hub, enabled
        self._kept: Recent[tuple[bytes, float]] = Recent()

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
        if text and text != (self._kept.newest() or (b"", 0))[0]:
            self._kept.add((text, time.time()), len(text))

    def entries(self) -> list[HistoryEntry]:
        kept = self._kept.newest_first()
        return [{"text": text.decode(errors="replace"), "timestamp": when} for text, when in kept]

    def clear(self) -> int:
        return self._kept.clear()
