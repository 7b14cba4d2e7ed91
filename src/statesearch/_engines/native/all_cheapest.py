"""Finding the states that lie on cheapest solutions.

Free moves may join states in any order, so one pass back over the nodes would not do. The moves
that reach a state at its least cost become edges, and those are searched backward from the goals.
"""

from __future__ import annotations

from itertools import compress
from typing import Any

from statesearch._compiler import Struct, bits_float, float_bits
from statesearch._engines.native.chunk import ask_is_goal
from statesearch._engines.native.costs import add_costs, number_of, rank_of
from statesearch._engines.native.edges import BACKWARD_KERNELS, Edges, search_back
from statesearch._engines.native.frontier import Frontier, expand_best, gather
from statesearch._engines.native.path_search import (
    FRONTIER_KERNELS,
    FrontierAttempt,
    NativeCostSearch,
)
from statesearch._engines.native.status import FULL, GOAL, PAUSED, TOO_LONG
from statesearch._engines.native.storage import (
    COST,
    NEXT,
    NODE_MASK,
    STATE,
    TAKEN,
    find_slot,
    links_of,
    node_at,
    pop,
)

__unchecked__ = True

_SLACK = 2**23
"""Floats whose bits differ by no more than this may tie. Python decides which do."""


class Linking(Struct):
    """How far the making of edges has got."""

    done: int
    slack: int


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
            status = 0 if is_goal else gather(frontier) or _link(frontier, edges, linking.slack)
            if status:
                return status
            if not is_goal and chunk.status == FULL:
                chunk.skip = chunk.yielded
                continue
        chunk.skip, frontier.current, linking.done = 0, 0, number
        edges.offsets[number] = edges.count
    return 0


def _link(frontier: Frontier, edges: Edges, slack: int) -> int:
    chunk, registry, width = frontier.chunk, frontier.registry, frontier.chunk.state_width
    if chunk.status <= TOO_LONG:
        return chunk.status
    if edges.count + chunk.used > edges.room:
        return PAUSED
    so_far = node_at(registry, frontier.current)[COST]
    for index in range(chunk.used):
        child = find_slot(registry, chunk.keys + chunk.key_packer.words * index)[0] & NODE_MASK
        cost = add_costs(chunk.is_mixed, so_far, chunk.rows[(width + 1) * index + width])
        least = node_at(registry, child)[COST]
        if child and (rank_of(cost) - rank_of(least) if chunk.is_mixed else cost - least) <= slack:
            edges.targets[edges.count] = child - 1
            edges.count += 1
    return 0


class _AllCheapestAttempt(FrontierAttempt):
    _cheapest: int | None = None

    def search(self) -> int:
        [frontier], reach = self.sides, self.watch.limits.reach
        is_mixed = frontier.chunk.is_mixed
        frontier.limit = float_bits(reach + 0.0) if is_mixed else self.reach
        if (status := self.seed() or self.finish("expand_best", frontier)) != GOAL:
            return status
        self._cheapest, linking = frontier.bound, Linking(slack=_SLACK * is_mixed)
        frontier.limit = frontier.bound + linking.slack
        self.finish("pass_goals", frontier)
        registry, edges = frontier.registry, Edges(self.watch.reserve, has_costs=False)
        edges.make_room(registry.count, 0)
        while self.finish("link_nodes", frontier, edges, linking):
            edges.make_room(registry.count, frontier.chunk.used)
        found = search_back(self.problem.kernels, edges, registry.count, self.watch.reserve)
        assert found is not None
        self._nodes = list(compress(range(1, registry.count + 1), found[0]))
        return GOAL

    def lower_bound(self) -> float:
        [frontier] = self.sides
        bound = frontier.bound if self._cheapest is None else self._cheapest
        return bits_float(bound) if frontier.chunk.is_mixed else bound

    def result(self) -> Any:
        [frontier] = self.sides
        registry, is_mixed = frontier.registry, frontier.chunk.is_mixed
        costs = map(registry.cost, self._nodes)
        states = self.codec.decode(registry.packed(self._nodes))
        return zip(states, map(number_of, costs) if is_mixed else costs, strict=True)


class NativeAllCheapestPaths(NativeCostSearch):
    """Its ``run`` gives the states that may lie on cheapest solutions, each with its least cost."""

    kernels = (*FRONTIER_KERNELS, pass_goals, link_nodes, *BACKWARD_KERNELS)
    attempt_class = _AllCheapestAttempt
