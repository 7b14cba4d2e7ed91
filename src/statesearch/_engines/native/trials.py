"""Choosing between two ways to do the same work, by timing each in turn."""

from __future__ import annotations

import math
from time import perf_counter

_PERIOD = 0.002
"""About the fewest seconds that are worth timing."""
_FIRST_TRIAL = 0.04
"""Setting up the other way takes about a tenth of this."""
_BETWEEN_TRIALS = 16
"""How many times as long as a trial of the slower way the quicker one is kept."""


class Trials:
    """The work begins the usual way, which is ``False``."""

    def __init__(self, began: float) -> None:
        """The work has been going on since ``began``."""
        self.costs = [0.0, math.inf]
        """The seconds for an item of work, lately, each way."""
        self._way, self._is_trial, self._began = False, True, began
        self._next_trial = self._began + _FIRST_TRIAL

    def choose(self, items: int) -> bool:
        """The way to go on, given the work that was done since the last call."""
        seconds, costs = (now := perf_counter()) - self._began, self.costs
        cost = seconds / max(items, 1)
        costs[self._way] = cost if self._is_trial else (costs[self._way] + cost) / 2
        if self._is_trial and costs[True] < math.inf:
            self._next_trial = now + _BETWEEN_TRIALS * max(seconds, _PERIOD)
        self._is_trial, self._began = now >= self._next_trial, now
        self._way = (costs[True] < costs[False]) != self._is_trial
        return self._way

    def items_to_next_choice(self) -> int:
        """How much work to do the usual way, once that has been chosen."""
        seconds = min(self._next_trial - self._began, _BETWEEN_TRIALS * _PERIOD) / 2
        return int(max(seconds, _PERIOD) / max(self.costs[False], 1e-8)) + 1
