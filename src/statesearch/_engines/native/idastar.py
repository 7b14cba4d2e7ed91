"""IDA*, on several threads.

A round begins on one thread. If it proves long, other walkers join the first where it stands, and
they take the subtrees in turn. The first goal or exception in the order of a lone search is the
round's outcome, so a walker that meets one calls off only those that are further on.
"""

from __future__ import annotations

import math
import threading
from bisect import bisect_left
from collections.abc import Iterable
from functools import partial
from typing import Any

from statesearch._compiler import Function, Words
from statesearch._core import CompileError, Rules, Watch
from statesearch._engines.native.children import add_children
from statesearch._engines.native.costs import number_of
from statesearch._engines.native.problem import CompiledProblem
from statesearch._engines.native.runner import Attempt, NativeSearch, Sample
from statesearch._engines.native.status import (
    DEAD_END,
    GOAL,
    OVERTAKEN,
    PAUSED,
    GuardFailure,
)
from statesearch._engines.native.storage import MEMORY_SHARE
from statesearch._engines.native.transpositions import fill_slots
from statesearch._engines.native.walker import (
    LAST_PLACE,
    TICKET,
    Walker,
    fill_buckets,
    leave_subtree,
    walk,
)
from statesearch._engines.search import whole_part
from statesearch._engines.ties import is_out_of_reach
from statesearch._engines.workers import Cancelled, WorkerPool
from statesearch._state import HIGHEST

# These count expansions.
_ALONE = 4096
"""About what it costs to set a thread to work on a round."""
_BETWEEN_PAUSES, _TO_SPECIALIZE = 2**17, 2**17
_LEAST_TOP, _MOST_TOP = 256, 2**13
"""The size of the top of the tree, for each thread. Between these, it is a share of a round."""
_TOP_SHARE = 1 / 512

_LLVM_BYTES = 2**30
_NOTED, _MOST_NOTED = 2**23, 2**26
"""The bytes for the subtrees that one walker notes, and that all do."""


def _shared_words(ticket: int, last_place: int) -> Words:
    shared = Words.of((), 3 * LAST_PLACE) + LAST_PLACE
    shared[TICKET], shared[LAST_PLACE] = ticket, last_place
    return shared


