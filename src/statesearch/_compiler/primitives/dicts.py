"""Dicts and their views. ``runtime.tables`` explains how they are laid out."""

from __future__ import annotations

import copy
import operator
from functools import partial
from typing import Any

from statesearch._compiler import runtime
from statesearch._compiler.ir import NONE, Refusal, Seq, Value, class_of, describe
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, known
from statesearch._compiler.primitives.table import expands, runs
from statesearch._compiler.primitives.tables import check_hashable, refuse_own_equality
from statesearch._compiler.runtime import dicts, iteration, tables
from statesearch._inspect import lookup, own_method

_EMPTY: Any = {}
KEYS, VALUES, ITEMS = type(_EMPTY.keys()), type(_EMPTY.values()), type(_EMPTY.items())
a_view = p.of_class(KEYS, VALUES, ITEMS)


@expands(dict.update, p.a_dict, ..., example="d = {1: 2}; d.update({n: 3}, a=4); return len(d)")
def _update(b: Builder, table: Value, other: Value | None = None, /, **keywords: Value) -> Value:
    def update(other: Value) -> Value:
        cls = class_of(other.type)
        if isinstance(cls, type) and issubclass(cls, dict):
            for name in "__iter__", "__getitem__", "keys":
                if own_method(cls, name):
                    raise Refusal(f"copying {describe(other.type)}, which has its own {name}")
        has_keys = isinstance(cls, type) and callable(lookup(cls, "keys"))
        return b.call(dicts.merge if has_keys else dicts.update_from_pairs, table, other)

    if other is not None:
        b.split(other, update)
    for name, value in keywords.items():
        b.call(dicts.set_item, table, known(name), value)
    return Value(NONE)


@expands(dict, ..., example="tuple(dict(zip(t, t[1:])).items()), dict(a=n)['a']")
@expands(dict.copy, p.a_dict, example="{n: 1}.copy()[n]")
@expands(copy.copy, p.a_dict)
def _make_dict(b: Builder, other: Value | None = None, /, **keywords: Value) -> Value:
    made = b.pack(dict, [b.call(list), b.call(list), b.call(list, b.pack(tuple, [known(0)]))])
    _update(b, made, other, **keywords)
    return made


@expands(runtime.as_members, p.fixed)
def _as_members(b: Builder, constants: Value) -> Value:
    return b.pack(KEYS, [constants])


@expands(len, a_view, example="len({n: 1}.values())")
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
        return b.call(dicts.items, table)
    column = b.part(table, int(cls is VALUES))
    return column if isinstance(column.type, Seq) else b.call(tables.column, table, column)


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
    body=dicts.has_item,
    example="(n, 2) in {1: 2}.items()",
)


@expands(operator.ne, p.a_dict, p.a_dict)
def _differ(b: Builder, x: Value, y: Value) -> Value:
    return b.call(operator.not_, b.call(operator.eq, x, y))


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
runs(operator.getitem, p.a_dict, None, body=dicts.get_item, example=f"{_D}return d[n]")
runs(
    operator.eq, p.a_dict, p.a_dict, body=dicts.equal_dicts, example="{1: n, 2: 3} == {2: 3, 1: 1}"
)
for _function, _body, _statement in (
    (operator.setitem, dicts.set_item, "d[n] = 7"),
    (operator.delitem, dicts.pop_item, "del d[n]"),
    (dict.get, dicts.get, "d[0] = d.get(n) or d.get(n + 1, 5)"),
    (dict.pop, dicts.pop_item, "d[0] = d.pop(n, 5) + d.pop(n + 1)"),
    (dict.setdefault, dicts.set_default, "d[0] = d.setdefault(n, 5)"),
):
    runs(_function, p.a_dict, ..., body=_body, example=f"{_D}{_statement}; return tuple(d.items())")
