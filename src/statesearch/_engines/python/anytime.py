"""Beam search and A*, in turns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from statesearch._core import Rules, Watch
from statesearch._engines.anytime import Improvement, take_turns
from statesearch._engines.python.base import PythonBase
from statesearch._engines.python.beam import PythonBeam
from statesearch._engines.python.best_first import PythonBestFirst
from statesearch._engines.python.feature_space import PythonFeatureSearch
from statesearch._engines.python.longest_path import PythonLongestPath

_Primal = PythonFeatureSearch | PythonBeam


class PythonAnytime(PythonBase):
    """A ``PathSearch``, whose counts are the sums of its searches'."""

    def __init__(self, rules: Rules, watch: Watch) -> None:
        super().__init__(watch)
        self._rules = rules
        self._dual = (PythonLongestPath if rules.is_maximizing else PythonBestFirst)(rules, watch)
        self._guided = [PythonFeatureSearch(guide, watch) for guide in rules.guides]
        self._primals: list[_Primal] = list(self._guided)
        self._is_exhausted = False
        """Whether A* has found every state, so that those of the others are only repeats."""

    @property
    def states(self) -> int:
        others = 0 if self._is_exhausted else sum(each.states for each in self._primals)
        return self._dual.states + others

    @property
    def expanded(self) -> int:
        return self._dual.expanded + sum(each.expanded for each in self._primals)

    @property
    def depth(self) -> int:
        return self._dual.depth

    @property
    def lower_bound(self) -> float:
        return self._dual.lower_bound

    def least_memory(self, states: int, key_bytes: int) -> int:
        # The other searches free their states, and each guide's does four times A*'s work.
        return self._dual.least_memory(states // (4 + 8 * len(self._guided)), key_bytes)

    def run(self) -> list[Any] | None:
        self._watch.counts = self._watch.counts or self
        path = take_turns(self._guided, self._start_beams, self._dual, self._turn)
        self._is_exhausted = path is None
        return path

    def _start_beams(self, work: int, found: list[Improvement]) -> PythonBeam:
        self._primals.append(beams := PythonBeam(self._rules, self._watch, work, found))
        return beams

    def _turn(self, primals: Sequence[_Primal], pause: int, dual_pause: int) -> bool:
        for each in primals:
            each.found_elsewhere = self.states - each.states
            each.advance(pause)
        self._dual.found_elsewhere = self.states - self._dual.states
        return self._dual.advance(dual_pause)

    def close(self) -> None:
        if self._watch.counts is self:
            self._watch.counts = None
        for each in *self._primals, self._dual:
            each.close()
