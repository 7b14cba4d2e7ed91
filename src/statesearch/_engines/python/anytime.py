"""Beam search and A*, in turns."""

from __future__ import annotations

from typing import Any

from statesearch._core import Rules, Watch
from statesearch._engines.anytime import take_turns
from statesearch._engines.python.beam import PythonBeam
from statesearch._engines.python.best_first import PythonBestFirst


class PythonAnytime:
    """A ``PathSearch``, whose counts are the sums of the two searches'."""

    engine = "python"

    def __init__(self, rules: Rules, watch: Watch) -> None:
        self._watch = watch
        self._primal, self._dual = PythonBeam(rules, watch), PythonBestFirst(rules, watch)
        self._is_exhausted = False
        """Whether A* has found every state, so that those of the beams are only repeats."""

    @property
    def states(self) -> int:
        return self._dual.states + (0 if self._is_exhausted else self._primal.states)

    @property
    def expanded(self) -> int:
        return self._primal.expanded + self._dual.expanded

    @property
    def depth(self) -> int:
        return self._dual.depth

    @property
    def lower_bound(self) -> float:
        return self._dual.lower_bound

    def run(self) -> list[Any] | None:
        self._watch.counts = self._watch.counts or self
        path = take_turns(self._primal, self._dual, self._turn)
        self._is_exhausted = path is None
        return path

    def _turn(self, pause: int) -> bool:
        self._primal.found_elsewhere = self._dual.states
        self._primal.advance(pause)
        self._dual.found_elsewhere = self._primal.states
        return self._dual.advance(pause)

    def close(self) -> None:
        if self._watch.counts is self:
            self._watch.counts = None
        self._primal.close()
        self._dual.close()
