"""NumPy's functions, and the methods of its arrays. ``primitives.array_functions`` names them.

NumPy and BLAS choose the order in which they add floats. So a sum of floats is left to NumPy,
unless no step of it rounds.
"""

from __future__ import annotations

import math
import operator
from typing import Any

from statesearch._compiler.operations import float_bits, limit, only_compiled, refuse
from statesearch._compiler.runtime import arrays
from statesearch._compiler.runtime.arrays import (
    as_array,
    cast,
    collect,
    dtype_of,
    flat,
    is_nested,
    layout,
    pairs,
    result_dtype,
    shape_of,
    size_of,
)
from statesearch._compiler.runtime.intrinsics import each, fresh
from statesearch._compiler.runtime.numpy_calls import by_numpy

_EXACT = 2.0**53
"""Every whole number below this is a float."""


def as_dtype(given: Any) -> Any:
    """The class of scalars that an argument such as ``int`` or ``"uint8"`` names."""
    only_compiled()


def as_shape(given: Any) -> Any:
    """An int or a tuple of known length, as a tuple of ints."""
    only_compiled()


def item_size(dtype: Any) -> int:
    """In bytes."""
    only_compiled()


def array(value: Any, /, dtype: Any = None) -> Any:
    if is_nested(value):
        return arrays.from_nested(value, None if dtype is None else as_dtype(dtype))
    return arrays.converted(value, dtype_of(value) if dtype is None else as_dtype(dtype))


def asarray(value: Any, /, dtype: Any = None) -> Any:
    if not is_nested(value) and (dtype is None or as_dtype(dtype) is dtype_of(value)):
        return value
    return array(value, dtype)


def astype(x: Any, /, dtype: Any) -> Any:
    return arrays.converted(x, as_dtype(dtype))


def _filled(shape: Any, number: Any, dtype: Any) -> Any:
    if min(shape) < 0:
        limit("a negative length of an array")
    item = cast(number, dtype)
    return collect((item for _ in range(size_of(shape))), shape, dtype)


def full(shape: Any, /, fill_value: Any, dtype: Any = None) -> Any:
    chosen = dtype_of(fill_value) if dtype is None else as_dtype(dtype)
    if dtype is None and not arrays.has_dtype(fill_value, chosen):
        limit("an array whose dtype varies")
    return _filled(as_shape(shape), fill_value, chosen)


def zeros(shape: Any, /, dtype: Any = None) -> Any:
    return full(shape, 0.0, dtype)


def ones(shape: Any, /, dtype: Any = None) -> Any:
    return full(shape, 1.0, dtype)


def zeros_like(x: Any, /, dtype: Any = None) -> Any:
    return full(shape_of(x), cast(0, dtype_of(x)), dtype)


def arange(start: Any, stop: Any = None, step: Any = 1, /) -> Any:
    if stop is None:
        return arange(0, start, step)
    if not step:
        limit("arange() with a step of 0")
    if isinstance(start, int) and isinstance(stop, int) and isinstance(step, int):
        if max(abs(start), abs(stop), abs(step)) >= 2**31:
            limit("arange() of ints beyond 32 bits")  # NumPy finds the length with floats.
        numbers = range(start, stop, step)
        return collect(numbers, (len(numbers),), as_dtype(int))
    plain = int, float
    if not (isinstance(start, plain) and isinstance(stop, plain) and isinstance(step, plain)):
        refuse(
            "arange() of NumPy's integers or float32", "Write int(...) or float(...) around each."
        )
    # From any other start, the items depend on whether NumPy was built to fuse `*` and `+`.
    if float_bits(float(start)) or not 1e-9 < (stop - start) / step < 1e9:
        limit("arange() of floats that does not go up from 0")
    count = math.ceil((stop - start) / step)
    return collect((n * float(step) + 0.0 for n in range(count)), (count,), as_dtype(float))


def flatten(x: Any, /) -> Any:
    return collect(flat(x), (size_of(shape_of(x)),), dtype_of(x))


def _resolved(shape: Any, unknown: int) -> Any:
    """The shape, with a length in place of each -1."""
    if len(shape) == 0:
        return ()
    return (unknown if shape[0] == -1 else shape[0],) + _resolved(shape[1:], unknown)  # noqa: RUF005


