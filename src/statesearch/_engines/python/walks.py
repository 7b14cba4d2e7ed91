"""Random walks, up to the first goal."""

from __future__ import annotations

from typing import Any

import attrs

from statesearch._core import LimitReached, Rules, Watch
from statesearch._engines.python.base import PythonBase
from statesearch._engines.walks import Walks


class PythonWalks(PythonBase):
    """A ``PathSearch`` whose ``run`` gives no states, for the ``latest`` walk can be repeated."""

    states = expanded = depth = lower_bound = 0

    def __init__(self, walks: Walks, sides: list[Rules], watch: Watch) -> None:
        super().__init__(watch)
        self._walks, self._rules, self._walk = walks, sides[0], 0

    def run(self) -> list[Any] | None:
        walks, most_moves = self._walks, self._watch.limits.most_moves
        rules = attrs.evolve(self._rules, successors=self._moves(self._rules))
        while self._walk < walks.count and rules.starts:
            try:
                has_goal = walks.take(self._walk, rules, most_moves, self._visit)
            except LimitReached:  # Machine code may have taken over, and named its own walk.
                raise
            except Exception:
                walks.latest = self._walk
                raise
            if has_goal:
                walks.latest = self._walk
                return []
            self._walk += 1
        return None

    def _visit(self, state: Any, step: int) -> None:
        if self.states >= self._watch.limits.max_states:
            raise LimitReached("max_states")
        self.states, self.depth = self.states + 1, max(self.depth, step)
        self.expanded += step > 0
        self._check_when_due()
