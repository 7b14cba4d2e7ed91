"""One side of a search that goes a state at a time, in the same order as Python's.

A kernel can end early, for Python to make room, and be called again. It then gets the current
node's latest moves anew, and must not deal with one twice where that would change anything.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from time import perf_counter
from typing import TypeVarTuple

from statesearch._compiler import CANCELLED, Struct, Words, bits_float, float_bits, peek
from statesearch._core import LimitReached
from statesearch._engines.native.chunk import (
    SMALL_CHUNK,
    encode_pending,
    encode_states,
    generate,
    read_state,
)
from statesearch._engines.native.costs import FIRST_FLOAT, ZERO, cost_overflow, signed_number
from statesearch._engines.native.dominance import ParetoFronts
from statesearch._engines.native.lookahead import (
    BY_PRIORITY,
    UNKNOWN,
    Lookahead,
    MoveChunk,
    move_at,
    prepare,
    take_prepared,
    write_move,
)
from statesearch._engines.native.order import Order
from statesearch._engines.native.problem import Kernels
from statesearch._engines.native.status import (
    COST_OVERFLOW,
    FULL,
    LOOK_AHEAD,
    NO_ROOM,
    NOT_WHOLE,
    TOO_LONG,
    TOO_MANY_STATES,
)
from statesearch._engines.native.storage import (
    COST,
    HEAP_ENTRY_BYTES,
    MEMORY_SHARE,
    NEXT,
    PARENT,
    SMALL_BITS,
    STATE,
    TAKEN,
    Column,
    Encoder,
    Index,
    OpenList,
    StateRegistry,
    find,
    links_of,
    may_be_huge,
    node_at,
    prefetch_slot,
    rank_priorities,
)
from statesearch._engines.native.store import StateStore
from statesearch._engines.native.ties import Ties
from statesearch._state import HIGHEST, PackedStates

__unchecked__ = True

Ts = TypeVarTuple("Ts")

_FIRST_ROOM = 1900
_FIRST_LOOK = 2048
_FEW_KEYS = 2048  # Their table is in the processor's cache.
_AHEAD = 8
_MOST_BYTES_AT_ONCE = 2**21


class Frontier(Struct):
    """The nodes, those still to expand, and the moves of the current one."""

    chunk: MoveChunk
    is_small: int
    """Whether the chunk has yet to be given its full size."""
    registry: StateRegistry
    open_list: OpenList
    most_states: int
    current: int
    f_value: int
    estimate: int
    """The node being expanded, and two floats' bits. ``chunk.skip`` of its moves are done."""
    moves: Words
    """The next ``chunk.used`` of them. If they are the chunk's own, it has their rows too."""
    opened: int
    """With ``fronts``, how many of all its moves have been dealt with."""
    lookahead: Lookahead
    sequence: int
    taken: int
    due: int
    """The nodes gathered since the last ``LOOK_AHEAD``, and the number that brings the next."""
    expanded: int
    bound: int
    limit: int
    """The highest priority that a node at the head has had, and that one may have.

    Where costs are mixed words, priorities are their ranks.
    """
    cost_bits: int
    """Every bit that a cost has had, which tells whether floats can join them."""
    is_eager: int
    """Whether to test for goals as states are found, and then only finish the layer."""
    found: int
    other: Frontier
    """The side to look for in place of a goal, if there is one."""
    fronts: ParetoFronts
    """With ``search_dominance``."""
    ties: Ties
    """Where costs are mixed words, but for a table, which holds the least plain sums."""
    order: Order
    """Null for A*'s own."""
    work: int
    pause: int
    """The states expanded and their moves, and the number at which a kernel gives ``PAUSED``."""

    def __init__(self, store: StateStore, side: int = 0, hot: Kernels = ()) -> None:
        """It looks ahead if it has ``hot`` kernels, which it also has specialized."""
        problem, limits = store.problem, store.watch.limits
        self.store, self._budget = store, limits.max_memory * MEMORY_SHARE
        self._side, self._hot, self._reach = side, hot, float("inf")
        self._timed = perf_counter()
        self._ahead: Lookahead | None = None
        chunk = MoveChunk(store, store.cancel, min(self._budget, SMALL_CHUNK), store.reserve, side)
        chunk.memo_budget, chunk.defers_states = self._budget, problem.is_keyed
        registry = StateRegistry(store.states, store.keys)
        super().__init__(
            chunk=chunk,
            is_small=1,
            registry=registry,
            open_list=OpenList(registry),
            most_states=int(min(limits.max_states, HIGHEST)),
            due=_FIRST_LOOK if hot else HIGHEST,
            pause=HIGHEST,
        )
        if problem.rules.search_dominance:
            self.fronts = ParetoFronts(problem, chunk, registry)
        if problem.rules.weights or chunk.is_signed:
            self.order = Order(problem.rules.weights, limits.reach)
            node_at(registry, 0)[COST] = ZERO * chunk.is_signed
        store.add_holder(self)
        self._start_index()
        if problem.is_mixed:
            self._use_floats()

    def _start_index(self) -> None:
        is_small = self.store.keys.may_be_small(SMALL_BITS) and self._budget >= 4 << SMALL_BITS
        self.registry.index.small = is_small
        self.registry.index.empty(self.registry.count)

    def lend(self, encoder: Encoder) -> list[Column]:
        return [self.registry.column(encoder)]

    def take_back(self, encoder: Encoder) -> Index:
        self._renew_chunks()
        if encoder is self.store.keys:
            self._start_index()
        return self.registry.index

    def _renew_chunks(self) -> None:
        self.chunk.resize(self.chunk.budget)
        if self._ahead:
            self._ahead.drop_chunks()

    def _use_floats(self) -> None:
        """Take costs for mixed words from now on. The ints so far are such words already."""
        if self.cost_bits >= FIRST_FLOAT:
            raise cost_overflow(is_mixed=True)
        self.store.problem.is_mixed = True
        self.store.code.forget()
        self.store.code[rank_priorities](self.open_list)
        self.bound, self.chunk.is_mixed = float_bits(self.bound), 1
        self._renew_chunks()
        self.limit_cost(self._reach)
        if self.store.problem.rules.is_goal:
            self.ties = Ties(self.registry.room)
            if self.fronts:
                self.fronts.ties = self.ties

    def limit_cost(self, cost: float) -> None:
        """Let no node be expanded whose priority stands for more than this."""
        self._reach = cost
        self.limit = float_bits(cost + 0.0) if self.chunk.is_mixed else int(min(cost, HIGHEST))

    def priority(self, rank: int) -> float:
        """The number that a priority stands for."""
        if self.chunk.is_signed:
            return signed_number(rank)
        return bits_float(rank) if self.chunk.is_mixed else rank

    def lower_bound(self) -> float:
        """What ``bound`` stands for. Another thread may ask, even while floats are taking over."""
        bound = self.bound
        if self.chunk.is_signed:
            return signed_number(bound)
        return bits_float(bound) if self.store.problem.is_mixed and bound >= FIRST_FLOAT else bound

    def take_nodes(self, sequence: int) -> None:
        """Say how the search will take its nodes from now on. See ``lookahead``."""
        self.sequence, self.due = sequence, self.due * (self._ahead is None)

    def poll(self) -> None:
        """See ``Lookahead.poll``."""
        if self._ahead:
            self._ahead.poll()

    def resume(self, status: int) -> None:
        """Give a kernel what it stopped for, or raise."""
        chunk, store = self.chunk, self.store
        store.attempt(partial(chunk.is_usable, status))
        store.attempt(partial(chunk.raise_fault, status))
        if self.fronts:
            self.fronts.resume(status, store.reserve)
        if status == LOOK_AHEAD:
            self._look_ahead()
        elif status == NO_ROOM:
            self.make_room(chunk.used)
        elif status == FULL:
            chunk.resize(self._budget)
            self.is_small = 0
        elif status == NOT_WHOLE:
            self._use_floats()
        elif status == COST_OVERFLOW:
            raise cost_overflow(is_mixed=bool(chunk.is_mixed or chunk.is_signed))
        elif status == TOO_MANY_STATES:
            raise LimitReached("max_states")

    def _look_ahead(self) -> None:
        ahead = self._ahead or Lookahead(self.store, self.open_list, self._side, self._timed)
        self._ahead = self.lookahead = ahead
        seconds, self._timed = (now := perf_counter()) - self._timed, now
        self.store.code.spend(seconds, (prepare, *self._hot), self.chunk)
        ahead.sequence = self.sequence
        self.taken, self.due = 0, ahead.look(self.taken, self.current, self.limit)

    def make_room(self, more: int) -> None:
        """Make room for this many more nodes."""
        registry, store, memory = self.registry, self.store, self.store.watch.limits.max_memory
        if registry.count + more >= registry.room:
            size = 8 * registry.stride + HEAP_ENTRY_BYTES + 8 * bool(self.ties)
            step = min(_MOST_BYTES_AT_ONCE, memory / 16) // size
            room = registry.count + more + 1 + int(min(registry.count + _FIRST_ROOM, step))
            store.reserve((room - registry.room) * size)
            self.open_list.make_room(room)
            if self.ties:
                self.ties.make_room(room)
            registry.make_room(room, store.reserve, may_be_huge=may_be_huge(memory))
            store.take_ahead(registry.pages, 8 * registry.stride * room)

    def some_expanded(self, first: int) -> Iterator[PackedStates]:
        """Those of the ``first`` nodes that were expanded, and one that was lately."""
        registry = self.registry
        last = links_of(registry, registry.count)[PARENT]
        for number in dict.fromkeys([*range(1, min(first, registry.count) + 1), last or 1]):
            is_taken = number <= registry.count and links_of(registry, number)[NEXT] == TAKEN
            if is_taken and (number == last or number != self.current):
                yield registry.packed([number])


