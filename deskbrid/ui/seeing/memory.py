"""Refs, and the snapshots that `since` compares with."""

import itertools
import random
import re
import threading
from collections import OrderedDict
from collections.abc import Iterable

from deskbrid.protocol.errors import NotFound
from deskbrid.protocol.phrases import quote

_MOST_REFS, _MOST_SNAPSHOTS = 50000, 32
# None that looks like a digit.
_LETTERS = "acdefhjkmnprtuvwxy"


class Memory:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        # The random letters keep a ref from an earlier daemon from naming another element.
        self._prefix = "".join(random.choices(_LETTERS, k=2))
        self._numbers, self._snapshot_numbers = itertools.count(1), itertools.count(1)
        self._refs: OrderedDict[tuple[str, str], str] = OrderedDict()
        self._elements: dict[str, tuple[str, str]] = {}
        self._snapshots: OrderedDict[str, tuple[str, dict[str, str]]] = OrderedDict()

    def refs(self, window_id: str, paths: Iterable[str]) -> list[str]:
        refs = []
        with self._lock:
            for path in paths:
                if (key := (window_id, path)) in self._refs:
                    self._refs.move_to_end(key)
                else:
                    self._refs[key] = ref = f"{self._prefix}{next(self._numbers)}"
                    self._elements[ref] = key
                refs.append(self._refs[key])
            while len(self._refs) > _MOST_REFS:
                del self._elements[self._refs.popitem(last=False)[1]]
        return refs

    def element(self, ref: str) -> tuple[str, str] | None:
        """Its window's id, and its path."""
        return self._elements.get(ref.strip("[]").lower())

    def looks_like_ref(self, name: str) -> bool:
        return bool(re.fullmatch(rf"{self._prefix}[0-9]+", name))

    def keep_snapshot(self, window_id: str, lines: dict[str, str]) -> str:
        """`lines` describe each element, by ref."""
        with self._lock:
            snapshot_id = f"s{self._prefix}{next(self._snapshot_numbers)}"
            self._snapshots[snapshot_id] = window_id, lines
            if len(self._snapshots) > _MOST_SNAPSHOTS:
                self._snapshots.popitem(last=False)
        return snapshot_id

    def snapshot(self, snapshot_id: str) -> tuple[str, dict[str, str]]:
        if kept := self._snapshots.get(snapshot_id):
            return kept
        raise NotFound(
            f"The snapshot {quote(snapshot_id)} is not among the last {_MOST_SNAPSHOTS}. "
            "Take one without since."
        )


MEMORY = Memory()
