"""The one lattice of types: ``join`` gives the least type that covers two others.

Types fall into *families*. Two of one family join within it, and others make a ``Union``.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from types import (
    BuiltinFunctionType,
    EllipsisType,
    FunctionType,
    MethodDescriptorType,
    MethodType,
    ModuleType,
    NoneType,
    NotImplementedType,
    WrapperDescriptorType,
)

from statesearch._compiler.ir.errors import Refusal
from statesearch._compiler.ir.types import (
    BOOL,
    FLOAT,
    INT,
    LABEL,
    NEVER,
    NONE,
    STR,
    TEXT,
    Int,
    Known,
    Mutable,
    Object,
    Record,
    Seq,
    Symbol,
    Type,
    Union,
    is_wide,
    name_of,
    options_of,
    wide_int,
)
from statesearch._compiler.memory import RowType
from statesearch._inspect import MISSING, fields
from statesearch._state import HIGHEST, LOWEST, MOST_LIMBS, Shape, words_in

_CONSTANTS = (
    *(NoneType, EllipsisType, NotImplementedType, type, ModuleType, Shape, RowType),
    *(FunctionType, MethodType, BuiltinFunctionType, MethodDescriptorType, WrapperDescriptorType),
)
_DEEPEST, _WIDEST = 24, 2048
_GENERAL: dict[type, Type] = {bool: BOOL, float: FLOAT, str: STR}


def is_constant(value: object) -> bool:
    """Whether a value has no form at run time, as a function has none."""
    is_wrapper = callable(value) and type(value).__module__ == "functools"
    return isinstance(value, _CONSTANTS) or value is MISSING or is_wrapper


def general(type_: Type) -> Type:
    """The type that a known value has at run time, if it has one."""
    if type(type_) is not Known:
        return type_
    value = type_.value
    cls = type(value)
    if cls is int:
        if LOWEST <= value <= HIGHEST:
            return INT
        return wide_int(limbs) if (limbs := words_in(value)) <= MOST_LIMBS else type_
    return _GENERAL.get(cls) or (type_ if is_constant(value) else Symbol(cls))


def widen(type_: Type) -> Type:
    """Forget which numbers and strings these are, so that one signature serves them all."""
    match type_:
        case Known(value=value) if type(value) in (int, float, str):
            return general(type_)
        case Record(cls, parts):
            return Record(cls, tuple(map(widen, parts)))
        case Union(options):
            return Union(tuple(map(widen, options)))
    return type_


def family(type_: Type) -> object:
    """What two types have in common if they join without a union."""
    type_ = general(type_)
    match type_:
        case Object():
            return Object, type_.cls
        case Int() | Mutable():
            return type(type_)
        case _ if type_ in (TEXT, LABEL):
            return STR
        case Record(cls) | Seq(cls) if is_sequence_class(cls):
            return Seq, cls
        case Record(cls, parts):
            return cls if cls is int else (cls, len(parts))
        case Seq(cls):
            return Seq, cls
    return type_


def is_sequence_class(cls: object) -> bool:
    """Whether instances are sequences that may have any length."""
    return isinstance(cls, type) and issubclass(cls, tuple | list) and fields(cls) is None


def join(a: Type, b: Type) -> Type:
    """The least type that covers both. If that is ``a``, it is ``a`` itself or equal to it."""
    if a is b or b is NEVER or a == b:
        return a
    if a is NEVER:
        return b
    families = {family(option): option for option in options_of(a)}
    for option in options_of(b):
        key = family(option)
        families[key] = _join_family(families[key], option) if key in families else option
    return union(families.values())


def join_all(types: Iterable[Type]) -> Type:
    """The least type that covers all these."""
    return reduce(join, types, NEVER)


def union(options: Iterable[Type]) -> Type:
    """The type with these options, no two of which are of one family."""
    listed = sorted(options, key=_rank)
    return Union(tuple(listed)) if len(listed) > 1 else listed[0] if listed else NEVER


def _rank(option: Type) -> tuple[bool, str]:
    """An order that is the same in every process, with ``None`` first."""
    option = STR if family(option) == STR else general(option)
    kind = "" if isinstance(option, Record | Seq) else type(option).__name__
    return option != NONE, kind + name_of(getattr(option, "cls", None))


def _join_family(a: Type, b: Type) -> Type:
    if a == b:
        return a
    a, b = general(a), general(b)
    if a != b and family(a) == STR:
        return LABEL if LABEL in (a, b) else TEXT
    if isinstance(a, Int) and isinstance(b, Int):
        return a if b.kinds <= a.kinds else Int(a.kinds | b.kinds)
    if is_wide(a):
        return a if a.width >= b.width else b
    if isinstance(a, Mutable) and isinstance(b, Mutable):
        if a.site.root is not b.site.root:
            item = b.site.item
            b.site.merge_into(a.site)
            store(a, item)
        return a
    if isinstance(a, Record) and isinstance(b, Record) and len(a.parts) == len(b.parts):
        return Record(a.cls, tuple(map(join, a.parts, b.parts)))
    if isinstance(a, Record | Seq):
        return Seq(a.cls, general(join_all([*a.inner, *b.inner])))
    return a


def store(target: Mutable, item: Type) -> None:
    """Allow for a value of this type in a list or a cell."""
    # Joining may merge the site with another, and so change what it holds.
    joined = join(target.site.item, item)
    if joined is not target.site.item:
        refuse_if_deep(joined)
    target.site.item = join(target.site.item, joined)


def refuse_if_deep(type_: Type, room: int = _DEEPEST) -> None:
    """Refuse a type that looks set to grow for ever."""
    if not room or type_.width > _WIDEST:
        raise Refusal("values that nest ever more deeply", "Keep them in a flat tuple or a list.")
    if not isinstance(type_, Mutable):
        for inner in dict.fromkeys(type_.inner):
            refuse_if_deep(inner, room - 1)
