"""A*, which with no heuristic is Dijkstra's search."""

from __future__ import annotations

from typing import Any

from statesearch._core import Watch
from statesearch._engines.native.path_search import (
    FRONTIER_KERNELS,
    FrontierAttempt,
    NativePathSearch,
)
from statesearch._engines.native.problem import CompiledProblem
from statesearch._engines.ties import ANY_MOVES, is_out_of_reach
from statesearch._engines.workers import WorkerPool


class BestFirstAttempt(FrontierAttempt):
    """After ``PAUSED``, its ``search`` may be called again to go on."""

    def __init__(self, problem: CompiledProblem, watch: Watch, *, is_mixed: bool) -> None:
        super().__init__(problem, watch)
        self._is_table = problem.rules.is_goal is None
        if is_mixed:
            self.sides[0].use_floats(has_ties=not self._is_table)

    def search(self) -> int:
        reach = self.watch.limits.reach
        return self.seed() or self.finish_within(
            "expand_best", reach, lambda f: is_out_of_reach(f, reach, self._most_moves())
        )

    def _most_moves(self) -> int:
        """In a solution through the next node or, for a table, in that node's own path."""
        if not self._is_table:
            return ANY_MOVES
        [frontier] = self.sides
        return len(frontier.registry.path(frontier.open_list.heap[2]))

    def lower_bound(self) -> float:
        [frontier] = self.sides
        return frontier.priority(frontier.bound)

    def result(self) -> list[Any]:
        return self.path(0)


class NativeBestFirst(NativePathSearch):
    """A ``PathSearch``."""

    kernels = FRONTIER_KERNELS

    def _begin(self, problem: CompiledProblem, pool: WorkerPool) -> BestFirstAttempt:
        return BestFirstAttempt(problem, self._watch, is_mixed=self._is_mixed)
