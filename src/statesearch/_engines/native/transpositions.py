"""The states that a depth-first search remembers, so that it need not search them again.

An *entry* is a key's hash, the cost and the round of a visit, and the key's row. Which states are
remembered changes no solution.
"""

from __future__ import annotations

import ctypes
from collections.abc import Callable

from statesearch._compiler import (
    LANES,
    Function,
    Halves,
    Struct,
    Words,
    bits_float,
    float_bits,
    load_vector,
    prefetch,
    shift_right,
    store_vector,
)
from statesearch._engines.native.children import Brood, Node, is_same_key, key_of
from statesearch._engines.native.costs import FIRST_FLOAT, rank_of
from statesearch._engines.native.status import TABLE_IS_FULL
from statesearch._engines.native.storage import Pages
from statesearch._engines.search import ROUNDING

__unchecked__ = True

NEW, KNOWN, REPEAT = range(3)

_HASH, _COST, _ROUND, _KEY = range(4)
_SLOT_BITS, _NUMBERS = 17, 2**16
_FIRST_ROOM = 256
_SLOTS_AN_ENTRY = 8  # Nearly every lookup fails, which is quick only at an empty slot.


class Transpositions(Struct):
    """Entries for the first states found, as in Python, and a hash table of their numbers."""

    entries: Words
    stride: int
    count: int
    room: int
    slots: Halves
    shift: int
    round: int
    is_mixed: int
    slack: int
    """As a float's bits, the difference between costs that rounding might undo."""

    def __init__(self, key_words: int, reserve: Callable[[int], None], *, is_mixed: bool) -> None:
        super().__init__(stride=_KEY + key_words, is_mixed=is_mixed)
        self._reserve = reserve
        self._take(_FIRST_ROOM)

    def begin_round(self, bound: float) -> None:
        """From now on, the visits so far count as those under a lower bound."""
        self.round += 1
        self.slack = float_bits(ROUNDING * bound)

    def grow(self, fill: Function) -> None:
        """Double the room, given the machine code of :func:`fill_slots`."""
        old = self._entries
        self._take(2 * self.room)
        ctypes.memmove(self._entries.address, old.address, old.size)
        fill(self)

    def copy(self, other: Transpositions) -> None:
        """Hold just what the other does."""
        if self.room != other.room:
            self._take(other.room)
        ctypes.memmove(self._entries.address, other._entries.address, 8 * self.stride * other.count)
        ctypes.memmove(self._slots.address, other._slots.address, other._slots.size)
        self.count, self.round, self.slack = other.count, other.round, other.slack

    def _take(self, room: int) -> None:
        slots = _SLOTS_AN_ENTRY * room
        self._reserve(8 * self.stride * room + 4 * slots)
        self._entries, self._slots = Pages(8 * self.stride * room), Pages(4 * slots)
        self.entries, self.slots = Words(self._entries.address), Halves(self._slots.address)
        self.room, self.shift = room, 65 - slots.bit_length()


class Subtrees(Struct):
    """A ring of entries for the roots of the last large subtrees. It has no room at first.

    A slot has an entry's number, under some more bits of its hash.
    """

    entries: Words
    room: int
    next: int
    slots: Halves

    def take(self, size: int, stride: int) -> None:
        """Make room in up to this many bytes, for entries of so many words."""
        room = min((size - (4 << _SLOT_BITS)) // (8 * stride), _NUMBERS)
        if room > 0:
            self._entries, self._slots = Pages(8 * stride * room), Pages(4 << _SLOT_BITS)
            self.entries, self.slots = Words(self._entries.address), Halves(self._slots.address)
            self.room = room


def _slot_of(hashed: int) -> int:
    return shift_right(hashed, 64 - _SLOT_BITS)


def _tag_of(hashed: int) -> int:
    return (shift_right(hashed, 48 - _SLOT_BITS) & _NUMBERS - 1 | 1) * _NUMBERS


def note_subtree(subtrees: Subtrees, table: Transpositions, brood: Brood, root: Node) -> None:
    """Note that all below a node has been searched."""
    if subtrees.room:
        number = subtrees.next
        _write(
            table,
            subtrees.entries + table.stride * number,
            key_of(brood, root),
            root.hash,
            root.cost,
        )
        subtrees.slots[_slot_of(root.hash)] = _tag_of(root.hash) + number
        subtrees.next = number + 1 if number + 1 < subtrees.room else 0


def prefetch_subtree(subtrees: Subtrees, hashed: int) -> None:
    """Get ready for :func:`was_searched`."""
    prefetch(subtrees.slots + _slot_of(hashed))


def was_searched(subtrees: Subtrees, table: Transpositions, brood: Brood, node: Node) -> bool:
    """Whether a visit to a node would be a repeat of one that was noted."""
    if not subtrees.room:
        return False
    number = subtrees.slots[_slot_of(node.hash)] ^ _tag_of(node.hash)
    if number >= _NUMBERS:
        return False
    entry = subtrees.entries + table.stride * number
    return is_same_key(brood, entry + _KEY, key_of(brood, node)) and _is_repeat(
        table, entry, node.cost
    )


def _write(table: Transpositions, entry: Words, key: Words, hashed: int, cost: int) -> None:
    entry[_HASH], entry[_COST], entry[_ROUND] = hashed, cost, table.round
    for group in range((table.stride - _KEY) // LANES):
        store_vector(entry + _KEY + LANES * group, load_vector(key + LANES * group))


def _following(table: Transpositions, slot: int) -> int:
    return slot + 1 & _SLOTS_AN_ENTRY * table.room - 1


def fill_slots(table: Transpositions) -> int:
    """Enter the entries in empty slots."""
    for index in range(table.count):
        slot = shift_right(table.entries[table.stride * index + _HASH], table.shift)
        while table.slots[slot]:
            slot = _following(table, slot)
        table.slots[slot] = index + 1
    return 0


def _is_repeat(table: Transpositions, entry: Words, cost: int) -> bool:
    known, is_this_round = entry[_COST], entry[_ROUND] == table.round
    if not table.is_mixed or cost | known < FIRST_FLOAT:
        return cost > known or (cost == known and is_this_round)
    excess = bits_float(rank_of(cost)) - bits_float(rank_of(known))
    return excess > bits_float(table.slack) or (excess >= 0.0 and is_this_round)


def visit(
    table: Transpositions, brood: Brood, key: Words, hashed: int, cost: int, may_add: bool
) -> int:
    """Note a visit, unless it is a ``REPEAT`` by the Python engine's rule."""
    slot = shift_right(hashed, table.shift)
    while number := table.slots[slot]:
        entry = table.entries + table.stride * (number - 1)
        if entry[_HASH] == hashed and is_same_key(brood, entry + _KEY, key):
            if _is_repeat(table, entry, cost):
                return REPEAT
            entry[_COST], entry[_ROUND] = cost, table.round
            return KNOWN
        slot = _following(table, slot)
    if may_add:
        if table.count == table.room:
            return TABLE_IS_FULL
        _write(table, table.entries + table.stride * table.count, key, hashed, cost)
        table.count += 1
        table.slots[slot] = table.count
    return NEW
