"""The types of compiled values, and how each lies in 64-bit words."""

from __future__ import annotations

import enum
from collections.abc import Iterator
from fractions import Fraction
from types import NoneType
from typing import Any, NamedTuple

from statesearch._inspect import MISSING
from statesearch._state import FEWEST_LIMBS, MOST_LIMBS, AnyTuple, Shape, words_in

SCALARS = frozenset({int, bool, float, str, NoneType})


class Type:
    """The base of the types. They never change, and are equal if their ``key`` is."""

    __slots__ = ("_hash", "_key", "width")

    def __init__(self, key: object, width: int = 1) -> None:
        self._key, self._hash = key, hash(key)
        self.width = width
        """The number of words."""

    def __eq__(self, other: object) -> bool:
        return self is other or (type(other) is type(self) and self._key == other._key)

    def __hash__(self) -> int:
        return self._hash

    @property
    def inner(self) -> tuple[Type, ...]:
        """The types that this one is made of."""
        return ()

    def walk(self, seen: set[Type] | None = None) -> Iterator[Type]:
        """This type, and all those inside it."""
        seen = set() if seen is None else seen
        if self not in seen:
            seen.add(self)
            yield self
            for inner in self.inner:
                yield from inner.walk(seen)


class Empty(Type):
    """A type with nothing in it at run time."""

    def __init__(self, name: str) -> None:
        super().__init__(name, 0)
        self.name = name

    def __repr__(self) -> str:
        return self.name


class Opaque(Empty):
    """Data that compiled code may carry about, but not use. Its name says what it is."""


class Known(Type):
    """One value, known while compiling."""

    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value, cls = value, type(value)
        if cls in SCALARS or isinstance(value, Shape):
            super().__init__((cls, value.hex() if cls is float else value), 0)
        else:
            super().__init__(id(value), 0)

    def __repr__(self) -> str:
        value = self.value
        if type(value) in SCALARS:
            return repr(value)
        if isinstance(value, enum.Enum):
            return f"{type(value).__name__}.{value._name_}"
        return "missing" if value is MISSING else name_of(value)


class Int(Type):
    """An integer within 64 bits. Which of the ``kinds`` it is, is not kept at run time."""

    __match_args__ = ("kinds",)

    def __init__(self, kinds: frozenset[type]) -> None:
        super().__init__(kinds)
        self.kinds = kinds

    def __repr__(self) -> str:
        return "/".join(sorted(kind.__name__ for kind in self.kinds))


class Float(Type):
    """The bits of a float that is not NaN."""

    def __init__(self) -> None:
        super().__init__(float)

    def __repr__(self) -> str:
        return "float"


class NumpyFloat(Type):
    """A ``float64`` or a ``float32`` that is not NaN, as the bits of the equal float.

    It is no :class:`Float`, since its operators give other classes and never raise.
    """

    def __init__(self, cls: type) -> None:
        super().__init__(cls)
        self.cls, self.is_single = cls, not issubclass(cls, float)

    def __repr__(self) -> str:
        return self.cls.__name__


class Symbol(Type):
    """A string, or an instance of exactly ``cls``, by its number in the pool for that class."""

    __match_args__ = ("cls",)

    def __init__(self, cls: type) -> None:
        super().__init__(cls)
        self.cls = cls

    def __repr__(self) -> str:
        return self.cls.__name__


class Form(NamedTuple):
    """Stands for the class of a record that is a closure, a generator or the like."""

    name: str
    python_class: type
    detail: Any = None
    """What else two such values must share to have one type."""


class Record(Type):
    """Parts side by side, as in a tuple. ``cls`` is the Python class, or else a :class:`Form`."""

    __match_args__ = ("cls", "parts")

    def __init__(self, cls: Any, parts: tuple[Type, ...]) -> None:
        super().__init__((cls, parts), sum([part.width for part in parts]))
        self.cls, self.parts = cls, parts

    @property
    def inner(self) -> tuple[Type, ...]:
        return self.parts

    def __repr__(self) -> str:
        return f"{name_of(self.cls)}({', '.join(map(repr, self.parts))})"


