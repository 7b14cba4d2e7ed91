"""One side of a search that goes a state at a time, in the same order as Python's.

A kernel can end early, for Python to make room, and be called again. It then asks for the current
node's successors anew, and those that it has already dealt with change nothing.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from statesearch._compiler import CANCELLED, Struct, bits_float, peek
from statesearch._core import LimitReached
from statesearch._engines.native.chunk import (
    SMALL_CHUNK,
    Chunk,
    ask,
    ask_is_goal,
    encode_if_deferred,
    encode_pending,
    generate,
)
from statesearch._engines.native.costs import add_compensated, add_costs, raise_for_cost, rank_of
from statesearch._engines.native.dominance import DOMINATED, ParetoFronts, admit, propose
from statesearch._engines.native.status import (
    DEAD_END,
    FULL,
    GOAL,
    NO_ROOM,
    OUT_OF_REACH,
    PAUSED,
    TOO_LONG,
    TOO_MANY_STATES,
)
from statesearch._engines.native.storage import (
    COST,
    MEMORY_SHARE,
    NEXT,
    OPEN_ENTRY_BYTES,
    PARENT,
    SMALL_BITS,
    STATE,
    TAKEN,
    Column,
    Encoder,
    Index,
    OpenList,
    StateRegistry,
    add_node,
    find,
    find_slot,
    links_of,
    may_be_huge,
    node_at,
    pop,
    prefetch_slot,
    push,
)
from statesearch._engines.native.store import StateStore
from statesearch._engines.native.ties import Ties, is_shortcut, priority_of, take_parent
from statesearch._state import HIGHEST, PackedStates

__unchecked__ = True

_FIRST_ROOM = 1900
_FEW_KEYS = 2048  # Their table is in the processor's cache.
_MOST_BYTES_AT_ONCE = 2**21


class Frontier(Struct):
    """The nodes, those still to expand, and a chunk for the successors of one."""

    chunk: Chunk
    is_small: int
    """Whether the chunk has yet to be given its full size."""
    registry: StateRegistry
    open_list: OpenList
    most_states: int
    current: int
    """The node being expanded. ``chunk.skip`` of its successors have been dealt with."""
    expanded: int
    bound: int
    limit: int
    """The highest priority that a node at the head has had, and that one may have.

    Where costs are mixed words, priorities are their ranks.
    """
    is_eager: int
    """Whether to test for goals as states are found, and then only finish the layer."""
    found: int
    other: Frontier
    """The side to look for in place of a goal, if there is one."""
    fronts: ParetoFronts
    """With ``search_dominance``."""
    ties: Ties
    """Where costs are mixed words, but for a table, which holds the least plain sums."""
    work: int
    pause: int
    """The states expanded and their moves, and the number at which a kernel gives ``PAUSED``."""

    def __init__(self, store: StateStore, side: int = 0) -> None:
        problem, limits = store.problem, store.watch.limits
        self.store, self._budget = store, limits.max_memory * MEMORY_SHARE
        chunk = Chunk(store, store.cancel, min(self._budget, SMALL_CHUNK), store.reserve, side)
        chunk.memo_budget, chunk.defers_states = self._budget, problem.is_keyed
        registry = StateRegistry(store.states, store.keys)
        super().__init__(
            chunk=chunk,
            is_small=1,
            registry=registry,
            open_list=OpenList(registry),
            most_states=int(min(limits.max_states, HIGHEST)),
            pause=HIGHEST,
        )
        if problem.rules.search_dominance:
            self.fronts = ParetoFronts(problem, chunk, registry)
        store.add_holder(self)
        self._start_index()

    def _start_index(self) -> None:
        is_small = self.store.keys.may_be_small(SMALL_BITS) and self._budget >= 4 << SMALL_BITS
        self.registry.index.small = is_small << SMALL_BITS
        self.registry.index.empty(self.registry.count)

    def lend(self, encoder: Encoder) -> list[Column]:
        return [self.registry.column(encoder)]

    def take_back(self, encoder: Encoder) -> Index:
        self.chunk.resize(self.chunk.budget)
        if encoder is self.store.keys:
            self._start_index()
        return self.registry.index

    def use_floats(self, *, has_ties: bool = True) -> None:
        """Take costs and estimates for mixed words. It must not have been seeded."""
        self.chunk.is_mixed = 1
        if has_ties:
            self.ties = Ties()
            if self.fronts:
                self.fronts.ties = self.ties

    def priority(self, rank: int) -> float:
        """The number that a priority stands for."""
        return bits_float(rank) if self.chunk.is_mixed else rank

    def seed(self, starts: Sequence[Any]) -> int:
        """Open these states. Gives ``GOAL`` if one meets the other side, and otherwise 0."""
        store, chunk, done = self.store, self.chunk, 0
        while some := starts[done : done + chunk.capacity]:
            self._make_room(len(some))
            chunk.load(list(map(store.states.codec.flatten, some)))
            if (status := store.problem.kernels["open_pending"](self)) > 0:
                return status
            if status:
                self.resume(status)
            else:
                done += len(some)
        return 0

    def resume(self, status: int) -> None:
        """Give a kernel what it stopped for, or raise."""
        chunk = self.chunk
        self.store.attempt(partial(chunk.is_usable, status))
        self.store.attempt(partial(chunk.raise_fault, status))
        if self.fronts:
            self.fronts.resume(status, self.store.reserve)
        raise_for_cost(status, is_mixed=bool(chunk.is_mixed))
        if status == NO_ROOM:
            self._make_room(chunk.used)
        elif status == FULL:
            chunk.resize(self._budget)
            self.is_small = 0
        elif status == TOO_MANY_STATES:
            raise LimitReached("max_states")

    def _make_room(self, more: int) -> None:
        registry, store, memory = self.registry, self.store, self.store.watch.limits.max_memory
        if registry.count + more >= registry.room:
            size = 8 * registry.stride + OPEN_ENTRY_BYTES + 8 * bool(self.ties)
            step = min(_MOST_BYTES_AT_ONCE, memory / 16) // size
            room = registry.count + more + 1 + int(min(registry.count + _FIRST_ROOM, step))
            store.reserve((room - registry.room) * size)
            self.open_list.make_room(room)
            if self.ties:
                self.ties.make_room(room)
            registry.make_room(room, store.reserve, may_be_huge=may_be_huge(memory))

    def some_expanded(self, first: int) -> Iterator[PackedStates]:
        """Those of the ``first`` nodes that were expanded, and one that was lately."""
        registry = self.registry
        last = links_of(registry, registry.count)[PARENT]
        for number in dict.fromkeys([*range(1, min(first, registry.count) + 1), last or 1]):
            is_taken = number <= registry.count and links_of(registry, number)[NEXT] == TAKEN
            if is_taken and (number == last or number != self.current):
                yield registry.packed([number])


def gather(frontier: Frontier) -> int:
    """Put the current node's next successors in the chunk. Returns 0 if they can be used."""
    chunk = frontier.chunk
    chunk.used, chunk.pending, chunk.status = 0, 0, 0
    generate(chunk, node_at(frontier.registry, frontier.current) + STATE, 1)
    return _encode(frontier)


