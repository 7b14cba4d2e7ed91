"""Finding the one Sokoban level in any kind of input."""

from __future__ import annotations

import re

from statesearch._core import ParseError
from statesearch._grid import Sheet, load, plain_text, read_sheet
from statesearch.puzzles._sokoban.formats.slc import decode_levels, is_slc, read_slc
from statesearch.puzzles._sokoban.formats.sok import read_sok
from statesearch.puzzles._sokoban.formats.xsb import MAX_SIDE, Entry, RowReader

_CLEAN = re.compile(r"(?: *+#[ #.$*@+]*+(?:\n|\Z))++")
# The opening of a list of rows, which a title in brackets or quotation marks is not.
_LIST = re.compile(r"""[\[(]\s*+b?["'\u2018\u201c][-# _*WB0-9()]++["'\u2019\u201d|\\]""")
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
    board = load(board)
    if isinstance(board, bytes | bytearray):
        board = decode_levels(bytes(board))
    if isinstance(board, str):
        board = plain_text(board)
        if is_slc(board):
            return _only(read_slc(board))
    if isinstance(board, str) and not _LIST.search(board):
        sheet = Sheet(board.split("\n"), "text")
    else:
        sheet = read_sheet(board)
    if any("\n" in row for row in sheet.rows):
        sheet = Sheet("\n".join(sheet.rows).split("\n"), "text")

    entries = read_sok(sheet.rows, sheet.place)
    players = sum(len(_PLAYER.findall(row)) for entry in entries for row in entry.rows)
    if sheet.form != "text" and players == 1 and not all(map(str.strip, sheet.rows)):
        # In a list, a blank row among the others is an empty row, as it is in Level.rows.
        entries = read_sok([row if row.strip() else "-" for row in sheet.rows], sheet.place)
    if not entries:
        # Nothing is drawn like a level. Taking what there is for one shows what is wrong with it.
        drawn = [number for number, row in enumerate(sheet.rows) if row.strip()]
        if drawn:
            numbers = range(drawn[0], drawn[-1] + 1)
            rows = sheet.rows[numbers.start : numbers.stop]
            return Entry(*RowReader(0, sheet.place).read(rows, numbers))
    return _only(entries)


def _only(entries: list[Entry]) -> Entry:
    if not entries:
        raise ParseError("no level: the input has no rows of squares")
    if len(entries) > 1:
        origin = entries[1].origin
        raise ParseError(
            f"a second level: the input has {len(entries)}. Use read_levels() for a collection, "
            "or write '-' for an empty row inside one level",
            origin.fault.line if origin.fault else origin.error("").line,
        )
    return entries[0]
