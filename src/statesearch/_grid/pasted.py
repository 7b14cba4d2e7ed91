"""A puzzle's board as people paste it: the cells, among titles, sizes and separators."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import islice, pairwise

from statesearch._core import ParseError
from statesearch._grid.sheet import (
    check_size,
    describe,
    no_board,
    unequal_rows,
    usual_length,
)
from statesearch._grid.source import read_sheet, refuse_file_name
from statesearch._grid.titles import is_title

_SEPARATORS = " \t,;"
_WITHOUT_SEPARATORS = str.maketrans("", "", _SEPARATORS)
_CELL = re.compile(r"[^ \t,;]")
_GAP = re.compile(r"[ \t,;]+")
_EMPTY_CELL = re.compile(r"[,;][ \t]*+[,;]")
_SIZE = re.compile(r"[ \t,;]*+([0-9]{1,18})[ \t,;xX\xd7]++([0-9]{1,18})[ \t,;]*+")
_FENCE = re.compile(r" *+```\w*+ *+")
_NUMBER = re.compile(r"-1|[0-9]++")
_ANSWER = re.compile(r"(?:.*[ :\uff1a])?(-?[0-9]++)[ \t,;]*+")
_QUOTED = re.compile(r"""[ \t]*+(?:(?:"[^"]*+"|'[^']*+')[ \t,;]*+)++""")
_WITHOUT_QUOTES = str.maketrans("\"'", "  ")
_WRITE_FLOOR = "Spaces only separate cells: write '.' for floor"


def read_pasted(board: object, pieces: Mapping[str, str], aliases: Mapping[str, str]) -> list[str]:
    """The rows of ``board``, all of one length, in ``#``, ``.`` and one of each piece's symbol.

    ``pieces`` names each symbol. It may also be in lower case, or one of the ``aliases``.
    """
    spellings = {symbol.lower(): symbol for symbol in pieces}
    return _Reader(board, pieces, spellings | dict(aliases)).read()


class _Line:
    """A line of a sheet. Its ``cells``, without the separators, are from ``start`` to ``end``."""

    __slots__ = "cells", "end", "number", "start", "text"

    def __init__(self, number: int, text: str) -> None:
        self.number = number
        # A CSV file may quote every cell. Spaces in place of the marks keep the columns.
        self.text = text = text.translate(_WITHOUT_QUOTES) if _QUOTED.fullmatch(text) else text
        self.cells = text.translate(_WITHOUT_SEPARATORS)
        self.start = len(text) - len(text.lstrip(_SEPARATORS))
        self.end = len(text.rstrip(_SEPARATORS))

    def gaps(self) -> list[str]:
        return _GAP.findall(self.text, self.start, self.end)

    def index(self, cell: int) -> int:
        """Where a cell is in the text, or the end of the cells if there is no such cell."""
        found = next(islice(_CELL.finditer(self.text), cell, None), None)
        return found.start() if found else self.end


