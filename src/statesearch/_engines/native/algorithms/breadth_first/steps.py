"""Running the steps of ``kernels`` on the threads, and giving them their memory."""

from __future__ import annotations

import ctypes
from array import array
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from itertools import islice

from statesearch._compiler import CACHE_LINE, Array, Words
from statesearch._engines.native.algorithms.breadth_first.kernels import (
    APPEND,
    EXPAND,
    INSERT,
    RECENT_KEYS,
    ROUTE,
    LayerChunk,
    Layers,
    allot,
    crowded_shards,
    share,
)
from statesearch._engines.native.chunk import keep_pending
from statesearch._engines.native.expansion import assign
from statesearch._engines.native.storage import (
    BITMAP_BITS,
    Column,
    Encoder,
    KeyBatch,
    KeyRanker,
    Pages,
    StateLog,
    VisitedSet,
)
from statesearch._engines.native.store import StateStore
from statesearch._state import Ranking

MOST_THIN_LAYERS = 4096
# Chunks are kept about this short, so that progress is seen and little is done past a goal.
_CHUNK_SECONDS = 0.02
_FEW_KEYS = 256
_CACHED_BITS = 2**25
_LEAST_REPEATS, _BETWEEN_TRIALS = 0.25, 16
"""With fewer repeats for each key that is kept, so many batches do not look for them."""
# Only one thread appends at a time, so more than these would wait for it.
_MOST_APPENDING_THREADS = 4


