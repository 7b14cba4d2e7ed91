"""Beam search and A*, in turns, which two threads take side by side."""

from __future__ import annotations

import threading
from collections.abc import Iterable
from contextlib import suppress
from functools import partial
from typing import Any

from statesearch._compiler import Monitor
from statesearch._core import LimitReached, Rules, SearchError, Watch
from statesearch._engines.anytime import take_turns
from statesearch._engines.native.beam import NativeBeam, expand_beam
from statesearch._engines.native.best_first import BestFirstAttempt, MixedAttempt
from statesearch._engines.native.feature_space import FEATURE_KERNELS
from statesearch._engines.native.monitor import Waiting, WithLLVM
from statesearch._engines.native.path_search import FRONTIER_KERNELS
from statesearch._engines.native.problem import CompiledProblem
from statesearch._engines.native.runner import Attempt, NativeSearch
from statesearch._engines.native.status import GOAL, OUT_OF_REACH, PAUSED, GuardFailure
from statesearch._engines.search import whole_part
from statesearch._engines.workers import WorkerPool
from statesearch._state import HIGHEST

_WORTH_A_THREAD = 4096
"""The work so far, of which a turn adds an eighth."""
_MOST_LEAD = 8
"""How many times the dual search's work the beams may do. Their memory grows with that."""
_AMPLE_STATES = 2**16


class _AnytimeAttempt(Attempt):
    """Both searches, with one packing. Only the dual one is compared with Python."""

    def __init__(
        self, problem: CompiledProblem, watch: Watch, pool: WorkerPool, *, is_mixed: bool
    ) -> None:
        super().__init__(problem, watch)
        self._dual = _Dual((MixedAttempt if is_mixed else BestFirstAttempt)(problem, watch))
        self.cancel, self.samples = self._dual.attempt.cancel, self._dual.attempt.samples
        self._primal = NativeBeam(problem, watch, self.cancel, is_mixed=is_mixed)
        self._pool = pool

    @property
    def dual_states(self) -> int:
        return self._dual.attempt.states

    @property
    def states(self) -> int:
        return self.dual_states + self._primal.beam.states

    @property
    def expanded(self) -> int:
        return self._dual.attempt.expanded + self._primal.beam.frontier.expanded

    @property
    def lower_bound(self) -> float:
        return self._dual.lower_bound

    def latest(self, most: int) -> bytes:
        registry = self._primal.beam.frontier.registry
        deepest = registry.packed(range(1, registry.count + 1)[-most:])
        return self._dual.attempt.latest(most) + deepest

    def _some_expanded(self, *, with_first: bool) -> Iterable[tuple[int, bytes]]:
        return self._dual.attempt._some_expanded(with_first=with_first)

    def search(self) -> list[Any] | None:
        return take_turns(self._primal, self._dual, self._turn)

    def _turn(self, pause: int) -> bool:
        primal, dual = self._primal, self._dual
        most = int(min(self.watch.limits.max_states, HIGHEST))
        spare = most - self.states
        # Side by side, each may use only half of what is left of max_states.
        if self._pool.size == 1 or pause < _WORTH_A_THREAD or spare < self.states + _AMPLE_STATES:
            primal.most_states = primal.beam.states + spare
            primal.advance(pause)
            return dual.advance(pause, most - primal.beam.states)
        primal.most_states = primal.beam.states + spare // 2
        has_paused = threading.Event()
        task = self._pool.submit(partial(self._run_ahead, pause, has_paused))
        try:
            return dual.advance(pause, most - primal.most_states)
        finally:  # If both fail, the primal search's exception is the one that Python would raise.
            has_paused.set()
            task.run()
            task.result(lambda: None)

    def _run_ahead(self, pause: int, dual_has_paused: threading.Event) -> None:
        """Take the primal search's turn, and go on for as long as the dual one needs."""
        primal = self._primal
        primal.advance(pause)
        with suppress(GuardFailure, LimitReached, SearchError):  # It comes again, in its turn.
            while not (dual_has_paused.is_set() or primal.is_over):
                if (
                    work := primal.beam.frontier.work
                ) > _MOST_LEAD * pause and not primal.is_guided:
                    break
                primal.advance(work + pause // 32)


class _Dual:
    """A*, as a ``DualSearch``."""

    def __init__(self, attempt: BestFirstAttempt) -> None:
        self.attempt, self._status = attempt, PAUSED

    @property
    def lower_bound(self) -> float:
        return self.attempt.lower_bound()

    def advance(self, pause: int, most_states: int) -> bool:
        [frontier] = self.attempt.sides
        frontier.pause, frontier.most_states = pause, most_states
        self._status = self.attempt.search()
        if self._status == OUT_OF_REACH:
            raise self.attempt.watch.limits.out_of_reach()
        return self._status != PAUSED

    def path(self) -> list[Any] | None:
        return self.attempt.result() if self._status == GOAL else None


class NativeAnytime(NativeSearch[_AnytimeAttempt]):
    """A ``PathSearch``, whose counts are the sums of the two searches'."""

    kernels = (*FRONTIER_KERNELS, expand_beam)

    def __init__(self, sides: list[Rules], watch: Watch, threads: int = 1) -> None:
        super().__init__(sides, watch, min(threads, 2))
        self.lower_bound: float = 0

    @property
    def depth(self) -> int:
        return whole_part(self.lower_bound)

    def compile(self, monitor: Monitor | None = None) -> CompiledProblem:
        if self._problem is not None or (guide := self._sides[0].guide) is None:
            return super().compile(monitor)
        monitor = monitor or Waiting(self._watch, self)
        try:
            compiled = CompiledProblem([guide.rules], FEATURE_KERNELS, monitor)
        except WithLLVM:
            super().compile(monitor)  # So that LLVM has both to work on.
            raise
        problem = super().compile(monitor)
        problem.guide = compiled
        return problem

    def _begin(self, problem: CompiledProblem, pool: WorkerPool) -> _AnytimeAttempt:
        return _AnytimeAttempt(problem, self._watch, pool, is_mixed=self._is_mixed)

    def _catch_up(self, attempt: _AnytimeAttempt) -> None:
        super()._catch_up(attempt)
        self.lower_bound = max(self.lower_bound, attempt.lower_bound)

    def run(self) -> list[Any] | None:
        attempt, path = self._run(_AnytimeAttempt.search)
        if path is None:
            self._confirm_the_end(attempt)
            self.states = attempt.dual_states  # Those of the beams are only repeats.
        return path
