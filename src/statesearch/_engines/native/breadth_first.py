"""Breadth-first search on all the threads, a batch at a time. ``layer_kernels`` has the steps."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from operator import sub
from time import perf_counter
from typing import Any, ClassVar

from statesearch._compiler import CACHE_LINE, Array, Words
from statesearch._core import LimitReached, Rules, SizedStates, Watch
from statesearch._engines.native.layer_kernels import (
    COMMIT,
    EXPAND,
    INSERT,
    KERNELS,
    LayerChunk,
    Layers,
)
from statesearch._engines.native.problem import CompiledProblem, Kernels
from statesearch._engines.native.runner import FIRST_SAMPLES, Attempt, NativeSearch
from statesearch._engines.native.status import FULL, GOAL
from statesearch._engines.native.storage import (
    BITMAP_BITS,
    MEMORY_SHARE,
    KeyBatch,
    Pages,
    StateLog,
    VisitedSet,
    may_be_huge,
    parent_of,
)
from statesearch._engines.search import sample
from statesearch._engines.workers import WorkerPool
from statesearch._state import Codec, PackedStates

_CHUNKS_A_THREAD = 4
# Less work than this is done sooner by one thread than by waking another.
_WORTH_A_THREAD = 0.0003
# Chunks are kept about this short, so that progress is seen and little is done past a goal.
_BATCH_SECONDS = 0.02
_MOST_THIN_LAYERS = 4096
_LAYER_BYTES = 64
_FEW_KEYS = 4096


class LayeredAttempt(Attempt):
    """The log, the keys seen, and how far the search has got."""

    def __init__(self, problem: CompiledProblem, watch: Watch, pool: WorkerPool) -> None:
        super().__init__(problem, watch)
        self.ends: list[int] = []
        """Where each whole layer ends in the log."""
        self.goal: int | None = None
        self.exhausted = False
        self._pool, self._kernels, self._rules = pool, problem.kernels, problem.rules
        memory, reserve = watch.limits.max_memory, watch.reserve
        # In a search that forgets, huge pages would be much of what a small one holds.
        is_huge = may_be_huge(memory) and not self._rules.forgets
        self.log = StateLog(self.codec.packing.words, reserve, may_be_huge=is_huge)
        key_words, ends = problem.keys.packing.words, Pages(8 * _MOST_THIN_LAYERS)
        self._visited = VisitedSet(key_words, pool.size, memory, reserve, self.cancel)
        self._layers = Layers(
            log=self.log,
            visited=self._visited,
            turn=Words.of([0], spare=CACHE_LINE),
            ends=Words(ends.address, ends),
        )
        self._most_chunks = pool.size * _CHUNKS_A_THREAD
        self._chunks: list[LayerChunk] = []
        self._batches: list[KeyBatch] = []
        self._add_chunks(1)
        self._capacity = self._most_capacity = self._chunks[0].capacity
        self._oldest = 0  # the first state whose key the shards still hold
        self._skip = 0  # how many successors of the head an earlier batch took
        self._seconds = _WORTH_A_THREAD / 32  # to expand a state, lately
        self._branching = 16.0  # successors kept for each state, lately

    @property
    def states(self) -> int:
        return self._layers.tail

    @property
    def expanded(self) -> int:
        return self._layers.head

    def latest(self, most: int) -> bytes:
        return self.log.packed(max(self.states - most, self.expanded), self.states)

    def _some_expanded(self, *, with_first: bool) -> Iterable[tuple[int, bytes]]:
        last = self.expanded - 1
        places = *range(min(last, FIRST_SAMPLES) * with_first), last
        return [(0, self.log.packed_at([place])) for place in places]

    def advance(self, max_depth: float) -> None:
        """Add layers up to ``max_depth``, unless a goal or the end of the space comes first."""
        layers, needs_paths = self._layers, self._rules.is_goal is not None
        if not self.ends:
            self._seed()
        while len(self.ends) <= max_depth and self.goal is None and not self.exhausted:
            is_whole = layers.head == (0, *self.ends[-2:])[-2] and not self._skip
            if is_whole and not needs_paths:
                self._forget()
            elif not (needs_paths or self._rules.forgets) and len(self.ends) > 1:
                # Parents are in order, so no state still to be expanded looks further back.
                self.log.forget(parent_of(self.log.parents, layers.head), layers.head)
            layers.looks_back = len(self.ends) > 1
            if not (is_whole and self._expand_thin_layers(max_depth)):
                self._expand_batch()
            self.sample()

    def path(self) -> bytes:
        """The packed states from a start to the goal."""
        assert self.goal is not None
        places, starts = [self.goal], self.ends[0] if self.ends else self.states
        parents = self.log.parents
        while places[-1] >= starts:
            places.append(parent_of(parents, places[-1]))
        return self.log.packed_at(reversed(places))

    def _add_chunks(self, count: int) -> None:
        watch = self.watch
        budget = watch.limits.max_memory * MEMORY_SHARE / self._most_chunks
        while len(self._chunks) < count:
            self._chunks.append(
                chunk := LayerChunk(self.problem, self.cancel, budget, watch.reserve)
            )
            self._batches.append(KeyBatch(self._visited, chunk.capacity))
        self._layers.chunks, self._layers.batches = Array.of(self._chunks), Array.of(self._batches)

    def _take_chunks(self, count: int) -> list[LayerChunk]:
        """The chunks for a batch. They are made when first needed, to keep small searches cheap."""
        if count > len(self._chunks):
            self._add_chunks(count)
        for chunk in (chunks := self._chunks[:count]):
            chunk.capacity = self._capacity
            chunk.fit_arena()
        return chunks

    def _share(
        self, step: int, count: int, threads: int, chores: Iterable[Callable[[], object]] = ()
    ) -> None:
        """Run a step for each chunk or shard below ``count``, after some other work."""
        self._layers.turn[0] = 0
        work = partial(self._kernels["share"], self._layers, step, count)
        others = [
            self._pool.submit(partial(work, n)) for n in range(1, min(threads, self._pool.size))
        ]
        for chore in chores:
            chore()
        work(0)
        for other in others:
            other.cancel()
            while not other.wait(1):
                pass
        self.check_cancel()

    def _seed(self) -> None:
        [chunk], starts, done = self._take_chunks(1), self._rules.starts, 0
        chunk.first = chunk.last = 0
        while done < len(starts) and self.goal is None:
            chunk.load(rows := list(map(self.codec.flatten, starts[done : done + self._capacity])))
            self._share(EXPAND, 1, 1)
            if chunk.is_usable(chunk.status):
                self._insert([chunk])
                self._commit([chunk])
                if self.goal is None:
                    chunk.raise_fault(chunk.status)
                done += len(rows)
        if self.goal is None:
            self.ends.append(self.states)

    def _forget(self) -> None:
        """Between layers, let go of what no path, and no move of a reversible problem, needs."""
        layers, first = self._layers, (0, 0, *self.ends[-3:])[-3]
        self.log.forget(first, layers.head)
        if not self._rules.forgets:
            return
        # Only the part of a buffer that is used takes memory. Keep that small beside the layers.
        kept = layers.tail - first
        share = max(kept // (4 * self._most_chunks), _FEW_KEYS)
        self._capacity = capacity = min(self._most_capacity, share)
        if first - self._oldest < max(kept // 4, _FEW_KEYS):
            return
        for _ in self._visited.clear():
            self.check_cancel()
        self._oldest, layers.looks_back = first, 0
        while first < layers.tail:
            total = min(layers.tail - first, capacity * self._most_chunks)
            for chunk in (chunks := self._take_chunks(-(-total // capacity))):
                chunk.successors = self._kernels["itself"]
            self._expand(chunks, first, total)
            # A key that is made again may need a larger arena than this chunk had.
            if all(chunk.is_usable(chunk.status) for chunk in chunks):
                self._insert(chunks)
                first += total
        for chunk in self._chunks:
            chunk.successors = self.problem.program.functions["successors"]

    def _expand_thin_layers(self, max_depth: float) -> bool:
        """Run layers without coming back to Python for each. Returns whether any was run."""
        layers, [chunk], tail = self._layers, self._take_chunks(1), self.states
        widest = int(2 * _WORTH_A_THREAD / self._seconds)
        if tail - layers.head > widest:
            return False
        self.log.make_room(tail + min(tail + 256, 4 * widest, 2**12))
        most_states = int(min(self.log.room, self.watch.limits.max_states, tail + 64 * widest))
        most_layers = int(min(_MOST_THIN_LAYERS, max_depth + 1 - len(self.ends)))
        # Thin layers fill Python's lists faster than the caller's thread looks at the memory.
        self.watch.reserve(_LAYER_BYTES * min(most_layers, len(self.ends)))
        head, began = layers.head, perf_counter()
        needs_a_look = self._kernels["expand_thin_layers"](layers, most_layers, widest, most_states)
        if count := layers.layer_count:
            self.ends += layers.ends.read(count)
            self._seconds = (perf_counter() - began) / (layers.head - head)
        if needs_a_look:
            self._commit([chunk])
            self._move_on(chunk)
        return bool(count or needs_a_look)

    def _expand_batch(self) -> None:
        head = self._layers.head
        waiting = self.ends[-1] - head
        most = int(min(0.7 * self._capacity / self._branching, _BATCH_SECONDS / self._seconds)) or 1
        count = min(self._most_chunks, waiting, int(waiting * self._seconds / _WORTH_A_THREAD) or 1)
        chunks, total = self._take_chunks(1 if self._skip else count), min(waiting, most * count)
        began = perf_counter()
        self._expand(chunks, head, total // count if self._skip else total)
        done = [chunk.reached - chunk.first or 1 for chunk in chunks]
        self._seconds = (perf_counter() - began) * min(len(chunks), self._pool.size) / sum(done)
        kept = max(chunk.used / each for chunk, each in zip(chunks, done, strict=True))
        self._branching = max(kept, self._branching / 2, 1)
        # What follows a chunk that ended early would be out of order.
        early = next((number for number, chunk in enumerate(chunks) if chunk.status), len(chunks))
        chunks = chunks[: early + 1]
        if chunks[-1].is_usable(chunks[-1].status):
            self._insert(chunks)
            self._commit(chunks)
            self._move_on(chunks[-1])

    def _expand(self, chunks: Sequence[LayerChunk], first: int, total: int) -> None:
        for number, chunk in enumerate(chunks):
            chunk.first = first + total * number // len(chunks)
            chunk.last = first + total * (number + 1) // len(chunks)
            chunk.skip = self._skip
        self._share(EXPAND, len(chunks), len(chunks))

    def _insert(self, chunks: Sequence[LayerChunk]) -> None:
        layers = self._layers
        layers.chunk_count = len(chunks)
        old_tables = self._visited.grow() if self._kernels["crowded_shards"](layers) else []
        threads = self._pool.size if any(x.size > 2**19 for x in old_tables) else len(chunks)
        chores = self.log.touches(layers.tail, sum(chunk.used for chunk in chunks))
        self._share(INSERT, self._visited.shard_count, threads, chores)
        self._kernels["allot"](layers)

    def _commit(self, chunks: Sequence[LayerChunk]) -> None:
        layers, end, most = self._layers, chunks[-1].end, self.watch.limits.max_states
        if end - layers.head >= 2**32:
            raise LimitReached("max_memory")
        while True:
            self._share(COMMIT, len(chunks), len(chunks))
            stopped = next((chunk for chunk in chunks if chunk.verdict), None)
            if stopped is None or stopped.is_usable(stopped.verdict):
                break
            self._take_chunks(len(chunks))
        if stopped is not None:
            end = stopped.judged + 1
        layers.tail = int(min(end, most))
        if end > most:
            raise LimitReached("max_states")
        if stopped is not None:
            stopped.raise_fault(stopped.verdict)
            assert stopped.verdict == GOAL
            self.goal = stopped.judged

    def _move_on(self, last: LayerChunk) -> None:
        layers = self._layers
        if self.goal is not None:
            layers.head = parent_of(self.log.parents, self.goal) + 1
            return
        last.raise_fault(last.status)
        layers.head, self._skip = last.reached, last.yielded if last.status == FULL else 0
        if layers.head == self.ends[-1]:
            if layers.tail == layers.head:
                self.exhausted = True
            else:
                self.ends.append(layers.tail)


class NativeBreadthFirst(NativeSearch[LayeredAttempt]):
    """A ``Search``."""

    kernels: ClassVar[Kernels] = KERNELS
    small_bits = BITMAP_BITS

    def __init__(self, sides: list[Rules], watch: Watch, threads: int = 1) -> None:
        super().__init__(sides, watch, threads)
        self.sizes: list[int] = []
        self.path: list[Any] | None = None
        self.exhausted = False
        self._last_layer: tuple[StateLog, int, Codec] | None = None
        """Its log, which may be an earlier attempt's, its end there, and how to read it."""

    @property
    def depth(self) -> int:
        return max(len(self.sizes) - 1, 0)

    def _begin(self, problem: CompiledProblem, pool: WorkerPool) -> LayeredAttempt:
        return LayeredAttempt(problem, self._watch, pool)

    def grow(self, max_depth: float) -> None:
        attempt, _ = self._run(lambda attempt: attempt.advance(max_depth))
        if attempt.exhausted:
            self._confirm_the_end(attempt)
            self.exhausted = True
        if attempt.goal is not None:
            self.path = list(attempt.codec.decode(attempt.path()))

    def _catch_up(self, attempt: LayeredAttempt) -> None:
        super()._catch_up(attempt)
        ends, known = attempt.ends, len(self.sizes)
        later = ends[known - 1 :] if known else [0, *ends]
        self.sizes += map(sub, later[1:], later)
        if self.sizes and len(ends) >= len(self.sizes):
            self._last_layer = attempt.log, ends[len(self.sizes) - 1], attempt.codec

    def last_layer(self, most: int | None = None) -> SizedStates[Any]:
        if self._last_layer is None:
            return ()
        log, end, codec = self._last_layer
        start = end - self.sizes[-1]
        if most is None:
            return PackedStates(log.packed(start, end), codec)
        return PackedStates(log.packed_at(start + x for x in sample(end - start, most)), codec)

    def close(self) -> None:
        super().close()
        self._last_layer = None
