"""Dicts and sets, both those in the data and those that compiled code makes.

A set is its *keys*, in the order in which they came, and its *slots*. A dict has its values between
the two. The slots are a hash table of one more than a key's place, and then the number of times
that a key was removed. A table of at most ``LINEAR`` keys has only that number.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from statesearch._compiler.memory import Context, Words, shift_right
from statesearch._compiler.runtime.intrinsics import (
    as_set,
    changeable,
    digest,
    fresh,
    indexed,
    is_set,
    part,
    rare,
    resize,
    same,
)
from statesearch._compiler.runtime.sequences import pop

__unchecked__ = True

LINEAR = 8


def find(table: Any, key: Any) -> int:
    """The key's place, or -1."""
    keys, slots, slot = indexed(part(table, 0)), part(table, -1), shift_right(digest(key, 0), 32)
    if len(slots) == 1:
        for place in range(len(keys)):
            if same(keys[place], key):
                return place
        return -1
    while place := slots[slot & len(slots) - 2]:
        if same(keys[place - 1], key):
            return place - 1  # type: ignore[no-any-return]
        slot += 1
    return -1


def _enter(keys: Any, slots: Any, size: int, first: int) -> None:
    for place in range(first, len(keys)):
        slot = shift_right(digest(keys[place], 0), 32)
        while slots[slot & size - 2]:
            slot += 1
        slots[slot & size - 2] = place + 1


def index_data(context: Context, keys: Any, slots: Words, size: int) -> int:
    """Fill in the slots of a table in the data."""
    _enter(keys, slots, size, 0)
    return 0


@rare
def _index(table: Any, removals: int) -> None:
    keys, slots = part(table, 0), part(table, -1)
    size = 1 if len(keys) <= LINEAR else 1 + (4 << len(keys).bit_length())
    resize(slots, size)
    for slot in range(size):
        slots[slot] = 0
    slots[size - 1] = removals
    if size > 1:
        _enter(keys, slots, size, 0)


def _removals(table: Any) -> Any:
    slots = part(table, -1)
    return slots[len(slots) - 1]


def _append(table: Any, key: Any) -> None:
    part(table, 0).append(key)
    if len(table) > LINEAR:
        _index_last(table)


@rare
def _index_last(table: Any) -> None:
    keys, slots = part(table, 0), part(table, -1)
    if 2 * len(keys) < len(slots):
        _enter(keys, slots, len(slots), len(keys) - 1)
    else:
        _index(table, _removals(table))


def _remove_at(table: Any, place: int) -> None:
    pop(part(table, 0), place)
    _index(table, _removals(table) + 1)


def _find_to_change(table: Any, key: Any) -> int:
    changeable(part(table, 0))
    return find(table, key)


def places(table: Any) -> Iterator[int]:
    """The place of each key. It is a fault if the keys change meanwhile."""
    return _places(table, len(table), _removals(table))


def _places(table: Any, count: int, removals: int) -> Iterator[int]:
    place = 0
    while len(table) == count and _removals(table) == removals:
        if place == count:
            return
        yield place
        place += 1
    raise RuntimeError


def column(table: Any, items: Any) -> Iterator[Any]:
    return (items[place] for place in places(table))


def items(table: Any) -> Iterator[tuple[Any, Any]]:
    return ((part(table, 0)[place], part(table, 1)[place]) for place in places(table))


def contains(table: Any, key: Any) -> bool:
    return find(table, key) >= 0


def has_item(view: Any, pair: Any) -> bool:
    if not isinstance(pair, tuple) or len(pair) != 2:
        return False
    place = find(part(view, 0), pair[0])
    return place >= 0 and same(part(part(view, 0), 1)[place], pair[1])


def get_item(table: Any, key: Any) -> Any:
    if (place := find(table, key)) < 0:
        raise KeyError
    return part(table, 1)[place]


def get_or_missing(owner: Any, table: Any, key: Any) -> Any:
    place = find(table, key)
    return type(owner).__missing__(owner, key) if place < 0 else part(table, 1)[place]


