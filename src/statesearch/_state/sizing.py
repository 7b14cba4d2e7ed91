"""Giving a shape's arrays their capacities, and other questions about shapes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import attrs

from statesearch._state.arrays import NumpyArray
from statesearch._state.packing import HIGHEST
from statesearch._state.rows import is_like, number_class, places_for
from statesearch._state.shapes import (
    AnyTuple,
    Array,
    Blank,
    Choice,
    Integer,
    Mask,
    Real,
    Record,
    Shape,
    SignedReal,
    Symbol,
)


def inner_shapes(shape: Shape) -> Iterator[Shape]:
    """The shape, and all those inside it."""
    yield shape
    for inner in [shape.member] if isinstance(shape, Mask) else _children(shape):
        yield from inner_shapes(inner)


def _children(shape: Shape) -> tuple[Shape, ...]:
    match shape:
        case Record(parts=inner) | Choice(options=inner):
            return inner
        case Array(item=item):
            return (item,)
    return ()


def is_exact(shape: Shape) -> bool:
    """Whether a value comes back from its row in the very classes that it had."""
    return not any(
        len(each.kinds) > 1 if isinstance(each, Integer) else getattr(each, "cls", None) is AnyTuple
        for each in inner_shapes(shape)
    )


def mixes_classes(shape: Shape) -> bool:
    """Whether equal values can have different rows: 1 and 1.0, or tuples of different classes."""
    choices = (each.options for each in inner_shapes(shape) if isinstance(each, Choice))
    return any(
        len({None, *map(number_class, options)}) > 2 or sum(map(_is_tuple, options)) > 1
        for options in choices
    )


def _is_tuple(shape: Shape) -> bool:
    return isinstance(shape, Record | Array) and issubclass(shape.cls, tuple)


def loses_signs(shape: Shape) -> bool:
    """Whether a ``-0.0`` in a value would come back from its row as ``0.0``."""
    return any(
        isinstance(each, Real) and not isinstance(each, SignedReal) for each in inner_shapes(shape)
    )


def is_lossless(shape: Shape) -> bool:
    """Whether no code could tell a value that comes back from its row from the one that it was."""
    arrays = (each for each in inner_shapes(shape) if isinstance(each, NumpyArray))
    has_order = any(each.parts[0].width > 1 for each in arrays)
    return is_exact(shape) and not (has_order or loses_signs(shape))


def grown(shape: Shape, values: Sequence[Any]) -> Shape:
    """The shape with room for these values. Those of another kind are passed over.

    The members of a mask are added to its universe.
    """
    if not values or not shape.sizes:
        return shape
    if isinstance(shape, Choice):
        placed = [(value, places_for(value, shape)) for value in values]
        return Choice(
            tuple(
                grown(option, [v for v, places in placed if n in places and _is_of(v, option)])
                for n, option in enumerate(shape.options)
            )
        )
    assert isinstance(shape, Record | Array)
    alike = [value for value in values if is_like(value, shape)]
    if isinstance(shape, Mask):
        assert shape.universe is not None
        shape.universe.add(frozenset().union(*alike))
        return attrs.evolve(shape, capacity=max((len(shape.universe) + 63) // 64, 1))
    if isinstance(shape, Record):
        listed = [items for items in map(shape.parts_of, alike) if len(items) == len(shape.parts)]
        columns = ([items[place] for items in listed] for place in range(len(shape.parts)))
        return type(shape)(shape.cls, tuple(map(grown, shape.parts, columns)))
    lengths = {*map(len, map(shape.parts_of, alike)), shape.capacity} - {-1}
    capacity = max(lengths, default=-1)
    if shape.varies and capacity > shape.capacity:
        capacity = max(capacity, shape.capacity * 3 // 2)  # Each growth costs a repacking.
    item = shape.item
    if item.sizes:
        item = grown(item, [each for value in alike for each in shape.parts_of(value)])
    return type(shape)(shape.cls, item, capacity, shape.varies or len(lengths) > 1)


def _is_of(value: Any, shape: Shape) -> bool:
    """Whether a value could fit the shape, if its arrays were long enough."""
    match shape:
        case _ if number_class(shape):
            return hasattr(value, "__int__") or isinstance(value, complex)
        case Symbol(cls=cls):
            return isinstance(value, cls)
        case Blank():
            return True
        case Choice(options=options):
            return any(_is_of(value, option) for option in options)
        case Record(parts=inner):
            items = shape.parts_of(value) if is_like(value, shape) else None
            return items is not None and len(items) == len(inner) and all(map(_is_of, items, inner))
        case Mask(member=item) | Array(item=item):
            return is_like(value, shape) and all(_is_of(x, item) for x in shape.parts_of(value))
    return value is None


def unsized(shape: Shape) -> Shape:
    """The shape as the compiler gives it, with no capacities."""
    match shape:
        case Choice(options=options):
            return Choice(tuple(map(unsized, options)))
        case Record(cls=cls, parts=inner):
            return type(shape)(cls, tuple(map(unsized, inner)))
        case Mask():
            return attrs.evolve(shape, capacity=-1)
        case Array(cls=cls, item=item):
            return type(shape)(cls, unsized(item))
    return shape


def sized_as(shape: Shape, model: Shape) -> Shape | None:
    """The shape with capacities that give it the very rows of ``model``, if there are any."""
    if not isinstance(shape, Record | Array | Choice):
        return shape if shape == model or (isinstance(shape, Real) and model == Real()) else None
    if not isinstance(model, Record | Array | Choice):
        return None
    if getattr(shape, "cls", None) is not getattr(model, "cls", None):
        return None
    if isinstance(shape, Array):
        items = {sized_as(shape.item, each) for each in _children(model)} or {shape.item}
        if len(items) > 1 or (item := items.pop()) is None:
            return None
        if isinstance(model, Array):
            return attrs.evolve(model, item=item)
        return Array(shape.cls, item, len(_children(model)))
    theirs = _children(model)
    if isinstance(model, Array):
        if model.varies:
            return None
        theirs *= model.capacity
    inner = tuple(filter(None, map(sized_as, _children(shape), theirs)))
    if not len(inner) == len(theirs) == len(_children(shape)):
        return None
    return Choice(inner) if isinstance(shape, Choice) else type(shape)(shape.cls, inner)


def peers(shape: Shape, at: int = 0) -> list[int]:
    """For each leaf, the first that holds the same part of another item in an array that varies.

    Items move about in such an array, and its last places are seldom used at first.
    """
    if isinstance(shape, Array) and shape.varies:
        return [at, *peers(shape.item, at + 1) * shape.capacity]
    if not any(shape.sizes[1::2]):
        return list(range(at, at + shape.width))
    found = [at] * isinstance(shape, Choice)
    for inner in _children(shape) * (shape.capacity if isinstance(shape, Array) else 1):
        found += peers(inner, at + len(found))
    return found


def longest(shape: Shape) -> list[int]:
    """A row with each array's greatest length, the bits that masks use, and otherwise zeros."""
    if not shape.sizes:
        return [0] * shape.width
    if isinstance(shape, Mask):
        bits = (1 << len(shape.universe or ())) - 1
        return [bits >> 64 * word & HIGHEST for word in range(shape.capacity)]
    if isinstance(shape, Array):
        return [shape.capacity] * shape.varies + longest(shape.item) * shape.capacity
    return [0] * isinstance(shape, Choice) + [
        x for inner in _children(shape) for x in longest(inner)
    ]
