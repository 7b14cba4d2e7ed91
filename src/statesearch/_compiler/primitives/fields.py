"""A type for each constant key, in dicts that serve as records.

All the values of a dict have one type, which for a record is a union. The program notes which
classes it stores under each name, in any dict, and a read by that name keeps only those options.
That is a guess which the code checks, so a wrong one is a fault and never a wrong answer.
"""

from __future__ import annotations

import operator
from collections import Counter
from types import NoneType
from typing import NamedTuple

from statesearch._compiler.ir import (
    NONE,
    STR,
    Int,
    Known,
    Reason,
    Type,
    Union,
    Value,
    class_of,
    general,
    options_of,
    union,
)
from statesearch._compiler.primitives.builder import Builder
from statesearch._compiler.primitives.table import expands
from statesearch._compiler.runtime import dicts

_SCALARS = int, float, str, NoneType
_OTHER_KIND = Reason(
    "a dict with another kind of value under this name than others like it have",
    "Use a NamedTuple.",
)


class _Stored(NamedTuple):
    """The fact that a value of this class is stored under this name, or under one that varies."""

    name: str | None
    cls: type


def _name(key: Type) -> str | None:
    return key.value if isinstance(key, Known) and type(key.value) is str else None


def _classes(option: Type) -> set[type]:
    option = general(option)
    return set(option.kinds) if isinstance(option, Int) else {class_of(option) or object}


def _column(b: Builder, table: Value, index: int) -> Type:
    """The type of a dict's keys, or of its values."""
    return b.item_type(table.type.inner[index])


def _note(b: Builder, table: Value, key: Type, value: Type) -> None:
    if str not in map(class_of, options_of(key)):
        return
    name = _name(key)
    # A dict of containers that are all alike, such as one of records, says nothing about fields.
    is_record = name is not None or isinstance(_column(b, table, 1), Union)
    for option in options_of(value):
        for cls in _classes(option):
            if is_record or issubclass(cls, _SCALARS):
                b.declare(_Stored(name, cls))


@expands(dicts.note_field, None, None, None)
def _note_field(b: Builder, table: Value, key: Value, value: Value) -> Value:
    _note(b, table, key.type, value.type)
    return Value(NONE)


@expands(dicts.note_fields, None, None)
def _note_fields(b: Builder, table: Value, other: Value) -> Value:
    values = _column(b, other, 1)
    if not isinstance(values, Union) or class_of(other.type) is Counter:
        _note(b, table, _column(b, other, 0), values)
    return Value(NONE)


@expands(dicts.as_field, None, None, None)
def _as_field(b: Builder, table: Value, key: Value, value: Value) -> Value:
    name, type_ = _name(key.type), value.type
    if name is None or not isinstance(type_, Union) or class_of(table.type) is Counter:
        return value
    if _column(b, table, 0) != STR:
        return value
    b.observe(b.environment, "mixed_columns")
    held = b.environment.classes_under(name)

    def is_under(name: str | None, option: Type) -> bool:
        return any(b.holds(_Stored(name, cls)) for cls in _classes(option))

    named = [
        option
        for option in type_.options
        if is_under(name, option) or any(issubclass(x, tuple(_classes(option))) for x in held)
    ]
    kept = [option for option in type_.options if option in named or is_under(None, option)]
    if not named or len(kept) == len(type_.options):
        return value
    is_kept, *others = (b.has_option(value, type_.options.index(option)) for option in kept)
    for other in others:
        is_kept = b.call(operator.or_, is_kept, other)
    b.check(is_kept, _OTHER_KIND)
    return b.convert(value, union(kept))
