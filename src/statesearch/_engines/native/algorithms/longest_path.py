"""``maximize=True``: A* on signed words, which passes goals until nothing can beat the best."""

from __future__ import annotations

import math
from functools import partial
from typing import Any

from statesearch._core import Watch
from statesearch._engines.cycles import CycleGuard
from statesearch._engines.native.algorithms.best_first import BestFirst
from statesearch._engines.native.costs import NO_BOUND, ZERO, signed_word
from statesearch._engines.native.problem import CompiledProblem
from statesearch._engines.native.relaxation import expand_best, seed
from statesearch._engines.native.status import GOAL, PAUSED
from statesearch._engines.native.storage import COST, node_at
from statesearch._engines.workers import WorkerPool
from statesearch._state import HIGHEST


class LongestPath(BestFirst):
    """A ``SignedSearch``. The frontier's limit is just below the cost of the best goal."""

    def __init__(self, problem: CompiledProblem, watch: Watch, pool: WorkerPool) -> None:
        super().__init__(problem, watch, pool)
        self.frontier.is_eager, self.frontier.limit = 1, HIGHEST
        self._guard = CycleGuard(problem.rules, watch, partial(self.store.reserve, 0))

    def advance(self) -> int:
        is_over = self._guard.advance(self, pause := self.frontier.pause)
        self.frontier.pause = pause
        return GOAL * bool(self.frontier.found) if is_over else PAUSED

    @property
    def work(self) -> int:
        return self.frontier.work

    @property
    def best_cost(self) -> float:
        return self.frontier.priority(self.frontier.limit + 1) if self.frontier.found else math.inf

    def best_path(self) -> list[Any]:
        return self.result()

    def next_path(self) -> list[Any]:
        registry, queue = self.frontier.registry, self.frontier.open_list
        is_bounded = queue.size and registry.cost(queue.heap[2]) != NO_BOUND
        return list(registry.path(queue.heap[2])) if is_bounded else []

    def relax(self, pause: float) -> bool:
        self.frontier.pause = int(pause)
        self.seed()
        return self.finish(expand_best, self.frontier) != PAUSED and self.work < pause

    def open_without_bound(self, state: Any) -> None:
        node_at(self.frontier.registry, 0)[COST] = NO_BOUND
        seed(self.frontier, [state])
        node_at(self.frontier.registry, 0)[COST] = ZERO

    def tolerate(self, rounding: float) -> None:
        self.frontier.order.rounding = signed_word(rounding)

    def _lower_bound(self) -> float:
        return min(self.frontier.lower_bound(), self.best_cost)
