"""The built-ins that take any iterable, and the products and choices of ``itertools``."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from statesearch._compiler.operations import (
    fail_by_order,
    only_compiled,
    order_is_arbitrary,
    refuse,
)
from statesearch._compiler.runtime import intrinsics
from statesearch._compiler.runtime.floats import add_term, corrected, first_error
from statesearch._compiler.runtime.intrinsics import (
    arithmetic,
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


def either(items: Any) -> Iterator[Any]:
    """Loop over a value that is sometimes a generator and sometimes something else."""
    if is_first_option(items):
        yield from items
    else:
        yield from items


def generate(items: Items) -> Iterator[Any]:
    yield from items


def iterator(function: Callable[..., Iterator[Any]], *state: Any) -> Iterator[Any]:
    """An iterator that can be used many times, as a generator cannot.

    Each use loops over a new ``function(*state)``, which must keep its place in ``state``.
    """
    only_compiled()


def is_iterator(value: Any) -> bool:
    """Whether :func:`iterator` made it."""
    only_compiled()


def iter_(items: Any, /) -> Any:
    if is_iterator(items):
        return items
    source = iterable(items)
    return iterator(_onward, source, [0]) if is_indexable((source,)) else generate(source)


def _onward(items: Any, cursor: list[int]) -> Iterator[Any]:
    while (place := cursor[0]) < len(items):
        cursor[0] = place + 1
        yield items[place]
    cursor[0] = 2**62  # It stays at an end, even if a list grows.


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


@arithmetic
def sum_(items: Items, /, start: Any = 0) -> Any:
    if isinstance(start, str):
        raise TypeError
    is_arbitrary, error = order_is_arbitrary(), first_error(start)
    for item in items:
        if not (isinstance(item, int) and isinstance(start, int)) and is_arbitrary:
            fail_by_order("sum() of a set of anything but ints, whose order may change it")
        start, error = add_term(start, error, item)
    return corrected(start, error)


@arithmetic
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
        fail_by_order("a tie in min() or max() of a set, whose order decides it")
    if found is not None:
        return found[1]
    if default is ...:
        raise ValueError
    return default


def next_(items: Items, default: Any = ..., /) -> Any:
    found, is_arbitrary = None, order_is_arbitrary()
    for item in items:
        if found is not None:
            fail_by_order("next() of several items from a set, whose order decides which")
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
    if len(columns) == 1:
        return _boxed(columns[0])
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
    return _columns(as_rows(rows), strict)


def as_rows(rows: Any) -> Any:
    """Any number of sequences or iterators, for :func:`item_of`."""
    return view([_as_row(row) for row in rows])


def _as_row(row: Any) -> Any:
    if is_iterator(row):
        return row
    items = iterable(row)
    if not is_indexable((items,)):
        refuse("`*` before anything but sequences here", "Write tuple(...) around each row.")
    return items


def item_of(row: Any, place: int) -> tuple[Any] | None:
    """A sequence's item at this place, or an iterator's next, if there is one."""
    if not is_iterator(row):
        return (row[place],) if place < len(row) else None
    for item in row:
        return (item,)
    return None


def _columns(rows: Any, is_strict: bool) -> Iterator[tuple[Any, ...]]:
    place = 0
    while rows:
        column: list[Any] = []
        for row in rows:
            if (box := item_of(row, place)) is None:
                if is_strict and (column or any(item_of(each, place) for each in rows)):
                    raise ValueError
                return
            column.append(box[0])
        yield view(column)
        place += 1


def reversed_(items: Any) -> Iterator[Any]:
    return iterator(_backward, items, [len(items)])


def _backward(items: Any, cursor: list[int]) -> Iterator[Any]:
    while (place := cursor[0] - 1) >= 0:
        if isinstance(items, list) and place >= len(items):
            break
        cursor[0] = place
        yield items[place]
    cursor[0] = 0


def map_rows(function: Callable[..., Any], /, *rows: Items) -> Iterator[Any]:
    if not rows:
        raise TypeError
    return _mapped(function, transpose(rows))


def map_(function: Callable[..., Any], first: Items, /, *others: Items) -> Iterator[Any]:
    return _mapped(function, zip_(first, *others))


def _mapped(function: Callable[..., Any], rows: Items) -> Iterator[Any]:
    for row in rows:
        yield function(*row)


def filter_(keep: Key, items: Items, /) -> Iterator[Any]:
    return (item for item in items if (item if keep is None else keep(item)))


def chain(*pieces: Items) -> Iterator[Any]:
    for piece in pieces:
        yield from piece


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


def with_replacement(iterable: Items, r: int) -> Iterator[tuple[Any, ...]]:
    pool = view(tuple(iterable))
    if r < 0:
        raise ValueError
    return _rising(pool, [0] * r)


def _rising(pool: tuple[Any, ...], places: list[int]) -> Iterator[tuple[Any, ...]]:
    while pool or not places:
        yield tuple([pool[each] for each in places])
        wheel = len(places) - 1
        while wheel >= 0 and places[wheel] == len(pool) - 1:
            wheel -= 1
        if wheel < 0:
            return
        place = places[wheel] + 1
        for later in range(wheel, len(places)):
            places[later] = place


def member_with_value(members: Items, value: Any) -> Any:
    for member in members:
        if same(member._value_, value):
            return member
    raise ValueError
