"""``copy`` and ``deepcopy`` of objects and nested containers, and a round trip through ``pickle``.

A deep copy shares its parts just as the original does. Rows and the data do not keep which parts
are shared, so it is a fault to copy a value that has any, or to keep one as a state.
"""

from __future__ import annotations

import collections
import copy
import enum
import operator
import pickle
import zlib
from functools import partial

from statesearch._compiler.data import Read
from statesearch._compiler.ir import (
    ABSENT,
    BOOL,
    INT,
    NONE,
    Buffer,
    Form,
    Known,
    List,
    Mutable,
    Object,
    Opaque,
    Reason,
    Record,
    Refusal,
    Seq,
    Symbol,
    Type,
    Value,
    class_of,
    describe,
    is_constant,
    options_of,
)
from statesearch._compiler.primitives import instances
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, known
from statesearch._compiler.primitives.table import expands
from statesearch._compiler.runtime import copies, deques, view
from statesearch._inspect import fields, is_frozen, is_plain_class, own_method

_COPIES_DATA = "makes deep copies of data or of states"
_SHARED = Reason(
    "deepcopy(), where the data or the start holds the same list or object twice",
    "Make each row afresh, as in [[0] * n for _ in range(n)].",
)
_PROTOCOL = "__reduce__", "__reduce_ex__", "__getstate__", "__setstate__"
_CHANGING = list, dict, set, bytearray, collections.deque


class _Pickled:
    """Stands for the class of what ``pickle.dumps`` gives."""


def _can_change(type_: Type) -> bool:
    """Whether the value itself can, as opposed to its parts."""
    cls = class_of(type_)
    if isinstance(type_, Known) and is_constant(type_.value):
        return False
    if isinstance(type_, Buffer | Mutable | Opaque):
        return cls is not bytes
    if not isinstance(cls, type) or issubclass(cls, enum.Enum | tuple):
        return False
    is_object = is_plain_class(cls) and not (isinstance(type_, Record) and is_frozen(cls))
    return is_object or issubclass(cls, _CHANGING)


def _is_fixed(type_: Type) -> bool:
    """Whether nothing in the value can change, so that it is its own copy."""
    if _can_change(type_) or _has_hook(type_):
        return False
    return all(map(_is_fixed, _keys(type_) if class_of(type_) is frozenset else type_.inner))


def _has_hook(type_: Type) -> bool:
    is_class = isinstance(cls := class_of(type_), type) and not issubclass(cls, enum.Enum)
    return is_class and own_method(cls, "__deepcopy__") is not None


def _keys(table: Type) -> list[Type]:
    """The types of a table's keys, but for those that compare by value and so may be shared."""
    keys = [key for held in options_of(table.inner[0]) for key in options_of(held.inner[0])]
    return [key for key in keys if not own_method(class_of(key) or object, "__eq__")]


def _has_fixed_parts(b: Builder, type_: Type) -> bool:
    b.observe_inside(type_)
    return all(map(_is_fixed, type_.inner))


def _refuse_if_recursive(type_: Type) -> None:
    if isinstance(type_, Mutable) and type_.is_recursive:
        raise Refusal(
            f"a deep copy of {describe(type_)} that may hold another like it",
            "Make a new one of its parts.",
        )


def _refusal(value: Value) -> Refusal:
    return Refusal(f"a copy of {describe(value.type)}", "Make a new one of its parts.")


def _copy_of_object(b: Builder, value: Value, part_copier: object) -> Value:
    cls = class_of(value.type)
    is_special = any(own_method(cls, name) and not is_frozen(cls) for name in _PROTOCOL)
    if not is_plain_class(cls) or is_special:
        raise _refusal(value)

    def of_field(held: Value) -> Value:
        return held if held.type == ABSENT or part_copier is None else b.call(part_copier, held)

    parts = [b.split(each, of_field) for each in instances.fields_of(b, value)]
    is_record = is_frozen(cls) or (
        fields(cls) is not None and not b.holds(instances.is_changed(cls))
    )
    return b.pack(cls, parts) if is_record else instances.new(b, cls, parts)


@expands(copy.copy, p.anything, example="copy.copy(t), copy.copy('ab'), copy.copy(None)")
def _copy(b: Builder, value: Value) -> Value:
    if isinstance(cls := class_of(value.type), type) and own_method(cls, "__copy__"):
        return b.call(b.call(getattr, value, known("__copy__")))
    return _copy_of_object(b, value, None) if _can_change(value.type) else value


