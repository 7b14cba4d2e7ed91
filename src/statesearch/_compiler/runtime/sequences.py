"""The methods of tuples and lists. Indexes here are not checked."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from statesearch._compiler.operations import (
    fail_by_order,
    is_below,
    limit,
    lowest_bit,
    order_is_arbitrary,
)
from statesearch._compiler.runtime.intrinsics import (
    changeable,
    digest,
    fresh,
    is_totally_ordered,
    matching,
    poll,
    rare,
    resize,
    same,
)

__unchecked__ = True

Key = Callable[[Any], Any] | None
_SCANNED_WHOLE = 32
"""Comparing this many words costs less than a wrong guess at where a loop will stop."""
_RUN = 16
"""How many items are sorted by insertion, which is fastest for the few in a state."""


def equal(a: Any, b: Any) -> bool:
    if len(a) != len(b):
        return False
    for place in range(len(a)):  # noqa: SIM110
        if not same(a[place], b[place]):
            return False
    return True


def compare(test: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
    for place in range(min(len(a), len(b))):
        if not same(a[place], b[place]):
            return test(a[place], b[place])
    return test(len(a), len(b))


def digest_items(items: Any, seed: int) -> int:
    for item in items:
        seed = digest(item, seed)
    return seed


def _clamped(place: int, count: int) -> int:
    return max(place + count, 0) if place < 0 else min(place, count)


def index(items: Any, wanted: Any, start: Any = None, stop: Any = None) -> int:
    if (
        start is None
        and len(items) <= _SCANNED_WHOLE
        and (found := matching(items, wanted)) is not None
    ):
        if not found:
            raise ValueError
        return lowest_bit(found)
    first = 0 if start is None else _clamped(start, len(items))
    for place in range(first, len(items) if stop is None else _clamped(stop, len(items))):
        if same(items[place], wanted):
            return place
    raise ValueError


def count(items: Any, wanted: Any, /) -> int:
    found = 0
    for item in items:
        found += same(item, wanted)
    return found


def slice_indices(count: int, start: Any, stop: Any, step: int) -> tuple[int, int, int]:
    """Where a slice starts and stops, and how many items it has."""
    if step == 0:
        raise ValueError
    if not -(2**62) < step < 2**62:
        limit("a slice with a step of 2**62 or more")
    low, high = (0, count) if step > 0 else (-1, count - 1)
    first, end = (low, high) if step > 0 else (high, low)
    if start is not None:
        first = max(start + count, low) if start < 0 else min(start, high)
    if stop is not None:
        end = max(stop + count, low) if stop < 0 else min(stop, high)
    return first, end, max(-((first - end) // step), 0)


def extend_by_index(target: list[Any], items: Any) -> None:
    first = len(target)
    resize(target, first + len(items))
    for place in range(len(items)):
        target[first + place] = items[place]


def repeat(target: list[Any], items: Any, times: int) -> None:
    """Fill an empty list."""
    if times > 0 and len(items):
        resize(target, len(items) * min(times, 2**62 // len(items)))
        place = 0
        while place < len(target):
            for item in items:
                target[place] = item
                place += 1


def _place(items: list[Any], place: int) -> int:
    place = place + len(items) if place < 0 else place
    if not is_below(place, len(items)):
        raise IndexError
    return place


def pop(items: list[Any], place: int = -1) -> Any:
    place = _place(items, place)
    item = items[place]
    for later in range(place + 1, len(items)):
        items[later - 1] = items[later]
    resize(items, len(items) - 1)
    return item


def insert(items: list[Any], place: int, item: Any) -> None:
    place, later = _clamped(place, len(items)), len(items)
    items.append(item)
    while later > place:
        items[later] = items[later - 1]
        later -= 1
    items[place] = item


def remove(items: list[Any], wanted: Any, /) -> None:
    pop(changeable(items), index(items, wanted))


def reverse(items: list[Any], /) -> None:
    last = len(changeable(items)) - 1
    for place in range(len(items) >> 1):
        items[place], items[last - place] = items[last - place], items[place]


def clear(items: list[Any], /) -> None:
    resize(changeable(items), 0)


def set_slice(items: list[Any], start: Any, stop: Any, step: int, new: Any) -> None:
    first, _, size = slice_indices(len(items), start, stop, step)
    if step == 1 and size != len(new):
        rest = tuple(items)[first + size :]
        resize(items, first)
        items.extend(new)
        items.extend(rest)
    elif size != len(new):
        raise ValueError
    else:
        for item in new:
            items[first] = item
            first += step


def delete_slice(items: list[Any], start: Any, stop: Any, step: int) -> None:
    first, _, size = slice_indices(len(items), start, stop, step)
    if step < 0:
        first, step = first + (size - 1) * step, -step
    kept = 0
    for place in range(len(items)):
        if size and place == first:
            first, size = first + step, size - 1
        else:
            items[kept] = items[place]
            kept += 1
    resize(items, kept)


@fresh
def sorted_(items: Any, /, *, key: Key = None, reverse: bool = False) -> list[Any]:
    result: list[Any] = []
    is_arbitrary = order_is_arbitrary()
    if isinstance(items, tuple):
        result.extend(items)
    else:
        for item in items:
            result.append(item)
    _sort(result, key, reverse)
    if (key is not None or not is_totally_ordered(result)) and is_arbitrary:
        _refuse_ties(result, _itself if key is None else key, reverse)
    return result


def _refuse_ties(items: list[Any], key: Callable[[Any], Any], is_reversed: bool) -> None:
    for place in range(1, len(items)):
        if not _is_before(key(items[place - 1]), key(items[place]), is_reversed):
            fail_by_order("a tie in sorted() of a set, whose order decides it")


@fresh
def sort(items: list[Any], /, *, key: Key = None, reverse: bool = False) -> None:
    if key is None:
        _sort(changeable(items), key, reverse)
        return
    # While Python sorts a list, `key` finds it empty.
    result = list(changeable(items))
    resize(items, 0)
    _sort(result, key, reverse)
    if items:
        raise ValueError
    items.extend(result)


@fresh
def _sort(items: list[Any], key: Key, is_reversed: bool) -> None:
    if key is None:
        _stable_sort(items, _itself, is_reversed)
        return
    keyed = [(key(item), item) for item in items]
    _stable_sort(keyed, _first, is_reversed)
    for place in range(len(items)):
        items[place] = keyed[place][1]


def _itself(item: Any) -> Any:
    return item


def _first(pair: Any) -> Any:
    return pair[0]


def _is_before(a: Any, b: Any, is_reversed: bool) -> Any:
    return b < a if is_reversed else a < b


def _stable_sort(items: list[Any], key: Callable[[Any], Any], is_reversed: bool) -> None:
    for end in range(1, len(items)):
        item, place = items[end], end
        while place & _RUN - 1 and _is_before(key(item), key(items[place - 1]), is_reversed):
            items[place] = items[place - 1]
            place -= 1
        items[place] = item
    if len(items) > _RUN:
        _merge_runs(items, key, is_reversed)


@rare
def _merge_runs(items: list[Any], key: Callable[[Any], Any], is_reversed: bool) -> None:
    size = _RUN
    while size < len(items):
        poll()
        runs, left, right, middle, end = tuple(items), 0, 0, 0, 0
        for place in range(len(runs)):
            if place == end:
                left, middle = place, min(place + size, len(runs))
                right, end = middle, min(middle + size, len(runs))
            if left == middle or (
                right < end and _is_before(key(runs[right]), key(runs[left]), is_reversed)
            ):
                items[place], right = runs[right], right + 1
            else:
                items[place], left = runs[left], left + 1
        size *= 2
