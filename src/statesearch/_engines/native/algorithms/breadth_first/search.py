"""Breadth-first search on all the threads, a batch at a time. ``kernels`` has the steps."""

from __future__ import annotations

from array import array
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice
from operator import sub
from time import perf_counter
from typing import Any, ClassVar, Self

from statesearch._compiler import Monitor, Snapshot
from statesearch._core import CompileError, LimitReached, Rules, SizedStates, Watch
from statesearch._engines.native.algorithms.breadth_first.density import SAMPLES, Density
from statesearch._engines.native.algorithms.breadth_first.kernels import (
    COMMIT,
    EXPAND,
    KERNELS,
    ROUTE,
    TEST_GOALS,
    LayerChunk,
    expand_thin_layers,
    share,
)
from statesearch._engines.native.algorithms.breadth_first.steps import MOST_THIN_LAYERS, LayerSteps
from statesearch._engines.native.cross_check import FIRST_SAMPLES
from statesearch._engines.native.driver import Algorithm, NativeSearch, Sample
from statesearch._engines.native.monitor import Waiting
from statesearch._engines.native.problem import CompiledProblem, Kernels
from statesearch._engines.native.status import FULL, GOAL, TOO_LONG, Faulted
from statesearch._engines.native.storage import (
    BITMAP_BITS,
    MEMORY_SHARE,
    StateLog,
    may_be_huge,
    parent_of,
)
from statesearch._engines.native.store import StateStore
from statesearch._engines.search import sample
from statesearch._engines.workers import WorkerPool
from statesearch._state import PackedStates

_LAYER_BYTES, _LISTED_BYTES = 64, 24
_FEW_KEYS = 4096
# A log this small is kept whole, in case its keys are to be ranked.
_SMALL_LOG = 2**21
_DEAR_LOG = 2**25
"""From so many bytes on, a search that expects no goal forgets its paths."""


