"""The squares of a Sokoban level that are inside its walls.

A level is one string of XSB symbols, row after row, padded with floor to a rectangle.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator

from statesearch._core import ParseError
from statesearch._grid import Grid
from statesearch.reachability import FloodFill

_TO_CELLS = bytes(ord("." if mark == FloodFill.REACHED else "#") for mark in range(256))


def enclosed_squares(
    squares: str, width: int, player: int, error: Callable[[str, int], ParseError]
) -> str:
    """``.`` for each square that the player could reach if there were no boxes, else ``#``.

    Raises ``error(message, cell)`` if the player can walk off the board.
    """
    cells = _reached(squares, width, player, ())
    if "." not in cells[:width] + cells[-width:] + cells[::width] + cells[width - 1 :: width]:
        return cells

    # The walls have gaps, which boxes on goals must fill. Floor before the first or after the last
    # thing in its row or column is outside, and so is wall.
    size = len(squares)
    across = [range(start, start + width) for start in range(0, size, width)]
    down = [range(start, size, width) for start in range(width)]
    # For each square outside, the one at which its row or column leaves the grid.
    exits: dict[int, int] = {}
    for line in (*down, *across):
        for inward in line, line[::-1]:
            for cell in inward:
                if squares[cell] != " ":
                    break
                exits[cell] = inward[0]

    cells = _reached(squares, width, player, exits)
    gaps = [
        (cell, cell if beside is None else exits[beside])
        for cell in range(size)
        if cells[cell] == "." and squares[cell] != "*"
        for beside in _neighbours(cell, width, size)
        if beside is None or beside in exits
    ]
    if gaps:
        _, gap = min(gaps, key=lambda each: _distance(each[0], player, width))
        raise error("the player can walk off the board here. Close the wall", gap)
    return cells


def _reached(squares: str, width: int, start: int, blocked: Collection[int]) -> str:
    marks = FloodFill(Grid(len(squares) // width, width, squares)).marks(start, blocked)
    return bytes(marks).translate(_TO_CELLS)[: len(squares)].decode()


def _distance(cell: int, other: int, width: int) -> int:
    return abs(cell // width - other // width) + abs(cell % width - other % width)


def _neighbours(cell: int, width: int, size: int) -> Iterator[int | None]:
    """The four squares beside ``cell``, with None for each that is off the grid."""
    yield cell - 1 if cell % width else None
    yield cell + 1 if (cell + 1) % width else None
    yield cell - width if cell >= width else None
    yield cell + width if cell + width < size else None
