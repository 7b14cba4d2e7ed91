"""NumPy's arrays: making, indexing and broadcasting them. ``ir.arrays`` gives their layout.

A shape is a tuple of known length, so recursion on one ends while compiling. A dtype is a class of
NumPy's scalars. Arithmetic is that of those scalars, which faults where NumPy wraps or warns.
"""

# ruff: noqa: RUF005
# Adding tuples keeps their length known.

from __future__ import annotations

from typing import Any

from statesearch._compiler.operations import limit, only_compiled, refuse
from statesearch._compiler.runtime.intrinsics import view
from statesearch._compiler.runtime.sequences import slice_indices


def as_array(value: Any) -> Any:
    """An array or a number as it is, and nested sequences as a new array."""
    only_compiled()


def layout(array: Any) -> Any:
    """The storage, first place, shape and strides. A number is its own storage, of shape ``()``."""
    only_compiled()


def array_of(storage: Any, first: int, shape: Any, strides: Any, dtype: Any) -> Any:
    """The array with this layout, or its one item if the shape is ``()``."""
    only_compiled()


def load(storage: Any, place: int) -> Any:
    """The item at a place."""
    only_compiled()


def is_writable(storage: Any) -> bool:
    """Whether it may be one that the compiled code made."""
    only_compiled()


def read_only(items: Any) -> Any:
    """A tuple's items, as storage that cannot be changed."""
    only_compiled()


def cast(number: Any, dtype: Any) -> Any:
    """The number as a scalar of that dtype. It is a fault if it does not fit."""
    only_compiled()


def dtype_of(value: Any) -> Any:
    """That which ``numpy.array`` gives the value, if it holds every class that it may."""
    only_compiled()


def has_dtype(number: Any, dtype: Any) -> bool:
    """Whether the number is sure to have that dtype."""
    only_compiled()


def result_dtype(function: Any, *operands: Any) -> Any:
    """That of what NumPy gives for arrays and numbers of these types."""
    only_compiled()


def is_nested(value: Any) -> bool:
    """Whether it is a tuple, a list or a range."""
    only_compiled()


def index_parts(index: Any, dimensions: Any) -> Any:
    """An index as a tuple of known length, of ints and of slices as ``(start, stop, step)``."""
    only_compiled()


def note_other_order() -> None:
    """Say that the program has arrays whose items may not lie in C order."""
    only_compiled()


def may_have_other_order() -> bool:
    """Whether that has been said."""
    only_compiled()


def shape_of(array: Any) -> Any:
    return layout(array)[2]


def size_of(shape: Any) -> int:
    if len(shape) == 0:
        return 1
    return int(shape[0] * size_of(shape[1:]))


def c_strides(shape: Any, unit: int) -> Any:
    """The strides of items that lie in C order, ``unit`` places apart."""
    if len(shape) == 0:
        return ()
    return (unit * size_of(shape[1:]),) + c_strides(shape[1:], unit)


def contiguous(storage: Any, shape: Any, dtype: Any) -> Any:
    """The array whose items are those of the storage, in C order."""
    return array_of(storage, 0, shape, c_strides(shape, 1), dtype)


def new_storage(count: int, dtype: Any) -> Any:
    """Zeros. All storage is made here, so that arrays of one dtype have one type."""
    return [cast(0, dtype)] * count


def collect(numbers: Any, shape: Any, dtype: Any) -> Any:
    """A new array of just so many numbers as the shape has room for."""
    storage, place = new_storage(size_of(shape), dtype), 0
    for number in numbers:
        storage[place] = cast(number, dtype)
        place += 1  # noqa: SIM113
    return contiguous(storage, shape, dtype)


def _places(shape: Any, p: int, p_strides: Any, q: int, q_strides: Any) -> Any:
    """The places of the items of two arrays of one shape, in C order."""
    if len(shape) == 0:
        yield p, q
    else:
        for n in range(shape[0]):
            p_row, q_row = p + n * p_strides[0], q + n * q_strides[0]
            yield from _places(shape[1:], p_row, p_strides[1:], q_row, q_strides[1:])


def flat(array: Any) -> Any:
    """The items in C order."""
    storage, first, shape, strides = layout(array)
    for place, _ in _places(shape, first, strides, first, strides):
        yield load(storage, place)


def flat_tuple(array: Any) -> Any:
    return view(layout(copy(array))[0])


def converted(array: Any, dtype: Any) -> Any:
    return collect(flat(array), shape_of(array), dtype)


def copy(array: Any, /) -> Any:
    return converted(array, dtype_of(array))


def _nested_shape(value: Any) -> Any:
    if not is_nested(value):
        return shape_of(value)
    if len(value) == 0:
        limit("an array made of an empty sequence")
    return (len(value),) + _nested_shape(value[0])


def _leaves(value: Any, shape: Any) -> Any:
    if not is_nested(value):
        if shape_of(value) != shape:
            limit("an array made of sequences of different lengths")
        yield from flat(value)
    elif len(shape) == 0 or len(value) != shape[0]:
        limit("an array made of sequences of different lengths")
    else:
        for each in value:
            yield from _leaves(each, shape[1:])


def from_nested(value: Any, dtype: Any) -> Any:
    """``numpy.array`` of sequences. The dtype may be ``None``."""
    shape = _nested_shape(value)
    if dtype is not None:
        return collect(_leaves(value, shape), shape, dtype)
    widest = dtype_of(value)
    for number in _leaves(value, shape):
        if has_dtype(number, widest):
            return collect(_leaves(value, shape), shape, widest)
    limit("an array whose dtype varies")