def expand_current(frontier: Frontier, step: Callable[[Frontier, *Ts], int], *rest: *Ts) -> int:
    """Have ``step`` gather the current node's moves and deal with them, until none is left.

    Gives 0, and then no node is current, or else a status.
    """
    chunk = frontier.chunk
    while not (status := step(frontier, *rest)):
        if not chunk.status:
            chunk.skip, frontier.current, frontier.opened = 0, 0, 0
            frontier.work += 1 + chunk.yielded
            break
        chunk.skip += chunk.used
        if chunk.status != FULL:
            return chunk.status
    return status


def _status(frontier: Frontier) -> int:
    """0 if the chunk's rows can be used, though a fault or more rows may follow them."""
    if peek(frontier.chunk.cancel):
        return CANCELLED
    status = frontier.chunk.status
    return 0 if status <= TOO_LONG or (status == FULL and not frontier.is_small) else status


def generate_rows(frontier: Frontier) -> int:
    """Make the rows of the current node's next moves pending. Gives 0, or a status."""
    chunk = frontier.chunk
    chunk.used, chunk.pending, chunk.status = 0, 0, 0
    generate(chunk, node_at(frontier.registry, frontier.current) + STATE, 1)
    return _status(frontier)


def gather(frontier: Frontier) -> int:
    """Make ``moves`` the current node's next ones. Gives 0, or a status."""
    chunk, ahead = frontier.chunk, frontier.lookahead
    if frontier.taken >= frontier.due:
        return LOOK_AHEAD
    frontier.taken += 1
    if ahead and frontier.current <= ahead.newest and not chunk.skip:
        if not (node := take_prepared(ahead, frontier.current)):
            return LOOK_AHEAD
        if node.moves:
            frontier.moves, chunk.status = node.moves, 0
            chunk.used, chunk.yielded = node.count, node.yielded
            for index in range(_AHEAD, _AHEAD + node.count):
                later = move_at(node.moves, index)
                if later.estimate_or_node == UNKNOWN or frontier.sequence == BY_PRIORITY:
                    _prefetch(frontier, later.key)
            return CANCELLED if peek(chunk.cancel) else 0
    return generate_rows(frontier) or gather_pending(frontier)


