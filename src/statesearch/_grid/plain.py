"""A grid of any characters, in which a space is a cell like any other."""

from __future__ import annotations

import re

from statesearch._grid.sheet import check_size, describe, no_board, unequal_rows, usual_length
from statesearch._grid.source import read_sheet

_CONTROL = re.compile("[\x00-\x1f\x7f\ufeff]")
_AMBIGUOUS = "Delete the spaces, or write '.' for them if they are floor"


def read_plain(board: object) -> list[str]:
    """The rows of ``board``: at least one, and all of one length."""
    sheet = read_sheet(board)
    for number, line in enumerate(sheet.rows[: sheet.preamble]):
        if "#" in line:
            raise sheet.error("a row outside the list of rows", number, line.index("#"))

    lines = sheet.rows
    top, bottom = sheet.preamble, len(lines)
    width = usual_length(filter(str.strip, lines[top:])) or usual_length(filter(None, lines[top:]))
    # A line of spaces as long as the others is a row of floor.
    while top < bottom and not lines[top].strip() and not 0 < len(lines[top]) == width:
        top += 1
    while top < bottom and not lines[bottom - 1].strip() and len(lines[bottom - 1]) != width:
        bottom -= 1
    rows = lines[top:bottom]

    # Space around the cells is layout only where the input shows that it is: a triple-quoted
    # string has a line of its own for a quotation mark, and nobody walks outside a closed wall.
    quoted = top > sheet.preamble or any(lines[bottom:])
    if sheet.form == "text" and _is_walled([row.strip() for row in rows]):
        margins = [len(row) - len(row.lstrip()) for row in rows]
        rows = [row.strip() for row in rows]
    else:
        indents = (len(row) - len(row.lstrip()) for row in rows if row.strip())
        margin = min(indents, default=0) if quoted and sheet.form != "cells" else 0
        margins = [margin] * len(rows)
        rows = [row[margin:] for row in rows]
    if len(set(map(len, rows))) > 1:  # Trailing spaces may be all that makes them unequal.
        width = max(len(row.rstrip()) for row in rows)
        rows = [row[:width] for row in rows]

    if not any(rows):
        raise no_board()
    width = usual_length(rows)
    for number, (row, margin) in enumerate(zip(rows, margins, strict=True), top):
        if control := _CONTROL.search(row):
            message = f"unknown character {describe(control[0])}: a cell is a printable character"
            raise sheet.error(message, number, margin + control.start())
        if len(row) != width:
            raise sheet.error(unequal_rows(len(row), width), number, margin + min(len(row), width))
    # Editors add and remove such spaces unseen, and as floor they would be a way round the walls.
    if sheet.form == "text" and not isinstance(board, str):
        if all(row.endswith(" ") for row in rows):
            raise sheet.error(
                f"every row ends in a space. {_AMBIGUOUS}", top, margins[0] + width - 1
            )
        for number, row in (top, rows[0]), (bottom - 1, rows[-1]):
            if row.isspace():
                raise sheet.error(f"a line of only spaces. {_AMBIGUOUS}", number)
    check_size(width * len(rows))
    return rows


def _is_walled(rows: list[str]) -> bool:
    if len(rows) < 3 or len(wall := rows[0]) < 3 or not wall == rows[-1] == "#" * len(wall):
        return False
    return all(len(row) == len(wall) and row[0] == row[-1] == "#" for row in rows)
