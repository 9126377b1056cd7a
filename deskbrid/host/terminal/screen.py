"""What a terminal shows. Importing this module loads pyte.

pyte is a VT102, and programs are told that they have an xterm. Control sequences are picked apart
here, so that pyte gets only those that it understands.
"""

import re
from collections.abc import Callable

import pyte

from deskbrid.host.terminal.grid import Grid
from deskbrid.host.terminal.text import AFTER_ESCAPE

# Colours, titles and stray controls leave no trace in the text of a screen.
_COLOUR = re.compile(r"\x1b\[[0-?]*m")
_STRAY = re.compile(r"[\x00-\x07\x10-\x1f\x7f-\x9f]")
_SEQUENCES = re.compile(rf"(\x1b{AFTER_ESCAPE})")
# All but colours, titles, links and what stays within the cursor's line.
_FAR_REACHING = re.compile(rf"(\x1b(?!\[[0-9;:]*[mKCDG]|[\]\\]){AFTER_ESCAPE})")
_CONTROL = re.compile(r"\x1b\[(\??)([0-9;]{0,64})([@-~])")
_PLAIN_ESCAPE = re.compile(r"\x1b(?:[78DHMc]|[()][0B])")
_ALTERNATE_MODES, _SAVING_MODES = {47, 1047, 1049}, {1048, 1049}
_INSERT_MODE, _ORIGIN_MODE, _WRAP_MODE, _CURSOR_MODE = 4, 6, 7, 25
_ONE_ARGUMENT = "@ABCDEFGLMPXadeg"
# The selective ones spare protected cells, and here no cell is.
_ERASURES = ("J", "K", "?J", "?K")


class Screen:
    def __init__(self, rows: int, cols: int, answer: Callable[[bytes], object]) -> None:
        """`answer` takes the replies to a program's queries."""
        self._grid, self._answer = Grid(cols, rows), answer
        self._stream = pyte.Stream(self._grid)
        self._stream.use_utf8 = False  # Or it ignores the line-drawing character set.
        self._last_character = ""

    def lines(self) -> list[str]:
        return list(map(self._grid.text, range(self._grid.lines)))

    def cursor(self) -> tuple[int, int, bool]:
        """Its row, its column, and whether it shows."""
        cursor = self._grid.cursor
        return cursor.y, min(cursor.x, self._grid.columns - 1), not cursor.hidden

    def resize(self, rows: int, cols: int) -> None:
        self._grid.fit(rows, cols)

    def feed(self, output: str) -> None:
        """Takes whole escape sequences only."""
        for index, run in enumerate(_FAR_REACHING.split(output)):
            if index % 2:
                self._obey(run)
            elif run:
                for inner, part in enumerate(_SEQUENCES.split(_COLOUR.sub("", self._lasting(run)))):
                    (self._obey if inner % 2 else self._print)(part)

    def _lasting(self, run: str) -> str:
        """Two screens of lines push out all that came before, unless the cursor is in a margin."""
        enough, (top, bottom) = 2 * self._grid.lines, self._grid.region
        gone, *kept = run.rsplit("\r\n", enough)
        shifts_charset = "\x0e" in gone or "\x0f" in gone
        if len(kept) == enough and top <= self._grid.cursor.y <= bottom and not shifts_charset:
            return run[len(gone) :]
        return run

    def _print(self, text: str) -> None:
        if text := _STRAY.sub("", text):
            self._stream.feed(text)
            self._last_character = text[-1] if text[-1] >= " " else ""

    def _obey(self, sequence: str) -> None:
        if control := _CONTROL.fullmatch(sequence):
            numbers = [min(int(number or 0), 9999) for number in control[2].split(";")]
            self._control(control[1] + control[3], numbers)
        elif _PLAIN_ESCAPE.fullmatch(sequence):
            self._stream.feed(sequence)
        elif sequence == "\x1bE":
            self._stream.feed("\r\n")
        elif sequence == "\x1b[!p":
            self._grid.soft_reset()

    def _control(self, command: str, numbers: list[int]) -> None:
        grid, first = self._grid, numbers[0]
        if command in _ONE_ARGUMENT or (command in _ERASURES and first <= 2):
            getattr(grid, pyte.Stream.csi[command[-1]])(first)
        elif command in "Hf":
            grid.cursor_position(*numbers[:2])
        elif command == "`":
            grid.cursor_to_column(first)
        elif command in "IZ":
            grid.tab_by((first or 1) * (1 if command == "I" else -1))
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
            self._answer(b"\x1b[%d;%dR" % (row - grid.origin + 1, col + 1))
        elif (command, first) == ("n", 5):
            self._answer(b"\x1b[0n")
        elif (command, first) == ("c", 0):
            self._answer(b"\x1b[?6c")

    def _switch(self, modes: set[int], *, is_private: bool, to: bool) -> None:
        grid = self._grid
        known = {_ORIGIN_MODE, _WRAP_MODE, _CURSOR_MODE} if is_private else {_INSERT_MODE}
        (grid.set_mode if to else grid.reset_mode)(*modes & known, private=is_private)
        if not is_private:
            return
        if to and modes & _SAVING_MODES:
            grid.save_cursor()
        if modes & _ALTERNATE_MODES:
            grid.show_alternate(to)
        if not to and modes & _SAVING_MODES:
            grid.restore_cursor()
