"""A fair run that goes round for ever: a short way to a fair component, and a short loop in it."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from statesearch._core import LimitReached
from statesearch._engines import Graph, LabelledSearch
from statesearch._engines import fair_cycles as cycles


class Meaning(NamedTuple):
    """What an edge's label means to one property."""

    is_open: bool
    """Whether a run that breaks the property may take the edge."""
    is_trigger: bool
    """Whether it may begin to do so at the edge's source."""
    weak: Hashable
    strong: Hashable
    """Its groups, or ``None``."""


class Lasso(NamedTuple):
    """A run from a trigger, as the numbers of its edges."""

    trigger: int
    stem: list[int]
    loop: list[int]


class LassoFinder:
    """Only the first ``roots`` states of the graph may be triggers."""

    def __init__(
        self,
        search: LabelledSearch,
        graph: Graph,
        meanings: Sequence[Meaning],
        roots: int,
        check: Callable[[int], None],
    ) -> None:
        """``check`` raises at a limit. It is told of the bytes that are about to be taken."""
        if graph.expanded >= cycles.FIRST_FAIR - 1:
            raise LimitReached("max_memory")
        check(cycles.BYTES_A_STATE * graph.expanded)
        self._search, self._check = search, check
        self._flags = [
            cycles.IS_OPEN * each.is_open | cycles.IS_TRIGGER * each.is_trigger for each in meanings
        ]
        numbers: dict[Hashable, int] = {}
        groups = [
            0 if group is None else 2 * numbers.setdefault(group, len(numbers) + 1) + is_strong
            for each in meanings
            for is_strong, group in enumerate((each.weak, each.strong))
        ]
        self._job = cycles.Job(
            graph.expanded,
            graph.offsets,
            graph.targets,
            graph.labels,
            bytearray(self._flags),
            array("I", groups),
            first=0,
            end=min(roots, graph.expanded),
        )

    def find(self) -> Lasso | None:
        """One from the first trigger that has any."""
        self._search.carry_out(self._job)
        if not (way := self._seek()):
            return None
        return Lasso(way[0], self._edges_along(way), self._loop(way[-1]))

    def _seek(self) -> list[int]:
        """The states up to the job's target, if there is one."""
        job = self._job
        job.is_seeking, job.parents = 1, cycles.zeros("I", job.size)
        if (state := self._search.carry_out(job)) == cycles.NOWHERE:
            return []
        way = [state]
        while (parent := job.parents[way[-1]] - 1) != way[-1]:
            self._check(0)
            way.append(parent)
        return way[::-1]

    def _edges_of(self, state: int) -> range:
        return range(self._job.offsets[state], self._job.offsets[state + 1])

    def _edges_along(self, way: Sequence[int]) -> list[int]:
        job, edges = self._job, []
        for state, child in pairwise(way):
            self._check(0)
            there = (edge for edge in self._edges_of(state) if job.targets[edge] == child)
            edges.append(next(edge for edge in there if cycles.may_take(job, edge)))
        return edges

    def _groups_of(self, edges: Iterable[int]) -> set[int]:
        job = self._job
        return {job.groups[2 * job.labels[edge] + side] for edge in edges for side in (0, 1)} - {0}

    def _loop(self, home: int) -> list[int]:
        """Go to the nearest edge of a group that is owed a move, until none is, and then home."""
        job, loop, here = self._job, list[int](), home
        job.component = job.places[home]
        owed, taken = self._groups_of(self._edges_of(home)), set[int]()
        while owed or here != home or not loop:
            self._aim(here, owed, cycles.NOWHERE if owed else home)
            edges = self._edges_along(way := self._seek())
            wanted = [edge for edge in self._edges_of(way[-1]) if cycles.is_wanted(job, edge)]
            for edge in edges + wanted[:1]:
                self._check(0)
                loop.append(edge)
                enabled = self._groups_of(self._edges_of(here := job.targets[edge]))
                taken |= self._groups_of([edge])
                strong = {group for group in owed | enabled if group & 1}
                owed = (owed & enabled | strong) - taken
        return loop

    def _aim(self, here: int, owed: set[int], home: int) -> None:
        """A state that does not enable the first weak group will also do."""
        job = self._job
        job.first, job.end, job.home = here, here + 1, home
        job.lacks = min((group for group in owed if not group & 1), default=0)
        for label, flags in enumerate(self._flags):
            weak, strong = job.groups[2 * label : 2 * label + 2]
            is_owed = weak in owed or strong in owed
            job.flags[label] = (
                flags | cycles.IS_WANTED * is_owed | cycles.IS_TO_LACK * (weak == job.lacks)
            )
