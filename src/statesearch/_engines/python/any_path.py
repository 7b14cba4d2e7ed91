"""Greedy, depth-first and weighted search: A* in other ``orders``, up to its first solution."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf
from typing import Any

from statesearch._core import Rules, Watch
from statesearch._engines.orders import opens_again, proved_by, weighted_priorities
from statesearch._engines.python.best_first import (
    ESTIMATE,
    F_VALUE,
    KEY,
    PARENT,
    Node,
    PythonBestFirst,
)

_EXPANDED: Any = 0, 0, 0, 0, None, None, None
"""In place of the node of a state that will not be opened again."""


class PythonAnyPath(PythonBestFirst):
    """It is its own side's ``Order``."""

    def __init__(self, rules: Rules, watch: Watch) -> None:
        super().__init__(rules, watch)
        assert rules.weights is not None
        self._weights, self._reach, self._side.order = rules.weights, watch.limits.reach, self

    def priorities(self, cost: float, estimate: float) -> tuple[float, float]:
        return weighted_priorities(self._weights, cost, estimate, self._expanded, self._reach)

    def replaces(self, known: Node, parent: Node, cost: float, is_cheaper: bool) -> bool:
        is_waiting = known is not _EXPANDED and known[PARENT] is not parent
        return opens_again(self._weights, self._reach, is_cheaper, is_waiting)

    def _rise_to(self, node: Node) -> None:
        self.lower_bound = proved_by(self._weights, node[F_VALUE], node[ESTIMATE])
        if node[F_VALUE] == inf:
            raise self._watch.limits.out_of_reach()

    def _until_a_goal(self) -> Iterator[Node]:
        is_final = not opens_again(self._weights, self._reach, True, False)
        for node in super()._until_a_goal():
            if is_final:
                self._side.best[node[KEY]] = _EXPANDED
            yield node
