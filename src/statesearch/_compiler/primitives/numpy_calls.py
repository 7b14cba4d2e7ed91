"""Calls of NumPy's functions that have no primitive of their own. See ``numpy_callee``.

The kind of a result is found while compiling, by trying the function on small examples. Each real
call checks it.
"""

from __future__ import annotations

import itertools
import operator
import warnings
from collections.abc import Iterator, Sequence
from types import NoneType
from typing import Any

import attrs

from statesearch._compiler import numpy_callee as callee
from statesearch._compiler.ir import (
    FLOAT,
    INT,
    NEVER,
    Buffer,
    Int,
    Known,
    Refusal,
    Type,
    Value,
    array_kind,
    class_of,
    describe,
    general,
    is_array,
    options_of,
)
from statesearch._compiler.numpy_callee import Kind, class_named, name_of_class
from statesearch._compiler.primitives import arrays, cpython
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, constant_of, known
from statesearch._compiler.primitives.table import expands
from statesearch._compiler.runtime import arrays as runtime_arrays
from statesearch._compiler.runtime import marshalling, numpy_calls

_REMEDY = "Index the array and loop, or work it out in __init__."
_PLAIN = int, float, str, NoneType


@attrs.frozen
class _Examples:
    """Makes a value of a type, with ``length`` items where that varies."""

    b: Builder
    length: int
    number: int
    in_tuples: int
    takes_numpy: bool = False
    """Whether an int that is sometimes NumPy's is that."""

    def of(self, type_: Type) -> Any:
        np, type_ = arrays.numpy(), options_of(type_)[-1]
        if isinstance(type_, Known):
            return type_.value
        if is_array(type_):
            item, dimensions = array_kind(type_)
            places = np.indices((self.length,) * dimensions).sum(0) % self.length
            is_whole = isinstance(item, Int)
            array = (places if is_whole else places / 9 + 0.25).astype(class_of(item))
            array.flags.writeable = any(map(p.local_list, type_.walk()))
            return array
        if p.fixed(type_):
            return tuple(map(attrs.evolve(self, number=self.in_tuples).of, type_.inner))
        if arrays.nested(type_):
            items = [self.of(_item_of(self.b, type_)) for _ in range(self.length)]
            return items if p.a_list(type_) else tuple(items)
        if isinstance(type_, Int):
            is_mixed = self.takes_numpy and len(type_.kinds) > 1
            return (np.int64 if is_mixed else class_of(type_))(self.number)
        return class_of(type_)(0.5)


def _item_of(b: Builder, items: Type) -> Type:
    return INT if p.a_range(items) else b.item_type(items)


def _kind(b: Builder, type_: Type) -> Kind:
    cls = class_of(type_)
    if isinstance(named := getattr(type_, "value", None), type):
        if named.__module__ in ("builtins", "numpy"):
            return "class", name_of_class(named)
    elif is_array(type_):
        return (
            "array",
            name_of_class(class_of(array_kind(type_).item)),
            array_kind(type_).dimensions,
        )
    elif p.fixed(type_):
        return "parts", tuple(_kind(b, part) for part in type_.inner)
    elif arrays.nested(type_) and (item := _item_of(b, type_)) is not NEVER:
        return "items", name_of_class(list if p.a_list(type_) else tuple), _kind(b, item)
    elif all(map(_is_plain, options_of(type_))):
        return ("plain",)
    elif arrays.scalar(type_) and len(getattr(type_, "kinds", ())) < 2:
        return "number", name_of_class(cls)
    raise Refusal(f"{describe(type_)} as an argument of NumPy's", _REMEDY)


def _is_plain(type_: Type) -> bool:
    if isinstance(type_, Int):
        return int in type_.kinds and type_.kinds <= {int, arrays.numpy().int64}
    return class_of(type_) in _PLAIN and (isinstance(type_, Known) or general(type_) == FLOAT)


def _unit(array: Type) -> Value:
    """The strides of an array in the data are in bytes."""
    storage = array if isinstance(array, Buffer) else array.inner[0]
    units = {each.size if isinstance(each, Buffer) else 1 for each in options_of(storage)}
    if len(units) > 1:
        raise Refusal("an array that is only sometimes the problem's own", "Copy it.")
    return known(units.pop())


