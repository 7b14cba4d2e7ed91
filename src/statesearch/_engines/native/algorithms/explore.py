"""Breadth-first search that keeps every edge. A node's cost is its depth."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, ClassVar

import attrs

from statesearch._compiler import Program, Struct
from statesearch._core import Rules, Watch
from statesearch._engines.graph import Graph, expanded_in
from statesearch._engines.native.algorithms.edges import BACKWARD_KERNELS, Edges, search_back, view
from statesearch._engines.native.algorithms.frontier_search import FRONTIER_KERNELS, FrontierSearch
from statesearch._engines.native.chunk import ask_is_goal
from statesearch._engines.native.costs import number_of
from statesearch._engines.native.driver import NativeSearch
from statesearch._engines.native.frontier import Frontier, encode_move, expand_current, gather
from statesearch._engines.native.lookahead import IN_ORDER, UNKNOWN, move_at
from statesearch._engines.native.problem import CompiledProblem, Kernels
from statesearch._engines.native.status import GOAL, NO_ROOM, OUT_OF_REACH, PAUSED, TOO_MANY_STATES
from statesearch._engines.native.storage import (
    NEXT,
    STATE,
    TAKEN,
    StateRegistry,
    add_node,
    find_row,
    find_slot,
    links_of,
    node_at,
)
from statesearch._engines.workers import WorkerPool
from statesearch._state import HIGHEST

__unchecked__ = True

_DECODED_AT_ONCE = 1024


class Progress(Struct):
    """How far the search has got."""

    whole: int
    end: int
    """The number of whole layers, and of their states."""
    most: int
    """The deepest layer that is wanted."""
    tested: int
    """How many states are known to be goals or not."""
    pause: int
    """The layer that brings so many states ends in ``PAUSED``."""
    ends_at_a_goal: int


def add_layers(frontier: Frontier, edges: Edges, layers: Progress) -> int:
    """Gives 0 at the end of the space, ``OUT_OF_REACH``, or ``PAUSED``, as for more room."""
    while True:
        while (number := frontier.expanded + 1) <= layers.end:
            frontier.current = number
            if status := expand_current(frontier, _add_edges, edges, layers.whole):
                return status
            edges.offsets[number], frontier.expanded = edges.count, number
            links_of(frontier.registry, number)[NEXT] = TAKEN
        if frontier.registry.count == layers.end:
            return 0
        if status := _end_layer(frontier, edges, layers):
            return status


def _add_edges(frontier: Frontier, edges: Edges, depth: int) -> int:
    if status := gather(frontier):
        return status
    registry, count = frontier.registry, frontier.chunk.used
    if registry.count + count >= registry.room:
        return NO_ROOM
    if edges.count + count > edges.room:
        return PAUSED
    for index in range(count):
        move = move_at(frontier.moves, index)
        if (number := move.estimate_or_node) == UNKNOWN:
            slot, number = find_slot(registry.index, move.key)
            if not number and registry.states >= frontier.most_states:
                return TOO_MANY_STATES
            if not number and (status := encode_move(frontier, index)):
                return status
            if not number:
                number = add_node(
                    registry, (slot, 0), frontier.current, depth, move.state, move.key
                )
        edges.targets[edges.count + index] = number - 1
        if edges.costs:
            edges.costs[edges.count + index] = move.step
            frontier.cost_bits |= move.step
    edges.count += count
    return 0


def _end_layer(frontier: Frontier, edges: Edges, layers: Progress) -> int:
    """Find the goals among the new states, which makes their layer whole."""
    chunk, registry = frontier.chunk, frontier.registry
    if registry.count > edges.state_room:
        return PAUSED
    while chunk.is_goal and layers.tested < registry.count:
        is_goal = ask_is_goal(chunk, node_at(registry, layers.tested + 1) + STATE)
        if is_goal < 0:
            return is_goal
        if is_goal and layers.ends_at_a_goal:
            frontier.found = layers.tested + 1
            return GOAL
        edges.goals[layers.tested] = is_goal
        layers.tested += 1
    edges.ends[layers.whole], layers.end = registry.count, registry.count
    layers.whole += 1
    return OUT_OF_REACH if layers.whole > layers.most else PAUSED * (layers.end >= layers.pause)


@attrs.frozen(eq=False)
class RegisteredStates:
    """``NumberedStates`` that stay packed."""

    _registry: StateRegistry

    def number(self, key: Hashable) -> int | None:
        node = self._registry.key_encoder.find(self._registry.index, key)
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
    _kernels: Program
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


class Explore(FrontierSearch):
    """It leaves ``edges``."""

    hot = (add_layers,)
    kernels: ClassVar[Kernels] = *FRONTIER_KERNELS, *hot, find_row, *BACKWARD_KERNELS

    def __init__(self, problem: CompiledProblem, watch: Watch, pool: WorkerPool) -> None:
        super().__init__(problem, watch, pool)
        self.edges = Edges(watch.reserve, has_costs=problem.rules.step_cost is not None)
        self._layers, self._is_complete = Progress(most=self.reach, pause=HIGHEST), False

    def search(self) -> bool:
        frontier, edges = self.frontier, self.edges
        self.seed()
        frontier.take_nodes(IN_ORDER)
        while (status := self.finish(add_layers, frontier, edges, self._layers)) == PAUSED:
            self._on_pause()
        self._is_complete = not status
        return self.has_goal(status)

    def _on_pause(self) -> None:
        edges, frontier = self.edges, self.frontier
        edges.make_room(frontier.registry.count, frontier.chunk.used)
        self.store.take_ahead(edges.pages["offsets"], 8 * frontier.expanded)
        self.store.take_ahead(edges.pages["targets"], 4 * edges.room)

    def _lower_bound(self) -> int:
        return self._layers.whole

    def depth_at(self, lower_bound: float) -> int:
        return max(int(lower_bound) - 1, 0)

    def graph(self) -> Graph:
        frontier, edges, kernels = self.frontier, self.edges, self.problem.kernels
        ends, is_mixed = view(edges.ends, self._layers.whole), bool(frontier.chunk.is_mixed)
        offsets = view(edges.offsets, expanded_in(ends, is_complete=self._is_complete) + 1)
        words = view(edges.costs, offsets[-1]) if edges.costs else None
        return _NativeGraph(
            RegisteredStates(frontier.registry),
            ends,
            bytes(view(edges.goals, self._layers.end)),
            offsets,
            view(edges.targets, offsets[-1]),
            _MixedCosts(words) if words is not None and is_mixed else words,
            edges,
            kernels,
            is_mixed,
        )


class NativeExploration(NativeSearch[Explore]):
    """An ``Exploration``."""

    def __init__(self, sides: list[Rules], watch: Watch, threads: int) -> None:
        super().__init__(Explore, sides, watch, threads)

    def graph(self) -> Graph:
        return self._algorithm.graph() if self._algorithm else Graph.empty()
