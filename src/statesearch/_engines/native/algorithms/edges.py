"""Edges in compressed sparse rows, and the kernels that search them backward from the goals."""

from __future__ import annotations

import ctypes
from array import array
from collections.abc import Callable, Sequence
from typing import Any

from statesearch._compiler import Bytes, Halves, Pointer, Program, Struct, Words
from statesearch._engines.native.costs import add_costs, rank_of
from statesearch._engines.native.status import NO_ROOM
from statesearch._engines.native.storage import HEAP_ENTRY_BYTES, Heap, Pages, heap_pop, heap_push
from statesearch._engines.postorder import (
    LEFT_OUT_UNLESS_1,
    ON_A_CYCLE,
    UNFINISHED,
    cycle_on,
    walk_on,
)

__unchecked__ = True

_FIRST_ROOM = 2**12
_MOST_AT_ONCE = 2**17


class Edges(Struct):
    """A ``Graph``'s arrays while they grow. State ``n`` is node ``n + 1`` of a registry."""

    ends: Words
    goals: Bytes
    offsets: Words
    state_room: int
    linked: int
    """How many states have all their edges."""
    targets: Halves
    costs: Words
    """Null where moves cost 1."""
    count: int
    room: int

    def __init__(self, reserve: Callable[[int], None], *, has_costs: bool) -> None:
        super().__init__()
        self._reserve, self._of_states = reserve, ("ends", "goals", "offsets")
        self._of_edges = ("targets", "costs") if has_costs else ("targets",)
        self.pages = {name: Pages(0) for name in self._of_states + self._of_edges}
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
            pages = self.pages[name]
            pages.hold((room + 1) * size, may_be_huge=room > 16 * _MOST_AT_ONCE)
            setattr(self, name, self.fields[name](pages.address, pages))
        return room


def view(pointer: Pointer, count: int) -> memoryview:
    """The first items as a sequence, which keeps their memory alive."""
    items: Any = (pointer.item * count).from_address(pointer.address)
    items.owner = pointer.owner
    return memoryview(items).cast("B").cast(pointer.item._type_)


class Postorder(Struct):
    """The states of some edges, each after all that it leads to. See ``postorder``."""

    offsets: Words
    targets: Halves
    marks: Bytes
    stack: Halves
    cursors: Words
    order: Halves
    root: int
    depth: int
    count: int

    def __init__(self, edges: Edges, size: int, reserve: Callable[[int], None]) -> None:
        super().__init__(offsets=edges.offsets, targets=edges.targets, root=size)
        reserve(5 * size)
        for name in "marks", "stack", "cursors", "order":
            pages = Pages(ctypes.sizeof(self.fields[name].item) * (size + 1), dense=name == "order")
            setattr(self, name, self.fields[name](pages.address, pages))

    def keep_only(self, wanted: bytes) -> None:
        """Leave out each state that has a 0 here."""
        view(self.marks, len(wanted))[:] = wanted.translate(LEFT_OUT_UNLESS_1)

    def run(self, kernels: Program, check: Callable[[], None]) -> list[int]:
        """Fill ``order``, or else give the states of a cycle."""
        while (status := kernels[sort_states](self)) == UNFINISHED:
            check()
        return (
            cycle_on(view(self.stack, self.depth + 1), self.depth) if status == ON_A_CYCLE else []
        )


def sort_states(walk: Postorder) -> int:
    """Take some steps of the walk."""
    return walk_on(walk, _MOST_AT_ONCE)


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
    count: int
    """The states reached, in order, and their number. With costs, only the goals are listed."""
    heap: Heap
    """With costs, an entry is a cost's rank, the state, and the cost's word."""


def _zeros(kind: Any, count: int) -> Any:
    items = array(kind.item._type_, [0]) * (count + 1)
    return kind(items.buffer_info()[0], items)


def search_back(
    kernels: Program,
    edges: Edges,
    size: int,
    reserve: Callable[[int], None],
    *,
    is_mixed: bool = False,
) -> tuple[bytes, memoryview] | None:
    """As ``Graph.to_goal``, with costs as words. ``None`` if a sum has no word."""
    reserve(21 * size + (12 if edges.costs else 4) * edges.count)
    back = _Backward(size=size, is_mixed=is_mixed, sources=_zeros(Halves, edges.count))
    back.offsets, back.least = _zeros(Words, size), _zeros(Words, size)
    back.reaches, back.queue = _zeros(Bytes, size), _zeros(Halves, size)
    if edges.costs:
        back.costs, back.heap = _zeros(Words, edges.count), Heap()
    kernels[reverse_edges](edges, back)
    while (status := kernels[settle_back](back)) == NO_ROOM:
        reserve(HEAP_ENTRY_BYTES * (more := back.heap.room + _FIRST_ROOM))
        back.heap.make_room(back.heap.room + more)
    return None if status else (bytes(view(back.reaches, size)), view(back.least, size))


def reverse_edges(edges: Edges, back: _Backward) -> int:
    """Sort the edges by their targets, and list the goals."""
    offsets, targets = back.offsets, edges.targets
    for edge in range(edges.count):
        offsets[targets[edge]] += 1
    for state in range(back.size):
        offsets[state + 1] += offsets[state]
        back.reaches[state], back.queue[back.count] = edges.goals[state], state
        back.count += edges.goals[state]
    for source in range(back.size):
        for edge in range(edges.offsets[source], edges.offsets[source + 1]):
            place = offsets[targets[edge]] - 1
            offsets[targets[edge]], back.sources[place] = place, source
            if edges.costs:
                back.costs[place] = edges.costs[edge]
    return 0


def settle_back(back: _Backward) -> int:
    """Give each state that can reach a goal its least cost. Gives 0, or a status."""
    return _by_cost(back, back.heap) if back.costs else _by_layer(back)


def _by_layer(back: _Backward) -> int:
    head, count = 0, back.count
    while head < count:
        state, head = back.queue[head], head + 1
        for edge in range(back.offsets[state], back.offsets[state + 1]):
            if not back.reaches[source := back.sources[edge]]:
                back.reaches[source], back.least[source] = 1, back.least[state] + 1
                back.queue[count], count = source, count + 1
    return 0


def _by_cost(back: _Backward, queue: Heap) -> int:
    if queue.size + back.count > queue.room:
        return NO_ROOM
    while back.count:
        back.count -= 1
        heap_push(queue, (0, back.queue[back.count], 0))
    while queue.size:
        state, so_far = queue.heap[1], queue.heap[2]
        first, end = back.offsets[state], back.offsets[state + 1]
        if queue.size + end - first > queue.room:
            return NO_ROOM
        heap_pop(queue)
        for edge in range(first, end if so_far == back.least[state] else first):
            source, cost = back.sources[edge], add_costs(back.is_mixed, back.costs[edge], so_far)
            if cost < 0:
                return cost
            if not back.reaches[source] or _rank(back, cost) < _rank(back, back.least[source]):
                back.reaches[source], back.least[source] = 1, cost
                heap_push(queue, (_rank(back, cost), source, cost))
    return 0


def _rank(back: _Backward, cost: int) -> int:
    return rank_of(cost) if back.is_mixed else cost


BACKWARD_KERNELS = reverse_edges, settle_back
