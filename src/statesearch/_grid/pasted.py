"""A puzzle's board as people paste it: the cells, among titles, sizes and separators."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import islice, pairwise

import attrs

from statesearch._core import ParseError
from statesearch._grid.sheet import (
    MAX_CELLS,
    Sheet,
    describe,
    no_board,
    too_large,
    unequal_rows,
    usual_length,
)
from statesearch._grid.source import read_sheet
from statesearch._grid.titles import is_title

_SEPARATORS = " \t,;"
_WITHOUT_SEPARATORS = str.maketrans("", "", _SEPARATORS)
_CELL = re.compile(r"[^ \t,;]")
_GAP = re.compile(r"[ \t,;]+")
_EMPTY_CELL = re.compile(r"[,;][ \t]*+[,;]")
_SIZE = re.compile(r"[ \t,;]*+([0-9]{1,18})[ \t,;xX\xd7]++([0-9]{1,18})[ \t,;]*+")
_FENCE = re.compile(r" *+```\w*+ *+")
_ANSWER = re.compile(r"(?:.*[ :\uff1a])?(-?[0-9]++)[ \t,;]*+")
_QUOTED = re.compile(r"""[ \t]*+(?:(?:"[^"]*+"|'[^']*+')[ \t,;]*+)++""")
_WITHOUT_QUOTES = str.maketrans("\"'", "  ")
_FILE_NAME = re.compile(r"[^#\n]*\w\.[a-z]{2,4}")
_WRITE_FLOOR = "Spaces only separate cells: write '.' for floor"


@attrs.frozen
class Legend:
    """What a puzzle's boards hold besides ``#`` and ``.``."""

    pieces: Mapping[str, str]
    """The name for each symbol that a board has exactly one of."""
    aliases: Mapping[str, str] = attrs.field(factory=dict)
    """Other ways to write those symbols, besides lower case."""

    def spellings(self) -> dict[str, str]:
        lower = {piece.lower(): piece for piece in self.pieces}
        return {symbol: symbol for symbol in ("#", ".", *self.pieces)} | lower | dict(self.aliases)

    def __str__(self) -> str:
        pieces = ", ".join(f"{symbol!r} {name}" for symbol, name in self.pieces.items())
        return f"'#' wall, '.' floor, {pieces}"


def read_pasted(board: object, legend: Legend) -> list[str]:
    """The rows of ``board``, all of one length, in the legend's symbols, with each piece once."""
    if isinstance(board, str) and len(board) < 1000 and _FILE_NAME.fullmatch(board):
        # A one-row board in lower case, such as "s.bt", looks like a file name too.
        foreign = set(board) - set(legend.spellings()) - set(_SEPARATORS)
        if len(foreign) > 1:
            raise ParseError(f"no board in {board!r}. To read a file, pass a pathlib.Path")
    sheet = read_sheet(board, "".join(legend.spellings()))
    # A CSV file may quote every cell. Spaces in place of the marks leave the columns as they were.
    rows = [row.translate(_WITHOUT_QUOTES) if _QUOTED.fullmatch(row) else row for row in sheet.rows]
    return _Reader(attrs.evolve(sheet, rows=rows), legend).read()


