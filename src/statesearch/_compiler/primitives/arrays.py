"""NumPy's arrays: their layout, dtypes, indexing and operators. See ``runtime.arrays``.

NumPy itself is asked for the dtype of each result.
"""

from __future__ import annotations

import copy
import itertools
import operator
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

from statesearch._compiler import runtime
from statesearch._compiler.data import is_integer_class
from statesearch._compiler.ir import (
    INT,
    LIMIT,
    NEVER,
    SIDE_EFFECTS,
    ArrayKind,
    Buffer,
    Failure,
    Int,
    Known,
    NumpyFloat,
    Reason,
    Record,
    Refusal,
    Seq,
    Type,
    Value,
    array_form,
    array_kind,
    class_of,
    describe,
    general,
    is_array,
    options_of,
    stored_array,
)
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives import sequences
from statesearch._compiler.primitives.builder import Builder, constant_of, known
from statesearch._compiler.primitives.numbers import COMPARISONS
from statesearch._compiler.primitives.table import expands, runs
from statesearch._compiler.runtime import arrays, numpy_calls
from statesearch._state import HIGHEST

ATTRIBUTES = "shape", "size", "ndim", "T"
OTHER_ORDER = "has arrays that may not lie in C order"
_DTYPES = "Use arrays of integers, bools or float64."
_DOES_NOT_FIT = Reason("a number that does not fit its array's dtype", kind=LIMIT)
_DEEPEST = 8
_ARITHMETIC = "add sub mul truediv floordiv mod and or xor lshift rshift"

scalar = p.any_of(p.number, p.numpy_float)
nested = p.any_of(p.a_tuple, p.a_list, p.a_range)
_operand = p.any_of(is_array, scalar, nested)


def _is_record(type_: Type) -> bool:
    return is_array(type_) and isinstance(type_, Record)


def numpy() -> Any:
    """The module, which the user has imported."""
    module = sys.modules["numpy"]
    if module.__version__.startswith("1.") or sys.byteorder != "little":
        raise Refusal("whole arrays, with NumPy 1 or on a big-endian machine")
    return module


def item_type(dtype: type) -> Type:
    """The type of the scalars of a dtype."""
    if is_integer_class(dtype):
        return Int(frozenset({dtype}))
    if dtype is numpy().float64:
        return NumpyFloat(dtype)
    raise Refusal(f"a NumPy array of {dtype.__name__}", _DTYPES)


def _classes(number: Type) -> frozenset[type]:
    if not scalar(number):
        raise Refusal(f"{describe(number)} in a NumPy array", _DTYPES)
    return getattr(general(number), "kinds", None) or frozenset({class_of(number)})


def _leaf_classes(b: Builder, type_: Type, room: int = _DEEPEST) -> Iterator[type]:
    for option in options_of(type_) if type_ != NEVER else ():
        if p.a_range(option):
            yield int
        elif nested(option) and room:
            for item in option.inner if p.fixed(option) else [b.item_type(option)]:
                yield from _leaf_classes(b, item, room - 1)
        else:
            yield from _classes(array_kind(option).item if is_array(option) else option)


@expands(arrays.dtype_of, None)
def _dtype_of(b: Builder, value: Value) -> Value:
    if not (classes := set(_leaf_classes(b, value.type))):
        raise Failure(Reason("an array made of an empty sequence", kind=LIMIT))
    item_type(dtype := numpy().result_type(*classes).type)
    return known(dtype)


@expands(arrays.has_dtype, p.anything, p.constant)
def _has_dtype(_: Builder, number: Value, dtype: Value) -> Value:
    return known({numpy().dtype(cls).type for cls in _classes(number.type)} == {constant_of(dtype)})


@expands(arrays.result_dtype, p.constant, ...)
def _result_dtype(b: Builder, function: Value, *operands: Value) -> Value:
    """The function may be given by its name in NumPy."""
    np, asked = numpy(), constant_of(function)
    asked = operator.attrgetter(asked)(np) if isinstance(asked, str) else asked

    def ones(type_: Type) -> list[object]:
        return [np.ones(1, cls) if is_array(type_) else cls(1) for cls in _leaf_classes(b, type_)]

    try:
        answers = list(
            itertools.starmap(asked, itertools.product(*(ones(x.type) for x in operands)))
        )
    except TypeError:
        raise Refusal("this operator on NumPy arrays of these dtypes") from None
    dtypes = {each.dtype.type if hasattr(each, "dtype") else type(each) for each in answers}
    if len(dtypes) != 1:
        raise Refusal("a NumPy array beside a number whose class varies", "Convert the number.")
    return known(dtypes.pop())


