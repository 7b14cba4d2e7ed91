"""``heapq`` and ``bisect``. Items are compared and moved as CPython does it, so ties fall alike."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from statesearch._compiler.operations import fail_by_order, order_is_arbitrary, refuse, shift_right
from statesearch._compiler.runtime.intrinsics import changeable, effect, fresh, is_totally_ordered

__unchecked__ = True

_FROM_A_SET = "a heap that is filled from a set, of items with their own order"
Key = Callable[[Any], Any] | None


def _rise(heap: list[Any], top: int, place: int) -> None:
    item = heap[place]
    while place > top and item < heap[parent := place - 1 >> 1]:
        heap[place], heap[parent], place = heap[parent], item, parent


def _sink(heap: list[Any], top: int) -> None:
    """Take an item all the way down by the lesser children, and then let it rise."""
    item, place, count = heap[top], top, len(heap)
    while (child := 2 * place + 1) < count:
        if child + 1 < count:
            child += not heap[child] < heap[child + 1]
        heap[place], heap[child], place = heap[child], item, child
    _rise(heap, top, place)


@effect("append")
def heappush(heap: list[Any], item: Any, /) -> None:
    heap.append(item)
    _rise(heap, 0, len(heap) - 1)


@effect("write")
def heappop(heap: list[Any], /) -> Any:
    if not is_totally_ordered(heap) and order_is_arbitrary():
        fail_by_order(_FROM_A_SET)
    last = heap.pop()
    return heapreplace(heap, last) if heap else last


def heapreplace(heap: list[Any], item: Any, /) -> Any:
    if not heap:
        raise IndexError
    least, heap[0] = heap[0], item
    _sink(heap, 0)
    return least


def heappushpop(heap: list[Any], item: Any, /) -> Any:
    return heapreplace(heap, item) if changeable(heap) and heap[0] < item else item


@effect("write")
def heapify(heap: list[Any], /) -> None:
    for top in range((len(changeable(heap)) >> 1) - 1, -1, -1):
        _sink(heap, top)


@fresh
def _first_sorted(count: int, items: Any, key: Key, is_reversed: bool) -> list[Any]:
    if count <= 0:
        return []
    result = sorted(items, key=key, reverse=is_reversed)
    if result and not is_totally_ordered(result[0] if key is None else key(result[0])):
        refuse("nsmallest() or nlargest() of items with their own order", "Slice sorted(...).")
    return result[:count]


@fresh
def nsmallest(n: int, iterable: Any, key: Key = None) -> list[Any]:
    return _first_sorted(n, iterable, key, False)


@fresh
def nlargest(n: int, iterable: Any, key: Key = None) -> list[Any]:
    return _first_sorted(n, iterable, key, True)


def _bisect(items: Any, wanted: Any, low: Any, high: Any, key: Key, is_right: bool) -> Any:
    low, high = operator.index(low), -1 if high is None else operator.index(high)
    if low < 0:
        raise ValueError
    if high == -1:
        high = len(items)
    item_at = operator.getitem  # By a variable, it is checked.
    while low < high:
        middle = shift_right(low + high, 1)
        item = item_at(items, middle) if key is None else key(item_at(items, middle))
        if (not wanted < item) if is_right else item < wanted:
            low = middle + 1
        else:
            high = middle
    return low


def bisect_left(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Key = None) -> Any:
    return _bisect(a, x, lo, hi, key, False)


def bisect_right(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Key = None) -> Any:
    return _bisect(a, x, lo, hi, key, True)


def insort_left(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Key = None) -> None:
    a.insert(_bisect(a, x if key is None else key(x), lo, hi, key, False), x)


def insort_right(a: Any, x: Any, lo: int = 0, hi: Any = None, *, key: Key = None) -> None:
    a.insert(_bisect(a, x if key is None else key(x), lo, hi, key, True), x)
