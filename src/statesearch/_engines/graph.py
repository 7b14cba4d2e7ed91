"""The graph that an engine leaves after exploring, and searching it backward from its goals.

States are numbered from 0 in breadth-first order, and the edges are in compressed sparse rows.
Actions are not kept, as in every other search.
"""

from __future__ import annotations

from array import array
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from heapq import heappop, heappush
from itertools import accumulate, compress, pairwise
from typing import Any, Protocol, cast

import attrs

from statesearch._engines.fair_cycles import Job
from statesearch._engines.search import PathSearch


class NumberedStates(Protocol):
    """One state for each key. It may have more states than its graph does."""

    def number(self, key: Hashable) -> int | None:
        """That of the state with this key, if there is one."""

    def at(self, numbers: Iterable[int]) -> Iterator[Any]:
        """The states with these numbers."""


@attrs.frozen(eq=False)
class ListedStates:
    """``NumberedStates`` that are Python's own objects."""

    states: list[Any]
    numbers: dict[Hashable, int]

    @classmethod
    def of(
        cls,
        states: Iterable[Any],
        key: Callable[[Any], Hashable],
        check: Callable[[], object] = tuple,
    ) -> ListedStates:
        """These states, which have different keys. ``check`` is called for each."""
        listed = cls([], {})
        for number, state in enumerate(states):
            check()
            listed.states.append(state)
            listed.numbers[key(state)] = number
        return listed

    def number(self, key: Hashable) -> int | None:
        return self.numbers.get(key)

    def at(self, numbers: Iterable[int]) -> Iterator[Any]:
        return map(self.states.__getitem__, numbers)


@attrs.frozen(eq=False)
class Graph:
    """Whole layers of states. If a limit ended the search, the last layer has no edges."""

    states: NumberedStates
    ends: Sequence[int]
    """For each depth, the number of states up to and including it."""
    goals: bytes
    """For each state, 1 if it is a goal and otherwise 0."""
    offsets: Sequence[int]
    """The edges of state ``n`` are those from ``offsets[n]`` up to ``offsets[n + 1]``."""
    targets: Sequence[int]
    """For each edge, the number of the state that it leads to. Closed moves have none."""
    costs: Sequence[float] | None
    """For each edge, its cost. ``None`` where every move counts 1."""

    @classmethod
    def empty(cls) -> Graph:
        """What a search leaves if it ends before its first layer."""
        return cls(ListedStates([], {}), (), b"", (0,), (), None)

    def __len__(self) -> int:
        return len(self.goals)

    @property
    def expanded(self) -> int:
        """How many of the states, from the first, have their edges."""
        return len(self.offsets) - 1

    @property
    def labels(self) -> Sequence[int]:
        """For each edge of a ``LabelledSearch``, its label's number."""
        return cast("Sequence[int]", self.costs)

    def to_goal(self, reserve: Callable[[int], None]) -> tuple[bytes, Sequence[float]]:
        """For each state, 1 if it can reach a goal and otherwise 0; and if so, the least cost.

        ``reserve`` is first told about how many bytes that takes.
        """
        reserve(64 * len(self) + (4 if self.costs is None else 44) * len(self.targets))
        offsets, sources, costs = self._reversed()
        reaches, least = bytearray(self.goals), list[float]([0]) * len(self)
        queue = list(compress(range(len(self)), self.goals))
        if costs is None:
            for state in queue:
                cost = least[state] + 1
                for source in sources[offsets[state] : offsets[state + 1]]:
                    if not reaches[source]:
                        reaches[source], least[source] = 1, cost
                        queue.append(source)
            return bytes(reaches), least
        heap: list[tuple[float, int]] = [(0, goal) for goal in queue]
        while heap:
            so_far, state = heappop(heap)
            if so_far > least[state]:
                continue
            for edge in range(offsets[state], offsets[state + 1]):
                source, cost = sources[edge], costs[edge] + so_far
                if not reaches[source] or cost < least[source]:
                    reaches[source], least[source] = 1, cost
                    heappush(heap, (cost, source))
        return bytes(reaches), least

    def _reversed(self) -> tuple[Sequence[int], Sequence[int], Sequence[float] | None]:
        """The offsets, targets and costs of the graph with each edge turned round."""
        targets, costs, counts = self.targets, self.costs, [0] * (len(self) + 1)
        for target in targets:
            counts[target] += 1
        offsets, sources = array("q", accumulate(counts)), array("I", [0]) * len(targets)
        turned = None if costs is None else list[float]([0]) * len(targets)
        for source, (first, last) in enumerate(pairwise(self.offsets)):
            for edge in range(first, last):
                offsets[targets[edge]] = place = offsets[targets[edge]] - 1
                sources[place] = source
                if turned is not None and costs is not None:
                    turned[place] = costs[edge]
        return offsets, sources, turned


class Exploration(PathSearch, Protocol):
    """A breadth-first search that goes on past goals, and keeps the edges. ``run`` gives ``None``.

    Its ``lower_bound`` is the number of whole layers.
    """

    def graph(self) -> Graph:
        """What was found, even if a limit ended the search. It outlasts the search."""


class LabelledSearch(Exploration, Protocol):
    """One for rules with ``labels``. It ends at the first goal, and ``run`` gives the way there."""

    def path_to(self, number: int) -> list[Any]:
        """The states along a shortest way to one of the graph's."""

    def count_labels(self) -> Mapping[int, int]:
        """For each label's number, how many moves have it."""

    def carry_out(self, job: Job) -> int:
        """As in ``fair_cycles``, within the limits."""


def expanded_in(ends: Sequence[int], *, is_complete: bool) -> int:
    """How many states keep their edges, in a graph with these layers."""
    return [0, 0, *ends[-2:]][-1 if is_complete else -2]