class _Rounds(Attempt):
    """The walkers, of which the first leads, and the bound that they have reached."""

    def __init__(
        self, problem: CompiledProblem, watch: Watch, pool: WorkerPool, *, is_mixed: bool
    ) -> None:
        super().__init__(problem, watch)
        self.bound: float = 0
        self._pool, self._is_mixed = pool, is_mixed
        # Only a lone walker that notes no subtrees reaches `max_states` where Python does.
        is_free = watch.limits.max_states == math.inf
        self._threads = pool.size if is_free else 1
        shares = _MOST_NOTED / self._threads, MEMORY_SHARE * watch.limits.max_memory / self._threads
        self._budget = min(_NOTED, *shares) * is_free
        self._walkers: list[Walker] = []
        self._specialized: dict[str, Function] = {}
        self._last_round = 0
        self._lock = threading.Lock()

    @property
    def states(self) -> int:
        return sum(walker.found for walker in self._walkers)

    @property
    def expanded(self) -> int:
        return sum(walker.expanded for walker in self._walkers)

    def _some_expanded(self, *, with_first: bool) -> Iterable[Sample]:
        if with_first and len(starts := self.problem.rules.starts) == 1:
            yield 0, starts
        if (leader := self._walkers[0]).latest:
            yield 0, [self.problem.states.read(leader.row_at(leader.latest))]

    def call_off(self) -> None:
        super().call_off()
        for walker in self._walkers:
            walker.cancel[0] = 1

    def _add_walker(self) -> Walker:
        self._walkers.append(walker := Walker(self.problem, self.watch, is_mixed=self._is_mixed))
        self.check_cancel()
        return walker

    def search(self) -> list[Any] | None:
        """The states along the solution, if there is one."""
        leader, word, limits = self._add_walker(), 0, self.watch.limits
        leader.load_starts(list(map(self.problem.states.flatten, self.problem.rules.starts)))
        while word != DEAD_END:
            self.bound = number_of(word) if self._is_mixed else word
            if is_out_of_reach(self.bound, limits.reach):
                raise limits.out_of_reach()
            before = self.expanded
            leader.begin_round(word)
            status, walker = self._finish_round(leader)
            self.sample()
            if status == GOAL:
                return self.problem.states.read_all(walker.path())
            word, self._last_round = walker.next_bound, self.expanded - before
        return None

    def _finish_round(self, leader: Walker) -> tuple[int, Walker]:
        """``GOAL`` and the walker that stands at it, or else 0 and the one with the next bound."""
        before, most = leader.expanded, 2 * self._threads * _ALONE
        if self._threads == 1:
            most = HIGHEST
        elif self._last_round > most:
            most = _ALONE
        while (status := self._walk(leader, most)) == PAUSED:
            if leader.expanded - before > leader.depth:  # Or else it may be going straight there.
                break
        if status == PAUSED and (split := self._choose_split(leader)):
            return self._walk_together(leader, split)
        return self._walk(leader) if status == PAUSED else status, leader

    def _walk(self, walker: Walker, most: int = HIGHEST) -> int:
        """Expand up to ``most`` more nodes. Pauses are for samples, and for better code."""
        end, leads = walker.expanded + most, walker is self._walkers[0]
        while True:
            if self.expanded > _ALONE:
                walker.note_subtrees(self._budget)
                if leads and len(self._specialized) < 2:
                    self._specialize(walker)
            walker.add_children = self._specialized.get("add_children", walker.add_children)
            kernel = self._specialized.get("walk", self.problem.kernels["walk"])
            step = min(4 * walker.expanded + 1, _BETWEEN_PAUSES) if leads else _BETWEEN_PAUSES
            walker.pause = min(walker.expanded + step, end)
            if (status := kernel(walker)) < 0:
                walker.resume(status)
            elif status != PAUSED or walker.expanded > end:
                return status
            elif leads:
                self.sample()

    def _specialize(self, walker: Walker) -> None:
        """Take any code that is ready for rows of just this size, and ask for it when that pays."""
        problem, has_room = self.problem, self.watch.limits.max_memory >= _LLVM_BYTES
        may_make = has_room and self.expanded >= _TO_SPECIALIZE
        entries = ("add_children", problem.program), ("walk", problem.kernel_program)
        for (name, program), constants in zip(entries, walker.constants(), strict=True):
            if function := program.specialized(name, constants, may_make=may_make):
                self._specialized[name] = function

    def _choose_split(self, leader: Walker) -> int:
        """The least depth at which the rest of the tree has a large top, or 0 if it is small."""
        share = _TOP_SHARE * self._last_round / self._threads
        size = self._threads * int(min(max(share, _LEAST_TOP), _MOST_TOP))
        scout = self._walkers[1] if self._walkers[1:] else self._add_walker()

        def is_large(split: int) -> bool:
            self._join(scout, leader, split, _shared_words(HIGHEST - 2, 2 * size))
            scout.repeat = 0  # So it leaves its table alone.
            try:
                return self._walk(scout, size) != 0
            except (GuardFailure, CompileError):  # It counts only when met in its turn.
                return True

        low, high = 0, 1
        while not is_large(high):
            if high > leader.depth and scout.place <= 2:
                return 0
            low, high = high, 2 * high
        return bisect_left(range(high), True, low + 1, key=is_large)

    def _join(self, walker: Walker, leader: Walker, split: int, shared: Words) -> None:
        walker.follow(leader)
        walker.share(split, shared)
        self.problem.kernels["leave_subtree"](walker)

    def _walk_together(self, leader: Walker, split: int) -> tuple[int, Walker]:
        while len(self._walkers) < self._threads:
            self._add_walker()
        shared, helpers = _shared_words(3, HIGHEST), self._walkers[1:]
        for helper in helpers:
            self._join(helper, leader, split, shared)
            helper.table.copy(leader.table)
        leader.share(split, shared)
        outcomes: dict[int, Walker | Exception] = {}
        tasks = [self._pool.submit(partial(self._take_part, each, outcomes)) for each in helpers]
        self._take_part(leader, outcomes)
        for task in tasks:
            task.run()
            task.result(lambda: None)
        self.check_cancel()
        if not outcomes:
            return 0, min(self._walkers, key=lambda walker: walker.next_rank)
        if isinstance(first := outcomes[min(outcomes)], Walker):
            return GOAL, first
        try:
            raise first
        finally:  # Its traceback holds this frame.
            outcomes.clear()
            del first

    def _take_part(self, walker: Walker, outcomes: dict[int, Walker | Exception]) -> None:
        outcome: Walker | Exception = walker
        try:
            if self._walk(walker) in (0, OVERTAKEN):
                return
        except Cancelled:
            return
        except Exception as error:
            outcome = error.with_traceback(None)
        with self._lock:
            outcomes.setdefault(walker.place, outcome)
            walker.shared[LAST_PLACE] = last = min(outcomes)
        for other in self._walkers:
            if other.place > last:
                other.cancel[0] = 1


class NativeIDAStar(NativeSearch[_Rounds]):
    """A ``PathSearch``."""

    kernels = walk, leave_subtree, fill_buckets, fill_slots
    adapters = (add_children,)

    def __init__(self, sides: list[Rules], watch: Watch, threads: int = 1) -> None:
        super().__init__(sides, watch, threads)
        self.lower_bound: float = 0

    @property
    def depth(self) -> int:
        return whole_part(self.lower_bound)

    def _begin(self, problem: CompiledProblem, pool: WorkerPool) -> _Rounds:
        return _Rounds(problem, self._watch, pool, is_mixed=self._is_mixed)

    def _catch_up(self, attempt: _Rounds) -> None:
        super()._catch_up(attempt)
        self.lower_bound = max(self.lower_bound, attempt.bound)

    def run(self) -> list[Any] | None:
        attempt, path = self._run(_Rounds.search)
        if path is None:
            self._confirm_the_end(attempt)
        return path
