"""The states that a depth-first search remembers, so that it need not search them again.

An *entry* is a key's hash, the cost and the round of a visit, and the key's row. Among mixed words,
the cost's error follows. Which states are remembered changes no solution.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable

from statesearch._compiler import (
    CACHE_LINE,
    LANES,
    Fixed,
    Halves,
    Program,
    Struct,
    Words,
    load_vector,
    prefetch,
    shift_right,
    store_vector,
)
from statesearch._engines.native.algorithms.idastar.children import (
    ExpansionContext,
    Node,
    is_same_key,
    key_of,
)
from statesearch._engines.native.costs import as_float, compensated_gap
from statesearch._engines.native.status import TABLE_IS_FULL
from statesearch._engines.native.storage import Pages
from statesearch._engines.ties import is_rounding, stays_dearer

__unchecked__ = True

NEW, KNOWN, REPEAT = range(3)

_HASH, _COST, _ROUND, _KEY = range(4)
_NUMBERS, _SLOTS_BYTES = 2**16, 2**19
_SMALL_SUBTREE, _LARGE_SUBTREE = 12, 256
_FIRST_ROOM = 256
_SLOTS_AN_ENTRY = 2


class Transpositions(Struct):
    """Entries for the first states found, as in Python, and a hash table of their numbers."""

    entries: Words
    stride: Fixed[int]
    count: int
    room: int
    slots: Halves
    shift: int
    filter: Words
    """A bit for each entry's hash, among 32 for each slot. Nearly every lookup ends here."""
    round: int
    """Counted from 1."""
    is_mixed: Fixed[int]

    def __init__(self, key_words: int, reserve: Callable[[int], None], *, is_mixed: bool) -> None:
        super().__init__(stride=_KEY + key_words + is_mixed, is_mixed=is_mixed)
        self._reserve = reserve
        self._take(_FIRST_ROOM)

    def grow(self, kernels: Program) -> None:
        """Double the room."""
        old = self._entries
        self._take(2 * self.room)
        ctypes.memmove(self._entries.address, old.address, old.size)
        kernels[fill_slots](self)

    def copy(self, other: Transpositions) -> None:
        """Hold just what the other does."""
        if self.room != other.room:
            self._take(other.room)
        ctypes.memmove(self._entries.address, other._entries.address, 8 * self.stride * other.count)
        ctypes.memmove(self._slots.address, other._slots.address, other._slots.size)
        self.count, self.round = other.count, other.round

    def _take(self, room: int) -> None:
        slots = _SLOTS_AN_ENTRY * room
        self._reserve(8 * self.stride * room + 8 * slots)
        self._entries, self._slots = Pages(8 * self.stride * room), Pages(8 * slots)
        self.entries, self.slots = Words(self._entries.address), Halves(self._slots.address)
        self.filter = Words(self._slots.address + 4 * slots)
        self.room, self.shift = room, 65 - slots.bit_length()


