"""``StateGraph``."""

from __future__ import annotations

import functools
from array import array
from collections.abc import Collection, Iterator, Mapping, Sequence, Set
from itertools import compress
from typing import TYPE_CHECKING, Any, Generic, final

from typing_extensions import TypeVar

from statesearch._api.views import StateCosts, StateSet
from statesearch._core import (
    LimitReached,
    Limits,
    Rules,
    SearchError,
    Stats,
    Watch,
    counted_states,
    missing_extra,
)
from statesearch._engines import Graph, ListedStates

if TYPE_CHECKING:
    from graphviz import Digraph
    from networkx import MultiDiGraph

State = TypeVar("State", default=Any)
Action = TypeVar("Action", default=Any)

_MOST_DRAWN = 2000
# Past these a picture is too small to read in a notebook, and dot is slow to lay it out.
_MOST_STATES_SHOWN, _MOST_MOVES_SHOWN = 100, 300
_NOT = bytes.maketrans(b"\0\1", b"\1\0")


@final
class StateGraph(Collection[State], Generic[State, Action]):
    """The states that can be reached, and the moves between them.

    It has a ``len()``, answers ``in``, and iterates over its states by their fewest moves from a
    start, nearest first. It holds one real state for each ``state_key``, and looks states up
    through that. If a limit ended the search it has whole layers only, and the last has no edges.

    A small graph shows itself in a notebook. It and its members can be pickled if its problem can.
    """

    def __init__(self, graph: Graph, rules: Rules, reason: str | None, stats: Stats) -> None:
        self._graph, self._rules, self._reason, self._stats = graph, rules, reason, stats

    @property
    def complete(self) -> bool:
        """Whether every reachable state and every move is here."""
        return self._reason is None

    @property
    def reason(self) -> str | None:
        """The name of the limit that ended the search, or ``None`` if it is complete."""
        return self._reason

    @property
    def stats(self) -> Stats:
        """The work that it took."""
        return self._stats

    @property
    def edge_count(self) -> int:
        """The number of moves, parallel ones and self-loops included."""
        return len(self._graph.targets)

    def moves(self, state: State) -> tuple[tuple[Action, State], ...]:
        """Each open move from ``state``, as the ``(action, next_state)`` that ``successors`` gives.

        From the last layer of an incomplete graph, they may lead to states that are not in it.

        :raises KeyError: if ``state`` is not in the graph.
        """
        if state not in self:
            raise KeyError(state)
        with self._rules.explaining(state):
            return tuple((action, child) for action, child, _ in self._rules.open_moves(state))

    @functools.cached_property
    def goals(self) -> Set[State]:
        """The goals among its states, nearest first."""
        return self._chosen("goals", self._graph.goals)

    @functools.cached_property
    def dead_ends(self) -> Set[State]:
        """The states from which no goal can be reached, nearest first.

        :raises SearchError: if the graph is not complete.
        :raises MemoryError: if working it out would exhaust the machine or its container.
        """
        self._require_whole("dead_ends")
        return self._chosen("dead_ends", self._backward[0].translate(_NOT))

    @functools.cached_property
    def to_goal(self) -> Mapping[State, float]:
        """The least cost to a goal, from each state that is not a dead end. A goal's is 0.

        :raises SearchError: if the graph is not complete.
        :raises MemoryError: if working it out would exhaust the machine or its container.
        """
        self._require_whole("to_goal")
        (reaches, least), find = self._backward, functools.partial(_find, self._graph, self._rules)

        def cost(state: Any) -> float | None:
            number = find(state)
            return least[number] if number is not None and reaches[number] else None

        states = self._chosen("to_goal", reaches)
        return StateCosts(states, cost, lambda: compress(least, reaches))

    def to_networkx(self) -> MultiDiGraph:
        """A NetworkX ``MultiDiGraph``, with an edge for each move. It needs the extra ``graph``.

        Nodes are the states, and have ``depth`` and ``goal``. Edges have ``action``, ``cost``
        and ``weight``, and the graph has ``complete`` and ``reason``. Where ``state_key``
        redirects an edge, ``leads_to`` is the state that the move really gives. Where states
        cannot serve, as when they are not hashable, the nodes are their keys, and also have
        ``state``. It can be saved as GraphML, GML and GEXF if its states and actions can.

        :raises SearchError: if a state is ``None``, which NetworkX refuses, and so is its key.
        """
        try:
            from statesearch._api.to_networkx import to_networkx
        except ImportError as error:
            raise missing_extra("graph", "StateGraph.to_networkx()") from error
        return to_networkx(self._graph, self._rules, self._reason)

    def to_graphviz(self) -> Digraph:
        """A ``graphviz.Digraph``, with starts, goals and dead ends marked.

        States are labelled by the problem's ``render`` if it has one, and otherwise by ``str``.
        A node's name is its state's place in this graph, from ``"0"``. It needs the extra
        ``graph``, and drawing the result needs Graphviz's program ``dot``.

        :raises SearchError: if there are over 2,000 states.
        """
        if len(self) > _MOST_DRAWN:
            depth = sum(end <= _MOST_DRAWN for end in self._graph.ends) - 1
            remedy = f"max_depth={depth} or less" if depth >= 0 else "fewer starts, and max_depth"
            raise TooLarge(
                f"A picture of {counted_states(len(self))} could not be read: to_graphviz() draws "
                f"up to {_MOST_DRAWN:,}. Call explore() with {remedy}."
            )
        try:
            from statesearch._api.to_graphviz import to_graphviz
        except ImportError as error:
            raise missing_extra("graph", "StateGraph.to_graphviz()") from error
        backward = self._backward if self.complete else None
        return to_graphviz(self._graph, self._rules, self._reason, backward)

    def _repr_svg_(self) -> str | None:
        """The picture, for a notebook. With ``None`` that shows the ``repr``."""
        if not 0 < len(self) <= _MOST_STATES_SHOWN or self.edge_count > _MOST_MOVES_SHOWN:
            return None
        try:
            from statesearch._api.to_graphviz import to_svg
        except ImportError:
            return None
        return to_svg(self.to_graphviz())

    @functools.cached_property
    def _backward(self) -> tuple[bytes, Sequence[float]]:
        try:
            return self._graph.to_goal(Watch(Limits()).reserve)
        except LimitReached:
            raise MemoryError(
                f"There is no memory left to search back from the goals of {self!r}."
            ) from None

    def _require_whole(self, name: str) -> None:
        if not self.complete:
            raise SearchError(
                f"{name} needs the whole graph, but {self._reason} stopped explore() at "
                f"{counted_states(len(self))}, and a goal may lie beyond them. Raise that limit, "
                "or explore a smaller problem."
            )

    def _chosen(self, name: str, flags: bytes) -> StateSet:
        """It does not refer to this object, whose memory would then wait for a collection."""
        graph, rules = self._graph, self._rules

        def holds(state: Any) -> bool:
            number = _find(graph, rules, state)
            return number is not None and flags[number] == 1

        def states() -> Iterator[Any]:
            return graph.states.at(compress(range(len(flags)), flags))

        twin = functools.partial(StateGraph, graph, rules, self._reason, self._stats)
        return StateSet(twin, name, flags.count(1), holds, states)

    def __len__(self) -> int:
        return len(self._graph)

    def __contains__(self, state: object) -> bool:
        return _find(self._graph, self._rules, state) is not None

    def __iter__(self) -> Iterator[State]:
        return self._graph.states.at(range(len(self)))

    def __getstate__(self) -> dict[str, Any]:
        """Only Python's own classes stand for the graph, whichever engine made it."""
        graph = self._graph
        return {
            "states": list(self),
            "layers": (list(graph.ends), graph.goals),
            "edges": (array("q", graph.offsets), array("I", graph.targets)),
            "costs": None if graph.costs is None else list(graph.costs),
            "search": (self._rules, self._reason, self._stats),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        self._rules, self._reason, self._stats = state["search"]
        (ends, goals), (offsets, targets) = state["layers"], state["edges"]
        states = ListedStates.of(state["states"], self._rules.key)
        self._graph = Graph(states, ends, goals, offsets, targets, state["costs"])

    def __repr__(self) -> str:
        moves = "1 move" if self.edge_count == 1 else f"{self.edge_count:,} moves"
        ending = "" if self.complete else f", stopped by {self._reason}"
        return f"<StateGraph of {counted_states(len(self))} and {moves}{ending}>"


class TooLarge(SearchError, ValueError):
    """The graph has too many states to draw."""


def _find(graph: Graph, rules: Rules, state: object) -> int | None:
    number = graph.states.number(rules.key(state))
    return number if number is not None and number < len(graph) else None
