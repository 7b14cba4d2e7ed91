"""Counting the cheapest solutions."""

from __future__ import annotations

from itertools import compress, count
from typing import Any

from statesearch._compiler import bits_float
from statesearch._engines.native.algorithms.best_first import BestFirst
from statesearch._engines.native.algorithms.counting import COUNTING_KERNELS, Ways, link_nodes
from statesearch._engines.native.algorithms.edges import BACKWARD_KERNELS, search_back
from statesearch._engines.native.algorithms.frontier_search import FRONTIER_KERNELS
from statesearch._engines.native.costs import number_of
from statesearch._engines.native.frontier import Frontier
from statesearch._engines.native.relaxation import expand_best
from statesearch._engines.native.status import GOAL
from statesearch._engines.native.storage import pop
from statesearch._engines.ties import is_above, with_error

__unchecked__ = True


def pass_goals(frontier: Frontier) -> int:
    """Go on to the limit, and expand no goal."""
    while (status := expand_best(frontier)) == GOAL:
        pop(frontier.open_list)
    return status


class AllCheapestPaths(BestFirst):
    """Dijkstra's search, which goes on for as long as costs tie with the first goal's.

    Its result is the states along the first solution, and then a ``Counted`` or, for Python to
    count, each state that lies on a cheapest solution with its least cost.
    """

    hot = expand_best, link_nodes
    kernels = *FRONTIER_KERNELS, expand_best, pass_goals, *BACKWARD_KERNELS, *COUNTING_KERNELS
    _cheapest: float | None = None

    def search(self) -> bool:
        if not super().search():
            return False
        frontier, registry = self.frontier, self.frontier.registry
        self._path, first = super().result(), frontier.found
        self._cheapest = cheapest = frontier.lower_bound()
        self.finish_within(pass_goals, cheapest, lambda cost: is_above(cost, cheapest))
        frontier.found = first
        ways = Ways(self)
        found = search_back(self.problem.kernels, ways.edges, registry.count, self.watch.reserve)
        assert found is not None
        self._reaches = found[0]
        ways.sorted.keep_only(self._reaches)  # Elsewhere, a cycle of free moves does no harm.
        self._counted = ways.add_up()
        return True

    def _lower_bound(self) -> float:
        return super()._lower_bound() if self._cheapest is None else self._cheapest

    def result(self) -> list[Any]:
        if self._counted:
            return [self._path, self._counted]
        nodes = list(compress(count(1), self._reaches))
        states = self.frontier.registry.packed(nodes)
        return [self._path, zip(states, map(self._cost, nodes), strict=True)]

    def _cost(self, number: int) -> float:
        word, ties = self.frontier.registry.cost(number), self.frontier.ties
        return with_error(number_of(word), bits_float(ties.errors[number])) if ties else word
