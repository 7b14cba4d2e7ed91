"""The rows of one Sokoban level: from any of their spellings to XSB symbols."""

from __future__ import annotations

import copy
import re
from collections.abc import Sequence
from functools import partial
from itertools import takewhile

import attrs

from statesearch._core import ParseError
from statesearch._grid import MAX_CELLS, Place, count_from_one
from statesearch.puzzles._sokoban.formats.enclosure import enclosed_squares
from statesearch.puzzles._sokoban.formats.runs import expand

SYMBOLS = "-# _.$*@+WbBpP"
WRITTEN = re.compile(rf"[{SYMBOLS}0-9()|\t\n]*+")
"""What a level may be written with: the symbols, run lengths and indentation."""
MAX_SIDE = 255
TOO_LARGE = f"the level is larger than {MAX_SIDE} by {MAX_SIDE} squares"

_MAX_TEXT = MAX_SIDE * (MAX_SIDE + 1)
_MAX_TRIED = 60 * 60
_TO_XSB = str.maketrans("W-_bBpP", "#  $*@+")
_ENCODED = re.compile(r"[0-9()|]")


@attrs.frozen
class Origin:
    """Where a level's rows are in the input, and what stopped them from being read."""

    numbers: Sequence[int] = ()
    """For each row, the input's row, from 0. Empty if the rows are the input."""
    margin: int | None = 0
    """The indentation that was removed, or None if the input's columns are not the level's."""
    place: Place = count_from_one
    fault: ParseError | None = None

    def error(self, message: str, row: int = 0, column: int | None = None) -> ParseError:
        number = self.numbers[row] if self.numbers else row
        if column is None or self.margin is None:
            return ParseError(message, self.place(number, 0)[0])
        return ParseError(message, *self.place(number, self.margin + column))


@attrs.frozen
class Entry:
    """A level as it was found in a file, not yet checked against the rules."""

    rows: tuple[str, ...]
    origin: Origin
    title: str | None = None
    author: str | None = None


class RowReader:
    """Reads the levels of one input, and bounds what their run lengths expand to together."""

    def __init__(self, size: int, place: Place = count_from_one) -> None:
        self.place = place
        # Real levels shrink to about a half, so only a bomb comes near this.
        self.allowance = MAX_CELLS + 20 * size

    def read(self, lines: Sequence[str], numbers: Sequence[int]) -> tuple[tuple[str, ...], Origin]:
        """The rows that ``lines`` stand for. A level that cannot be expanded has none."""
        text = "\n".join(lines)
        encoded = _ENCODED.search(text) and WRITTEN.fullmatch(text)
        if encoded and self.allowance < 0:
            message = "the run lengths in this file expand to far more than real levels do"
            raise self._error(numbers[0], message)
        rows, indent = dedent(lines)
        try:
            if encoded:
                rows, numbers = self._expand(rows, numbers, indent)
            rows = [row.translate(_TO_XSB).rstrip() for row in rows]
            if not (drawn := [index for index, row in enumerate(rows) if row]):
                raise self._error(numbers[0], "the level has no rows")
        except ParseError as error:
            return (), Origin(fault=copy.copy(error))
        kept = slice(drawn[0], drawn[-1] + 1)
        rows, margin = dedent(rows[kept])
        return tuple(rows), Origin(numbers[kept], None if encoded else indent + margin, self.place)

    def _error(
        self, number: int, message: str, index: int | None = None, indent: int = 0
    ) -> ParseError:
        return Origin([number], indent, self.place).error(message, 0, index)

    def _expand(
        self, lines: Sequence[str], numbers: Sequence[int], indent: int
    ) -> tuple[list[str], list[int]]:
        rows: list[str] = []
        sources: list[int] = []
        for number, line in zip(numbers, lines, strict=True):
            error = partial(self._error, number, indent=indent)
            line = expand(line.rstrip(), _MAX_TEXT, TOO_LARGE, error)
            self.allowance -= len(line)
            found = line.removesuffix("|").split("|", MAX_SIDE)
            rows += found
            sources += [number] * len(found)
            if len(rows) > MAX_SIDE or max(len(row.strip(" -_")) for row in found) > MAX_SIDE:
                raise error(TOO_LARGE)

        # In "  ###|###.#" the spaces are floor, and in "  5#|#@$.#" they are indentation.
        shifted = [" " * indent + rows[0], *rows[1:]]
        is_joined = len(lines) == 1 < len(rows) and not set(lines[0]) & set("-_\t")
        return shifted if indent and is_joined and not _leaks(shifted) else rows, sources


def _leaks(rows: list[str]) -> bool:
    """Whether the player could walk off these rows. A very large level is not looked into."""
    width = max(map(len, rows))
    if width * len(rows) > _MAX_TRIED:
        return False
    squares = "".join(row.ljust(width) for row in rows).translate(_TO_XSB)
    player = max(squares.find("@"), squares.find("+"))
    try:
        return player < 0 or not enclosed_squares(squares, width, player, ParseError)
    except ParseError:
        return True


def dedent(rows: Sequence[str]) -> tuple[list[str], int]:
    """Rows without the spaces and tabs that all but the blank ones begin with, and how many."""
    columns = zip(*filter(str.strip, rows), strict=False)
    margin = len(list(takewhile(lambda column: set(column) in ({" "}, {"\t"}), columns)))
    return [row[margin:] for row in rows], margin