@expands(numpy_calls.payload, p.anything)
def _payload(b: Builder, value: Value) -> Value:
    type_ = value.type
    if is_array(type_):
        return b.call(numpy_calls.of_array, value, _unit(type_))
    if p.fixed(type_):
        return b.pack(tuple, [b.call(numpy_calls.payload, part) for part in b.parts(value)])
    if arrays.nested(type_):
        return b.call(numpy_calls.of_items, value)
    if arrays.scalar(type_):
        return b.call(int if p.integer(type_) else float, value)
    return known(None) if class_of(type_) is type else value


def _result_kind(b: Builder, name: str, types: Sequence[Type], keywords: Sequence[str]) -> Kind:
    """It must not rest on what compiled code does not know of the arguments."""
    for choices in itertools.product((2, 3, 4, 1), (1, 0), (1, 2)):
        first, second = (list(map(_Examples(b, *choices, x).of, types)) for x in (False, True))
        other = list(map(callee.reordered, second))
        for each in filter(lambda x: getattr(x, "ndim", 0), other):
            each.flags.writeable = False
        try:
            with arrays.numpy().errstate(all="ignore"), warnings.catch_warnings(action="error"):
                results = [callee.applied(name, x, keywords) for x in (first, other)]
                kinds = set(map(callee.kind_of, results, (first, other)))
        except Exception:
            continue
        if len(kinds) == 1:
            return kinds.pop()
        break
    raise Refusal(f"NumPy's {name}() with these arguments", _REMEDY)


def _result(b: Builder, kind: Kind, pieces: Iterator[Value], arguments: Sequence[Value]) -> Value:
    if kind[0] == "parts":
        return b.pack(tuple, [_result(b, inner, pieces, arguments) for inner in kind[1]])
    axes = b.pack(tuple, list(map(known, range(kind[2] if kind[2:] else 0))))
    if kind[0] == "view":
        array = arguments[kind[1]]
        b.call(runtime_arrays.note_other_order)
        return b.call(numpy_calls.as_view, next(pieces), axes, array, _unit(array.type))
    cls = class_named(kind[1])
    convert = marshalling.as_float if issubclass(cls, float) else int
    if kind[0] == "array":
        return b.call(numpy_calls.as_array, next(pieces), axes, known(convert), known(cls))
    number = b.call(convert, b.call(operator.getitem, b.part(next(pieces), 1), known(0)))
    is_pythons = cls.__module__ == "builtins"
    return b.call(cls, number) if is_pythons else b.call(runtime_arrays.cast, number, known(cls))


def call(name: str, b: Builder, /, *given: Value, **keywords: Value) -> Value:
    """Call the function that has this name in NumPy."""
    arguments = [*given, *keywords.values()]
    for place, value in enumerate(arguments):
        if options_of(value.type)[1:]:

            def narrowed(option: Value, place: int = place) -> Value:
                each = [*arguments[:place], option, *arguments[place + 1 :]]
                named = dict(zip(keywords, each[len(given) :], strict=True))
                return call(name, b, *each[: len(given)], **named)

            return b.split(value, narrowed)
    if "order" in keywords:
        raise Refusal(f"NumPy's {name}() with order=", _REMEDY)
    types = [value.type for value in arguments]
    kinds = tuple(_kind(b, type_) for type_ in types)
    result = _result_kind(b, name, types, [*keywords])
    # Arrays that compiled code makes lie in C order, where NumPy's keep that of their sources.
    own = (x for x in types if is_array(x) and not isinstance(x, Buffer))
    has_floats = any(n > 1 and not isinstance(item, Int) for item, n in map(array_kind, own))
    is_in_doubt = has_floats and b.holds(arrays.OTHER_ORDER)
    signature = known(repr((name, kinds, tuple(keywords), result, is_in_doubt)))
    payloads = [b.call(numpy_calls.payload, value) for value in arguments]
    reply = cpython.call(callee.call_numpy, b, signature, *payloads)
    pieces = (b.call(operator.getitem, reply, known(place)) for place in itertools.count())
    return _result(b, result, pieces, arguments)


@expands(numpy_calls.by_numpy, p.constant, ...)
def _by_numpy(b: Builder, name: Value, /, *arguments: Value) -> Value:
    return call(constant_of(name), b, *arguments)