def get(table: Any, key: Any, default: Any = None, /) -> Any:
    place = find(table, key)
    return default if place < 0 else part(table, 1)[place]


def set_item(table: Any, key: Any, value: Any) -> None:
    if (place := _find_to_change(table, key)) < 0:
        _append(table, key)
        part(table, 1).append(value)
    else:
        part(table, 1)[place] = value


def set_default(table: Any, key: Any, default: Any = None, /) -> Any:
    if (place := _find_to_change(table, key)) >= 0:
        return part(table, 1)[place]
    _append(table, key)
    part(table, 1).append(default)
    return default


def pop_item(table: Any, key: Any, default: Any = ..., /) -> Any:
    if (place := _find_to_change(table, key)) >= 0:
        _remove_at(table, place)
        return pop(part(table, 1), place)
    if default is ...:
        raise KeyError
    return default


def merge(table: Any, other: Any) -> None:
    """``{**other}``."""
    for key in other.keys():  # noqa: SIM118
        set_item(table, key, other[key])


def update_from_pairs(table: Any, pairs: Any) -> None:
    for key, value in pairs:
        set_item(table, key, value)


def equal_dicts(a: Any, b: Any) -> bool:
    if len(a) != len(b):
        return False
    for key, value in items(a):
        if (place := find(b, key)) < 0 or not same(value, part(b, 1)[place]):
            return False
    return True


def _members(items: Any) -> Any:
    return column(items, part(items, 0)) if is_set(items) else items


def add(members: Any, key: Any, /) -> None:
    if _find_to_change(members, key) < 0:
        _append(members, key)


def discard(members: Any, key: Any, /) -> None:
    if (place := _find_to_change(members, key)) >= 0:
        _remove_at(members, place)


def remove(members: Any, key: Any, /) -> None:
    if (place := _find_to_change(members, key)) < 0:
        raise KeyError
    _remove_at(members, place)


def update(members: Any, /, *others: Any) -> None:
    changeable(part(members, 0))
    for other in others:
        for key in _members(other):
            add(members, key)


def _become(members: Any, other: Any) -> Any:
    resize(changeable(part(members, 0)), 0)
    _index(members, _removals(members) + 1)
    update(members, other)
    return members


def is_subset(a: Any, b: Any) -> bool:
    return len(a) <= len(b) and all(key in b for key in part(a, 0))


def is_proper_subset(a: Any, b: Any) -> bool:
    return len(a) < len(b) and is_subset(a, b)


def equal_sets(a: Any, b: Any) -> bool:
    return len(a) == len(b) and is_subset(a, b)


@fresh
def issubset(a: Any, b: Any, /) -> bool:
    return is_subset(a, b if is_set(b) else set(b))


def issuperset(a: Any, b: Any, /) -> bool:
    return all(key in a for key in _members(b))


def isdisjoint(a: Any, b: Any, /) -> bool:
    return not any(key in a for key in _members(b))


@fresh
def copy_set(a: Any, /) -> Any:
    return as_set(set(a), a)


@fresh
def union(a: Any, /, *others: Any) -> Any:
    result = set(a)
    update(result, *others)
    return as_set(result, a)


@fresh
def intersection(a: Any, b: Any, /) -> Any:
    return as_set({key for key in _members(b) if key in a}, a)


@fresh
def difference(a: Any, b: Any, /) -> Any:
    other = b if is_set(b) else set(b)
    return as_set({key for key in part(a, 0) if key not in other}, a)


@fresh
def symmetric_difference(a: Any, b: Any) -> Any:
    return union(difference(a, b), difference(b, a))


def update_in_place(a: Any, b: Any) -> Any:
    update(a, b)
    return a


@fresh
def intersect_in_place(a: Any, b: Any) -> Any:
    return _become(a, intersection(a, b))


@fresh
def subtract_in_place(a: Any, b: Any) -> Any:
    return _become(a, difference(a, b))


@fresh
def toggle_in_place(a: Any, b: Any) -> Any:
    return _become(a, symmetric_difference(a, b))
