"""What the searches that go a state at a time share."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from statesearch._compiler import Address, float_bits
from statesearch._core import Rules, Watch
from statesearch._engines.native.dominance import move_slots
from statesearch._engines.native.frontier import Frontier, expand_best, open_pending
from statesearch._engines.native.problem import CompiledProblem, Kernels
from statesearch._engines.native.runner import FIRST_SAMPLES, Attempt, NativeSearch, Sample
from statesearch._engines.native.status import GOAL, OUT_OF_REACH
from statesearch._engines.native.storage import SMALL_BITS, STORE_KERNELS
from statesearch._engines.native.store import StateStore
from statesearch._engines.search import whole_part
from statesearch._engines.workers import WorkerPool
from statesearch._state import HIGHEST

FRONTIER_KERNELS: Kernels = open_pending, *STORE_KERNELS, expand_best, move_slots


class FrontierAttempt(Attempt):
    """A frontier for each side."""

    def __init__(self, problem: CompiledProblem, watch: Watch) -> None:
        super().__init__(problem, watch)
        self.store = StateStore(problem, watch, self.cancel)
        self.sides = [Frontier(self.store, n) for n in range(len(problem.sides))]
        self.reach = int(min(watch.limits.reach, HIGHEST))

    @property
    def states(self) -> int:
        return sum(side.registry.states for side in self.sides)

    @property
    def expanded(self) -> int:
        return sum(side.expanded for side in self.sides)

    def _some_expanded(self, *, with_first: bool) -> Iterable[Sample]:
        for number, side in enumerate(self.sides):
            yield from ((number, each) for each in side.some_expanded(FIRST_SAMPLES * with_first))

    def seed(self) -> int:
        """Open each side's starts, once. Gives ``GOAL`` if the sides meet, and otherwise 0."""
        if self.states:
            return 0
        pairs = zip(self.sides, self.problem.sides, strict=True)
        return any(side.seed(rules.starts) for side, rules in pairs) * GOAL

    def finish(self, kernel: str, *arguments: Address) -> int:
        """Call a kernel, and give it what it stops for, until it has an outcome."""
        while (status := self.problem.kernels[kernel](*arguments)) < 0:
            self._working_side().resume(status)
            self.sample()
        self.sample()
        return status

    def finish_within(self, kernel: str, cost: float, is_beyond: Callable[[float], bool]) -> int:
        """Call a kernel of the only side, until it has an outcome or a priority ``is_beyond``.

        None up to ``cost`` is. Python is asked about each higher one, for it may be a tie.
        """
        [frontier] = self.sides
        is_mixed = frontier.chunk.is_mixed
        frontier.limit = float_bits(cost + 0.0) if is_mixed else int(min(cost, HIGHEST))
        while (status := self.finish(kernel, frontier)) == OUT_OF_REACH:
            if is_beyond(frontier.priority(priority := frontier.open_list.heap[0])):
                break
            frontier.limit = priority
        return status

    def _working_side(self) -> Frontier:
        return self.sides[0]

    def path(self, side: int) -> list[Any]:
        """The states from one of this side's starts to the node that it found."""
        frontier = self.sides[side]
        return list(frontier.registry.path(frontier.found))

    def search(self) -> int:
        """Gives ``GOAL``, ``OUT_OF_REACH``, or 0 at the end of the space."""
        raise NotImplementedError

    def lower_bound(self) -> float:
        """No solution costs less."""
        raise NotImplementedError

    def result(self) -> list[Any]:
        """What was looked for, after ``GOAL``."""
        raise NotImplementedError


class NativePathSearch(NativeSearch[FrontierAttempt]):
    """A ``PathSearch``."""

    attempt_class: type[FrontierAttempt]
    small_bits = SMALL_BITS

    def __init__(self, sides: list[Rules], watch: Watch, threads: int = 1) -> None:
        super().__init__(sides, watch)
        self.lower_bound: float = 0

    @property
    def depth(self) -> int:
        return whole_part(self.lower_bound)

    def _begin(self, problem: CompiledProblem, pool: WorkerPool) -> FrontierAttempt:
        return self.attempt_class(problem, self._watch)

    def _catch_up(self, attempt: FrontierAttempt) -> None:
        super()._catch_up(attempt)
        self.lower_bound = max(self.lower_bound, attempt.lower_bound())

    def run(self) -> list[Any] | None:
        attempt, status = self._run(lambda attempt: attempt.search())
        if status == OUT_OF_REACH:
            raise self._watch.limits.out_of_reach()
        if status == GOAL:
            return attempt.result()
        self._confirm_the_end(attempt)
        return None


class NativeCostSearch(NativePathSearch):
    """One whose attempts can take either kind of word for a cost. See ``costs``."""

    def _begin(self, problem: CompiledProblem, pool: WorkerPool) -> FrontierAttempt:
        attempt = super()._begin(problem, pool)
        attempt.sides[0].chunk.is_mixed = self._is_mixed
        return attempt