def gather_pending(frontier: Frontier) -> int:
    """Make ``moves`` those of the pending rows. Gives 0, or a status."""
    chunk, width = frontier.chunk, frontier.chunk.state_width
    frontier.moves, chunk.used = chunk.moves, encode_pending(chunk, chunk.states, chunk.keys)
    for index in range(chunk.used):
        move = write_move(chunk, index, index, chunk.rows[(width + 1) * index + width])
        if frontier.registry.count >= _FEW_KEYS:
            _prefetch(frontier, move.key)
    return _status(frontier)


def _prefetch(frontier: Frontier, key: int) -> None:
    prefetch_slot(frontier.registry.index, key)
    if frontier.other:
        prefetch_slot(frontier.other.registry.index, key)


def target_of(frontier: Frontier, index: int) -> int:
    """The node with a move's key, or 0. It is not for a search by priority."""
    move = move_at(frontier.moves, index)
    return (
        find(frontier.registry.index, move.key)
        if move.estimate_or_node == UNKNOWN
        else move.estimate_or_node
    )


def row_of(frontier: Frontier, index: int) -> Words:
    """The row of a move's state, which lasts until the next call."""
    chunk = frontier.chunk
    if frontier.moves.address == chunk.moves.address:
        return chunk.rows + (chunk.state_width + 1) * index
    read_state(chunk, Words.at(move_at(frontier.moves, index).address), chunk.rows)
    return chunk.rows


def encode_move(frontier: Frontier, index: int) -> int:
    """Make sure that a move's state has its code. Gives 0, or a status."""
    chunk, code = frontier.chunk, Words.at(move_at(frontier.moves, index).address)
    if chunk.defers_states and frontier.moves.address == chunk.moves.address:
        return encode_states(chunk, row_of(frontier, index), 1, code)
    return 0
