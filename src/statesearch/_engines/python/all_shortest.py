"""Finding the states that may lie on shortest solutions."""

from __future__ import annotations

from typing import Any

import attrs

from statesearch._core import Rules, Watch
from statesearch._engines.python.layered import PythonSearch


class PythonAllShortestPaths(PythonSearch):
    """Its ``run`` gives the layers up to the first with a goal, and of that only the goals."""

    def __init__(self, rules: Rules, watch: Watch) -> None:
        super().__init__(attrs.evolve(rules, is_goal=None), watch)
        self.lower_bound = 0
        self._is_goal = rules.is_goal

    def run(self) -> list[list[Any]] | None:
        layers: list[list[Any]] = []
        while self.lower_bound <= self._watch.limits.reach:
            self.grow(self.lower_bound)
            if self.exhausted:
                return None
            if goals := self._goals():
                return [*layers, goals]
            layers.append(self.last_layer())
            self.lower_bound += 1
        raise self._watch.limits.out_of_reach()

    def _goals(self) -> list[Any]:
        assert self._is_goal is not None
        goals = []
        for state in self.last_layer():
            self._check_when_due()
            try:
                if self._is_goal(state):
                    goals.append(state)
            except Exception as error:
                self._rules.explain(error, state)
                raise
        return goals
