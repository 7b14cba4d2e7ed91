"""Greedy, depth-first and weighted search: A* in other ``orders``, up to its first solution."""

from __future__ import annotations

import math

from statesearch._compiler import bits_float
from statesearch._engines.native.algorithms.best_first import BestFirst
from statesearch._engines.native.relaxation import expand_best
from statesearch._engines.orders import LAST_WITHIN_REACH, proved_by


class AnyPath(BestFirst):
    """Its costs are mixed words from the start, so that its priorities are floats."""

    def advance(self) -> int:
        self.frontier.limit_cost(LAST_WITHIN_REACH)
        return self.seed() or self.finish(expand_best, self.frontier)

    def _lower_bound(self) -> float:
        assert self.problem.rules.weights is not None
        first = self.frontier.lower_bound()
        second = bits_float(self.frontier.open_list.heap[1]) if first == math.inf else 0
        return proved_by(self.problem.rules.weights, first, second)
