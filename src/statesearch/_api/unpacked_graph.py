"""A graph with its states decoded and its actions found again, for other libraries."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import Any, NamedTuple

from statesearch._api.snapshots import Snapshotter
from statesearch._core import ProblemError, Rules, brief
from statesearch._engines import Graph


class Move(NamedTuple):
    """An edge between the states with two numbers."""

    source: int
    target: int
    action: Any
    cost: float
    child: Any
    """The state that the move gives. The target is the first state found with its key."""


class UnpackedGraph:
    """Its lists go by the states' numbers."""

    def __init__(self, graph: Graph, rules: Rules) -> None:
        self._graph, self._rules = graph, rules
        self.states = list(graph.states.at(range(len(graph))))
        self.keys = list(map(rules.key, self.states))
        layers = enumerate(pairwise([0, *graph.ends]))
        self.depths = [depth for depth, (first, end) in layers for _ in range(first, end)]

    def moves(self) -> Iterator[Move]:
        """Each edge, in the order of the states and of ``successors``."""
        rules, offsets = self._rules, self._graph.offsets
        numbers = {key: number for number, key in enumerate(self.keys)}
        for source, state in enumerate(self.states[: self._graph.expanded]):
            with rules.explaining(state):
                moves = [
                    Move(source, numbers.get(rules.key(child), -1), action, cost, child)
                    for action, child, cost in rules.open_moves(state)
                ]
            found = self._graph.targets[offsets[source] : offsets[source + 1]]
            if sorted(move.target for move in moves) != sorted(found):
                raise ProblemError(
                    f"A second call of successors() did not give the same states after "
                    f"{brief(state)}. Leave a problem unchanged while its graph is in use. "
                    "check_problem() looks for other causes."
                )
            yield from moves

    def is_redirected(self, move: Move) -> bool:
        """Whether ``state_key`` has merged the move's own state into a different one."""
        return self._rules.state_key is not None and _differ(move.child, self.states[move.target])


def _differ(first: Any, second: Any) -> bool:
    cls: Any = type(first)
    # States that have a key need no ``==`` of their own, and that of an array is no bool.
    with suppress(TypeError, ValueError):
        if type(same := first == second) is bool and cls.__eq__ is not object.__eq__:
            return not same
    snapshot = Snapshotter().snapshot
    return snapshot(first) != snapshot(second)
