"""Finding the states that lie on cheapest solutions.

Free moves may join states in any order, so one pass back over the nodes would not do. The moves
that reach a state at its least cost become edges, and those are searched backward from the goals.
"""

from __future__ import annotations

from itertools import compress
from typing import Any

from statesearch._compiler import bits_float
from statesearch._engines.native.algorithms.best_first import BestFirst
from statesearch._engines.native.algorithms.edges import BACKWARD_KERNELS, Edges, search_back
from statesearch._engines.native.algorithms.frontier_search import FRONTIER_KERNELS
from statesearch._engines.native.chunk import ask_is_goal
from statesearch._engines.native.costs import as_float, number_of
from statesearch._engines.native.frontier import Frontier, expand_current, gather, target_of
from statesearch._engines.native.lookahead import REVISITING, move_at
from statesearch._engines.native.relaxation import expand_best
from statesearch._engines.native.status import GOAL, PAUSED
from statesearch._engines.native.storage import COST, STATE, is_settled, node_at, pop
from statesearch._engines.ties import is_above, with_error

__unchecked__ = True

_ROOM_FOR_ERRORS = 1 - 2.0**-50
"""It takes off more than the errors of two sums and one addition can come to."""


def pass_goals(frontier: Frontier) -> int:
    """Go on to the limit, and expand no goal."""
    while (status := expand_best(frontier)) == GOAL:
        pop(frontier.open_list)
    return status


def link_nodes(frontier: Frontier, edges: Edges) -> int:
    """Find the goals and the edges of the settled nodes. ``PAUSED`` asks for room in ``edges``."""
    registry = frontier.registry
    while (number := edges.linked + 1) <= registry.count:
        if is_settled(registry, number):
            if (is_goal := ask_is_goal(frontier.chunk, node_at(registry, number) + STATE)) < 0:
                return is_goal
            edges.goals[edges.linked], frontier.current = is_goal, number
            if not is_goal and (status := expand_current(frontier, _link, edges)):
                return status
        edges.offsets[number], edges.linked = edges.count, number
    return 0


def _link(frontier: Frontier, edges: Edges) -> int:
    chunk, registry = frontier.chunk, frontier.registry
    if status := gather(frontier):
        return status
    if edges.count + chunk.used > edges.room:
        return PAUSED
    so_far = node_at(registry, frontier.current)[COST]
    for index in range(chunk.used):
        child, step = target_of(frontier, index), move_at(frontier.moves, index).step
        least = node_at(registry, child)[COST]
        if child and (_may_tie(so_far, step, least) if chunk.is_mixed else step <= least - so_far):
            edges.targets[edges.count] = child - 1
            edges.count += 1
    return 0


def _may_tie(so_far: int, step: int, least: int) -> bool:
    """For mixed words. It leaves out their errors, so it allows more, and Python decides."""
    cost = as_float(so_far) + as_float(step)
    return not is_above(cost * _ROOM_FOR_ERRORS, as_float(least))


class AllCheapestPaths(BestFirst):
    """Dijkstra's search, which goes on for as long as costs tie with the first goal's.

    Its result is the states along the first solution, and then those that may lie on cheapest
    solutions, each with its least cost.
    """

    hot = expand_best, link_nodes
    kernels = *FRONTIER_KERNELS, *hot, pass_goals, *BACKWARD_KERNELS
    _cheapest: float | None = None

    def search(self) -> bool:
        if not super().search():
            return False
        frontier, registry = self.frontier, self.frontier.registry
        self._path = super().result()
        self._cheapest = cheapest = frontier.lower_bound()
        self.finish_within(pass_goals, cheapest, lambda cost: is_above(cost, cheapest))
        edges = Edges(self.watch.reserve, has_costs=False)
        edges.make_room(registry.count, 0)
        frontier.take_nodes(REVISITING)
        while self.finish(link_nodes, frontier, edges):
            edges.make_room(registry.count, frontier.chunk.used)
        found = search_back(self.problem.kernels, edges, registry.count, self.watch.reserve)
        assert found is not None
        self._nodes = list(compress(range(1, registry.count + 1), found[0]))
        return True

    def _lower_bound(self) -> float:
        return super()._lower_bound() if self._cheapest is None else self._cheapest

    def result(self) -> list[Any]:
        states = self.frontier.registry.packed(self._nodes)
        return [self._path, zip(states, map(self._cost, self._nodes), strict=True)]

    def _cost(self, number: int) -> float:
        word, ties = self.frontier.registry.cost(number), self.frontier.ties
        return with_error(number_of(word), bits_float(ties.errors[number])) if ties else word
