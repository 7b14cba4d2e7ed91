"""``maximize=True``: A* with the rewards as negative costs.

A goal does not end it, for a path may gain more beyond one. It ends when no open state can beat
the best goal so far. ``cycles`` keeps it from going round for ever.
"""

from __future__ import annotations

from collections.abc import Iterator
from heapq import heappop
from math import inf
from typing import Any

import attrs

from statesearch._core import Rules, Watch
from statesearch._engines.cycles import CycleGuard
from statesearch._engines.orders import signed_priorities
from statesearch._engines.python.best_first import COST, F_VALUE, BestFirstBase, Node, Side


@attrs.define
class SignedOrder:
    """The ``Order`` where costs may be negative."""

    is_for_beam: bool = False
    rounding: float = 0

    def priorities(self, cost: float, estimate: float) -> tuple[float, float]:
        return signed_priorities(cost, estimate, self.is_for_beam)

    def replaces(self, known: Node, parent: Node, cost: float, is_cheaper: bool) -> bool:
        return cost + self.rounding < known[COST]


class PythonLongestPath(BestFirstBase):
    """A ``PathSearch``, a ``DualSearch`` and a ``SignedSearch``."""

    def __init__(self, rules: Rules, watch: Watch) -> None:
        super().__init__(watch)
        self.lower_bound, self.best_cost = -inf, inf
        self._order = SignedOrder()
        self._side = Side(rules, self._test_goal, has_ties=False, order=self._order)
        self._guard = CycleGuard(rules, watch, self._check_when_due)
        self._goal: Node | None = None

    def run(self) -> list[Any] | None:
        self.advance(inf)
        return self.path()

    def advance(self, pause: float) -> bool:
        """Go on only until the work reaches ``pause``. Returns whether the search is over."""
        return self._guard.advance(self, pause)

    def path(self) -> list[Any] | None:
        """The states along the best solution, if there is one."""
        return self._goal and self.best_path()

    def best_path(self) -> list[Any]:
        assert self._goal is not None
        return self._path_to(self._side, self._goal)

    def next_path(self) -> list[Any]:
        node = self._side.first()
        return self._path_to(self._side, node) if node and node[COST] > -inf else []

    def relax(self, pause: float) -> bool:
        side = self._side
        side.room = 0
        if not side.best:
            self._open(side)
        self._expand(side, self._up_to(pause, self._promising()), self._moves(side.rules))
        return self.work < pause

    def open_without_bound(self, state: Any) -> None:
        self._add_roots(self._side, [state], -inf)

    def tolerate(self, rounding: float) -> None:
        self._order.rounding = rounding

    def _promising(self) -> Iterator[Node]:
        while node := self._side.first():
            self.lower_bound = min(max(self.lower_bound, node[F_VALUE]), self.best_cost)
            if node[F_VALUE] >= self.best_cost:
                return
            self._expanded += 1
            yield heappop(self._side.queue)

    def _test_goal(self, node: Node, state: Any) -> None:
        assert self._side.rules.is_goal is not None
        if self._side.rules.is_goal(state) and node[COST] < self.best_cost:
            self._goal, self.best_cost = node, node[COST]