class LayerSteps(Layers):
    """The chunks of a search, and the keys that it has seen."""

    def __init__(self, store: StateStore, log: StateLog) -> None:
        memory, ends = store.watch.limits.max_memory, Pages(8 * MOST_THIN_LAYERS)
        self._visited = VisitedSet(store.pool.size, memory, store.reserve, store.cancel)
        self._visited.start(may_be_small=store.keys.may_be_small(BITMAP_BITS))
        self._batches: list[KeyBatch] = []
        self._batches_to_skip = 0
        super().__init__(store, _CHUNK_SECONDS)
        self.log, self.visited, self.ends = log, self._visited, Words(ends.address, ends)
        self._kernels = store.problem.kernels
        self._lent: list[Column] = []
        """The keys, while they are being repacked."""
        store.add_holder(self)

    def _new_chunk(self, budget: float) -> LayerChunk:
        chunk = LayerChunk(self.store, self.store.cancel, budget, self.store.reserve)
        chunk.gate, keys = Words.of([0], spare=CACHE_LINE), chunk.key_encoder
        if self._visited.ranker:
            chunk.spare_row = Words.of((), keys.leaves + keys.scratch_size + 2 * CACHE_LINE)
        else:
            chunk.ranks = chunk.keys
        self._batches[len(self._chunks) :] = [KeyBatch(self._visited, chunk.capacity)]
        self.batches = Array.of(self._batches)
        return chunk

    def lend(self, encoder: Encoder) -> list[Column]:
        store, log, ranker = self.store, self.log, self.visited.ranker
        logged = [Column(log.states + log.first, self.tail - log.first)]
        if encoder is not store.keys:
            return logged
        # A ranking is of leaves, so it holds for as long as they keep their places.
        has_same_leaves = encoder.codec.shape == self.store.problem.keys.shape
        self._ranking = ranker.ranking if ranker and has_same_leaves else None
        if encoder is store.states and not log.first:
            self._lent = logged
            return logged
        # Making a few keys again is quicker than going through a bitmap.
        tail = self.tail
        keys = self._key_codes(range(tail)) if tail <= _FEW_KEYS and not log.first else []
        is_all = len(keys) == tail
        self._lent = (
            [Column(Words.of(keys), tail)] if is_all else list(self.visited.drain(self._kernels))
        )
        return [*self._lent, *logged * (encoder is store.states)]

    def take_back(self, encoder: Encoder) -> None:
        if encoder is self.store.keys:
            self.visited.start(may_be_small=self.store.keys.may_be_small(BITMAP_BITS))
        self.drop_chunks()
        if encoder is self.store.keys and self._ranking:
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
            self.run(ROUTE, len(chunks))
            self._insert(chunks)

    def run(
        self, step: int, count: int, threads: int = 0, chores: Iterable[Callable[[], object]] = ()
    ) -> None:
        """Run a step for each chunk or shard below ``count``, after some other work."""
        self.share(partial(self.store.code[share], self, step, count), threads or count, chores)

    def expand_batch(self, chunks: list[LayerChunk]) -> bool:
        """Returns whether it tried to append them.

        If so, ``appended`` says how many it could, and the rest are not routed.
        """
        may_append = (
            self.store.pool.size <= _MOST_APPENDING_THREADS and self.visited.bitmap_size > 0
        )
        if appends := may_append and not self.visited.is_hashing:
            self.log.make_room(self.tail + len(chunks) * self.capacity)
            for chunk in chunks:
                chunk.gate[0] = chunk is chunks[0]
        self.appended, step = 0, APPEND if appends else EXPAND
        self.drops_repeats = drops = len(chunks) > 1 and self._batches_to_skip <= 0
        try:
            for chunk in chunks * drops:
                chunk.recent = chunk.recent or Words.of((), RECENT_KEYS)
            self.expand(partial(self.store.code[share], self, step, len(chunks)), chunks)
        finally:
            self.drops_repeats = False
        is_poor = drops and chunks[0].repeats < _LEAST_REPEATS * chunks[0].used
        self._batches_to_skip = _BETWEEN_TRIALS if is_poor else self._batches_to_skip - 1
        return appends

    def insert(self, chunks: Sequence[LayerChunk]) -> None:
        """Insert the keys of chunks that have been routed, and allot their parts of the log."""
        self._insert(chunks, self.log.touches(self.tail, sum(x.used for x in chunks)))
        self._kernels[allot](self)

    def _insert(
        self, chunks: Sequence[LayerChunk], chores: Iterable[Callable[[], object]] = ()
    ) -> None:
        self.chunk_count = len(chunks)
        old_tables = self.visited.grow() if self._kernels[crowded_shards](self) else []
        threads = self.store.pool.size if any(x.size > 2**19 for x in old_tables) else len(chunks)
        self.run(INSERT, self.visited.shard_count, threads, chores)

    def _key_codes(self, places: Iterable[int]) -> list[int]:
        """Those of the states at these places of the log, or of the first few."""
        [chunk] = self.take_chunks(1)
        chunk.load(self.log.packed(islice(places, chunk.capacity)).rows())
        return chunk.keys.read(self._kernels[keep_pending](chunk))

    def key_rows(self, places: Iterable[int]) -> list[tuple[int, ...]]:
        """The keys' leaves for the states at these places, or for the first few."""
        if not self.store.problem.is_keyed:
            return self.log.packed(places).rows()
        return self.store.keys.packed(array("q", self._key_codes(places)).tobytes()).rows()

    def _start_ranking(self, ranking: Ranking) -> None:
        for _ in self.visited.start_ranking(KeyRanker(ranking, self.store.keys)):
            self.store.reserve(0)
        self.is_cached = self.visited.bitmap_size <= _CACHED_BITS
        self.store.code.forget()
        self.drop_chunks()

    def rebuild(self, first: int, ranking: Ranking | None = None) -> None:
        """Between layers, keep only the keys of the log from this place on, by any new ranking."""
        if ranking:
            self._start_ranking(ranking)
        for _ in () if ranking else self.visited.clear():
            self.store.reserve(0)
        self.looks_back = False
        methods = {**self.store.code.methods, "successors": self._kernels.functions["itself"]}
        while first < self.tail:
            total = min(self.tail - first, self.capacity * self.most_chunks)
            for chunk in (chunks := self.take_chunks(count := -(-total // self.capacity))):
                chunk.use(methods)
            assign(chunks, (first + total * n // count for n in range(count + 1)))
            self.run(EXPAND, count)
            # A key that is made again may need a larger arena than this chunk had.
            if all(chunk.is_usable(chunk.status) for chunk in chunks):
                self.insert(chunks)
                first += total