class Seq(Type):
    """The address and the number of items that never change: a tuple, a string, or a data list.

    Some words past the last item may be read.
    """

    __match_args__ = ("cls", "item")

    def __init__(self, cls: type, item: Type) -> None:
        super().__init__((cls, item), 2)
        self.cls, self.item = cls, item

    @property
    def inner(self) -> tuple[Type, ...]:
        return (self.item,)

    def __repr__(self) -> str:
        return f"{self.cls.__name__}[{self.item}, ...]"


class Buffer(Type):
    """Numbers read where they lie: an address, then a length and a stride for each dimension.

    An item has ``size`` bytes. With no ``dimensions`` they lie side by side, and have no stride.
    """

    def __init__(
        self, cls: type, item: Type, size: int, is_signed: bool, dimensions: int = 0
    ) -> None:
        super().__init__(
            (cls, item, size, is_signed, dimensions), 2 * dimensions + 1 if dimensions else 2
        )
        self.cls, self.item, self.size, self.is_signed = cls, item, size, is_signed
        self.dimensions, self.is_strided = max(dimensions, 1), dimensions > 0

    @property
    def inner(self) -> tuple[Type, ...]:
        return (self.item,)

    @property
    def row(self) -> Type:
        """What one index gives."""
        if self.dimensions == 1:
            return self.item
        return Buffer(self.cls, self.item, self.size, self.is_signed, self.dimensions - 1)

    def __repr__(self) -> str:
        number = f"{'i' if self.is_signed else 'u'}{8 * self.size}"
        return f"{self.cls.__name__}[{self.item} as {number}{', ...' * self.dimensions}]"


class Site:
    """A place where values are stored, whose type is the join of all that is stored there.

    Sites whose lists meet in one variable are merged.
    """

    def __init__(self) -> None:
        self._merged_into: Site | None = None
        self._item: Type = NEVER

    @property
    def root(self) -> Site:
        site = self
        while site._merged_into is not None:
            site = site._merged_into
        return site

    @property
    def item(self) -> Type:
        return self.root._item

    @item.setter
    def item(self, item: Type) -> None:
        self.root._item = item

    def merge_into(self, other: Site) -> None:
        self.root._merged_into = other.root


class Mutable(Type):
    """The address of something that the compiled code made, and may change."""

    __match_args__ = ("site",)

    def __init__(self, site: Site) -> None:
        super().__init__(site)
        self.site = site

    @property
    def inner(self) -> tuple[Type, ...]:
        return (self.site.item,)

    @property
    def is_recursive(self) -> bool:
        """Whether it may hold another of its own site."""
        inside = self.site.item.walk()
        return any(
            isinstance(each, Mutable) and each.site.root is self.site.root for each in inside
        )

    def __repr__(self) -> str:
        item = self.site.item
        is_nested = any(isinstance(inner, Mutable) for inner in item.walk())
        return f"{type(self).__name__.lower()}[{'...' if is_nested else item}]"


class List(Mutable):
    """Points to the address of the items, their number, and the room for them."""


class Cell(Mutable):
    """Points to a variable that a nested function shares."""


class Object(Mutable):
    """Points to an instance's fields. Its site holds a tuple, with a part for each attribute."""

    def __init__(self, site: Site, cls: type) -> None:
        super().__init__(site)
        self.cls = cls

    def __repr__(self) -> str:
        return f"{self.cls.__name__} {super().__repr__()}"


class Union(Type):
    """The number of an option, and then that option's words."""

    __match_args__ = ("options",)

    def __init__(self, options: tuple[Type, ...]) -> None:
        super().__init__(options, 1 + max(option.width for option in options))
        self.options = options

    @property
    def inner(self) -> tuple[Type, ...]:
        return self.options

    def __repr__(self) -> str:
        return " | ".join(map(repr, self.options))


