"""What a terminal shows. Importing this module loads pyte.

pyte is a VT102, and programs are told that they have an xterm. Control sequences are picked apart
here, so that pyte gets only those that it understands.
"""

import copy
import re
from collections.abc import Callable
from typing import Any

import pyte
from pyte.screens import wcwidth

from deskbrid.host.terminal.text import SEQUENCE

# Colours, titles and stray controls leave no trace in the text of a screen.
_COLOUR = re.compile(r"\x1b\[[0-?]*m")
_STRAY = re.compile(r"[\x00-\x07\x10-\x1f\x7f-\x9f]")
_SEQUENCES = re.compile(f"({SEQUENCE})")
_CONTROL = re.compile(r"\x1b\[(\??)([0-9;]{0,64})([@-~])")
_PLAIN_ESCAPE = re.compile(r"\x1b(?:[78DEHMc]|[()][0B])")
_ALTERNATE_MODES = {47, 1047, 1049}
_INSERT_MODE, _ORIGIN_MODE, _WRAP_MODE, _CURSOR_MODE = 4, 6, 7, 25
_ONE_ARGUMENT = "@ABCDEFGLMPXadeg"


class _Grid(pyte.Screen):
    def draw(self, data: str) -> None:
        if data.isascii():
            return super().draw(data)
        for character in data:
            width = wcwidth(character)
            if width == 2 and self.cursor.x == self.columns - 1:
                self.cursor.x += 1  # It does not fit, so it wraps.
            if width > 0:
                super().draw(character)
            elif width == 0 and self.cursor.x:
                self._join(character)

    def _join(self, mark: str) -> None:
        """pyte drops the rest of the text at a joiner or a variation selector."""
        line, x = self.buffer[self.cursor.y], self.cursor.x - 1
        x -= bool(x and not line[x].data)
        line[x] = line[x]._replace(data=(line[x].data + mark)[:16])

    def save_cursor(self) -> None:
        # A terminal has one saved place, where pyte has a stack.
        self.savepoints.clear()
        super().save_cursor()

    def restore_cursor(self) -> None:
        saved = copy.deepcopy(self.savepoints)
        super().restore_cursor()
        self.savepoints = saved

    def delete_lines(self, count: int | None = None) -> None:
        # pyte moves up only the lines that it has stored.
        for y in range(self.lines):
            self.buffer[y]
        super().delete_lines(count)

    def scroll(self, count: int, move: Callable[[int], None]) -> None:
        x, y = self.cursor.x, self.cursor.y
        self.cursor.y = self.margins.top if self.margins else 0
        move(count)
        self.cursor.x, self.cursor.y = x, y


class Screen:
    def __init__(self, rows: int, cols: int, answer: Callable[[bytes], object]) -> None:
        """`answer` takes the replies to a program's queries."""
        self._grid, self._answer = _Grid(cols, rows), answer
        self._stream = pyte.Stream(self._grid)
        self._stream.use_utf8 = False  # Or it ignores the line-drawing character set.
        self._behind: tuple[Any, int, int] | None = None
        self._last_character = " "

    def lines(self) -> list[str]:
        grid = self._grid
        rows = (grid.buffer[y] for y in range(grid.lines))
        return [
            "".join(
                [row[x].data for x in range(min(grid.columns, max(row, default=-1) + 1))]
            ).rstrip(" ")
            for row in rows
        ]

    def cursor(self) -> tuple[int, int, bool]:
        """Its row, its column, and whether it shows."""
        cursor = self._grid.cursor
        return cursor.y, min(cursor.x, self._grid.columns - 1), not cursor.hidden

    def resize(self, rows: int, cols: int) -> None:
        grid = self._grid
        grid.margins = None
        # Lines go from the bottom, and from the top only to keep the cursor's.
        if (excess := grid.cursor.y + 1 - rows) > 0:
            grid.scroll(excess, grid.delete_lines)
            grid.cursor.y -= excess
        for y in range(rows, grid.lines):
            grid.buffer.pop(y, None)
        grid.lines = rows
        grid.tabstops.update(x for x in range(grid.columns, cols) if x % 8 == 0)
        grid.resize(rows, cols)
        grid.cursor.x = min(grid.cursor.x, cols)

    def feed(self, output: str) -> None:
        """Takes whole escape sequences only."""
        for index, part in enumerate(_SEQUENCES.split(_COLOUR.sub("", output))):
            if index % 2 == 0:
                self._print(part)
            elif control := _CONTROL.fullmatch(part):
                numbers = [min(int(number or 0), 9999) for number in control[2].split(";")]
                self._control(control[1] + control[3], numbers)
            elif _PLAIN_ESCAPE.fullmatch(part):
                self._stream.feed(part)

    def _print(self, text: str) -> None:
        # Two screens of lines push out all that came before, wherever the cursor was.
        enough = 2 * self._grid.lines
        if len(lines := text.rsplit("\r\n", enough)) > enough:
            text = text[len(lines[0]) :]
        if text := _STRAY.sub("", text):
            self._stream.feed(text)
            self._last_character = text[-1]

    def _control(self, command: str, numbers: list[int]) -> None:
        grid, first = self._grid, numbers[0]
        if command in _ONE_ARGUMENT or (command in "JK" and first <= 2):
            getattr(grid, pyte.Stream.csi[command])(first)
        elif command in "Hf":
            grid.cursor_position(*numbers[:2])
        elif command == "`":
            grid.cursor_to_column(first)
        elif command == "r":
            grid.set_margins(first or 1, [*numbers, 0][1] or grid.lines)
        elif command in "ST":
            grid.scroll(first or 1, grid.delete_lines if command == "S" else grid.insert_lines)
        elif command in "su":
            (grid.save_cursor if command == "s" else grid.restore_cursor)()
        elif command == "b":
            self._print(self._last_character * min(first or 1, grid.columns))
        elif command in ("h", "l", "?h", "?l"):
            self._switch(set(numbers), is_private="?" in command, to="h" in command)
        elif (command, first) == ("n", 6):
            row, col, _ = self.cursor()
            self._answer(b"\x1b[%d;%dR" % (row + 1, col + 1))
        elif (command, first) == ("n", 5):
            self._answer(b"\x1b[0n")
        elif (command, first) == ("c", 0):
            self._answer(b"\x1b[?6c")

    def _switch(self, modes: set[int], *, is_private: bool, to: bool) -> None:
        grid = self._grid
        known = {_ORIGIN_MODE, _WRAP_MODE, _CURSOR_MODE} if is_private else {_INSERT_MODE}
        (grid.set_mode if to else grid.reset_mode)(*modes & known, private=is_private)
        if not (is_private and modes & _ALTERNATE_MODES):
            return
        if to:
            self._behind = self._behind or (dict(grid.buffer), grid.cursor.x, grid.cursor.y)
            grid.buffer.clear()
        elif self._behind:
            (lines, x, y), self._behind = self._behind, None
            # The terminal may have become smaller meanwhile.
            lost = max(0, y + 1 - grid.lines)
            grid.buffer.clear()
            grid.buffer.update({row - lost: line for row, line in lines.items() if row >= lost})
            grid.cursor.x, grid.cursor.y = min(x, grid.columns), y - lost