@expands(copies.copied, p.anything)
def _copied(b: Builder, value: Value) -> Value:
    type_, cls = value.type, class_of(value.type)
    if _has_hook(type_):
        return b.call(b.call(getattr, value, known("__deepcopy__")), b.call(dict))
    b.observe_inside(type_)
    if _is_fixed(type_):
        return value
    _refuse_if_recursive(type_)
    if p.table(type_) and not all(map(_is_fixed, _keys(type_))):
        raise Refusal("a deep copy of objects that are keys, or in a set", "Use their names.")
    if not isinstance(type_, Mutable):
        b.declare(_COPIES_DATA)
    if cls is list:
        return b.call(list if _has_fixed_parts(b, type_) else copies.copied_items, value)
    if isinstance(type_, Seq) and issubclass(cls, tuple):
        items = b.call(view, b.call(copies.copied_items, b.recast(Seq(tuple, type_.item), value)))
        return b.recast(Seq(cls, items.type.inner[0]), items)
    if cls is dict and not all(_has_fixed_parts(b, part) for part in type_.inner):
        return b.call(copies.copied_values, value)
    is_made = List in map(type, type_.inner[:1]) and issubclass(cls, _CHANGING)
    if isinstance(type_, Record) and (is_made or issubclass(cls, tuple)):
        return b.pack(type_.cls, [b.call(copies.copied, part) for part in b.parts(value)])
    if isinstance(cls, type) and issubclass(cls, _CHANGING):
        shallow = b.call(copy.copy, value)
        return shallow if cls in (dict, set) else b.call(copies.copied, shallow)
    return _copy_of_object(b, value, copies.copied)


@expands(
    copy.deepcopy,
    None,
    example="a = [[n], list(t)]; c = copy.deepcopy(a); c[0][0] = 9; return a, c",
)
def _deep_copy(b: Builder, value: Value) -> Value:
    if isinstance(value.type, Known) and _can_change(value.type):
        b.check(b.call(operator.not_, b.read_of(value, "shares parts")), _SHARED)
    is_held = isinstance(value.type, Seq | Known | Symbol) and not p.a_tuple(value.type)
    if not is_held:  # What the data or a state holds is checked once, and not at each copy.
        _check_unshared(b, value)
    result = b.call(copies.copied, value)
    if b.holds(_COPIES_DATA):
        b.check(b.call(operator.not_, b.read(Read(BOOL, b.environment.sharing()))), _SHARED)
    return result


@expands(pickle.dumps, None, ..., example="pickle.loads(pickle.dumps(t, -1))")
def _dumps(b: Builder, value: Value, protocol: Value | None = None) -> Value:
    b.observe_inside(value.type)
    if any(map(_has_hook, value.type.walk())):
        raise Refusal("pickle of an object with its own __deepcopy__", "Use copy.deepcopy.")
    return b.pack(Form("pickle", _Pickled), [_deep_copy(b, value)])


@expands(pickle.loads, p.of_class(_Pickled), example="pickle.loads(pickle.dumps([{n: [1]}, {n}]))")
def _loads(b: Builder, pickled: Value) -> Value:
    return b.call(copies.copied, b.part(pickled, 0))


def _check_unshared(b: Builder, value: Value) -> None:
    if not _has_fixed_parts(b, value.type):
        b.call(copies.check_unshared, value)


def check_row(b: Builder, value: Value) -> None:
    """Fault if the value, once it is read back from its row, would not be copied as Python's is."""
    if b.holds(_COPIES_DATA):
        _check_unshared(b, value)


@expands(copies.note_parts, p.anything, None)
def _note_parts(b: Builder, value: Value, seen: Value) -> Value:
    type_, cls = value.type, class_of(value.type)
    b.observe_inside(type_)

    def note(word: Value) -> Value:
        return b.call(copies.note, word, seen)

    if _is_fixed(type_) or isinstance(type_, Buffer):
        return Value(NONE)
    _refuse_if_recursive(type_)
    if isinstance(type_, Known | Symbol):
        # Addresses are multiples of 8. Objects of different classes may have the same number.
        mark = b.call(operator.mul, b.recast(INT, b.general(value)), known(2**20))
        return note(
            b.call(operator.or_, mark, known(zlib.crc32(cls.__qualname__.encode()) % 2**20 | 1))
        )
    if isinstance(type_, Mutable):
        note(b.recast(INT, value))
    elif isinstance(type_, Seq) and cls is list and type_.item.width:
        address = b.part(b.recast(Record(tuple, (INT, INT)), value), 0)
        b.choose(b.call(bool, value), partial(note, address), partial(known, None))
    if cls is collections.deque and isinstance(type_.inner[0], List):
        note(b.recast(INT, b.part(value, 0)))  # That list holds stale items too.
        b.call(copies.note_items, b.call(deques.items_of, value), seen)
    elif isinstance(type_, Object | Record):
        parts = instances.fields_of(b, value)
        for part in parts[:2] if cls is dict else parts[:1] if p.a_set(type_) else parts:
            b.call(copies.note_parts, part, seen)
    elif isinstance(type_, Seq | List) and not _has_fixed_parts(b, type_):
        b.call(copies.note_items, value, seen)
    return Value(NONE)