class _Reader:
    """One reading of a sheet. Rows go by their numbers in the sheet, so errors can place them."""

    def __init__(self, sheet: Sheet, legend: Legend) -> None:
        self.sheet = sheet
        self.legend = legend
        self.symbols = "".join(legend.spellings())
        self.spellings = str.maketrans(legend.spellings())
        self.unknown = re.compile(f"[^{re.escape(self.symbols + _SEPARATORS)}]")
        self.cells = [row.translate(_WITHOUT_SEPARATORS) for row in sheet.rows]
        self.size_line = 0
        self.size: tuple[int, int] | None = None
        self.title: int | None = None

    def read(self) -> list[str]:
        numbers = self._find_rows()
        if sum(len(self.cells[number]) for number in numbers) > MAX_CELLS:
            raise too_large()
        for number in numbers:
            self._check_characters(number)
        self._check_blank_lines(numbers)
        self._check_lengths(numbers)
        self._check_separators(numbers)
        self._check_indentation(numbers)
        self._check_size(numbers)

        rows = [self.cells[number].translate(self.spellings) for number in numbers]
        self._check_pieces(numbers, rows)
        return rows

    def _find_rows(self) -> list[int]:
        """The lines that are not blank, from the first that is neither a title nor the size."""
        lines = self.sheet.rows
        numbers = [
            number
            for number, cells in enumerate(self.cells)
            if cells and not _FENCE.fullmatch(lines[number])
        ]
        sound = [self.cells[n] for n in numbers if not self.unknown.search(self.cells[n])]
        width = usual_length(sound or (self.cells[number] for number in numbers))
        for skipped, number in enumerate(numbers):
            if not self.size and (size := _SIZE.fullmatch(lines[number])):
                self.size_line, self.size = number, (int(size[1]), int(size[2]))
            elif is_title(lines[number], self.symbols, width):
                self.title = number
            elif number < self.sheet.preamble:
                raise self._error("a row outside the list of rows", number, 0)
            else:
                return self._without_answer(numbers[skipped:], width)

        # Every line passed for a title, so those with walls in them were rows after all.
        for number in numbers:
            if "#" in lines[number]:
                self._check_characters(number)
        if self.title is not None and (unknown := self.unknown.search(lines[self.title])):
            message = f"no board, only text with the {self._unknown_character(unknown[0])}"
            raise self.sheet.error(message, self.title, unknown.start())
        raise no_board()

    def _without_answer(self, numbers: list[int], width: int) -> list[int]:
        """The rows without the expected output under them, and its headings."""
        lines, size, end = self.sheet.rows, self.size, 0
        for index, (above, number) in enumerate(pairwise(numbers), 1):
            cells = self.cells[number]
            if not self.unknown.search(cells) and cells != "0":
                continue
            if cells.removeprefix("-").isdigit() and not end:
                # A number alone could be a damaged row, unless its length or its place says no.
                is_apart = number > above + 1 or (size and size[0] == index)
                if not (is_apart or cells == "-1" or len(cells) < min(width, 3)):
                    break
            elif not (
                cells.isdigit() or cells == "-1" or is_title(lines[number], self.symbols, width)
            ):
                break
            end = end or index
            if _ANSWER.fullmatch(lines[number]):
                rest = [self.cells[n] for n in numbers[end:]]
                if any(set(row) & {"#", "."} and not self.unknown.search(row) for row in rest):
                    break
                return numbers[:end]
        return numbers

    def _unknown_character(self, character: str) -> str:
        return f"unknown character {describe(character)}. A board has {self.legend}"

    def _check_characters(self, number: int) -> None:
        if unknown := self.unknown.search(self.sheet.rows[number]):
            raise self.sheet.error(self._unknown_character(unknown[0]), number, unknown.start())

    def _check_blank_lines(self, numbers: list[int]) -> None:
        # Copying from a web page can put a blank line after every row.
        strides = {below - above for above, below in pairwise(numbers)}
        regular = len(strides) == 1 and len(numbers) > 2
        for above, below in pairwise(numbers):
            between = self.sheet.rows[above + 1 : below]
            spaces = len(self.cells[above]) == len(self.sheet.rows[above]) in map(len, between)
            if between and (spaces or not regular):
                message = "a blank line inside the board. Give one board, with '.' for floor"
                raise ParseError(message, self.sheet.place(above + 1, 0)[0])

    def _check_lengths(self, numbers: list[int]) -> None:
        width = usual_length(self.cells[number] for number in numbers)
        if (size := self.size) and any(len(self.cells[n]) == size[1] for n in numbers):
            width = size[1]
        elif self._is_table(numbers):
            width = max(len(self.cells[number]) for number in numbers)
        for number in numbers:
            length = len(self.cells[number])
            if length != width:
                # With spaces for floor, the sound rows may well be the odd ones out.
                for other in numbers:
                    self._check_row_separators(other)
                message = unequal_rows(length, width)
                if " " in self.sheet.rows[number].strip():
                    message += f". {_WRITE_FLOOR}"
                elif self._is_table(numbers):
                    message += ". Write '.' for floor in an empty cell"
                raise self._error(message, number, min(length, width))

    def _check_separators(self, numbers: list[int]) -> None:
        """Refuse separators that may have been meant as floor."""
        for number in numbers:
            self._check_row_separators(number)
        if self._has_floor(numbers):
            return

        # With no '.' anywhere, a gap that is wider than another is likely to hold the floor.
        lines = self.sheet.rows
        gaps = {n: set(_GAP.findall(lines[n], *self._span(n))) for n in numbers}
        widths = {len(gap) for found in gaps.values() for gap in found if gap.isspace()}
        packed = any(self._is_packed(number) for number in numbers) or self.sheet.form == "cells"
        narrowest = 0 if packed else min(widths, default=0)
        for number, found in gaps.items():
            if wide := [gap for gap in found if gap.isspace() and len(gap) > narrowest]:
                index = min(lines[number].index(gap, self._span(number)[0]) for gap in wide)
                raise self.sheet.error(f"a space as a cell. {_WRITE_FLOOR}", number, index)

    def _check_row_separators(self, number: int) -> None:
        line = self.sheet.rows[number]
        start, end = self._span(number)
        if end - start == len(self.cells[number]):
            return
        if empty := _EMPTY_CELL.search(line, start, end):
            raise self.sheet.error("an empty cell: write '.' for floor", number, empty.start() + 1)
        gaps = _GAP.findall(line, start, end)
        if len(gaps) != len(self.cells[number]) - 1:
            message = f"{gaps[0][0]!r} between some cells of a row but not all. {_WRITE_FLOOR}"
            raise self.sheet.error(message, number, line.index(gaps[0], start))

    def _check_indentation(self, numbers: list[int]) -> None:
        """Refuse uneven indentation that may have been meant as floor at the board's edge."""
        indents = [self._span(number)[0] for number in numbers]
        if len(set(indents)) == 1:
            return
        if all(self.cells[number][0] == self.cells[number][-1] == "#" for number in numbers):
            return
        rectangular = len({len(self.sheet.rows[number]) for number in numbers}) == 1
        # Stripping an indented text takes the indentation from its first line only.
        stripped = indents[0] == 0 and len(set(indents[1:])) == 1
        if rectangular or not (stripped or self._has_floor(numbers)):
            number = numbers[indents.index(max(indents))]
            raise self.sheet.error(f"uneven indentation. {_WRITE_FLOOR}", number, min(indents))

    def _check_size(self, numbers: list[int]) -> None:
        height, width = len(numbers), len(self.cells[numbers[0]])
        if (size := self.size) and size != (height, width):
            message = (
                f"the size line says {size[0]} by {size[1]} (height by width), "
                f"but the board is {height} by {width}"
            )
            raise self._error(message, self.size_line, 0)

    def _check_pieces(self, numbers: list[int], rows: list[str]) -> None:
        flat, width = "".join(rows), len(rows[0])
        # Repeats come first, since they have a place: one piece is often typed for another.
        for symbol, name in self.legend.pieces.items():
            first = flat.find(symbol)
            second = flat.find(symbol, first + 1)
            if second >= 0:
                line, column = self._place(numbers[first // width], first % width)
                message = (
                    f"repeated piece: a second {name} {symbol!r}, where a board has exactly one. "
                    f"The first is at line {line}, column {column}"
                )
                raise self._error(message, numbers[second // width], second % width)
        for symbol, name in self.legend.pieces.items():
            if symbol not in flat:
                if self.title is not None and self._is_damaged_row(self.title, symbol, width):
                    self._check_characters(self.title)
                raise ParseError(f"missing piece: the board has no {name} {symbol!r}")

    def _is_damaged_row(self, number: int, piece: str, width: int) -> bool:
        """Whether a line that passed for a title is more likely the row with a missing piece."""
        cells = self.cells[number].translate(self.spellings)
        return len(cells) == width and piece in cells and len(self.unknown.findall(cells)) == 1

    def _is_table(self, numbers: list[int]) -> bool:
        """Whether the rows have as many cells as each other, when the empty ones are counted."""
        rows = [self.sheet.rows[number] for number in numbers]
        if self.sheet.form == "cells":
            return len(set(map(len, rows))) == 1
        counts = {sum(map(row.count, ",;\t")) + 1 for row in rows}
        return counts == {max(len(self.cells[number]) for number in numbers)}

    def _has_floor(self, numbers: list[int]) -> bool:
        return any("." in self.cells[number] for number in numbers)

    def _is_packed(self, number: int) -> bool:
        start, end = self._span(number)
        return end - start == len(self.cells[number]) > 1

    def _span(self, number: int) -> tuple[int, int]:
        """Where a row's cells start and end in its line."""
        line = self.sheet.rows[number]
        return len(line) - len(line.lstrip(_SEPARATORS)), len(line.rstrip(_SEPARATORS))

    def _place(self, number: int, cell: int) -> tuple[int, int]:
        """The line and column of a row's cell, or of the row's end if it has no such cell."""
        found = next(islice(_CELL.finditer(self.sheet.rows[number]), cell, None), None)
        return self.sheet.place(number, found.start() if found else self._span(number)[1])

    def _error(self, message: str, number: int, cell: int) -> ParseError:
        return ParseError(message, *self._place(number, cell))
