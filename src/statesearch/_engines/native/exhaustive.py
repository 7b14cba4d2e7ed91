"""The searches behind ``distances``, which have no goal and leave a table."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from typing import Any

import attrs

from statesearch._core import LimitReached, Rules, Watch
from statesearch._engines.native.best_first import NativeBestFirst
from statesearch._engines.native.breadth_first import NativeBreadthFirst
from statesearch._engines.native.cost_table import PackedTable
from statesearch._engines.native.keys import has_own_equality
from statesearch._engines.native.packed_rows import fill_cells, survey_rows
from statesearch._engines.native.storage import (
    LayerIndex,
    logged_cost,
    parent_of,
    settled_cost,
)
from statesearch._engines.search import CostTable

_MOST_STATES = 3 * 2**30 - 2


def open_exhaustive(sides: list[Rules], watch: Watch, threads: int) -> _ByCost | _ByLayer:
    """A ``BestFirst`` for rules with no goal and no heuristic."""
    [rules] = sides
    if rules.step_cost or rules.state_key or has_own_equality(rules.starts[0]):
        return _ByCost(sides, watch)
    # A search that has a goal keeps its whole log.
    return _ByLayer([attrs.evolve(rules, is_goal=_is_never_a_goal)], watch, threads)


def _is_never_a_goal(state: Any) -> bool:
    return False


class _ByCost(NativeBestFirst):
    kernels = (*NativeBestFirst.kernels, settled_cost, survey_rows, fill_cells)
    hands_back_states = True

    def table(self) -> CostTable:
        if (attempt := self._attempt) is None:
            return _Unpacked()
        [frontier], problem = attempt.sides, attempt.problem
        is_mixed = bool(frontier.chunk.is_mixed)
        return PackedTable(frontier.registry, frontier.expanded, problem.kernels, is_mixed)


class _ByLayer(NativeBreadthFirst):
    """Where moves cost 1, Dijkstra's order is that of a breadth-first search."""

    kernels = (*NativeBreadthFirst.kernels, logged_cost, survey_rows, fill_cells)
    hands_back_states = True
    _settled = 0

    @property
    def lower_bound(self) -> float:
        return self.depth

    def run(self) -> None:
        limits = self._watch.limits
        try:
            self.grow(limits.most_moves + 1)
        except LimitReached as stop:
            if stop.reason == "max_states" and (attempt := self._attempt) and attempt.ends:
                # As in Python, the last to be settled is the parent of the state too many.
                self.expanded = self._settled = parent_of(attempt.log.parents, attempt.states) + 1
            raise
        if self.states > _MOST_STATES:
            raise LimitReached("max_memory")
        if not self.exhausted:
            raise limits.out_of_reach()

    def table(self) -> CostTable:
        if (attempt := self._attempt) is None:
            return _Unpacked()
        count = min(self._settled or attempt.expanded, _MOST_STATES)
        index = LayerIndex(attempt.log, attempt.ends, count)
        if attempt.problem.is_keyed:
            return _Unpacked.of(index)
        return PackedTable(index, count, attempt.problem.kernels, is_mixed=False)


@attrs.frozen(eq=False)
class _Unpacked:
    """A ``CostTable`` with no states, or with ones such as 1 and 1.0 that pack in several ways."""

    _found: dict[Hashable, tuple[int, int]] = attrs.Factory(dict)
    """Each state's depth, and its place in the log."""
    _index: Any = None

    @classmethod
    def of(cls, index: LayerIndex) -> _Unpacked:
        found: dict[Hashable, tuple[int, int]] = {}
        for states, depths in index.settled(keys=False):
            for state, depth in zip(states, depths, strict=True):
                found[state] = depth, len(found)
        return cls(found, index)

    def __len__(self) -> int:
        return len(self._found)

    def cost(self, key: Hashable) -> float | None:
        return self._found.get(key, (None,))[0]

    def path(self, key: Hashable) -> list[Any]:
        return list(self._index.path(self._found[key][1]))

    def items(self, *, keyed: bool = False) -> Iterator[tuple[Any, float]]:
        return ((state, depth) for state, (depth, _) in self._found.items())

    def rows(self) -> None:
        return None

    def for_compiler(self) -> dict[Hashable, float]:
        return dict(self.items())
