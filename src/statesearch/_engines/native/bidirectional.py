"""Breadth-first search from the starts and from the goals, until the two sides meet on a key."""

from __future__ import annotations

from typing import Any

from statesearch._compiler import Struct
from statesearch._core import Watch
from statesearch._engines.native.frontier import Frontier, expand_best, open_pending
from statesearch._engines.native.path_search import FrontierAttempt, NativePathSearch
from statesearch._engines.native.problem import CompiledProblem
from statesearch._engines.native.status import OUT_OF_REACH
from statesearch._engines.native.storage import STORE_KERNELS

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


class _MeetingAttempt(FrontierAttempt):
    def __init__(self, problem: CompiledProblem, watch: Watch) -> None:
        super().__init__(problem, watch)
        ahead, behind = self.sides
        self._meeting = Meeting(ahead=ahead, behind=behind, most_moves=self.reach)
        for side, other in (ahead, behind), (behind, ahead):
            side.other, side.limit = Frontier.at(other.address), -1  # Neither owns the other.

    def search(self) -> int:
        return self.seed() or self.finish("meet", self._meeting)

    def _working_side(self) -> Frontier:
        return self.sides[self._meeting.working.address == self.sides[1].address]

    def lower_bound(self) -> int:
        return self._meeting.moves

    def result(self) -> list[Any]:
        return self.path(0) + self.path(1)[-2::-1]


class NativeBidirectional(NativePathSearch):
    """For moves that cost 1."""

    kernels = open_pending, *STORE_KERNELS, meet
    attempt_class = _MeetingAttempt

    @property
    def depth(self) -> int:
        return max(super().depth - 1, 0)
