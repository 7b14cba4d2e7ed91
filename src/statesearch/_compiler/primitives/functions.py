"""``callable``, ``functools.reduce``, and the functions that ``operator`` makes."""

from __future__ import annotations

import functools
import operator
from functools import partial

from statesearch._compiler.ir import (
    SCALARS,
    Form,
    Known,
    Record,
    Refusal,
    Value,
    class_of,
    describe,
)
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, known
from statesearch._compiler.primitives.table import expands, runs
from statesearch._compiler.runtime import functions
from statesearch._inspect import MISSING, lookup

_VARYING_NAME = "attrgetter() with a name that varies", "Write a lambda."
_REDUCE = "functools.reduce(operator.sub, t[:n]), functools.reduce(lambda a, x: a * 2 + x, t, n)"
runs(functools.reduce, ..., body=functions.reduce, example=_REDUCE)


@expands(callable, p.anything, example="callable(n), callable(len), callable(lambda: n)")
def _callable(_: Builder, value: Value) -> Value:
    if not isinstance(cls := class_of(value.type), type):
        raise Refusal(describe(value.type))
    return known(lookup(cls, "__call__") is not MISSING)


def _make_getter(cls: type, b: Builder, first: Value, /, *others: Value) -> Value:
    """Known keys go in the form, where they stay known when the getter is passed to a function."""
    keys = first, *others
    types = tuple(key.type for key in keys)
    if all(isinstance(t, Known) and type(t.value) in SCALARS for t in types):
        return b.pack(Form(cls.__name__, cls, types), [])
    return b.pack(Form(cls.__name__, cls), keys)


def _keys(b: Builder, getter: Value) -> Value:
    if isinstance(getter.type, Record):
        return b.pack(tuple, b.parts(getter) or list(map(Value, getter.type.cls.detail)))
    return b.part(b.read_of(getter, "method", "__reduce__", is_constant=True), 1)


def _attribute(b: Builder, owner: Value, path: Value) -> Value:
    if not (isinstance(path.type, Known) and p.string(path.type)):
        raise Refusal(*_VARYING_NAME)
    for name in path.type.value.split("."):
        owner = b.call(getattr, owner, known(name))
    return owner


def _get(b: Builder, getter: Value, owner: Value) -> Value:
    is_by_item = class_of(getter.type) is operator.itemgetter
    if not p.fixed((keys := _keys(b, getter)).type):
        if not is_by_item:
            raise Refusal(*_VARYING_NAME)
        return b.call(functions.get_items, owner, keys)
    get = partial(b.call, operator.getitem) if is_by_item else partial(_attribute, b)
    found = [get(owner, key) for key in b.parts(keys)]
    return b.pack(tuple, found) if found[1:] else found[0]


for _cls, _example in (
    (
        operator.itemgetter,
        "operator.itemgetter(n, 1)(t), max(enumerate(t), key=operator.itemgetter(1))",
    ),
    (operator.attrgetter, "operator.attrgetter('stop', 'start')(range(n))"),
):
    expands(_cls, ..., example=_example)(partial(_make_getter, _cls))
    expands(vars(_cls)["__call__"], p.anything, None, example=_example)(_get)
