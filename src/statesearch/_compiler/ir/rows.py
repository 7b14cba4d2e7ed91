"""Which types can be written as rows, and the shapes that those have.

A row's type is made of plain parts. A set or a dict is a ``Seq`` of that class, and an object is a
``Record``. ``primitives.rows`` turns values into that form and back.
"""

from __future__ import annotations

import enum
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from statesearch._compiler.ir.arrays import is_array, stored_array
from statesearch._compiler.ir.baggage import Baggage
from statesearch._compiler.ir.errors import Refusal
from statesearch._compiler.ir.lattice import general, join, join_all, union
from statesearch._compiler.ir.masks import members_of, with_masks
from statesearch._compiler.ir.types import (
    ABSENT,
    BYTES,
    COMPLEX,
    FLOAT,
    FRACTION,
    NEVER,
    NONE,
    TEXT,
    Buffer,
    Float,
    Form,
    Int,
    Known,
    List,
    NumpyFloat,
    Object,
    Record,
    Seq,
    Symbol,
    Type,
    Union,
    class_of,
    describe,
    is_tuple_class,
    is_wide,
    options_of,
)
from statesearch._compiler.memory import RowType
from statesearch._inspect import builtin_base, fields, is_value, lookup, own_method
from statesearch._state import (
    FACTORIES,
    AnyTuple,
    Array,
    Blank,
    Choice,
    Compared,
    Defaulting,
    Integer,
    Mask,
    Nothing,
    NumpyArray,
    NumpyReal,
    Pairs,
    Rational,
    Real,
    Shape,
    SignedNumpyReal,
    SignedReal,
    Universe,
    WideInteger,
)
from statesearch._state import Record as RecordShape
from statesearch._state import Symbol as SymbolShape

TABLES = set, frozenset, dict
STORED_TABLES = *TABLES, Counter
_DEFINE_KEY = "Have state_key() return a tuple of what tells states apart."
STORABLE = (
    "Build it of numbers, strings, None, enum members, tuples, frozensets and frozen records."
)
_NUMBERS = COMPLEX, FLOAT, FRACTION
_DEEPEST = 12
_HARMLESS = "__new__", "__repr__", "__getnewargs__", "__replace__", "__reduce__"


def compared(cls: type, parts: tuple[Type, ...]) -> Record:
    """The type of what an object's own ``__eq__`` compares."""
    return Record(Form(cls.__name__, cls, Compared), parts)


def is_compared_parts(type_: Type) -> bool:
    """Whether :func:`compared` gave this type."""
    return (
        isinstance(type_, Record) and isinstance(type_.cls, Form) and type_.cls.detail is Compared
    )


def _refusal(part: str, remedy: str = STORABLE) -> Refusal:
    return Refusal(f"a state or a key that holds {part}", remedy)


def join_rows(kind: RowType, a: Type, b: Type) -> Type:
    """The type that values of both types have, once they are written as rows."""
    joined = _stored(kind, join(_stored(kind, a, 0), _stored(kind, b, 0)), 0)
    return joined if kind.is_read else _without_unhashable(joined)


def _without_unhashable(key: Type) -> Type:
    """Drop the options that Python would not take as a key. A value of one then does not fit."""
    match key:
        case Union(options) if kept := [each for each in options if not _is_unhashable(each)]:
            return union(map(_without_unhashable, kept))
        case Record(cls, parts) if not is_compared_parts(key):
            return Record(cls, tuple(map(_without_unhashable, parts)))
        case Seq(cls, item):
            return Seq(cls, _without_unhashable(item))
    return key


def _is_unhashable(type_: Type) -> bool:
    if isinstance(type_, Record) and not is_compared_parts(type_):
        return type_.cls.__hash__ is None or any(map(_is_unhashable, type_.parts))
    return isinstance(type_, Seq) and type_.cls.__hash__ is None