def broadcast_shape(a: Any, b: Any) -> Any:
    if len(a) == 0:
        return b
    if len(b) == 0:
        return a
    return broadcast_shape(a[:-1], b[:-1]) + (b[-1] if a[-1] == 1 else a[-1],)


def _stretched(shape: Any, strides: Any, wanted: Any) -> Any:
    """The strides by which an array has the shape that is wanted."""
    if len(shape) > len(wanted):
        limit("arrays whose shapes do not match")
    if len(wanted) == 0:
        return ()
    if len(shape) < len(wanted):
        return (0,) + _stretched(shape, strides, wanted[1:])
    if shape[0] != wanted[0] and shape[0] != 1:
        limit("arrays whose shapes do not match")
    stride = 0 if shape[0] == 1 else strides[0]
    return (stride,) + _stretched(shape[1:], strides[1:], wanted[1:])


def pairs(x: Any, y: Any, shape: Any) -> Any:
    """The items of two arrays or numbers, both broadcast to a shape."""
    xs, p, x_shape, x_strides = layout(x)
    ys, q, y_shape, y_strides = layout(y)
    x_steps, y_steps = _stretched(x_shape, x_strides, shape), _stretched(y_shape, y_strides, shape)
    for i, j in _places(shape, p, x_steps, q, y_steps):
        yield load(xs, i), load(ys, j)


def _select(first: int, shape: Any, strides: Any, index: Any) -> Any:
    """The first place, shape and strides of what an index picks."""
    if len(index) == 0:
        return first, shape, strides
    part, length, stride = index[0], shape[0], strides[0]
    if isinstance(part, tuple):
        start, _, count = slice_indices(length, part[0], part[1], part[2])
        at, inner, steps = _select(first + start * stride, shape[1:], strides[1:], index[1:])
        return at, (count,) + inner, (stride * part[2],) + steps
    if not -length <= part < length:
        raise IndexError
    at = first + (part + length if part < 0 else part) * stride
    return _select(at, shape[1:], strides[1:], index[1:])


def get_item(array: Any, index: Any) -> Any:
    storage, first, shape, strides = layout(array)
    at, inner, steps = _select(first, shape, strides, index_parts(index, shape))
    return array_of(storage, at, inner, steps, dtype_of(array))


def set_item(array: Any, index: Any, value: Any) -> None:
    storage, first, shape, strides = layout(array)
    at, inner, steps = _select(first, shape, strides, index_parts(index, shape))
    if len(inner) == 0:
        storage[at] = cast(value, dtype_of(array))
        return
    # The copy is needed where the value is a view of the same storage.
    items, start, given, given_steps = layout(converted(as_array(value), dtype_of(array)))
    for i, j in _places(inner, at, steps, start, _stretched(given, given_steps, inner)):
        storage[i] = load(items, j)


def count_true(array: Any) -> int:
    return sum(1 for item in flat(array) if item)


def _masked_places(array: Any, mask: Any) -> Any:
    _, first, shape, strides = layout(array)
    flags, start, mask_shape, mask_strides = layout(mask)
    if len(mask_shape) != len(shape):
        refuse("a mask with other dimensions than its array", "Loop over the rows.")
    if mask_shape != shape:
        limit("arrays whose shapes do not match")
    for i, j in _places(shape, first, strides, start, mask_strides):
        if load(flags, j):
            yield i


def get_masked(array: Any, mask: Any) -> Any:
    items = (load(layout(array)[0], place) for place in _masked_places(array, mask))
    return collect(items, (count_true(mask),), dtype_of(array))


def get_listed(array: Any, places: Any) -> Any:
    """The rows, or the items, at some places."""
    index, shape = as_array(places), shape_of(array)
    items = (item for place in flat(index) for item in flat(array[place]))
    return collect(items, shape_of(index) + shape[1:], dtype_of(array))


def set_masked(array: Any, mask: Any, number: Any) -> None:
    storage, item = layout(array)[0], cast(number, dtype_of(array))
    if storage is layout(mask)[0]:
        limit("a mask that is a view of the array that it changes")
    for place in _masked_places(array, mask):
        storage[place] = item


def rows(array: Any) -> Any:
    """What a loop over an array gives."""
    storage, first, shape, strides = layout(array)
    for n in range(shape[0]):
        yield array_of(storage, first + n * strides[0], shape[1:], strides[1:], dtype_of(array))


def transposed(array: Any, /) -> Any:
    storage, first, shape, strides = layout(array)
    note_other_order()
    return array_of(storage, first, shape[::-1], strides[::-1], dtype_of(array))


def mapped(function: Any, x: Any, dtype: Any) -> Any:
    return collect((function(cast(a, dtype)) for a in flat(x)), shape_of(x), dtype)


def unary(function: Any, x: Any) -> Any:
    return mapped(function, x, result_dtype(function, x))


def _fitted(operand: Any, dtype: Any) -> Any:
    """NumPy refuses an int that does not fit the dtype, even beside an empty array."""
    return cast(operand, dtype) if len(shape_of(operand)) == 0 else operand


def arithmetic(function: Any, x: Any, y: Any) -> Any:
    dtype, shape = result_dtype(function, x, y), broadcast_shape(shape_of(x), shape_of(y))
    both = pairs(_fitted(x, dtype), _fitted(y, dtype), shape)
    return collect((function(cast(a, dtype), cast(b, dtype)) for a, b in both), shape, dtype)


def comparison(function: Any, x: Any, y: Any) -> Any:
    dtype, shape = result_dtype(function, x, y), broadcast_shape(shape_of(x), shape_of(y))
    return collect((function(a, b) for a, b in pairs(x, y, shape)), shape, dtype)
