"""Edges in compressed sparse rows, and the kernels that search them backward from the goals."""

from __future__ import annotations

import ctypes
from array import array
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from statesearch._compiler import Bytes, Function, Halves, Pointer, Struct, Words
from statesearch._engines.native.costs import add_costs, rank_of
from statesearch._engines.native.storage import Pages

__unchecked__ = True

_FIRST_ROOM = 2**12
_MOST_AT_ONCE = 2**17


class Edges(Struct):
    """A ``Graph``'s arrays while they grow. State ``n`` is node ``n + 1`` of a registry."""

    ends: Words
    goals: Bytes
    offsets: Words
    state_room: int
    targets: Halves
    costs: Words
    """Null where moves cost 1."""
    count: int
    room: int

    def __init__(self, reserve: Callable[[int], None], *, has_costs: bool) -> None:
        super().__init__()
        self._reserve, self._of_states = reserve, ("ends", "goals", "offsets")
        self._of_edges = ("targets", "costs") if has_costs else ("targets",)
        self._pages = {name: Pages(0) for name in self._of_states + self._of_edges}
        self.make_room(0, 0)

    def make_room(self, states: int, more: int) -> None:
        """Make room for this many states in all, and this many more edges."""
        if states >= self.state_room:
            self.state_room = self._hold(self._of_states, self.state_room, states)
        if self.count + more >= self.room:
            self.room = self._hold(self._of_edges, self.room, self.count + more)

    def _hold(self, names: Sequence[str], had: int, needed: int) -> int:
        room = needed + min(needed + _FIRST_ROOM, _MOST_AT_ONCE)
        sizes = {name: ctypes.sizeof(self.fields[name].item) for name in names}
        self._reserve((room - had) * sum(sizes.values()))
        for name, size in sizes.items():
            pages = self._pages[name]
            pages.hold((room + 1) * size, may_be_huge=False)
            setattr(self, name, self.fields[name](pages.address, pages))
        return room


def view(pointer: Pointer, count: int) -> memoryview:
    """The first items as a sequence, which keeps their memory alive."""
    items: Any = (pointer.item * count).from_address(pointer.address)
    items.owner = pointer.owner
    return memoryview(items).cast("B").cast(pointer.item._type_)


class _Backward(Struct):
    """The edges turned round, and what a search along them finds."""

    size: int
    is_mixed: int
    offsets: Words
    sources: Halves
    costs: Words
    reaches: Bytes
    least: Words
    queue: Halves
    places: Halves
    """With costs the queue is a heap, and this has each state's place in it."""


def _zeros(kind: Any, count: int) -> Any:
    items = array(kind.item._type_, [0]) * (count + 1)
    return kind(items.buffer_info()[0], items)


def search_back(
    kernels: Mapping[str, Function],
    edges: Edges,
    size: int,
    reserve: Callable[[int], None],
    *,
    is_mixed: bool = False,
) -> tuple[bytes, memoryview] | None:
    """As ``Graph.to_goal``, with costs as words. ``None`` if a sum has no word."""
    reserve(26 * size + (12 if edges.costs else 4) * edges.count)
    back = _Backward(size=size, is_mixed=is_mixed, sources=_zeros(Halves, edges.count))
    back.offsets, back.least = _zeros(Words, size), _zeros(Words, size)
    back.reaches, back.queue = _zeros(Bytes, size), _zeros(Halves, size)
    if edges.costs:
        back.costs, back.places = _zeros(Words, edges.count), _zeros(Halves, size)
    kernels["reverse_edges"](edges, back)
    if kernels["settle_back"](edges, back):
        return None
    return bytes(view(back.reaches, size)), view(back.least, size)


def reverse_edges(edges: Edges, back: _Backward) -> int:
    """Sort the edges by their targets."""
    offsets, targets = back.offsets, edges.targets
    for edge in range(edges.count):
        offsets[targets[edge]] += 1
    for state in range(back.size):
        offsets[state + 1] += offsets[state]
    for source in range(back.size):
        for edge in range(edges.offsets[source], edges.offsets[source + 1]):
            place = offsets[targets[edge]] - 1
            offsets[targets[edge]], back.sources[place] = place, source
            if edges.costs:
                back.costs[place] = edges.costs[edge]
    return 0


def settle_back(edges: Edges, back: _Backward) -> int:
    """Give each state that can reach a goal its least cost. Gives 0, or a status."""
    count = 0
    for state in range(back.size):
        if edges.goals[state]:
            back.reaches[state], back.queue[count] = 1, state
            count += 1
    return _by_cost(back, count) if back.costs else _by_layer(back, count)


def _by_layer(back: _Backward, count: int) -> int:
    head = 0
    while head < count:
        state = back.queue[head]
        head += 1
        for edge in range(back.offsets[state], back.offsets[state + 1]):
            source = back.sources[edge]
            if not back.reaches[source]:
                back.reaches[source], back.least[source] = 1, back.least[state] + 1
                back.queue[count] = source
                count += 1
    return 0


def _by_cost(back: _Backward, count: int) -> int:
    while count:
        state = back.queue[0]
        count -= 1
        _sift_down(back, back.queue[count], count)
        for edge in range(back.offsets[state], back.offsets[state + 1]):
            source = back.sources[edge]
            cost = add_costs(back.is_mixed, back.costs[edge], back.least[state])
            if cost < 0:
                return cost
            if not back.reaches[source]:
                back.reaches[source], back.places[source] = 1, count
                count += 1
            elif _rank(back, cost) >= _rank(back, back.least[source]):
                continue
            back.least[source] = cost
            _sift_up(back, source)
    return 0


def _rank(back: _Backward, cost: int) -> int:
    return rank_of(cost) if back.is_mixed else cost


def _is_before(back: _Backward, state: int, other: int) -> bool:
    mine, theirs = _rank(back, back.least[state]), _rank(back, back.least[other])
    return mine < theirs or (mine == theirs and state < other)


def _put(back: _Backward, state: int, place: int) -> None:
    back.queue[place], back.places[state] = state, place


def _sift_up(back: _Backward, state: int) -> None:
    place = back.places[state]
    while place and _is_before(back, state, back.queue[place - 1 >> 1]):
        _put(back, back.queue[place - 1 >> 1], place)
        place = place - 1 >> 1
    _put(back, state, place)


def _sift_down(back: _Backward, state: int, count: int) -> None:
    place, child = 0, 1
    while child < count:
        if child + 1 < count and _is_before(back, back.queue[child + 1], back.queue[child]):
            child += 1
        if _is_before(back, state, back.queue[child]):
            break
        _put(back, back.queue[child], place)
        place, child = child, 2 * child + 1
    _put(back, state, place)


BACKWARD_KERNELS = reverse_edges, settle_back
