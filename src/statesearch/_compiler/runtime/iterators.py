"""The functions of ``itertools`` that take items one at a time."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

from statesearch._compiler.operations import refuse
from statesearch._compiler.runtime import intrinsics
from statesearch._compiler.runtime.intrinsics import each, fresh, iterable, same, view
from statesearch._compiler.runtime.iteration import (
    Items,
    Key,
    as_rows,
    is_iterator,
    item_of,
    iterator,
    zip_,
)


@fresh
def count(start: Any = 0, step: Any = 1) -> Iterator[Any]:
    return iterator(_counted, [start + 0], step + 0)


def _counted(coming: list[Any], step: Any) -> Iterator[Any]:
    while True:
        number = coming[0]
        coming[0] = number + step
        yield number


def repeat(object: Any, times: Any = ...) -> Iterator[Any]:
    if times is ...:
        return iterator(_for_ever, object)
    return (object for _ in range(times))


def _for_ever(item: Any) -> Iterator[Any]:
    while True:
        yield item


@fresh
def cycle(items: Items, /) -> Iterator[Any]:
    return iterator(_cycled, iter(items), [], [0])


def _cycled(source: Items, seen: list[Any], cursor: list[int]) -> Iterator[Any]:
    for item in source:
        seen.append(item)
        yield item
    while seen:
        place = cursor[0]
        cursor[0] = (place + 1) % len(seen)
        yield seen[place]


def starmap(function: Callable[..., Any], rows: Items, /) -> Iterator[Any]:
    return (function(*row) for row in rows)


def filterfalse(drop: Key, items: Items, /) -> Iterator[Any]:
    return (item for item in items if not (item if drop is None else drop(item)))


def compress(data: Items, selectors: Items) -> Iterator[Any]:
    return (item for item, is_kept in zip_(data, selectors) if is_kept)


def takewhile(test: Callable[[Any], Any], items: Items, /) -> Iterator[Any]:
    for item in items:
        if not test(item):
            return
        yield item


def dropwhile(test: Callable[[Any], Any], items: Items, /) -> Iterator[Any]:
    is_dropping = True
    for item in items:
        if not (is_dropping and test(item)):
            is_dropping = False
            yield item


def flatten(pieces: Items, /) -> Iterator[Any]:
    return (item for piece in pieces for item in piece)


def batched(iterable: Items, n: int) -> Iterator[tuple[Any, ...]]:
    if n < 1:
        raise ValueError
    return _batches(intrinsics.iterable(iterable), n)


def _batches(items: Items, size: int) -> Iterator[tuple[Any, ...]]:
    batch = []
    for item in items:
        batch.append(item)
        if len(batch) == size:
            yield tuple(batch)
            batch.clear()
    if batch:
        yield tuple(batch)


def zip_longest(*columns: Items, fillvalue: Any = None) -> Iterator[tuple[Any, ...]]:
    return _unpadded(zip_(*each(_padded, each(iterable, columns))), fillvalue)


def _padded(items: Items) -> Iterator[tuple[Any] | None]:
    for item in items:
        yield (item,)
    while True:
        yield None


def _unpadded(rows: Items, filler: Any) -> Iterator[tuple[Any, ...]]:
    for row in rows:
        if not any(each(bool, row)):
            return
        yield each(_unboxed, row, filler)


def zip_longest_rows(*rows: Items, fillvalue: Any = None) -> Iterator[tuple[Any, ...]]:
    return _longest_columns(as_rows(rows), fillvalue)


def _longest_columns(rows: Any, filler: Any) -> Iterator[tuple[Any, ...]]:
    place = 0
    while any(boxes := [item_of(row, place) for row in rows]):
        yield view([_unboxed(box, filler) for box in boxes])
        place += 1


def _unboxed(box: tuple[Any] | None, filler: Any) -> Any:
    return filler if box is None else box[0]


@fresh
def groupby(iterable: Items, key: Key = None) -> Iterator[tuple[Any, Any]]:
    source = iter(iterable)
    if not is_iterator(source):
        refuse("groupby() of anything but a sequence", "Write list(...) or sorted(...) around it.")
    return _groups(source, key, [], [0])


def _look_ahead(source: Items, key: Key, ahead: list[Any]) -> bool:
    """Have the next item and its key in ``ahead``, unless there is none."""
    if not ahead:
        for item in source:
            ahead.append((item if key is None else key(item), item))
            break
    return bool(ahead)


def _groups(source: Items, key: Key, ahead: list[Any], turn: list[int]) -> Iterator[Any]:
    """``turn`` counts the groups, for each comes to an end once the next is asked for."""
    last = None
    while _look_ahead(source, key, ahead):
        if last is not None and same(last[0], ahead[0][0]):
            ahead.clear()
        else:
            last = (ahead[0][0],)
            yield last[0], iterator(_group, source, key, ahead, turn, turn[0], last[0])
            turn[0] += 1


def _group(
    source: Items, key: Key, ahead: list[Any], turn: list[int], own: int, wanted: Any
) -> Iterator[Any]:
    while turn[0] == own and _look_ahead(source, key, ahead) and same(wanted, ahead[0][0]):
        yield ahead.pop()[1]


def pairwise(items: Items, /) -> Iterator[tuple[Any, Any]]:
    last = None
    for item in items:
        if last is not None:
            yield last[0], item
        last = (item,)


def accumulate(
    iterable: Items, func: Callable[[Any, Any], Any] | None = None, *, initial: Any = None
) -> Iterator[Any]:
    last = None
    if initial is not None:
        last = (initial,)
        yield initial
    for item in iterable:
        if last is None:
            last = (item,)
        else:
            last = (last[0] + item if func is None else func(last[0], item),)
        yield last[0]


def islice(items: Items, first: Any, stop: Any = ..., step: Any = None, /) -> Iterator[Any]:
    start, end = (None, first) if stop is ... else (first, stop)
    start, step = 0 if start is None else start, 1 if step is None else step
    if not (isinstance(start, int) and isinstance(step, int) and isinstance(end or 0, int)):
        refuse("islice() with anything but ints", "Write int(...) around them.")
    if start < 0 or step < 1 or (end is not None and end < 0):
        raise ValueError
    return _sliced(iterable(items), start, None if end is None else max(start, end), step)


def _sliced(items: Items, wanted: int, end: int | None, step: int) -> Iterator[Any]:
    place = 0
    if end != 0:
        for item in items:
            if place == wanted:
                yield item
                wanted += step
            place += 1
            if place == end:
                return
