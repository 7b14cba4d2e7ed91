"""NumPy's functions and array methods, by their names. See ``runtime.array_functions``."""

from __future__ import annotations

import inspect
import math
import operator
import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from statesearch._compiler.ir import NONE, Refusal, Value, array_kind, describe, is_array
from statesearch._compiler.primitives import numpy_calls
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.arrays import as_array, item_type, nested, numpy, scalar
from statesearch._compiler.primitives.builder import Builder, constant_of, known
from statesearch._compiler.primitives.patterns import Pattern
from statesearch._compiler.primitives.table import NUMPY, OTHER_NUMPY, Primitive, expands
from statesearch._compiler.runtime import array_functions as functions
from statesearch._compiler.runtime import arrays
from statesearch._inspect import is_pure

_array_like = p.any_of(is_array, nested)
_operand = p.any_of(_array_like, scalar)
_UNFIT = re.compile("save|dump|tofile|empty|set(flags|field)|.*share.*memory")
"""These write to a file, or tell of memory."""


@expands(functions.as_dtype, p.anything)
def _as_dtype(b: Builder, given: Value) -> Value:
    named = getattr(b.pinned(given).type, "value", None)
    is_class = isinstance(named, type) and named.__module__ in ("builtins", "numpy")
    try:
        dtype = numpy().dtype(named) if is_class or isinstance(named, str) else None
    except (TypeError, ValueError):
        dtype = None
    if dtype is None or not dtype.isnative:
        raise Refusal(f"{describe(given.type)} as a dtype", "Name a class, such as np.int8.")
    item_type(dtype.type)
    return known(dtype.type)


@expands(functions.as_shape, p.anything)
def _as_shape(b: Builder, given: Value) -> Value:
    lengths = b.parts(given) if p.fixed(given.type) else [given]
    if not lengths or not all(p.index(x.type) and not p.may_be_bool(x.type) for x in lengths):
        raise Refusal(f"{describe(given.type)} as a shape", "Write a tuple of ints.")
    return b.pack(tuple, [b.call(int, length) for length in lengths])


@expands(functions.item_size, p.constant)
def _item_size(_: Builder, dtype: Value) -> Value:
    return known(numpy().dtype(constant_of(dtype)).itemsize)


def _add(name: str, body: Any, first: Pattern, *, converts: bool = True) -> None:
    """If it ``converts``, a first argument of nested sequences becomes an array."""

    def lower(b: Builder, subject: Value, /, *more: Value, **keywords: Value) -> Value:
        try:
            inspect.signature(body).bind(subject, *more, **keywords)
        except TypeError:
            return numpy_calls.call(name, b, subject, *more, **keywords)
        return b.call(body, as_array(b, subject) if converts else subject, *more, **keywords)

    NUMPY[name] = [Primitive(name, (first,), True, lower, "")]


def _reduction(
    name: str, body: Any, b: Builder, x: Value, /, *more: Value, **named: Value
) -> Value:
    array = as_array(b, x)
    item, dimensions = array_kind(array.type)
    axis = [*more, *named.values(), known(None)][0]
    is_plain = len(more) + len(named) < 2 and named.keys() <= {"axis"}
    is_plain &= axis.type == NONE or (dimensions == 2 and p.index(axis.type))
    if is_plain and (p.integer(item) or body is not functions.sum_):
        return b.call(functions.along, known(body), array, axis)
    return numpy_calls.call(name, b, x, *more, **named)


def _add_reduction(name: str, body: object) -> None:
    for each, first in (name, _array_like), (f"ndarray.{name}", is_array):
        NUMPY[each] = [Primitive(each, (first,), True, partial(_reduction, each, body), "")]


def _operator(function: object, b: Builder, x: Value, y: Value) -> Value:
    return b.call(function, as_array(b, x), as_array(b, y))


def _tested(test: object, b: Builder, x: Value) -> Value:
    return b.call(functions.tested, known(test), as_array(b, x))


def _others(np: Any) -> Iterator[Primitive]:
    """An entry for each of its functions and methods that does no more than give a result."""
    for prefix, owner in ("", np), ("linalg.", np.linalg), ("ndarray.", np.ndarray):
        for name, held in vars(owner).items():
            is_function = callable(held) and not isinstance(held, type) and name[0] != "_"
            if is_function and (owner is np.ndarray or is_pure(held)) and not _UNFIT.match(name):
                yield Primitive(held, (), True, partial(numpy_calls.call, prefix + name), "")


OTHER_NUMPY.append(_others)
for _name in "all", "any", "max", "min", "sum":
    _add_reduction(_name, getattr(functions, f"{_name}_"))
for _name in "argmax", "argmin":
    _add_reduction(_name, getattr(functions, _name))
for _name, _body in {
    "copy": arrays.copy,
    "nonzero": functions.nonzero,
    "transpose": arrays.transposed,
}.items():
    _add(_name, _body, _array_like)
    _add(f"ndarray.{_name}", _body, is_array)
for _name in "astype", "flatten", "ravel", "reshape", "tobytes", "tolist":
    _add(f"ndarray.{_name}", getattr(functions, _name), is_array)
for _name in "argwhere", "array_equal", "count_nonzero", "zeros_like":
    _add(_name, getattr(functions, _name), _array_like)
for _name in "absolute", "sqrt":
    _add(_name, getattr(functions, _name), _operand)
for _name in "full", "ones", "zeros":
    _add(_name, getattr(functions, _name), p.anything, converts=False)
_add("arange", functions.arange, scalar)
for _name in "array", "asarray":
    _add(_name, getattr(functions, _name), _array_like, converts=False)
_add("shape", arrays.shape_of, is_array)
_add("linalg.norm", functions.norm, _array_like)
_add("where", functions.nonzero, _array_like)
for _name, _function in (
    ("add", operator.add),
    ("subtract", operator.sub),
    ("multiply", operator.mul),
):
    NUMPY[_name] = [
        Primitive(_name, operands, False, partial(_operator, _function), "")
        for operands in ((_array_like, _operand), (scalar, _array_like))
    ]
for _name in "isfinite", "isinf", "isnan":
    NUMPY[_name] = [Primitive(_name, (_operand,), False, partial(_tested, vars(math)[_name]), "")]
for _operands in (is_array, _array_like), (_array_like, is_array):
    expands(operator.matmul, *_operands)(partial(numpy_calls.call, "matmul"))
