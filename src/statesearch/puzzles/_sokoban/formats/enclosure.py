"""The squares of a Sokoban level that are inside its walls.

A level is one string of XSB symbols, row after row, padded with floor to a rectangle.
"""

from __future__ import annotations

from collections.abc import Callable, Collection

from statesearch._core import ParseError
from statesearch._grid import NO_CELL, Grid, sides
from statesearch.reachability import FloodFill

_TO_CELLS = bytes(ord("." if mark == FloodFill.REACHED else "#") for mark in range(256))


def enclosed_squares(
    squares: str, width: int, player: int, error: Callable[[str, int], ParseError]
) -> str:
    """``.`` for each square that the player could reach if there were no boxes, else ``#``.

    Raises ``error(message, cell)`` if the player can walk off the board. One who starts in a
    doorway is inside.
    """
    cells = _reached(squares, width, player, ())
    if "." not in cells[:width] + cells[-width:] + cells[::width] + cells[width - 1 :: width]:
        return cells

    # The walls have gaps, which boxes on goals must fill. Floor before the first or after the last
    # thing in its row or column is outside, and so is wall.
    size, (row, column) = len(squares), divmod(player, width)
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
    floor = Grid(size // width, width, "." * size)
    gaps = [
        (abs(cell // width - row) + abs(cell % width - column), beside == NO_CELL, cell, beside)
        for cell in range(size)
        if cells[cell] == "." and squares[cell] != "*"
        for beside in sides(floor, cell)
        if beside == NO_CELL or beside in exits
    ]
    if len(gaps) == 1 and gaps[0][2] == player and _is_doorway(squares, floor, *gaps[0][2:]):
        return cells
    if gaps:
        *_, cell, beside = min(gaps)  # The nearest to the player.
        message = "the player can walk off the board here. Close the wall"
        raise error(message, exits.get(beside, cell))
    return cells


def _is_doorway(squares: str, floor: Grid, cell: int, beside: int) -> bool:
    """Whether ``cell`` has the last pair of walls on a straight way out past ``beside``."""

    def walls(around: int) -> list[bool]:
        return [side != NO_CELL and squares[side] == "#" for side in sides(floor, around)]

    way = sides(floor, cell).index(beside)
    while beside != NO_CELL and squares[beside] == " " and sum(walls(beside)) < 2:
        beside = sides(floor, beside)[way]
    return beside == NO_CELL and walls(cell) == [way > 1] * 2 + [way < 2] * 2


def _reached(squares: str, width: int, start: int, blocked: Collection[int]) -> str:
    marks = FloodFill(Grid(len(squares) // width, width, squares)).marks(start, blocked)
    return bytes(marks).translate(_TO_CELLS)[: len(squares)].decode()
