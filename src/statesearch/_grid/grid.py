"""A rectangle of walls and floor."""

from __future__ import annotations

from typing import Self

import attrs

from statesearch._core import brief
from statesearch._grid.plain import read_plain
from statesearch._grid.source import Board

NO_CELL = -1

_IS_FLOOR = bytes(code != ord("#") for code in range(256))


@attrs.frozen
class Grid:
    """A rectangle of characters in which ``#`` is wall and everything else is floor.

    A cell is the int ``row * width + column``, counted from 0 at the top left. Outside the grid is
    wall, so a board needs no border. Make one with :meth:`parse`. Grids are immutable, and equal
    when their characters are.

    >>> from statesearch import Grid
    >>> grid = Grid.parse(["@.#", ".k."])
    >>> grid.height, grid.width
    (2, 3)
    >>> grid.find("k")
    (4,)
    >>> divmod(4, grid.width)
    (1, 1)
    """

    height: int
    """The number of rows."""
    width: int
    """The number of columns."""
    _characters: str = attrs.field(repr=False)
    _floor: bytes = attrs.field(init=False, repr=False, eq=False)

    @_floor.default
    def _find_floor(self) -> bytes:
        return self._characters.encode("ascii", errors="replace").translate(_IS_FLOOR)

    def _identity(self) -> object:
        """What it stands for, to a ``Disk``. Stored folders depend on this staying as it is."""
        return self.width, self._characters

    @classmethod
    def parse(cls, board: Board) -> Self:
        """Read a grid of any characters, one to a cell. Case is kept and a space is floor.

        ``board`` may be text, a list of row strings, a list of lists of characters, a NumPy array,
        the text of a JSON or Python list, or a file given as bytes, as a :class:`~pathlib.Path` or
        already open. A ``str`` is always the board itself, never a file's name.

        Blank lines around the grid are dropped, and so is the indentation of a triple-quoted
        string or of a text with a wall all round it. Any character may be a cell, so titles, size
        lines and separators between cells are not recognised.

        :raises ParseError: if there are no rows, their lengths differ, a cell is a control
            character, or there are more than 16 million cells. Also if a text file's first row,
            last row or last column is all spaces, which may or may not be meant as floor.

        >>> from statesearch import Grid
        >>> grid = Grid.parse('''
        ...     #####
        ...     #a A#
        ...     #####
        ... ''')
        >>> grid.width, grid.find("a"), grid.find(" ")
        (5, (6,), (7,))
        """
        rows = read_plain(board)
        return cls(len(rows), len(rows[0]), "".join(rows))

    def is_floor(self, cell: int) -> bool:
        """Whether ``cell`` is on the grid and not a wall.

        >>> from statesearch import Grid
        >>> grid = Grid.parse(".#")
        >>> [grid.is_floor(cell) for cell in (-1, 0, 1, 2)]
        [False, True, False, False]
        """
        return 0 <= cell < len(self._floor) and self._floor[cell] == 1

    def neighbours(self, cell: int) -> tuple[int, ...]:
        """The floor cells above, below, left and right of ``cell``, in that order.

        Rows do not wrap around, and a cell that is off the grid has no neighbours.

        >>> from statesearch import Grid
        >>> Grid.parse(["..#", "..."]).neighbours(1)
        (4, 0)
        """
        if not 0 <= cell < len(self._floor):
            return ()
        return tuple([side for side in sides(self, cell) if side != NO_CELL])

    def find(self, char: str) -> tuple[int, ...]:
        """Every cell that holds ``char``, in increasing order.

        :raises ValueError: if ``char`` is not one character.

        >>> from statesearch import Grid
        >>> Grid.parse(["x.#", ".x."]).find("x")
        (0, 4)
        """
        if not isinstance(char, str) or len(char) != 1:
            raise ValueError(f"find() takes one character, not {brief(char)}")
        cells = []
        cell = -1
        while (cell := self._characters.find(char, cell + 1)) >= 0:
            cells.append(cell)
        return tuple(cells)


def floor_bytes(grid: Grid) -> bytes:
    """A byte for each cell: 1 for floor, and 0 for a wall."""
    return grid._floor


def sides(grid: Grid, cell: int) -> tuple[int, int, int, int]:
    """The cells above, below, left and right of a cell of the grid, with ``NO_CELL`` for a wall."""
    floor, width = grid._floor, grid.width
    column = cell % width
    return (
        cell - width if cell >= width and floor[cell - width] else NO_CELL,
        cell + width if cell + width < len(floor) and floor[cell + width] else NO_CELL,
        cell - 1 if column > 0 and floor[cell - 1] else NO_CELL,
        cell + 1 if column + 1 < width and floor[cell + 1] else NO_CELL,
    )
