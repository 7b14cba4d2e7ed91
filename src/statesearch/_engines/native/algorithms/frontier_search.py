"""What the algorithms that go a state at a time share."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import zip_longest
from typing import Any, ClassVar, ParamSpec

from statesearch._core import Watch
from statesearch._engines.native.cross_check import FIRST_SAMPLES
from statesearch._engines.native.dominance import move_slots
from statesearch._engines.native.driver import Algorithm, Sample
from statesearch._engines.native.frontier import Frontier
from statesearch._engines.native.lookahead import foresee, prepare
from statesearch._engines.native.problem import CompiledProblem, Kernels
from statesearch._engines.native.relaxation import open_pending, seed
from statesearch._engines.native.status import GOAL, OUT_OF_REACH
from statesearch._engines.native.storage import SMALL_BITS, STORE_KERNELS, rank_priorities
from statesearch._engines.native.store import StateStore
from statesearch._engines.workers import WorkerPool
from statesearch._state import HIGHEST

P = ParamSpec("P")

FRONTIER_KERNELS: Kernels = (
    open_pending,
    *STORE_KERNELS,
    rank_priorities,
    move_slots,
    foresee,
    prepare,
)


class FrontierSearch(Algorithm):
    """A frontier for each side."""

    small_bits = SMALL_BITS
    hot: ClassVar[Kernels]
    """Those of its kernels that are worth specializing."""

    def __init__(self, problem: CompiledProblem, watch: Watch, pool: WorkerPool) -> None:
        super().__init__(problem, watch, pool)
        self.store = StateStore(problem, watch, self.cancel, pool)
        self.sides = [Frontier(self.store, n, self.hot) for n in range(len(problem.sides))]
        self.frontier, self.reach = self.sides[0], int(min(watch.limits.reach, HIGHEST))

    def _lower_bound(self) -> float:
        raise NotImplementedError

    def counts(self) -> tuple[int, int, float]:
        states = sum(side.registry.states for side in self.sides)
        return states, sum(side.expanded for side in self.sides), self._lower_bound()

    def some_expanded(self, *, with_first: bool) -> Iterable[Sample]:
        samples = [side.some_expanded(FIRST_SAMPLES * with_first) for side in self.sides]
        return [(n, x) for turn in zip_longest(*samples) for n, x in enumerate(turn) if x]

    def poll(self) -> None:
        for side in self.sides:
            side.poll()

    def seed(self) -> int:
        """Open each side's starts, once. Gives ``GOAL`` if the sides meet, and otherwise 0."""
        if self.frontier.registry.count:
            return 0
        pairs = zip(self.sides, self.problem.sides, strict=True)
        return any(seed(side, rules.starts) for side, rules in pairs) * GOAL

    def finish(self, kernel: Callable[P, int], *arguments: P.args, **named: P.kwargs) -> int:
        """Call a kernel, and give it what it stops for, until it has an outcome."""
        while True:
            for side in self.sides:
                side.chunk.use(self.store.code.methods)
            if (status := self.store.code[kernel](*arguments, **named)) < 0:
                self._resume(status)
            self.sample()
            if status >= 0:
                return status

    def _resume(self, status: int) -> None:
        self._working_side().resume(status)

    def has_goal(self, status: int) -> bool:
        """What :meth:`search` gives or raises, for a kernel's outcome."""
        if status == OUT_OF_REACH:
            raise self.watch.limits.out_of_reach()
        return status == GOAL

    def _working_side(self) -> Frontier:
        return self.frontier

    def result(self) -> list[Any]:
        return list(self.frontier.registry.path(self.frontier.found))
