"""The nodes still to expand, by least priority, then least estimate, then in the order found.

It is a heap of *runs*, each a linked list of nodes with the same priority and estimate, so with
whole-number costs it stays small. An entry is a run's priority, its estimate and its first node.
A small table has the same for the runs that are open to more nodes, but with their last. Small
ints index it directly, as the buckets of a ring, so a node that joins a run costs no comparison.
"""

from __future__ import annotations

from statesearch._compiler import Words, float_bits, prefetch
from statesearch._engines.native.storage.hashing import mix
from statesearch._engines.native.storage.heap import (
    ENTRY,
    HEAP_ENTRY_BYTES,
    Heap,
    heap_pop,
    heap_push,
    read_entry,
    write_entry,
)
from statesearch._engines.native.storage.pages import Pages
from statesearch._engines.native.storage.state_registry import (
    COST,
    NEXT,
    TAKEN,
    StateRegistry,
    links_of,
    node_at,
)

__unchecked__ = True

_OPEN_RUNS = 1024  # Others are closed as their places are needed.
_SMALL, _SPREAD = 2**20, 37


class OpenList(Heap):
    """While ``size`` is not 0, ``heap[0]`` is the least priority and ``heap[2]`` its node."""

    registry: StateRegistry
    open_runs: Words

    def __init__(self, registry: StateRegistry) -> None:
        super().__init__()
        runs = Pages(HEAP_ENTRY_BYTES * _OPEN_RUNS)
        self.registry, self.open_runs = registry, Words(runs.address, runs)


def push(queue: OpenList, priority: int, estimate: int, number: int) -> None:
    """Add a node, whose number must be the highest yet."""
    bucket = priority + _SPREAD * estimate
    if (priority | estimate) >= _SMALL:
        bucket = mix(mix(priority) ^ estimate) >> 40
    run = queue.open_runs + ENTRY * (bucket & _OPEN_RUNS - 1)
    last = links_of(queue.registry, run[2])
    is_alike = run[2] != 0 and run[0] == priority and run[1] == estimate
    write_entry(run, (priority, estimate, number))
    if is_alike and last[NEXT] == 0:
        last[NEXT] = number
    else:
        heap_push(queue, (priority, estimate, number))


def pop(queue: OpenList) -> None:
    """Remove the first node, and mark it as taken."""
    heap = queue.heap
    links = links_of(queue.registry, heap[2])
    heap[2] = links[NEXT]
    links[NEXT] = TAKEN
    if heap[2]:
        prefetch(node_at(queue.registry, heap[2]))
    else:
        heap_pop(queue)


def peek_first(queue: OpenList, limit: int, numbers: Words, most: int) -> int:
    """Write the first nodes that are not stale, up to a priority. Gives their number."""
    size, count = queue.size, 0
    while queue.size and count < most and queue.heap[0] <= limit:
        run = read_entry(queue.heap)
        heap_pop(queue)
        write_entry(queue.heap + ENTRY * queue.size, run)
        number = run[2]
        while number and count < most:
            numbers[count], count = number, count + (node_at(queue.registry, number)[COST] >= 0)
            number = links_of(queue.registry, number)[NEXT]
    while queue.size < size:
        heap_push(queue, read_entry(queue.heap + ENTRY * queue.size))
    return count


def rank_priorities(queue: OpenList) -> int:
    """Replace each priority and estimate, which are ints, by the bits of the equal float."""
    for place in range(_OPEN_RUNS):
        queue.open_runs[ENTRY * place + 2] = 0
    for place in range(queue.size):
        entry = queue.heap + ENTRY * place
        entry[0], entry[1] = float_bits(float(entry[0])), float_bits(float(entry[1]))
    return 0
