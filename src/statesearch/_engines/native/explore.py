"""Breadth-first search that keeps every edge. A node's cost is its depth."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

import attrs

from statesearch._compiler import Function, Struct
from statesearch._core import Watch
from statesearch._engines.graph import Graph, expanded_in
from statesearch._engines.native.chunk import ask_is_goal, encode_if_deferred
from statesearch._engines.native.costs import number_of
from statesearch._engines.native.edges import BACKWARD_KERNELS, Edges, search_back, view
from statesearch._engines.native.frontier import Frontier, gather
from statesearch._engines.native.path_search import (
    FRONTIER_KERNELS,
    FrontierAttempt,
    NativeCostSearch,
)
from statesearch._engines.native.problem import CompiledProblem
from statesearch._engines.native.status import (
    FULL,
    NO_ROOM,
    OUT_OF_REACH,
    PAUSED,
    TOO_LONG,
    TOO_MANY_STATES,
)
from statesearch._engines.native.storage import (
    NEXT,
    STATE,
    TAKEN,
    StateRegistry,
    add_node,
    find_node,
    find_slot,
    links_of,
    node_at,
)

__unchecked__ = True

_DECODED_AT_ONCE = 1024


class Layers(Struct):
    """How far the search has got."""

    whole: int
    end: int
    """The number of whole layers, and of their states."""
    tested: int
    """How many states are known to be goals or not."""


def add_layers(frontier: Frontier, edges: Edges, layers: Layers) -> int:
    """Gives 0 at the end of the space, ``OUT_OF_REACH``, or ``PAUSED`` for room in ``edges``."""
    registry = frontier.registry
    while True:
        if frontier.expanded < layers.end:
            status = _add_edges(frontier, edges, layers.whole)
        elif registry.count > layers.end:
            status = _end_layer(frontier, edges, layers)
        else:
            return 0
        if status:
            return status


def _add_edges(frontier: Frontier, edges: Edges, depth: int) -> int:
    """Deal with the next successors of the first node that has not been expanded."""
    chunk, registry, current = frontier.chunk, frontier.registry, frontier.expanded + 1
    frontier.current = current
    status = gather(frontier)
    if status:
        return status
    count, width = chunk.used, chunk.state_width
    if registry.count + count >= registry.room:
        return NO_ROOM
    if edges.count + count > edges.room:
        return PAUSED
    for index in range(count):
        slot, number = find_slot(registry.index, key := chunk.keys[index])
        if not number:
            if registry.states >= frontier.most_states:
                return TOO_MANY_STATES
            if status := encode_if_deferred(chunk, index):
                return status
            number = add_node(registry, (slot, 0), current, depth, chunk.states[index], key)
        edges.targets[edges.count + index] = number - 1
        if edges.costs:
            edges.costs[edges.count + index] = chunk.rows[(width + 1) * index + width]
    if chunk.status <= TOO_LONG:  # These moves will be made again.
        return chunk.status
    edges.count += count
    if chunk.status == FULL:
        chunk.skip = chunk.yielded
        return 0
    chunk.skip, frontier.current, frontier.expanded = 0, 0, current
    edges.offsets[current] = edges.count
    links_of(registry, current)[NEXT] = TAKEN
    return 0


def _end_layer(frontier: Frontier, edges: Edges, layers: Layers) -> int:
    """Find the goals among the new states, which makes their layer whole."""
    chunk, registry = frontier.chunk, frontier.registry
    if registry.count > edges.state_room:
        return PAUSED
    while chunk.is_goal and layers.tested < registry.count:
        is_goal = ask_is_goal(chunk, node_at(registry, layers.tested + 1) + STATE)
        if is_goal < 0:
            return is_goal
        edges.goals[layers.tested] = is_goal
        layers.tested += 1
    edges.ends[layers.whole], layers.end = registry.count, registry.count
    layers.whole += 1
    return OUT_OF_REACH if layers.whole > frontier.limit else 0


@attrs.frozen(eq=False)
class _RegisteredStates:
    """``NumberedStates`` that stay packed."""

    _registry: StateRegistry
    _find_node: Function

    def number(self, key: Hashable) -> int | None:
        self._registry.finish_index()
        room = self._registry.key_encoder.with_room(key)
        node = room and self._find_node(self._registry, *room)
        return node - 1 if node else None

    def at(self, numbers: Iterable[int]) -> Iterator[Any]:
        nodes = (number + 1 for number in numbers)
        while some := list(islice(nodes, _DECODED_AT_ONCE)):
            yield from self._registry.packed(some)


@attrs.frozen(eq=False)
class _MixedCosts(Sequence[float]):
    """Mixed words, read as numbers."""

    _words: Sequence[int]

    def __len__(self) -> int:
        return len(self._words)

    def __getitem__(self, index: Any) -> Any:
        found = self._words[index]
        return _MixedCosts(found) if isinstance(index, slice) else number_of(found)


@attrs.frozen(eq=False)
class _NativeGraph(Graph):
    _edges: Edges
    _kernels: Mapping[str, Function]
    _is_mixed: bool

    def to_goal(self, reserve: Callable[[int], None]) -> tuple[bytes, Sequence[float]]:
        found = None
        if self.expanded == len(self):
            found = search_back(
                self._kernels, self._edges, len(self), reserve, is_mixed=self._is_mixed
            )
        if found is None:
            return super().to_goal(reserve)
        return found[0], _MixedCosts(found[1]) if self._is_mixed else found[1]


class _ExploreAttempt(FrontierAttempt):
    def __init__(self, problem: CompiledProblem, watch: Watch) -> None:
        super().__init__(problem, watch)
        self._edges = Edges(watch.reserve, has_costs=problem.rules.step_cost is not None)
        self._layers, self._is_complete = Layers(), False

    def search(self) -> int:
        [frontier], edges = self.sides, self._edges
        frontier.limit = self.reach
        self.seed()
        while (status := self.finish("add_layers", frontier, edges, self._layers)) == PAUSED:
            edges.make_room(frontier.registry.count, frontier.chunk.used)
        self._is_complete = not status
        return status

    def lower_bound(self) -> int:
        return self._layers.whole

    def graph(self) -> Graph:
        [frontier], edges, kernels = self.sides, self._edges, self.problem.kernels
        ends, is_mixed = view(edges.ends, self._layers.whole), bool(frontier.chunk.is_mixed)
        offsets = view(edges.offsets, expanded_in(ends, is_complete=self._is_complete) + 1)
        words = view(edges.costs, offsets[-1]) if edges.costs else None
        return _NativeGraph(
            _RegisteredStates(frontier.registry, kernels["find_node"]),
            ends,
            bytes(view(edges.goals, self._layers.end)),
            offsets,
            view(edges.targets, offsets[-1]),
            _MixedCosts(words) if words is not None and is_mixed else words,
            edges,
            kernels,
            is_mixed,
        )


class NativeExploration(NativeCostSearch):
    """An ``Exploration``."""

    kernels = (*FRONTIER_KERNELS, add_layers, find_node, *BACKWARD_KERNELS)
    attempt_class = _ExploreAttempt

    @property
    def depth(self) -> int:
        return max(int(self.lower_bound) - 1, 0)

    def graph(self) -> Graph:
        attempt = self._attempt
        return attempt.graph() if isinstance(attempt, _ExploreAttempt) else Graph.empty()
