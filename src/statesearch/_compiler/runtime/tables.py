"""The hash tables under dicts and sets, both those in the data and those that compiled code makes.

A table has three parts. First are its *keys*, in the order in which they came. Next are a dict's
values or, for a set, whether that order is Python's. Last are the *slots*: a hash table of one more
than a key's place, and then the number of times that a key was removed. A small table has only that
number, and is searched from end to end.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from statesearch._compiler.memory import Context, Words
from statesearch._compiler.operations import limit, lowest_bit, shift_right
from statesearch._compiler.runtime.intrinsics import (
    changeable,
    digest,
    digest_compared,
    effect,
    fresh,
    indexed,
    matching,
    part,
    rare,
    resize,
    same,
)

__unchecked__ = True

LINEAR = 8
"""The most keys of a small table in the data."""
_LINEAR_IF_MADE = 16
"""The same for one that compiled code makes, which is looked in less often."""
_LINEAR_IF_COPIED = 63
"""The same for one that is made at once of ints or strings, which are compared several at a time.

Such a table is often a state's, which is made for every call and seldom looked in.
"""


def _home(key: Any) -> int:
    return shift_right(digest(key, 0), 32)


@effect("read")
def find(table: Any, key: Any) -> int:
    """The key's place, or -1."""
    keys, slots, slot = indexed(part(table, 0)), part(table, -1), _home(key)
    if len(slots) == 1:
        if (found := matching(keys, key)) is not None:
            return lowest_bit(found) if found else -1
        for place in range(len(keys)):
            if same(keys[place], key):
                return place
        return -1
    while place := slots[slot & len(slots) - 2]:
        if same(keys[place - 1], key):
            return place - 1  # type: ignore[no-any-return]
        slot += 1
    return -1


def contains(table: Any, key: Any) -> bool:
    return find(table, key) >= 0


def find_to_change(table: Any, key: Any) -> int:
    changeable(part(table, 0))
    return find(table, key)


def _enter(keys: Any, slots: Any, size: int, first: int) -> None:
    for place in range(first, len(keys)):
        slot = _home(keys[place])
        while slots[slot & size - 2]:
            slot += 1
        slots[slot & size - 2] = place + 1


def index_data(context: Context, keys: Any, slots: Words, size: int) -> int:
    """Fill in the slots of a table in the data."""
    _enter(keys, slots, size, 0)
    return 0


@rare
def _index(keys: Any, slots: list[int]) -> None:
    size, removals = 1 + (4 << len(keys).bit_length()), slots[len(slots) - 1]
    resize(slots, size)
    for slot in range(size):
        slots[slot] = 0
    slots[size - 1] = removals
    _enter(keys, slots, size, 0)


@fresh
def slots_for(keys: Any) -> list[int]:
    """The slots for some distinct keys."""
    slots = [0]
    if len(keys) > _LINEAR_IF_COPIED or (
        len(keys) > _LINEAR_IF_MADE and matching(keys, keys[0]) is None
    ):
        _index(keys, slots)
    return slots


def append(table: Any, key: Any) -> None:
    """Add a key that is not there."""
    keys, slots = part(table, 0), part(table, -1)
    keys.append(key)
    if 2 * len(keys) < len(slots):
        _enter(keys, slots, len(slots), len(keys) - 1)
    elif len(keys) == _LINEAR_IF_MADE + 1 or len(keys) > _LINEAR_IF_COPIED or len(slots) > 1:
        _index(keys, slots)


def _slot_of(keys: Any, slots: list[int], place: int) -> int:
    slot = _home(keys[place])
    while slots[slot & len(slots) - 2] != place + 1:
        slot += 1
    return slot & len(slots) - 2


@rare
def _unindex(keys: Any, slots: list[int], place: int) -> None:
    """Close the gap that a key leaves in the slots, and give its place to the last key."""
    mask = len(slots) - 2
    slot = gap = _slot_of(keys, slots, place)
    while entry := slots[slot := slot + 1 & mask]:
        if slot - _home(keys[entry - 1]) & mask >= slot - gap & mask:
            slots[gap], gap = entry, slot
    slots[gap] = 0
    if place < len(keys) - 1:
        slots[_slot_of(keys, slots, len(keys) - 1)] = place + 1


def swap_out(table: Any, place: int) -> None:
    """Remove a key. The last key takes its place."""
    keys, slots = part(table, 0), part(table, -1)
    if len(slots) > 1:
        _unindex(keys, slots, place)
    keys[place] = keys[len(keys) - 1]
    resize(keys, len(keys) - 1)
    slots[len(slots) - 1] += 1


def reindex(table: Any) -> None:
    """Make the slots afresh, after keys were removed from their list or moved in it."""
    keys, slots = part(table, 0), part(table, -1)
    slots[0] = slots[len(slots) - 1] + 1
    resize(slots, 1)
    if len(keys) > _LINEAR_IF_MADE:
        _index(keys, slots)


def _removals(table: Any) -> Any:
    slots = part(table, -1)
    return slots[len(slots) - 1]


@effect("loop")
def _places(table: Any, count: int, removals: int) -> Iterator[int]:
    place = 0
    while len(part(table, 0)) == count and _removals(table) == removals:
        if place == count:
            return
        yield place
        place += 1
    limit("a dict or a set that changes in a loop over it")


def places(table: Any) -> Iterator[int]:
    """The place of each key. It is a fault if the keys change meanwhile."""
    return _places(table, len(part(table, 0)), _removals(table))


@effect("read")
def item_at(table: Any, items: Any, place: int) -> Any:
    """One of a table's keys or values, by what :func:`find` or :func:`places` gave."""
    return items[place]


def column(table: Any, items: Any) -> Iterator[Any]:
    """Its keys, or its values."""
    return (item_at(table, items, place) for place in places(table))


def digest_compared_items(items: Any, seed: int) -> int:
    for item in items:
        seed = digest_compared(item, seed)
    return seed
