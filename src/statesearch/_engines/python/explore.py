"""Breadth-first search that keeps every edge."""

from __future__ import annotations

from array import array
from collections.abc import Hashable
from math import inf
from typing import Any

from statesearch._core import Rules, Watch
from statesearch._engines.graph import Graph, ListedStates, expanded_in
from statesearch._engines.python.base import PythonBase, explain
from statesearch._engines.python.paths import ROOT


class PythonExploration(PythonBase):
    """An ``Exploration``."""

    def __init__(self, rules: Rules, watch: Watch) -> None:
        super().__init__(watch)
        self._rules = rules
        self._numbers: dict[Hashable, int] = {}
        self._found: list[Any] = []
        self._tables.append(self._numbers)
        self._queues.append(self._found)
        self._ends, self._goals = array("q"), bytearray()
        self._offsets, self._targets = array("q", [0]), array("I")
        self._costs: Any = array("q")
        self._cost_class: type | None = int
        self._room = 0  # the size of the dict at which `_make_room` is next needed
        self._is_complete = False

    @property
    def expanded(self) -> int:
        return len(self._offsets) - 1

    @property
    def depth(self) -> int:
        return max(len(self._ends) - 1, 0)

    @property
    def lower_bound(self) -> int:
        return len(self._ends)

    def run(self) -> list[Any] | None:
        found, limits, successors = self._found, self._watch.limits, self._moves(self._rules)
        self._add_edges(ROOT, lambda _: ((None, start) for start in self._rules.starts))
        del self._targets[:]
        while layer := found[self.expanded :]:
            if (path := self._end_layer(layer)) is not None:
                return path
            if len(self._ends) > limits.most_moves:
                raise limits.out_of_reach()
            for state in layer:
                self._check_when_due()
                self._add_edges(state, successors)
                self._offsets.append(len(self._targets))
        self._is_complete = True
        return None

    def _add_edges(self, state: Any, successors: Any) -> None:
        rules, numbers, targets = self._rules, self._numbers, self._targets
        state_key, is_weighted = rules.state_key, rules.step_cost is not None and state is not ROOT
        child = key = None
        try:
            for action, child in successors(state):
                if is_weighted:
                    if (cost := rules.cost(state, action, child)) == inf:
                        continue
                    self._add_cost(cost)
                key = child if state_key is None else state_key(child)
                if (number := numbers.get(key)) is None:
                    if len(numbers) >= self._room:
                        self._room = self._make_room(numbers)
                    number = numbers[key] = len(numbers)
                    self._found.append(child)
                targets.append(number)
        except Exception as error:
            explain(rules, error, state, child, key)
            raise

    def _add_cost(self, cost: float) -> None:
        """Costs stay in an array for as long as that gives each back as it was."""
        if not self._costs and type(cost) is float:
            self._costs, self._cost_class = array("d"), float
        if self._cost_class and (type(cost) is not self._cost_class or cost >= 2**63):
            self._costs, self._cost_class = list(self._costs), None
        self._costs.append(cost)

    def _end_layer(self, layer: list[Any]) -> list[Any] | None:
        """Find the goals among the new states, which makes their layer whole. It may end a run."""
        is_goal = self._rules.is_goal
        for state in layer:
            self._check_when_due()
            try:
                self._goals.append(1 if is_goal is not None and is_goal(state) else 0)
            except Exception as error:
                self._rules.explain(error, state)
                raise
        self._ends.append(len(self._found))
        return None

    def graph(self) -> Graph:
        self._hand_over()
        ends, offsets, targets = self._ends, self._offsets, self._targets
        del offsets[expanded_in(ends, is_complete=self._is_complete) + 1 :]
        del targets[offsets[-1] :], self._costs[offsets[-1] :]
        goals = bytes(self._goals[: ends[-1] if ends else 0])
        costs = self._costs if self._rules.step_cost else None
        return Graph(ListedStates(self._found, self._numbers), ends, goals, offsets, targets, costs)