@expands(arrays.cast, p.anything, p.constant)
def _cast(b: Builder, number: Value, dtype: Value) -> Value:
    def check(low: float, high: float) -> None:
        b.check(b.call(operator.le, known(low), number), _DOES_NOT_FIT)
        b.check(b.call(operator.le, number, known(high)), _DOES_NOT_FIT)

    cls = constant_of(dtype)
    type_ = item_type(cls)
    if _classes(number.type) == {cls}:
        return b.general(number)
    if p.numpy_float(type_) or cls is numpy().bool_:
        return b.recast(type_, b.general(b.call(float if p.numpy_float(type_) else bool, number)))
    if not p.integer(number.type):
        number = b.call(float, number)
        check(-(2.0**62), 2.0**62)
    number, limits = b.call(int, number), numpy().iinfo(cls)
    check(limits.min, min(limits.max, HIGHEST))
    return b.recast(type_, b.general(number))


@expands(arrays.is_nested, p.anything)
def _is_nested(_: Builder, value: Value) -> Value:
    return known(nested(value.type))


@expands(arrays.as_array, p.anything)
def as_array(b: Builder, value: Value) -> Value:
    """An array or a number as it is, and nested sequences as a new array."""
    return b.call(arrays.from_nested, value, known(None)) if nested(value.type) else value


def _extents(b: Builder, buffer: Value) -> list[Value]:
    return b.parts(b.recast(Record(tuple, (INT,) * buffer.type.width), buffer))


@expands(arrays.layout, p.anything)
def _layout(b: Builder, value: Value) -> Value:
    type_ = value.type
    if _is_record(type_):
        return b.pack(tuple, b.parts(value))
    if not isinstance(type_, Buffer) or not is_array(type_):
        _classes(type_)
        return b.pack(tuple, [value, known(0), b.pack(tuple, []), b.pack(tuple, [])])
    if type_.dimensions > 1:
        b.declare(OTHER_ORDER)
    # The storage has an item at every byte, since that is the unit of a buffer's strides.
    address, *extents = _extents(b, value)
    row = Buffer(type_.cls, type_.item, type_.size, type_.is_signed, 1)
    storage = b.recast(row, address, b.general(known(0)), b.general(known(1)))
    shape, strides = b.pack(tuple, extents[::2]), b.pack(tuple, extents[1::2])
    return b.pack(tuple, [storage, known(0), shape, strides])


@expands(arrays.note_other_order)
def _note_other_order(b: Builder) -> Value:
    b.declare(OTHER_ORDER)
    return known(None)


@expands(arrays.may_have_other_order)
def _may_have_other_order(b: Builder) -> Value:
    return known(b.holds(OTHER_ORDER))


@expands(arrays.load, p.anything, p.integer)
def _load(b: Builder, storage: Value, place: Value) -> Value:
    if isinstance(storage.type, Buffer):
        return b.apply(sequences.buffer_item, storage.type.item, storage, place, is_checked=False)
    return storage if scalar(storage.type) else b.call(operator.getitem, storage, place)


@expands(arrays.is_writable, None)
def _is_writable(_: Builder, storage: Value) -> Value:
    return known(any(map(p.local_list, options_of(storage.type))))


@expands(arrays.read_only, p.span)
def _read_only(b: Builder, items: Value) -> Value:
    return b.recast(Seq(list, items.type.inner[0]), items)


@expands(arrays.array_of, None, None, None, None, None)
def _array_of(
    b: Builder, storage: Value, first: Value, shape: Value, strides: Value, dtype: Value
) -> Value:
    if not (p.fixed(shape.type) and p.constant(dtype.type)):
        raise Refusal("a NumPy array whose dtype or number of dimensions varies")
    if not (dimensions := len(shape.type.inner)):
        return b.call(arrays.load, storage, first)
    form = array_form(ArrayKind(item_type(constant_of(dtype)), dimensions))
    ints = Record(tuple, (INT,) * dimensions)
    return b.pack(
        form, [storage, b.general(first), *(b.convert(x, ints) for x in (shape, strides))]
    )