def _stored(kind: RowType, type_: Type, depth: int) -> Type:
    if depth > _DEEPEST:
        raise _refusal("values nested too deeply", "Keep them in a flat tuple.")

    def inner(part: Type) -> Type:
        return _stored(kind, part, depth + 1)

    def items(sequence: Type) -> Type:
        return join_all(inner(option.inner[0]) for option in options_of(sequence))

    type_ = general(type_)
    match type_:
        case _ if type_ in (NONE, NEVER) or isinstance(type_, Int | Float) or _is_exact(type_):
            return type_
        case NumpyFloat(is_single=False):
            return type_ if kind.is_read else FLOAT
        case Union(options):
            joined = join_all(_stored(kind, option, depth) for option in options)
            return _distinct(kind, joined, depth)
        case Buffer(cls=cls) if cls is bytes:
            return BYTES
        case _ if is_array(type_):
            if kind.is_compared:
                raise _refusal("a NumPy array", "Have state_key() return its tobytes().")
            return stored_array(type_)
        case List():
            return Seq(list, items(type_))
        case Record(form, parts) if is_compared_parts(type_):
            return Record(form, tuple(map(inner, parts)))
        case Record(_, (keys, values, _)) if (cls := class_of(type_)) in STORED_TABLES:
            pair = Record(tuple, (items(keys), items(values))) if issubclass(cls, dict) else None
            return Seq(cls, pair or items(keys))
        case Record(Form(python_class=cls), (keys, values, factory, slots)) if cls is defaultdict:
            default = join_all(map(_default_of, options_of(factory)))
            return _stored(kind, Record(cls, (default, Record(dict, (keys, values, slots)))), depth)
        case Record(cls, (default, table)) if cls is defaultdict:
            if any(isinstance(each, Int) and len(each.kinds) > 1 for each in options_of(default)):
                raise _refusal("a defaultdict that is sometimes of int and sometimes of bool")
            return Record(cls, (inner(default), inner(table)))
        case Symbol(cls) if cls is str or not kind.is_compared or _equals_only_itself(cls):
            return type_
        case Seq(cls, item) if _is_storable(kind, cls):
            return Seq(cls, inner(item))
        case Record(cls, parts) if _is_storable(kind, cls):
            is_left_out = kind.drops_baggage and not depth
            return Record(
                cls, tuple(x if is_left_out and type(x) is Baggage else inner(x) for x in parts)
            )
        case Object(site) if _is_storable(kind, type_.cls):
            present = (union(o for o in options_of(x) if o != ABSENT) for x in site.item.inner)
            return Record(type_.cls, tuple(map(inner, present)))
    cls = getattr(type_, "cls", None)
    if isinstance(cls, type) and cls.__module__ not in ("builtins", "collections", "numpy"):
        raise _refusal(
            f"{describe(type_)}, whose equality is not that of all its fields",
            _DEFINE_KEY,
        )
    raise _refusal(describe(type_))


def _default_of(factory: Type) -> Type:
    """The type of what a ``defaultdict``'s factory makes."""
    if not isinstance(factory, Known) or (cls := factory.value) not in (None, *FACTORIES):
        remedy = "Give it int, list or the like, or use a dict and .get(key, default)."
        raise _refusal("a defaultdict whose factory is not a built-in class", remedy)
    return Seq(cls, NEVER) if cls in (tuple, list, *TABLES) else general(Known(cls and cls()))


def _equals_only_itself(cls: type) -> bool:
    if issubclass(cls, enum.Enum):
        return own_method(cls, "__eq__") is None and builtin_base(cls) in (None, int, str)
    return lookup(cls, "__eq__") is object.__eq__ and lookup(cls, "__hash__") is object.__hash__


def _is_storable(kind: RowType, cls: object) -> bool:
    if not isinstance(cls, type):
        return False
    if cls in (tuple, list, str, bytes, complex, *STORED_TABLES):
        return True
    if not kind.is_compared:
        return cls.__module__ not in ("builtins", "collections") or fields(cls) is not None
    if lookup(cls, "__hash__") is object.__hash__:
        return False
    return lookup(cls, "__eq__") is tuple.__eq__ if issubclass(cls, tuple) else is_value(cls)


def _is_number(type_: Type) -> bool:
    return isinstance(type_, Int | NumpyFloat) or type_ in _NUMBERS or is_wide(type_)


def _distinct(kind: RowType, type_: Type, depth: int) -> Type:
    """Merge, or refuse, the options whose values may be equal."""
    numbers = list(filter(_is_number, options_of(type_)))
    if numbers[1:] and any(isinstance(each, NumpyFloat) for each in numbers):
        raise _refusal(f"a part that is {describe(type_)}", "Write float(...) around it.")
    if not isinstance(type_, Union) or not kind.is_compared:
        return type_
    tuples = [o for o in type_.options if isinstance(o, Record | Seq) and is_tuple_class(o.cls)]
    others = [option for option in type_.options if option not in tuples]
    if tuples[1:] and not (kind.is_read and _need_their_classes(tuples)):
        tuples = [_stored(kind, join_all(map(_as_any_tuple, tuples)), depth)]  # type: ignore[list-item]
    bases = [builtin_base(class_of(o)) for o in others if isinstance(o, Symbol) or o == TEXT]
    classes, own = list(map(class_of, others)), list(filter(is_compared_parts, others))
    has_both = {set, frozenset} <= {*classes} or {dict, Counter} <= {*classes}
    may_be_equal = has_both or own[1:] or any(classes.count(class_of(o)) > 1 for o in own)
    may_be_equal = may_be_equal or _lack_a_common_form(numbers)
    if bases.count(int) + bool(numbers) > 1 or bases.count(str) > 1 or may_be_equal:
        raise _refusal(f"a part that is {describe(type_)}")
    if numbers[1:] and not any(map(is_wide, numbers)) and not kind.is_read:
        widest = next(each for each in _NUMBERS if each in numbers)
        others = [o for o in others if o not in numbers] + [widest]
    return union([*others, *tuples])


