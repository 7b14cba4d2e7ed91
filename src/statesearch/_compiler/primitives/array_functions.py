"""NumPy's functions and array methods, by their names. See ``runtime.array_functions``."""

from __future__ import annotations

import inspect
from typing import Any

from statesearch._compiler.ir import Refusal, Value, describe, is_array
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.arrays import as_array, item_type, nested, numpy, scalar
from statesearch._compiler.primitives.builder import Builder, constant_of, known
from statesearch._compiler.primitives.patterns import Pattern
from statesearch._compiler.primitives.table import NUMPY, Primitive, expands
from statesearch._compiler.runtime import array_functions as functions
from statesearch._compiler.runtime import arrays

_array_like = p.any_of(is_array, nested)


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
            raise Refusal(f"NumPy's {name}() with these arguments") from None
        return b.call(body, as_array(b, subject) if converts else subject, *more, **keywords)

    NUMPY[name] = Primitive(name, (first,), True, lower, "")


def _add_reduction(name: str, reduction: object) -> None:
    def lower(b: Builder, subject: Value, /, axis: Value | None = None) -> Value:
        return b.call(functions.along, known(reduction), as_array(b, subject), axis or known(None))

    for each, first in (name, _array_like), (f"ndarray.{name}", is_array):
        NUMPY[each] = Primitive(each, (first,), True, lower, "")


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
for _name in "astype", "flatten", "reshape", "tobytes", "tolist":
    _add(f"ndarray.{_name}", getattr(functions, _name), is_array)
for _name in "argwhere", "array_equal", "count_nonzero", "zeros_like":
    _add(_name, getattr(functions, _name), _array_like)
for _name in "absolute", "sqrt":
    _add(_name, getattr(functions, _name), p.any_of(_array_like, scalar))
for _name in "full", "ones", "zeros":
    _add(_name, getattr(functions, _name), p.anything, converts=False)
_add("arange", functions.arange, scalar)
for _name in "array", "asarray":
    _add(_name, getattr(functions, _name), _array_like, converts=False)
_add("linalg.norm", functions.norm, _array_like)
_add("where", functions.nonzero, _array_like)
