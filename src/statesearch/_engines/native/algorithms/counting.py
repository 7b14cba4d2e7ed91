"""Counting the best solutions among a frontier's nodes, whose least costs are known.

The moves that reach a node at its least cost become edges. Then, in the order that ``evaluate``
takes, each node gets as many *ways* as its successors have together. Those are ints of any length.

With floats, a move may have an *excess* of rounding. If those could add up to a real difference,
or free moves make a cycle, the nodes go to ``_graphs.cheapest`` for Python to decide.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Iterator
from typing import Any

from statesearch._compiler import CANCELLED, Halves, Struct, Words, bits_float, float_bits, peek
from statesearch._core import Rules
from statesearch._engines.native.algorithms.edges import Edges, Postorder, sort_states, view
from statesearch._engines.native.algorithms.explore import RegisteredStates
from statesearch._engines.native.algorithms.frontier_search import FrontierSearch
from statesearch._engines.native.chunk import ask_is_goal
from statesearch._engines.native.costs import add_compensated, as_float, compensated_gap, number_of
from statesearch._engines.native.frontier import Frontier, expand_current, gather, target_of
from statesearch._engines.native.lookahead import REVISITING, move_at
from statesearch._engines.native.status import NO_ROOM, PAUSED
from statesearch._engines.native.storage import COST, STATE, Pages, find_row, is_settled, node_at
from statesearch._engines.search import Counted
from statesearch._engines.ties import is_least_way, is_rounding, with_error

__unchecked__ = True

_LIMB_BITS = 62
_FIRST_LIMBS, _MOST_LIMBS_AT_ONCE = 2**12, 2**20


class Ways(Struct):
    """What is known of each state, by its number in ``edges``."""

    edges: Edges
    sorted: Postorder
    done: int
    sizes: Halves
    starts: Words
    """Where its ways are among the limbs, lowest first. It has none if it leads to no goal."""
    fewest: Halves
    excess: Words
    """The most in one of its moves, and later in a whole way from it, as a float's bits."""
    limbs: Words
    used: int
    room: int
    codes: Words
    costs: Words
    errors: Words
    count: int
    """These are of the states that have ways, side by side."""

    def __init__(self, search: FrontierSearch) -> None:
        frontier, reserve = search.frontier, search.watch.reserve
        super().__init__(edges=Edges(reserve, has_costs=False))
        self._search, self._limbs, self.size = search, Pages(0), frontier.registry.count
        for name in "sizes", "starts", "fewest", "excess", "codes", "costs", "errors":
            pages = Pages(ctypes.sizeof(self.fields[name].item) * (self.size + 1))
            setattr(self, name, self.fields[name](pages.address, pages))
        self.edges.make_room(self.size, 0)
        frontier.take_nodes(REVISITING)
        while search.finish(link_nodes, frontier, self):
            self.edges.make_room(self.size, frontier.chunk.used)
        self.sorted = Postorder(self.edges, self.size, reserve)

    def add_up(self) -> Counted | None:
        """The count, unless it is for Python to make."""
        search, kernels = self._search, self._search.problem.kernels
        if self.sorted.run(kernels, search.check_cancel):
            return None
        while (status := kernels[add_ways](search.frontier, self)) == NO_ROOM:
            more = min(self.room + _FIRST_LIMBS, _MOST_LIMBS_AT_ONCE)
            search.store.reserve(56 * more)  # A state may need as little as one limb.
            self._limbs.hold(8 * (self.room + more), may_be_huge=False)
            self.limbs, self.room = Words(self._limbs.address), self.room + more
        assert not status or search.cancel[0]
        search.check_cancel()
        return self._counted(search.frontier, search.problem.rules)

    def _counted(self, frontier: Frontier, rules: Rules) -> Counted | None:
        numbers = map(RegisteredStates(frontier.registry).number, map(rules.key, rules.starts))
        starts = [x for x in numbers if x is not None and self.sizes[x]]
        excess = max((bits_float(self.excess[x]) for x in starts), default=0)
        if not starts or not is_rounding(excess, float(frontier.lower_bound())):
            return None
        limbs = ((self.limbs + self.starts[x]).read(self.sizes[x]) for x in starts)
        total = sum(limb << _LIMB_BITS * n for each in limbs for n, limb in enumerate(each))
        codes, costs, errors = (
            bytes(view(x, self.count)) for x in (self.codes, self.costs, self.errors)
        )
        states, is_mixed = frontier.registry.state_encoder.packed(codes), frontier.chunk.is_mixed

        def least() -> Iterator[tuple[Any, float]]:
            words = memoryview(costs).cast("q")
            sums = map(with_error, map(number_of, words), memoryview(errors).cast("d"))
            return zip(states, sums if is_mixed else words, strict=True)

        return Counted(total, min(self.fewest[x] for x in starts), self.count, least)


