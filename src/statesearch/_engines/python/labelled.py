"""Breadth-first search up to the first goal, whose edges keep their labels."""

from __future__ import annotations

from bisect import bisect_right
from collections import Counter
from typing import Any

from statesearch._engines.fair_cycles import Job, carry_out
from statesearch._engines.python.explore import PythonExploration


class PythonLabelledSearch(PythonExploration):
    """A ``LabelledSearch``."""

    def _end_layer(self, layer: list[Any]) -> list[Any] | None:
        super()._end_layer(layer)
        goal = self._goals.find(1, self.expanded)
        return self.path_to(goal) if goal >= 0 else None

    def path_to(self, number: int) -> list[Any]:
        ends, offsets, numbers = self._ends, self._offsets, [number]
        for depth in range(bisect_right(ends, number), 0, -1):
            first_edge = offsets[ends[depth - 2] if depth > 1 else 0]
            numbers.append(bisect_right(offsets, self._targets.index(numbers[-1], first_edge)) - 1)
        return [self._found[each] for each in reversed(numbers)]

    def count_labels(self) -> dict[int, int]:
        return Counter(self._costs)

    def carry_out(self, job: Job) -> int:
        return carry_out(job, self._is_cancelled)

    def _is_cancelled(self, job: Job) -> int:
        self._check_when_due()
        return 0
