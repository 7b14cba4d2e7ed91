"""Counting the shortest solutions."""

from __future__ import annotations

from typing import Any

from statesearch._engines.native.algorithms.counting import COUNTING_KERNELS, Ways, link_nodes
from statesearch._engines.native.algorithms.frontier_search import FRONTIER_KERNELS, FrontierSearch
from statesearch._engines.native.relaxation import expand_best


class AllShortestPaths(FrontierSearch):
    """It goes to the end of the first layer with a goal. Its result is a ``Counted``."""

    hot = expand_best, link_nodes
    kernels = *FRONTIER_KERNELS, expand_best, *COUNTING_KERNELS

    def search(self) -> bool:
        frontier = self.frontier
        frontier.is_eager, frontier.limit = 1, self.reach - 1
        status = self.seed() or self.finish(expand_best, frontier)
        if not frontier.found:
            return self.has_goal(status)
        self._counted = Ways(self).add_up()
        return True

    def _lower_bound(self) -> int:
        frontier = self.frontier
        if frontier.found:
            return min(frontier.limit, frontier.bound) + 1
        return frontier.bound + 1 if frontier.expanded or frontier.limit < 0 else 0

    def result(self) -> list[Any]:
        return [self._counted or ()]
