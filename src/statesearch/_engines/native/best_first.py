"""A*, which with no heuristic is Dijkstra's search."""

from __future__ import annotations

import math
import sys
from typing import Any

from statesearch._compiler import bits_float, float_bits
from statesearch._core import Watch
from statesearch._engines.native.costs import number_of
from statesearch._engines.native.path_search import (
    FRONTIER_KERNELS,
    FrontierAttempt,
    NativePathSearch,
)
from statesearch._engines.native.problem import CompiledProblem
from statesearch._engines.native.status import OUT_OF_REACH
from statesearch._engines.search import is_above
from statesearch._engines.workers import WorkerPool


class BestFirstAttempt(FrontierAttempt):
    """After ``PAUSED``, its ``search`` may be called again to go on."""

    def search(self) -> int:
        [frontier] = self.sides
        frontier.limit = self.reach
        return self.seed() or self.finish("expand_best", frontier)

    def lower_bound(self) -> float:
        return self.sides[0].bound

    def result(self) -> list[Any]:
        return self.path(0)


class MixedAttempt(BestFirstAttempt):
    """For costs and estimates of which some are floats."""

    def __init__(self, problem: CompiledProblem, watch: Watch) -> None:
        super().__init__(problem, watch)
        self.sides[0].chunk.is_mixed = 1
        self._promise: float = 0

    def search(self) -> int:
        [frontier], reach = self.sides, self.watch.limits.reach
        # The kernel stops short of the limit, for what lies about it takes a closer look.
        frontier.limit = float_bits(math.nextafter(min(reach, sys.float_info.max), 0))
        self.seed()
        while (status := self.finish("expand_best", frontier)) == OUT_OF_REACH:
            cost, estimate = self._head()
            self._promise = promise = cost + estimate
            if is_above(promise, reach) if estimate else promise > reach:
                break
            frontier.limit = frontier.bound
        return status

    def _head(self) -> tuple[float, float]:
        """The next node's cost and estimate. The open list keeps neither's class."""
        [frontier] = self.sides
        chunk, number, estimate = frontier.chunk, frontier.open_list.heap[2], 0
        if chunk.heuristic:
            [state] = self.codec.decode(frontier.registry.packed([number]))
            chunk.row.write(self.codec.flatten(state))
            while (estimate := chunk.heuristic(chunk, chunk.row)) < 0:
                chunk.culprit, chunk.culprit_row = chunk.heuristic, chunk.row
                frontier.resume(estimate)
        return number_of(frontier.registry.cost(number)), number_of(estimate)

    def lower_bound(self) -> float:
        return max(self._promise, bits_float(self.sides[0].bound))


class NativeBestFirst(NativePathSearch):
    """A ``PathSearch``."""

    kernels = FRONTIER_KERNELS

    def _begin(self, problem: CompiledProblem, pool: WorkerPool) -> BestFirstAttempt:
        return (MixedAttempt if self._is_mixed else BestFirstAttempt)(problem, self._watch)
