"""Feature space search (FESS, by Shoham and Schaeffer) of a guide, up to its first solution.

It goes two *ways*: forward from the starts, and backward from the ends. The way that has done less
work goes next. Its states with the same features share a *cell*, which holds the moves from them
that are yet to be tried. The cell that has had the fewest turns has the next. It tries its moves,
by least weight and then in the order found, until one leads to a new state. Weights add up along a
path for as long as it stays in one cell. It ends at a goal, or where the two ways meet on a key.

Trying a move is one unit of work, and so is queueing one.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from heapq import heappop, heappush
from itertools import count
from typing import Any

from statesearch._core import NO_WEIGHT, Guide, Watch
from statesearch._engines.anytime import Improvement, unfolded
from statesearch._engines.python.base import PythonBase

_Move = tuple[float, int, Any, Any, int]
"""Its whole weight, a serial number, the state, the move before, and its way: 1 for backward."""


def _states_before(move: _Move | None) -> Iterator[Any]:
    while move:
        yield move[2]
        move = move[3]


class PythonFeatureSearch(PythonBase):
    """A ``PrimalSearch``. Only the states that it expands are counted."""

    def __init__(self, guide: Guide, watch: Watch) -> None:
        super().__init__(watch)
        self.improvements: list[Improvement] = []
        self._guide, self._rules, self._serials = guide, guide.rules, count()
        self._works = [0, 0]
        self._seen: dict[Hashable, _Move] = {}
        self._cells: dict[Hashable, list[_Move]] = {
            way: [(0, next(self._serials), start, None, way) for start in starts]
            for way, starts in enumerate(guide.ways)
        }
        """By twice the number of their features, plus their way."""
        self._turns: list[list[tuple[int, float]]] = [
            [(0, way)] if starts else [] for way, starts in enumerate(guide.ways)
        ]
        """For each way, a heap of the cells that have moves, each after its turns so far."""
        self._resting: dict[float, int] = {}
        """The turns of those that have run out of moves."""
        self._tables += self._seen, self._cells

    @property
    def states(self) -> int:
        return self._forgotten or len(self._seen)

    @property
    def expanded(self) -> int:
        return self.states

    @property
    def depth(self) -> int:
        return 0

    @property
    def work(self) -> int:
        return sum(self._works)

    @property
    def is_over(self) -> bool:
        return not any(self._turns)

    def advance(self, pause: int) -> None:
        """Go on until the work reaches ``pause``."""
        (forward, backward), works = self._turns, self._works
        while (forward or backward) and works[0] + works[1] < pause:
            self._check_when_due()
            self._try_next(int(not forward or (bool(backward) and works[1] < works[0])))

    def _try_next(self, way: int) -> None:
        rules, (turns, number) = self._rules, heappop(self._turns[way])
        move = heappop(cell := self._cells[number])
        known = self._seen.get(key := rules.checked_key(move[2]))
        if cell:
            heappush(self._turns[way], (turns + (known is None), number))
        else:
            self._resting[number] = turns + 1
        if known is None:
            self._make_room(self._seen)
            self._seen[key] = move
            assert rules.is_goal is not None
            with rules.explaining(move[2]):
                is_goal = not way and bool(rules.is_goal(move[2]))
                if not is_goal:
                    self._expand(move, number)
            if is_goal:
                return self._finish(move, None)
        elif known[4] != way:
            return self._finish(*((known, move) if way else (move, known)))
        self._works[way] += 1

    def _expand(self, move: _Move, last_cell: float) -> None:
        rules, (weight, _, state, _, way) = self._rules, move
        cell = self._cells.setdefault(number := 2 * rules.estimate(state) + way, [])
        before, weight = len(cell), weight if number == last_cell else 0
        for _, child, cost in rules.open_moves(state):
            self._check_when_due()
            heappush(cell, (weight + cost - NO_WEIGHT, next(self._serials), child, move, way))
        if cell and not before:
            heappush(self._turns[way], (self._resting.pop(number, 0), number))
        self._works[way] += len(cell) - before

    def _finish(self, forward: _Move, backward: _Move | None) -> None:
        path = [*reversed(list(_states_before(forward))), *_states_before(backward)]
        guide, check = self._guide, self._check_when_due
        self.improvements = unfolded(guide, path, self.work, self._watch, check)
        for cells in self._turns:
            cells.clear()

    def close(self) -> None:
        states = self.states
        self._queues += self._cells.values()
        super().close()
        self._forgotten = states
