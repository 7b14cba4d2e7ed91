"""``search_dominance``: for each group, the nodes that no other beats.

This is the hash table of the groups, and ``pareto_front`` has each one's front. A slot is the high
half of a group's hash, and the place of its front.

Groups are not stored. Where a hash matches, the hook is asked again about the front's latest state.
"""

from __future__ import annotations

from collections.abc import Callable

from statesearch._compiler import Words, multiply_high
from statesearch._core import LimitReached
from statesearch._engines.native.chunk import Chunk, ask, read_state
from statesearch._engines.native.pareto_front import (
    POINT,
    Labels,
    add_candidate,
    cost_in_label,
    is_dominated,
    latest_node,
    most_measures,
)
from statesearch._engines.native.problem import CompiledProblem
from statesearch._engines.native.status import NO_LABEL_ROOM, UNLIKE_MEASURES
from statesearch._engines.native.storage import STATE, Pages, StateRegistry, node_at

__unchecked__ = True

DOMINATED = 1

_PLACE_MASK, _HASH_MASK = 2**32 - 1, -(2**32)
_FIRST_WORDS, _MOST_WORDS_AT_ONCE = 4096, 2**17


class ParetoFronts(Labels):
    """The fronts of one frontier's nodes."""

    chunk: Chunk
    table: Words
    slots: int
    groups: int
    slot: Words
    """The slot of the candidate's group, or else the empty one for it."""

    def __init__(self, problem: CompiledProblem, chunk: Chunk, registry: StateRegistry) -> None:
        super().__init__(chunk=chunk, registry=registry, used=POINT + 1)
        self._rules, self._pages = problem.rules, Pages(0)
        self._move = problem.kernels[move_slots]

    def resume(self, status: int, reserve: Callable[[int], None]) -> None:
        """Give a kernel what it stopped for, or raise, if the fronts were the cause."""
        chunk = self.chunk
        if status == UNLIKE_MEASURES:
            rows = (row.read(chunk.state_width) for row in (chunk.row, chunk.other_row))
            raise self._rules.unlike_measures(*map(chunk.state_encoder.codec.read, rows))
        if status == NO_LABEL_ROOM and _is_crowded(self):
            slots = max(2 * self.slots, _FIRST_WORDS)
            reserve(8 * slots)
            pages = Pages(8 * slots, dense=True)
            table = Words(pages.address, pages)
            self._move(self.table, self.slots, table, slots)
            self.table, self.slots = table, slots
        elif status == NO_LABEL_ROOM:
            more = min(self.room // 2 + _FIRST_WORDS, _MOST_WORDS_AT_ONCE)
            if self.room + more > _PLACE_MASK:
                raise LimitReached("max_memory")
            reserve(8 * more)
            self._pages.hold(8 * (self.room + more), may_be_huge=False)
            self.words, self.room = Words(self._pages.address), self.room + more


def _is_crowded(fronts: ParetoFronts) -> bool:
    return 4 * fronts.groups >= 3 * fronts.slots


def _find_group(fronts: ParetoFronts, row: Words) -> int:
    """Set ``slot``. Gives the length of the group's points, 0 for a new group, or a status."""
    chunk = fronts.chunk
    digest = chunk.group_hash & _HASH_MASK
    index = multiply_high(digest, fronts.slots)
    while True:
        slot = fronts.table + index
        fronts.slot = slot
        if slot[0] == 0:
            return 0
        if slot[0] & _HASH_MASK == digest:
            number = latest_node(fronts, slot[0] & _PLACE_MASK)
            read_state(chunk, node_at(fronts.registry, number) + STATE, chunk.other_row)
            if width := ask(chunk, chunk.is_same_group, row):
                return width
        index = index + 1 if index + 1 < fronts.slots else 0


def propose(fronts: ParetoFronts, row: Words, cost: int) -> int:
    """Make this state the candidate. Gives ``DOMINATED``, 0, or a status below 0."""
    chunk, point = fronts.chunk, fronts.words + fronts.used + POINT
    chunk.measures, chunk.most_measures = point + 1, most_measures(fronts)
    if _is_crowded(fronts) or chunk.most_measures < 0:
        return NO_LABEL_ROOM
    count = ask(chunk, chunk.search_dominance, row)
    width = count if count < 0 else _find_group(fronts, row)
    point[0], fronts.width = cost_in_label(chunk.is_mixed, cost), 1 + count
    if width <= 0:
        return width
    if width != fronts.width:
        for leaf in range(chunk.state_width):
            chunk.row[leaf] = row[leaf]
        return UNLIKE_MEASURES
    return DOMINATED if is_dominated(fronts, fronts.slot[0] & _PLACE_MASK) else 0


def admit(fronts: ParetoFronts, number: int, parent: int) -> None:
    """Add the candidate as this node. Those that it dominates go stale, but for its parent."""
    front = fronts.slot[0] & _PLACE_MASK
    fronts.groups += front == 0
    front = add_candidate(fronts, front, number, parent)
    fronts.slot[0] = fronts.chunk.group_hash & _HASH_MASK | front


def move_slots(old: Words, count: int, table: Words, slots: int) -> int:
    """Copy slots, whose high halves are hashes, to a larger table."""
    for place in range(count):
        if held := old[place]:
            index = multiply_high(held & _HASH_MASK, slots)
            while table[index]:
                index = index + 1 if index + 1 < slots else 0
            table[index] = held
    return 0
