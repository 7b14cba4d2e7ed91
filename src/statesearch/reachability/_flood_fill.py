"""Reachability as a search of its own."""

from __future__ import annotations

from collections.abc import Collection, Container, Iterator

import attrs

from statesearch._api import layers
from statesearch._core import Problem
from statesearch._grid import Grid
from statesearch.reachability._protocol import check_start


class FloodFill:
    """Finds each region with :func:`~statesearch.layers`, the library's breadth-first search.

    It needs no preparation, and each region costs time and memory in proportion to its size.

    >>> from statesearch import Grid
    >>> from statesearch.reachability import FloodFill
    >>> region = FloodFill(Grid.parse(".....")).region(0, blocked=[2])
    >>> [cell for cell in range(5) if cell in region]
    [0, 1]
    """

    def __init__(self, grid: Grid) -> None:
        self._grid = grid

    def _identity(self) -> object:
        """What it stands for, to a ``Disk``. Stored folders depend on this staying as it is."""
        return self._grid

    def region(self, start: int, blocked: Collection[int]) -> Container[int]:
        """The floor that a walk from ``start`` can reach; see :meth:`Reachability.region`."""
        check_start(self._grid, start)
        walk = _Walk(self._grid, start, frozenset(blocked))
        return frozenset(cell for layer in layers(walk, engine="python") for cell in layer)


@attrs.frozen
class _Walk(Problem[int, None]):
    grid: Grid
    start: int
    blocked: frozenset[int]

    def initial_state(self) -> int:
        return self.start

    def successors(self, state: int) -> Iterator[tuple[None, int]]:
        for cell in self.grid.neighbours(state):
            if cell not in self.blocked:
                yield None, cell

    def is_goal(self, state: int) -> bool:
        return False