class BreadthFirst(Algorithm):
    """The log, the keys seen, and how far the search has got."""

    kernels: ClassVar[Kernels] = KERNELS
    small_bits = BITMAP_BITS

    def __init__(self, problem: CompiledProblem, watch: Watch, pool: WorkerPool) -> None:
        super().__init__(problem, watch, pool)
        self.ends = array("q")
        """Where each whole layer ends in the log."""
        self.goal: int | None = None
        self.exhausted = self.has_lost_paths = False
        self._rules = problem.rules
        memory = watch.limits.max_memory
        # In a search that forgets, huge pages would be much of what a small one holds.
        is_huge = may_be_huge(memory) and not self._rules.forgets
        self._store = store = StateStore(problem, watch, self.cancel, pool)
        self.log = StateLog(store.states, watch.reserve, may_be_huge=is_huge)
        self._steps = steps = LayerSteps(store, self.log)
        self._visited = steps.visited
        self._oldest = 0  # the first state whose key the shards still hold
        self._forgotten = 0  # the first state that the log is sure to hold
        self._density = Density(store.keys, memory, forgets=self._rules.forgets)
        self._seeded = 0  # how many starts are in the log
        self._is_blame_lost = False  # whether a goal test's fault has hidden that of a move
        self._skip = 0  # how many successors of the head an earlier batch took

    @property
    def states(self) -> int:
        return self._steps.tail

    @property
    def expanded(self) -> int:
        return self._steps.head

    def counts(self) -> tuple[int, int, float]:
        return self.states, self.expanded, max(len(self.ends) - 1, 0)

    def some_expanded(self, *, with_first: bool) -> Iterable[Sample]:
        last = self.expanded - 1
        places = *range(min(last, FIRST_SAMPLES) * with_first), last
        return [(0, self.log.packed([place])) for place in places]

    def advance(self, max_depth: float, *, keeps_paths: bool = True) -> None:
        """Add layers up to ``max_depth``, unless a goal or the end of the space comes first."""
        dear = min(_DEAR_LOG, self.watch.limits.max_memory / 8)
        while not self.ends and self.goal is None:
            self._store.attempt(self._seed)
        while len(self.ends) <= max_depth and self.goal is None and not self.exhausted:
            self.has_lost_paths |= not keeps_paths and 12 * self.states > dear
            self._store.attempt(partial(self._step, max_depth))
            self.sample()

    def _step(self, max_depth: float) -> None:
        layers, keys = self._steps, self._store.keys
        if self._density.shape != keys.codec.shape:
            self._density = Density(keys, self.watch.limits.max_memory, forgets=self._rules.forgets)
        is_whole = layers.head == (0, *self.ends[-2:])[-2] and not self._skip and not self._is_torn
        if is_whole and self.states >= self._density.due and not self._forgotten:
            self._consider_ranking()
        if self._rules.is_goal is None or self.has_lost_paths:
            self._forget(is_whole=is_whole)
        layers.looks_back = len(self.ends) > 1
        if not (is_whole and self._expand_thin_layers(max_depth)):
            began = perf_counter()
            self._expand_batch()
            seconds, structs = perf_counter() - began, (layers, layers.chunks[0])
            self._store.code.spend(
                seconds, (share,), *structs, is_settled=not self._density.is_waiting
            )

    @property
    def _is_torn(self) -> bool:
        """Whether a fault has left part of the next layer in the log, before the head moved on."""
        return self.states != self.ends[-1]

    def path(self) -> PackedStates:
        """The states from a start to the goal."""
        assert self.goal is not None
        return self.log.path(self.goal, self.ends[0] if self.ends else self.states)

    def _seed(self) -> None:
        [chunk], flatten = self._steps.take_chunks(1), self._store.states.codec.flatten
        starts, chunk.first, chunk.last = self._rules.starts, 0, 0
        while self.goal is None and (some := starts[self._seeded : self._seeded + chunk.capacity]):
            chunk.load(list(map(flatten, some)))
            self._steps.run(EXPAND, 1)
            if chunk.is_usable(chunk.status):
                self._steps.insert([chunk])
                self._commit([chunk])
                if self.goal is None:
                    chunk.raise_fault(chunk.status)
                self._seeded += len(some)
        if self.goal is None:
            self.ends.append(self.states)

    def _first_needed(self) -> int:
        """The first state that a move may still lead to."""
        return (0, 0, *self.ends[-3:])[-3] if self._rules.forgets else 0

    def _consider_ranking(self) -> None:
        """Between layers, move the keys to a bitmap by rank if that has come to pay."""
        states, hashed = self.states, self._visited.hashed
        if not self._density.wants_a_look(states, hashed):
            return
        places = sample(states, min(SAMPLES, self._steps.capacity))
        keys = self._steps.key_rows(states - 1 - place for place in places)
        held = states - self._first_needed()
        if not keys or (ranking := self._density.choose(keys, held, hashed)) is None:
            return
        if self.watch.has_room(ranking.size // 8):
            self._steps.rebuild(0, ranking)

    def _may_yet_rank(self) -> bool:
        """Whether to keep every state for now, since a new bitmap must be given all their keys."""
        states, density = self.states, self._density
        if self._rules.forgets:
            is_growing = states <= 3 * (states - self._first_needed())
            return density.is_early or (density.is_waiting and is_growing)
        most = min(_SMALL_LOG, self.watch.limits.max_memory * MEMORY_SHARE)
        return density.is_waiting or 8 * states <= most

    def _forget(self, *, is_whole: bool) -> None:
        """Let go of what will not be read again. Keys are let go only between layers."""
        steps, head, forgets = self._steps, self._steps.head, self._rules.forgets
        kept = self.states - (first := self._first_needed())
        if forgets and is_whole:
            # Only the used part of a buffer takes memory. Keep that small beside the layers.
            share = max(kept // (4 * steps.most_chunks), _FEW_KEYS)
            steps.capacity = min(steps.most_capacity, share)
        if not self._forgotten and self._may_yet_rank():
            self.log.forget(0, head)
        elif forgets and self._visited.is_hashing:
            self._forgotten = max(self._forgotten, first)
            self.log.forget(first, head)
            least = max(kept // 4, _FEW_KEYS, self._visited.ranks // 512)
            if is_whole and first == self._forgotten and first - self._oldest >= least:
                self._oldest = first
                steps.rebuild(first)
        elif len(self.ends) > 1:
            # Parents are in order, so no state still to be expanded looks further back.
            self._forgotten = parent_of(self.log.parents, head)
            self.log.forget(self._forgotten, head)

    def _expand_thin_layers(self, max_depth: float) -> bool:
        """Run layers without coming back to Python for each. Returns whether any was run."""
        layers, tail, widest = self._steps, self.states, 2 * self._steps.worth_a_thread
        if tail - layers.head > widest:
            return False
        [chunk] = self._steps.take_chunks(1)
        self.log.make_room(tail + min(tail + 256, 4 * widest, 2**12))
        most_states = int(min(self.log.room, self.watch.limits.max_states, tail + 64 * widest))
        most_layers = int(min(MOST_THIN_LAYERS, max_depth + 1 - len(self.ends)))
        # The caller's thread may have all the layers' sizes still to list, and lists are copied.
        known = len(self.ends)
        self.watch.reserve(_LAYER_BYTES * min(most_layers, known) + _LISTED_BYTES * known)
        head, began = layers.head, perf_counter()
        needs_a_look = self._store.code[expand_thin_layers](
            layers, most_layers, widest, most_states
        )
        if count := layers.layer_count:
            self.ends.extend(layers.ends.read(count))
            self._steps.seconds = (perf_counter() - began) / (layers.head - head)
        if needs_a_look:
            self._accept([chunk])
            self._move_on(chunk)
        return bool(count or needs_a_look)

    def _expand_batch(self) -> None:
        steps = self._steps
        chunks = steps.plan(steps.head, self.ends[-1], self._skip)
        is_unrouted = steps.expand_batch(chunks)
        # What follows a chunk that ended early would be out of order.
        early = next((number for number, chunk in enumerate(chunks) if chunk.status), len(chunks))
        chunks = chunks[: early + 1]
        if appended := chunks[: self._steps.appended]:
            self._accept(appended)
            self._move_on(appended[-1])
        if self.goal is not None or len(appended) == len(chunks):
            return
        if chunks[-1].is_usable(chunks[-1].status):
            if is_unrouted:
                for chunk in appended:
                    chunk.used = 0
                steps.run(ROUTE, len(chunks))
            steps.insert(chunks)
            self._commit(chunks)
            self._move_on(chunks[-1])

    def _commit(self, chunks: Sequence[LayerChunk]) -> None:
        self._steps.run(COMMIT, len(chunks))
        self._accept(chunks)

    def _accept(self, chunks: Sequence[LayerChunk]) -> None:
        """Count the states that these chunks have put in the log, up to a goal or a limit."""
        layers, end, most = self._steps, chunks[-1].end, self.watch.limits.max_states
        if end - layers.head >= 2**32:
            raise LimitReached("max_memory")
        while True:
            stopped = next((chunk for chunk in chunks if chunk.verdict), None)
            if stopped is None or (
                stopped.is_usable(stopped.verdict) and not self._has_exit(stopped)
            ):
                break
            self._steps.take_chunks(len(chunks))
            self._steps.run(TEST_GOALS, len(chunks))
        if stopped is not None:
            end = stopped.tested + 1
        layers.tail = int(min(end, most))
        if end > most:
            raise LimitReached("max_states")
        if stopped is not None:
            stopped.raise_fault(stopped.verdict)
            assert stopped.verdict == GOAL
            self.goal = stopped.tested

    def _has_exit(self, chunk: LayerChunk) -> bool:
        """Whether its goal test is to be tried again. Its states are in the visited set by now."""
        try:
            chunk.raise_fault(chunk.verdict)
        except Faulted as fault:
            self._is_blame_lost |= chunk.status <= TOO_LONG
            return chunk.tested < self.watch.limits.max_states and self._store.exits.allow(fault)
        return False

    def _move_on(self, last: LayerChunk) -> None:
        layers = self._steps
        if self.goal is not None:
            layers.head = parent_of(self.log.parents, self.goal) + 1
            return
        if self._is_blame_lost:  # The same states are expanded again.
            self._is_blame_lost = False
            return
        last.raise_fault(last.status)
        layers.head, self._skip = last.reached, last.yielded if last.status == FULL else 0
        if layers.head == self.ends[-1]:
            if layers.tail == layers.head:
                self.exhausted = True
            else:
                self.ends.append(layers.tail)


class NativeBreadthFirst(NativeSearch[BreadthFirst]):
    """A ``Search``."""

    def __init__(
        self, algorithm: type[BreadthFirst], sides: list[Rules], watch: Watch, threads: int
    ) -> None:
        super().__init__(algorithm, sides, watch, threads)
        self.sizes: list[int] = []
        self.path: list[Any] | None = None
        self.exhausted, self._keeps_paths = False, sides[0].expects_goal
        self._last_layer: tuple[StateLog, int] | None = None
        """Its log, which may be from before the search began again, and its end there."""

    @classmethod
    def open(cls, sides: list[Rules], watch: Watch, threads: int) -> Self:
        """One by the plain algorithm."""
        return cls(BreadthFirst, sides, watch, threads)

    def grow(self, max_depth: float) -> None:
        search, _ = self._run(lambda x: x.advance(max_depth, keeps_paths=self._keeps_paths))
        if search.goal is not None and search.has_lost_paths:
            del search
            self._algorithm, self._last_layer, self._keeps_paths = None, None, True
            search, _ = self._run(lambda search: search.advance(max_depth))
        if search.exhausted:
            self._confirm_the_end(search)
            self.exhausted = True
        if search.goal is not None:
            self.path = list(search.path())

    def _catch_up(self, search: BreadthFirst) -> None:
        super()._catch_up(search)
        ends, known = search.ends, len(self.sizes)
        later = ends[known - 1 :] if known else array("q", [0]) + ends
        self.sizes += map(sub, islice(later, 1, None), later)
        if self.sizes and len(ends) >= len(self.sizes):
            self._last_layer = search.log, ends[len(self.sizes) - 1]

    def last_layer(self, most: int | None = None) -> SizedStates[Any]:
        if self._last_layer is None:
            return ()
        log, end = self._last_layer
        places = range(end - self.sizes[-1], end)
        return log.packed(
            places if most is None else (places[x] for x in sample(len(places), most))
        )

    def close(self) -> None:
        super().close()
        self._last_layer = None


class NativeLayers(NativeBreadthFirst):
    """One whose caller's code runs between its calls, and so could change the problem's data."""

    _snapshot: Snapshot | None = None

    def compile(self, monitor: Monitor | None = None) -> CompiledProblem:
        problem = super().compile(monitor)
        problem.program.refuse_memos()  # Python's checks would fill them, which is a change.
        self._snapshot = self._snapshot or problem.snapshot(Waiting(self._watch, self))
        return problem

    def has_data_changed(self) -> bool:
        """Whether the machine code's copy of the data is out of date."""
        return self._snapshot is not None and self._snapshot.has_changed()

    def add_layers(self, max_depth: float) -> None:
        """As :meth:`grow`, where no code of the caller's has run since the last call."""
        super().grow(max_depth)

    def grow(self, max_depth: float) -> None:
        if self.has_data_changed():
            raise CompileError(
                "The problem's data changed between two layers, and machine code has a copy of it."
                '\nUse engine="python".'
            )
        super().grow(max_depth)