def _encode(frontier: Frontier) -> int:
    chunk = frontier.chunk
    chunk.used = encode_pending(chunk)
    if peek(chunk.cancel):
        return CANCELLED
    for index in range(chunk.used if frontier.registry.count >= _FEW_KEYS else 0):
        prefetch_slot(frontier.registry.index, chunk.keys[index])
        if frontier.other:
            prefetch_slot(frontier.other.registry.index, chunk.keys[index])
    is_partial = chunk.status <= TOO_LONG or (chunk.status == FULL and not frontier.is_small)
    return 0 if is_partial else chunk.status


def _rank(is_mixed: bool, cost: int) -> int:
    return rank_of(cost) if is_mixed else cost


def _relax(frontier: Frontier) -> int:
    """Make a node for each state in the chunk that is new, or cheaper than it was."""
    # Each is compiled on its own, so that ints pay nothing for floats.
    return _relax_as(frontier, True) if frontier.chunk.is_mixed else _relax_as(frontier, False)


def _relax_as(frontier: Frontier, is_mixed: bool) -> int:
    chunk, registry, other = frontier.chunk, frontier.registry, frontier.other
    count, width = chunk.used, chunk.state_width
    if registry.count + count >= registry.room:
        return NO_ROOM
    so_far, ties = node_at(registry, frontier.current)[COST], frontier.ties
    has_ties = is_mixed and bool(ties)
    if has_ties:
        take_parent(ties, frontier.current, so_far)
    for index in range(count):
        row, key = chunk.rows + (width + 1) * index, chunk.keys[index]
        if (cost := add_costs(is_mixed, so_far, row[width])) < 0:
            return cost
        slot, old = find_slot(registry.index, key)
        if has_ties:
            ties.step = rank_of(row[width])
        if old and (known := node_at(registry, old)[COST]) >= 0:
            if has_ties:
                if not is_shortcut(ties, old, known):
                    continue
            elif _rank(is_mixed, known) <= _rank(is_mixed, cost):
                continue
        if has_ties:
            cost, ties.child_error = add_compensated(so_far, ties.error, row[width])
        if frontier.fronts:
            status = propose(frontier.fronts, row, _rank(is_mixed, cost))
            if status == DOMINATED:
                continue
            if status:
                return status
        states = registry.states + (other.registry.states if other else 0)
        if states >= frontier.most_states and not old:
            return TOO_MANY_STATES
        estimate = ask(chunk, chunk.heuristic, row) if chunk.heuristic else 0
        if estimate < 0:
            return estimate
        is_goal = ask(chunk, chunk.is_goal, row) if frontier.is_eager else 0
        if is_goal < 0:
            return is_goal
        f_value = 0 if estimate == DEAD_END else add_costs(is_mixed, cost, estimate)
        if f_value < 0:
            return f_value
        if status := encode_if_deferred(chunk, index):
            return status
        number = add_node(registry, (slot, old), frontier.current, cost, chunk.states[index], key)
        if has_ties:
            ties.errors[number] = ties.child_error
        if frontier.fronts:
            admit(frontier.fronts, number, frontier.current)
        if estimate != DEAD_END:
            priority = _rank(is_mixed, f_value)
            if has_ties and chunk.heuristic:
                priority = priority_of(ties, cost, estimate)
            push(frontier.open_list, priority, _rank(is_mixed, estimate), number)
        if is_goal:
            frontier.found, frontier.limit = number, cost - 1
        if other:
            other.found = find(other.registry.index, key)
            if other.found:
                frontier.found = number
                return GOAL
    return chunk.status if chunk.status <= TOO_LONG else 0


