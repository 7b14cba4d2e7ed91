"""The searches behind ``distances``, which have no goal and leave a table."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from typing import Any

import attrs

from statesearch._core import LimitReached, Rules, Watch
from statesearch._engines.native.algorithms.best_first import BestFirst
from statesearch._engines.native.algorithms.breadth_first import BreadthFirst, NativeBreadthFirst
from statesearch._engines.native.driver import NativeSearch
from statesearch._engines.native.keys import has_own_equality
from statesearch._engines.native.storage import parent_of
from statesearch._engines.native.tables import TABLE_KERNELS, RankableTable
from statesearch._engines.search import CostTable

_MOST_STATES = 3 * 2**30 - 2


def open_exhaustive(sides: list[Rules], watch: Watch, threads: int) -> _ByCost | _ByLayer:
    """A ``BestFirst`` for rules with no goal and no heuristic."""
    [rules] = sides
    if rules.step_cost or rules.state_key or has_own_equality(rules.starts[0]):
        return _ByCost(_Dijkstra, sides, watch, threads)
    # A search that has a goal keeps its whole log.
    return _ByLayer(_Layers, [attrs.evolve(rules, is_goal=_is_never_a_goal)], watch, threads)


def _is_never_a_goal(state: Any) -> bool:
    return False


class _Dijkstra(BestFirst):
    kernels = *BestFirst.kernels, *TABLE_KERNELS


class _Layers(BreadthFirst):
    kernels = *BreadthFirst.kernels, *TABLE_KERNELS


class _ByCost(NativeSearch[BestFirst]):
    def table(self) -> CostTable:
        if (search := self._algorithm) is None:
            return _Unpacked()
        frontier = search.frontier
        table = RankableTable(frontier.registry, frontier.expanded, search.problem.kernels)
        table.is_mixed = search.problem.is_mixed
        return table


class _ByLayer(NativeBreadthFirst):
    """Where moves cost 1, Dijkstra's order is that of a breadth-first search."""

    _settled = 0

    def run(self) -> None:
        limits = self._watch.limits
        try:
            self.grow(limits.most_moves + 1)
        except LimitReached as stop:
            if stop.reason == "max_states" and (search := self._algorithm) and search.ends:
                # As in Python, the last to be settled is the parent of the state too many.
                self.expanded = self._settled = parent_of(search.log.parents, search.states) + 1
            raise
        if self.states > _MOST_STATES:
            raise LimitReached("max_memory")
        if not self.exhausted:
            raise limits.out_of_reach()

    def table(self) -> CostTable:
        if (search := self._algorithm) is None:
            return _Unpacked()
        count = min(self._settled or search.expanded, _MOST_STATES)
        table = RankableTable(search.log, count, search.problem.kernels, search.ends)
        if not search.problem.is_keyed:
            return table
        found = {state: (depth, n) for n, (state, depth) in enumerate(table.items())}
        return _Unpacked(found, partial(search.log.path, starts=table.ends[0]))


@attrs.frozen(eq=False)
class _Unpacked:
    """A ``CostTable`` with no states, or with ones such as 1 and 1.0 that pack in several ways."""

    _found: dict[Hashable, tuple[float, int]] = attrs.Factory(dict)
    """Each state's depth, and its place in the log."""
    _path_to: Callable[[int], Iterable[Any]] = range

    def __len__(self) -> int:
        return len(self._found)

    def cost(self, key: Hashable) -> float | None:
        return self._found.get(key, (None,))[0]

    def path(self, key: Hashable) -> list[Any]:
        return list(self._path_to(self._found[key][1]))

    def items(self, *, keyed: bool = False) -> Iterator[tuple[Any, float]]:
        return ((state, depth) for state, (depth, _) in self._found.items())

    def rows(self) -> None:
        return None

    def for_compiler(self) -> dict[Hashable, float]:
        return dict(self.items())
