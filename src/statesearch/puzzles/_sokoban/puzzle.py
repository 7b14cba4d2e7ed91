"""Push every box onto a goal in the fewest pushes, or steps."""

from __future__ import annotations

import functools
from collections.abc import Callable, Container, Iterator
from typing import Any, Self, TypeVar

from statesearch._core import Problem, Solution, brief, counted
from statesearch._grid import Board, Grid
from statesearch.puzzles._answers import MovesError, check_solution
from statesearch.puzzles._fewest import PUSH_COSTS, Fewest, check_fewest, steps_to_push
from statesearch.puzzles._pictures import push_picture
from statesearch.puzzles._sokoban.formats import Layout, read_layout, read_moves
from statesearch.puzzles._sokoban.guide import make_guides
from statesearch.puzzles._sokoban.rules import LETTERS, PlugInRules, Push, StepRules, WalkingRules
from statesearch.puzzles._sokoban.tables import State, make_tables
from statesearch.puzzles._subclasses import Shown, construct, extensible, set_state
from statesearch.puzzles._walks import USUAL_WALKERS, make_walker, walk_to_push
from statesearch.reachability import BitFlood, FloodFill, Reachability

_Sokoban = TypeVar("_Sokoban", bound="Sokoban")

_RULES = frozenset({"successors", "is_goal", "step_cost"})
_FOR_WALKS = frozenset(
    {"state_key", "search_successors", "search_guide", "goal_states", "predecessors"}
)
"""The hooks that assume ordinary walking."""
_HOOKS = _FOR_WALKS | {"heuristic", "search_check_start"}
"""Those that assume the ordinary rules."""
_NOT_UNPICKLED = frozenset({"_level", "_cells", "_moves_early", "_unfit_hooks"})
"""The tables are made again when they are needed. The rest are in pickles from release 0.1.0."""


