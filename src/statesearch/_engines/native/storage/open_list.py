"""The nodes still to expand, by least priority, then least estimate, then in the order found.

It is a heap of *runs*, each a linked list of nodes with the same priority and estimate, so with
whole-number costs it stays small. An entry is a run's priority, its estimate and its first node.
A small table has the same for the runs that are open to more nodes, but with their last. Small
ints index it directly, as the buckets of a ring, so a node that joins a run costs no comparison.
"""

from __future__ import annotations

from statesearch._compiler import Struct, Words, prefetch
from statesearch._engines.native.storage.hashing import mix
from statesearch._engines.native.storage.pages import Pages
from statesearch._engines.native.storage.state_registry import (
    NEXT,
    TAKEN,
    StateRegistry,
    links_of,
    node_at,
)

__unchecked__ = True

_ENTRY = 3
OPEN_ENTRY_BYTES = 8 * _ENTRY
_OPEN_RUNS = 1024  # Others are closed as their places are needed.
_SMALL, _SPREAD = 2**20, 37


class OpenList(Struct):
    """While ``size`` is not 0, ``heap[0]`` is the least priority and ``heap[2]`` its node."""

    registry: StateRegistry
    heap: Words
    size: int
    open_runs: Words

    def __init__(self, registry: StateRegistry) -> None:
        runs = Pages(OPEN_ENTRY_BYTES * _OPEN_RUNS)
        super().__init__(registry=registry, open_runs=Words(runs.address, runs))
        self._pages = Pages(0)

    def make_room(self, room: int) -> None:
        """Make room for this many nodes."""
        self._pages.hold(room * OPEN_ENTRY_BYTES, may_be_huge=False)
        self.heap = Words(self._pages.address)


def _write(entry: Words, priority: int, estimate: int, number: int) -> None:
    entry[0], entry[1], entry[2] = priority, estimate, number


def _is_before(entry: Words, other: Words) -> bool:
    if entry[0] != other[0]:
        return entry[0] < other[0]
    return entry[1] < other[1] if entry[1] != other[1] else entry[2] < other[2]


def push(queue: OpenList, priority: int, estimate: int, number: int) -> None:
    """Add a node, whose number must be the highest yet."""
    bucket = priority + _SPREAD * estimate
    if (priority | estimate) >= _SMALL:
        bucket = mix(mix(priority) ^ estimate) >> 40
    run = queue.open_runs + _ENTRY * (bucket & _OPEN_RUNS - 1)
    last = links_of(queue.registry, run[2])
    is_alike = run[2] != 0 and run[0] == priority and run[1] == estimate
    _write(run, priority, estimate, number)
    if is_alike and last[NEXT] == 0:
        last[NEXT] = number
        return
    heap, place = queue.heap, queue.size
    queue.size = place + 1
    while place:
        above = heap + _ENTRY * (place - 1 >> 1)
        if _is_before(above, run):
            break
        _write(heap + _ENTRY * place, above[0], above[1], above[2])
        place = place - 1 >> 1
    _write(heap + _ENTRY * place, priority, estimate, number)


def pop(queue: OpenList) -> None:
    """Remove the first node, and mark it as taken."""
    heap = queue.heap
    links = links_of(queue.registry, heap[2])
    heap[2] = links[NEXT]
    links[NEXT] = TAKEN
    if heap[2]:
        prefetch(node_at(queue.registry, heap[2]))
        return
    size = queue.size - 1
    queue.size = size
    entry, last, child = heap, heap + _ENTRY * size, 1
    while child < size:
        below = heap + _ENTRY * child
        if child + 1 < size and _is_before(below + _ENTRY, below):
            below, child = below + _ENTRY, child + 1
        if _is_before(last, below):
            break
        _write(entry, below[0], below[1], below[2])
        entry, child = below, 2 * child + 1
    _write(entry, last[0], last[1], last[2])
