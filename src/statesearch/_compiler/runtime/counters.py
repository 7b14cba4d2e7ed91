"""What ``Counter``, ``defaultdict`` and ``OrderedDict`` add to dicts."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from statesearch._compiler.operations import fail
from statesearch._compiler.runtime import dicts
from statesearch._compiler.runtime.intrinsics import effect, fresh, part
from statesearch._compiler.runtime.tables import append, find, find_to_change, reindex


def get_count(counter: Any, key: Any) -> Any:
    return dicts.get(counter, key, 0)


def forget(counter: Any, key: Any) -> None:
    dicts.pop(counter, key, None)


@effect("count")
def _count(counter: Any, key: Any, step: int) -> None:
    if (place := find_to_change(counter, key)) < 0:
        append(counter, key)
        part(counter, 1).append(step)
    else:
        part(counter, 1)[place] += step


def update(counter: Any, items: Any) -> None:
    if not isinstance(items, Mapping):
        for key in items:
            _count(counter, key, 1)
    elif counter:
        for key, count in items.items():
            counter[key] = count + counter[key]
    else:
        dicts.merge(counter, items)


def subtract(counter: Any, items: Any) -> None:
    if isinstance(items, Mapping):
        for key, count in items.items():
            counter[key] -= count
    else:
        for key in items:
            _count(counter, key, -1)


def _second(pair: Any) -> Any:
    return pair[1]


@fresh
def most_common(counter: Any, n: int | None = None) -> list[Any]:
    pairs = sorted(counter.items(), key=_second, reverse=True)
    return pairs if n is None else pairs[: max(n, 0)]


def get_or_make(table: Any, key: Any) -> Any:
    if (place := find(table, key)) >= 0:
        return part(table, 1)[place]
    if (factory := part(table, 2)) is None:
        raise KeyError
    table[key] = value = factory()
    return value


def get_present(table: Any, key: Any) -> Any:
    """An item of a ``defaultdict`` that must not change."""
    if (place := find(table, key)) >= 0:
        return part(table, 1)[place]
    if part(table, 2) is None:
        raise KeyError
    fail("reading a missing key of a defaultdict in a state, which adds it: that is a side effect")


def move_to_end(table: Any, key: Any, last: bool = True) -> None:
    if (place := find_to_change(table, key)) < 0:
        raise KeyError
    keys, values, end = part(table, 0), part(table, 1), len(table) - 1 if last else 0
    if place != end:
        keys.insert(end, keys.pop(place))
        values.insert(end, values.pop(place))
        reindex(table)


def pop_end(table: Any, last: bool = True) -> tuple[Any, Any]:
    if last or not table:
        return dicts.pop_last(table)
    key = part(table, 0)[0]
    return key, dicts.pop(table, key)


def equal_in_order(a: Any, b: Any) -> Any:
    return part(a, 0) == part(b, 0) and part(a, 1) == part(b, 1)