def open_pending(frontier: Frontier) -> int:
    """Open the states whose rows Python has loaded."""
    return _encode(frontier) or _relax(frontier)


def expand_current(frontier: Frontier) -> int:
    """Deal with the current node's next successors. After the last, no node is current."""
    chunk = frontier.chunk
    status = gather(frontier) or _relax(frontier)
    if status:
        return status
    if chunk.status == FULL:
        chunk.skip = chunk.yielded
    else:
        chunk.skip, frontier.current = 0, 0
        frontier.work += 1 + chunk.yielded
    return 0


def expand_best(frontier: Frontier) -> int:
    """Expand the most promising node, until that is a goal or past the limit, or there is none."""
    chunk, queue = frontier.chunk, frontier.open_list
    while frontier.current or queue.size:
        if frontier.current:
            status = expand_current(frontier)
            if status:
                return status
            continue
        if frontier.work >= frontier.pause:
            return PAUSED
        priority, number = queue.heap[0], queue.heap[2]
        node = node_at(frontier.registry, number)
        if node[COST] >= 0:
            frontier.bound = max(frontier.bound, priority)
            if priority > frontier.limit:
                return OUT_OF_REACH
            if chunk.is_goal and not frontier.is_eager:
                status = ask_is_goal(chunk, node + STATE)
                if status:
                    frontier.found = number
                    return status
            frontier.current = number
            frontier.expanded += 1
            if frontier.ties:
                frontier.ties.f_value, frontier.ties.estimate = priority, queue.heap[1]
        pop(queue)
    return 0
