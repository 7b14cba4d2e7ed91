"""Finding the states that lie on cheapest solutions.

Free moves may join states in any order, so one pass back over the nodes would not do. The moves
that reach a state at its least cost become edges, and those are searched backward from the goals.
"""

from __future__ import annotations

from itertools import compress
from typing import Any

from statesearch._compiler import Struct, bits_float
from statesearch._engines.native.best_first import BestFirstAttempt
from statesearch._engines.native.chunk import ask_is_goal
from statesearch._engines.native.costs import as_float, number_of
from statesearch._engines.native.edges import BACKWARD_KERNELS, Edges, search_back
from statesearch._engines.native.frontier import Frontier, expand_best, gather
from statesearch._engines.native.path_search import FRONTIER_KERNELS, NativePathSearch
from statesearch._engines.native.problem import CompiledProblem
from statesearch._engines.native.status import FULL, GOAL, PAUSED, TOO_LONG
from statesearch._engines.native.storage import (
    COST,
    NEXT,
    STATE,
    TAKEN,
    find,
    links_of,
    node_at,
    pop,
)
from statesearch._engines.ties import is_above, with_error
from statesearch._engines.workers import WorkerPool

__unchecked__ = True

_ROOM_FOR_ERRORS = 1 - 2.0**-50
"""It takes off more than the errors of two sums and one addition can come to."""


class Linking(Struct):
    """How far the making of edges has got."""

    done: int


def pass_goals(frontier: Frontier) -> int:
    """Go on to the limit, and expand no goal."""
    while (status := expand_best(frontier)) == GOAL:
        pop(frontier.open_list)
    return status


def link_nodes(frontier: Frontier, edges: Edges, linking: Linking) -> int:
    """Find the goals and the edges of the settled nodes. ``PAUSED`` asks for room in ``edges``."""
    chunk, registry = frontier.chunk, frontier.registry
    while linking.done < registry.count:
        number = linking.done + 1
        node = node_at(registry, number)
        if node[COST] >= 0 and links_of(registry, number)[NEXT] == TAKEN:
            is_goal = ask_is_goal(chunk, node + STATE)
            if is_goal < 0:
                return is_goal
            edges.goals[linking.done], frontier.current = is_goal, number
            status = 0 if is_goal else gather(frontier) or _link(frontier, edges)
            if status:
                return status
            if not is_goal and chunk.status == FULL:
                chunk.skip = chunk.yielded
                continue
        chunk.skip, frontier.current, linking.done = 0, 0, number
        edges.offsets[number] = edges.count
    return 0


def _link(frontier: Frontier, edges: Edges) -> int:
    chunk, registry, width = frontier.chunk, frontier.registry, frontier.chunk.state_width
    if chunk.status <= TOO_LONG:
        return chunk.status
    if edges.count + chunk.used > edges.room:
        return PAUSED
    so_far = node_at(registry, frontier.current)[COST]
    for index in range(chunk.used):
        child = find(registry.index, chunk.keys[index])
        step, least = chunk.rows[(width + 1) * index + width], node_at(registry, child)[COST]
        if child and (_may_tie(so_far, step, least) if chunk.is_mixed else step <= least - so_far):
            edges.targets[edges.count] = child - 1
            edges.count += 1
    return 0


def _may_tie(so_far: int, step: int, least: int) -> bool:
    """For mixed words. It leaves out their errors, so it allows more, and Python decides."""
    cost = as_float(so_far) + as_float(step)
    return not is_above(cost * _ROOM_FOR_ERRORS, as_float(least))


class _AllCheapestAttempt(BestFirstAttempt):
    _cheapest: float | None = None

    def search(self) -> int:
        [frontier] = self.sides
        if (status := super().search()) != GOAL:
            return status
        self._path, linking = self.path(0), Linking()
        self._cheapest = cheapest = super().lower_bound()
        self.finish_within("pass_goals", cheapest, lambda cost: is_above(cost, cheapest))
        registry, edges = frontier.registry, Edges(self.watch.reserve, has_costs=False)
        edges.make_room(registry.count, 0)
        while self.finish("link_nodes", frontier, edges, linking):
            edges.make_room(registry.count, frontier.chunk.used)
        found = search_back(self.problem.kernels, edges, registry.count, self.watch.reserve)
        assert found is not None
        self._nodes = list(compress(range(1, registry.count + 1), found[0]))
        return GOAL

    def lower_bound(self) -> float:
        return super().lower_bound() if self._cheapest is None else self._cheapest

    def result(self) -> list[Any]:
        states = self.sides[0].registry.packed(self._nodes)
        return [self._path, zip(states, map(self._cost, self._nodes), strict=True)]

    def _cost(self, number: int) -> float:
        [frontier] = self.sides
        word, ties = frontier.registry.cost(number), frontier.ties
        return with_error(number_of(word), bits_float(ties.errors[number])) if ties else word


class NativeAllCheapestPaths(NativePathSearch):
    """Dijkstra's search, which goes on for as long as costs tie with the first goal's.

    Its ``run`` gives the states along the first solution, and then those that may lie on cheapest
    solutions, each with its least cost.
    """

    kernels = (*FRONTIER_KERNELS, pass_goals, link_nodes, *BACKWARD_KERNELS)

    def _begin(self, problem: CompiledProblem, pool: WorkerPool) -> BestFirstAttempt:
        return _AllCheapestAttempt(problem, self._watch, is_mixed=self._is_mixed)
