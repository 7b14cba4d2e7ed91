"""Reachability by flood fill, a cell at a time."""

from __future__ import annotations

import functools
from collections.abc import Collection, Container
from typing import Final

from statesearch._grid import Grid, floor_bytes
from statesearch.reachability._protocol import check_start

_REACHED, _CUT_OFF, _BLOCKED, _WALL = range(4)
_MARK_OF_FLOOR = bytes.maketrans(bytes([1, 0]), bytes([_CUT_OFF, _WALL]))


class FloodFill:
    """Finds each region with a breadth-first search over the cells.

    It needs no preparation, and each region costs time and memory in proportion to its size.

    >>> from statesearch import Grid
    >>> from statesearch.reachability import FloodFill
    >>> region = FloodFill(Grid.parse(".....")).region(0, blocked=[2])
    >>> [cell for cell in range(5) if cell in region]
    [0, 1]
    """

    REACHED: Final = _REACHED
    """The mark 0, for a cell of the region."""
    CUT_OFF: Final = _CUT_OFF
    """The mark 1, for free floor outside it."""
    BLOCKED: Final = _BLOCKED
    """The mark 2, for blocked floor."""
    WALL: Final = _WALL
    """The mark 3, for a wall."""

    def __init__(self, grid: Grid) -> None:
        self._grid = grid

    def _identity(self) -> object:
        """What it stands for, to a ``Disk``. Stored folders depend on this staying as it is."""
        return self._grid

    def region(self, start: int, blocked: Collection[int]) -> Container[int]:
        """The floor that a walk from ``start`` can reach; see :meth:`Reachability.region`."""
        check_start(self._grid, start)
        return frozenset(flood(self._grid, start, blocked))

    def marks(self, start: int, blocked: Collection[int]) -> list[int]:
        """The same region, as a new list with a mark for each cell of the grid.

        It costs time in proportion to the grid, but much less for each cell than :meth:`region`.
        A row of walls follows the last cell, so ``cell + width`` and ``cell - width`` are always
        indexes, and are walls past the edge.

        >>> from statesearch import Grid
        >>> from statesearch.reachability import FloodFill
        >>> FloodFill(Grid.parse("....#")).marks(0, blocked=[2])[:5]
        [0, 0, 2, 1, 3]
        """
        check_start(self._grid, start)
        marks, width, rows_may_wrap = list(self._unmarked), self._grid.width, self._rows_may_wrap
        for cell in blocked:
            if 0 <= cell < len(marks) and marks[cell] != _WALL:
                marks[cell] = _BLOCKED
        marks[start], queue = _REACHED, [start]
        for cell in queue:
            for beside in cell - width, cell + width, cell - 1, cell + 1:
                if marks[beside] == _CUT_OFF:
                    if rows_may_wrap and _wraps(cell, beside, width):
                        continue
                    marks[beside] = _REACHED
                    queue.append(beside)
        return marks

    @functools.cached_property
    def _unmarked(self) -> bytes:
        return floor_bytes(self._grid).translate(_MARK_OF_FLOOR) + bytes([_WALL]) * self._grid.width

    @functools.cached_property
    def _rows_may_wrap(self) -> bool:
        """Whether a step off the side of the grid could land on floor."""
        floor, width = floor_bytes(self._grid), self._grid.width
        return 1 in floor[::width] and 1 in floor[width - 1 :: width]


def _wraps(cell: int, beside: int, width: int) -> bool:
    return cell // width != beside // width and cell % width != beside % width


def flood(grid: Grid, start: int, blocked: Collection[int]) -> set[int]:
    """The cells that a walk from ``start`` can reach."""
    closed, reached, queue = set(blocked), {start}, [start]
    for cell in queue:
        for beside in grid.neighbours(cell):
            if beside not in reached and beside not in closed:
                reached.add(beside)
                queue.append(beside)
    return reached
