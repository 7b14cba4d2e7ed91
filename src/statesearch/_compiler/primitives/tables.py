"""Dicts, their views, and sets. ``runtime.tables`` explains how they are laid out."""

from __future__ import annotations

import copy
import enum
import operator
from functools import partial
from typing import Any

from statesearch._compiler import runtime
from statesearch._compiler.ir import (
    NEVER,
    NONE,
    Failure,
    Known,
    Record,
    Refusal,
    Seq,
    Type,
    Value,
    class_of,
    describe,
    raising,
)
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, known
from statesearch._compiler.primitives.table import expands, runs
from statesearch._compiler.runtime import iteration, tables
from statesearch._inspect import lookup, own_method

_EMPTY: Any = {}
KEYS, VALUES, ITEMS = type(_EMPTY.keys()), type(_EMPTY.values()), type(_EMPTY.items())
a_view = p.of_class(KEYS, VALUES, ITEMS)
_mutable_set = p.of_class(set)


def is_in_data(table: Type) -> bool:
    """Whether a table belongs to the data. Only then is a set's order Python's."""
    return isinstance(table.inner[0], Seq)


@expands(runtime.part, lambda type_: isinstance(type_, Record), p.constant)
def _part(b: Builder, record: Value, index: Value) -> Value:
    assert isinstance(index.type, Known)
    return b.part(record, index.type.value)


def refuse_own_equality(type_: Type) -> None:
    """Refuse keys for which only Python can tell which are the same."""
    for inner in type_.walk():
        cls = class_of(inner)
        if isinstance(cls, type) and (name := _own_method_of_key(cls)):
            raise Refusal(
                f"{describe(inner)} as a key, for it has its own {name}",
                "Use a tuple, or a record that compares all its fields.",
            )


def _own_method_of_key(cls: type) -> str | None:
    if own_method(cls, "__eq__"):
        return "__eq__"
    hasher, comparer = lookup(cls, "__hash__"), lookup(cls, "__eq__")
    owner = getattr(comparer, "__objclass__", None)
    if owner is None:
        # Any function of the fields will do as the hash of a record that compares them all.
        return None if hasher is not object.__hash__ else "__hash__"
    is_standard = hasher is None or getattr(hasher, "__objclass__", None) is owner
    return None if is_standard or (owner is object and hasher is enum.Enum.__hash__) else "__hash__"


@expands(runtime.indexed, p.span)
def _indexed(b: Builder, keys: Value) -> Value:
    refuse_own_equality(b.item_type(keys.type))
    if isinstance(keys.type, Seq):
        b.need_index(keys.type)
    return keys


@expands(runtime.is_set, None)
def _is_set(b: Builder, value: Value) -> Value:
    return b.split(value, lambda each: known(p.a_set(each.type)))


@expands(runtime.as_set, p.a_set, p.a_set)
def _as_set(b: Builder, members: Value, like: Value) -> Value:
    return b.pack(class_of(like.type), b.parts(members))


def _new(b: Builder, cls: type) -> Value:
    lists = [b.call(list) for _ in range(1 + (cls is dict))]
    return b.pack(cls, [*lists, b.call(list, b.pack(tuple, [known(0)]))])


@expands(dict.update, p.a_dict, ..., example="d = {1: 2}; d.update({n: 3}, a=4); return len(d)")
def _update(b: Builder, table: Value, other: Value | None = None, /, **keywords: Value) -> Value:
    def update(other: Value) -> Value:
        cls = class_of(other.type)
        if isinstance(cls, type) and issubclass(cls, dict):
            for name in "__iter__", "__getitem__", "keys":
                if own_method(cls, name):
                    raise Refusal(f"copying {describe(other.type)}, which has its own {name}")
        has_keys = isinstance(cls, type) and callable(lookup(cls, "keys"))
        return b.call(tables.merge if has_keys else tables.update_from_pairs, table, other)

    if other is not None:
        b.split(other, update)
    for name, value in keywords.items():
        b.call(tables.set_item, table, known(name), value)
    return Value(NONE)


@expands(dict, ..., example="tuple(dict(zip(t, t[1:])).items()), dict(a=n)['a']")
@expands(dict.copy, p.a_dict, example="{n: 1}.copy()[n]")
@expands(copy.copy, p.a_dict)
def _make_dict(b: Builder, other: Value | None = None, /, **keywords: Value) -> Value:
    _update(b, made := _new(b, dict), other, **keywords)
    return made


