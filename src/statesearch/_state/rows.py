"""Values as rows of leaves, and back."""

from __future__ import annotations

import functools
import numbers
import struct
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import Enum
from itertools import repeat, starmap
from typing import Any

from statesearch._inspect import rebuild
from statesearch._state.arrays import NumpyArray, NumpyReal, float64
from statesearch._state.numbers import Number
from statesearch._state.packing import HIGHEST, LOWEST, Column
from statesearch._state.shapes import (
    AnyTuple,
    Array,
    Blank,
    Choice,
    Compared,
    Defaulting,
    Integer,
    Mask,
    Pairs,
    Real,
    Record,
    Shape,
    SignedReal,
    Symbol,
)
from statesearch._state.symbols import Symbols


class DoesNotFit(ValueError):
    """No value of the shape equals this one."""


def is_like(value: object, shape: Record | Array) -> bool:
    """Whether a value can equal one of the shape's class."""
    cls = shape.cls
    if type(value) is defaultdict and isinstance(shape, Pairs):
        return cls is dict
    return isinstance(value, tuple) if issubclass(cls, tuple) else type(value) is cls


def _has_class(value: object, shape: Shape) -> bool:
    """Whether this is the shape of a record or an array of the value's very class."""
    return isinstance(shape, Record | Array) and shape.cls is type(value)


def is_unordered(shape: Shape) -> bool:
    """Whether this is the shape of a set, or of a dict in a key."""
    return isinstance(shape, Pairs) or (isinstance(shape, Array) and shape.cls in (set, frozenset))


def number_class(shape: Shape) -> type | None:
    """``int``, ``float``, ``complex`` or ``Fraction``, if this is the shape of a number."""
    if isinstance(shape, Record):
        return shape.cls if shape.cls is complex or isinstance(shape, Number) else None
    return int if isinstance(shape, Integer) else float if isinstance(shape, Real) else None


def flatten(value: object, shape: Shape, symbols: Symbols) -> list[int]:
    """The row for a value.

    :raises DoesNotFit: if the shape has none for it.
    """
    row: list[int] = []
    _extend(row, value, shape, symbols)
    return row


def _extend(row: list[int], value: Any, shape: Shape, symbols: Symbols) -> None:
    if isinstance(shape, Integer):
        row.append(_leaf(value))
    elif isinstance(shape, Real):
        row.append(_real_leaf(value, shape))
    elif isinstance(shape, Symbol):
        row.append(_symbol_leaf(value, shape.cls, symbols))
    elif isinstance(shape, Record):
        if shape.cls is complex and isinstance(value, numbers.Complex):
            value = complex(value)
        is_alike = isinstance(shape, Number) or is_like(value, shape)
        if not is_alike or len(items := shape.parts_of(value)) != len(shape.parts):
            raise DoesNotFit
        for item, part in zip(items, shape.parts, strict=True):
            _extend(row, item, part, symbols)
    elif isinstance(shape, Mask):
        row += _mask_leaves(value, shape)
    elif isinstance(shape, Array):
        _extend_by_array(row, value, shape, symbols)
    elif isinstance(shape, Choice):
        _extend_by_choice(row, value, shape, symbols)
    elif value is not None and not isinstance(shape, Blank):
        raise DoesNotFit


def _leaf(value: Any) -> int:
    try:
        leaf = value if type(value) is int else int(value)
    except (TypeError, ValueError, ArithmeticError):
        raise DoesNotFit from None
    if leaf != value or not LOWEST <= leaf <= HIGHEST:
        raise DoesNotFit
    return leaf


def _symbol_leaf(value: Any, cls: type, symbols: Symbols) -> int:
    if isinstance(value, cls):
        number = symbols[cls].find(value)
    elif issubclass(cls, Enum) and cls.__eq__ is not object.__eq__:
        # A member of an IntEnum, say, equals its plain value.
        number = next((n for n, x in enumerate(symbols[cls].values) if x == value), None)
    else:
        number = None
    if number is None:
        raise DoesNotFit
    return number


def _real_leaf(value: Any, shape: Real) -> int:
    try:
        number = float(value.real) if isinstance(shape, SignedReal) else float(value.real) + 0.0
    except (AttributeError, TypeError, ArithmeticError):
        raise DoesNotFit from None
    if number != value:
        raise DoesNotFit
    return int.from_bytes(struct.pack(">d", number), "little", signed=True)


def _as_real(leaf: int) -> float:
    return float(struct.unpack(">d", leaf.to_bytes(8, "little", signed=True))[0])


def _mask_leaves(value: Any, shape: Mask) -> Sequence[int]:
    if type(value) is not frozenset or shape.universe is None:
        raise DoesNotFit
    words = max(shape.capacity, 0)
    if (mask := shape.universe.mask_of(value)) >> 64 * words:
        raise DoesNotFit
    return struct.unpack(f"<{words}q", mask.to_bytes(8 * words, "little"))


