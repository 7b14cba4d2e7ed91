"""Taking apart the arguments of a call of NumPy, and putting together its result."""

from __future__ import annotations

from typing import Any

from statesearch._compiler.operations import limit, only_compiled
from statesearch._compiler.runtime import arrays
from statesearch._compiler.runtime.intrinsics import each, view

MOST_ITEMS = 4096


def by_numpy(name: str, /, *arguments: Any) -> Any:
    """What the function of that name gives."""
    only_compiled()


def payload(value: Any) -> Any:
    """An argument as plain numbers, in tuples."""
    only_compiled()


def of_items(items: Any) -> Any:
    return view([payload(item) for item in items])


def _in_items(stride: int, unit: int) -> int:
    if stride % unit:
        limit("an array whose items overlap")
    return stride // unit


def of_array(array: Any, unit: int) -> Any:
    """``unit`` is the stride from one item to the next."""
    _, _, shape, strides = arrays.layout(array)
    if arrays.size_of(shape) > MOST_ITEMS:
        limit("a call of NumPy on an array this large")
    return shape, each(_in_items, strides, unit), of_items(arrays.flat(array))


def _picked(place: int, numbers: Any, unit: int) -> int:
    return int(numbers[place] * unit)


def as_array(piece: Any, axes: Any, convert: Any, dtype: Any) -> Any:
    """``axes`` is a tuple of known length, from 0."""
    return arrays.collect(map(convert, piece[1]), each(_picked, axes, piece[0], 1), dtype)


def as_view(piece: Any, axes: Any, array: Any, unit: int) -> Any:
    storage, first, _, _ = arrays.layout(array)
    shape, strides = each(_picked, axes, piece[0], 1), each(_picked, axes, piece[1][1:], unit)
    return arrays.array_of(
        storage, first + piece[1][0] * unit, shape, strides, arrays.dtype_of(array)
    )
