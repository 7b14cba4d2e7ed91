"""Guides, beam search and A*, in turns, which two threads take side by side."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from statesearch._compiler import Monitor
from statesearch._core import LimitReached, Rules, Watch
from statesearch._engines.anytime import take_turns
from statesearch._engines.native.algorithms.anytime.beam import NativeBeam, expand_beam
from statesearch._engines.native.algorithms.anytime.feature_space import (
    FEATURE_KERNELS,
    NativeFeatureSearch,
)
from statesearch._engines.native.algorithms.best_first import BestFirst
from statesearch._engines.native.algorithms.longest_path import LongestPath
from statesearch._engines.native.driver import Algorithm, NativeSearch, Sample
from statesearch._engines.native.monitor import Waiting, WithLLVM
from statesearch._engines.native.problem import CompiledProblem
from statesearch._engines.native.status import GOAL, PAUSED
from statesearch._engines.workers import WorkerPool
from statesearch._state import HIGHEST

_WORTH_A_THREAD = 4096
"""The work so far, of which a turn adds an eighth."""
_MOST_LEAD = 8
"""How many times the dual search's work the beams may do. Their memory grows with that."""
_AMPLE_STATES = 2**16
_SLICES = 64
"""Of the work so far, a thread does this share before it looks at what to do next."""

_Primal = NativeFeatureSearch | NativeBeam


class _Anytime(Algorithm):
    """All the searches. Only the dual one is compared with Python."""

    kernels = *BestFirst.kernels, expand_beam

    def __init__(self, problem: CompiledProblem, watch: Watch, pool: WorkerPool) -> None:
        super().__init__(problem, watch, pool)
        dual = (LongestPath if problem.rules.is_maximizing else BestFirst)(problem, watch, pool)
        self._dual = _Dual(dual)
        self.cancel, self.samples = dual.cancel, dual.samples
        self._beams = NativeBeam(problem.with_own_codecs(), watch, self.cancel)
        self._guided = [
            NativeFeatureSearch(guide, compiled, watch, self.cancel)
            for guide, compiled in zip(problem.rules.guides, problem.guides, strict=True)
        ]
        self._primals: list[_Primal] = [*self._guided, self._beams]
        self._path: list[Any] | None = None

    @property
    def dual_states(self) -> int:
        return self._dual.search.frontier.registry.states

    @property
    def states(self) -> int:
        return self.dual_states + sum(each.states for each in self._primals)

    def counts(self) -> tuple[int, int, float]:
        _, expanded, lower_bound = self._dual.search.counts()
        return self.states, expanded + sum(each.expanded for each in self._primals), lower_bound

    def some_expanded(self, *, with_first: bool) -> Iterable[Sample]:
        return self._dual.search.some_expanded(with_first=with_first)

    def poll(self) -> None:
        self._dual.search.poll()

    def search(self) -> bool:
        self._path = take_turns(self._guided, self._beams.carry_on, self._dual, self._turn)
        return self._path is not None

    def result(self) -> list[Any]:
        return self._path or []

    def _turn(self, primals: Sequence[_Primal], pause: int, dual_pause: int) -> bool:
        most = int(min(self.watch.limits.max_states, HIGHEST))
        spare = most - self.states
        if self.pool.size > 1 and pause >= _WORTH_A_THREAD and spare > self.states + _AMPLE_STATES:
            for each in primals:
                each.most_states = each.states + spare // (2 * len(primals))
            turn = _SharedTurn(primals, pause)
            helper = self.pool.submit(turn.work)
            try:
                return self._dual.advance(dual_pause, self.dual_states + spare // 2)
            except LimitReached as stop:  # Past its share, it goes on below with what is left.
                if stop.reason != "max_states":
                    raise
            finally:  # If two fail, a primal search's exception is the one that Python would raise.
                turn.is_dual_done = True
                turn.work()
                helper.abandon()
                self._advance(primals, pause, most)
        self._advance(primals, pause, most)
        return self._dual.advance(dual_pause, most - self.states + self.dual_states)

    def _advance(self, primals: Sequence[_Primal], pause: int, most_states: int) -> None:
        for each in primals:
            each.most_states = most_states - self.states + each.states
            each.advance(pause)


class _SharedTurn:
    """The primal searches' part of a turn, in which threads run ahead rather than wait."""

    def __init__(self, primals: Sequence[_Primal], pause: int) -> None:
        self.is_dual_done = False
        self._primals, self._idle, self._pause = list(primals), list(primals), pause
        self._lock = threading.Lock()

    def work(self) -> None:
        """Advance the search that has done least, a slice at a time, until the turn is over."""
        while each := self._take():
            try:
                each.advance(each.work + self._pause // _SLICES)
            except Exception:  # It comes again in its turn, unless a search ends before that.
                self._primals.remove(each)
            else:
                self._idle.append(each)

    def _take(self) -> _Primal | None:
        with self._lock:
            left = [each for each in self._primals[:] if not each.is_over]
            if self.is_dual_done and all(each.work >= self._pause for each in left):
                return None
            may_go_on = [
                each
                for each in left
                if each in self._idle
                and not (isinstance(each, NativeBeam) and each.work > _MOST_LEAD * self._pause)
            ]
            if least := min(may_go_on, key=lambda each: each.work, default=None):
                self._idle.remove(least)
            return least


class _Dual:
    """A*, as a ``DualSearch``."""

    def __init__(self, search: BestFirst) -> None:
        self.search, self._status = search, PAUSED

    @property
    def lower_bound(self) -> float:
        return self.search.counts()[2]

    def advance(self, pause: int, most_states: int) -> bool:
        self.search.frontier.pause, self.search.frontier.most_states = pause, most_states
        self._status = self.search.advance()
        return self.search.has_goal(self._status) or self._status != PAUSED

    def path(self) -> list[Any] | None:
        return self.search.result() if self._status == GOAL else None


class NativeAnytime(NativeSearch[_Anytime]):
    """A ``PathSearch``, whose counts are the sums of its searches'."""

    def __init__(self, sides: list[Rules], watch: Watch, threads: int) -> None:
        super().__init__(_Anytime, sides, watch, threads)

    def compile(self, monitor: Monitor | None = None) -> CompiledProblem:
        if self._problem is not None and len(self._problem.guides) == len(self._sides[0].guides):
            return self._problem
        monitor = monitor or Waiting(self._watch, self)
        makers = [partial(super().compile, monitor)] + [
            partial(CompiledProblem, [guide.rules], FEATURE_KERNELS, monitor, may_mask=False)
            for guide in self._sides[0].guides
        ]
        made = []
        for make in makers:
            with suppress(WithLLVM):  # So that LLVM has them all to work on.
                made.append(make())
        if len(made) < len(makers):
            raise WithLLVM
        made[0].guides = made[1:]
        return made[0]

    def run(self) -> list[Any] | None:
        if (path := super().run()) is None and self._algorithm:
            self.states = self._algorithm.dual_states  # Those of the others are only repeats.
        return path
