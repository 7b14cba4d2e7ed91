"""A*, which with no heuristic is Dijkstra's search."""

from __future__ import annotations

from collections.abc import Callable
from typing import ClassVar

from statesearch._engines.native.algorithms.frontier_search import FRONTIER_KERNELS, FrontierSearch
from statesearch._engines.native.frontier import Frontier
from statesearch._engines.native.problem import Kernels
from statesearch._engines.native.relaxation import expand_best
from statesearch._engines.native.status import OUT_OF_REACH
from statesearch._engines.ties import ANY_MOVES, is_out_of_reach


class BestFirst(FrontierSearch):
    """With no goal, it settles every state."""

    hot: ClassVar[Kernels] = (expand_best,)
    kernels: ClassVar[Kernels] = *FRONTIER_KERNELS, *hot

    def search(self) -> bool:
        return self.has_goal(self.advance())

    def advance(self) -> int:
        """Gives a kernel's outcome. After ``PAUSED``, it may be called again to go on."""
        reach = self.watch.limits.reach
        return self.seed() or self.finish_within(
            expand_best, reach, lambda f: is_out_of_reach(f, reach, self._most_moves())
        )

    def finish_within(
        self, kernel: Callable[[Frontier], int], cost: float, is_beyond: Callable[[float], bool]
    ) -> int:
        """Call a kernel until it has an outcome, or a priority ``is_beyond``.

        None up to ``cost`` is. Python is asked about each higher one, for it may be a tie.
        """
        frontier = self.frontier
        frontier.limit_cost(cost)
        while (status := self.finish(kernel, frontier)) == OUT_OF_REACH:
            if is_beyond(cost := frontier.priority(frontier.open_list.heap[0])):
                break
            frontier.limit_cost(cost)
        return status

    def _most_moves(self) -> int:
        """In a solution through the next node or, for a table, in that node's own path."""
        if self.problem.rules.is_goal:
            return ANY_MOVES
        return len(self.frontier.registry.path(self.frontier.open_list.heap[2]))

    def _lower_bound(self) -> float:
        return self.frontier.lower_bound()