def attribute(b: Builder, array: Value, name: str) -> Value:
    """One of the ``ATTRIBUTES``."""
    if name == "T":
        return b.call(arrays.transposed, array)
    if isinstance(array.type, Buffer):
        shape = b.pack(tuple, _extents(b, array)[1::2])
    else:
        shape = b.part(_layout(b, array), 2)
    if name == "shape":
        return shape
    return b.call(arrays.size_of if name == "size" else len, shape)


def as_stored(b: Builder, array: Value) -> Value:
    """An array in the form that is written as a row."""
    shape, items = attribute(b, array, "shape"), b.call(arrays.flat_tuple, array)
    return b.recast(stored_array(array.type), shape, items)


def as_live(b: Builder, stored: Value) -> Value:
    """The array in a row."""
    (shape, items), item = b.parts(stored), array_kind(stored.type).item
    return b.call(arrays.contiguous, _read_only(b, items), shape, known(class_of(item)))


@expands(arrays.index_parts, p.anything, p.fixed)
def _index_parts(b: Builder, index: Value, shape: Value) -> Value:
    def part(value: Value) -> Value:
        if p.a_slice(value.type):
            return b.pack(tuple, sequences.slice_arguments(b, value))
        if not p.index(value.type) or p.may_be_bool(value.type):
            raise Refusal(
                "this index of a NumPy array", "Index it with ints and slices, or a mask."
            )
        return b.call(int, value)

    if not p.a_tuple(index.type):
        return b.pack(tuple, [part(index)])
    given = sequences.grid_index(b, index, len(shape.type.inner))
    return b.pack(tuple, [b.split(each, part) for each in given])


@expands(len, _is_record)
def _length(b: Builder, array: Value) -> Value:
    return b.part(attribute(b, array, "shape"), 0)


def _is_mask(type_: Type) -> bool:
    return is_array(type_) and p.may_be_bool(array_kind(type_).item)


def _is_listing(type_: Type) -> bool:
    return is_array(type_) and p.integer(array_kind(type_).item) and not _is_mask(type_)


runs(operator.getitem, is_array, _is_listing, body=arrays.get_listed)
runs(operator.getitem, is_array, _is_mask, body=arrays.get_masked)
runs(operator.setitem, _is_record, _is_mask, scalar, body=arrays.set_masked)
runs(operator.getitem, _is_record, p.anything, body=arrays.get_item)
runs(operator.getitem, is_array, p.fixed, body=arrays.get_item)
runs(operator.setitem, _is_record, p.anything, p.anything, body=arrays.set_item)
runs(copy.copy, is_array, body=arrays.copy)
runs(copy.deepcopy, is_array, body=arrays.copy)
runs(runtime.iterable, _is_record, body=arrays.rows)


def _elementwise(body: object, function: object, b: Builder, *operands: Value) -> Value:
    return b.call(body, known(function), *(as_array(b, each) for each in operands))


def _in_place(function: object, b: Builder, array: Value, other: Value) -> Value:
    if not _is_record(array.type):
        raise Refusal(*SIDE_EFFECTS)
    result = b.call(function, array, other)
    if not is_array(result.type) or array_kind(result.type) != array_kind(array.type):
        raise Refusal("an operator in place that gives another dtype or more dimensions")
    b.call(arrays.set_item, array, b.pack(tuple, []), result)
    return array


@expands(operator.pow, is_array, _operand)
def _square(b: Builder, array: Value, exponent: Value) -> Value:
    """NumPy multiplies for this power. For others it need not call the C library's ``pow``."""
    if exponent.type != Known(2) or class_of(array_kind(array.type).item) is numpy().bool_:
        return b.call(numpy_calls.by_numpy, known("ndarray.__pow__"), array, exponent)
    return b.call(operator.mul, array, array)


def _add_binary(function: object, body: object) -> None:
    expands(function, is_array, _operand)(partial(_elementwise, body, function))
    expands(function, _operand, is_array)(partial(_elementwise, body, function))


_function: Any
for _name in _ARITHMETIC.split():
    _add_binary(getattr(operator, f"__{_name}__"), arrays.arithmetic)
for _name in *_ARITHMETIC.split(), "pow":
    _lower = partial(_in_place, getattr(operator, f"__{_name}__"))
    _example = f"operator.i{_name}(n, 2)"
    expands(getattr(operator, f"i{_name}"), is_array, p.anything, example=_example)(_lower)
for _function in COMPARISONS:
    _add_binary(_function, arrays.comparison)
for _function in operator.neg, operator.invert, abs:
    expands(_function, is_array)(partial(_elementwise, arrays.unary, _function))
