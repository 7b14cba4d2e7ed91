"""Push one box to its target in the fewest pushes, or steps."""

from __future__ import annotations

from collections.abc import Callable, Collection, Container, Iterator
from typing import Any, Self

import attrs

from statesearch._api import solve
from statesearch._core import Problem, Solution, depth_or_minus_one
from statesearch._grid import NO_CELL, Board, Grid, read_pasted, sides
from statesearch.puzzles._answers import check_solution
from statesearch.puzzles._fewest import PUSH_COSTS, Fewest, check_fewest, steps_to_push
from statesearch.puzzles._pictures import draw_rows, push_picture, walled
from statesearch.puzzles._subclasses import Shown, construct, extensible
from statesearch.puzzles._walks import USUAL_WALKERS, behind, make_walker, walk_to_push
from statesearch.reachability import CutVertices, Reachability

_PIECES = {"S": "player", "B": "box", "T": "target"}


@attrs.frozen
class _CountedWalks:
    """The reachability of a puzzle whose steps count."""

    walker: Reachability
    push_cost: int

    def region(self, start: int, blocked: Collection[int]) -> Container[int]:
        return self.walker.region(start, blocked)

    def _identity(self) -> object:
        """What it stands for, to a ``Disk``. Stored folders depend on this staying as it is."""
        return self.push_cost, _walking_rules(self.walker) and self.walker


def _walking_rules(reachability: Reachability) -> object:
    """What decides whether two puzzles are equal: the shipped three all walk alike."""
    if isinstance(reachability, _CountedWalks):
        return reachability.push_cost, _walking_rules(reachability.walker)
    return None if type(reachability) in USUAL_WALKERS else id(reachability)


