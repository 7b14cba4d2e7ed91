"""The methods of sets and frozensets. ``tables`` explains their parts."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from statesearch._compiler.operations import fail
from statesearch._compiler.runtime.intrinsics import (
    as_group,
    as_set,
    changeable,
    digest,
    effect,
    fresh,
    is_set,
    part,
    resize,
    same,
    set_of,
    view,
)
from statesearch._compiler.runtime.tables import (
    append,
    find_to_change,
    reindex,
    slots_for,
    swap_out,
)

__unchecked__ = True


@effect("loop")
def in_some_order(items: Any) -> Iterator[Any]:
    yield from items


def groups(choices: Any) -> Iterator[Any]:
    """What ``combinations`` makes of a set."""
    for members in in_some_order(choices):
        yield as_group(members)


@effect("read")
def members(a: Any) -> Any:
    """As a tuple, with no copy. The caller must not let their order show."""
    return view(part(a, 0))


def digest_members(keys: Any, seed: int) -> int:
    total = 0
    for key in keys:
        total += digest(digest(key, 1), 0)
    return digest(total, seed)


@effect("add")
def add(a: Any, key: Any, /) -> None:
    if find_to_change(a, key) < 0:
        append(a, key)


@effect("remove")
def discard(a: Any, key: Any, /) -> None:
    if (place := find_to_change(a, key)) >= 0:
        swap_out(a, place)


@effect("remove")
def remove(a: Any, key: Any, /) -> None:
    if (place := find_to_change(a, key)) < 0:
        raise KeyError
    swap_out(a, place)


def pop(a: Any, /) -> Any:
    if not changeable(part(a, 0)):
        raise KeyError
    if len(a) > 1:
        fail("pop() of a set with several members, whose order decides which")
    key = members(a)[0]
    clear(a)
    return key


@effect("clear")
def clear(a: Any, /) -> None:
    resize(changeable(part(a, 0)), 0)
    reindex(a)


def update(a: Any, /, *others: Any) -> None:
    changeable(part(a, 0))
    for other in others:
        for key in members(other) if is_set(other) else other:
            add(a, key)


@fresh
def difference_update(a: Any, /, *others: Any) -> None:
    changeable(part(a, 0))
    for other in others:
        # Its keys move as they are removed, and it may be the same set.
        for key in tuple(list(members(other))) if is_set(other) else other:  # noqa: C414
            discard(a, key)


def _become(a: Any, other: Any) -> None:
    clear(a)
    update(a, other)


@fresh
def intersection_update(a: Any, /, *others: Any) -> None:
    _become(a, intersection(a, *others))


@fresh
def symmetric_difference_update(a: Any, b: Any, /) -> None:
    _become(a, symmetric_difference(a, b))


def is_subset(a: Any, b: Any) -> bool:
    if len(a) > len(b):
        return False
    for key in members(a):  # noqa: SIM110
        if key not in b:
            return False
    return True


def is_proper_subset(a: Any, b: Any) -> bool:
    return len(a) < len(b) and a <= b


def equal_sets(a: Any, b: Any) -> bool:
    if len(a) != len(b):
        return False
    # Two sets from states have their members in one order, and then nothing is looked up.
    keys, others = members(a), members(b)
    for place in range(len(keys)):
        if not same(keys[place], others[place]) and keys[place] not in b:
            return False
    return True


@fresh
def issubset(a: Any, b: Any, /) -> bool:
    return a <= (b if is_set(b) else set(b))  # type: ignore[no-any-return]


def issuperset(a: Any, b: Any, /) -> bool:
    return all(key in a for key in b)


def isdisjoint(a: Any, b: Any, /) -> bool:
    return not any(key in a for key in b)


@fresh
def thawed(a: Any) -> Any:
    """A copy that can be changed."""
    keys = list(members(a))
    return set_of(keys, slots_for(keys))


@fresh
def _kept(a: Any, b: Any, is_wanted: bool) -> Any:
    """The members of ``a`` that are in ``b``, or that are not."""
    other = b if is_set(b) else set(b)
    keys = [key for key in members(a) if (key in other) == is_wanted]
    return set_of(keys, slots_for(keys))


@fresh
@effect("read")
def combined(how: Any, a: Any, b: Any) -> Any:
    """What an operator makes of two sets."""
    return how(a, b)


@fresh
def copy(a: Any, /) -> Any:
    return as_set(thawed(a), a)


@fresh
def union(a: Any, /, *others: Any) -> Any:
    result = thawed(a)
    update(result, *others)
    return as_set(result, a)


@fresh
def intersection(a: Any, /, *others: Any) -> Any:
    if not others:
        return copy(a)
    first = others[0]
    is_smaller = is_set(first) and len(first) < len(a)
    result = _kept(first, a, True) if is_smaller else _kept(a, first, True)
    for other in others[1:]:
        result = _kept(result, other, True)
    return as_set(result, a)


@fresh
def difference(a: Any, /, *others: Any) -> Any:
    if not others:
        return copy(a)
    result = _kept(a, others[0], False)
    for other in others[1:]:
        result = _kept(result, other, False)
    return as_set(result, a)


@fresh
def symmetric_difference(a: Any, b: Any, /) -> Any:
    other = b if is_set(b) else set(b)
    result = _kept(a, other, False)
    for key in members(other):
        if key not in a:
            add(result, key)
    return as_set(result, a)