def reshape(x: Any, /, *lengths: Any) -> Any:
    given, size = as_shape(lengths[0] if len(lengths) == 1 else lengths), size_of(shape_of(x))
    shape = _resolved(given, size // max(abs(size_of(given)), 1))
    if not size or size_of(shape) != size or min(shape) < 0 or given.count(-1) > 1:
        limit("reshape() of an empty array, or to another size")
    storage, first, old, strides = layout(x)
    # Whether NumPy gives a view depends on how it has laid out the items.
    if len(old) == 1 or arrays.is_writable(storage):
        if len(old) > 1 and arrays.may_have_other_order():
            refuse("a new shape for a local array of several dimensions", "Call flatten() first.")
        if strides != arrays.c_strides(old, strides[-1]):
            limit("a new shape for part of an array")
        steps = arrays.c_strides(shape, strides[-1])
        return arrays.array_of(storage, first, shape, steps, dtype_of(x))
    return arrays.contiguous(arrays.read_only(arrays.flat_tuple(x)), shape, dtype_of(x))


@fresh
def tolist(x: Any, /) -> Any:
    if len(shape_of(x)) > 1:
        return [tolist(row) for row in arrays.rows(x)]
    if dtype_of(x) is as_dtype(bool):
        return [bool(item) for item in flat(x)]
    if dtype_of(x) is as_dtype(float):
        return [float(item) for item in flat(x)]
    return [operator.index(item) for item in flat(x)]


def tobytes(x: Any, /) -> bytes:
    size = item_size(dtype_of(x))
    data, place = [0] * (size * size_of(shape_of(x))), 0
    for item in flat(x):
        word = float_bits(float(item)) if isinstance(item, float) else int(item)
        for n in range(size):
            data[place + n] = word >> 8 * n & 255
        place += size
    return bytes(data)


def any_(x: Any, /) -> Any:
    return cast(any(flat(x)), as_dtype(bool))


def all_(x: Any, /) -> Any:
    return cast(all(flat(x)), as_dtype(bool))


def count_nonzero(x: Any, /) -> Any:
    return cast(arrays.count_true(x), result_dtype("count_nonzero", x))


def array_equal(x: Any, other: Any, /) -> bool:
    y = as_array(other)
    return shape_of(x) == shape_of(y) and all(a == b for a, b in pairs(x, y, shape_of(x)))


def sum_(x: Any, /) -> Any:
    """That of integers."""
    return cast(sum(int(item) for item in flat(x)), result_dtype("sum", x))


def norm(x: Any, /) -> Any:
    total, is_whole = 0.0, True
    for item in flat(x):
        total, is_whole = total + float(item) * float(item), is_whole and float(item).is_integer()
    if not is_whole or total >= _EXACT:
        return by_numpy("linalg.norm", x)
    return cast(math.sqrt(total), result_dtype("linalg.norm", x))


def ravel(x: Any, /) -> Any:
    return reshape(x, -1)


def tested(test: Any, x: Any) -> Any:
    """``isfinite`` or the like."""
    return collect((test(float(item)) for item in flat(x)), shape_of(x), as_dtype(bool))


def along(reduction: Any, x: Any, axis: Any = None) -> Any:
    """A reduction such as ``sum_``, of all the items or along one of two axes."""
    if axis is None:
        return reduction(x)
    storage, first, shape, strides = layout(x)
    if not -2 <= as_shape(axis)[0] < 2 or size_of(shape) == 0:
        limit("an axis that is out of range, or of an empty array")
    kept = 1 - operator.index(axis) % 2
    lines = arrays.array_of(
        storage,
        first,
        (shape[kept], shape[1 - kept]),
        (strides[kept], strides[1 - kept]),
        dtype_of(x),
    )
    return collect(map(reduction, lines), (shape[kept],), dtype_of(reduction(lines[0])))


def _extreme(is_better: Any, x: Any) -> Any:
    """The first of the best items, and its place in C order."""
    if size_of(shape_of(x)) == 0:
        limit("the least or greatest item of an empty array")
    storage, first, _, _ = layout(x)
    best, where = arrays.load(storage, first), 0
    for place, item in enumerate(flat(x)):
        if is_better(item, best):
            best, where = item, place
    return best, cast(where, as_dtype(int))


def _extreme_item(is_better: Any, x: Any) -> Any:
    best = _extreme(is_better, x)[0]
    if isinstance(best, float) and not best:
        for item in flat(x):
            if not item and float_bits(float(item)) != float_bits(float(best)):
                limit("the least or greatest of 0.0 and -0.0")
    return best


def min_(x: Any, /) -> Any:
    return _extreme_item(operator.lt, x)


def max_(x: Any, /) -> Any:
    return _extreme_item(operator.gt, x)


def argmin(x: Any, /) -> Any:
    return _extreme(operator.lt, x)[1]


def argmax(x: Any, /) -> Any:
    return _extreme(operator.gt, x)[1]


def _coordinates(place: int, shape: Any) -> Any:
    if len(shape) == 1:
        return (place,)
    return _coordinates(place // shape[-1], shape[:-1]) + (place % shape[-1],)  # noqa: RUF005


def argwhere(x: Any, /) -> Any:
    shape = shape_of(x)
    found = (n for place, item in enumerate(flat(x)) if item for n in _coordinates(place, shape))
    return collect(found, (arrays.count_true(x), len(shape)), as_dtype(int))


def _axes(shape: Any) -> Any:
    if len(shape) == 0:
        return ()
    return _axes(shape[1:]) + (len(shape) - 1,)  # noqa: RUF005


def _column(axis: int, table: Any) -> Any:
    return table[:, axis]


def nonzero(x: Any, /) -> Any:
    return each(_column, _axes(shape_of(x)), argwhere(x))


def _root(number: Any) -> float:
    if number < 0:
        limit("the square root of a negative number")
    return math.sqrt(number)


def sqrt(x: Any, /) -> Any:
    return arrays.mapped(_root, x, result_dtype("sqrt", x))


def absolute(x: Any, /) -> Any:
    return arrays.mapped(abs, x, result_dtype("absolute", x))