def _as_members(shape: Mask, words: Sequence[int]) -> frozenset[Any]:
    assert shape.universe is not None
    mask = int.from_bytes(struct.pack(f"<{len(words)}q", *words), "little")
    return frozenset(shape.universe.members_of(mask))


def _extend_by_array(row: list[int], value: Any, shape: Array, symbols: Symbols) -> None:
    if shape.cls is str and isinstance(value, str):
        value = str.__str__(value)
    if not is_like(value, shape):
        raise DoesNotFit
    spare = shape.capacity - len(items := shape.parts_of(value))
    if spare < 0 or (spare and not shape.varies):
        raise DoesNotFit
    if shape.varies:
        row.append(len(items))
    if is_unordered(shape):
        for leaves in sorted(flatten(item, shape.item, symbols) for item in items):
            row += leaves
    elif isinstance(shape.item, Integer):
        row += map(_leaf, items)
    elif shape.cls is str and value.isascii():
        row += value.encode()
    else:
        for item in items:
            _extend(row, item, shape.item, symbols)
    row += [0] * (spare and spare * shape.item.width)


def places_for(value: object, shape: Choice) -> list[int]:
    """The options that a value may take. A tuple takes no other class, if its own is there."""
    options = list(enumerate(shape.options))
    if isinstance(value, tuple) and any(_has_class(value, option) for _, option in options):
        return [n for n, x in options if _has_class(value, x) or isinstance(x, Symbol)]
    return [n for n, _ in options]


def _extend_by_choice(row: list[int], value: Any, shape: Choice, symbols: Symbols) -> None:
    def misfit(number: int) -> tuple[bool, bool]:
        """A number keeps its class if it can, and an object its identity."""
        option = shape.options[number]
        return not isinstance(value, number_class(option) or ()), not isinstance(option, Symbol)

    for number in sorted(places_for(value, shape), key=misfit):
        try:
            leaves = flatten(value, shape.options[number], symbols)
        except DoesNotFit:
            continue
        before = sum(option.width for option in shape.options[:number])
        row += [number, *[0] * before, *leaves, *[0] * (shape.width - 1 - before - len(leaves))]
        return
    raise DoesNotFit


def read(shape: Shape, columns: Iterator[Column], count: int, symbols: Symbols) -> Iterable[Any]:
    """The values of ``count`` rows, in the user's own types. It takes their leaves' columns.

    The zeros that fill unused places are read too, and then dropped.
    """
    match shape:
        case Integer(kinds=kinds):
            if int in kinds or len(kinds) != 1:
                return next(columns)
            return map(functools.partial(_as_kind, next(iter(kinds))), next(columns))
        case Blank(empty=empty):
            return starmap(empty, repeat((), count))
        case NumpyReal():
            return map(float64(), map(_as_real, next(columns)))
        case Real():
            return map(_as_real, next(columns))
        case Symbol(cls=cls):
            return map((symbols[cls].values or [None]).__getitem__, next(columns))
        case Choice(options=options):
            chosen = next(columns)
            return map(tuple.__getitem__, _side_by_side(options, columns, count, symbols), chosen)
        case Compared(parts=inner):
            return _side_by_side(inner, columns, count, symbols)
        case NumpyArray(parts=inner):
            return starmap(shape.rebuild, _side_by_side(inner, columns, count, symbols))
        case Defaulting(parts=inner):
            return starmap(_as_defaultdict, _side_by_side(inner, columns, count, symbols))
        case Number(parts=inner):
            return map(shape.rebuild, _side_by_side(inner, columns, count, symbols))
        case Record(cls=cls, parts=inner):
            return _as_class(cls, _side_by_side(inner, columns, count, symbols))
        case Mask(item=item, capacity=capacity):
            words = _side_by_side([item] * capacity, columns, count, symbols)
            return map(functools.partial(_as_members, shape), words)
        case Array(cls=cls, item=item, capacity=capacity, varies=varies):
            lengths = next(columns) if varies else ()
            items = _side_by_side([item] * capacity, columns, count, symbols)
            if varies:
                items = map(tuple.__getitem__, items, map(slice, lengths))
            return _as_class(cls, items)
    return repeat(None, count)


def _side_by_side(
    shapes: Sequence[Shape], columns: Iterator[Column], count: int, symbols: Symbols
) -> Iterable[Any]:
    values = [read(shape, columns, count, symbols) for shape in shapes]
    return zip(*values, strict=True) if values else repeat((), count)


def _as_class(cls: type, tuples: Iterable[tuple[Any, ...]]) -> Iterable[Any]:
    return tuples if cls in (tuple, AnyTuple) else map(functools.partial(rebuild, cls), tuples)


def _as_defaultdict(default: object, items: dict[Any, Any]) -> defaultdict[Any, Any]:
    return defaultdict(None if default is None else type(default), items)


def _as_kind(kind: type, leaf: int) -> Any:
    try:
        value = kind(leaf)
    except OverflowError:
        return leaf
    return value if value == leaf else leaf
