"""Expanding, on every core, the nodes that a sequential search expects to take next.

The search then goes on in its own order, and finds a node's moves *prepared* or makes them itself.
So neither a wrong guess nor the number of threads changes a result. A thread that meets any trouble
just stops, and the search meets that again if it ever gets there.
"""

from __future__ import annotations

import math
from functools import partial
from time import perf_counter
from types import MappingProxyType

from statesearch._compiler import CACHE_LINE, Array, Struct, Words, select
from statesearch._engines.native.chunk import Chunk, ask, encode_pending, encode_states, fill_chunk
from statesearch._engines.native.costs import add_words, rank_of
from statesearch._engines.native.expansion import Expansion, take_turn
from statesearch._engines.native.storage import (
    COST,
    STATE,
    OpenList,
    Pages,
    StateRegistry,
    find,
    is_settled,
    node_at,
    peek_first,
    prefetch_record,
    prefetch_slot,
)
from statesearch._engines.native.store import StateStore
from statesearch._engines.native.ties import TIE_ULPS
from statesearch._engines.native.trials import Trials

__unchecked__ = True

BY_PRIORITY, IN_ORDER, REVISITING, REVISITING_BACK = range(4)
"""How a search takes its nodes: from the open list, by number, or the settled ones by number."""
UNKNOWN = -1

_CHUNK_SECONDS = 0.001
_MOST_NODES_A_CHUNK = 2**12
_MOST_UNFORESEEN = 8
"""For each node that was prepared, how many newer ones may come first."""


class Move(Struct):
    """A successor of the current node."""

    state: int
    key: int
    step: int
    estimate_or_node: int
    """By priority, its estimate. In any other order, its key's node. It may be ``UNKNOWN``."""


class Prepared(Struct):
    """A node's moves, if their address is not 0."""

    number: int
    moves: Words
    count: int
    yielded: int
    """How many are left after some were dropped, and how many there were."""


class MoveChunk(Chunk):
    """It has room for a ``Move`` for each successor."""

    moves: Words
    columns = MappingProxyType({"moves": 32})