def _make_set(cls: type, b: Builder, items: Value | None = None, /) -> Value:
    made = _new(b, set)
    if items is not None:
        b.call(tables.update, made, items)
    return b.pack(cls, b.parts(made))


for _cls in set, frozenset:
    expands(_cls, ..., example=f"len({_cls.__name__}(t))")(partial(_make_set, _cls))


@expands(runtime.as_members, p.fixed)
def _as_members(b: Builder, constants: Value) -> Value:
    return b.pack(KEYS, [constants])


@expands(len, p.any_of(p.table, a_view), example="len({n: 1, 2: 3}), len({n: 1}.values())")
def _length(b: Builder, table: Value) -> Value:
    return b.call(len, b.part(table, 0))


for _method, _view in (dict.keys, KEYS), (dict.values, VALUES), (dict.items, ITEMS):
    _example = f"tuple({{n: 1, 2: 3}}.{_method.__name__}()), not {{}}.{_method.__name__}()"
    expands(_method, p.a_dict, example=_example)(
        partial(lambda view, b, table: b.pack(view, [table]), _view)
    )


@expands(runtime.iterable, p.any_of(p.a_dict, a_view))
def _iterable(b: Builder, items: Value) -> Value:
    cls, table = class_of(items.type), items if p.a_dict(items.type) else b.part(items, 0)
    if cls is ITEMS:
        return b.call(tables.items, table)
    column = b.part(table, int(cls is VALUES))
    return column if is_in_data(table.type) else b.call(tables.column, table, column)


@expands(runtime.iterable, p.a_set)
def _iterable_set(b: Builder, members: Value) -> Value:
    return b.part(members, 0) if is_in_data(members.type) else members


def in_order(b: Builder, items: Value) -> Value:
    """What ``iterable`` gave, or a refusal if that is a set whose order is not Python's."""

    def of_keys(keys: Value) -> Value:
        if not isinstance(keys.type, Seq) and b.item_type(keys.type) != NEVER:
            raise Refusal(
                "a loop over a set built during the search, whose order would not be Python's",
                "Loop over sorted(...) of it.",
            )
        return keys

    return b.split(b.part(items, 0), of_keys) if p.a_set(items.type) else items


@expands(runtime.in_any_order, None, ...)
def _in_any_order(b: Builder, items: Value, start: Value | None = None) -> Value:
    def of_option(items: Value) -> Value:
        if not p.a_set(items.type) or is_in_data(items.type):
            return items
        keys = b.split(b.part(items, 0), lambda each: b.call(runtime.view, each))
        types = [*keys.type.inner[0].walk(), *(start.type.walk() if start else ())]
        is_fair = p.integer if start else _compares_totally
        if all(is_fair(type_) or type_ == NEVER for type_ in types):
            return b.call(tables.column, items, b.part(items, 0))
        return items

    return b.split(items, of_option)


def _compares_totally(type_: Type) -> bool:
    cls = class_of(type_)
    names = "__lt__", "__gt__", "__bool__", "__len__"
    return not isinstance(cls, type) or not any(own_method(cls, name) for name in names)


@expands(operator.contains, p.of_class(KEYS), None, example="n in {1: 2}.keys(), n in {3, 4}")
def _keys_contain(b: Builder, keys: Value, wanted: Value) -> Value:
    members = b.part(keys, 0)
    if p.fixed(members.type):
        refuse_own_equality(wanted.type)
        check_hashable(b, wanted)
    return b.call(operator.contains, members, wanted)


runs(
    operator.contains,
    p.of_class(ITEMS),
    None,
    body=tables.has_item,
    example="(n, 2) in {1: 2}.items()",
)


def check_hashable(b: Builder, key: Value) -> Value:
    """Fault where Python could not hash the key, and refuse one with its own equality."""
    if not isinstance(key.type, Known):
        refuse_own_equality(key.type)

    def check(key: Value) -> Value:
        cls = class_of(key.type)
        if isinstance(cls, type) and cls.__hash__ is None:
            raise Failure(raising(TypeError, f"hashing {describe(key.type)}"))
        if isinstance(key.type, Record) and isinstance(key.type.cls, type):
            for part in b.parts(key):
                check_hashable(b, part)
        elif any(getattr(class_of(t), "__hash__", 0) is None for t in key.type.walk()):
            b.call(runtime.digest, key, known(0))
        return Value(NONE)

    return b.split(key, check)


