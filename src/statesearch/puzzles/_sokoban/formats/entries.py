"""Finding the Sokoban levels in any kind of input."""

from __future__ import annotations

import re
from functools import partial

from statesearch._core import ParseError
from statesearch._grid import Sheet, load, read_sheet, refuse_file_name
from statesearch.puzzles._sokoban.formats.slc import is_slc, read_slc
from statesearch.puzzles._sokoban.formats.sok import read_sok
from statesearch.puzzles._sokoban.formats.xsb import SYMBOLS, Entry, RowReader

# The opening of a list of rows, which a title in brackets or quotation marks is not.
_LIST = re.compile(
    r"""[\[({]\s*+b?["'\u2018\u201c](?:[-# _*WB0-9()]++["'\u2019\u201d|\\]|[^"'\n]*+["']\s*+:)"""
)
_CSV = re.compile(r'(?<![^\n,;\t ])"?[#W]"?([,;\t]) ?"?[#W]"?\1')
_PLAIN_ROW = re.compile(r"^ *+#[ #.$*@+]*+$", re.MULTILINE)


def find_level(board: object) -> Entry:
    """The only level in ``board``, sound or not."""
    refuse_file_name(board, SYMBOLS)
    entries, sheet = read_entries(load(board))
    if len(entries) > 1:
        origin = entries[1].origin
        raise ParseError(
            f"a second level: the input has {len(entries)}. Use read_levels() for a collection, "
            "or write '-' for an empty row inside one level",
            origin.fault.line if origin.fault else origin.error("").line,
        )
    if entries:
        return entries[0]
    # Nothing is drawn like a level. Taking what there is for one shows what is wrong with it.
    if not (drawn := [number for number, row in enumerate(sheet.rows) if row.strip()]):
        raise ParseError("no level: the input has no rows of squares")
    numbers = range(drawn[0], drawn[-1] + 1)
    return Entry(*RowReader(0, sheet.place).read([sheet.rows[n] for n in numbers], numbers))


def read_entries(content: object) -> tuple[list[Entry], Sheet]:
    """The levels in a loaded file or a container of rows, broken ones included, and its rows."""
    if not isinstance(content, str):
        sheet = read_sheet(content)
    elif is_slc(content):
        return list(read_slc(content)), Sheet([], "text")
    elif (has_no_rows := not _PLAIN_ROW.search(content)) and _LIST.search(content):
        sheet = read_sheet(content, "#-_.$*@+|WbBpP0123456789")
    elif has_no_rows and (table := _CSV.search(content)):
        lines, delimiter = content.split("\n"), table[1]
        rows = [_from_csv(line, delimiter) for line in lines]
        sheet = Sheet(rows, "text", partial(_place_in_csv, lines, delimiter))
    else:
        sheet = Sheet(content.split("\n"), "text")
    if any("\n" in row for row in sheet.rows):
        sheet = Sheet("\n".join(sheet.rows).split("\n"), "text")

    entries = read_sok(sheet.rows, sheet.place)
    players = sum(row.count("@") + row.count("+") for entry in entries for row in entry.rows)
    if sheet.form != "text" and players == 1 and not all(map(str.strip, sheet.rows)):
        # In a list, a blank row among the others is an empty row, as it is in Level.rows.
        entries = read_sok([row if row.strip() else "-" for row in sheet.rows], sheet.place)
    return entries, sheet


def _from_csv(line: str, delimiter: str) -> str:
    """A square for each cell, with floor for an empty one. Any other line is kept as text."""
    cells = [cell.strip(' "') or " " for cell in line.split(delimiter)]
    # A digit would be taken for a run length.
    is_row = all(len(cell) == 1 and not cell.isdigit() for cell in cells)
    return "".join(cells) if is_row else line.rstrip(delimiter).strip('"')


def _place_in_csv(lines: list[str], delimiter: str, row: int, index: int) -> tuple[int, int]:
    if len(_from_csv(lines[row], delimiter)) == len(cells := lines[row].split(delimiter)):
        index += sum(map(len, cells[:index]))
    return row + 1, index + 1
