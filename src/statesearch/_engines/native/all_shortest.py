"""Finding the states that lie on shortest solutions."""

from __future__ import annotations

from itertools import compress, groupby
from typing import Any

from statesearch._compiler import Bytes
from statesearch._engines.native.chunk import ask_is_goal
from statesearch._engines.native.frontier import Frontier, gather
from statesearch._engines.native.path_search import (
    FRONTIER_KERNELS,
    FrontierAttempt,
    NativePathSearch,
)
from statesearch._engines.native.status import FULL, GOAL, TOO_LONG
from statesearch._engines.native.storage import COST, STATE, Pages, find, node_at

__unchecked__ = True


def mark(frontier: Frontier, marks: Bytes) -> int:
    """From the current node back to the first, mark those on shortest solutions.

    Moves cost 1, so nodes stand in the order of their layers. The last layer has a goal.
    """
    chunk, registry = frontier.chunk, frontier.registry
    while frontier.current:
        number = frontier.current
        node = node_at(registry, number)
        if node[COST] > frontier.limit:
            is_goal = ask_is_goal(chunk, node + STATE)
            if is_goal < 0:
                return is_goal
            marks[number], frontier.current = is_goal, number - 1
            continue
        status = gather(frontier)
        if status or chunk.status <= TOO_LONG:
            return status or chunk.status
        for index in range(chunk.used):
            child = find(registry.index, chunk.keys[index])
            if node_at(registry, child)[COST] > node[COST]:
                marks[number] |= marks[child]
        if chunk.status == FULL:
            chunk.skip = chunk.yielded
        else:
            chunk.skip, frontier.current = 0, number - 1
    return GOAL


class _AllShortestAttempt(FrontierAttempt):
    def search(self) -> int:
        [frontier] = self.sides
        frontier.is_eager, frontier.limit = 1, self.reach - 1
        status = self.seed() or self.finish("expand_best", frontier)
        if not frontier.found:
            return status
        frontier.current = count = frontier.registry.count
        self.watch.reserve(count)
        marks = Pages(count + 1)
        self.finish("mark", frontier, Bytes(marks.address))
        registry, numbers = frontier.registry, compress(range(count + 1), marks.read(0, count + 1))
        self._layers = []
        for _, layer in groupby(numbers, registry.cost):
            self.check_cancel()
            self._layers.append(registry.packed(layer))
        return GOAL

    def lower_bound(self) -> int:
        [frontier] = self.sides
        if frontier.found:
            return min(frontier.limit, frontier.bound) + 1
        return frontier.bound + 1 if frontier.expanded or frontier.limit < 0 else 0

    def result(self) -> list[Any]:
        return self._layers


class NativeAllShortestPaths(NativePathSearch):
    """Its ``run`` gives, layer by layer, the states that lie on shortest solutions."""

    kernels = (*FRONTIER_KERNELS, mark)
    attempt_class = _AllShortestAttempt
