"""*Expansion* on every core: a *batch* of states is cut into chunks, which threads take in turn.

Read in order, the chunks hold what one thread would have found. An algorithm says at compile time
what is to be kept of each tile of successors.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, pairwise
from time import perf_counter
from typing import Generic, TypeVar

from statesearch._compiler import CACHE_LINE, Array, Struct, Words, fetch_add
from statesearch._engines.native.chunk import Chunk, borrow
from statesearch._engines.native.storage import MEMORY_SHARE
from statesearch._engines.native.store import StateStore

__unchecked__ = True

C = TypeVar("C", bound=Chunk)

_WORTH_A_THREAD = 0.0003
_CHUNKS_A_THREAD = 4


class Expansion(Struct, Generic[C]):
    """The chunks of a search. A subclass adds what its threads share."""

    chunks: Array[C]
    turn: Words
    """The next chunk, or other part of a step, that no thread has taken."""

    def __init__(self, store: StateStore, chunk_seconds: float) -> None:
        """A chunk is to take about that long."""
        super().__init__(turn=Words.of([0], spare=CACHE_LINE))
        self.store, self._chunk_seconds = store, chunk_seconds
        self.most_chunks = store.pool.size * _CHUNKS_A_THREAD
        self.seconds = _WORTH_A_THREAD / 32
        """The time to expand a state, lately."""
        self._branching = 16.0  # successors kept for each state, lately
        self.drop_chunks()

    def _new_chunk(self, budget: float) -> C:
        raise NotImplementedError

    def drop_chunks(self) -> None:
        """Start again with one, for the encoders as they are now."""
        self._chunks: list[C] = []
        self._add_chunks(1)
        self.capacity = self.most_capacity = self._chunks[0].capacity
        """How many successors a chunk is to take, and how many it has room for."""

    def _add_chunks(self, count: int) -> None:
        budget = self.store.watch.limits.max_memory * MEMORY_SHARE / self.most_chunks
        while len(self._chunks) < count:
            self._chunks.append(self._new_chunk(budget))
        self.chunks = Array.of(self._chunks)

    def take_chunks(self, count: int) -> list[C]:
        """The first few. They are made when first needed, to keep small searches cheap."""
        if count > len(self._chunks):
            self._add_chunks(count)
        for chunk in (chunks := self._chunks[:count]):
            chunk.capacity = self.capacity
            chunk.use(self.store.code.methods)
            chunk.fit_arena()
        return chunks

    @property
    def chunk_states(self) -> int:
        """The most states for a chunk to expand."""
        return (
            int(min(0.7 * self.capacity / self._branching, self._chunk_seconds / self.seconds)) or 1
        )

    @property
    def worth_a_thread(self) -> int:
        """Fewer states than these are expanded sooner by one thread than by waking another."""
        return int(_WORTH_A_THREAD / self.seconds)

    def plan(self, first: int, end: int, skip: int = 0) -> list[C]:
        """Chunks for a batch from the start of this range. See ``Chunk.skip``."""
        waiting = end - first
        count = min(self.most_chunks, waiting, waiting // (self.worth_a_thread + 1) or 1)
        chunks = self.take_chunks(count := 1 if skip else count)
        # The last chunks are shorter, so that the threads finish together.
        longest = max(count // 2, 1) if self.store.pool.size > 1 else 1
        ends = list(accumulate((min(count - n, longest) for n in range(count)), initial=0))
        spare = max(min(waiting, self.chunk_states * ends[-1] // longest) - count, 0)
        assign(chunks, [first + n + spare * x // ends[-1] for n, x in enumerate(ends)], skip)
        return chunks

    def share(
        self,
        work: Callable[[int], object],
        threads: int,
        chores: Iterable[Callable[[], object]] = (),
    ) -> None:
        """Have some threads take turns, after some other work. ``work`` gets a thread's number."""
        self.turn[0] = 0
        self.store.pool.share(work, threads, chores)
        self.store.reserve(0)

    def expand(self, work: Callable[[int], object], chunks: Sequence[C]) -> None:
        """As :meth:`share`, for work that expands the planned chunks."""
        began = perf_counter()
        self.share(work, len(chunks))
        done = [chunk.reached - chunk.first or 1 for chunk in chunks]
        self.seconds = (perf_counter() - began) * min(len(chunks), self.store.pool.size) / sum(done)
        kept = max(chunk.used / each for chunk, each in zip(chunks, done, strict=True))
        self._branching = max(kept, self._branching / 2, 1)


def assign(chunks: Sequence[Chunk], places: Iterable[int], skip: int = 0) -> None:
    """Give each chunk the states between two of these places."""
    for chunk, (first, last) in zip(chunks, pairwise(places), strict=True):
        chunk.first, chunk.reached, chunk.last, chunk.skip = first, first, last, skip


def take_turn(expansion: Expansion[C], count: int, thread: int) -> int:
    """The next of the first chunks, or else -1. It borrows from the thread's own chunk."""
    if (turn := fetch_add(expansion.turn, 1)) >= count:
        return -1
    borrow(expansion.chunks[turn], expansion.chunks[thread].own)
    return turn
