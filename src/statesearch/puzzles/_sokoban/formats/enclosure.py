"""The squares of a Sokoban level that are inside its walls.

A level is one string of XSB symbols, row after row, padded with floor to a rectangle.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from statesearch._core import ParseError

_TO_BITS = str.maketrans("# .$*@+", "0111111")
_TO_CELLS = str.maketrans("01", "#.")


def enclosed_squares(
    squares: str, width: int, player: int, error: Callable[[str, int], ParseError]
) -> str:
    """``.`` for each square that the player could reach if there were no boxes, else ``#``.

    Raises ``error(message, cell)`` if the player can walk off the board.
    """
    # The first square is the highest bit. A step may wrap round to another row, but only from the
    # rim, and then this result is not used.
    floor = int(squares.translate(_TO_BITS), 2)
    region, grown = 0, 1 << (len(squares) - 1 - player)
    while grown != region:
        region = grown
        grown |= (region << 1 | region >> 1 | region << width | region >> width) & floor
    cells = f"{region:0{len(squares)}b}".translate(_TO_CELLS)
    if "." in cells[:width] + cells[-width:] + cells[::width] + cells[width - 1 :: width]:
        return _enclosed_by_boxes(squares, width, player, error)
    return cells


def _enclosed_by_boxes(
    squares: str, width: int, player: int, error: Callable[[str, int], ParseError]
) -> str:
    """The same for a level whose walls have gaps, which boxes on goals must fill.

    Floor before the first or after the last thing in its row or column is outside, and so is wall.
    """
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

    cells = ["#"] * size
    cells[player] = "."
    queue = [player]
    for cell in queue:
        for neighbour in _neighbours(cell, width, size):
            if neighbour is None or neighbour in exits:
                if squares[cell] != "*":
                    gap = cell if neighbour is None else exits[neighbour]
                    raise error("the player can walk off the board here. Close the wall", gap)
            elif squares[neighbour] != "#" and cells[neighbour] == "#":
                cells[neighbour] = "."
                queue.append(neighbour)
    return "".join(cells)


def _neighbours(cell: int, width: int, size: int) -> Iterator[int | None]:
    """The four squares beside ``cell``, with None for each that is off the grid."""
    yield cell - 1 if cell % width else None
    yield cell + 1 if (cell + 1) % width else None
    yield cell - width if cell >= width else None
    yield cell + width if cell + width < size else None
