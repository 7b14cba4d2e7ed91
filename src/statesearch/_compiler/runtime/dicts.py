"""The methods of dicts. ``tables`` explains their parts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from statesearch._compiler.operations import fail_by_order, only_compiled, order_is_arbitrary
from statesearch._compiler.runtime.intrinsics import (
    changeable,
    effect,
    fresh,
    indexed,
    part,
    resize,
    same,
)
from statesearch._compiler.runtime.tables import (
    append,
    find,
    find_to_change,
    item_at,
    places,
    reindex,
    swap_out,
)

__unchecked__ = True


def note_field(table: Any, key: Any, value: Any) -> None:
    """Tell ``primitives.fields`` of an item that is being set."""
    only_compiled()


def note_fields(table: Any, other: Any) -> None:
    """Tell ``primitives.fields`` that all the items of another dict are being copied."""
    only_compiled()


def as_field(table: Any, key: Any, value: Any) -> Any:
    """A value that was read by this key, with only the types that are stored under it."""
    only_compiled()


def items(table: Any) -> Iterator[tuple[Any, Any]]:
    keys, values = part(table, 0), part(table, 1)
    return ((item_at(table, keys, place), values[place]) for place in places(table))


def places_backward(table: Any) -> Iterator[int]:
    return _mirrored(places(table), len(table) - 1)


def _mirrored(forward: Iterator[int], last: int) -> Iterator[int]:
    for place in forward:
        yield last - place


def column_backward(table: Any, column: Any) -> Iterator[Any]:
    return (column[place] for place in places_backward(table))


def items_backward(table: Any) -> Iterator[tuple[Any, Any]]:
    return ((part(table, 0)[place], part(table, 1)[place]) for place in places_backward(table))


def has_item(view: Any, pair: Any) -> bool:
    if not isinstance(pair, tuple) or len(pair) != 2:
        return False
    place = find(part(view, 0), pair[0])
    return place >= 0 and same(part(part(view, 0), 1)[place], pair[1])


def get_item(table: Any, key: Any) -> Any:
    if (place := find(table, key)) < 0:
        raise KeyError
    return as_field(table, key, part(table, 1)[place])


def get_or_missing(owner: Any, table: Any, key: Any) -> Any:
    place = find(table, key)
    return type(owner).__missing__(owner, key) if place < 0 else part(table, 1)[place]


def get(table: Any, key: Any, default: Any = None, /) -> Any:
    place = find(table, key)
    return default if place < 0 else as_field(table, key, part(table, 1)[place])


@effect("store")
def set_item(table: Any, key: Any, value: Any) -> None:
    note_field(table, key, value)
    _put(table, key, value, order_is_arbitrary())


@effect("store")
def copy_item(table: Any, key: Any, value: Any) -> None:
    """Set an item that another dict has under the same key."""
    _put(table, key, value, order_is_arbitrary())


def _put(table: Any, key: Any, value: Any, is_order_arbitrary: bool) -> None:
    if (place := find_to_change(table, key)) < 0:
        append(table, key)
        part(table, 1).append(value)
    elif is_order_arbitrary:
        fail_by_order(
            "setting a key twice in a loop over a set, whose order decides which value stays"
        )
    else:
        part(table, 1)[place] = value


def set_default(table: Any, key: Any, default: Any = None, /) -> Any:
    if (place := find_to_change(table, key)) >= 0:
        return as_field(table, key, part(table, 1)[place])
    set_item(table, key, default)
    return default


@effect("remove")
def _remove_at(table: Any, place: int) -> None:
    part(table, 1).pop(place)
    if place == len(table) - 1:
        swap_out(table, place)
    else:
        part(table, 0).pop(place)
        reindex(table)


def pop(table: Any, key: Any, default: Any = ..., /) -> Any:
    if (place := find_to_change(table, key)) >= 0:
        value = as_field(table, key, part(table, 1)[place])
        _remove_at(table, place)
        return value
    if default is ...:
        raise KeyError
    return default


def pop_last(table: Any, /) -> tuple[Any, Any]:
    if not changeable(part(table, 0)):
        raise KeyError
    key = part(table, 0)[len(table) - 1]
    swap_out(table, len(table) - 1)
    return key, part(table, 1).pop()


@effect("clear")
def clear(table: Any, /) -> None:
    resize(changeable(part(table, 0)), 0)
    resize(part(table, 1), 0)
    reindex(table)


@fresh
def from_keys(keys: Any, value: Any = None, /) -> Any:
    table: dict[Any, Any] = {}
    for key in keys:
        _add_key(table, key, value)
    return table


@effect("add")
def _add_key(table: Any, key: Any, value: Any) -> None:
    note_field(table, key, value)
    if find(table, key) < 0:
        append(table, key)
        part(table, 1).append(value)


def merge(table: Any, other: Any) -> None:
    """``{**other}``."""
    only_compiled()


def copy_into(table: Any, other: Any) -> None:
    """Fill an empty dict from another, with no hashing."""
    note_fields(table, other)
    slots = part(table, -1)
    removals = slots[len(slots) - 1]
    part(table, 0).extend(indexed(part(other, 0)))
    part(table, 1).extend(part(other, 1))
    resize(slots, 0)
    slots.extend(part(other, -1))
    slots[len(slots) - 1] = removals


def merge_dict(table: Any, other: Any) -> None:
    if table:
        for key, value in items(other):
            copy_item(table, key, value)
    else:
        copy_into(table, other)


def merge_mapping(table: Any, other: Any) -> None:
    for key in other.keys():  # noqa: SIM118
        set_item(table, key, other[key])


def update_from_pairs(table: Any, pairs: Any) -> None:
    for key, value in pairs:
        set_item(table, key, value)


def is_within(a: Any, b: Any) -> bool:
    """``a <= b``, for views and sets."""
    return len(a) <= len(b) and all(member in b for member in a)


def is_properly_within(a: Any, b: Any) -> bool:
    return len(a) < len(b) and is_within(a, b)


def equal_members(a: Any, b: Any) -> bool:
    return len(a) == len(b) and is_within(a, b)


def equal_dicts(a: Any, b: Any) -> bool:
    if len(a) != len(b):
        return False
    for key, value in items(a):
        if (place := find(b, key)) < 0 or not same(value, part(b, 1)[place]):
            return False
    return True
