"""One breadth-first sweep with one program and one packing, a batch at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import wait
from functools import partial
from time import perf_counter

import numpy as np

from statesearch._core import LimitReached
from statesearch._engines.compiled.layout.packing import Rows
from statesearch._engines.compiled.running import blocks
from statesearch._engines.compiled.running.blocks import Chunk, Plan
from statesearch._engines.compiled.running.run import Faulted, Run, Setup, call
from statesearch._engines.compiled.running.storage import Chunks, Log, Seen, may_be_huge

_CHUNKS_A_THREAD = 4
# Less work than this is done sooner by one thread than by waking another.
_WORTH_A_THREAD = 0.0003
# Chunks are kept about this short, so that progress is seen and little is done past a goal.
_BATCH_SECONDS = 0.02
_MOST_SPRINT_LAYERS = 4096
_LAYER_BYTES = 64
_FEW_KEYS = 4096

Chore = Callable[[], object]


class Sweep(Run):
    """The log, the keys seen, and how far the search has got."""

    def __init__(self, setup: Setup, starts: Rows) -> None:
        plan, state, key, threads = Plan(), setup.state, setup.key, setup.threads
        budget, reserve = setup.watch.limits.max_memory, setup.watch.reserve
        self._seen = Seen(plan, key.words, threads, budget, reserve)
        # In a search that forgets, huge pages would be much of what a small one holds.
        is_huge = may_be_huge(budget) and "itself" not in setup.functions
        self.log = Log(plan, state, reserve, may_be_huge=is_huge)
        chunks = Chunks(
            plan,
            state,
            key if setup.is_keyed else None,
            threads * _CHUNKS_A_THREAD,
            budget,
            reserve,
        )
        super().__init__(setup, plan, chunks)
        self.ends: list[int] = []
        """Where each whole layer ends in the log."""
        self.goal: int | None = None
        self.exhausted = False
        self._starts, self._pool, self._threads = starts, setup.pool, threads
        self._max_states = setup.watch.limits.max_states
        self._sprint_ends = np.zeros(_MOST_SPRINT_LAYERS, np.int64)
        plan.ends = self._sprint_ends.ctypes.data
        self._most_capacity = plan.capacity
        self._oldest = 0  # the first state whose key the shards still hold
        self._skip = 0
        self._seconds = _WORTH_A_THREAD / 4  # to expand a state, lately
        self._branching = 16.0  # successors kept for each state, lately

    @property
    def states(self) -> int:
        return self._plan.tail

    @property
    def expanded(self) -> int:
        return self._plan.head

    def _latest(self, most: int) -> bytes:
        return self.log.packed(max(self.states - most, self.expanded), self.states)

    def advance(self, max_depth: float) -> None:
        """Add layers up to ``max_depth``, unless a goal or the end of the space comes first."""
        if not self.ends:
            self._seed()
        while len(self.ends) <= max_depth and self.goal is None and not self.exhausted:
            is_whole = self._plan.head == (0, *self.ends[-2:])[-2] and not self._skip
            if is_whole and not self._plan.is_goal:
                self._forget()
            elif not (self._plan.is_goal or self._plan.itself) and len(self.ends) > 1:
                # Parents are in order, so no state still to be expanded looks further back.
                self.log.forget(self.log.parent(self._plan.head), self._plan.head)
            self._plan.looks_back = len(self.ends) > 1
            if not (is_whole and self._sprint(max_depth)):
                self._batch()

    def path(self) -> list[int]:
        """The places in the log from a start to the goal."""
        assert self.goal is not None
        places, starts = [self.goal], self.ends[0] if self.ends else self.states
        while places[-1] >= starts:
            places.append(self.log.parent(places[-1]))
        return places[::-1]

    def _call(self, kernel: int, *arguments: int) -> int:
        return call(kernel, self._plan.address, *arguments)

    def _run(self, kernel: int, count: int, threads: int, chores: Iterable[Chore] = ()) -> None:
        """Run a kernel for each chunk or shard below ``count``, after some other work."""
        self._plan.turn = 0
        work = partial(self._call, self._plan.share, kernel, count)
        others = [self._pool.submit(work) for _ in range(min(threads, self._threads) - 1)]
        for chore in chores:
            chore()
        work()
        wait([other for other in others if not other.cancel()])
        self._check_cancel()

    def _seed(self) -> None:
        chunk, done = self._chunks.all[0], 0
        while done < len(self._starts) and self.goal is None:
            rows = self._starts[done : done + self._plan.capacity]
            self._absorb(chunk, rows)
            self._call(self._plan.route, chunk.address)
            if self._is_usable(chunk):
                self._insert([chunk])
                self._commit([chunk])
                self._raise_fault(chunk)
                done += len(rows)
        if self.goal is None:
            self.ends.append(self.states)

    def _forget(self) -> None:
        """Between layers, let go of what no path, and no move of a reversible problem, needs."""
        plan, first = self._plan, (0, 0, *self.ends[-3:])[-3]
        self.log.forget(first, plan.head)
        if not plan.itself:
            return
        # Only the part of a buffer that is used takes memory. Keep that small beside the layers.
        share = (plan.tail - first) // (4 * len(self._chunks.all))
        plan.capacity = min(self._most_capacity, max(share, _FEW_KEYS))
        if first - self._oldest < max((plan.tail - first) // 4, _FEW_KEYS):
            return
        for _ in self._seen.clear():
            self._check_cancel()
        successors, plan.successors, plan.looks_back = plan.successors, plan.itself, 0
        self._oldest = first
        while first < plan.tail:
            chunks = self._chunks.all[: -(-(plan.tail - first) // plan.capacity)]
            end = self._expand(chunks, first, min(plan.tail - first, plan.capacity * len(chunks)))
            self._insert(chunks)
            first = end
        plan.successors = successors

    def _expand(self, chunks: Sequence[Chunk], first: int, total: int) -> int:
        for number, chunk in enumerate(chunks):
            chunk.first = first + total * number // len(chunks)
            chunk.last = first + total * (number + 1) // len(chunks)
            chunk.skip = self._skip
        self._run(self._plan.expand, len(chunks), len(chunks))
        return first + total

    def _sprint(self, max_depth: float) -> bool:
        """Run thin layers without coming back to Python for each. Returns whether any was run."""
        plan, chunk = self._plan, self._chunks.all[0]
        plan.widest = int(2 * _WORTH_A_THREAD / self._seconds)
        self.log.make_room(plan.tail + min(plan.tail, 4 * plan.widest, 2**12))
        plan.most_states = int(min(self.log.room, self._max_states, plan.tail + 64 * plan.widest))
        plan.most_layers = int(min(_MOST_SPRINT_LAYERS, max_depth + 1 - len(self.ends)))
        # Thin layers fill Python's lists faster than the caller's thread looks at the memory.
        self._setup.watch.reserve(_LAYER_BYTES * min(plan.most_layers, len(self.ends)))
        head, began = plan.head, perf_counter()
        needs_a_look = self._call(plan.sprint)
        self.ends += self._sprint_ends[: plan.layers].tolist()
        if plan.layers:
            self._seconds = (perf_counter() - began) / (plan.head - head)
        if needs_a_look:
            self._commit([chunk])
            self._move_on(chunk)
        return bool(plan.layers or needs_a_look)

    def _batch(self) -> None:
        plan, available = self._plan, self._chunks.all
        waiting = self.ends[-1] - plan.head
        most = max(
            int(min(0.7 * plan.capacity / self._branching, _BATCH_SECONDS / self._seconds)), 1
        )
        count = min(len(available), waiting, int(waiting * self._seconds / _WORTH_A_THREAD) or 1)
        chunks, total = available[: 1 if self._skip else count], min(waiting, most * count)
        began = perf_counter()
        self._expand(chunks, plan.head, total // count if self._skip else total)
        done = [chunk.reached - chunk.first or 1 for chunk in chunks]
        self._seconds = (perf_counter() - began) * min(len(chunks), self._threads) / sum(done)
        kept = max(chunk.used / each for chunk, each in zip(chunks, done, strict=True))
        self._branching = max(kept, self._branching / 2, 1)
        # What follows a chunk that ended early would be out of order.
        early = next((number for number, chunk in enumerate(chunks) if chunk.status), len(chunks))
        chunks = chunks[: early + 1]
        if self._is_usable(chunks[-1]):
            self._insert(chunks)
            self._commit(chunks)
            self._move_on(chunks[-1])

    def _insert(self, chunks: Sequence[Chunk]) -> None:
        plan = self._plan
        plan.chunk_count = len(chunks)
        old_tables = self._seen.grow() if self._call(plan.tally) else []
        is_slow = any(table.size > 2**19 for table in old_tables)
        chores = self.log.touches(plan.tail, sum(chunk.used for chunk in chunks))
        self._run(plan.insert, plan.shard_count, self._threads if is_slow else len(chunks), chores)
        self._call(plan.allot)

    def _commit(self, chunks: Sequence[Chunk]) -> None:
        plan, end = self._plan, chunks[-1].end
        if end - plan.head >= 2**32:
            raise LimitReached("max_memory")
        while True:
            self._run(plan.commit, len(chunks), len(chunks))
            judge = next((chunk for chunk in chunks if chunk.verdict), None)
            if judge is None or judge.verdict != blocks.NO_SCRATCH:
                break
            self._chunks.grow_scratch()
        if judge is not None:
            end = judge.judged + 1
        plan.tail = int(min(end, self._max_states))
        if end > self._max_states:
            raise LimitReached("max_states")
        if judge is not None:
            if judge.verdict != blocks.GOAL:
                raise Faulted(judge.verdict, "is_goal", self.log.rows(end - 1, end)[0])
            self.goal = judge.judged

    def _raise_fault(self, chunk: Chunk) -> None:
        if chunk.status > blocks.FIRST_FAULT or self.goal is not None:
            return
        if chunk.culprit:
            raise Faulted(chunk.status, "state_key", self._row(chunk.culprit))
        row = self.log.rows(chunk.reached, chunk.reached + 1)[0]
        raise Faulted(chunk.status, "successors", row, chunk.yielded)

    def _move_on(self, last: Chunk) -> None:
        plan = self._plan
        self._raise_fault(last)
        if self.goal is not None:
            plan.head = self.log.parent(self.goal) + 1
            return
        plan.head, self._skip = last.reached, last.yielded if last.status == blocks.FULL else 0
        if plan.head == self.ends[-1]:
            if plan.tail == plan.head:
                self.exhausted = True
            else:
                self.ends.append(plan.tail)
