"""Beam search, again and again with twice the width.

A layer is the most promising successors of the last, in A*'s order. The others are cut, and so are
those that cannot lead to a cheaper solution than the best so far.
"""

from __future__ import annotations

from collections.abc import Iterator
from heapq import heappop
from math import inf

from statesearch._core import Rules, Watch
from statesearch._engines.anytime import BeamSize, Improvement, unfolded
from statesearch._engines.python.best_first import (
    COST,
    SERIAL,
    STATE,
    BestFirstBase,
    Node,
    Side,
    states_to,
)
from statesearch._engines.python.feature_space import PythonFeatureSearch


class PythonBeam(BestFirstBase):
    """A ``PrimalSearch``. A state counts once in each search that finds it."""

    def __init__(self, rules: Rules, watch: Watch) -> None:
        super().__init__(watch)
        self.improvements: list[Improvement] = []
        self._best_cost: float = inf
        self._side = Side(rules)
        self._size: BeamSize | None = BeamSize()
        """``None`` once a search has cut nothing, so that a wider one would find no more."""
        self._nodes = self._layers(BeamSize())
        self._has_cut = False
        self._guide = rules.guide
        self._guided = PythonFeatureSearch(rules.guide, watch) if rules.guide else None

    @property
    def states(self) -> int:
        return super().states + (self._guided.states if self._guided else 0)

    @property
    def expanded(self) -> int:
        return self._expanded + (self._guided.expanded if self._guided else 0)

    def _follow_guide(self, guided: PythonFeatureSearch, pause: int) -> None:
        guided.found_elsewhere = self.found_elsewhere
        is_over, self.work = guided.advance(pause), guided.work
        if is_over:
            self.improvements = unfolded(self._guide, guided.path, self.work, self._watch)
            self._best_cost = min((each.cost for each in self.improvements), default=inf)
            self._forgotten, self._expanded, self._guided = guided.states, guided.expanded, None
            guided.close()

    def advance(self, pause: int) -> None:
        if self._guided:
            self._follow_guide(self._guided, pause)
        while self._size is not None and self.work < pause:
            side = self._side
            side.room = 0
            if not side.best:
                self._open(side)
            self._expand(side, self._up_to(pause, self._nodes), self._moves(side.rules))
            if self.work < pause:
                self._start_again()

    def _start_again(self) -> None:
        states = self.states
        super().close()
        self._forgotten, self._side, self._has_cut = states, Side(self._side.rules), False
        if self._size is not None:
            self._nodes = self._layers(self._size)

    def _layers(self, size: BeamSize) -> Iterator[Node]:
        """The nodes to expand in one search. At its end it sets the size of the next."""
        depth = 0
        while (layer := self._select(size.width)) and depth < size.depth:
            depth += 1
            for node in layer:
                if node[SERIAL] not in self._side.replaced:
                    self._expanded += 1
                    yield node
        self._size = size.doubled(was_too_deep=bool(layer)) if layer or self._has_cut else None

    def _select(self, width: int) -> list[Node]:
        """Empty the queue. Its best nodes make the next layer, and any of them may be a goal."""
        side, reach, layer = self._side, self._watch.limits.reach, list[Node]()
        assert side.rules.is_goal is not None
        while (node := side.first()) and node[0] < self._best_cost and node[0] <= reach:
            heappop(side.queue)
            self._check_when_due()
            try:
                is_goal = bool(side.rules.is_goal(node[STATE]))
            except Exception as error:
                side.rules.explain(error, node[STATE])
                raise
            if is_goal:
                self._best_cost, path = node[COST], states_to(node)
                self.improvements.append(Improvement(self.work, node[COST], path))
                self._watch.offer(node[COST], path)
            elif len(layer) < width:
                layer.append(node)
            else:
                self._has_cut = True
        side.queue.clear()
        return layer

    def close(self) -> None:
        self._nodes = iter(())
        if self._guided:
            self._guided.close()
        super().close()
