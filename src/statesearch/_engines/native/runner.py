"""What the native searches share: running on another thread, and starting again when they must."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, ClassVar, Generic, TypeVar

from statesearch._compiler import CACHE_LINE, Monitor, Words
from statesearch._core import LimitReached, Rules, Watch, passes_signal_errors
from statesearch._engines.native.cross_check import FIRST_SAMPLES as FIRST_SAMPLES
from statesearch._engines.native.cross_check import CrossCheck
from statesearch._engines.native.monitor import Waiting
from statesearch._engines.native.problem import CompiledProblem, Kernels
from statesearch._engines.native.status import GuardFailure, NotWhole, restarting
from statesearch._engines.workers import Cancelled, WorkerPool, borrow_pool, return_pool
from statesearch._state import is_exact

T = TypeVar("T")
Sample = tuple[int, Iterable[Any]]
"""A side, and a state that it has expanded, to compare with Python."""


class Attempt:
    """One run of a search. Only its counts may be read while it is at work."""

    def __init__(self, problem: CompiledProblem, watch: Watch) -> None:
        self.problem, self.watch = problem, watch
        self.cancel = Words.of([0], spare=CACHE_LINE)
        self.samples: deque[Sample] = deque()
        self._next_sample = 1

    @property
    def states(self) -> int:
        raise NotImplementedError

    @property
    def expanded(self) -> int:
        raise NotImplementedError

    def _some_expanded(self, *, with_first: bool) -> Iterable[Sample]:
        """A state that was expanded lately, perhaps after the very first ones."""
        raise NotImplementedError

    def sample(self, *, is_last: bool = False) -> None:
        """Add to the samples, ever more rarely. It is for the thread that does the work."""
        if (expanded := self.expanded) >= (1 if is_last else self._next_sample):
            self.samples += self._some_expanded(with_first=self._next_sample == 1)
            self._next_sample = expanded + expanded // 4 + 1

    def call_off(self) -> None:
        """Make the work end soon, from another thread."""
        self.cancel[0] = 1

    def check_cancel(self) -> None:
        """Raise ``Cancelled`` if the work has been called off."""
        if self.cancel[0]:
            raise Cancelled


A = TypeVar("A", bound=Attempt)


class NativeSearch(Generic[A]):
    """Makes an attempt, and another if that meets what its store cannot adapt to.

    They run on other threads, which leaves the caller's for limits, progress and Ctrl-C.
    """

    engine = "compiled"
    kernels: ClassVar[Kernels]
    adapters: ClassVar[Kernels] = ()
    small_bits: ClassVar[int] = 0
    """Keys of up to this many bits are cheaper than others."""
    hands_back_states = False
    """Whether the caller gets decoded states, and not only a path to replay."""

    def __init__(self, sides: list[Rules], watch: Watch, threads: int = 1) -> None:
        self.states = self.expanded = 0
        self._sides, self._watch, self._threads = sides, watch, threads
        self._pool: WorkerPool | None = None
        self._problem: CompiledProblem | None = None
        self._attempt: A | None = None
        self._is_mixed = False
        """Whether a float has been met among the costs. See ``costs``."""

    @property
    def depth(self) -> int:
        raise NotImplementedError

    def compile(self, monitor: Monitor | None = None) -> CompiledProblem:
        """Compile the problem, unless that has been done."""
        if self._problem is None:
            monitor = monitor or Waiting(self._watch, self)
            self._problem = CompiledProblem(
                self._sides,
                self.kernels,
                monitor,
                self.small_bits,
                self.adapters,
                hands_back_states=self.hands_back_states,
            )
            self._cross_check = CrossCheck(self._problem, self._watch)
        return self._problem

    def decodes_exactly(self) -> bool:
        """Whether the states that it hands back are of the very classes that Python's would be."""
        return is_exact(self.compile().states.shape)

    def _begin(self, problem: CompiledProblem, pool: WorkerPool) -> A:
        raise NotImplementedError

    def _widen(self, problem: CompiledProblem, failure: GuardFailure) -> None:
        self._attempt = None
        if isinstance(failure, NotWhole):
            self._is_mixed = True
        else:
            problem.widen(failure, 0)

    def _catch_up(self, attempt: A) -> None:
        """Take over the attempt's counts, where they are higher than earlier attempts' were."""
        self.states = max(self.states, attempt.states)
        self.expanded = max(self.expanded, attempt.expanded)

    @passes_signal_errors
    def _run(self, work: Callable[[A], T]) -> tuple[A, T]:
        """The attempt that got through ``work``, and what that gave."""
        self._watch.check(self)
        problem = self.compile()
        return restarting(partial(self._try, problem, work), partial(self._widen, problem))

    def _try(self, problem: CompiledProblem, work: Callable[[A], T]) -> tuple[A, T]:
        pool = self._pool = self._pool or borrow_pool(self._threads)
        attempt = self._attempt = self._attempt or self._begin(problem, pool)
        try:
            [result] = pool.map(work, [attempt], self._check, attempt.call_off)
        except LimitReached as stop:
            if stop.reason not in ("timeout", "max_memory"):  # Its bound is an answer too.
                self._compare_at_rest(attempt)
            raise
        finally:
            self._catch_up(attempt)
        self._compare_at_rest(attempt)
        return attempt, result

    def _check(self) -> None:
        if (attempt := self._attempt) is not None:
            self._catch_up(attempt)
            self._compare(attempt)
        self._watch.check(self)

    def _compare(self, attempt: A) -> None:
        while attempt.samples and self._cross_check.is_affordable():
            side, states = attempt.samples.popleft()
            self._cross_check.check(states, self.expanded, side)

    def _compare_at_rest(self, attempt: A) -> None:
        attempt.sample()
        self._compare(attempt)

    @passes_signal_errors
    def _confirm_the_end(self, attempt: A) -> None:
        """Compare with Python once more, whatever that costs, before saying that all is seen."""
        attempt.samples.clear()
        attempt.sample(is_last=True)
        for side, states in dict(attempt.samples).items():
            self._cross_check.check(states, self.expanded, side, is_last=True)

    def close(self) -> None:
        if self._pool is not None:
            return_pool(self._pool)
        self._pool = self._attempt = self._problem = None
        vars(self).pop("_cross_check", None)
