"""Finding a call's entry in the table, or working the call out now if all of it is known."""

from __future__ import annotations

import functools
import inspect
import operator
from collections.abc import Callable, Mapping, Sequence
from types import NoneType
from typing import Any

from statesearch._compiler import runtime
from statesearch._compiler.backend import signed
from statesearch._compiler.ir import (
    LABEL,
    NONE,
    SCALARS,
    Failure,
    Known,
    Reason,
    Refusal,
    Type,
    Union,
    Value,
    class_of,
    describe,
    name_of,
    raising,
)
from statesearch._compiler.primitives.builder import Builder, known
from statesearch._compiler.primitives.showing import USES_A_LABEL
from statesearch._compiler.primitives.table import entries_of

_SIGNS = {
    **{"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%"},
    **{"pow": "**", "lshift": "<<", "rshift": ">>", "and_": "&", "or_": "|", "xor": "^"},
    **{"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">=", "matmul": "@"},
}
_PHRASES = {
    "getitem": "indexing {0} with {1}",
    "setitem": "setting an item of {0}",
    "delitem": "deleting an item of {0}",
    "contains": "looking for {1} in {0}",
    "iterable": "a loop over {0}",
    "characters": "{0} in place of a string",
    "bool": "the truth of {0}",
    **{name: f"`{sign}` between {{0}} and {{1}}" for name, sign in _SIGNS.items()},
}
_PURE = {
    *(getattr(operator, name) for name in (*_SIGNS, "neg", "pos", "getitem", "contains", "index")),
    *(abs, bool, chr, float, format, int, len, ord, int.bit_length, int.bit_count),
}
_NEED_A_VALUE = {
    *(getattr(operator, name) for name in ("neg", "pos", "invert", "index", "contains")),
    *(operator.getitem, operator.setitem, operator.delitem, runtime.iterable),
    *(abs, chr, float, int, iter, len, ord, reversed),
}
_ON_NUMBERS_AND_SEQUENCES = {
    getattr(operator, name) for name in (*_SIGNS, "getitem") if name not in ("eq", "ne")
}
_GROWING = operator.mul, operator.pow, operator.lshift
_LARGEST_FOLDED = 4096

_signature = functools.cache(inspect.signature)


def has_primitive(function: object) -> bool:
    """Whether the table has an entry for this function."""
    return bool(entries_of(function))


def apply_primitive(
    b: Builder,
    function: object,
    arguments: Sequence[Value],
    keywords: Mapping[str, Value],
    otherwise: Callable[[Sequence[Value]], Value | None] = lambda _: None,
) -> Value:
    """Lower a call by the first entry that matches. ``otherwise`` gets a try if none does."""
    entries, types = entries_of(function), [value.type for value in arguments]
    classes = set(map(type, types))
    for place, type_ in enumerate(types) if Union in classes else ():
        if type(type_) is Union and any(any(e.operands[place : place + 1]) for e in entries):

            def arm(option: Value, place: int = place) -> Value:
                narrowed = [*arguments[:place], option, *arguments[place + 1 :]]
                return apply_primitive(b, function, narrowed, keywords, otherwise)

            return b.split(arguments[place], arm)
    if classes == {Known} and not keywords:
        constants = [t.value for t in types if type(t) is Known and type(t.value) in SCALARS]
        if len(constants) == len(types) and (folded := _fold(b, function, constants)) is not None:
            return folded
    if (lower := b.chosen.get(key := (id(function), *keywords, *types))) is None:
        lower = b.chosen[key] = _choose(function, types, keywords)
    try:
        if lower is not None:
            return lower(b, *arguments, **keywords)
        if (result := otherwise(arguments)) is not None:
            return result
        raise _no_entry(function, arguments)
    except Refusal:
        if any(LABEL in type_.walk() for type_ in types):
            b.declare(USES_A_LABEL)
        raise


def _choose(
    function: object, types: Sequence[Type], keywords: Mapping[str, Value]
) -> Callable[..., Value] | None:
    for entry in entries_of(function):
        if entry.matches(types, bool(keywords)):
            if entry.takes_more:
                try:
                    _signature(entry.lower).bind(None, *types, **keywords)
                except TypeError:
                    raise Refusal(f"{name_of(function)}() with these arguments") from None
            return entry.lower
    return None


def _fold(b: Builder, function: Any, constants: Sequence[Any]) -> Value | None:
    is_pure = function in _PURE or getattr(function, "__objclass__", None) is str
    if not is_pure:
        return None
    grows = function in _GROWING and (function is not operator.mul or str in map(type, constants))
    sizes = constants if function is operator.mul else constants[1:]
    if grows and any(isinstance(size, int) and abs(size) > _LARGEST_FOLDED for size in sizes):
        return None
    try:
        result = function(*constants)
    except Exception as error:
        raise Failure(raising(type(error), "an operation that raises an exception")) from None
    if type(result) is int and not b.is_checked:
        return known(signed(result))
    return known(result) if type(result) in SCALARS and result == result else None


def _no_entry(function: object, arguments: Sequence[Value]) -> Failure:
    name, operands = name_of(function), [describe(value.type) for value in arguments]
    what = f"{name}() of {' and '.join(operands) or 'nothing'}"
    if name in _PHRASES and len(operands) >= _PHRASES[name].count("{"):
        what = _PHRASES[name].format(*operands)
    if NONE in (value.type for value in arguments):
        is_sure = _rejects_none(function, [class_of(value.type) for value in arguments])
        return Failure(raising(TypeError, what) if is_sure else Reason(what))
    return Refusal(what)


def _rejects_none(function: object, classes: Sequence[type]) -> bool:
    """Whether Python is sure to raise ``TypeError``, given that one of the operands is ``None``."""
    if function in _NEED_A_VALUE and classes[0] is NoneType:
        return True
    is_formatting = function is operator.mod and classes[0] is str
    is_plain = {*classes} <= {*SCALARS, tuple, list}
    return function in _ON_NUMBERS_AND_SEQUENCES and is_plain and not is_formatting
