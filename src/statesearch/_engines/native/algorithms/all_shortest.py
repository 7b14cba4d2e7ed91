"""Finding the states that lie on shortest solutions."""

from __future__ import annotations

from itertools import compress, groupby
from typing import Any

from statesearch._compiler import Bytes
from statesearch._engines.native.algorithms.frontier_search import FRONTIER_KERNELS, FrontierSearch
from statesearch._engines.native.chunk import ask_is_goal
from statesearch._engines.native.frontier import Frontier, expand_current, gather, target_of
from statesearch._engines.native.lookahead import REVISITING_BACK
from statesearch._engines.native.relaxation import expand_best
from statesearch._engines.native.storage import COST, STATE, Pages, node_at

__unchecked__ = True


def mark(frontier: Frontier, marks: Bytes) -> int:
    """From the current node back to the first, mark those on shortest solutions.

    Moves cost 1, so nodes stand in the order of their layers. The last layer has a goal.
    """
    while number := frontier.current:
        node = node_at(frontier.registry, number)
        if node[COST] <= frontier.limit:
            if status := expand_current(frontier, _mark_by_moves, marks):
                return status
        elif (is_goal := ask_is_goal(frontier.chunk, node + STATE)) < 0:
            return is_goal
        else:
            marks[number] = is_goal
        frontier.current = number - 1
    return 0


def _mark_by_moves(frontier: Frontier, marks: Bytes) -> int:
    status, registry, number = gather(frontier), frontier.registry, frontier.current
    for index in range(0 if status else frontier.chunk.used):
        child = target_of(frontier, index)
        if marks[child] and node_at(registry, child)[COST] > node_at(registry, number)[COST]:
            marks[number] = 1
    return status


class AllShortestPaths(FrontierSearch):
    """Its result is, layer by layer, the states that lie on shortest solutions."""

    hot = expand_best, mark
    kernels = *FRONTIER_KERNELS, *hot

    def search(self) -> bool:
        frontier, registry = self.frontier, self.frontier.registry
        frontier.is_eager, frontier.limit = 1, self.reach - 1
        status = self.seed() or self.finish(expand_best, frontier)
        if not frontier.found:
            return self.has_goal(status)
        frontier.current = count = registry.count
        frontier.take_nodes(REVISITING_BACK)
        self.watch.reserve(count)
        marks = Pages(count + 1)
        self.finish(mark, frontier, Bytes(marks.address))
        self._layers = []
        for _, layer in groupby(
            compress(range(count + 1), marks.read(0, count + 1)), registry.cost
        ):
            self.check_cancel()
            self._layers.append(registry.packed(layer))
        return True

    def _lower_bound(self) -> int:
        frontier = self.frontier
        if frontier.found:
            return min(frontier.limit, frontier.bound) + 1
        return frontier.bound + 1 if frontier.expanded or frontier.limit < 0 else 0

    def result(self) -> list[Any]:
        return self._layers
