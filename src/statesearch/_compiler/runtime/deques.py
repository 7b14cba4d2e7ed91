"""The methods of deques.

A deque that compiled code makes has three parts: a list, some marks and its ``maxlen``. Its items
are the end of the list, from the place that the first mark gives. The list has older items before
that, as room on the left. The second mark counts the changes, so that a loop can notice one.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from statesearch._compiler.operations import fail, is_below, only_compiled
from statesearch._compiler.runtime import sequences
from statesearch._compiler.runtime.intrinsics import fresh, part, rare, resize, view

__unchecked__ = True

_HEAD, _CHANGES = 0, 1
_MOST_WASTED = 1024


def items_of(queue: Any) -> tuple[Any, ...]:
    """The items of any deque, with no copy. It must not change while they are used."""
    only_compiled()


def live_items(queue: Any) -> Any:
    return view(part(queue, 0))[part(queue, 1)[_HEAD] :]


def length(queue: Any) -> Any:
    return len(part(queue, 0)) - part(queue, 1)[_HEAD]


def _is_over_full(queue: Any) -> Any:
    return part(queue, 2) is not None and length(queue) > part(queue, 2)


def append(queue: Any, item: Any, /) -> None:
    part(queue, 0).append(item)
    part(queue, 1)[_CHANGES] += 1
    if _is_over_full(queue):
        popleft(queue)


def appendleft(queue: Any, item: Any, /) -> None:
    items, marks = part(queue, 0), part(queue, 1)
    if not marks[_HEAD]:
        marks[_HEAD] = _make_room(items, item)
    marks[_HEAD] -= 1
    marks[_CHANGES] += 1
    items[marks[_HEAD]] = item
    if _is_over_full(queue):
        pop(queue)


@rare
def _make_room(items: list[Any], filler: Any) -> int:
    """Move the items to the right, and say how far."""
    count = len(items)
    room = count + 4
    resize(items, room + count)
    for place in range(count):
        items[room + place] = items[place]
    for place in range(room):
        items[place] = filler
    return room


def pop(queue: Any, /) -> Any:
    if not length(queue):
        raise IndexError
    part(queue, 1)[_CHANGES] += 1
    return part(queue, 0).pop()


def popleft(queue: Any, /) -> Any:
    items, marks = part(queue, 0), part(queue, 1)
    head = marks[_HEAD]
    if head == len(items):
        raise IndexError
    item = items[head]
    marks[_HEAD] = head + 1
    marks[_CHANGES] += 1
    if head > _MOST_WASTED and head > 3 * (len(items) - head):
        _close_up(items, marks)
    return item


@rare
def _close_up(items: list[Any], marks: list[int]) -> None:
    head, marks[_HEAD] = marks[_HEAD], 0
    for place in range(head, len(items)):
        items[place - head] = items[place]
    resize(items, len(items) - head)


def extend(queue: Any, items: Any, /) -> None:
    for item in items:
        append(queue, item)


def extendleft(queue: Any, items: Any, /) -> None:
    for item in items:
        appendleft(queue, item)


def rotate(queue: Any, steps: int) -> None:
    if (count := length(queue)) > 1:
        steps %= count
        part(queue, 1)[_CHANGES] += 1
        if 2 * steps <= count:
            for _ in range(steps):
                appendleft(queue, pop(queue))
        else:
            for _ in range(count - steps):
                append(queue, popleft(queue))


def _as_list(queue: Any) -> Any:
    """The list, with nothing but the items in it, and ready to be changed."""
    _close_up(part(queue, 0), part(queue, 1))
    part(queue, 1)[_CHANGES] += 1
    return part(queue, 0)


def reverse(queue: Any, /) -> None:
    _as_list(queue).reverse()


def clear(queue: Any, /) -> None:
    _as_list(queue).clear()


def remove(queue: Any, wanted: Any, /) -> None:
    _as_list(queue).remove(wanted)


def insert(queue: Any, place: int, item: Any, /) -> None:
    if length(queue) == part(queue, 2):
        raise IndexError
    _as_list(queue).insert(place, item)


def delete_item(queue: Any, place: int) -> None:
    sequences.pop(_as_list(queue), place)


def set_item(queue: Any, place: int, item: Any) -> None:
    place = place + length(queue) if place < 0 else place
    if not is_below(place, length(queue)):
        raise IndexError
    part(queue, 0)[part(queue, 1)[_HEAD] + place] = item


@fresh
def joined(queue: Any, other: Any) -> Any:
    result = queue.copy()
    extend(result, other)
    return result


def forward(queue: Any) -> Iterator[Any]:
    return _watched(queue, range(length(queue)), part(queue, 1)[_CHANGES])


def backward(queue: Any) -> Iterator[Any]:
    return _watched(queue, range(length(queue) - 1, -1, -1), part(queue, 1)[_CHANGES])


def _watched(queue: Any, places: range, changes: int) -> Iterator[Any]:
    items, marks = part(queue, 0), part(queue, 1)
    for place in places:
        if marks[_CHANGES] != changes:
            break
        yield items[marks[_HEAD] + place]
    if marks[_CHANGES] != changes:
        fail("a deque that changes during a loop over it")