def _is_exact(type_: Type) -> bool:
    """Whether this is an exact number of several words."""
    return type_ == FRACTION or is_wide(type_)


def _lack_a_common_form(numbers: Sequence[Type]) -> bool:
    """Whether wide ints or fractions meet any numbers but ints, so that none holds them all."""
    others = {each for each in numbers if not isinstance(each, Int)}
    return len(others) > 1 and any(map(_is_exact, others))


def _need_their_classes(tuples: Sequence[Record | Seq]) -> bool:
    """Whether rows must say which class a tuple has. Only a key then tells which are equal.

    It is spared where plain tuples meet just one class that acts as they do.
    """
    classes = {each.cls for each in tuples} - {tuple, AnyTuple}
    return len(classes) > 1 or any(
        own_method(base, name) and name not in _HARMLESS
        for cls in classes
        for base in cls.__mro__[: cls.__mro__.index(tuple)]
        for name in vars(base)
        if name in vars(tuple) or name.startswith("__r") or name == "__bool__"
    )


def _as_any_tuple(type_: Record | Seq) -> Type:
    if lookup(type_.cls, "__hash__") is not tuple.__hash__:
        part = (
            f"a part that is sometimes {describe(type_)}, with its own __hash__, and sometimes not"
        )
        raise _refusal(part, _DEFINE_KEY)
    return Seq(AnyTuple, type_.item) if isinstance(type_, Seq) else Record(AnyTuple, type_.parts)


def maskable(rows: Mapping[RowType, Type]) -> list[Type]:
    """The types of member for which the frozensets in these types of row are to be bit masks.

    A set that is only written, as part of a key, would not repay the time to compile a mask.
    """
    found: dict[Type, None] = {}
    for row in (row for kind, row in rows.items() if kind.is_read):
        sets = (each for each in row.walk() if isinstance(each, Seq) and each.cls is frozenset)
        items = [each.item for each in sets if _is_member(each.item)]
        found |= {
            members.item: None
            for members in map(members_of, with_masks(row, items).walk())
            if members
        }
    return list(found)


def _is_member(item: Type) -> bool:
    """Whether values are equal exactly when a fixed number of leaves are."""
    for inner in item.walk():
        if (
            isinstance(inner, Seq | Float | NumpyFloat)
            or _is_exact(inner)
            or class_of(inner) is AnyTuple
            or is_compared_parts(inner)
        ):
            return False
    try:
        return item.width > 0 and _stored(RowType("member", is_read=False), item, 0) == item
    except Refusal:
        return False


def shape_of(type_: Type, is_compared: bool = True, universes: Sequence[Universe] = ()) -> Shape:
    """The shape of a type that :func:`join_rows` gave, in rows that are compared or not."""

    def of_each(types: tuple[Type, ...]) -> tuple[Shape, ...]:
        return tuple(shape_of(each, is_compared, universes) for each in types)

    if (members := members_of(type_)) is not None:
        return Mask.of(shape_of(members.item), universes[members.number] if universes else None)
    match type_:
        case Int(kinds):
            return Integer(kinds)
        case Baggage():
            return Blank(type_.holds)
        case Float():
            return Real() if is_compared else SignedReal()
        case NumpyFloat():
            return NumpyReal() if is_compared else SignedNumpyReal()
        case Symbol(cls):
            return SymbolShape(cls)
        case Record(_, parts) if is_compared_parts(type_):
            return Compared(class_of(type_), of_each(parts))
        case Record(cls, parts) if _is_exact(type_):
            return (WideInteger if cls is int else Rational)(cls, of_each(parts))
        case Record(cls, parts) if is_array(type_):
            return NumpyArray(cls, of_each(parts))
        case Record(cls, parts):
            return (Defaulting if cls is defaultdict else RecordShape)(cls, of_each(parts))
        case Seq(cls, item):
            array = Pairs if is_compared and issubclass(cls, dict) else Array
            return array(cls, shape_of(item, is_compared, universes))
        case Union(options):
            return Choice(of_each(options))
    return Nothing()
