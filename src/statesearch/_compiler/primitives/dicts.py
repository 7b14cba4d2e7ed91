"""Dicts and their views. ``runtime.tables`` explains how they are laid out."""

from __future__ import annotations

import copy
import operator
from functools import partial
from typing import Any

from statesearch._compiler import runtime
from statesearch._compiler.ir import (
    NONE,
    Failure,
    Known,
    NumpyFloat,
    Reason,
    Refusal,
    Seq,
    Type,
    Union,
    Value,
    class_of,
    describe,
    raising,
)
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, known
from statesearch._compiler.primitives.table import expands, runs
from statesearch._compiler.primitives.tables import check_hashable, refuse_own_equality
from statesearch._compiler.runtime import dicts, iteration, sets, tables
from statesearch._inspect import lookup, own_method

_EMPTY: Any = {}
KEYS, VALUES, ITEMS = type(_EMPTY.keys()), type(_EMPTY.values()), type(_EMPTY.items())
a_view = p.of_class(KEYS, VALUES, ITEMS)
_set_view = p.of_class(KEYS, ITEMS)
_set_like = p.any_of(_set_view, p.a_set)


_OTHER_KIND = Reason(
    "a dict with another kind of value under this name than others like it have",
    "Use a NamedTuple.",
)


def _is_mixed(type_: Type) -> bool:
    is_held = class_of(type_) is dict and p.a_dict(type_) and isinstance(type_.inner[1], Seq)
    return is_held and isinstance(type_.inner[1].inner[0], Union)


def _has_keys(value: Value) -> bool:
    cls = class_of(value.type)
    return isinstance(cls, type) and callable(lookup(cls, "keys"))


def _as_dict(b: Builder, value: Value) -> Value:
    """The contents of an instance of a subclass of ``dict``, or else the value itself."""
    cls = class_of(value.type)
    if p.a_dict(value.type) or not (isinstance(cls, type) and issubclass(cls, dict)):
        return value
    for name in "__iter__", "__getitem__", "keys":
        if own_method(cls, name):
            raise Refusal(f"copying {describe(value.type)}, which has its own {name}")
    return b.read_of(value, "contents")


@expands(dicts.merge, p.a_dict, p.anything)
def _merge(b: Builder, table: Value, other: Value) -> Value:
    other = _as_dict(b, other)
    if class_of(other.type) and not _has_keys(other):
        raise Failure(raising(TypeError, f"`**` before {describe(other.type)}"))
    return b.call(dicts.merge_dict if p.a_dict(other.type) else dicts.merge_mapping, table, other)


@expands(dict.update, p.a_dict, ..., example="d = {1: 2}; d.update({n: 3}, a=4); return len(d)")
def _update(b: Builder, table: Value, other: Value | None = None, /, **keywords: Value) -> Value:
    def update(other: Value) -> Value:
        return b.call(dicts.merge if _has_keys(other) else dicts.update_from_pairs, table, other)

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
    if other is not None and p.a_dict((other := _as_dict(b, other)).type):
        b.call(dicts.copy_into, made, other)
        other = None
    _update(b, made, other, **keywords)
    return made


@expands(operator.ior, p.a_dict, None, example="d = e = {1: 2}; d |= [(n, 3)]; return e | {2: n}")
def _update_in_place(b: Builder, table: Value, other: Value) -> Value:
    _update(b, table, other)
    return table


@expands(operator.or_, p.a_dict, p.a_dict)
def _union(b: Builder, x: Value, y: Value) -> Value:
    return _update_in_place(b, _make_dict(b, x), y)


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


@expands(
    reversed,
    p.any_of(p.a_dict, a_view),
    example="d = dict(enumerate(t)); return list(reversed(d)), list(reversed(d.items()))",
)
def _reversed(b: Builder, items: Value) -> Value:
    cls, table = class_of(items.type), items if p.a_dict(items.type) else b.part(items, 0)
    if cls is ITEMS:
        return b.call(dicts.items_backward, table)
    return b.call(dicts.column_backward, table, b.part(table, int(cls is VALUES)))


