"""pyte's screen, where it differs from xterm or is slow. Only the text of a cell counts."""

import functools
from collections.abc import Callable
from typing import Any

import pyte
from pyte.modes import DECAWM, DECOM, IRM
from pyte.screens import Char, wcwidth

_MOST_JOINED = 16

#: A column, a line, the character set in use, the two sets, and whether lines count from a margin.
_Saved = tuple[int, int, int, str, str, bool]

_cell = functools.lru_cache(1024)(Char)


class Grid(pyte.Screen):
    _saved: _Saved

    def reset(self) -> None:
        super().reset()
        self.soft_reset()
        #: While the alternate screen shows: the usual one, its cursor's line and its saved place.
        self._behind: tuple[dict[int, Any], int, _Saved] | None = None

    @property
    def region(self) -> tuple[int, int]:
        """The first and last of the lines that scroll."""
        return self.margins or (0, self.lines - 1)

    @property
    def origin(self) -> int:
        """The line from which a program counts."""
        return self.region[0] if DECOM in self.mode else 0

    def text(self, y: int) -> str:
        line = self.buffer[y]
        cells = [line[x].data for x in range(min(self.columns, max(line, default=-1) + 1))]
        if not ("".join(cells).isascii() and all(cells)):
            # A wide character is followed by an empty cell. Half of one is left as a blank.
            is_wide = [bool(cell) and wcwidth(cell[0]) == 2 for cell in cells]
            cells = [
                " " if (wide and after) or not (cell or follows_wide) else cell
                for cell, after, wide, follows_wide in zip(
                    cells, [*cells[1:], " "], is_wide, [False, *is_wide], strict=False
                )
            ]
        return "".join(cells).rstrip(" ")

    def draw(self, data: str) -> None:
        if data.isascii():
            return self._draw_narrow(data)
        for character in data:
            width = wcwidth(character)
            if width == 2 and self.cursor.x == self.columns - 1:
                self.cursor.x += 1  # It does not fit, so it wraps.
            if width > 0:
                super().draw(character)
            elif width == 0 and self.cursor.x:
                self._join(character)

    def _draw_narrow(self, data: str) -> None:
        if IRM in self.mode or DECAWM not in self.mode:
            return super().draw(data)
        data = data.translate(self.g1_charset if self.charset else self.g0_charset)
        cursor, at = self.cursor, 0
        while at < len(data):
            if cursor.x >= self.columns:
                cursor.x = 0
                self.index()
            part = data[at : at + self.columns - cursor.x]
            self.buffer[cursor.y].update(enumerate(map(_cell, part), cursor.x))
            cursor.x, at = cursor.x + len(part), at + len(part)

    def _join(self, mark: str) -> None:
        """pyte drops the rest of the text at a joiner or a variation selector."""
        line, x = self.buffer[self.cursor.y], self.cursor.x - 1
        x -= bool(x and not line[x].data)
        line[x] = Char((line[x].data + mark)[:_MOST_JOINED])

    def erase_in_line(self, how: int = 0, private: bool = False) -> None:
        line, x = self.buffer[self.cursor.y], self.cursor.x
        for each in [each for each in line if (each >= x, each <= x, True)[how]]:
            del line[each]

    def insert_characters(self, count: int | None = None) -> None:
        """pyte keeps a character that is pushed over the edge, and a deletion brings it back."""
        super().insert_characters(count)
        self.buffer[self.cursor.y].pop(self.columns, None)

    def index(self) -> None:
        super().index()
        self.ensure_hbounds()  # A wrap that was due is forgotten.

    def cursor_up(self, count: int | None = None) -> None:
        """A margin stops only a cursor that would cross it."""
        y, top = self.cursor.y, self.region[0]
        self._move_to(max(y - (count or 1), top if y >= top else 0))

    def cursor_down(self, count: int | None = None) -> None:
        y, bottom = self.cursor.y, self.region[1]
        self._move_to(min(y + (count or 1), bottom if y <= bottom else self.lines - 1))

    def cursor_to_line(self, line: int | None = None) -> None:
        self._move_to(self.origin + (line or 1) - 1)

    def cursor_position(self, line: int | None = None, column: int | None = None) -> None:
        self.cursor.x = (column or 1) - 1
        self.cursor_to_line(line)

    def _move_to(self, y: int) -> None:
        self.cursor.y = y
        self.ensure_hbounds()
        self.ensure_vbounds()

    def tab(self) -> None:
        """pyte would go to a stop that a resize has left beyond the edge."""
        self.tab_by(1)

    def tab_by(self, count: int) -> None:
        """Backwards if negative."""
        x, last = self.cursor.x, self.columns - 1
        stops = sorted({0, last, *self.tabstops}, reverse=count < 0)
        ahead = [stop for stop in stops if (stop - x) * count > 0 and stop <= last]
        self.cursor.x = [x, *ahead[: abs(count)]][-1]

    def save_cursor(self) -> None:
        """Each of the two screens has one saved place, where pyte has a stack."""
        charsets = self.charset, self.g0_charset, self.g1_charset
        self._saved = self.cursor.x, self.cursor.y, *charsets, DECOM in self.mode

    def restore_cursor(self) -> None:
        x, y, self.charset, self.g0_charset, self.g1_charset, is_relative = self._saved
        (self.mode.add if is_relative else self.mode.discard)(DECOM)
        self._move_to(y)
        self.cursor.x = min(x, self.columns)  # A wrap that was due is due again.

    def soft_reset(self) -> None:
        self.margins, self.cursor.hidden = None, False
        self.mode = (self.mode | {DECAWM}) - {IRM, DECOM}
        self.shift_in()
        # pyte starts with line drawing as the second set, so a stray Ctrl+N would garble the rest.
        self.define_charset("B", "(")
        self.define_charset("B", ")")
        self._saved = 0, 0, 0, self.g0_charset, self.g1_charset, False

    def delete_lines(self, count: int | None = None) -> None:
        # pyte moves up only the lines that it has stored.
        for y in range(self.lines):
            self.buffer[y]
        super().delete_lines(count)

    def scroll(self, count: int, move: Callable[[int], None]) -> None:
        x, y = self.cursor.x, self.cursor.y
        self.cursor.y = self.region[0]
        move(count)
        self.cursor.x, self.cursor.y = x, y

    def show_alternate(self, is_shown: bool) -> None:
        if is_shown:
            self._behind = self._behind or (dict(self.buffer), self.cursor.y, self._saved)
            self.buffer.clear()
        elif self._behind:
            (lines, y, self._saved), self._behind = self._behind, None
            # The terminal may have become smaller meanwhile.
            lost = max(0, y + 1 - self.lines)
            self.buffer.clear()
            self.buffer.update({row - lost: line for row, line in lines.items() if row >= lost})

    def fit(self, rows: int, cols: int) -> None:
        self.margins = None
        # Lines go from the bottom, and from the top only to keep the cursor's.
        if (excess := self.cursor.y + 1 - rows) > 0:
            self.scroll(excess, self.delete_lines)
            self.cursor.y -= excess
        for y in range(rows, self.lines):
            self.buffer.pop(y, None)
        self.lines = rows
        self.tabstops.update(x for x in range(self.columns, cols) if x % 8 == 0)
        self.resize(rows, cols)
        self.cursor.x = min(self.cursor.x, cols)
