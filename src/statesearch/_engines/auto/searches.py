"""The handover from Python to machine code, as each kind of search."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any, TypeVar

from statesearch._core import SizedStates
from statesearch._engines.auto.handover import Handover
from statesearch._engines.auto.history import CALL_SECONDS
from statesearch._engines.fair_cycles import Job
from statesearch._engines.graph import Exploration, Graph, LabelledSearch
from statesearch._engines.search import BestFirst, CostTable, PathSearch, Search
from statesearch._engines.values import Evaluation, Unvalued, Valued

P = TypeVar("P", bound=PathSearch)

_UNWATCHED_LAYERS = 64


class AutoSearch(Handover[Search]):
    """A ``Search``."""

    path: list[Any] | None = None
    exhausted = False
    _unwatched = _thin = 0
    """How many more layers, of up to what size, Python may add with no timer."""

    @functools.cached_property
    def sizes(self) -> list[int]:
        return []

    def grow(self, max_depth: float) -> None:
        python, sizes = self._python, self.sizes
        try:
            # Setting the timer would take longer than a thin layer does.
            if self._unwatched and max_depth <= len(sizes) and sizes[-1] <= self._thin:
                self._unwatched -= 1
                return python.grow(max_depth)
            self._max_depth, before, known = max_depth, self._seconds, len(sizes)
            self._run()
            is_quick = self._leader is python and self._seconds - before < CALL_SECONDS / 4
            self._unwatched = _UNWATCHED_LAYERS if is_quick and known else 0
            self._thin = 2 * sizes[known - 1] if known else 0
        finally:
            leader = self._leader
            self.sizes, self.path, self.exhausted = leader.sizes, leader.path, leader.exhausted

    def _work(self, search: Search) -> None:
        most = self._max_depth
        while len(search.sizes) <= most and search.path is None and not search.exhausted:
            search.grow(most)

    def _has_retraced(self, native: Search) -> bool:
        known = self._python.sizes
        return native.sizes[: len(known)] == known

    def _progress(self, search: Search) -> tuple[float, int]:
        return len(search.sizes), search.states

    def _is_one_call(self) -> bool:
        return not self._rules.forgets

    def _states_held(self, search: Search) -> int:
        return search.states - (sum(search.sizes[:-2]) if self._rules.forgets else 0)

    def last_layer(self, most: int | None = None) -> SizedStates[Any]:
        return self._leader.last_layer(most)


class AutoPathSearch(Handover[P]):
    """A ``PathSearch``."""

    @property
    def lower_bound(self) -> float:
        return max(search.lower_bound for search in self._searches())

    def run(self) -> list[Any] | None:
        self._run()
        return self._found

    def _work(self, search: P) -> None:
        self._found: list[Any] | None = search.run()

    def _has_retraced(self, native: P) -> bool:
        return self._found is not None or native.lower_bound >= self._python.lower_bound

    def _progress(self, search: P) -> tuple[float, int]:
        return search.lower_bound, search.expanded


class AutoBestFirst(AutoPathSearch[BestFirst]):
    """A ``BestFirst``."""

    def table(self) -> CostTable:
        return self._leader.table()


class AutoExploration(AutoPathSearch[Exploration]):
    """An ``Exploration``."""

    def graph(self) -> Graph:
        return self._leader.graph()


class AutoLabelledSearch(AutoPathSearch[LabelledSearch]):
    """A ``LabelledSearch``."""

    def graph(self) -> Graph:
        return self._leader.graph()

    def path_to(self, number: int) -> list[Any]:
        return self._leader.path_to(number)

    def count_labels(self) -> Mapping[int, int]:
        return self._leader.count_labels()

    def carry_out(self, job: Job) -> int:
        return self._leader.carry_out(job)


class AutoEvaluation(AutoPathSearch[Evaluation]):
    """An ``Evaluation``."""

    def outcome(self) -> Valued | Unvalued:
        return self._leader.outcome()
