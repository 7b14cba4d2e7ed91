"""A grid of any characters, in which a space is a cell like any other."""

from __future__ import annotations

import re

from statesearch._grid.sheet import (
    MAX_CELLS,
    describe,
    no_board,
    too_large,
    unequal_rows,
    usual_length,
)
from statesearch._grid.source import read_sheet

_CONTROL = re.compile("[\x00-\x1f\x7f\ufeff]")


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
    if not rows:
        raise no_board()

    # Space around the cells is layout only where the input shows that it is: a triple-quoted
    # string has a line of its own for a quotation mark, and nobody walks outside a closed wall.
    quoted = top > sheet.preamble or any(lines[bottom:])
    walled = sheet.form == "text" and _is_walled([row.strip() for row in rows])
    if walled:
        margins = [len(row) - len(row.lstrip()) for row in rows]
        rows = [row.strip() for row in rows]
    else:
        indents = (len(row) - len(row.lstrip()) for row in rows if row.strip())
        margin = min(indents, default=0) if quoted and sheet.form != "cells" else 0
        margins = [margin] * len(rows)
        rows = _without_excess([row[margin:] for row in rows])

    width = usual_length(rows)
    for number, (row, margin) in enumerate(zip(rows, margins, strict=True), top):
        if control := _CONTROL.search(row):
            message = f"unknown character {describe(control[0])}: a cell is a printable character"
            raise sheet.error(message, number, margin + control.start())
        if len(row) != width:
            raise sheet.error(unequal_rows(len(row), width), number, margin + min(len(row), width))
    if not width:
        raise no_board()
    if width * len(rows) > MAX_CELLS:
        raise too_large()
    return rows


def _is_walled(rows: list[str]) -> bool:
    wall = rows[0]
    return (
        min(len(rows), len(wall)) >= 3
        and wall == rows[-1] == "#" * len(wall)
        and all(len(row) == len(wall) and row[0] == row[-1] == "#" for row in rows)
    )


def _without_excess(rows: list[str]) -> list[str]:
    """Rows of unequal length without the trailing spaces that make them so."""
    if len(set(map(len, rows))) == 1:
        return rows
    width = max(len(row.rstrip()) for row in rows)
    return [row[:width] for row in rows]
