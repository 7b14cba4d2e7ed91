"""The methods of dicts. ``tables`` explains their parts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from statesearch._compiler.memory import fail, order_is_arbitrary
from statesearch._compiler.runtime.intrinsics import effect, part, same
from statesearch._compiler.runtime.sequences import pop
from statesearch._compiler.runtime.tables import (
    append,
    find,
    find_to_change,
    item_at,
    places,
    reindex,
)

__unchecked__ = True


def items(table: Any) -> Iterator[tuple[Any, Any]]:
    keys, values = part(table, 0), part(table, 1)
    return ((item_at(table, keys, place), values[place]) for place in places(table))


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


@effect("store")
def set_item(table: Any, key: Any, value: Any) -> None:
    if (place := find_to_change(table, key)) < 0:
        append(table, key)
        part(table, 1).append(value)
    elif order_is_arbitrary():
        fail("setting a key twice in a loop over a set, whose order decides which value stays")
    else:
        part(table, 1)[place] = value


def set_default(table: Any, key: Any, default: Any = None, /) -> Any:
    if (place := find_to_change(table, key)) >= 0:
        return part(table, 1)[place]
    set_item(table, key, default)
    return default


@effect("remove")
def _remove_at(table: Any, place: int) -> None:
    pop(part(table, 0), place)
    pop(part(table, 1), place)
    reindex(table)


def pop_item(table: Any, key: Any, default: Any = ..., /) -> Any:
    if (place := find_to_change(table, key)) >= 0:
        value = part(table, 1)[place]
        _remove_at(table, place)
        return value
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