def _combine(method: object, b: Builder, x: Value, y: Value) -> Value:
    """An operator of sets, with a view on either side."""
    for view in x, y:
        if class_of(view.type) is ITEMS:
            b.observe_inside(values := b.part(b.part(view, 0), 1).type)
            held = [inner for item in values.inner for inner in item.walk()]
            if any(class_of(t) in (list, dict, set) for t in held):
                raise Refusal("this operator on items whose values may not be hashable")
    return b.call(method, b.call(set, x), y)


def _mirrored(function: object, b: Builder, x: Value, y: Value) -> Value:
    return b.call(function, y, x)


@expands(operator.contains, p.of_class(KEYS), None, example="n in {1: 2}.keys(), n in {3, 4}")
def _keys_contain(b: Builder, keys: Value, wanted: Value) -> Value:
    members = b.part(keys, 0)
    if p.fixed(members.type):
        if any(isinstance(each, NumpyFloat) and each.is_single for each in wanted.type.walk()):
            raise Refusal("a NumPy float32 as a key", "Write float(...) around it.")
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
@expands(operator.ne, _set_view, _set_like)
@expands(operator.ne, p.a_set, _set_view)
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


@expands(operator.getitem, _is_mixed, p.constant)
def _field(b: Builder, table: Value, name: Value) -> Value:
    """A dict in the data that serves as a record has values of one kind under each name."""
    value = b.call(dicts.get_item, table, name)
    assert isinstance(name.type, Known)
    is_in_data = any(table.type in type_.walk() for type_ in b.environment.types())
    if not (is_in_data and isinstance(value.type, Union) and type(name.type.value) is str):
        return value
    classes = b.environment.classes_under(name.type.value)
    hint = [n for n, option in enumerate(value.type.options) if class_of(option) in classes]
    if not len(hint) == len(classes) == 1:
        return value
    b.check(b.has_option(value, hint[0]), _OTHER_KIND)
    return b.convert(value, value.type.inner[hint[0]])


runs(operator.getitem, p.a_dict, None, body=dicts.get_item, example=f"{_D}return d[n]")
runs(
    operator.eq, p.a_dict, p.a_dict, body=dicts.equal_dicts, example="{1: n, 2: 3} == {2: 3, 1: 1}"
)
for _function, _body, _statement in (
    (operator.setitem, dicts.set_item, "d[n] = 7"),
    (operator.delitem, dicts.pop, "del d[n]"),
    (dict.get, dicts.get, "d[0] = d.get(n) or d.get(n + 1, 5)"),
    (dict.pop, dicts.pop, "d[0] = d.pop(n, 5) + d.pop(n + 1)"),
    (dict.setdefault, dicts.set_default, "d[0] = d.setdefault(n, 5)"),
    (dict.popitem, dicts.pop_last, "d[n] = sum(d.popitem()); d[29] = 1"),
    (dict.clear, dicts.clear, "d.clear(); d[n] = 1"),
):
    runs(_function, p.a_dict, ..., body=_body, example=f"{_D}{_statement}; return tuple(d.items())")
runs(vars(dict)["fromkeys"], ..., body=dicts.from_keys, example="dict.fromkeys(t, n)")

_VIEWS = """k, i = {n: 1, 2: 3}.keys(), {n: 1, 2: 3}.items()
return k & {1, 2}, t - k, i ^ {(1, 1)}, k == {1, 2}, {2} < k, k.isdisjoint(t), i.isdisjoint(t)"""
for _function, _body in (
    (operator.or_, set.union),
    (operator.and_, set.intersection),
    (operator.sub, set.difference),
    (operator.xor, set.symmetric_difference),
):
    expands(_function, _set_view, None)(partial(_combine, _body))
    expands(_function, p.any_of(p.a_set, p.sequence), _set_view)(partial(_combine, _body))
for _operands in (_set_view, _set_like), (p.a_set, _set_view):
    runs(operator.eq, *_operands, body=dicts.equal_members)
    runs(operator.le, *_operands, body=dicts.is_within)
    runs(operator.lt, *_operands, body=dicts.is_properly_within)
    expands(operator.ge, *_operands)(partial(_mirrored, operator.le))
    expands(operator.gt, *_operands)(partial(_mirrored, operator.lt))
for _view in KEYS, ITEMS:
    runs(vars(_view)["isdisjoint"], _set_view, None, body=sets.isdisjoint, example=_VIEWS)