@extensible(Grid)
@attrs.frozen
class PushBox(Problem[tuple[int, int], str]):
    """Push a box to its target in the fewest pushes (LeetCode 1263).

    Walking is free, and the box blocks it. A push moves the box one cell away from the player,
    onto floor. A state is ``(box, player)``, two :class:`~statesearch.Grid` cells. An action is one
    push, ``"U"``, ``"D"``, ``"L"`` or ``"R"``, so a solution's ``depth`` counts pushes. Make one
    with :meth:`parse`.

    >>> from statesearch import solve
    >>> from statesearch.puzzles import PushBox
    >>> puzzle = PushBox.parse(["....", "S.B.", "#..T"])
    >>> solution = solve(puzzle).unwrap()
    >>> solution.actions
    ('D', 'R')
    >>> puzzle.moves(solution)
    'rurDldR'
    """

    _grid: Grid
    _box: int
    _player: int
    _target: int
    _reachability: Reachability = attrs.field(eq=_walking_rules, repr=False)

    @classmethod
    def parse(
        cls,
        board: Board,
        reachability: Callable[[Grid], Reachability] = CutVertices,
        fewest: Fewest = "pushes",
        **fields: Any,
    ) -> Self:
        """Read a board: ``#`` wall, ``.`` floor, one each of ``S`` player, ``B`` box, ``T`` target.

        ``board`` may be in any form that :meth:`Grid.parse <statesearch.Grid.parse>` takes. It may
        also have a title and a line with its height and width above it, spaces, tabs or commas
        between its cells, and lower-case letters. Border walls are optional.

        ``reachability`` is called once, with the board's grid. What it returns decides which floor
        cells the player can get to between pushes. With the defaults, time and memory for the whole
        search are linear in the size of the board.

        ``fewest`` is what a best solution has :ref:`the fewest of <fewest>`. ``fields`` are for the
        ``__init__`` of a :doc:`subclass </variants>`.

        :raises ParseError: naming the cause and, where there is one, the line and column.
        :raises ProblemError: if ``reachability`` does not make a reachability.
        :raises ValueError: if ``fewest`` is none of its three values.

        >>> from statesearch.puzzles import PushBox
        >>> PushBox.parse('Input: grid = [["S","B","."], [".",".","T"]]').initial_state()
        (1, 0)
        """
        check_fewest(fewest)
        rows = read_pasted(board, _PIECES, aliases={})
        grid = Grid(len(rows), len(rows[0]), "".join(rows))
        walker = make_walker(reachability, grid)
        if fewest != "pushes":
            walker = _CountedWalks(walker, PUSH_COSTS[fewest])
        arguments = grid, grid.find("B")[0], grid.find("S")[0], grid.find("T")[0], walker
        return construct(cls, PushBox, arguments, fields)

    @Shown
    def grid(self) -> Grid:
        """The board as it was read, which numbers the cells."""
        return self._grid

    @Shown
    def target(self) -> int:
        """The cell that the box must reach."""
        return self._target

    def initial_state(self) -> tuple[int, int]:
        """The cells of the box and the player."""
        return self._box, self._player

    def successors(self, state: tuple[int, int]) -> Iterator[tuple[str, tuple[int, int]]]:
        """Each push from a side that the player can get to. It leaves them where the box was."""
        box, player = state
        region = self._reachability.region(player, (box,))
        up, down, left, right = sides(self._grid, box)
        pushes = ("U", up, down), ("D", down, up), ("L", left, right), ("R", right, left)
        for action, ahead, side in pushes:
            if ahead != NO_CELL and side != NO_CELL and side in region:
                yield action, (ahead, box)

    def is_goal(self, state: tuple[int, int]) -> bool:
        """Whether the box is on the target."""
        return state[0] == self._target

    def step_cost(self, state: tuple[int, int], action: str, next_state: tuple[int, int]) -> float:
        """What a push and the walk to it add to the ``cost``, by :ref:`fewest <fewest>`."""
        walks = self._reachability
        if not isinstance(walks, _CountedWalks):
            return 1
        box, player = state[0], state[1]
        return walks.push_cost + steps_to_push(
            self._grid, player, box, action, next_state[1], (box,)
        )

    def search_ignored_hooks(self) -> Container[str]:
        """``step_cost``, if it is inherited and only pushes count."""
        is_inherited = type(self).step_cost is PushBox.step_cost
        counts_steps = isinstance(getattr(self, "_reachability", None), _CountedWalks)
        return ("step_cost",) if is_inherited and not counts_steps else ()

    def moves(self, solution: Solution[tuple[int, int], str]) -> str:
        """Every step of ``solution`` in LURD notation: lower case walks and upper case pushes.

        Each walk is a shortest ordinary one, whatever the reachability.

        :raises ValueError: if ``solution`` does not solve this puzzle, or if a reachability of your
            own put the player where no ordinary walk leads. It is a ``SearchError`` too.
        :raises TypeError: if it is not a ``Solution``.

        >>> from statesearch import solve
        >>> from statesearch.puzzles import PushBox
        >>> puzzle = PushBox.parse("S.B.T")
        >>> puzzle.moves(solve(puzzle).unwrap())
        'rRR'
        """
        check_solution(self, self._grid, solution)
        steps = zip(solution.actions, solution.states[:-1], strict=True)
        return "".join(
            walk_to_push(self._grid, player, behind(self._grid, box, push), (box,), number) + push
            for number, (push, (box, player, *_)) in enumerate(steps, 1)
        )

    def render(self, state: tuple[int, int]) -> str:
        """The board in ``state``, in the symbols of :meth:`parse`. A piece hides the target.

        >>> from statesearch.puzzles import PushBox
        >>> PushBox.parse("S.B.T").render((3, 2))
        '..SBT'
        """
        box, player = state
        return "\n".join(draw_rows(self._grid, {self._target: "T", box: "B", player: "S"}))

    def svg(self, solution: Solution[tuple[int, int], str], title: str | None = None) -> str:
        """An animation of ``solution``, as the text of an SVG file. A notebook shows the picture.

        It raises what :meth:`moves` raises.

        >>> from statesearch import solve
        >>> from statesearch.puzzles import PushBox
        >>> puzzle = PushBox.parse("S.B.T")
        >>> puzzle.svg(solve(puzzle).unwrap(), title="A corridor")
        '<svg ...A corridor...'
        """
        moves = self.moves(solution)
        box, player = solution.states[0]
        pieces = {
            self._target: ".",
            box: "*" if box == self._target else "$",
            player: "+" if player == self._target else "@",
        }
        return push_picture(walled(draw_rows(self._grid, pieces, floor=" ")), moves, title)

    def _identity(self) -> object:
        """What it stands for, to a ``Disk``. Stored folders depend on this staying as it is."""
        return self._grid, _walking_rules(self._reachability) and self._reachability


def min_pushes(board: Board) -> int:
    """The fewest pushes that bring the box to the target, or -1 if there is no way.

    ``board`` is anything that :meth:`PushBox.parse` reads.

    :raises ParseError: if the board cannot be read.
    :raises MemoryError: if memory ends the search, so -1 is always a fact about the board.

    >>> from statesearch.puzzles import min_pushes
    >>> min_pushes("S.B.T")
    2
    >>> min_pushes("B.S.T")
    -1
    """
    return depth_or_minus_one(solve(PushBox.parse(board)))
