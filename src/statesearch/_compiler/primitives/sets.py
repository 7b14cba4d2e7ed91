"""Sets and frozensets. ``runtime.tables`` explains how they are laid out.

A frozenset's parts are never lists, so that those from the data, from a state and from an operator
have one type. ``frontend.order`` refuses a program in which the order of their members could show.
"""

from __future__ import annotations

import copy
import itertools
import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from statesearch._compiler.ir import FALSE, Form, Known, Seq, Type, Value, class_of, is_mask
from statesearch._compiler.primitives import masks
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, known
from statesearch._compiler.primitives.table import VARIADIC, expands, runs
from statesearch._compiler.primitives.tables import frozen
from statesearch._compiler.runtime import intrinsics, sets, tables
from statesearch._inspect import own_method


class _Group:
    """Stands for the class of a tuple whose items are in no particular order."""


_GROUP = Form("combination of a set's members", _Group)
_group, _mutable, _frozenset = p.of_class(_Group), p.of_class(set), p.of_class(frozenset)


def _unordered(type_: Type) -> bool:
    return p.a_set(type_) and not p.data_set(type_)


@expands(intrinsics.is_set, None)
def _is_set(b: Builder, value: Value) -> Value:
    return b.split(value, lambda each: known(p.a_set(each.type)))


@expands(intrinsics.set_of, None, None)
def _set_of(b: Builder, keys: Value, slots: Value) -> Value:
    return b.pack(set, [keys, Value(FALSE), slots])


def unchanging(b: Builder, cls: type, keys: Value, slots: Value) -> Value:
    """A set of these parts, which nothing will change."""
    return b.pack(cls, [frozen(b, keys), Value(FALSE), frozen(b, slots)])


def _freeze(b: Builder, made: Value) -> Value:
    return unchanging(b, frozenset, b.call(sets.members, made), b.part(made, -1))


@expands(intrinsics.as_set, p.a_set, p.a_set)
def _as_set(b: Builder, made: Value, like: Value) -> Value:
    return _freeze(b, made) if _frozenset(like.type) else made


@expands(set, p.a_set, example="s = {n}; u = set(s); u.add(9); return s, u")
def _thawed(b: Builder, other: Value) -> Value:
    return b.call(sets.thawed, other)


@expands(set, ..., example="set(t), set()")
def _make_set(b: Builder, items: Value | None = None, /) -> Value:
    made = _set_of(b, b.call(list), b.call(list, b.pack(tuple, [known(0)])))
    if items is not None:
        b.call(sets.update, made, items)
    return made


@expands(frozenset, ..., example="frozenset(t), frozenset({frozenset(t[:n]), frozenset()})")
def _make_frozenset(b: Builder, *items: Value) -> Value:
    if items and _frozenset(items[0].type):
        return items[0]
    return _freeze(b, b.call(set, *items))


@expands(intrinsics.iterable, p.a_set)
def _iterable(b: Builder, members: Value) -> Value:
    keys = b.call(intrinsics.part, members, known(0))
    if not _unordered(members.type):
        return keys
    if isinstance(keys.type, Seq):
        return b.call(sets.in_some_order, keys)
    return b.call(tables.column, members, keys)


@expands(intrinsics.digest, _frozenset, p.integer)
def _digest(b: Builder, members: Value, seed: Value) -> Value:
    return b.call(sets.digest_members, masks.in_any_order(b, members), seed)


@expands(intrinsics.is_totally_ordered, None)
def _is_totally_ordered(b: Builder, value: Value) -> Value:
    def is_plain(type_: Type) -> bool:
        cls = class_of(type_)
        is_own = isinstance(cls, type) and any(own_method(cls, n) for n in ("__lt__", "__gt__"))
        return not (is_own or p.a_set(type_))

    b.observe_inside(value.type)
    return known(all(map(is_plain, value.type.walk())))


def _pool(b: Builder, items: Value) -> Value:
    return b.call(tuple, b.call(list, b.call(sets.members, items)))


@expands(
    itertools.combinations,
    _unordered,
    ...,
    example="len(set(map(sum, itertools.combinations({n, 1, 2, 7}, 2))))",
)
def _combinations(b: Builder, items: Value, r: Value) -> Value:
    choices = b.call(itertools.combinations, _pool(b, items), r)
    return b.call(sets.in_some_order if r.type == Known(1) else sets.groups, choices)


@expands(itertools.permutations, _unordered, ..., example="set(itertools.permutations({n, 1}))")
def _permutations(b: Builder, items: Value, r: Value | None = None) -> Value:
    choices = b.call(itertools.permutations, _pool(b, items), r or known(None))
    return b.call(sets.in_some_order, choices)


@expands(itertools.product, _unordered, ..., example="set(itertools.product({n, 1}, {2, 3}))")
@expands(itertools.product, None, _unordered, ..., example="set(itertools.product(t, {n, 3}))")
def _product(b: Builder, *columns: Value, **repeat: Value) -> Value:
    pools = [_pool(b, each) if _unordered(each.type) else each for each in columns]
    return b.call(sets.in_some_order, b.call(itertools.product, *pools, **repeat))


@expands(intrinsics.as_group, None)
def _as_group(b: Builder, members: Value) -> Value:
    return b.pack(_GROUP, [members])


