"""Finding the Sokoban levels in any kind of input."""

from __future__ import annotations

import re

from statesearch._core import ParseError
from statesearch._grid import Sheet, load, plain_text, read_sheet
from statesearch.puzzles._sokoban.formats.slc import decode_levels, is_slc, read_slc
from statesearch.puzzles._sokoban.formats.sok import read_sok
from statesearch.puzzles._sokoban.formats.xsb import MAX_SIDE, Entry, RowReader

_CLEAN = re.compile(r"(?: *+#[ #.$*@+]*+(?:\n|\Z))++")
# The opening of a list of rows, which a title in brackets or quotation marks is not.
_LIST = re.compile(
    r"""[\[({]\s*+b?["'\u2018\u201c](?:[-# _*WB0-9()]++["'\u2019\u201d|\\]|[^"'\n]*+["']\s*+:)"""
)
_CSV = re.compile(r'(?<![^\n,;\t ])"?[#W]"?([,;\t]) ?"?[#W]"?\1')
_PLAIN_ROW = re.compile(r"^ *+#[ #.$*@+]*+$", re.MULTILINE)
_FILE_NAME = re.compile(r"[^#\n]{0,1000}\w\.[A-Za-z]{2,4}")
_PLAYER = re.compile(r"[@+]")


def clean_rows(board: object) -> list[str] | None:
    """The rows of an input that holds nothing but plain XSB rows. Quick, for the common case."""
    if isinstance(board, list | tuple) and len(board) <= MAX_SIDE:
        try:
            board = "\n".join(board)
        except TypeError:
            return None
    if isinstance(board, str) and _CLEAN.fullmatch(text := board.strip("\n")):
        return text.split("\n")
    return None


def find_level(board: object) -> Entry:
    """The only level in ``board``, sound or not."""
    if isinstance(board, str) and _FILE_NAME.fullmatch(board):
        raise ParseError(f"no level in {board!r}. To read a file, pass a pathlib.Path")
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
    if isinstance(content, bytes):
        content = decode_levels(content)
    if not isinstance(content, str):
        sheet = read_sheet(content)
    elif is_slc(text := plain_text(content)):
        return list(read_slc(text)), Sheet([], "text")
    elif (has_no_rows := not _PLAIN_ROW.search(text)) and _LIST.search(text):
        sheet = read_sheet(text, "#-_.$*@+|WbBpP0123456789")
    elif has_no_rows and (table := _CSV.search(text)):
        sheet = _from_csv(text.split("\n"), table[1])
    else:
        sheet = Sheet(text.split("\n"), "text")
    if any("\n" in row for row in sheet.rows):
        sheet = Sheet("\n".join(sheet.rows).split("\n"), "text")

    entries = read_sok(sheet.rows, sheet.place)
    players = sum(len(_PLAYER.findall(row)) for entry in entries for row in entry.rows)
    if sheet.form != "text" and players == 1 and not all(map(str.strip, sheet.rows)):
        # In a list, a blank row among the others is an empty row, as it is in Level.rows.
        entries = read_sok([row if row.strip() else "-" for row in sheet.rows], sheet.place)
    return entries, sheet


def _from_csv(lines: list[str], delimiter: str) -> Sheet:
    """A square for each cell, with floor for an empty one. Any other line is kept as text."""

    def row(line: str) -> str:
        cells = [cell.strip(' "') or " " for cell in line.split(delimiter)]
        # A digit would be taken for a run length.
        is_row = all(len(cell) == 1 and not cell.isdigit() for cell in cells)
        return "".join(cells) if is_row else line.rstrip(delimiter).strip('"')

    def place(number: int, index: int) -> tuple[int, int]:
        if len(rows[number]) == len(cells := lines[number].split(delimiter)):
            index += sum(map(len, cells[:index]))
        return number + 1, index + 1

    rows = [row(line) for line in lines]
    return Sheet(rows, "text", place)
