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

from statesearch._compiler.backend import Code, Operand, Word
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
    is_mask,
    options_of,
)
from statesearch._compiler.primitives import instances
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, known
from statesearch._compiler.primitives.table import emits, expands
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
    if isinstance(type_, Buffer | Mutable | Opaque) or p.any_ndarray(type_):
        return cls is not bytes
    if not isinstance(cls, type) or issubclass(cls, enum.Enum | tuple):
        return False
    is_object = is_plain_class(cls) and not (isinstance(type_, Record) and is_frozen(cls))
    return is_object or issubclass(cls, _CHANGING)


def _is_fixed(type_: Type) -> bool:
    """Whether nothing in the value can change, so that it is its own copy."""
    if is_mask(type_):
        return True  # The same program with tables is refused if the members can change.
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
    if (cls := class_of(value.type)) is None:
        raise _refusal(value)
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
        _check_unshared(b, value, 0)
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


def _check_unshared(b: Builder, value: Value, place: int) -> None:
    if not _has_fixed_parts(b, value.type):
        b.call(copies.check_unshared, value, known(place))


def needs_identities(b: Builder) -> bool:
    """Whether the lists of a state must have addresses that tell them apart."""
    return b.holds(_COPIES_DATA)


def check_row(b: Builder, value: Value) -> None:
    """Fault if the value, once it is read back from its row, would not be copied as Python's is."""
    if needs_identities(b):
        _check_unshared(b, value, copies.IN_STATE)


@emits(copies.is_in_arena, p.integer, result=BOOL)
def _is_in_arena(code: Code, address: Operand) -> Word:
    bottom = code.get("bottom")
    used = code.op("sub", code.get("top"), bottom)
    return code.compare("ult", code.op("sub", address.word, bottom), used)


@expands(copies.note_parts, p.anything, None, None)
def _note_parts(b: Builder, value: Value, seen: Value, place: Value) -> Value:
    type_, cls = value.type, class_of(value.type)
    b.observe_inside(type_)
    if _is_fixed(type_):
        return Value(NONE)
    _refuse_if_recursive(type_)
    words = b.recast(Record(tuple, (INT,) * type_.width), value)
    if isinstance(type_, Known | Symbol):
        # Addresses are multiples of 8. Objects of different classes may have the same number.
        mark = b.call(operator.mul, b.recast(INT, b.general(value)), known(2**20))
        salt = zlib.crc32(cls.__qualname__.encode()) % 2**20 & ~3 | 1
        return b.call(copies.note, b.call(operator.or_, mark, known(salt)), seen)
    held = b.call(operator.or_, place, known(copies.IN_HELD))
    if p.any_ndarray(type_) and isinstance(type_, Record):
        raise _refusal(value)
    if isinstance(type_, Mutable):
        b.call(copies.note, b.part(words, 0), seen)
    elif isinstance(type_, Buffer | Seq) and _can_change(type_):
        b.call(copies.note_held, b.part(words, 0), seen, place)
        place = held
    elif isinstance(type_, Record) and _is_changed(b, cls):
        b.call(copies.note_record, words, seen, place)
        place = held
    if cls is collections.deque and isinstance(type_.inner[0], List):
        b.call(copies.note, b.recast(INT, b.part(value, 0)), seen)  # It holds stale items too.
        b.call(copies.note_items, b.call(deques.items_of, value), seen, place)
    elif p.table(type_):  # Its slots stand for it, since even an empty one has some.
        b.call(copies.note_parts, b.part(value, -1), seen, place)
        if p.a_dict(type_) and not _has_fixed_parts(b, (values := b.part(value, 1)).type):
            b.call(copies.note_items, values, seen, held if isinstance(values.type, Seq) else place)
    elif isinstance(type_, Object | Record):
        for part in instances.fields_of(b, value):
            b.call(copies.note_parts, part, seen, place)
    elif isinstance(type_, Seq | List) and not _has_fixed_parts(b, type_):
        b.call(copies.note_items, value, seen, place)
    return Value(NONE)


def _is_changed(b: Builder, cls: type) -> bool:
    """Whether it could matter that two instances are one."""
    is_open = is_plain_class(cls) and not is_frozen(cls)
    return is_open and (fields(cls) is None or b.holds(instances.is_changed(cls)))
