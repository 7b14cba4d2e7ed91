"""A*, which with no heuristic is Dijkstra's search."""

from __future__ import annotations

from typing import Any

from statesearch._engines.native.cost_table import PackedTable
from statesearch._engines.native.path_search import (
    FRONTIER_KERNELS,
    FrontierAttempt,
    NativePathSearch,
)
from statesearch._engines.native.storage import settled_cost
from statesearch._engines.search import CostTable


class _BestFirstAttempt(FrontierAttempt):
    def search(self) -> int:
        [frontier] = self.sides
        frontier.limit = self.reach
        return self.seed() or self.finish("expand_best", frontier)

    def lower_bound(self) -> int:
        return self.sides[0].bound

    def result(self) -> list[Any]:
        return self.path(0)


class NativeBestFirst(NativePathSearch):
    """A ``BestFirst``."""

    kernels = (*FRONTIER_KERNELS, settled_cost)
    attempt_class = _BestFirstAttempt

    def table(self) -> CostTable:
        if (attempt := self._attempt) is None:
            return _NoCosts()
        [frontier], problem = attempt.sides, attempt.problem
        look_up = problem.kernels["settled_cost"]
        return PackedTable(
            frontier.registry, frontier.expanded, look_up, attempt.codec, problem.keys
        )


class _NoCosts:
    """The table of a search that a limit ended before it had a state."""

    def __len__(self) -> int:
        return 0

    def cost(self, key: object) -> None:
        hash(key)

    def path(self, key: object) -> list[Any]:
        raise KeyError(key)

    def items(self, *, keyed: bool = False) -> Any:
        return iter(())

    def for_compiler(self) -> dict[Any, int]:
        return {}