class Subtrees(Struct):
    """Two rings of entries, for the roots of the last large subtrees and of the last small ones.

    Slots come in pairs, one for each ring. A slot has an entry's number, under some more bits of
    its hash. There is no room at first.
    """

    entries: Words
    room: int
    """The entries in a ring."""
    turns: Words
    """For each ring, the entry that is next to be written."""
    slots: Halves

    def take(self, size: int, stride: int) -> None:
        """Make room in up to this many bytes, for entries of so many words."""
        room = min((size - _SLOTS_BYTES) // (8 * stride), _NUMBERS) // 2
        if room > 0:
            self._entries, self._slots = Pages(16 * stride * room), Pages(_SLOTS_BYTES)
            self.entries, self.slots = Words(self._entries.address), Halves(self._slots.address)
            self.room, self.turns = room, Words.of([0, 0], spare=2 * CACHE_LINE)


def _slots_of(subtrees: Subtrees, hashed: int) -> Halves:
    return subtrees.slots + 2 * shift_right(hashed, 48)


def _tag_of(hashed: int) -> int:
    return (shift_right(hashed, 32) & _NUMBERS - 1 | 1) * _NUMBERS


def note_subtree(
    subtrees: Subtrees,
    table: Transpositions,
    context: ExpansionContext,
    root: Node,
    expansions: int,
) -> None:
    """Note that all below a node has been searched, if that took long enough."""
    if expansions >= _SMALL_SUBTREE and subtrees.room:
        ring = int(expansions >= _LARGE_SUBTREE)
        turn = subtrees.turns[ring]
        subtrees.turns[ring] = turn + 1 if turn + 1 < subtrees.room else 0
        number, key = ring * subtrees.room + turn, key_of(context, root)
        _write(table, subtrees.entries + table.stride * number, key, root.hash, root, False)
        _slots_of(subtrees, root.hash)[ring] = _tag_of(root.hash) + number


def prefetch_subtree(subtrees: Subtrees, hashed: int) -> None:
    """Get ready for :func:`was_searched`."""
    prefetch(_slots_of(subtrees, hashed))


def was_searched(
    subtrees: Subtrees, table: Transpositions, context: ExpansionContext, node: Node
) -> bool:
    """Whether a visit to a node is a repeat of one that was noted."""
    if not subtrees.room:
        return False
    slots, tag = _slots_of(subtrees, node.hash), _tag_of(node.hash)
    if (number := min(slots[0] ^ tag, slots[1] ^ tag)) >= _NUMBERS:
        return False
    entry, key = subtrees.entries + table.stride * number, key_of(context, node)
    parent = Node.at(context.stack + node.parent)
    return is_same_key(context, entry + _KEY, key) and _is_repeat(
        table, context, entry, parent, node
    )


def _note(table: Transpositions, entry: Words, node: Node, is_cut: bool) -> None:
    entry[_COST], entry[_ROUND] = node.cost, table.round
    if table.is_mixed:
        entry[table.stride - 1] = node.error
        if is_cut:  # Another move may yet tie with the bound.
            entry[_ROUND] = 0


def _write(
    table: Transpositions, entry: Words, key: Words, hashed: int, node: Node, is_cut: bool
) -> None:
    entry[_HASH] = hashed
    _note(table, entry, node, is_cut)
    for group in range((table.stride - _KEY) // LANES):
        store_vector(entry + _KEY + LANES * group, load_vector(key + LANES * group))


def _following(table: Transpositions, slot: int) -> int:
    return slot + 1 & _SLOTS_AN_ENTRY * table.room - 1


def _enter(table: Transpositions, slot: int, number: int, hashed: int) -> None:
    table.slots[slot], bit = number, shift_right(hashed, table.shift - 5)
    table.filter[bit >> 6] |= 1 << (bit & 63)


def _may_hold(table: Transpositions, hashed: int) -> int:
    bit = shift_right(hashed, table.shift - 5)
    return table.filter[bit >> 6] >> (bit & 63) & 1


def fill_slots(table: Transpositions) -> int:
    """Enter the entries in empty slots."""
    for index in range(table.count):
        hashed = table.entries[table.stride * index + _HASH]
        slot = shift_right(hashed, table.shift)
        while table.slots[slot]:
            slot = _following(table, slot)
        _enter(table, slot, index + 1, hashed)
    return 0


def _is_repeat(
    table: Transpositions, context: ExpansionContext, entry: Words, parent: Node, node: Node
) -> bool:
    known, is_this_round = entry[_COST], entry[_ROUND] == table.round
    if not table.is_mixed:
        return node.cost > known or (node.cost == known and is_this_round)
    excess = compensated_gap(node.cost, node.error, known, entry[table.stride - 1])
    if is_this_round:
        step = compensated_gap(node.cost, node.error, parent.cost, parent.error)
        return is_rounding(-excess, step)
    return stays_dearer(excess, as_float(context.bound))


def visit(
    table: Transpositions,
    context: ExpansionContext,
    parent: Node,
    node: Node,
    hashed: int,
    may_add: bool,
    is_cut: bool,
) -> int:
    """Note a visit, unless it is a ``REPEAT`` by the Python engine's rule.

    The node ``is_cut`` if it lies past the bound, and so will not be searched.
    """
    if not (may_add or _may_hold(table, hashed)):
        return NEW
    slot, key = shift_right(hashed, table.shift), key_of(context, node)
    while number := table.slots[slot]:
        entry = table.entries + table.stride * (number - 1)
        if entry[_HASH] == hashed and is_same_key(context, entry + _KEY, key):
            if _is_repeat(table, context, entry, parent, node):
                return REPEAT
            _note(table, entry, node, is_cut)
            return KNOWN
        slot = _following(table, slot)
    if may_add:
        if table.count == table.room:
            return TABLE_IS_FULL
        _write(table, table.entries + table.stride * table.count, key, hashed, node, is_cut)
        table.count += 1
        _enter(table, slot, table.count, hashed)
    return NEW