class Machine(Type):
    """An address from ``memory``, or a vector. An array has the class of its structs too."""

    def __init__(self, cls: type, struct: type | None = None) -> None:
        super().__init__((cls, struct))
        self.cls, self.struct = cls, struct

    def __repr__(self) -> str:
        return self.cls.__name__


NEVER: Type = Empty("never")
"""The type of what is never computed."""
INT, BOOL = Int(frozenset({int})), Int(frozenset({bool}))
FLOAT = Float()
COMPLEX = Record(complex, (FLOAT, FLOAT))
FRACTION = Record(Fraction, (INT, INT))
TOO_LARGE = Opaque(f"an integer of more than {64 * MOST_LIMBS:,} bits with its sign")
STR = Symbol(str)
TEXT = Seq(str, STR)
"""A string that is spelt out. Each item is a string of one character."""
LABEL = Empty("label")
"""A string that compiled code cannot spell, and so does not build. It will do as an action."""
BYTES = Seq(bytes, INT)
"""``bytes`` that compiled code has built. Those in the data are a :class:`Buffer`."""
NONE, TRUE, FALSE = Known(None), Known(True), Known(False)
ABSENT = Known(MISSING)
"""A variable with no value, or an attribute that is not there."""


def wide_int(limbs: int) -> Record:
    """The type of an int that does not fit in one word, but does in this many."""
    return Record(int, (INT,) * max(limbs, FEWEST_LIMBS))


def is_wide(type_: Type) -> bool:
    """Whether :func:`wide_int` gave this type."""
    return isinstance(type_, Record) and type_.cls is int


def name_of(thing: Any) -> str:
    """What to call a class, a function or some other object."""
    if isinstance(thing, Form):
        return thing.name
    name = getattr(thing, "__name__", None) if callable(thing) else None
    return name if isinstance(name, str) else getattr(type(thing), "__name__", "")


def options_of(type_: Type) -> tuple[Type, ...]:
    """The types that a value of this one may have."""
    return type_.options if isinstance(type_, Union) else (type_,)


def class_of(type_: Type) -> Any:
    """The Python class of the values, or else ``None``. Integers of mixed kinds count as ints."""
    match type_:
        case Known():
            return type(type_.value)
        case Int(kinds):
            return next(iter(kinds)) if len(kinds) == 1 else int
        case Record(Form(python_class=cls)):
            return cls
        case Record() | Seq() | Symbol() | Buffer() | Machine() | Object() | NumpyFloat():
            return type_.cls
        case List():
            return list
        case Float():
            return float
    return str if type_ == LABEL else None


def is_tuple_class(cls: object) -> bool:
    """Whether this is ``tuple`` or a subclass."""
    return isinstance(cls, type) and issubclass(cls, tuple)


def describe(type_: Type) -> str:
    """The type in a user's words, with its article."""
    cls = class_of(type_)
    if isinstance(type_, Union):
        return "sometimes " + " and sometimes ".join(map(describe, type_.options))
    if isinstance(type_, Opaque):
        return type_.name
    if type_ == LABEL:
        return "a string that only Python can format"
    if type_ == NONE:
        return "None"
    words = words_in(type_.value) if isinstance(type_, Known) and cls is int else 1
    if words > 1 or is_wide(type_):
        return TOO_LARGE.name if words > MOST_LIMBS else "an integer of more than 64 bits"
    if isinstance(type_, NumpyFloat):
        return f"a NumPy {type_}"
    if cls is AnyTuple:
        return "a tuple that is of one class or of another"
    return with_article("string" if cls is str else name_of(cls))


def with_article(noun: str) -> str:
    """The noun after ``a`` or ``an``."""
    return f"{'an' if noun[:1].lower() in 'aeiou' else 'a'} {noun}"
