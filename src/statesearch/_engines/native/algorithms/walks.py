"""Random walks, up to the first goal. Threads take the walks of a *batch* in turn.

They work on rows, and store nothing. The first walk to meet a goal or a fault is the outcome, so a
walker that meets one calls off only those that are further on.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import partial
from itertools import chain
from typing import Any

import attrs

from statesearch._compiler import CACHE_LINE, CANCELLED, Struct, Words, fetch_add, peek
from statesearch._core import CompileError, LimitReached, Rules, Watch
from statesearch._engines.native.chunk import Chunk, ask
from statesearch._engines.native.driver import Algorithm, NativeSearch, Sample
from statesearch._engines.native.problem import CompiledProblem
from statesearch._engines.native.status import FULL, GOAL, PAUSED
from statesearch._engines.native.storage import MEMORY_SHARE
from statesearch._engines.walks import Walks, choice, key_of
from statesearch._engines.workers import WorkerPool
from statesearch._state import HIGHEST

__unchecked__ = True

_MOST_WALKS, _CHUNK_BYTES = 2**12, 2**20
_UNORDERED = (
    "A walk picks a move by its place, and these moves come in the order of a set, which machine "
    'code does not keep.\nLoop over sorted(...) of the set, or use engine="python".'
)


class Batch(Struct):
    """What the walkers share."""

    starts: Words
    start_count: int
    salt: int
    most_moves: int
    first: int
    size: int
    turn: Words
    """Its first walk, their number, and how many have been taken."""
    lengths: Words
    """How many states each has visited."""


class RandomWalker(Chunk):
    """It stands in ``row``."""

    place: int
    """Its walk within the batch."""
    visited: int


def take_walks(walker: RandomWalker, batch: Batch) -> int:
    """Gives 0 once the batch is over, or else how its walk has ended."""
    while (place := fetch_add(batch.turn, 1)) < batch.size:
        walker.place = place
        if status := _walk(walker, batch, key_of(batch.salt, batch.first + place)):
            fetch_add(batch.turn, batch.size)
            return status
    return 0


def _walk(walker: RandomWalker, batch: Batch, key: int) -> int:
    row, width, step, status = walker.row, walker.state_width, 0, 0
    chosen = batch.starts + width * choice(key, 0, batch.start_count)
    while chosen:
        for leaf in range(width):
            row[leaf] = chosen[leaf]
        walker.visited, step, chosen = walker.visited + 1, step + 1, Words.at(0)
        status = CANCELLED if peek(walker.cancel) else ask(walker, walker.is_goal, row)
        if not status and step <= batch.most_moves:
            chosen, status = _choose_move(walker, key, step)
    batch.lengths[walker.place] = step
    return status


def _choose_move(walker: RandomWalker, key: int, step: int) -> tuple[Words, int]:
    """The next row, which is null at the end of the walk, and any status."""
    moves, row, rows, room, skip = walker.successors, walker.row, walker.rows, walker.capacity, 0
    while (count := ask(walker, moves, row, rows, room, skip, 0)) == FULL:
        skip += room
    if count < 0 or walker.is_unordered or not skip + count:
        return Words.at(0), PAUSED if walker.is_unordered else count
    place = choice(key, step, skip + count)
    if place >= skip:
        return rows + (walker.state_width + 1) * (place - skip), 0
    status = ask(walker, moves, row, rows, 1, place, 0)
    return (rows, 0) if status == FULL else (Words.at(0), status)


@attrs.define
class _Done:
    """The walks that are over. They stand if the search has to begin again."""

    walks: int = 0
    states: int = 0
    depth: int = 0


class _RandomWalks(Algorithm):
    kernels = (take_walks,)

    def __init__(self, problem: CompiledProblem, watch: Watch, pool: WorkerPool) -> None:
        super().__init__(problem, watch, pool)
        self.done, self._walkers = _Done(), list[RandomWalker]()
        self._latest = problem.rules.starts[0]

    def counts(self) -> tuple[int, int, float]:
        visited = sum(walker.visited for walker in self._walkers)
        states = self.done.states + visited
        return states, states - self.done.walks - bool(visited), 0

    def depth_at(self, lower_bound: float) -> int:
        return self.done.depth

    def some_expanded(self, *, with_first: bool) -> Iterable[Sample]:
        return [(0, [self._latest])]

    def call_off(self) -> None:
        super().call_off()
        for walker in self._walkers:
            walker.cancel[0] = 1

    def walk(self, walks: Walks, done: _Done) -> bool:
        """Whether the ``latest`` walk has a goal."""
        self.done, limits, starts = done, self.watch.limits, self.problem.rules.starts
        batch = Batch(start_count=len(starts), salt=walks.salt, lengths=Words.of((), _MOST_WALKS))
        batch.starts = Words.of(chain.from_iterable(map(self.problem.states.flatten, starts)), 1)
        batch.most_moves = int(min(limits.most_moves, limits.max_states, HIGHEST))
        self._walkers = [self._new_walker() for _ in range(self.pool.size)]
        while done.walks < walks.count:
            # Batches begin small, for the sake of `max_states` and of the check against Python.
            size = min(walks.count - done.walks, self.pool.size + done.walks, _MOST_WALKS)
            if (walker := self._take_batch(batch, int(size))) is None:
                self._count(batch.lengths.read(int(size)))
                self._note_a_state()
                continue
            walks.latest, lengths = done.walks + walker.place, batch.lengths.read(walker.place + 1)
            is_over = walker.status == GOAL or done.states + sum(lengths) > limits.max_states
            self._count(lengths if is_over else lengths[:-1])
            if is_over:
                return True
            if walker.status == PAUSED:
                raise CompileError(_UNORDERED)
            walker.cancel[0], walker.visited = 0, lengths[-1]
            if walker.is_usable(walker.status):
                walker.raise_fault(walker.status)
        return False

    def _new_walker(self) -> RandomWalker:
        budget = self.watch.limits.max_memory * MEMORY_SHARE / self.pool.size
        cancel = Words.of([0], spare=CACHE_LINE)
        walker = RandomWalker(self.problem, cancel, min(budget, _CHUNK_BYTES), self.watch.reserve)
        walker.memo_budget = budget
        return walker

    def _take_batch(self, batch: Batch, size: int) -> RandomWalker | None:
        """The walker of the first walk that has ended early, if any has."""
        batch.first, batch.size, batch.turn = self.done.walks, size, Words.of([0], CACHE_LINE)
        for walker in self._walkers:
            walker.place = walker.status = walker.visited = walker.cancel[0] = 0
            walker.use(self.problem.program.functions)
            walker.fit_arena()
        self.check_cancel()
        self.pool.share(partial(self._take_part, batch), len(self._walkers))
        self.check_cancel()
        ended = (walker for walker in self._walkers if walker.status)
        return min(ended, key=lambda walker: walker.place, default=None)

    def _take_part(self, batch: Batch, thread: int) -> None:
        walker = self._walkers[thread]
        walker.status = self.problem.kernels[take_walks](walker, batch)
        if walker.status:
            for other in self._walkers:
                if other.place > walker.place:
                    other.cancel[0] = 1

    def _note_a_state(self) -> None:
        if (leader := self._walkers[0]).yielded:
            self._latest = self.problem.states.read(leader.row.read(leader.state_width))
        self.sample()

    def _count(self, lengths: list[int]) -> None:
        """Count some walks that are over, as far as ``max_states`` allows."""
        done, most = self.done, self.watch.limits.max_states
        for walker in self._walkers:
            walker.visited = 0
        if done.states + sum(lengths) <= most:
            done.walks, done.states = done.walks + len(lengths), done.states + sum(lengths)
            done.depth = max(done.depth, max(lengths, default=0) - 1)
            return
        for length in lengths:
            if not (allowed := int(min(length, most - done.states))):
                break
            self._count([allowed])
        raise LimitReached("max_states")


class NativeWalks(NativeSearch[_RandomWalks]):
    """As ``PythonWalks``."""

    def __init__(self, walks: Walks, sides: list[Rules], watch: Watch, threads: int) -> None:
        super().__init__(_RandomWalks, sides, watch, threads)
        self._walks, self._done = walks, _Done()

    def run(self) -> list[Any] | None:
        search, has_goal = self._run(lambda search: search.walk(self._walks, self._done))
        if not has_goal:
            self._confirm_the_end(search)
        return [] if has_goal else None

    def _catch_up(self, algorithm: _RandomWalks) -> None:
        """Walks that were called off do not count."""
        (self.states, self.expanded, _), self.depth = algorithm.counts(), self._done.depth