@expands(operator.ne, p.a_dict, p.a_dict)
@expands(operator.ne, p.a_set, p.a_set, example="{n, 1} != {1}")
def _differ(b: Builder, x: Value, y: Value) -> Value:
    return b.call(operator.not_, b.call(operator.eq, x, y))


@expands(operator.ge, p.a_set, p.a_set, example="{n, 1} >= {2}")
def _is_superset(b: Builder, x: Value, y: Value) -> Value:
    return b.call(tables.is_subset, y, x)


@expands(operator.gt, p.a_set, p.a_set, example="{n, 1} > {1}")
def _is_proper_superset(b: Builder, x: Value, y: Value) -> Value:
    return b.call(tables.is_proper_subset, y, x)


_function: Any
_body: Any
_D = "d = {x: x + 1 for x in range(-2, 30)}; "
runs(
    operator.contains,
    p.of_class(VALUES),
    None,
    body=iteration.contains,
    example="n in {1: 2}.values()",
)
runs(operator.contains, p.table, None, body=tables.contains, example=f"{_D}return n in d")
runs(operator.getitem, p.a_dict, None, body=tables.get_item, example=f"{_D}return d[n]")
runs(
    operator.eq, p.a_dict, p.a_dict, body=tables.equal_dicts, example="{1: n, 2: 3} == {2: 3, 1: 1}"
)
for _function, _body, _statement in (
    (operator.setitem, tables.set_item, "d[n] = 7"),
    (operator.delitem, tables.pop_item, "del d[n]"),
    (dict.get, tables.get, "d[0] = d.get(n) or d.get(n + 1, 5)"),
    (dict.pop, tables.pop_item, "d[0] = d.pop(n, 5) + d.pop(n + 1)"),
    (dict.setdefault, tables.set_default, "d[0] = d.setdefault(n, 5)"),
):
    runs(_function, p.a_dict, ..., body=_body, example=f"{_D}{_statement}; return tuple(d.items())")

_S = "s = u = set(range(-2, 12)); "
for _function, _body, _sign in (
    (operator.eq, tables.equal_sets, "=="),
    (operator.le, tables.is_subset, "<="),
    (operator.lt, tables.is_proper_subset, "<"),
):
    runs(_function, p.a_set, p.a_set, body=_body, example=f"{{n, 1}} {_sign} {{1, 2}}")
for _name, _sign, _body, _in_place in (
    ("or", "|", tables.union, tables.update_in_place),
    ("and", "&", tables.intersection, tables.intersect_in_place),
    ("sub", "-", tables.difference, tables.subtract_in_place),
    ("xor", "^", tables.symmetric_difference, tables.toggle_in_place),
):
    _example = f"{_S}return tuple(sorted(s {_sign} {{n, 1}}))"
    runs(getattr(operator, f"__{_name}__"), p.a_set, p.a_set, body=_body, example=_example)
    _example = f"{_S}s {_sign}= {{n, 1}}; return tuple(sorted(u))"
    runs(getattr(operator, f"i{_name}"), _mutable_set, p.a_set, body=_in_place, example=_example)
for _name, _argument in ("add", "n"), ("discard", "n"), ("remove", "n"), ("update", "t"):
    _example = f"{_S}s.{_name}({_argument}); return tuple(sorted(s))"
    runs(getattr(set, _name), p.a_set, ..., body=getattr(tables, _name), example=_example)
for _cls in set, frozenset:
    _s = f"{_cls.__name__}((n, 3))"
    runs(_cls.copy, p.a_set, body=tables.copy_set, example=f"len({_s}.copy())")
    for _name in "isdisjoint", "issubset", "issuperset", "union", "intersection", "difference":
        _example = f"{_s}.{_name}((1, 3))"
        _example = _example if _name.startswith("is") else f"tuple(sorted({_example}))"
        runs(getattr(_cls, _name), p.a_set, ..., body=getattr(tables, _name), example=_example)
