"""Reachability in constant time when one cell is blocked.

A depth-first search numbers the floor in the order it first visits each cell, so the cells of a
subtree have consecutive numbers. Blocking a cell severs the subtree of one of its children exactly
when nothing in that subtree lies beside a cell numbered before the blocked one. Whatever is not
severed stays in one piece. So two cells are connected if they lie in the same severed subtree, or
in none and under the same root, and a cell has at most four children to ask.
"""

from __future__ import annotations

from array import array
from collections.abc import Collection, Container
from typing import Any

import attrs

from statesearch._grid import NO_CELL, Grid, sides
from statesearch.reachability._flood_fill import flood
from statesearch.reachability._protocol import check_start


class CutVertices:
    """Works out beforehand which cells cut the floor in two, and into what.

    Making one takes time and memory linear in the grid, without recursion. After that, with at
    most one cell blocked, a region and each ``in`` test take constant time, and the compiled engine
    can run them. With more cells blocked, a region costs time in proportion to its size.

    >>> from statesearch import Grid
    >>> from statesearch.reachability import CutVertices
    >>> rooms = CutVertices(Grid.parse(["..#..", "....."]))
    >>> 4 in rooms.region(0, blocked=[1])
    True
    >>> 4 in rooms.region(0, blocked=[7])
    False
    """

    def __init__(self, grid: Grid) -> None:
        size = grid.height * grid.width
        self._grid = grid
        # The numbers that open and close each cell's subtree. They start at 1, so 0 is unvisited.
        self._first = array("i", [0]) * size
        self._last = array("i", [0]) * size
        self._root = array("i", [NO_CELL]) * size
        # The cell's parent, if blocking that severs the cell's subtree.
        self._severed_by = array("i", [NO_CELL]) * size
        self._severs = bytearray(size)
        self._number_cells()

    def _identity(self) -> object:
        """What it stands for, to a ``Disk``. Stored folders depend on this staying as it is."""
        return self._grid

    def region(self, start: int, blocked: Collection[int]) -> Container[int]:
        """The floor that a walk from ``start`` can reach; see :meth:`Reachability.region`."""
        check_start(self._grid, start)
        if len(blocked) > 1:
            return flood(self._grid, start, blocked)
        cut = NO_CELL
        for cell in blocked:
            if cell != start and self._grid.is_floor(cell):
                cut = cell
        return _Piece(self, cut, self._piece_of(start, cut))

    def _piece_of(self, cell: int, cut: int) -> int:
        """The top of the severed subtree, or else the root, that ``cell`` lies under.

        It is ``NO_CELL`` for the cut itself, for a wall and for the outside.
        """
        if cell == cut or not 0 <= cell < len(self._root):
            return NO_CELL
        if cut != NO_CELL and self._severs[cut]:
            for child in sides(self._grid, cut):
                if (
                    child != NO_CELL
                    and self._severed_by[child] == cut
                    and self._first[child] <= self._first[cell] <= self._last[child]
                ):
                    return child
        return self._root[cell]

    def _number_cells(self) -> None:
        grid, first = self._grid, self._first
        # The lowest number beside any cell of the subtree.
        low = array("i", [0]) * len(first)
        count = 0
        for root in range(len(first)):
            if first[root] or not grid.is_floor(root):
                continue
            count += 1
            first[root] = low[root] = count
            # The path holds bare cells and looks at their neighbours afresh on each return. On an
            # open board it grows to every cell, and an iterator for each would fill the memory.
            path = array("i", [root])
            while path:
                cell = path[-1]
                for beside in sides(grid, cell):
                    if beside == NO_CELL:
                        continue
                    if not first[beside]:
                        count += 1
                        first[beside] = low[beside] = count
                        path.append(beside)
                        break
                    if first[beside] < low[cell]:
                        low[cell] = first[beside]
                else:
                    path.pop()
                    self._last[cell] = count
                    self._root[cell] = root
                    if path:
                        parent = path[-1]
                        if low[cell] >= first[parent]:
                            self._severed_by[cell] = parent
                            self._severs[parent] = True
                        elif low[cell] < low[parent]:
                            low[parent] = low[cell]


@attrs.frozen
class _Piece:
    """One of the pieces that the floor falls into without the cell ``cut``."""

    tables: CutVertices
    cut: int
    top: int

    def __contains__(self, cell: Any) -> bool:
        return self.tables._piece_of(cell, self.cut) == self.top
