"""Searching from the starts and from the goals until the two halves meet on a key."""

from __future__ import annotations

from collections.abc import Hashable
from functools import partial
from heapq import heappop
from typing import Any

from statesearch._core import Rules, Watch
from statesearch._engines.python.base import Keyed, Moves, PythonBase, explain, keys_of
from statesearch._engines.python.best_first import COST, KEY, BestFirstBase, Node, Side
from statesearch._engines.python.paths import ROOT, path_to
from statesearch._engines.ties import is_above, is_out_of_reach

_Meeting = tuple[int, Any, Any]
"""The half that found a state of the other half's, that state's parent there, and the state."""


class PythonBidirectionalSearch(PythonBase):
    """For moves that cost 1. The half with the smaller last layer adds a layer.

    While the halves share no state, every solution is longer than their depths together. So the
    first state that they share is on a shortest one.
    """

    def __init__(self, sides: list[Rules], watch: Watch) -> None:
        super().__init__(watch)
        self.lower_bound = 0
        self._rules = sides
        self._tables += [{}, {}]
        self._layers: list[list[Any]] = [[], []]
        self._expanded = 0

    @property
    def expanded(self) -> int:
        return self._expanded

    @property
    def depth(self) -> int:
        return max(self.lower_bound - 1, 0)

    def run(self) -> list[Any] | None:
        limits, layers = self._watch.limits, self._layers
        meeting = self._seed(0) or self._seed(1)
        while meeting is None and all(layers):
            self.lower_bound += 1
            if self.lower_bound > limits.reach:
                raise limits.out_of_reach()
            side = int(len(layers[1]) < len(layers[0]))
            self._expanded += len(layers[side])
            meeting = self._add_layer(side, layers[side], self._moves(self._rules[side]))
        return meeting and self._path_through(*meeting)

    def _seed(self, side: int) -> _Meeting | None:
        starts = self._rules[side].starts
        return self._add_layer(side, [ROOT], lambda _: ((None, start) for start in starts))

    def _path_through(self, side: int, parent: Any, state: Any) -> list[Any]:
        tables, rules, check = self._tables, self._rules, self._watch.check_after_grace(self)
        own = path_to(parent, tables[side], rules[side], check)
        own.append(state)
        other = path_to(state, tables[1 - side], rules[1 - side], check)
        return _join(other, own) if side else _join(own, other)

    def _add_layer(self, side: int, layer: list[Any], moves: Moves) -> _Meeting | None:
        rules, parents, others = self._rules[side], self._tables[side], self._tables[1 - side]
        keyed = None if rules.state_key is None else Keyed(parents, rules.state_key)
        seen, room = keyed or parents, 0
        keys = keys_of(layer, parents, rules) if parents else layer
        found: list[Any] = []
        state = child = None
        try:
            for state, parent in zip(layer, keys):  # noqa: B905  # A keyword takes time.
                for _, child in moves(state):
                    if child not in seen:
                        if len(parents) >= room:
                            room = self._make_room(parents)
                        key: Hashable = child if keyed is None else keyed.key
                        parents[key] = parent
                        found.append(child)
                        if key in others:
                            return side, state, child
        except Exception as error:
            explain(rules, error, state, child, child if keyed is None else keyed.key)
            raise
        self._layers[side] = found
        return None


class PythonBidirectionalDijkstra(BestFirstBase):
    """Dijkstra's search from both ends. The half with the shorter queue takes a state.

    The first meeting need not be the best. One that is still unseen costs at least as much as the
    heads of the two queues together.
    """

    def __init__(self, sides: list[Rules], watch: Watch) -> None:
        super().__init__(watch)
        forward, backward = sides
        self._sides = Side(forward, partial(self._meet, 0)), Side(backward, partial(self._meet, 1))
        self._meeting: tuple[Node, Node] | None = None
        self._cost: float = 0

    def run(self) -> list[Any] | None:
        sides, limits = self._sides, self._watch.limits
        moves = [self._moves(side.rules) for side in sides]
        for side in sides:
            self._open(side)
        while (ahead := sides[0].first()) and (behind := sides[1].first()):
            unseen = ahead[COST] + behind[COST]
            if self._meeting and not is_above(self._cost, unseen):
                break
            self.lower_bound = unseen
            if is_out_of_reach(unseen, limits.reach):
                raise limits.out_of_reach()
            turn = len(sides[1].queue) < len(sides[0].queue)
            self._expanded += 1
            self._expand(sides[turn], [heappop(sides[turn].queue)], moves[turn])
        return self._meeting and _join(*map(self._path_to, sides, self._meeting))

    def _meet(self, side: int, node: Node, state: Any) -> None:
        other = self._sides[1 - side].best.get(node[KEY])
        if other and (self._meeting is None or node[COST] + other[COST] < self._cost):
            self._cost = node[COST] + other[COST]
            self._meeting = (other, node) if side else (node, other)

    def close(self) -> None:
        for side in self._sides:
            side.on_node = None
        super().close()


def _join(ahead: list[Any], behind: list[Any]) -> list[Any]:
    ahead += behind[-2::-1]
    return ahead
