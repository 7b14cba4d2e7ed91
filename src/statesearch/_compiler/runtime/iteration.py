"""The built-ins, and those of ``itertools``, that take any iterable."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterable, Iterator
from typing import Any

from statesearch._compiler.memory import fail, order_is_arbitrary
from statesearch._compiler.runtime import intrinsics
from statesearch._compiler.runtime.intrinsics import (
    each,
    fresh,
    is_first_option,
    is_indexable,
    is_totally_ordered,
    iterable,
    resuming,
    same,
    view,
)

Items = Iterable[Any]
Key = Callable[[Any], Any] | None
_COMPENSATES = sys.version_info >= (3, 12)


def either(items: Any) -> Iterator[Any]:
    """Loop over a value that is sometimes a generator and sometimes something else."""
    if is_first_option(items):
        yield from items
    else:
        yield from items


def generate(items: Items) -> Iterator[Any]:
    yield from items


def iter_(items: Items, /) -> Iterator[Any]:
    return generate(iterable(items))


def collect(items: Items) -> tuple[Any, ...]:
    return tuple(items)


def append_all(target: list[Any], items: Items) -> None:
    for item in items:
        target.append(item)


def first_few(items: Items, most: int, target: list[Any]) -> None:
    for item in items:
        target.append(item)
        if len(target) == most:
            return


def contains(items: Items, wanted: Any) -> bool:
    for item in items:  # noqa: SIM110
        if same(item, wanted):
            return True
    return False


def any_(items: Items, /) -> bool:
    for item in items:  # noqa: SIM110
        if item:
            return True
    return False


def all_(items: Items, /) -> bool:
    for item in items:  # noqa: SIM110
        if not item:
            return False
    return True


def _is_finite_float(number: Any) -> bool:
    return isinstance(number, float) and abs(number) != math.inf


def sum_(items: Items, /, start: Any = 0) -> Any:
    if isinstance(start, str):
        raise TypeError
    is_arbitrary = order_is_arbitrary()
    for item in items:
        if not (isinstance(item, int) and isinstance(start, int)) and is_arbitrary:
            fail("sum() of a set of anything but ints, whose order may change it")
        # From 3.12 on, Python makes up for rounding as it adds floats.
        if _COMPENSATES and (_is_finite_float(item) or _is_finite_float(start)):
            fail("sum() of floats")
        start = start + item
    return start


def prod(items: Items, /, *, start: Any = 1) -> Any:
    for item in items:
        start = start * item
    return start


def best(is_better: Callable[[Any, Any], Any], items: Items, key: Key, default: Any) -> Any:
    """``min`` or ``max``. With no default, that is ``...``."""
    found, is_arbitrary, is_tied = None, order_is_arbitrary(), False
    for item in items:
        score = item if key is None else key(item)
        if found is None or is_better(score, found[0]):
            found, is_tied = (score, item), False
        elif (key is not None or not is_totally_ordered(item)) and is_arbitrary:
            is_tied |= not is_better(found[0], score)
    if is_tied:
        fail("a tie in min() or max() of a set, whose order decides it")
    if found is not None:
        return found[1]
    if default is ...:
        raise ValueError
    return default


def next_(items: Items, default: Any = ..., /) -> Any:
    found, is_arbitrary = None, order_is_arbitrary()
    for item in items:
        if found is not None:
            fail("next() of several items from a set, whose order decides which")
        found = (item,)
        if not is_arbitrary:
            break
    if found is not None:
        return found[0]
    if default is ...:
        raise StopIteration
    return default


def enumerate_(iterable: Items, start: int = 0) -> Iterator[tuple[int, Any]]:
    return _numbered(intrinsics.iterable(iterable), range(start, 0).start)


def _numbered(items: Items, number: int) -> Iterator[tuple[int, Any]]:
    for item in items:
        yield number, item
        number += 1


def zip_(*columns: Items, strict: bool = False) -> Iterator[tuple[Any, ...]]:
    columns = each(iterable, columns)
    if not columns:
        return generate(())
    if is_indexable(columns[1:]):
        return _zip_indexed(columns[0], columns[1:], strict)
    if strict:
        return _zip_strict(columns[0], zip_(*columns[1:], strict=True))
    return _zip_lazy(columns[0], zip_(*columns[1:]))


def _zip_indexed(first: Items, others: Any, strict: bool) -> Iterator[tuple[Any, ...]]:
    place = 0
    for item in first:
        if place >= min(2**62, 2**62, *each(len, others)):
            if strict:
                raise ValueError
            return
        yield (item, *each(_item_at, others, place))
        place += 1
    if strict and max(0, 0, *each(len, others)) > place:
        raise ValueError


def _item_at(items: Any, place: int) -> Any:
    return items[place]


def _zip_lazy(first: Items, rest: Items) -> Iterator[tuple[Any, ...]]:
    for item in first:
        for others in resuming(rest):
            yield (item, *others)
            break
        else:
            return


def _zip_strict(first: Items, rest: Items) -> Iterator[tuple[Any, ...]]:
    for item in chain(_boxed(first), [None]):
        for others in resuming(rest):
            if item is None:
                raise ValueError
            yield (*item, *others)
            break
        else:
            if item is not None:
                raise ValueError


def _boxed(items: Items) -> Iterator[tuple[Any]]:
    for item in items:
        yield (item,)


def transpose(rows: Any, *, strict: bool = False) -> Iterator[tuple[Any, ...]]:
    """``zip(*rows)``, where the number of rows varies."""
    place = 0
    while rows:
        column = [row[place] for row in rows if is_indexable((row,)) and place < len(row)]
        if len(column) < len(rows):
            if (strict and column) or not all(is_indexable((row,)) for row in rows):
                raise ValueError
            return
        yield tuple(column)
        place += 1


def reversed_(items: Any) -> Iterator[Any]:
    return _backward(items, len(items))


def _backward(items: Any, place: int) -> Iterator[Any]:
    while place > 0:
        place -= 1
        yield items[place]


def map_(function: Callable[..., Any], first: Items, /, *others: Items) -> Iterator[Any]:
    return _mapped(function, zip_(first, *others))


def _mapped(function: Callable[..., Any], rows: Items) -> Iterator[Any]:
    for row in rows:
        yield function(*row)


def filter_(keep: Key, items: Items, /) -> Iterator[Any]:
    return (item for item in items if (item if keep is None else keep(item)))


def count(start: Any = 0, step: Any = 1) -> Iterator[Any]:
    return _counted(start + 0, step + 0)


def _counted(number: Any, step: Any) -> Iterator[Any]:
    while True:
        yield number
        number += step


def chain(*pieces: Items) -> Iterator[Any]:
    for piece in pieces:
        yield from piece


def pairwise(items: Items, /) -> Iterator[tuple[Any, Any]]:
    last = None
    for item in items:
        if last is not None:
            yield last[0], item
        last = (item,)


def accumulate(iterable: Items, func: Callable[[Any, Any], Any] | None = None) -> Iterator[Any]:
    last = None
    for item in iterable:
        if last is None:
            last = (item,)
        else:
            last = (last[0] + item if func is None else func(last[0], item),)
        yield last[0]


def islice(items: Items, stop: int, /) -> Iterator[Any]:
    if stop < 0:
        raise ValueError
    return _first(iterable(items), stop)


def _first(items: Items, count: int) -> Iterator[Any]:
    if count:
        for item in items:
            yield item
            count -= 1
            if not count:
                return


def nested_loops(chosen: tuple[Any, ...], *columns: Items) -> Iterator[tuple[Any, ...]]:
    if columns:
        for item in columns[0]:
            yield from nested_loops((*chosen, item), *columns[1:])
    else:
        yield chosen


def product(columns: Items, repeat: int = 1) -> Iterator[tuple[Any, ...]]:
    if repeat < 0:
        raise ValueError
    return _odometer(tuple([view(tuple(column)) for column in columns]) * repeat)


def _odometer(pools: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    places, wheel = [0] * len(pools), 0 if all(pools) else -1
    while wheel >= 0:
        yield tuple([pools[each][places[each]] for each in range(len(pools))])
        wheel = len(pools) - 1
        while wheel >= 0 and places[wheel] == len(pools[wheel]) - 1:
            places[wheel], wheel = 0, wheel - 1
        if wheel >= 0:
            places[wheel] += 1


def pairs(pool: tuple[Any, ...], any_order: bool) -> Iterator[tuple[Any, Any]]:
    for first in range(len(pool)):
        for second in range(0 if any_order else first + 1, len(pool)):
            if second != first:
                yield pool[first], pool[second]


@fresh
def choices(pool: tuple[Any, ...], size: int, any_order: bool) -> Iterator[tuple[Any, ...]]:
    """``permutations`` or ``combinations``: ``places`` is searched depth first."""
    places: list[int] = []
    place = 0
    while True:
        if len(places) == size:
            yield tuple([pool[each] for each in places])
            place = len(pool)
        while any_order and place in places:
            place += 1
        if len(pool) - place > (0 if any_order else size - len(places) - 1) and place < len(pool):
            places.append(place)
            place = 0 if any_order else place + 1
        elif places and size <= len(pool):
            place = places.pop() + 1
        else:
            return


def member_with_value(members: Items, value: Any) -> Any:
    for member in members:
        if same(member._value_, value):
            return member
    raise ValueError


def join_text(separator: str, pieces: Items, /) -> str:
    for piece in pieces:
        if not isinstance(piece, str):
            raise TypeError
    return separator


def show_all(items: Items) -> None:
    for item in items:
        repr(item)