@expands(intrinsics.iterable, _group)
def _group_members(b: Builder, group: Value) -> Value:
    return b.call(sets.in_some_order, b.part(group, 0))


def _on_group(function: object, b: Builder, group: Value, *more: Value) -> Value:
    return b.call(function, b.part(group, 0), *more)


def _mirrored(function: object, b: Builder, x: Value, y: Value) -> Value:
    return b.call(function, y, x)


def _combined(name: str, body: object, b: Builder, x: Value, y: Value) -> Value:
    return masks.combine(b, name, x, y) or b.call(sets.combined, known(body), x, y)


def _method(name: str, body: object, b: Builder, x: Value, /, *others: Value) -> Value:
    if not (is_mask(x.type) and others and (name != "xor" or not others[1:])):
        return b.call(body, x, *others)

    def of_option(x: Value, other: Value) -> Value:
        other = other if p.a_set(other.type) or p.sequence(other.type) else b.call(set, other)
        return masks.combine(b, name, x, other) or b.call(body, x, other)

    for other in others:
        x = b.split(x, lambda left, other=other: b.split(other, partial(of_option, left)))  # type: ignore[misc]
    return x


def _compared(
    of_masks: Callable[..., Value | None], body: object, b: Builder, x: Value, y: Value
) -> Value:
    return of_masks(b, x, y) or b.call(body, x, y)


def _in_place(body: object, b: Builder, x: Value, y: Value) -> Value:
    b.call(body, x, y)
    return x


@expands(operator.ne, p.a_set, p.a_set, example="{n, 1} != {1}")
def _differ(b: Builder, x: Value, y: Value) -> Value:
    return b.call(operator.not_, b.call(operator.eq, x, y))


_function: Any
_body: Any
for _function in len, bool, operator.contains:
    expands(_function, _group, ...)(partial(_on_group, _function))
for _function, _of_masks, _body, _sign in (
    (operator.eq, masks.is_equal, sets.equal_sets, "=="),
    (operator.le, masks.is_subset, sets.is_subset, "<="),
):
    expands(_function, p.a_set, p.a_set, example=f"{{n, 1}} {_sign} {{1, 2}}")(
        partial(_compared, _of_masks, _body)
    )
runs(operator.lt, p.a_set, p.a_set, body=sets.is_proper_subset, example="{n, 1} < {1, 2}")
for _function, _body, _sign in (operator.ge, operator.le, ">="), (operator.gt, operator.lt, ">"):
    expands(_function, p.a_set, p.a_set, example=f"{{n, 1}} {_sign} {{1}}")(
        partial(_mirrored, _body)
    )

_S = "s = u = set(range(-2, 20)); "
for _name, _sign, _body, _changing in (
    ("or", "|", sets.union, sets.update),
    ("and", "&", sets.intersection, sets.intersection_update),
    ("sub", "-", sets.difference, sets.difference_update),
    ("xor", "^", sets.symmetric_difference, sets.symmetric_difference_update),
):
    _example = f"{_S}return s {_sign} {{n, 1}}, frozenset(t) {_sign} s"
    _function = getattr(operator, f"__{_name}__")
    expands(_function, p.a_set, p.a_set, example=_example)(partial(_combined, _name, _body))
    _example = f"{_S}s {_sign}= {{n, 1}}; v = {{n}}; v {_sign}= v; return u, v"
    expands(getattr(operator, f"i{_name}"), _mutable, p.a_set, example=_example)(
        partial(_in_place, _changing)
    )
    _example = f"{_S}s.{_changing.__name__}(t); return s, 3 in s"
    runs(getattr(set, _changing.__name__), p.a_set, ..., body=_changing, example=_example)
    VARIADIC[getattr(set, _changing.__name__)] = _changing
    for _cls in set, frozenset:
        _example = f"{_cls.__name__}((n, 3)).{_body.__name__}((1, 3))"
        expands(getattr(_cls, _body.__name__), p.a_set, ..., example=_example)(
            partial(_method, _name, _body)
        )
        VARIADIC[getattr(_cls, _body.__name__)] = _body
for _name, _argument in ("add", "n"), ("discard", "n"), ("remove", "n"), ("clear", ""):
    _example = f"{_S}s.{_name}({_argument}); return {{x for x in range(-5, 25) if x in s}}"
    runs(getattr(set, _name), p.a_set, ..., body=getattr(sets, _name), example=_example)
runs(set.pop, p.a_set, body=sets.pop, example="s = {n} - {2}; return s.pop(), s")
for _function in copy.copy, frozenset.copy:
    expands(_function, is_mask)(lambda _, mask: mask)
runs(copy.copy, p.a_set, body=sets.copy, example="copy.copy({n, 1})")
for _cls in set, frozenset:
    _s = f"{_cls.__name__}((n, 3))"
    runs(_cls.copy, p.a_set, body=sets.copy, example=f"{_s}.copy()")
    expands(_cls.isdisjoint, p.a_set, p.a_set)(
        partial(_compared, masks.is_disjoint, sets.isdisjoint)
    )
    expands(_cls.issuperset, p.a_set, p.a_set)(partial(_mirrored, operator.le))
    for _name in "isdisjoint", "issubset", "issuperset":
        _example = f"{_s}.{_name}((1, 3))"
        runs(getattr(_cls, _name), p.a_set, ..., body=getattr(sets, _name), example=_example)
