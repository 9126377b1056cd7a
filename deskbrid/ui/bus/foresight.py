"""Asking in one go what the last reading of a window asked in dozens of round trips."""

from collections.abc import Container, Sequence
from typing import Any

from deskbrid.ui.bus.apps import App, Source
from deskbrid.ui.bus.pipeline import Query

# A larger tree has levels that fill the pipeline by themselves.
_MOST_CALLS = 1000


class Foreseen(Source):
    """An app, for one reading. Only the questions are old: every answer is fetched for it."""

    def __init__(self, app: App, window_id: str) -> None:
        self.name, self.toolkit, self.lasting = app.name, app.toolkit, app.lasting
        self._real, self._window_id = app, window_id
        last_window_id, calls = app.last_reading
        calls = calls if last_window_id == window_id else []
        self._answers = dict(zip(calls, app.ask(calls), strict=True))
        self._asked: list[tuple[str, Query]] = []

    def ask(self, calls: Sequence[tuple[str, Query]]) -> list[Any]:
        if not calls:
            return []
        self._asked += calls[: _MOST_CALLS + 1 - len(self._asked)]
        known = self._answers
        fresh = iter(self._real.ask([call for call in calls if call not in known]))
        return [known[call] if call in known else next(fresh) for call in calls]

    def remember(self, but_for: Container[str]) -> None:
        """`but_for` are the paths of elements that are not to be asked unless they are listed."""
        calls = self._asked if len(self._asked) <= _MOST_CALLS else []
        self._real.last_reading = self._window_id, [c for c in calls if c[0] not in but_for]
