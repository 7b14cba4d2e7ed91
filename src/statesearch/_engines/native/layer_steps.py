"""Running the steps of ``layer_kernels`` on the threads, and giving them their memory."""

from __future__ import annotations

import ctypes
from array import array
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import accumulate, islice, pairwise

from statesearch._compiler import CACHE_LINE, LANES, Array, Constants, Function, Words
from statesearch._engines.native.layer_kernels import (
    APPEND,
    EXPAND,
    INSERT,
    ROUTE,
    LayerChunk,
    Layers,
)
from statesearch._engines.native.storage import (
    BITMAP_BITS,
    MEMORY_SHARE,
    Column,
    Encoder,
    KeyBatch,
    KeyRanker,
    Pages,
    StateLog,
    VisitedSet,
    carve,
)
from statesearch._engines.native.store import StateStore
from statesearch._engines.workers import WorkerPool
from statesearch._state import Ranking

MOST_THIN_LAYERS = 4096
_CHUNKS_A_THREAD = 4
_FEW_KEYS = 256
_CACHED_BITS = 2**25
# Only one thread appends at a time, so more than these would wait for it.
_MOST_APPENDING_THREADS = 4


class LayerSteps:
    """The chunks of a search, and the keys that it has seen."""

    def __init__(self, store: StateStore, pool: WorkerPool, log: StateLog) -> None:
        self._store, self._problem, self._watch = store, store.problem, store.watch
        self._kernels, self._pool, self._log = store.problem.kernels, pool, log
        ends, memory = Pages(8 * MOST_THIN_LAYERS), store.watch.limits.max_memory
        self.visited = VisitedSet(pool.size, memory, store.reserve, store.cancel)
        self.layers = Layers(
            log=log,
            visited=self.visited,
            turn=Words.of([0], spare=CACHE_LINE),
            ends=Words(ends.address, ends),
        )
        self.most_chunks = pool.size * _CHUNKS_A_THREAD
        self._lent: list[Column] = []
        """The keys, while they are being repacked."""
        self.visited.start(may_be_small=self._store.keys.may_be_small(BITMAP_BITS))
        self._start_chunks()
        store.add_holder(self)

    def _start_chunks(self) -> None:
        self._chunks: list[LayerChunk] = []
        self._batches: list[KeyBatch] = []
        self._use(self._kernels["share"], self._problem.program.functions["successors"])
        self._is_specialized = False
        self._add_chunks(1)
        self.capacity = self.most_capacity = self._chunks[0].capacity
        """How many successors a chunk is to take, and how many it has room for."""

    def lend(self, encoder: Encoder) -> list[Column]:
        store, log, ranker = self._store, self._log, self.visited.ranker
        logged = [Column(log.states + log.first, self.layers.tail - log.first)]
        if encoder is not store.keys:
            return logged
        # A ranking is of leaves, so it holds for as long as they keep their places.
        has_same_leaves = encoder.codec.shape == self._problem.keys.shape
        self._ranking = ranker.ranking if ranker and has_same_leaves else None
        if encoder is store.states and not log.first:
            self._lent = logged
            return logged
        # Making a few keys again is quicker than going through a bitmap.
        tail = self.layers.tail
        keys = self._key_codes(range(tail)) if tail <= _FEW_KEYS and not log.first else []
        is_all = len(keys) == tail
        self._lent = (
            [Column(Words.of(keys), tail)] if is_all else list(self.visited.drain(self._kernels))
        )
        return [*self._lent, *logged * (encoder is store.states)]

    def take_back(self, encoder: Encoder) -> None:
        if encoder is self._store.keys:
            self.visited.start(may_be_small=self._store.keys.may_be_small(BITMAP_BITS))
        self._start_chunks()
        if encoder is self._store.keys and self._ranking:
            self._start_ranking(self._ranking)
        while self._lent:
            self._insert_keys(self._lent.pop())

    def _insert_keys(self, keys: Column) -> None:
        step = self.capacity
        for start in range(0, keys.count, step * self.most_chunks):
            firsts = range(start, keys.count, step)[: self.most_chunks]
            for chunk, first in zip(chunks := self.take_chunks(len(firsts)), firsts, strict=True):
                chunk.used = min(step, keys.count - first)
                ctypes.memmove(chunk.keys.address, (keys.codes + first).address, 8 * chunk.used)
            self.share(ROUTE, len(chunks), len(chunks))
            self._insert(chunks)

    def take_chunks(self, count: int) -> list[LayerChunk]:
        """The chunks for a batch. They are made when first needed, to keep small searches cheap."""
        if count > len(self._chunks):
            self._add_chunks(count)
        for chunk in (chunks := self._chunks[:count]):
            chunk.capacity = self.capacity
            chunk.fit_arena()
        return chunks

    def _add_chunks(self, count: int) -> None:
        budget = self._watch.limits.max_memory * MEMORY_SHARE / self.most_chunks
        while len(self._chunks) < count:
            chunk = LayerChunk(self._store, self._store.cancel, budget, self._store.reserve)
            chunk.successors = self._successors
            chunk.room = chunk.capacity
            chunk.gate = Words.of([0], spare=CACHE_LINE)
            self._give_ranks(chunk)
            self._chunks.append(chunk)
            self._batches.append(KeyBatch(self.visited, chunk.capacity))
        self.layers.chunks, self.layers.batches = Array.of(self._chunks), Array.of(self._batches)

    def _give_ranks(self, chunk: LayerChunk) -> None:
        chunk.ranks = chunk.keys
        if self.visited.ranker:
            keys = chunk.key_encoder
            sizes = {"ranks": 8 * chunk.room, "row": 8 * (keys.leaves + LANES + keys.scratch_size)}
            pages, addresses = carve(sizes)
            chunk.ranks, chunk.spare_row = (Words(addresses[name], pages) for name in sizes)

    def share(
        self, step: int, count: int, threads: int, chores: Iterable[Callable[[], object]] = ()
    ) -> None:
        """Run a step for each chunk or shard below ``count``, after some other work."""
        self.layers.turn[0] = 0
        work = partial(self._share, self.layers, step, count)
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
        self._store.reserve(0)

    def expand(self, chunks: Sequence[LayerChunk], most: int, end: int, skip: int) -> bool:
        """Expand up to ``most`` states a chunk, from the head to at most ``end``.

        Returns whether it tried to append them. If so, ``layers.appended`` says how many it could,
        and the rest are not routed.
        """
        layers, visited, count = self.layers, self.visited, len(chunks)
        # The last chunks are shorter, so that the threads finish together.
        longest = max(count // 2, 1) if self._pool.size > 1 else 1
        ends = list(accumulate((min(count - n, longest) for n in range(count)), initial=0))
        spare = max(min(end - layers.head, most * ends[-1] // longest) - count, 0)
        places = [layers.head + n + spare * each // ends[-1] for n, each in enumerate(ends)]
        may_append = self._pool.size <= _MOST_APPENDING_THREADS and visited.bitmap_size > 0
        if appends := may_append and not visited.is_hashing:
            self._log.make_room(layers.tail + count * self.capacity)
            for chunk in chunks:
                chunk.gate[0] = chunk is chunks[0]
        self._expand(APPEND if appends else EXPAND, chunks, places, skip)
        return appends

    def _expand(
        self, step: int, chunks: Sequence[LayerChunk], places: Sequence[int], skip: int
    ) -> None:
        for chunk, (first, last) in zip(chunks, pairwise(places), strict=True):
            chunk.first, chunk.reached, chunk.last, chunk.skip = first, first, last, skip
        self.layers.appended = 0
        self.share(step, len(chunks), len(chunks))

    def insert(self, chunks: Sequence[LayerChunk]) -> None:
        """Insert the keys of chunks that have been routed, and allot their parts of the log."""
        self._insert(chunks, self._log.touches(self.layers.tail, sum(x.used for x in chunks)))
        self._kernels["allot"](self.layers)

    def _insert(
        self, chunks: Sequence[LayerChunk], chores: Iterable[Callable[[], object]] = ()
    ) -> None:
        self.layers.chunk_count = len(chunks)
        old_tables = self.visited.grow() if self._kernels["crowded_shards"](self.layers) else []
        threads = self._pool.size if any(x.size > 2**19 for x in old_tables) else len(chunks)
        self.share(INSERT, self.visited.shard_count, threads, chores)

    def _key_codes(self, places: Iterable[int]) -> list[int]:
        """Those of the states at these places of the log, or of the first few."""
        [chunk] = self.take_chunks(1)
        chunk.load(self._log.packed(islice(places, chunk.capacity)).rows())
        return chunk.keys.read(self._kernels["keep_pending"](chunk))

    def key_rows(self, places: Iterable[int]) -> list[tuple[int, ...]]:
        """The keys' leaves for the states at these places, or for the first few."""
        if not self._problem.is_keyed:
            return self._log.packed(places).rows()
        return self._store.keys.packed(array("q", self._key_codes(places)).tobytes()).rows()

    def _start_ranking(self, ranking: Ranking) -> None:
        for _ in self.visited.start_ranking(KeyRanker(ranking, self._store.keys)):
            self._store.reserve(0)
        self._share, self._is_specialized = self._kernels["share"], False
        self.layers.is_cached = self.visited.bitmap_size <= _CACHED_BITS
        for chunk in self._chunks:
            self._give_ranks(chunk)

    def rebuild(self, first: int, ranking: Ranking | None = None) -> None:
        """Between layers, keep only the keys of the log from this place on, by any new ranking."""
        if ranking:
            self._start_ranking(ranking)
        for _ in () if ranking else self.visited.clear():
            self._store.reserve(0)
        layers = self.layers
        layers.looks_back = False
        while first < layers.tail:
            total = min(layers.tail - first, self.capacity * self.most_chunks)
            for chunk in (chunks := self.take_chunks(count := -(-total // self.capacity))):
                chunk.successors = self._kernels["itself"]
            self._expand(EXPAND, chunks, [first + total * n // count for n in range(count + 1)], 0)
            # A key that is made again may need a larger arena than this chunk had.
            if all(chunk.is_usable(chunk.status) for chunk in chunks):
                self.insert(chunks)
                first += total
        self._use(self._share, self._successors)

    def specialize(self, *, may_make: bool) -> None:
        """Take any code that is ready for just this packing and ranking. It never waits."""
        if self._is_specialized:
            return
        problem, chunk, ranker = self._problem, self._chunks[0], self.visited.ranker
        row: Constants = {
            "Call.state_width": chunk.state_width,
            "Call.state_sizes": problem.states.shape.sizes,
        }
        kernels = {**row, **(ranker.constants() if ranker else {"VisitedSet.ranker": 0})}
        if not problem.is_keyed:
            kernels |= {**chunk.state_encoder.constants(), "Chunk.state_key": 0}
        share = problem.kernel_program.specialized("share", kernels, may_make=may_make)
        successors = problem.program.specialized("successors", row, may_make=may_make)
        self._is_specialized = bool(share and successors)
        self._use(share or self._share, successors or self._successors)

    def _use(self, share: Function, successors: Function) -> None:
        self._share, self._successors = share, successors
        for chunk in self._chunks:
            chunk.successors = successors
