"""The *driver*: it runs an algorithm on other threads, and keeps the caller's for the limits,
progress, Ctrl-C and the check against Python."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, ClassVar, Generic, Self, TypeVar

from statesearch._compiler import CACHE_LINE, Monitor, Words
from statesearch._core import LimitReached, Rules, Watch, passes_signal_errors
from statesearch._engines.native.cross_check import CrossCheck
from statesearch._engines.native.monitor import Waiting
from statesearch._engines.native.problem import CompiledProblem, Kernels
from statesearch._engines.native.status import GuardFailure, restarting
from statesearch._engines.search import whole_part
from statesearch._engines.workers import Cancelled, WorkerPool, borrow_pool, return_pool
from statesearch._state import is_exact

T = TypeVar("T")
Sample = tuple[int, Iterable[Any]]
"""A side, and a state that it has expanded, to compare with Python."""


class Algorithm:
    """A search's memory, and where it stands. Only its counts may be read while it is at work."""

    kernels: ClassVar[Kernels]
    adapters: ClassVar[Kernels] = ()
    small_bits: ClassVar[int] = 0
    """Keys of up to this many bits are cheaper than others."""

    def __init__(self, problem: CompiledProblem, watch: Watch, pool: WorkerPool) -> None:
        self.problem, self.watch, self.pool = problem, watch, pool
        self.cancel = Words.of([0], spare=CACHE_LINE)
        self.samples: deque[Sample] = deque()
        self._next_sample = 1

    @classmethod
    def open(cls, sides: list[Rules], watch: Watch, threads: int) -> NativeSearch[Self]:
        """A ``PathSearch`` by this algorithm."""
        return NativeSearch(cls, sides, watch, threads)

    def counts(self) -> tuple[int, int, float]:
        """The states found and expanded, and the cost below which there is no solution."""
        raise NotImplementedError

    def depth_at(self, lower_bound: float) -> int:
        """What progress shows as the depth."""
        return whole_part(lower_bound)

    def search(self) -> bool:
        """Whether there is a result. It may raise ``LimitReached``."""
        raise NotImplementedError

    def result(self) -> list[Any]:
        """The states along the solution, unless the class says otherwise."""
        raise NotImplementedError

    def some_expanded(self, *, with_first: bool) -> Iterable[Sample]:
        """A state that was expanded lately, perhaps after the very first ones."""
        raise NotImplementedError

    def sample(self, *, is_last: bool = False) -> None:
        """Add to the samples, ever more rarely. It is for the thread that does the work."""
        if (expanded := self.counts()[1]) >= (1 if is_last else self._next_sample):
            self.samples += self.some_expanded(with_first=self._next_sample == 1)
            self._next_sample = expanded + expanded // 4 + 1

    def poll(self) -> None:
        """The caller's thread calls this now and then, and at once after :meth:`call_off`."""

    def call_off(self) -> None:
        """Make the work end soon, from another thread."""
        self.cancel[0] = 1
        self.problem.errands.call_off()
        self.poll()

    def check_cancel(self) -> None:
        """Raise ``Cancelled`` if the work has been called off."""
        if self.cancel[0]:
            raise Cancelled


A = TypeVar("A", bound=Algorithm)


class NativeSearch(Generic[A]):
    """A ``PathSearch`` that is ``Compilable``.

    It begins its algorithm again only for what no repacking can mend: new machine code, or wider
    rows or costs on the stack of IDA*, which stores no states.
    """

    engine = "compiled"
    hands_back_states = False
    is_finding = True

    def __init__(self, algorithm: type[A], sides: list[Rules], watch: Watch, threads: int) -> None:
        self.states = self.expanded = self.depth = 0
        self.lower_bound = sides[0].least_cost
        self._class, self._sides, self._watch, self._threads = algorithm, sides, watch, threads
        self._pool: WorkerPool | None = None
        self._problem: CompiledProblem | None = None
        self._algorithm: A | None = None

    def compile(self, monitor: Monitor | None = None) -> CompiledProblem:
        """Compile the problem, unless that has been done."""
        if self._problem is None:
            self._problem = CompiledProblem(
                self._sides,
                self._class.kernels,
                monitor or Waiting(self._watch, self),
                self._class.small_bits,
                self._class.adapters,
                hands_back_states=self.hands_back_states,
                may_defer=True,
            )
            self._cross_check = CrossCheck(self._problem, self._watch)
        return self._problem

    def decodes_exactly(self) -> bool:
        """Whether the states that it hands back are of the very classes that Python's would be."""
        return is_exact(self.compile().states.shape)

    def run(self) -> list[Any] | None:
        algorithm, has_result = self._run(self._class.search)
        if has_result:
            return algorithm.result()
        self._confirm_the_end(algorithm)
        return None

    @passes_signal_errors
    def _run(self, work: Callable[[A], T]) -> tuple[A, T]:
        """The algorithm that got through ``work``, and what that gave."""
        self._watch.check(self)
        problem = self.compile()
        return restarting(partial(self._try, problem, work), partial(self._widen, problem))

    def _widen(self, problem: CompiledProblem, failure: GuardFailure) -> None:
        self._algorithm = None
        problem.widen(failure, 0)

    def _try(self, problem: CompiledProblem, work: Callable[[A], T]) -> tuple[A, T]:
        pool = self._pool = self._pool or borrow_pool(self._threads)
        algorithm = self._algorithm = self._algorithm or self._class(problem, self._watch, pool)
        try:
            with problem.errands.taken(pool, lambda: algorithm.counts()[0]):
                [result] = pool.map(
                    work, [algorithm], partial(self._check, algorithm), algorithm.call_off
                )
        except LimitReached as stop:
            if stop.reason not in ("timeout", "max_memory"):  # A bound, too, must be right.
                self._compare(algorithm, is_at_rest=True)
            raise
        finally:
            self._catch_up(algorithm)
        self._compare(algorithm, is_at_rest=True)
        return algorithm, result

    def _catch_up(self, algorithm: A) -> None:
        """Take over its counts, where they are higher than they were before it began again."""
        states, expanded, lower_bound = algorithm.counts()
        self.states, self.expanded = max(self.states, states), max(self.expanded, expanded)
        self.lower_bound = max(self.lower_bound, lower_bound)
        self.depth = algorithm.depth_at(self.lower_bound)

    def _check(self, algorithm: A) -> None:
        algorithm.poll()
        self._catch_up(algorithm)
        algorithm.problem.errands.run()
        self._compare(algorithm, is_at_rest=False)
        self._watch.check(self)

    def _compare(self, algorithm: A, *, is_at_rest: bool) -> None:
        if is_at_rest:
            algorithm.sample()
        while algorithm.samples and self._cross_check.is_affordable():
            side, states = algorithm.samples.popleft()
            self._cross_check.check(states, self.expanded, side)

    @passes_signal_errors
    def _confirm_the_end(self, algorithm: A) -> None:
        """Compare with Python once more, whatever that costs, before saying that all is seen."""
        algorithm.samples.clear()
        algorithm.sample(is_last=True)
        for side, states in dict(algorithm.samples).items():
            self._cross_check.check(states, self.expanded, side, is_last=True)

    def close(self) -> None:
        if self._pool is not None:
            return_pool(self._pool)
        self._pool = self._algorithm = self._problem = None
        vars(self).pop("_cross_check", None)
