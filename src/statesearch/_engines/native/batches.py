"""Expanding and sorting in batches, for a caller that keeps the states and tells them apart.

Batches are contiguous buffers of 64-bit words, such as NumPy arrays.
"""

from __future__ import annotations

import ctypes
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import attrs

from statesearch._compiler import Words
from statesearch._core import Counts, Rules, Watch
from statesearch._engines.native.chunk import Chunk, ask_is_goal, fill_chunk, keep_pending
from statesearch._engines.native.cross_check import CrossCheck
from statesearch._engines.native.monitor import Waiting
from statesearch._engines.native.problem import CompiledProblem
from statesearch._engines.native.sorting import DIGIT_BITS, DIGITS, PLACES, rank_words, sort_words
from statesearch._engines.native.status import FULL, GuardFailure, Uncovered
from statesearch._engines.native.storage import MEMORY_SHARE, Encoder, decode
from statesearch._state import Codec, DoesNotFit, Packing

__unchecked__ = True

_AT_ONCE = 1024


class _BatchChunk(Chunk):
    tested: int
    """The state at which the goal test ended early."""


def expand_batch(chunk: _BatchChunk, states: Words) -> int:
    """Fill the chunk with the successors of its range of these states."""
    fill_chunk(chunk, states, keep_pending)
    return 0


def repack(chunk: _BatchChunk, old: Encoder, states: Words, count: int) -> int:
    """Fill the chunk with states that were packed in another way."""
    for index in range(count):
        decode(
            old, states + old.width * index, chunk.rows + (old.leaves + 1) * index, chunk.scratch
        )
    chunk.used, chunk.status, chunk.pending = 0, 0, count
    return keep_pending(chunk)


def find_goal(chunk: _BatchChunk) -> int:
    """Test the chunk's states, up to the first that is a goal."""
    for index in range(chunk.used):
        verdict = ask_is_goal(chunk, chunk.states + chunk.state_encoder.width * index)
        if verdict:
            chunk.tested = index
            return verdict
    return 0


def _words(batch: Any) -> Words:
    return Words(batch.ctypes.data, batch)


def _view(address: int, size: int) -> memoryview:
    return memoryview((ctypes.c_char * size).from_address(address))


class Found(NamedTuple):
    """Views of a stream's buffers, which last until it is next used."""

    states: memoryview
    keys: memoryview
    parents: memoryview
    """The place of each state's parent among those given, in 32 bits."""


class Stream:
    """One thread's means to expand and pack states. It remembers none."""

    def __init__(self, problem: CompiledProblem, budget: float, cancel: Any) -> None:
        self._chunk = _BatchChunk(problem, _words(cancel), budget, lambda size: None)
        self._kernels, self._codec = problem.kernels, problem.states
        self.latest = b""

    def successors(self, packed: Any) -> Iterator[Found]:
        """The successors of some packed states, a row for each, in order."""
        chunk, self.latest = self._chunk, packed[:_AT_ONCE].tobytes()
        first = skip = 0
        while first < len(packed):
            chunk.first, chunk.last, chunk.skip = first, len(packed), skip
            self._kernels[expand_batch](chunk, _words(packed))
            if chunk.is_usable(chunk.status):
                yield from self._found()
                first, skip = chunk.reached, chunk.yielded if chunk.status == FULL else 0

    def pack(self, states: Iterable[Any]) -> Iterator[Found]:
        """These states and their keys, packed."""
        chunk, waiting = self._chunk, map(self._row, states)
        while rows := list(islice(waiting, min(chunk.capacity, _AT_ONCE))):
            while True:
                chunk.load(rows)
                self._kernels[keep_pending](chunk)
                if chunk.is_usable(chunk.status):
                    break
            yield from self._found()

    def _row(self, state: Any) -> list[int]:
        try:
            return self._codec.flatten(state)
        except DoesNotFit:
            raise Uncovered(state) from None

    def repack(self, packed: Any, packing: Packing) -> Iterator[Found]:
        """As :meth:`pack`, for states that have this stream's rows but another packing."""
        chunk, codec = self._chunk, attrs.evolve(self._codec, packing=packing)
        old = Encoder(codec, self._kernels, compresses=False)
        while count := min(len(packed), chunk.capacity):
            self._kernels[repack](chunk, old, _words(packed), count)
            if chunk.is_usable(chunk.status):
                yield from self._found()
                packed = packed[count:]

    def _found(self) -> Iterator[Found]:
        """What the chunk holds, and then the fault that ended it, if one did."""
        chunk = self._chunk
        if count := chunk.used:
            yield Found(
                _view(chunk.states.address, 8 * chunk.state_encoder.width * count),
                _view(chunk.keys.address, 8 * chunk.key_encoder.width * count),
                _view(chunk.parents.address, 4 * count),
            )
        chunk.raise_fault(chunk.status)

    def first_goal(self) -> int | None:
        """The place of the first goal among the states last found, if there is one."""
        chunk = self._chunk
        while chunk.is_goal:
            if chunk.is_usable(verdict := self._kernels[find_goal](chunk)):
                chunk.raise_fault(verdict)
                return chunk.tested if verdict else None
        return None


BATCH_KERNELS = expand_batch, keep_pending, repack, find_goal, sort_words, rank_words


class BatchExpander:
    """A problem's methods as machine code, with the codecs that its streams use."""

    def __init__(self, rules: Rules, watch: Watch, counts: Counts) -> None:
        """It raises ``CompileError``, or ``ImportError`` without the compiler."""
        monitor = Waiting(watch, counts)
        options = {"for_tree": False, "may_mask": False}
        self._problem = problem = CompiledProblem([rules], BATCH_KERNELS, monitor, 0, (), **options)
        self.cover = partial(problem.cover, poll=monitor.poll)
        self.widen = partial(problem.widen, poll=monitor.poll)
        self.adopt = problem.adopt
        self.cross_check = CrossCheck(problem, watch)

    @property
    def states(self) -> Codec:
        return self._problem.states

    @property
    def keys(self) -> Codec | None:
        """``None`` if each state is its own key."""
        return self._problem.keys if self._problem.is_keyed else None

    @contextmanager
    def stream(self, memory: float, cancel: Any) -> Iterator[Stream]:
        """A stream for a task with this much memory. A nonzero first word of ``cancel`` ends it."""
        stream = Stream(self._problem, memory * MEMORY_SHARE, cancel)
        try:
            yield stream
        except GuardFailure as failure:
            failure.latest = stream.latest
            raise

    def sort(self, words: Any) -> None:
        """Sort a NumPy array of unsigned words in place. It is quick if they are evenly spread."""
        if len(words) < DIGITS:
            words.sort()
            return
        least, spare, table = words.min(), words.copy(), Words.of((), spare=PLACES * DIGITS)
        shift = max(int(words.max() - least).bit_length() - PLACES * DIGIT_BITS, 0)
        arguments = _words(words), _words(spare), len(words), int(least), shift, table
        if self._problem.kernels[sort_words](*arguments):
            spare.sort()
            words[:] = spare

    def rank(self, few: Any, many: Any) -> Any:
        """For each of a few sorted words, how many of some other sorted words are below it."""
        if len(few) < max(DIGITS, len(many) // 64):
            return many.searchsorted(few)
        ranks = few.astype("int64")
        arguments = _words(few), len(few), _words(many), len(many), _words(ranks)
        self._problem.kernels[rank_words](*arguments)
        return ranks