class Lookahead(Expansion[MoveChunk]):
    """It times the search with and without its work, and keeps to the quicker way."""

    chunks: Array[MoveChunk]
    open_list: OpenList
    sequence: int
    has_costs: int
    drops: int
    """Whether to drop a move that cannot be the cheapest way to its state."""
    nodes: Words
    codes: Words
    count: int
    place: int
    """A ``Prepared`` and a code for each expected node, their number, and the last one taken."""
    newest: int
    """The last node that there was when they were chosen."""

    def __init__(self, store: StateStore, open_list: OpenList, side: int, began: float) -> None:
        self._side, self._cancel = side, Words.of([0], spare=CACHE_LINE)
        super().__init__(store, _CHUNK_SECONDS)
        self.open_list, self.has_costs = open_list, store.problem.rules.step_cost is not None
        room = _MOST_NODES_A_CHUNK * self.most_chunks
        pages = Pages(40 * room)
        self.codes, self.nodes = Words(pages.address, pages), Words(pages.address + 8 * room)
        self._trials, self._deadline = Trials(began), math.inf

    def _new_chunk(self, budget: float) -> MoveChunk:
        chunk = MoveChunk(self.store, self._cancel, budget, self.store.reserve, self._side)
        chunk.defers_states, chunk.exits = self.store.problem.is_keyed, 0
        return chunk

    def drop_chunks(self) -> None:
        super().drop_chunks()
        self.count = self.place = 0

    def poll(self) -> None:
        """From another thread, end work that takes too long, for the search may never need it."""
        if self.store.cancel[0] or perf_counter() > self._deadline:
            self._cancel[0] = 1

    def look(self, taken: int, current: int, limit: int) -> int:
        """Prepare nodes if that pays, once the search has ``taken`` some since the last call.

        Gives how many it may take before the next.
        """
        self.newest, arenas = 0, self.store.pool.size * self.store.problem.arena_size
        if not (self._trials.choose(taken) and self.store.watch.has_room(arenas)):
            return self._trials.items_to_next_choice()
        self._prepare(current, limit)
        return _MOST_UNFORESEEN * self.count

    def _prepare(self, current: int, limit: int) -> None:
        code, most = self.store.code, min(self.chunk_states, _MOST_NODES_A_CHUNK) * self.most_chunks
        chunks = self.plan(0, code[foresee](self, current, limit, most * 3 // 4))
        self.count, self.place, self.newest = chunks[-1].last, 0, self.open_list.registry.count
        rules = self.store.problem.rules
        self.drops = self.sequence == BY_PRIORITY and not (rules.search_dominance or rules.weights)
        self._deadline = perf_counter() + 0.1 + 4 * self._trials.costs[False] * self.count
        self._cancel[0] = 0
        self.store.reserve(0)
        self.expand(partial(code[prepare], self, len(chunks)), chunks)


def move_at(moves: Words, index: int) -> Move:
    """One of some that lie side by side."""
    return Move.at((moves + 4 * index).address)


def _node(ahead: Lookahead, place: int) -> Prepared:
    return Prepared.at((ahead.nodes + 4 * place).address)


def foresee(ahead: Lookahead, current: int, limit: int, most: int) -> int:
    """List the current node and those after it, up to a priority. Gives their number."""
    registry, numbers, count = ahead.open_list.registry, ahead.codes, 1
    numbers[0] = number = current
    if ahead.sequence == BY_PRIORITY:
        count += peek_first(ahead.open_list, limit, numbers + 1, most - 1)
    step = -1 if ahead.sequence == REVISITING_BACK else 1
    while ahead.sequence != BY_PRIORITY and count < most and 0 < number + step <= registry.count:
        numbers[count] = number = number + step
        count += ahead.sequence == IN_ORDER or is_settled(registry, number)
    for place in range(count):
        node = _node(ahead, place)
        node.number, node.moves = numbers[place], Words.at(0)
        ahead.codes[place] = node_at(registry, node.number)[STATE]
    return count


def prepare(ahead: Lookahead, count: int, thread: int) -> int:
    """Fill the chunks that no other thread has taken."""
    while (turn := take_turn(ahead, count, thread)) >= 0:
        fill_chunk(ahead.chunks[turn], ahead.codes, _keep_moves, ahead)
    return 0


def write_move(chunk: MoveChunk, place: int, index: int, step: int) -> Move:
    """Make the move at this place of the state and the key with this index."""
    move = move_at(chunk.moves, place)
    move.state, move.key, move.step = chunk.states[index], chunk.keys[index], step
    move.estimate_or_node = UNKNOWN
    return move


def _keep_moves(chunk: MoveChunk, ahead: Lookahead) -> None:
    registry, width, used = ahead.open_list.registry, chunk.state_width, chunk.used
    count, index = encode_pending(chunk, chunk.states, chunk.keys), 0
    for place in range(count):
        prefetch_slot(registry.index, chunk.keys[place])
    for place in range(count):
        prefetch_record(registry.index, chunk.keys[place])
    for place in range(chunk.tile, chunk.tile if chunk.status else chunk.reached):
        node, start, end = _node(ahead, place), used, chunk.ends[place - chunk.tile]
        node.yielded = end - index
        while index < end:
            row = chunk.rows + (width + 1) * index
            move = write_move(chunk, used, index, row[width] if ahead.has_costs else 1)
            known, index = find(registry.index, move.key), index + 1
            if ahead.sequence != BY_PRIORITY:
                move.estimate_or_node = select(known, known, UNKNOWN)
            elif ahead.drops and known and _is_dearer(chunk, registry, node, move, known):
                continue
            elif chunk.heuristic:
                move.estimate_or_node = max(ask(chunk, chunk.heuristic, row), UNKNOWN)
            if chunk.defers_states and not (known and ahead.sequence != BY_PRIORITY):
                chunk.status = encode_states(chunk, row, 1, Words.at(move.address))
                if chunk.status:
                    return
            used += 1
        node.moves, node.count, chunk.used = chunk.moves + 4 * start, used - start, used


def _is_dearer(
    chunk: Chunk, registry: StateRegistry, node: Prepared, move: Move, known: int
) -> bool:
    """Whether a move is sure not to improve on the node that its key has."""
    so_far = node_at(registry, node.number)[COST]
    cost = add_words(chunk.is_mixed, chunk.is_signed, so_far, move.step)
    if cost < 0 or not chunk.is_mixed:
        return cost >= node_at(registry, known)[COST]
    return rank_of(cost) > rank_of(node_at(registry, known)[COST]) + TIE_ULPS


def take_prepared(ahead: Lookahead, number: int) -> Prepared:
    """The entry of the node that the search has come to. It is null if the batch is used up.

    Those that the search passed over have gone stale, or were not wanted.
    """
    while ahead.place < ahead.count:
        if _node(ahead, ahead.place).number == number:
            return _node(ahead, ahead.place)
        ahead.place += 1
    return Prepared.at(0)
