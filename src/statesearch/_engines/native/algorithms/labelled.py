"""Breadth-first search up to the first goal, whose edges keep their labels or only count them."""

from __future__ import annotations

import ctypes
from array import array
from functools import partial
from itertools import islice
from typing import Any

from statesearch._compiler import Bytes, Halves, Struct, Words, peek
from statesearch._core import Rules, Watch
from statesearch._engines.fair_cycles import Job, carry_out
from statesearch._engines.graph import Graph
from statesearch._engines.native.algorithms.edges import Edges
from statesearch._engines.native.algorithms.explore import Explore
from statesearch._engines.native.algorithms.frontier_search import FRONTIER_KERNELS
from statesearch._engines.native.chunk import MOST_SUCCESSORS
from statesearch._engines.native.driver import NativeSearch
from statesearch._engines.native.problem import CompiledProblem, disagreement
from statesearch._engines.native.status import NEW_LABEL
from statesearch._engines.workers import WorkerPool

__unchecked__ = True


class _Job(Struct):
    """A ``Job``, with pointers for its arrays."""

    size: int
    first: int
    end: int
    is_seeking: int
    component: int
    home: int
    lacks: int
    offsets: Words
    targets: Halves
    labels: Words
    flags: Bytes
    groups: Halves
    places: Halves
    stack: Halves
    path: Halves
    lows: Halves
    cursors: Words
    is_due: Bytes
    parents: Halves
    enablers: Halves
    last_enabler: Halves
    met: Halves
    is_taken: Bytes
    cancel: Words


def _is_cancelled(job: _Job) -> int:
    return peek(job.cancel)


def carry_out_job(job: _Job) -> int:
    """As ``carry_out``."""
    return carry_out(job, _is_cancelled)


def add_counts(edges: Edges, counts: Words) -> int:
    """Add 1 for each edge to the count of its label."""
    for edge in range(edges.count):
        counts[edges.costs[edge]] += 1
    return 0


def _address(buffer: Any) -> int:
    return ctypes.addressof(ctypes.c_char.from_buffer(buffer))


class _Labelled(Explore):
    kernels = *FRONTIER_KERNELS, *Explore.hot, carry_out_job, add_counts

    def __init__(self, problem: CompiledProblem, watch: Watch, pool: WorkerPool) -> None:
        super().__init__(problem, watch, pool)
        assert problem.rules.labels is not None
        self._labels, self._layers.ends_at_a_goal = problem.rules.labels, 1
        self._counts = array("q", [0])

    def _resume(self, status: int) -> None:
        if status != NEW_LABEL:
            return super()._resume(status)
        frontier, problem = self.frontier, self.problem
        [state], chunk = frontier.registry.packed([frontier.current]), frontier.chunk
        moves = MOST_SUCCESSORS if chunk.is_unordered else chunk.yielded + 1
        with problem.rules.explaining(state):
            list(islice(problem.rules.open_moves(state), moves))
        if not problem.label_table.catch_up():
            raise disagreement("successors", state, "they give other actions")
        return None

    def _on_pause(self) -> None:
        if not self._labels.keeps_edges:
            self._counts, self.edges.count = self.label_counts(), 0
        super()._on_pause()

    def label_counts(self) -> array[int]:
        more = len(self._labels.numbers) - len(self._counts)
        counts = self._counts + array("q", [0]) * more
        self.problem.kernels[add_counts](self.edges, Words(_address(counts)))
        return counts


class NativeLabelledSearch(NativeSearch[_Labelled]):
    """A ``LabelledSearch``."""

    def __init__(self, sides: list[Rules], watch: Watch, threads: int) -> None:
        super().__init__(_Labelled, sides, watch, threads)

    @property
    def _search(self) -> _Labelled:
        assert self._algorithm is not None
        return self._algorithm

    def graph(self) -> Graph:
        return self._algorithm.graph() if self._algorithm else Graph.empty()

    def path_to(self, number: int) -> list[Any]:
        return list(self._search.frontier.registry.path(number + 1))

    def count_labels(self) -> dict[int, int]:
        return dict(enumerate(self._search.label_counts()))

    def carry_out(self, job: Job) -> int:
        assert self._pool is not None
        native = _Job(cancel=Words.of([0]))
        for name, value in vars(job).items():
            kind = _Job.fields[name]
            setattr(native, name, value if kind is int else kind(_address(value)))
        kernel, check = self._search.problem.kernels[carry_out_job], self._watch.checker(self)
        [result] = self._pool.map(kernel, [native], check, partial(native.cancel.write, [1]))
        return result
