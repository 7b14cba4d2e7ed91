"""Beam search, again and again with twice the width.

A layer is the most promising successors of the last, in A*'s order. The others are cut, and so are
those that cannot lead to a cheaper solution than the best so far.
"""

from __future__ import annotations

from collections.abc import Iterator
from heapq import heappop
from math import inf

from statesearch._core import Rules, Watch
from statesearch._engines.anytime import BeamSize, Improvement, may_improve
from statesearch._engines.python.best_first import (
    COST,
    F_VALUE,
    SERIAL,
    BestFirstBase,
    Node,
    Side,
)
from statesearch._engines.python.longest_path import SignedOrder


def _new_side(rules: Rules) -> Side:
    if rules.is_maximizing:
        return Side(rules, has_ties=False, order=SignedOrder(is_for_beam=True))
    return Side(rules)


class PythonBeam(BestFirstBase):
    """A ``PrimalSearch``. A state counts once in each search that finds it."""

    def __init__(self, rules: Rules, watch: Watch, work: int, found: list[Improvement]) -> None:
        """It carries on from this much work, and from what that found."""
        super().__init__(watch)
        self.work, self.improvements = work, found
        self._best_cost = found[-1].cost if found else inf
        self._side = _new_side(rules)
        self._size: BeamSize | None = BeamSize()
        """``None`` once a search has cut nothing, so that a wider one would find no more."""
        self._nodes = self._layers(BeamSize())
        self._has_cut = False

    def advance(self, pause: int) -> None:
        """Go on until the work reaches ``pause``."""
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
        self._forgotten, self._side, self._has_cut = states, _new_side(self._side.rules), False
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
        while (node := side.first()) and may_improve(node[F_VALUE], self._best_cost, reach):
            heappop(side.queue)
            self._check_when_due()
            state = side.state(node)
            try:
                is_goal = bool(side.rules.is_goal(state))
            except Exception as error:
                side.rules.explain(error, state)
                raise
            passes = side.rules.is_maximizing  # A goal's own cost may then be above its priority.
            if is_goal and (not passes or may_improve(node[COST], self._best_cost, reach)):
                self._best_cost, path = +node[COST], self._path_to(side, node)  # A plain number.
                self.improvements.append(Improvement(self.work, self._best_cost, path))
                self._watch.offer(self._best_cost, path)
            if is_goal and not passes:
                continue
            if len(layer) < width:
                layer.append(node)
            else:
                self._has_cut = True
        side.queue.clear()
        if (frontier := side.frontier) is not None:
            for serial in frontier.keys() - {node[SERIAL] for node in layer}:
                del frontier[serial]
        return layer

    def close(self) -> None:
        self._nodes = iter(())
        super().close()
