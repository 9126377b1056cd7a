"""Scrolling through a list of GTK 4, which has elements only for the rows near its view."""

from collections.abc import Callable, Iterator

from deskbrid import waiting
from deskbrid.protocol.errors import BackendError
from deskbrid.ui import roles
from deskbrid.ui.bus import atspi
from deskbrid.ui.bus.apps import App
from deskbrid.ui.node import Node

#: Of a pane's height. The rest allows for its header, and for a row that is cut.
_PAGE = 0.6
_MOSTLY = 0.75


class Pager:
    def __init__(self, app: App, bar: str, height: int, read: Callable[[], list[Node]]) -> None:
        self._app, self._bar, self._step, self._read = app, bar, height * _PAGE, read
        self.rows = read()

    @classmethod
    def of(cls, app: App, holder: Node, read: Callable[[], list[Node]]) -> "Pager | None":
        """None if the list is not all that a pane scrolls. `read` gives its present rows."""
        pane = holder.parent
        if not (app.toolkit.is_gtk4 and pane and pane.is_scroller):
            return None
        children, extents = app.ask([(pane.path, atspi.CHILDREN), (pane.path, app.extents)])
        parts = [Node(path, 0) for _, path in children or ()]
        for part, role, place in app.ask_each(parts, atspi.ROLE, app.extents):
            is_upright = (bar := atspi.area(place)) and bar["height"] > bar["width"]
            if role == roles.SCROLL_BAR and is_upright and (box := atspi.area(extents)):
                # In 4.8 only the range inside a scroll bar can be set.
                inner = app.ask_one(part.path, atspi.child_at(0))
                return cls(app, inner[1] if inner else part.path, box["height"], read)
        return None

    @property
    def place(self) -> float:
        return float(self._app.ask_one(self._bar, atspi.VALUE) or 0)

    def go_to(self, place: float) -> bool:
        """Whether that moved it. The rows follow only with the app's next frame."""
        was, before = self.place, _layout(self.rows)
        self._app.tell(self._bar, atspi.set_value(place))
        if abs(self.place - was) < 1:
            return False

        def has_followed() -> bool:
            self.rows = self._read()
            return _layout(self.rows) != before

        if not waiting.wait_until(has_followed, waiting.deadline()):
            raise BackendError("The list did not follow its scroll bar.", timed_out=True)
        # That reading may have straddled the frame.
        self.rows = self._read()
        return True

    def pages(self) -> Iterator[list[Node]]:
        """The rows on show, and then each page from the top."""
        yield self.rows
        if self.go_to(0):
            yield self.rows
        step, names = self._step, {row.name for row in self.rows}
        while self.go_to(self.place + step):
            yield self.rows
            earlier, names = names, {row.name for row in self.rows}
            # Early GTK 4 lists some 200 rows around those on show.
            if len(earlier & names) > _MOSTLY * len(self.rows):
                step *= 2


def _layout(rows: list[Node]) -> list[object]:
    return [(row.path, row.name, row.bounds) for row in rows]