def link_nodes(frontier: Frontier, ways: Ways) -> int:
    """Find the goals and the edges. ``PAUSED`` asks for room in those.

    An eager search has expanded no goal, and left its last layer open. Any other has settled all
    that count.
    """
    registry, edges = frontier.registry, ways.edges
    while (number := edges.linked + 1) <= registry.count:
        is_expanded, is_goal = is_settled(registry, number), 0
        if is_expanded != (frontier.is_eager != 0):
            is_goal = ask_is_goal(frontier.chunk, node_at(registry, number) + STATE)
        if is_goal < 0:
            return is_goal
        edges.goals[edges.linked], frontier.current = is_goal, number
        if is_goal and frontier.ties:
            ways.excess[edges.linked] = float_bits(abs(_gap(frontier, number, frontier.found)))
        if is_expanded and not is_goal and (status := expand_current(frontier, _link, ways)):
            return status
        edges.offsets[number], edges.linked = edges.count, number
    return 0


def _gap(frontier: Frontier, number: int, other: int) -> float:
    cost, errors = node_at(frontier.registry, number)[COST], frontier.ties.errors
    return compensated_gap(
        cost, errors[number], node_at(frontier.registry, other)[COST], errors[other]
    )


def _link(frontier: Frontier, ways: Ways) -> int:
    chunk, registry, edges, number = frontier.chunk, frontier.registry, ways.edges, frontier.current
    if status := gather(frontier):
        return status
    if edges.count + chunk.used > edges.room:
        return PAUSED
    so_far, ties = node_at(registry, number)[COST], frontier.ties
    for index in range(chunk.used):
        child, step = target_of(frontier, index), move_at(frontier.moves, index).step
        least = node_at(registry, child)[COST]
        is_least = child != 0 and step <= least - so_far
        if child and ties:
            cost, error = add_compensated(so_far, ties.errors[number], step)
            excess = compensated_gap(cost, error, least, ties.errors[child])
            rise = _gap(frontier, child, number)
            if is_least := cost >= 0 and is_least_way(
                excess, as_float(least), as_float(step), rise
            ):
                ways.excess[number - 1] = max(ways.excess[number - 1], float_bits(excess))
        if is_least:
            edges.targets[edges.count] = child - 1
            edges.count += 1
    return 0


def add_ways(frontier: Frontier, ways: Ways) -> int:
    """Go on with the states in order. Gives 0, ``NO_ROOM`` for more limbs, or ``CANCELLED``."""
    edges = ways.edges
    while ways.done < ways.sorted.count:
        state = ways.sorted.order[ways.done]
        size = edges.goals[state]
        for edge in range(edges.offsets[state], edges.offsets[state + 1]):
            size = max(size, ways.sizes[edges.targets[edge]])
        if size:
            if peek(frontier.chunk.cancel):
                return CANCELLED
            if ways.used + size >= ways.room:
                return NO_ROOM
            _add_successors(ways, state, size)
            node = node_at(frontier.registry, state + 1)
            ways.codes[ways.count], ways.costs[ways.count] = node[STATE], node[COST]
            if frontier.ties:
                ways.errors[ways.count] = frontier.ties.errors[state + 1]
            ways.count += 1
        ways.done += 1
    return 0


def _add_successors(ways: Ways, state: int, size: int) -> None:
    """None of theirs has more than ``size`` limbs."""
    edges, own, excess = ways.edges, ways.limbs + ways.used, 0
    own[0], fewest = edges.goals[state], 0 if edges.goals[state] else ways.sorted.count
    for edge in range(edges.offsets[state], edges.offsets[state + 1]):
        if length := ways.sizes[later := edges.targets[edge]]:
            fewest, excess = min(fewest, ways.fewest[later] + 1), max(excess, ways.excess[later])
            theirs, carry = ways.limbs + ways.starts[later], 0
            for place in range(size + 1):
                total = own[place] + carry + (theirs[place] if place < length else 0)
                own[place], carry = total & (1 << _LIMB_BITS) - 1, total >> _LIMB_BITS
    if excess:
        ways.excess[state] = float_bits(bits_float(ways.excess[state]) + bits_float(excess))
    size += own[size] != 0
    ways.starts[state], ways.sizes[state], ways.fewest[state] = ways.used, size, fewest
    ways.used += size


COUNTING_KERNELS: tuple[Callable[..., int], ...] = link_nodes, sort_states, add_ways, find_row
