"""Feature space search (FESS, by Shoham and Schaeffer) of a guide, up to its first solution.

States with the same features share a *cell*, which holds the moves from them that are yet to be
tried. The cell that has had the fewest turns has the next. It tries its moves, by least weight from
the start and then in the order found, until one leads to a new state. The search ends at a goal,
or where a move from the starts and one from the ends lead to the same key.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from heapq import heappop, heappush
from itertools import count
from typing import Any

from statesearch._core import NO_WEIGHT, Guide, Watch
from statesearch._engines.anytime import WORK_TO_TRY
from statesearch._engines.python.base import PythonBase

_Move = tuple[float, int, Any, Any, bool]
"""Its whole weight, a serial number, the state, the move before, and whether it goes backward."""


def _states_before(move: _Move | None) -> Iterator[Any]:
    while move:
        yield move[2]
        move = move[3]


class PythonFeatureSearch(PythonBase):
    """Only the states that it expands are counted."""

    def __init__(self, guide: Guide, watch: Watch) -> None:
        super().__init__(watch)
        self.work = 0
        self.path: list[Any] | None = None
        self._rules, self._serials = guide.rules, count(len(guide.rules.starts))
        self._seen: dict[Hashable, _Move] = {}
        starts: list[_Move] = [
            (0, n, start, None, n >= guide.forward) for n, start in enumerate(guide.rules.starts)
        ]
        self._cells: dict[Hashable, list[_Move]] = {0: starts}
        self._turns: list[tuple[int, float]] = [(0, 0)]
        """A heap of the cells that have moves, each as its turns so far and its number."""
        self._resting: dict[float, int] = {}
        """The turns of those that have run out of moves."""
        self._tables += self._seen, self._cells

    @property
    def states(self) -> int:
        return len(self._seen)

    @property
    def expanded(self) -> int:
        return len(self._seen)

    @property
    def depth(self) -> int:
        return 0

    def advance(self, pause: int) -> bool:
        """Go on until the work reaches ``pause``. Returns whether the search is over."""
        while self._turns and self.work < pause:
            self._check_when_due()
            turns, number = heappop(self._turns)
            move = heappop(cell := self._cells[number])
            known = self._seen.get(key := self._rules.checked_key(move[2]))
            if cell:
                heappush(self._turns, (turns + (known is None), number))
            else:
                self._resting[number] = turns + 1
            if known is None:
                self._make_room(self._seen)
                self._seen[key] = move
                with self._rules.explaining(move[2]):
                    self._expand(move)
            elif known[4] != move[4]:
                self._finish(*((known, move) if move[4] else (move, known)))
            self.work += WORK_TO_TRY * (self.path is None)
        return not self._turns

    def _expand(self, move: _Move) -> None:
        rules, (weight, _, state, _, is_backward) = self._rules, move
        assert rules.is_goal is not None
        if not is_backward and rules.is_goal(state):
            return self._finish(move, None)
        cell = self._cells.setdefault(number := rules.estimate(state), [])
        before = len(cell)
        for _, child, cost in rules.open_moves(state):
            self._check_when_due()
            heappush(
                cell, (weight + cost - NO_WEIGHT, next(self._serials), child, move, is_backward)
            )
        if cell and not before:
            heappush(self._turns, (self._resting.pop(number, 0), number))
        self.work += len(cell) - before

    def _finish(self, forward: _Move, backward: _Move | None) -> None:
        self.path = [*reversed(list(_states_before(forward))), *_states_before(backward)]
        self._turns.clear()

    def close(self) -> None:
        self._turns.clear()
        super().close()
