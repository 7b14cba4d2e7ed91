"""A value for every state."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from statesearch._engines.graph import ListedStates
from statesearch._engines.postorder import postorder
from statesearch._engines.python.explore import PythonExploration
from statesearch._engines.values import (
    BETWEEN_LOOKS,
    FIRST_LOOK,
    HasCycle,
    Valued,
    values_in_python,
)


class PythonEvaluation(PythonExploration):
    """An ``Evaluation``."""

    _next_look = FIRST_LOOK

    def run(self) -> None:
        super().run()
        states = ListedStates(self._found, self._numbers)
        self._valued = values_in_python(self._rules, states, self._sorted(), self._check_when_due)

    def _end_layer(self, layer: list[Any]) -> None:
        super()._end_layer(layer)
        if len(self._found) >= self._next_look:
            self._next_look = BETWEEN_LOOKS * len(self._found)
            self._sorted()

    def _sorted(self) -> Sequence[int]:
        found, check = self._found, self._watch.checker(self)
        order, cycle = postorder(self._offsets, self._targets, len(found), check)
        if cycle:
            raise HasCycle.of(found[number] for number in cycle)
        return order

    def outcome(self) -> Valued:
        self._hand_over()
        return self._valued
