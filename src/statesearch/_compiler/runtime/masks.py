"""Frozensets as bit masks, and the *universe* that says which member each bit stands for.

A universe is a block of words that all of a program's threads share, and that only grows. It has a
head, a hash table of the offsets of entries, and an entry for each member. An entry is the mask of
just that member, the mask of the members that sort before it, and its leaves. The head begins with
an empty mask, so that it serves as the entry of any value that is no member.

Before its slots, each set in the data has a *cached mask* for each universe, and then a word that
says whether that is complete.
"""

from __future__ import annotations

from typing import Any

from statesearch._compiler.memory import Halves, Words
from statesearch._compiler.operations import (
    LANES,
    fetch_add,
    limit,
    only_compiled,
    publish,
    published,
    shift_right,
)
from statesearch._compiler.runtime.intrinsics import digest, rare

__unchecked__ = True

MOST_MEMBERS = 64 * LANES
COUNT, WIDTH, _NEXT_TICKET, _SERVED = range(LANES, LANES + 4)
"""The words of the head: the number of members, the leaves of each, and a lock."""
SLOTS, SLOT_BITS = LANES + 4, 11
ENTRIES = SLOTS + (1 << SLOT_BITS)
SMALLER, LEAVES = LANES, 2 * LANES
"""Offsets within an entry."""
SCATTER = 0x9E3779B97F4A7C15 - 2**64
CACHE_WORDS = LANES + 1
_MOST_CACHED = 64
"""A larger set of the data is not let into the universe just to be compared with a mask."""


def single(like: Any, member: Any, adds: bool) -> Any:
    """A mask of the member alone. If that has no bit it is empty, unless it ``adds`` one."""
    only_compiled()


def universe_of(mask: Any) -> Words:
    """The address of its universe."""
    only_compiled()


def find_entry(universe: Words, member: Any) -> int:
    """The offset of a member's entry, or 0."""
    only_compiled()


def leaves_of(member: Any) -> Words:
    """A copy of its leaves, in the arena."""
    only_compiled()


def empty(like: Any) -> Any:
    """The mask with no members."""
    only_compiled()


def listed(mask: Any) -> Any:
    """A tuple of its members. The caller must not let their order show."""
    only_compiled()


def cache_of(like: Any, data: Any) -> Words:
    """The address of a set's cached mask."""
    only_compiled()


def load(like: Any, words: Words) -> Any:
    """The mask at an address."""
    only_compiled()


def exceeds(words: Words, mask: Any) -> bool:
    """Whether the mask at an address has a bit that this one lacks."""
    only_compiled()


def store(words: Words, mask: Any) -> None:
    """Overwrite the mask at an address."""
    only_compiled()


def beside(function: Any, left: Any, items: tuple[Any, ...]) -> Any:
    """What stands for a display of a set as the right operand of this operator."""
    only_compiled()


def _is_less(first: Words, second: Words, width: int) -> bool:
    for leaf in range(width):
        if first[leaf] != second[leaf]:
            return first[leaf] < second[leaf]
    return False


def _add(universe: Words, leaves: Words) -> int:
    count, width, slot = universe[COUNT], universe[WIDTH], 0
    for leaf in range(width):
        slot = (slot + leaves[leaf]) * SCATTER
    slot = shift_right(slot, 64 - SLOT_BITS)
    while offset := universe[SLOTS + slot]:
        theirs = universe + offset + LEAVES
        if not (_is_less(leaves, theirs, width) or _is_less(theirs, leaves, width)):
            return offset
        slot = slot + 1 & (1 << SLOT_BITS) - 1
    if count == MOST_MEMBERS:
        return 0
    offset = ENTRIES + (LEAVES + width) * count
    entry, word, bit = universe + offset, count >> 6, 1 << (count & 63)
    entry[word] = bit
    for leaf in range(width):
        entry[LEAVES + leaf] = leaves[leaf]
    for number in range(count):
        other = universe + ENTRIES + (LEAVES + width) * number
        if _is_less(leaves, other + LEAVES, width):
            other[SMALLER + word] |= bit
        else:
            entry[SMALLER + (number >> 6)] |= 1 << (number & 63)
    fetch_add(universe + COUNT, 1)
    fetch_add(universe + SLOTS + slot, offset)
    return offset


@rare
def add_member(universe: Words, leaves: Words) -> int:
    """The offset of a member's entry, which is made if need be. It is 0 if there is no room."""
    ticket = fetch_add(universe + _NEXT_TICKET, 1)
    while fetch_add(universe + _SERVED, 0) != ticket:
        pass
    offset = _add(universe, leaves)
    fetch_add(universe + _SERVED, 1)
    return offset


@rare
def _new_entry(universe: Words, member: Any) -> int:
    if not (offset := add_member(universe, leaves_of(member))):
        limit("sets with more possible members than a mask has bits")
    return offset


def look_up(like: Any, member: Any, adds: bool) -> Any:
    """What :func:`single` gives, for a value of the members' very type."""
    offset = find_entry(universe := universe_of(like), member)
    if adds and not offset:
        offset = _new_entry(universe, member)
    return load(like, universe + offset)


def gathered(like: Any, items: Any, adds: bool) -> Any:
    """The mask of some items."""
    mask = empty(like)
    for item in items:
        mask |= single(like, item, adds)
    return mask


def holds(mask: Any, key: Any) -> bool:
    """``key in mask``, for a key of another type than the members'."""
    digest(key, 0)
    return key in listed(mask)


def filtered(mask: Any, other: Any) -> Any:
    """The members that another set holds too."""
    kept = empty(mask)
    for member in listed(mask):
        if member in other:
            kept |= single(mask, member, False)
    return kept


def among_table(mask: Any, table: Any, keys: Any) -> Any:
    """A mask that agrees with a table on the members of ``mask``."""
    return gathered(mask, keys, False) if len(keys) <= len(mask) else filtered(mask, table)


def _is_complete(cache: Words) -> int:
    return published(Halves.at((cache + LANES).address))


@rare
def _complete(like: Any, cache: Words, keys: Any) -> None:
    """Threads that do this at once write the same."""
    store(cache, gathered(like, keys, True))
    publish(Halves.at((cache + LANES).address), 1)


def of_data(like: Any, data: Any, keys: Any) -> Any:
    """The mask of a set in the data."""
    if not _is_complete(cache := cache_of(like, data)):
        _complete(empty(like), cache, keys)
    return load(like, cache)


def among_data(mask: Any, data: Any, keys: Any) -> Any:
    """A mask that agrees with a set in the data on the members of ``mask``."""
    return of_data(mask, data, keys) if len(keys) <= _MOST_CACHED else filtered(mask, data)


def covers_data(mask: Any, data: Any, keys: Any) -> bool:
    """``data <= mask``. Even an incomplete cache can show that this is false."""
    if exceeds(cache_of(mask, data), mask):
        return False
    return len(keys) <= len(mask) and of_data(mask, data, keys) <= mask
