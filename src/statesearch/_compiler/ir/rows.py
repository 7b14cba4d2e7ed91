"""Which types can be written as rows, and the shapes that those have."""

from __future__ import annotations

import enum

from statesearch._compiler.ir.errors import Refusal
from statesearch._compiler.ir.lattice import general, join, join_all, union
from statesearch._compiler.ir.types import (
    NEVER,
    NONE,
    STR,
    Int,
    List,
    Record,
    Seq,
    Symbol,
    Type,
    Union,
    describe,
    is_tuple_class,
)
from statesearch._inspect import builtin_base, is_value, lookup, own_method
from statesearch._state import AnyTuple, Array, Choice, Integer, Nothing, Shape
from statesearch._state import Record as RecordShape
from statesearch._state import Symbol as SymbolShape

_REMEDY = (
    "Build it of ints within 64 bits, bools, None, strings and enum members that the problem "
    "holds, tuples and frozen records. A set of small numbers fits a bit mask."
)
_DEEPEST = 12


def _refusal(part: str) -> Refusal:
    return Refusal(f"a state or a key that holds {part}", _REMEDY)


def join_rows(a: Type, b: Type) -> Type:
    """The type that values of both types have, once they are written as rows and read back."""
    return _as_read(join(_as_read(a, 0), _as_read(b, 0)), 0)


def _as_read(type_: Type, depth: int) -> Type:
    if depth > _DEEPEST:
        raise _refusal("values nested too deeply")
    type_ = general(type_)
    match type_:
        case Int():
            return type_
        case Symbol(cls) if cls is str or _equals_only_itself(cls):
            return type_
        case List(site):
            return Seq(list, _as_read(site.item, depth + 1))
        case Seq(cls, item) if _equals_by_parts(cls):
            return Seq(cls, _as_read(item, depth + 1))
        case Record(cls, parts) if _equals_by_parts(cls):
            return Record(cls, tuple(_as_read(part, depth + 1) for part in parts))
        case Union(options):
            return _distinct(join_all(_as_read(option, depth) for option in options), depth)
        case Symbol(cls) | Record(cls) | Seq(cls) if getattr(cls, "__module__", "") != "builtins":
            if isinstance(cls, type):
                raise _refusal(f"{describe(type_)}, whose equality is not that of all its fields")
    if type_ in (NONE, NEVER):
        return type_
    raise _refusal(describe(type_))


def _equals_only_itself(cls: type) -> bool:
    if issubclass(cls, enum.Enum):
        return own_method(cls, "__eq__") is None and builtin_base(cls) in (None, int, str)
    return lookup(cls, "__eq__") is object.__eq__ and lookup(cls, "__hash__") is object.__hash__


def _equals_by_parts(cls: object) -> bool:
    if not isinstance(cls, type) or lookup(cls, "__hash__") is object.__hash__:
        return False
    if issubclass(cls, tuple):
        return lookup(cls, "__eq__") is tuple.__eq__
    return cls is list or is_value(cls)


def _distinct(type_: Type, depth: int) -> Type:
    """Merge, or refuse, the options whose values may be equal."""
    if not isinstance(type_, Union):
        return type_
    tuples = [o for o in type_.options if isinstance(o, Record | Seq) and is_tuple_class(o.cls)]
    others = [option for option in type_.options if option not in tuples]
    merged = [_as_read(join_all(map(_as_any_tuple, tuples)), depth)] if tuples[1:] else tuples
    bases = [
        int if isinstance(o, Int) else str if o == STR else builtin_base(o.cls)
        for o in others
        if isinstance(o, Int | Symbol)
    ]
    if bases.count(int) > 1 or bases.count(str) > 1:
        raise _refusal(f"a part that is {describe(type_)}")
    return union([*others, *merged])


def _as_any_tuple(type_: Record | Seq) -> Type:
    for base in type_.cls.__mro__[: type_.cls.__mro__.index(tuple)]:
        for name in vars(base):
            is_overridden = name in vars(tuple) or name.startswith("__r") or name == "__bool__"
            if is_overridden and own_method(base, name) and name not in _HARMLESS:
                raise _refusal(f"a part that is sometimes {describe(type_)} and sometimes not")
    return Seq(AnyTuple, type_.item) if isinstance(type_, Seq) else Record(AnyTuple, type_.parts)


_HARMLESS = "__new__", "__repr__", "__getnewargs__", "__replace__", "__reduce__"


def shape_of(type_: Type) -> Shape:
    """The shape of a type that :func:`join_rows` gave."""
    match type_:
        case Int(kinds):
            return Integer(kinds)
        case Symbol(cls):
            return SymbolShape(cls)
        case Record(cls, parts):
            return RecordShape(cls, tuple(map(shape_of, parts)))
        case Seq(cls, item):
            return Array(cls, shape_of(item))
        case Union(options):
            return Choice(tuple(map(shape_of, options)))
    return Nothing()
