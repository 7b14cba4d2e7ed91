"""``search_dominance``: for each group, the nodes that no other beats.

A group's front is a linked list of *labels*. A label is the 32-bit place of the next label and
number of its node, then its number of measures, its cost and the measures, as words that sort as
the numbers do. A slot of the table is the high half of a group's hash, and its first label's place.

Groups are not stored. Where a hash matches, the hook is asked again about the first label's state.
"""

from __future__ import annotations

from collections.abc import Callable

from statesearch._compiler import Function, Halves, Struct, Words, multiply_high
from statesearch._core import LimitReached
from statesearch._engines.native.chunk import Chunk, ask
from statesearch._engines.native.problem import CompiledProblem
from statesearch._engines.native.status import NO_LABEL_ROOM, UNLIKE_MEASURES
from statesearch._engines.native.storage import (
    COST,
    STATE,
    Pages,
    StateRegistry,
    carve,
    node_at,
    unpack,
)
from statesearch._engines.native.ties import Ties, is_no_dearer

__unchecked__ = True

DOMINATED = 1

_NEXT, _NODE = 0, 1
"""Places in a label's links."""
_COUNT, _COST, _MEASURES = 1, 2, 3
"""Places in a label."""
_PLACE_MASK, _HASH_MASK = 2**32 - 1, -(2**32)
_FIRST_WORDS, _MOST_WORDS_AT_ONCE = 4096, 2**17


class ParetoFronts(Struct):
    """The labels of one frontier's nodes. That of a candidate is written past the last."""

    chunk: Chunk
    registry: StateRegistry
    ties: Ties
    search_dominance: Function
    is_same_group: Function
    labels: Words
    used: int
    room: int
    table: Words
    slots: int
    groups: int
    slot: Words
    """The slot of the candidate's group, or else the empty one for it."""

    def __init__(self, problem: CompiledProblem, chunk: Chunk, registry: StateRegistry) -> None:
        functions = problem.program.functions
        super().__init__(
            chunk=chunk,
            registry=registry,
            search_dominance=functions["search_dominance"],
            is_same_group=functions["is_same_group"],
            used=1,
        )
        pages, addresses = carve({"row": 8 * chunk.state_width})
        chunk.other_row = Words(addresses["row"], pages)
        self._rules, self._codec, self._pages = problem.rules, problem.states, Pages(0)
        self._move = problem.kernels["move_slots"]

    def resume(self, status: int, reserve: Callable[[int], None]) -> None:
        """Give a kernel what it stopped for, or raise, if the fronts were the cause."""
        chunk = self.chunk
        if status == UNLIKE_MEASURES:
            rows = (row.read(chunk.state_width) for row in (chunk.row, chunk.other_row))
            raise self._rules.unlike_measures(*map(self._codec.read, rows))
        if status == NO_LABEL_ROOM and _is_crowded(self):
            slots = max(2 * self.slots, _FIRST_WORDS)
            reserve(8 * slots)
            pages = Pages(8 * slots, dense=True)
            table = Words(pages.address, pages)
            self._move(self.table, self.slots, table, slots, chunk.cancel)
            chunk.is_usable(0)
            self.table, self.slots = table, slots
        elif status == NO_LABEL_ROOM:
            more = min(self.room // 2 + _FIRST_WORDS, _MOST_WORDS_AT_ONCE)
            if self.room + more > _PLACE_MASK:
                raise LimitReached("max_memory")
            reserve(8 * more)
            self._pages.hold(8 * (self.room + more), may_be_huge=False)
            self.labels, self.room = Words(self._pages.address), self.room + more


def _is_crowded(fronts: ParetoFronts) -> bool:
    return 4 * fronts.groups >= 3 * fronts.slots


def _links(label: Words) -> Halves:
    return Halves.at(label.address)


def _error(fronts: ParetoFronts, label: Words) -> int:
    is_candidate = label.address == (fronts.labels + fronts.used).address
    return fronts.ties.child_error if is_candidate else fronts.ties.errors[_links(label)[_NODE]]


def _is_no_worse(fronts: ParetoFronts, label: Words, other: Words) -> bool:
    place, end = _COST, _MEASURES + label[_COUNT]
    if ties := fronts.ties:
        error, other_error = _error(fronts, label), _error(fronts, other)
        if not is_no_dearer(ties, label[_COST], error, other[_COST], other_error):
            return False
        place = _MEASURES
    while place < end and label[place] <= other[place]:
        place += 1
    return place == end


def _find_group(fronts: ParetoFronts, row: Words) -> int:
    """Set ``slot``. Gives 0, or a status."""
    chunk = fronts.chunk
    digest = chunk.group_hash & _HASH_MASK
    index = multiply_high(digest, fronts.slots)
    while True:
        slot = fronts.table + index
        fronts.slot = slot
        if slot[0] == 0:
            return 0
        if slot[0] & _HASH_MASK == digest:
            number = _links(fronts.labels + (slot[0] & _PLACE_MASK))[_NODE]
            unpack(chunk.state_packer, node_at(fronts.registry, number) + STATE, chunk.other_row)
            is_same = ask(chunk, fronts.is_same_group, row)
            if is_same:
                return min(is_same, 0)
        index = index + 1 if index + 1 < fronts.slots else 0


def propose(fronts: ParetoFronts, row: Words, cost: int) -> int:
    """Make this state the candidate. Gives ``DOMINATED``, 0, or a status below 0."""
    chunk, candidate = fronts.chunk, fronts.labels + fronts.used
    chunk.measures, chunk.most_measures = candidate + _MEASURES, fronts.room - fronts.used
    chunk.most_measures -= _MEASURES
    if _is_crowded(fronts) or chunk.most_measures < 0:
        return NO_LABEL_ROOM
    count = ask(chunk, fronts.search_dominance, row)
    status = count if count < 0 else _find_group(fronts, row)
    if status:
        return status
    candidate[_COUNT], candidate[_COST] = count, cost
    place = fronts.slot[0] & _PLACE_MASK
    if place and fronts.labels[place + _COUNT] != count:
        for leaf in range(chunk.state_width):
            chunk.row[leaf] = row[leaf]
        return UNLIKE_MEASURES
    while place:
        label = fronts.labels + place
        if _is_no_worse(fronts, label, candidate):
            return DOMINATED
        place = _links(label)[_NEXT]
    return 0


def admit(fronts: ParetoFronts, number: int, parent: int) -> None:
    """Add the candidate as this node. Those that it dominates go stale, but for its parent."""
    slot, candidate = fronts.slot, fronts.labels + fronts.used
    last, place = _links(candidate), slot[0] & _PLACE_MASK
    last[_NODE] = number
    fronts.groups += place == 0
    while place:
        links = _links(fronts.labels + place)
        if not _is_no_worse(fronts, candidate, fronts.labels + place):
            last[_NEXT] = place
            last = links
        elif links[_NODE] != parent:
            node_at(fronts.registry, links[_NODE])[COST] = -1
        place = links[_NEXT]
    last[_NEXT] = 0
    slot[0] = fronts.chunk.group_hash & _HASH_MASK | fronts.used
    fronts.used += _MEASURES + candidate[_COUNT]
