"""``Counter``, ``defaultdict`` and ``OrderedDict``.

One that compiled code makes has the parts of a dict, whose entries serve wherever there is none
here. A ``defaultdict`` has its factory before its slots. ``Counter`` is written in Python, so most
of its methods are compiled as the user's are.
"""

from __future__ import annotations

import copy
import operator
from collections import Counter, OrderedDict, defaultdict
from functools import partial
from typing import Any

from statesearch._compiler.ir import (
    FALSE,
    NONE,
    SIDE_EFFECTS,
    Failure,
    Form,
    Refusal,
    Seq,
    Type,
    Value,
    class_of,
    raising,
)
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, known
from statesearch._compiler.primitives.table import expands, runs
from statesearch._compiler.runtime import counters, dicts


def _made(cls: type) -> p.Pattern:
    return lambda type_: p.a_dict(type_) and class_of(type_) is cls


def _made_or_held(*classes: type) -> p.Pattern:
    return lambda type_: class_of(type_) in classes


_counter, _default, _ordered = map(_made, (Counter, defaultdict, OrderedDict))


def _default_in_state(type_: Type) -> bool:
    return _default(type_) and isinstance(type_.inner[0], Seq)


def _as_class(b: Builder, cls: type, table: Value, *more: Value) -> Value:
    keys, values, slots = b.parts(table)
    return b.pack(Form(cls.__name__, cls), [keys, values, *more, slots])


def _tally(
    body: object, b: Builder, counter: Value, items: Value | None = None, /, **counts: Value
) -> Value:
    if not _counter(counter.type):
        raise Refusal(*SIDE_EFFECTS)
    if items is not None:
        b.split(items, lambda each: each if each.type == NONE else b.call(body, counter, each))
    if counts:
        b.call(body, counter, b.call(dict, **counts))
    return Value(NONE)


_C = "c, d = collections.Counter(t), collections.Counter({3: n, 9: 1}); "


@expands(Counter, ..., example=f"{_C}c[n] += 2; del c[1]; return dict(c), c[7], c.total(), c == d")
def _make_counter(b: Builder, items: Value | None = None, /, **counts: Value) -> Value:
    if items is not None and _made_or_held(dict, Counter)(items.type):
        made, items = _as_class(b, Counter, b.call(dict, items)), None
    else:
        made = _as_class(b, Counter, b.call(dict))
    _tally(counters.update, b, made, items, **counts)
    return made


@expands(
    defaultdict,
    ...,
    example="""d = collections.defaultdict(list); e = collections.defaultdict(lambda: n, {3: 1})
for x in t: d[x].append(n); e[x] += 1
return dict(d), e.copy()[8], (e | {1: 2})[9], dict(e)""",
)
def _make_default(
    b: Builder, factory: Value | None = None, /, *items: Value, **more: Value
) -> Value:
    def checked(factory: Value) -> Value:
        if factory.type != NONE and b.call(callable, factory).type == FALSE:
            raise Failure(raising(TypeError, "a factory that cannot be called"))
        return factory

    factory = b.split(factory or known(None), checked)
    return _as_class(b, defaultdict, b.call(dict, *items, **more), factory)


_ORDERED = """d = collections.OrderedDict.fromkeys(t, 1); e = d.copy(); d.move_to_end(3, n > 0)
a = d == e, d.popitem(n % 2), d.pop(0, 5), d.setdefault(n, 2); d.update({8: n}); e.clear()
return a, list(d.items()), len(e), len(collections.OrderedDict())"""


@expands(OrderedDict, ..., example=_ORDERED)
def _make_ordered(b: Builder, /, *items: Value, **more: Value) -> Value:
    return _as_class(b, OrderedDict, b.call(dict, *items, **more))


@expands(vars(OrderedDict)["fromkeys"], None, ..., example=_ORDERED)
def _ordered_from_keys(b: Builder, keys: Value, value: Value | None = None) -> Value:
    return _as_class(b, OrderedDict, b.call(dicts.from_keys, keys, value or known(None)))


def _like(b: Builder, model: Value, items: Value) -> Value:
    """A new table of the model's class."""
    cls = class_of(model.type)
    if cls is not defaultdict:
        return b.call(cls, items)
    is_made = _default(model.type)
    factory = b.part(model, 2) if is_made else b.read_of(model, "attribute", "default_factory")
    return b.call(cls, factory, items)


@expands(copy.copy, _made_or_held(Counter, defaultdict, OrderedDict))
@expands(OrderedDict.copy, _made_or_held(OrderedDict), example=_ORDERED)
@expands(
    defaultdict.copy, _made_or_held(defaultdict), example="collections.defaultdict(int).copy()[n]"
)
def _copy(b: Builder, table: Value) -> Value:
    return _like(b, table, table)


def _keeps_class(type_: Type) -> bool:
    return _default(type_) or _ordered(type_)


@expands(operator.or_, _keeps_class, p.a_dict)
@expands(operator.or_, p.a_dict, _keeps_class)
def _union(b: Builder, x: Value, y: Value) -> Value:
    made = _like(b, x if _keeps_class(x.type) else y, x)
    b.call(dicts.merge, made, y)
    return made


def _by_method(name: str, b: Builder, *operands: Value) -> Value:
    return b.call(getattr(Counter, f"__{name}__"), *operands)


_TALLIES = (
    f"{_C}c.update(d); c.update(t[n:]); d.subtract(c); d.subtract(t); return {{**c}}, {{**d}}"
)
_method: Any
for _method, _body in (Counter.update, counters.update), (Counter.subtract, counters.subtract):
    expands(_method, None, ..., example=_TALLIES)(partial(_tally, _body))
_example = f"{_C}return c.most_common(), c.most_common(n), list(d.elements())"
runs(Counter.most_common, None, ..., body=counters.most_common, example=_example)
runs(operator.getitem, _counter, None, body=counters.get_count)
runs(operator.delitem, _counter, None, body=counters.forget)
for _name in "add", "sub", "and", "or", "eq", "ne", "lt", "le", "gt", "ge":
    expands(getattr(operator, f"__{_name}__"), _counter, _counter)(partial(_by_method, _name))
for _name in "iadd", "isub", "iand", "ior":
    expands(getattr(operator, _name), _counter, None)(partial(_by_method, _name))
for _name in "pos", "neg":
    expands(getattr(operator, _name), _counter)(partial(_by_method, _name))

for _factory in bool, float, int, str:
    expands(_factory)(partial(lambda value, _: known(value), _factory()))
runs(operator.getitem, _default_in_state, None, body=counters.get_present)
runs(operator.getitem, _default, None, body=counters.get_or_make)

runs(operator.eq, _ordered, _ordered, body=counters.equal_in_order)
runs(OrderedDict.move_to_end, p.a_dict, ..., body=counters.move_to_end, example=_ORDERED)
runs(OrderedDict.popitem, p.a_dict, ..., body=counters.pop_end, example=_ORDERED)
for _name in "clear", "pop", "setdefault", "update":
    runs(getattr(OrderedDict, _name), p.a_dict, ..., body=getattr(dict, _name), example=_ORDERED)