class _Reader:
    """One reading of a board."""

    def __init__(self, board: object, pieces: Mapping[str, str], spellings: dict[str, str]) -> None:
        self.pieces, self.spellings = pieces, str.maketrans(spellings)
        self.symbols = "".join(["#.", *pieces, *spellings])
        refuse_file_name(board, self.symbols + _SEPARATORS)
        self.sheet = read_sheet(board, self.symbols)
        self.unknown = re.compile(f"[^{re.escape(self.symbols + _SEPARATORS)}]")
        self.size: tuple[int, int] | None = None
        self.size_at = 0, 0
        self.title: _Line | None = None

    def read(self) -> list[str]:
        rows = self._find_rows()
        check_size(sum(len(row.cells) for row in rows))
        self._check_characters(rows)
        self._check_blank_lines(rows)
        self._check_lengths(rows)
        self._check_separators(rows)
        self._check_spaces(rows)
        self._check_size(len(rows), len(rows[0].cells))
        self._check_pieces(rows)
        return [row.cells.translate(self.spellings) for row in rows]

    def _find_rows(self) -> list[_Line]:
        """The lines that are not blank, from the first that is neither a title nor the size."""
        found = (_Line(number, text) for number, text in enumerate(self.sheet.rows) if text)
        lines = [line for line in found if line.cells and not _FENCE.fullmatch(line.text)]
        sound = [line for line in lines if not self.unknown.search(line.cells)]
        width = usual_length(line.cells for line in sound or lines)
        for skipped, line in enumerate(lines):
            if not self.size and (size := _SIZE.fullmatch(line.text)):
                self.size, self.size_at = (int(size[1]), int(size[2])), (line.number, line.start)
            elif is_title(line.text, self.symbols, width):
                self.title = line
            elif line.number < self.sheet.preamble:
                raise self.sheet.error("a row outside the list of rows", line.number, line.start)
            else:
                return self._without_answer(lines[skipped:], width)

        # Every line passed for a title, so those with walls in them were rows after all.
        self._check_characters([line for line in lines if "#" in line.text])
        if self.title:
            self._check_characters([self.title], "no board, only text with the ")
        raise no_board()

    def _without_answer(self, lines: list[_Line], width: int) -> list[_Line]:
        """The rows without the expected output under them, and its headings."""
        is_row = [line.cells != "0" and not self.unknown.search(line.cells) for line in lines]
        height = [*is_row, False].index(False, 1)
        for line, could_be_row in zip(lines[height:], is_row[height:], strict=True):
            if could_be_row and {"#", "."} & set(line.cells):
                return lines
        for above, line in pairwise(lines[height - 1 :]):
            if line is lines[height] and line.cells.removeprefix("-").isdigit():
                # A number alone could be a damaged row, unless its length or its place says no.
                is_apart = line.number > above.number + 1 or (self.size and self.size[0] == height)
                if not (is_apart or line.cells == "-1" or len(line.cells) < min(width, 3)):
                    break
            elif not (_NUMBER.fullmatch(line.cells) or is_title(line.text, self.symbols, width)):
                break
            if _ANSWER.fullmatch(line.text):
                return lines[:height]
        return lines

    def _check_characters(self, rows: list[_Line], preface: str = "") -> None:
        for row in rows:
            if unknown := self.unknown.search(row.text):
                pieces = ", ".join(f"{symbol!r} {name}" for symbol, name in self.pieces.items())
                message = f"{preface}unknown character {describe(unknown[0])}. A board has "
                message += f"'#' wall, '.' floor, {pieces}"
                raise self.sheet.error(message, row.number, unknown.start())

    def _check_blank_lines(self, rows: list[_Line]) -> None:
        # Copying from a web page can put a blank line after every row.
        strides = {below.number - above.number for above, below in pairwise(rows)}
        regular = len(strides) == 1 and len(rows) > 2
        for above, below in pairwise(rows):
            between = self.sheet.rows[above.number + 1 : below.number]
            spaces = len(above.cells) == len(above.text) in map(len, between)
            if between and (spaces or not regular):
                message = "a blank line inside the board. Give one board, with '.' for floor"
                raise ParseError(message, self.sheet.place(above.number + 1, 0)[0])

    def _check_lengths(self, rows: list[_Line]) -> None:
        if len(lengths := {len(row.cells) for row in rows}) == 1:
            return
        # With spaces for floor, the sound rows may well be the odd ones out.
        self._check_separators(rows)
        # In a table, the rows are of one length when the empty cells are counted.
        counts = {sum(map(row.text.count, ",;\t")) + 1 for row in rows}
        is_padded = self.sheet.form == "cells" and len({len(row.text) for row in rows}) == 1
        is_table = is_padded or counts == {max(lengths)}
        width = max(lengths) if is_table else usual_length(row.cells for row in rows)
        width = self.size[1] if self.size and self.size[1] in lengths else width
        row = next(row for row in rows if len(row.cells) != width)
        message = unequal_rows(len(row.cells), width)
        if " " in row.text.strip():
            message += f". {_WRITE_FLOOR}"
        elif is_table:
            message += ". Write '.' for floor in an empty cell"
        raise self.sheet.error(message, row.number, row.index(width))

    def _check_separators(self, rows: list[_Line]) -> None:
        for row in rows:
            if empty := _EMPTY_CELL.search(row.text, row.start, row.end):
                message = "an empty cell: write '.' for floor"
                raise self.sheet.error(message, row.number, empty.start() + 1)
            if (gaps := row.gaps()) and len(gaps) != len(row.cells) - 1:
                message = f"{gaps[0][0]!r} between some cells of a row but not all. {_WRITE_FLOOR}"
                raise self.sheet.error(message, row.number, row.text.index(gaps[0], row.start))

    def _check_spaces(self, rows: list[_Line]) -> None:
        """Refuse spaces that may have been meant as floor, between the cells or before them."""
        if not (has_floor := any("." in row.cells for row in rows)):
            # A gap that is wider than another is likely to hold the floor.
            spaces = [(row, gap) for row in rows for gap in row.gaps() if gap.isspace()]
            packed = self.sheet.form == "cells" or any(r.cells[1:] and not r.gaps() for r in rows)
            narrowest = 0 if packed else min((len(gap) for _, gap in spaces), default=0)
            for row, gap in spaces:
                if len(gap) > narrowest:
                    index = row.text.index(gap, row.start)
                    raise self.sheet.error(f"a space as a cell. {_WRITE_FLOOR}", row.number, index)

        indents = [row.start for row in rows]
        if len(set(indents)) == 1 or all(row.cells[0] == row.cells[-1] == "#" for row in rows):
            return
        # Stripping an indented text takes the indentation from its first line only.
        stripped = indents[0] == 0 and len(set(indents[1:])) == 1
        if len({len(row.text) for row in rows}) == 1 or not (stripped or has_floor):
            number = rows[indents.index(max(indents))].number
            raise self.sheet.error(f"uneven indentation. {_WRITE_FLOOR}", number, min(indents))

    def _check_size(self, height: int, width: int) -> None:
        if (size := self.size) and size != (height, width):
            message = (
                f"the size line says {size[0]} by {size[1]} (height by width), "
                f"but the board is {height} by {width}"
            )
            raise self.sheet.error(message, *self.size_at)

    def _check_pieces(self, rows: list[_Line]) -> None:
        flat = "".join(row.cells for row in rows).translate(self.spellings)
        width = len(rows[0].cells)

        def place(cell: int) -> tuple[int, int | None]:
            row = rows[cell // width]
            return self.sheet.place(row.number, row.index(cell % width))

        # Repeats come first, since they have a place: one piece is often typed for another.
        for symbol, name in self.pieces.items():
            first = flat.find(symbol)
            if (second := flat.find(symbol, first + 1)) >= 0:
                line, column = place(first)
                message = (
                    f"repeated piece: a second {name} {symbol!r}, where a board has exactly one. "
                    f"The first is at line {line}, column {column}"
                )
                raise ParseError(message, *place(second))
        for symbol, name in self.pieces.items():
            if symbol not in flat:
                # What passed for a title may be the piece's row, with one wrong character.
                if self.title and symbol in (cells := self.title.cells.translate(self.spellings)):
                    is_row = len(cells) == width and len(self.unknown.findall(cells)) == 1
                    self._check_characters([self.title] if is_row else [])
                raise ParseError(f"missing piece: the board has no {name} {symbol!r}")
