"""Tilt a board until the red marble falls through the hole and the blue one does not."""

from __future__ import annotations

import operator
from array import array
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, Self, SupportsIndex

import attrs

from statesearch._api import solve
from statesearch._core import Problem, Solution, brief, depth_or_minus_one
from statesearch._grid import NO_CELL, Board, Grid, read_pasted, sides
from statesearch.puzzles._answers import check_solution
from statesearch.puzzles._pictures import draw_rows, tilt_picture, walled
from statesearch.puzzles._subclasses import Shown, construct, extensible

_PIECES = {"R": "red marble", "B": "blue marble", "O": "hole"}
_FALLEN = -1


@extensible(Grid)
@attrs.frozen
class MarbleTilt(Problem[tuple[int, int], str]):
    """Drop the red marble, and not the blue one, in the fewest tilts (Baekjoon 13460).

    A tilt rolls both marbles until they stop. They never share a cell, and one that reaches the
    hole falls. A tilt that drops blue is no move, even if red falls first. A state is
    ``(red, blue)``, two :class:`~statesearch.Grid` cells, with red at -1 once it has fallen. An
    action is ``"U"``, ``"D"``, ``"L"`` or ``"R"``. Make one with :meth:`parse`.

    >>> from statesearch import solve
    >>> from statesearch.puzzles import MarbleTilt
    >>> puzzle = MarbleTilt.parse(["R..", "B#O"])
    >>> solve(puzzle).unwrap().states
    ((0, 3), (2, 3), (-1, 3))
    """

    _grid: Grid
    _red: int
    _blue: int
    _hole: int
    _stops: Sequence[int] = attrs.field(init=False, repr=False, eq=False)

    @_stops.default
    def _find_stops(self) -> Sequence[int]:
        """Where a marble on its own ends up, at ``4 * cell + direction`` in the order UDLR."""
        size = self._grid.height * self._grid.width
        stops = array("i", [_FALLEN]) * (4 * size)
        # Sweep against each tilt, so that the cell ahead has its answer already.
        forward, backward = range(size), range(size - 1, -1, -1)
        for direction, sweep in enumerate((forward, backward, forward, backward)):
            for cell in sweep:
                if cell != self._hole:
                    ahead = sides(self._grid, cell)[direction]
                    stop = cell if ahead == NO_CELL else stops[4 * ahead + direction]
                    stops[4 * cell + direction] = stop
        return stops

    @classmethod
    def parse(cls, board: Board, **fields: Any) -> Self:
        """Read a board: ``#`` wall, ``.`` floor, one each of ``R`` red, ``B`` blue, ``O`` hole.

        ``board`` may be in any form that :meth:`PushBox.parse` takes, with ``0`` for the hole if
        you like. Reading is linear in the size of the board, and every tilt then takes constant
        time. ``fields`` are for the ``__init__`` of a :doc:`subclass </variants>`.

        :raises ParseError: naming the cause and, where there is one, the line and column.

        >>> from statesearch.puzzles import MarbleTilt
        >>> MarbleTilt.parse('''
        ...     2 3
        ...     r . .
        ...     b # 0
        ... ''').initial_state()
        (0, 3)
        """
        rows = read_pasted(board, _PIECES, aliases={"0": "O"})
        grid = Grid(len(rows), len(rows[0]), "".join(rows))
        arguments = grid, grid.find("R")[0], grid.find("B")[0], grid.find("O")[0]
        return construct(cls, MarbleTilt, arguments, fields)

    @Shown
    def grid(self) -> Grid:
        """The board as it was read, which numbers the cells."""
        return self._grid

    @Shown
    def hole(self) -> int:
        """The cell of the hole."""
        return self._hole

    def initial_state(self) -> tuple[int, int]:
        """The cells of the red and the blue marble."""
        return self._red, self._blue

    def successors(self, state: tuple[int, int]) -> Iterator[tuple[str, tuple[int, int]]]:
        """Each tilt that moves a marble and keeps blue on the board; none once red has fallen."""
        red, blue = state
        if red == _FALLEN:
            return
        width = self._grid.width
        tilts = ("U", -width), ("D", width), ("L", -1), ("R", 1)
        for direction, (action, forward) in enumerate(tilts):
            new_red = self._stops[4 * red + direction]
            new_blue = self._stops[4 * blue + direction]
            if new_blue == _FALLEN:
                continue
            if new_red == new_blue:
                # The marble that started behind the other stops one cell short.
                if (red - blue) * forward > 0:
                    new_blue -= forward
                else:
                    new_red -= forward
            if new_red != red or new_blue != blue:
                yield action, (new_red, new_blue)

    def is_goal(self, state: tuple[int, int]) -> bool:
        """Whether the red marble has fallen."""
        return state[0] == _FALLEN

    def _identity(self) -> object:
        """What it stands for, to a ``Disk``. Stored folders depend on this staying as it is."""
        return self._grid

    def moves(self, solution: Solution[tuple[int, int], str]) -> str:
        """The tilts of ``solution``, one of the letters ``UDLR`` for each.

        :raises ValueError: if ``solution`` does not solve this puzzle. It is a ``SearchError`` too.
        :raises TypeError: if it is not a ``Solution``.

        >>> from statesearch import solve
        >>> from statesearch.puzzles import MarbleTilt
        >>> puzzle = MarbleTilt.parse(["R..", "B#O"])
        >>> puzzle.moves(solve(puzzle).unwrap())
        'RD'
        """
        check_solution(self, self._grid, solution)
        return "".join(solution.actions)

    def render(self, state: tuple[int, int]) -> str:
        """The board in ``state``, in the symbols of :meth:`parse`, without red once it has fallen.

        >>> from statesearch.puzzles import MarbleTilt
        >>> print(MarbleTilt.parse(["R..", "B#O"]).render((2, 3)))
        ..R
        B#O
        """
        red, blue = state
        return "\n".join(draw_rows(self._grid, {self._hole: "O", red: "R", blue: "B"}))

    def svg(self, solution: Solution[tuple[int, int], str], title: str | None = None) -> str:
        """An animation of ``solution``, as the text of an SVG file. A notebook shows the picture.

        It raises what :meth:`moves` raises.

        >>> from statesearch import solve
        >>> from statesearch.puzzles import MarbleTilt
        >>> puzzle = MarbleTilt.parse(["R..", "B#O"])
        >>> puzzle.svg(solve(puzzle).unwrap())
        '<svg ...2 tilts: R D...'
        """
        tilts = []
        for letter, (before, after) in zip(
            self.moves(solution), pairwise(solution.states), strict=True
        ):
            stride = self._grid.width if letter in "UD" else 1
            red = self._hole if after[0] == _FALLEN else after[0]
            tilts.append(
                (letter, abs(red - before[0]) // stride, abs(after[1] - before[1]) // stride)
            )
        return tilt_picture(walled(self.render(solution.states[0]).split("\n")), tilts, title)


def min_tilts(board: Board, limit: int | None = 10) -> int:
    """The fewest tilts that drop red and not blue, or -1 if there is no way within ``limit``.

    ``board`` is anything that :meth:`MarbleTilt.parse` reads. A solution of exactly ``limit``
    tilts counts, and ``None`` lifts the limit.

    :raises ParseError: if the board cannot be read.
    :raises ValueError: if ``limit`` is neither ``None`` nor a whole number, at least 0.
    :raises MemoryError: if memory ends the search, so -1 is always a fact about the board.

    >>> from statesearch.puzzles import min_tilts
    >>> min_tilts(["R..", "B#O"])
    2
    >>> min_tilts(["R..", "B#O"], limit=1)
    -1
    """
    if limit is not None:
        if isinstance(limit, bool) or not isinstance(limit, SupportsIndex) or limit < 0:
            raise ValueError(f"limit must be an int, at least 0, or None, not {brief(limit)}")
        limit = operator.index(limit)
    return depth_or_minus_one(solve(MarbleTilt.parse(board), max_depth=limit))
