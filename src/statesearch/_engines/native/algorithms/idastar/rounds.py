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
from time import perf_counter
from typing import Any

from statesearch._compiler import Words
from statesearch._core import CompileError, Watch
from statesearch._engines.native.algorithms.idastar.children import add_children
from statesearch._engines.native.algorithms.idastar.transpositions import fill_slots
from statesearch._engines.native.algorithms.idastar.walker import (
    LAST_PLACE,
    TICKET,
    Walker,
    fill_buckets,
    leave_subtree,
    walk,
)
from statesearch._engines.native.costs import number_of
from statesearch._engines.native.driver import Algorithm, Sample
from statesearch._engines.native.problem import CompiledProblem
from statesearch._engines.native.specializing import Specializer
from statesearch._engines.native.status import (
    DEAD_END,
    GOAL,
    OVERTAKEN,
    PAUSED,
    GuardFailure,
)
from statesearch._engines.native.storage import MEMORY_SHARE
from statesearch._engines.ties import is_out_of_reach
from statesearch._engines.workers import Cancelled, WorkerPool
from statesearch._state import HIGHEST

# These count expansions.
_ALONE = 4096
"""About what it costs to set a thread to work on a round."""
_BETWEEN_PAUSES = 2**17
_LEAST_TOP, _MOST_TOP = 256, 2**13
"""The size of the top of the tree, for each thread. Between these, it is a share of a round."""
_TOP_SHARE = 1 / 512

_PATIENCE = 0.02
"""Specialized code is twice as fast, so it is soon worth asking for."""
_NOTED, _MOST_NOTED = 2**23, 2**26
"""The bytes for the subtrees that one walker notes, and that all do."""


def _shared_words(ticket: int, last_place: int) -> Words:
    shared = Words.of((), 3 * LAST_PLACE) + LAST_PLACE
    shared[TICKET], shared[LAST_PLACE] = ticket, last_place
    return shared


class IDAStar(Algorithm):
    """The walkers, of which the first leads, and the bound that they have reached."""

    kernels = walk, leave_subtree, fill_buckets, fill_slots
    adapters = (add_children,)

    def __init__(self, problem: CompiledProblem, watch: Watch, pool: WorkerPool) -> None:
        super().__init__(problem, watch, pool)
        self.bound: float = 0
        # Only a lone walker that notes no subtrees reaches `max_states` where Python does.
        is_free = watch.limits.max_states == math.inf
        self._threads = pool.size if is_free else 1
        shares = _MOST_NOTED / self._threads, MEMORY_SHARE * watch.limits.max_memory / self._threads
        self._budget = min(_NOTED, *shares) * is_free
        self._walkers: list[Walker] = []
        self._code = Specializer(problem, watch, _PATIENCE)
        self._last_round = 0
        self._lock = threading.Lock()

    def counts(self) -> tuple[int, int, float]:
        return sum(walker.found for walker in self._walkers), self.expanded, self.bound

    @property
    def expanded(self) -> int:
        return sum(walker.expanded for walker in self._walkers)

    def some_expanded(self, *, with_first: bool) -> Iterable[Sample]:
        if with_first and len(starts := self.problem.rules.starts) == 1:
            yield 0, starts
        if (leader := self._walkers[0]).latest:
            yield 0, [self.problem.states.read(leader.row_at(leader.latest))]

    def call_off(self) -> None:
        super().call_off()
        for walker in self._walkers:
            walker.cancel[0] = 1

    def _add_walker(self) -> Walker:
        self._walkers.append(walker := Walker(self.problem, self.watch))
        self.check_cancel()
        return walker

    def search(self) -> bool:
        leader, word, limits = self._add_walker(), 0, self.watch.limits
        leader.load_starts(list(map(self.problem.states.flatten, self.problem.rules.starts)))
        while word != DEAD_END:
            self.bound = number_of(word) if self.problem.is_mixed else word
            if is_out_of_reach(self.bound, limits.reach):
                raise limits.out_of_reach()
            before = self.expanded
            leader.begin_round(word)
            status, walker = self._finish_round(leader)
            self.sample()
            if status == GOAL:
                self._path = self.problem.states.read_all(walker.path())
                return True
            word, self._last_round = walker.next_bound, self.expanded - before
        return False

    def result(self) -> list[Any]:
        return self._path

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
            walker.use(self._code.methods)
            step = min(4 * walker.expanded + 1, _BETWEEN_PAUSES) if leads else _BETWEEN_PAUSES
            walker.pause, began = min(walker.expanded + step, end), perf_counter()
            status = self._code[walk](walker)
            if leads:
                self._code.spend(perf_counter() - began, (walk,), walker)
            if status < 0:
                walker.resume(status)
            elif status != PAUSED or walker.expanded > end:
                return status
            elif leads:
                self.sample()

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
        self.problem.kernels[leave_subtree](walker)

    def _walk_together(self, leader: Walker, split: int) -> tuple[int, Walker]:
        while len(self._walkers) < self._threads:
            self._add_walker()
        shared, helpers = _shared_words(3, HIGHEST), self._walkers[1:]
        for helper in helpers:
            self._join(helper, leader, split, shared)
            helper.table.copy(leader.table)
        leader.share(split, shared)
        outcomes: dict[int, Walker | Exception] = {}
        tasks = [self.pool.submit(partial(self._take_part, each, outcomes)) for each in helpers]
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
