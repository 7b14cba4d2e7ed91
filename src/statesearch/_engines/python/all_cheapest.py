"""Finding the states that may lie on cheapest solutions."""

from __future__ import annotations

from collections.abc import Iterator
from heapq import heappop
from typing import Any

from statesearch._core import Rules, Watch
from statesearch._engines.python.best_first import (
    COST,
    F_VALUE,
    STATE,
    BestFirstBase,
    Node,
    Side,
)
from statesearch._engines.ties import is_above, is_out_of_reach


class PythonAllCheapestPaths(BestFirstBase):
    """Dijkstra's search, which expands no goal and goes on for as long as costs tie with the first.

    Its ``run`` gives the states along the first solution, and then each state that it settled, with
    its least cost.
    """

    def __init__(self, rules: Rules, watch: Watch) -> None:
        super().__init__(watch)
        self._side = Side(rules, keeps_states=True)
        self._settled: list[tuple[Any, float]] = []
        self._queues.append(self._settled)
        self._path: list[Any] | None = None

    def run(self) -> list[Any] | None:
        self._open(self._side)
        self._expand(self._side, self._settle(), self._moves(self._side.rules))
        return self._path and [self._path, self._settled]

    def _settle(self) -> Iterator[Node]:
        side, rules, limits = self._side, self._side.rules, self._watch.limits
        assert rules.is_goal is not None
        while node := side.first():
            state, cost = node[STATE], node[COST]
            if self._path is None:
                self.lower_bound = node[F_VALUE]
                if is_out_of_reach(cost, limits.reach):
                    raise limits.out_of_reach()
            elif is_above(cost, self.lower_bound):
                return
            heappop(side.queue)
            self._settled.append((state, cost))
            self._check_when_due()
            try:
                is_goal = bool(rules.is_goal(state))
            except Exception as error:
                rules.explain(error, state)
                raise
            if is_goal:
                self._path = self._path or self._path_to(side, node)
            else:
                self._expanded += 1
                yield node
