"""Boards as plain text."""

from __future__ import annotations

from collections.abc import Mapping

from statesearch._grid import Grid


def draw_rows(grid: Grid, pieces: Mapping[int, str], floor: str = ".") -> list[str]:
    """The grid's walls and floor, with a character for each cell in ``pieces``."""
    size, width = grid.height * grid.width, grid.width
    cells = "".join(
        [pieces.get(cell, floor) if grid.is_floor(cell) else "#" for cell in range(size)]
    )
    return [cells[start : start + width] for start in range(0, size, width)]


def walled(rows: list[str]) -> list[str]:
    """The rows of a rectangle, with a wall added all round unless they have one."""
    border = rows[0] + rows[-1] + "".join(row[0] + row[-1] for row in rows)
    if set(border) == {"#"}:
        return rows
    wall = "#" * (len(rows[0]) + 2)
    return [wall, *(f"#{row}#" for row in rows), wall]
