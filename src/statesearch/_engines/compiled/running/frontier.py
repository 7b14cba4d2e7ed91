"""One side of a search that goes a state at a time, with one program and one packing."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from statesearch._core import CompileError, LimitReached
from statesearch._engines.compiled.layout.packing import Rows
from statesearch._engines.compiled.running import blocks
from statesearch._engines.compiled.running.blocks import Plan
from statesearch._engines.compiled.running.nodes import Batch, Nodes
from statesearch._engines.compiled.running.pages import Pages
from statesearch._engines.compiled.running.run import Faulted, Run, Setup, call
from statesearch._engines.compiled.running.storage import Chunks, may_be_huge
from statesearch._engines.compiled.types import HIGHEST

_ENTRY_BYTES = 24
_BRIEF_BUDGET = 2**17
_FIRST_ROOM = 1900
_MOST_BYTES_AT_ONCE = 2**21


class Outgrown(Exception):
    """A brief search has proved not to be."""


class Frontier(Run):
    """Calls the kernels of ``best_first``, and gives them what they stop for."""

    def __init__(self, setup: Setup, side: int, is_brief: bool) -> None:
        """A brief one has little memory, and raises :class:`Outgrown` in place of taking more."""
        plan, watch, self._is_brief = Plan(), setup.watch, is_brief
        budget = min(watch.limits.max_memory, _BRIEF_BUDGET if is_brief else math.inf)
        chunks = Chunks(
            plan,
            setup.state,
            setup.key if setup.is_keyed else None,
            1,
            budget,
            watch.reserve,
        )
        super().__init__(setup, plan, chunks)
        self._mover = "predecessors" if side else "successors"
        plan.successors = setup.functions[self._mover]
        self._chunk = chunks.all[0]
        self._heap, self._runs = Pages(0), Pages(_ENTRY_BYTES * blocks.RUNS)
        self.nodes = Nodes(setup)
        self.front = front = self.nodes.front
        front.plan, front.runs = plan.address, self._runs.address
        front.most_states = int(min(watch.limits.max_states, HIGHEST))

    @property
    def states(self) -> int:
        return self.front.states

    def _latest(self, most: int) -> bytes:
        return self.nodes.latest(most)

    def face(self, other: Frontier, most_moves: int) -> None:
        """Make two sides look for each other, in place of a goal."""
        self.front.most_moves = most_moves
        for one, another in (self, other), (other, self):
            one.front.other, one.front.limit, one._plan.is_goal = another.front.address, -1, 0

    def seed(self, starts: Rows) -> int:
        """Queue these states. Gives ``GOAL`` if one meets the other side, and otherwise 0."""
        for first in range(0, len(starts), self._plan.capacity):
            self._absorb(self._chunk, rows := starts[first : first + self._plan.capacity])
            while not self._is_usable(self._chunk):
                self._absorb(self._chunk, rows)
            if status := self._until_done(self.front.relax):
                return status
            self._mend(self._chunk.status)
        return 0

    def settle(self) -> int:
        """Gives ``GOAL``, ``OUT_OF_REACH``, or 0 at the end of the space."""
        return self._until_done(self.front.settle)

    def meet(self, other: Frontier) -> int:
        """The same, for this side and the other in turn."""
        while (status := call(self.front.meet, self.front.address)) < 0:
            (self if self.front.turn == self.front.address else other)._mend(status)
        return status

    def mark(self) -> int:
        """Find the states on shortest solutions, once the first layer with a goal is whole."""
        self._setup.watch.reserve(self.front.count)
        self._marks = np.zeros(self.front.count + 1, np.bool_)
        self.front.current = self.front.count
        return self._until_done(self.front.mark, self._marks.ctypes.data)

    def marked(self) -> Iterator[Batch]:
        return self.nodes.chosen(lambda start, nodes: self._marks[start : start + len(nodes)])

    def _until_done(self, kernel: int, *arguments: int) -> int:
        while (status := call(kernel, self.front.address, *arguments)) < 0:
            self._mend(status)
        return status

    def _mend(self, status: int) -> None:
        front, chunk = self.front, self._chunk
        self._check_cancel()
        if status == blocks.NO_ROOM:
            self._make_room()
        elif status == blocks.NO_SCRATCH:
            self._chunks.grow_scratch()
        elif status == blocks.TOO_MANY:
            raise LimitReached("max_states")
        elif status == blocks.TOO_DEAR:
            raise CompileError(
                "The compiled engine met a total cost that does not fit in 64 bits with its sign.\n"
                'Scale the costs down, or use engine="python".'
            )
        elif status > blocks.FIRST_FAULT:
            self._is_usable(chunk)
        elif front.method:
            method = "is_goal" if front.method == self._plan.is_goal else "heuristic"
            raise Faulted(status, method, self._row(front.row))
        elif chunk.culprit:
            raise Faulted(status, "state_key", self._row(chunk.culprit))
        else:
            raise Faulted(status, self._mover, self._row(chunk.leaves), chunk.yielded)

    def _make_room(self) -> None:
        front, watch, more = self.front, self._setup.watch, self._chunk.used
        if self._is_brief and front.count:
            raise Outgrown
        if front.count + more >= front.room:
            size, is_huge = front.stride + _ENTRY_BYTES, may_be_huge(watch.limits.max_memory)
            step = min(_MOST_BYTES_AT_ONCE, watch.limits.max_memory / 16) // size
            room = front.count + more + 1 + int(min(front.count + _FIRST_ROOM, step))
            watch.reserve((room - front.room) * size)
            self._heap.hold(room * _ENTRY_BYTES, may_be_huge=False)
            front.heap = self._heap.address
            self.nodes.make_room(room, may_be_huge=is_huge)
        self.nodes.make_slots(front.states + more, watch.reserve, self._check_cancel)
