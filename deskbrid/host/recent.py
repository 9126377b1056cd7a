"""A history in memory, within the protocol's limits on entries and bytes."""

import threading
from collections import deque
from typing import Generic, TypeVar

from deskbrid.protocol import limits

T = TypeVar("T")


class Recent(Generic[T]):
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._entries: deque[tuple[T, int]] = deque()
        self._size = 0

    def add(self, entry: T, size: int) -> None:
        """An entry too large to keep is left out, and does not cost the others their place."""
        if size <= limits.HISTORY_BYTES:
            with self._lock:
                self._entries.appendleft((entry, size))
                self._size += size
                while (
                    len(self._entries) > limits.HISTORY_ENTRIES or self._size > limits.HISTORY_BYTES
                ):
                    self._size -= self._entries.pop()[1]

    def newest(self) -> T | None:
        with self._lock:
            return self._entries[0][0] if self._entries else None

    def newest_first(self) -> list[T]:
        with self._lock:
            return [entry for entry, _ in self._entries]

    def clear(self) -> int:
        with self._lock:
            count, self._size = len(self._entries), 0
            self._entries.clear()
        return count
