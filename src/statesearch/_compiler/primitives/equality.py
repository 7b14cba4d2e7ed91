"""Which objects become keys through ``equality_key``, and the helpers that such a key calls."""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Sequence

from statesearch._compiler.ir import (
    BOOL,
    FALSE,
    TRUE,
    Record,
    Seq,
    Type,
    Value,
    class_of,
    general,
    is_tuple_class,
)
from statesearch._compiler.primitives import instances, tables
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, constant_of, known
from statesearch._compiler.primitives.table import expands
from statesearch._compiler.runtime import equality
from statesearch._inspect import as_hashed, equality_key, is_value, shows_order


def is_compared(type_: Type) -> bool:
    """Whether a key holds what the value's ``equality_key`` gives, in place of the value.

    A record that compares all its fields needs that only if some cannot be hashed.
    """
    if not (isinstance(cls := class_of(type_), type) and equality_key(cls)):
        return False
    return not is_value(cls) or any(map(_is_unhashable, type_.inner))


def _is_unhashable(type_: Type) -> bool:
    if isinstance(cls := class_of(type_), type):
        if cls.__hash__ is None:
            return True
        if not (is_tuple_class(cls) or is_value(cls)):
            return False
    return any(map(_is_unhashable, type_.inner))


def _may_hold_dicts(type_: Type) -> bool:
    classes = [cls for cls in map(class_of, type_.walk()) if isinstance(cls, type)]
    return any(issubclass(cls, dict) or equality_key(cls) for cls in classes)


def _any_shows_order(b: Builder, parts: Sequence[Value]) -> Value:
    answer = Value(FALSE)
    for part in parts:
        answer = b.call(operator.or_, answer, b.call(shows_order, part, known(False)))
    return answer


@expands(shows_order, p.anything, p.constant)
def _shows_order(b: Builder, value: Value, is_sorted: Value) -> Value:
    type_, cls = value.type, class_of(value.type)
    b.observe_inside(type_)
    if not (isinstance(cls, type) and _may_hold_dicts(type_)):
        return Value(FALSE)
    if issubclass(cls, dict):
        if not constant_of(is_sorted) or issubclass(cls, Counter):
            return Value(TRUE)
        return b.call(equality.any_shows_order, b.part(tables.as_table(b, value), 1))
    if isinstance(type_, Seq) and is_tuple_class(cls):
        return b.call(equality.any_shows_order, b.recast(Seq(tuple, type_.item), value))
    if cls is list:
        return b.call(equality.any_shows_order, value)
    if is_tuple_class(cls) or is_value(cls):
        return _any_shows_order(b, instances.fields_of(b, value))
    if equality_key(cls):
        return _any_shows_order(b, b.parts(tables.compared_parts(b, value, "row")))
    return Value(FALSE)


@expands(as_hashed, p.anything)
def _as_hashed(b: Builder, value: Value) -> Value:
    type_ = value.type
    if p.number(type_) and general(type_) != BOOL:
        is_last = b.call(bool, b.call(operator.eq, value, known(-1)))
        return b.choose(is_last, lambda: known(-2.0 if p.real(type_) else -2), lambda: value)
    if isinstance(type_, Record) and is_tuple_class(type_.cls):
        return b.pack(tuple, [b.call(as_hashed, part) for part in b.parts(value)])
    if isinstance(type_, Seq) and is_tuple_class(type_.cls):
        return b.call(equality.hashed_items, b.recast(Seq(tuple, type_.item), value))
    return value
