"""Beam search, again and again with twice the width, in the same order as Python's."""

from __future__ import annotations

import math
from bisect import bisect_left

from statesearch._compiler import Struct, Words, float_bits
from statesearch._core import Watch
from statesearch._engines.anytime import BeamSize, Improvement, may_improve
from statesearch._engines.native.chunk import ask_is_goal
from statesearch._engines.native.costs import number_of
from statesearch._engines.native.frontier import Frontier, expand_current
from statesearch._engines.native.problem import CompiledProblem
from statesearch._engines.native.relaxation import ranks_of_first, relax, seed
from statesearch._engines.native.status import GOAL, PAUSED
from statesearch._engines.native.storage import COST, STATE, Pages, node_at, pop
from statesearch._engines.native.store import StateStore
from statesearch._state import HIGHEST

__unchecked__ = True


class Beam(Struct):
    """One search. The frontier's open list holds the successors of a layer."""

    frontier: Frontier
    width: int
    layers_left: int
    layer: Words
    size: int
    place: int
    """Each of the layer's nodes and its two ranks, their number, and the next to expand.

    That is -1 while they are chosen.
    """
    has_cut: int

    def __init__(self, frontier: Frontier, size: BeamSize, earlier: Beam | None) -> None:
        pages = Pages(24 * size.width)
        layer = Words(pages.address, pages)
        super().__init__(frontier=frontier, width=size.width, layers_left=size.depth, layer=layer)
        self.earlier_states = earlier.states if earlier else 0
        if earlier:
            frontier.expanded, frontier.work = earlier.frontier.expanded, earlier.frontier.work

    @property
    def states(self) -> int:
        """Those of this search, and of all the earlier ones."""
        states: int = self.earlier_states + self.frontier.registry.states
        return states


class NativeBeam:
    """A ``PrimalSearch``. A state counts once in each search that finds it."""

    def __init__(self, problem: CompiledProblem, watch: Watch, cancel: Words) -> None:
        self.improvements: list[Improvement] = []
        self.is_over = False
        """Whether a search has cut nothing, so that a wider one would find no more."""
        self.most_states = HIGHEST
        self._problem, self._watch, self._cancel = problem, watch, cancel
        self._size = BeamSize()
        self._limits: dict[tuple[float, bool], int] = {}
        self.beam = self._new_beam(None)

    @property
    def work(self) -> int:
        return self.beam.frontier.work

    @property
    def states(self) -> int:
        return self.beam.states

    @property
    def expanded(self) -> int:
        return self.beam.frontier.expanded

    def carry_on(self, work: int, found: list[Improvement]) -> NativeBeam:
        """Begin as if this much work had found that."""
        self.beam.frontier.work, self.improvements = work, found
        return self

    def _new_beam(self, earlier: Beam | None) -> Beam:
        frontier = Frontier(StateStore(self._problem, self._watch, self._cancel))
        if frontier.order:
            frontier.order.is_for_beam = 1
        return Beam(frontier, self._size, earlier)

    def _limit(self) -> int:
        """The highest priority that is within reach, and below the best cost."""
        best = self.improvements[-1].cost if self.improvements else math.inf
        if (key := (best, self._problem.is_mixed)) not in self._limits:
            reach, priority = self._watch.limits.reach, self.beam.frontier.priority
            ranks = range(float_bits(math.inf) if self._problem.is_mixed else HIGHEST)
            self._limits[key] = -1 + bisect_left(
                ranks, True, key=lambda rank: not may_improve(priority(rank), best, reach)
            )
        return self._limits[key]

    def advance(self, pause: int) -> None:
        """Go on until the work reaches ``pause``. If this raises, so does the next call."""
        while not self.is_over and self.beam.frontier.work < pause:
            beam, frontier = self.beam, self.beam.frontier
            frontier.most_states = self.most_states - beam.earlier_states
            if not frontier.registry.count:
                seed(frontier, self._problem.rules.starts)
            frontier.pause, frontier.limit = pause, self._limit()
            status = self._problem.kernels[expand_beam](beam)
            if status == PAUSED:
                return
            if status == GOAL:
                self._note_solution(frontier)
            elif status:
                frontier.resume(status)
            elif beam.size or beam.has_cut:
                self._size = self._size.doubled(was_too_deep=beam.size > 0)
                self.beam = self._new_beam(beam)
            else:
                self.is_over = True

    def _note_solution(self, frontier: Frontier) -> None:
        word = frontier.registry.cost(frontier.found)
        cost = number_of(word) if self._problem.is_mixed else frontier.priority(word)
        path = list(frontier.registry.path(frontier.found))
        self.improvements.append(Improvement(frontier.work, cost, path))
        self._watch.offer(cost, path)


def _select(beam: Beam) -> int:
    """Empty the open list. Its best nodes make the next layer, and any of them may be a goal."""
    frontier, queue = beam.frontier, beam.frontier.open_list
    while queue.size:
        priority, number = queue.heap[0], queue.heap[2]
        node, status = node_at(frontier.registry, number), 0
        if node[COST] >= 0 and priority <= frontier.limit:
            status = ask_is_goal(frontier.chunk, node + STATE)
            if status < 0:
                return status
            passes = frontier.chunk.is_signed != 0  # A goal's cost may then be above its priority.
            goes_on = passes or not status
            if status := status * (not passes or node[COST] <= frontier.limit):
                frontier.found = number
            if goes_on and beam.size < beam.width:
                entry = beam.layer + 3 * beam.size
                entry[0], (entry[1], entry[2]) = number, ranks_of_first(frontier)
                beam.size += 1
            elif goes_on:
                beam.has_cut = 1
        pop(queue)
        if status:
            return GOAL
    return 0


def expand_beam(beam: Beam) -> int:
    """Expand layer after layer, up to a pause or a better solution. Gives 0 at the search's end."""
    frontier = beam.frontier
    while True:
        if frontier.current:
            status = expand_current(frontier, relax)
            if status:
                return status
        elif frontier.work >= frontier.pause:
            return PAUSED
        elif beam.place == beam.size:
            beam.place, beam.size = -1, 0
        elif beam.place < 0:
            status = _select(beam)
            if status or beam.size == 0 or beam.layers_left == 0:
                return status
            beam.place = 0
            beam.layers_left -= 1
        else:
            entry = beam.layer + 3 * beam.place
            number, frontier.f_value, frontier.estimate = entry[0], entry[1], entry[2]
            beam.place += 1
            if node_at(frontier.registry, number)[COST] >= 0:
                frontier.current = number
                frontier.expanded += 1
