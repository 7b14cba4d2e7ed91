"""Breadth-first search from the starts and from the goals, until the two sides meet on a key."""

from __future__ import annotations

from typing import Any

from statesearch._compiler import Struct
from statesearch._core import Watch
from statesearch._engines.native.algorithms.frontier_search import FRONTIER_KERNELS, FrontierSearch
from statesearch._engines.native.frontier import Frontier
from statesearch._engines.native.problem import CompiledProblem
from statesearch._engines.native.relaxation import expand_best
from statesearch._engines.native.status import OUT_OF_REACH
from statesearch._engines.workers import WorkerPool

__unchecked__ = True


class Meeting(Struct):
    """The two sides, and how far they have come between them."""

    ahead: Frontier
    behind: Frontier
    working: Frontier
    """The side that is in the middle of a layer, if one is."""
    moves: int
    most_moves: int


def meet(meeting: Meeting) -> int:
    """Add a layer to the side whose last is smaller, until the sides meet or one ends."""
    ahead, behind = meeting.ahead, meeting.behind
    while True:
        if not meeting.working:
            waiting_ahead = ahead.registry.states - ahead.expanded
            waiting_behind = behind.registry.states - behind.expanded
            if waiting_ahead == 0 or waiting_behind == 0:
                return 0
            meeting.moves += 1
            if meeting.moves > meeting.most_moves:
                return OUT_OF_REACH
            meeting.working = behind if waiting_behind < waiting_ahead else ahead
            meeting.working.limit += 1
        status = expand_best(meeting.working)
        if status != 0 and status != OUT_OF_REACH:
            return status
        meeting.working = Frontier.at(0)


class Bidirectional(FrontierSearch):
    """For moves that cost 1."""

    hot = (meet,)
    kernels = *FRONTIER_KERNELS, *hot

    def __init__(self, problem: CompiledProblem, watch: Watch, pool: WorkerPool) -> None:
        super().__init__(problem, watch, pool)
        ahead, behind = self.sides
        self._meeting = Meeting(ahead=ahead, behind=behind, most_moves=self.reach)
        for side, other in (ahead, behind), (behind, ahead):
            side.other, side.limit = Frontier.at(other.address), -1  # Neither owns the other.

    def search(self) -> bool:
        return self.has_goal(self.seed() or self.finish(meet, self._meeting))

    def _working_side(self) -> Frontier:
        return self.sides[self._meeting.working.address == self.sides[1].address]

    def _lower_bound(self) -> int:
        return self._meeting.moves

    def depth_at(self, lower_bound: float) -> int:
        return max(int(lower_bound) - 1, 0)

    def result(self) -> list[Any]:
        ahead, behind = (list(side.registry.path(side.found)) for side in self.sides)
        return ahead + behind[-2::-1]