@extensible(Layout)
class Sokoban(Problem[tuple[int, tuple[int, ...]], tuple[int, str]]):
    """Push every box onto a goal in the fewest pushes.

    Walking is free, and boxes block it. A state is ``(player, boxes)``: a cell, and a sorted tuple
    of cells. An action is one push, as the box's cell and one of ``"UDLR"``, so a solution's
    ``depth`` counts pushes. Make one with :meth:`parse` or :meth:`Level.puzzle`.

    >>> from statesearch import solve
    >>> from statesearch.puzzles import Sokoban
    >>> puzzle = Sokoban.parse(["#######", "#.$@$ #", "#    .#", "#     #", "#######"])
    >>> bool(solve(puzzle))
    False
    >>> puzzle = Sokoban.parse(["########", "#.$@$ .#", "########"])
    >>> solution = solve(puzzle).unwrap()
    >>> solution.depth, puzzle.moves(solution)
    (3, 'LrRR')
    >>> puzzle.replay("rrlll")
    3
    """

    _rows: tuple[str, ...]
    _walker: Reachability | None
    _grid: Grid
    _start: State
    _goals: tuple[int, ...]
    _fewest: Fewest = "pushes"
    _push_cost = 1

    def __init__(self, layout: Layout, reachability: Callable[[Grid], Reachability] | None) -> None:
        walker: Reachability | None = None
        if reachability is not None and reachability not in USUAL_WALKERS:
            # Only a plug-in can take the player to floor that no walk leads to.
            self._lay_out(_with_all_floor(layout))
            walker = make_walker(reachability, self._grid)
        if walker is None or type(walker) in USUAL_WALKERS:
            walker = None
            self._lay_out(layout)
        vars(self).update(_rows=layout.rows, _walker=walker)  # A subclass may be frozen.

    def _lay_out(self, layout: Layout) -> None:
        cells, width = layout.cells, layout.width
        player, boxes, goals = layout.player, layout.boxes, layout.goals
        # A step off one side must meet a wall, and not the floor of the next row.
        if "." in cells[::width] or "." in cells[width - 1 :: width]:
            cells = "".join(f"{cells[at : at + width]}#" for at in range(0, len(cells), width))
            player += player // width
            boxes, goals = (tuple(at + at // width for at in each) for each in (boxes, goals))
            width += 1
        grid = Grid(layout.height, width, cells)
        vars(self).update(_grid=grid, _start=(player, boxes), _goals=goals)

    @classmethod
    def parse(
        cls,
        board: Board,
        reachability: Callable[[Grid], Reachability] | None = None,
        fewest: Fewest = "pushes",
        **fields: Any,
    ) -> Self:
        """Read one level, in any of the :doc:`forms for levels </levels>`.

        With no ``reachability``, or one of the shipped three, the player walks as usual. Any other
        is called once with the level's grid, and alone decides where the player may stand to push.
        The search then neither merges states nor prunes pushes, and is much slower.

        ``fewest`` is what a best solution has :ref:`the fewest of <fewest>`. ``fields`` are for the
        ``__init__`` of a :doc:`subclass </variants>`.

        :raises ParseError: naming the cause and, where there is one, the line and column.
        :raises ProblemError: if ``reachability`` does not make a reachability.
        :raises ValueError: if ``fewest`` is none of its three values.
        """
        return make_sokoban(cls, read_layout(board), reachability, fewest, fields)

    @Shown
    def grid(self) -> Grid:
        """The level's walls and floor, which numbers the cells. Floor out of reach is wall."""
        return self._grid

    @Shown
    def goals(self) -> tuple[int, ...]:
        """The cells of the goals, in order. Those under walled-in boxes are left out."""
        return self._goals

    @functools.cached_property
    def _level(self) -> WalkingRules | PlugInRules:
        return self._make_level(lambda size=0: None)

    def search_prepare(self, check: Callable[..., None]) -> None:
        """Work out the level's tables, unless that has been done."""
        if "_level" not in vars(self):
            vars(self)["_level"] = self._make_level(check)

    def _make_level(self, check: Callable[..., None]) -> WalkingRules | PlugInRules:
        grid, walker = self._grid, self._walker
        tables = make_tables(grid, self._start, self._goals, check, walks=walker is None)
        if walker is None:
            rules = WalkingRules if self._fewest == "pushes" else StepRules
            return rules(grid, tables, FloodFill(grid), BitFlood(grid))
        return PlugInRules(grid, tables, walker)

    def initial_state(self) -> tuple[int, tuple[int, ...]]:
        """The cells of the player and the boxes. Walled-in boxes on goals are left out."""
        return self._start

    def successors(self, state: State) -> Iterator[tuple[Push, State]]:
        """Every legal push. It leaves the player where the box was."""
        return self._level.successors(state)

    def search_successors(self, state: State) -> Iterator[tuple[Push, State]]:
        """The pushes that lose no box for good. If a corral must be opened, only those that do."""
        return self._level.search_successors(state)

    def is_goal(self, state: State) -> bool:
        """Whether every box is on a goal."""
        return self._level.is_goal(state)

    def state_key(self, state: State) -> State:
        """One key for all the cells that the player can walk to, and for mirror images."""
        return self._level.state_key(state)

    def heuristic(self, state: State) -> float:
        """The pushes needed if each box went to a goal of its own with no other box in the way."""
        # Walks cost at least 0, so a bound on the pushes, at their own cost, bounds the whole.
        return self._push_cost * self._level.heuristic(state)

    def step_cost(self, state: State, action: Push, next_state: State) -> float:
        """What a push and the walk to it add to the ``cost``, by :ref:`fewest <fewest>`."""
        if self._fewest == "pushes":
            return 1
        box, letter = action
        walk = steps_to_push(self._grid, state[0], box, letter, next_state[0], state[1])
        return self._push_cost + walk

    def goal_states(self) -> Iterator[State]:
        """The solved position, with the player in each region of it."""
        return self._level.goal_states()

    def predecessors(self, state: State) -> Iterator[tuple[Push, State]]:
        """Every pull, as the push that undoes it."""
        return self._level.predecessors(state)

    def search_guide(self, start: State, check: Callable[..., None]) -> Any:
        """Two guides. At least one moves a box many cells at once, and fills the goals in order."""
        return make_guides(self._grid, self._level.tables, start, check)

    def search_ignored_hooks(self) -> Container[str]:
        """The inherited hooks that do not hold for a subclass's rules, or with a plug-in.

        A subclass has other rules if it overrides ``successors``, ``is_goal`` or ``step_cost``.
        Where only pushes count, the inherited ``step_cost`` is named too.
        """
        cls = type(self)
        own = {name for name in _RULES | _HOOKS if getattr(cls, name) is not getattr(Sokoban, name)}
        ignored = {"step_cost" if self._fewest == "pushes" else "state_key"}
        if own & _RULES:
            ignored |= _HOOKS
        elif self._walker is not None:
            ignored |= _FOR_WALKS
        return ignored - own

    def search_check_start(self, state: object) -> None:
        """Raise ``ValueError`` unless ``state`` is a position of this level."""
        match state:
            case (int(player), tuple(boxes)) if len(boxes) == len(self._goals):
                cells, is_floor = (player, *boxes), self._grid.is_floor
                own = self._start[1]  # Such a box may be walled in, where the grid has no floor.
                fits = all(isinstance(c, int) and (is_floor(c) or c in own) for c in boxes)
                is_apart = fits and is_floor(player) and len(set(cells)) == len(cells)
                if is_apart and list(boxes) == sorted(boxes):
                    return
        raise ValueError(
            f"The start {brief(state)} is not a position of this level. Give (player, boxes): "
            "different floor cells, with as many boxes as there are goals, in a sorted tuple."
        )

    def _identity(self) -> object:
        """What it stands for, to a ``Disk``. Stored folders depend on this staying as it is."""
        level = tuple(self._rows), self._walker
        return level if self._fewest == "pushes" else (*level, self._fewest)

    def __setstate__(self, state: Any) -> None:
        set_state(self, state, but=_NOT_UNPICKLED)

    def moves(self, solution: Solution[State, Push]) -> str:
        """Every step of ``solution`` in LURD notation: lower case walks and upper case pushes.

        Each walk is a shortest ordinary one, whatever the reachability.

        :raises ValueError: if ``solution`` does not solve this puzzle, or if a reachability of your
            own put the player where no ordinary walk leads. It is a ``SearchError`` too.
        :raises TypeError: if it is not a ``Solution``.
        """
        check_solution(self, self._grid, solution)
        steps = zip(solution.actions, solution.states[:-1], strict=True)
        return "".join(
            walk_to_push(self._grid, player, box - self._step(letter), boxes, number) + letter
            for number, ((box, letter), (player, boxes, *_)) in enumerate(steps, 1)
        )

    def _step(self, letter: str) -> int:
        width = self._grid.width
        return (-width, width, -1, 1)[LETTERS.index(letter.upper())]

    def replay(self, lurd: str) -> int:
        """Play steps from the start, by the ordinary rules, and return how many of them push.

        Case does not matter, and run lengths and line breaks are allowed.

        :raises ValueError: naming the first illegal step, counted from 1, or saying that the level
            is left unsolved. It is a ``SearchError`` too.
        """
        (player, start), pushes = self._start, 0
        boxes, is_floor = set(start), self._grid.is_floor
        for number, letter in enumerate(read_moves(lurd), 1):
            player += (step := self._step(letter))
            fault = "" if is_floor(player) else "walks into a wall"
            if not fault and player in boxes:
                fault = "" if is_floor(player + step) else "pushes a box into a wall"
                fault = "pushes a box into another" if player + step in boxes else fault
                boxes ^= {player, player + step}
                pushes += 1
            if fault:
                raise MovesError(f"step {number}, {letter!r}, is illegal: it {fault}")
        if astray := len(boxes.difference(self._goals)):
            total = counted(len(boxes), "box", "boxes")
            raise MovesError(
                f"the level is left unsolved: {astray} of its {total} "
                f"{'is' if astray == 1 else 'are'} not on a goal"
            )
        return pushes

    def render(self, state: State) -> str:
        """The position in XSB symbols."""
        width, goals, rows = self._grid.width, self._goals, [list(row) for row in self._rows]
        (first, start), (player, boxes) = self._start, state
        for cells, symbols in ((first, *start), " ."), (boxes, "$*"), ((player,), "@+"):
            for cell in cells:
                rows[cell // width][cell % width] = symbols[cell in goals]
        return "\n".join("".join(row) for row in rows)

    def svg(self, solution: Solution[State, Push], title: str | None = None) -> str:
        """An animated picture of ``solution``, as SVG text that a notebook shows.

        It raises what :meth:`moves` does.
        """
        lurd = self.moves(solution)
        return push_picture(self.render(solution.states[0]).split("\n"), lurd, title)

    def __repr__(self) -> str:
        fewest = "" if self._fewest == "pushes" else f", fewest={self._fewest!r}"
        return f"{type(self).__name__}.parse({brief('|'.join(self._rows))}{fewest})"


def make_sokoban(
    cls: type[_Sokoban],
    layout: Layout,
    reachability: Callable[[Grid], Reachability] | None,
    fewest: Fewest,
    fields: dict[str, Any],
) -> _Sokoban:
    """What :meth:`Sokoban.parse` gives, for a level that has been read."""
    check_fewest(fewest)
    preset = {} if fewest == "pushes" else {"_fewest": fewest, "_push_cost": PUSH_COSTS[fewest]}
    return construct(cls, Sokoban, (layout, reachability), fields, preset)


def _with_all_floor(layout: Layout) -> Layout:
    """The layout with its walled-in rooms, and the boxes and goals in them."""
    height, width = layout.height, layout.width
    symbols = "".join(row.ljust(width) for row in layout.rows)
    # Blanks that a walk from beyond the edge can reach are padding, and not rooms.
    blanks = "".join(
        "#" if symbol in "#*" or cell == "." else "."
        for symbol, cell in zip(symbols, layout.cells, strict=True)
    )
    rows = [f".{blanks[at : at + width]}." for at in range(0, len(blanks), width)]
    rim = "." * (width + 2)
    outside = FloodFill(Grid(height + 2, width + 2, "".join([rim, *rows, rim]))).region(0, ())
    cells = [
        "#" if symbol == "#" or cell + 2 * (cell // width) + width + 3 in outside else "."
        for cell, symbol in enumerate(symbols)
    ]
    boxes, goals = (
        tuple(cell for cell, symbol in enumerate(symbols) if symbol in each)
        for each in ("$*", ".*+")
    )
    return Layout(layout.rows, height, width, "".join(cells), layout.player, boxes, goals)
