"""A value for every state."""

from __future__ import annotations

from statesearch._engines.graph import ListedStates
from statesearch._engines.postorder import postorder
from statesearch._engines.python.explore import PythonExploration
from statesearch._engines.values import HasCycle, Valued, values_in_python


class PythonEvaluation(PythonExploration):
    """An ``Evaluation``."""

    def run(self) -> None:
        super().run()
        states, check = ListedStates(self._found, self._numbers), self._watch.checker(self)
        order, cycle = postorder(self._offsets, self._targets, check)
        if cycle:
            raise HasCycle.of(states.at(cycle))
        self._valued = values_in_python(self._rules, states, order, self._check_when_due)

    def outcome(self) -> Valued:
        self._tables, self._queues = [], []
        return self._valued
