"""The shapes of states: how a value lies in a *row* of integer *leaves*.

Two hashable values of one shape are equal exactly when their rows are, unless it ``mixes_classes``.
The compiler works out a shape from the types of the values. Only the lengths of arrays are left
open: compiled code reads them from ``sizes``, so a longer state needs no compilation.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any

import attrs

from statesearch._inspect import equality_key, parts
from statesearch._state.universe import Universe

FACTORIES = bool, int, float, str, tuple, list, set, frozenset, dict
"""Those that a ``defaultdict`` in a row may have."""


class AnyTuple(tuple[object, ...]):
    """Stands for the class of a value that is a tuple of one class or of another."""


@attrs.frozen
class Shape:
    """The base of the shapes."""

    @property
    def width(self) -> int:
        """The number of leaves."""
        raise NotImplementedError

    @property
    def sizes(self) -> tuple[int, ...]:
        """Each array's ``capacity`` and ``varies``, outer before inner and left before right."""
        return ()


@attrs.frozen
class Integer(Shape):
    """An integer of one of these classes: ``int``, ``bool`` or NumPy's. The row omits which."""

    kinds: frozenset[type]

    @property
    def width(self) -> int:
        return 1


@attrs.frozen
class Real(Shape):
    """A float's bytes in reverse, which makes a small leaf of a round number. Zero has no sign."""

    @property
    def width(self) -> int:
        return 1


@attrs.frozen
class SignedReal(Real):
    """A float whose zero keeps its sign, in a state that has a key to say which are equal."""


@attrs.frozen
class Symbol(Shape):
    """A string, an enum member or an object that equals only itself, by its number in a pool."""

    cls: type

    @property
    def width(self) -> int:
        return 1


@attrs.frozen
class Nothing(Shape):
    """``None``. It is also the item of an array that is always empty."""

    @property
    def width(self) -> int:
        return 0


@attrs.frozen
class Blank(Nothing):
    """A part that the row leaves out. It reads back as an empty value of a class."""

    empty: type


@attrs.frozen
class Choice(Shape):
    """The number of an option, and then every option side by side, the others as zeros.

    ``Nothing`` comes first. Only numbers and tuples can equal the values of another option.
    """

    options: tuple[Shape, ...]

    @property
    def width(self) -> int:
        return 1 + sum(option.width for option in self.options)

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(size for option in self.options for size in option.sizes)


@attrs.frozen
class Record(Shape):
    """The parts of a tuple, an object or a complex number, side by side."""

    cls: type
    parts: tuple[Shape, ...]

    @property
    def width(self) -> int:
        return sum(part.width for part in self.parts)

    @property
    def sizes(self) -> tuple[int, ...]:
        return tuple(size for part in self.parts for size in part.sizes)

    def parts_of(self, value: Any) -> Sequence[Any]:
        """Those of an instance of the class."""
        return parts(value)


@attrs.frozen
class Compared(Record):
    """In a key, the parts that an object's own ``__eq__`` compares. They read back as a tuple."""

    def parts_of(self, value: Any) -> Sequence[Any]:
        key = equality_key(self.cls)
        return key(value) if key else ()


@attrs.frozen
class Defaulting(Record):
    """A ``defaultdict``: what its factory makes, whose class is that factory, and then a dict."""

    def parts_of(self, value: Any) -> Sequence[Any]:
        if (factory := value.default_factory) is None:
            return None, dict(value)
        return (factory(), dict(value)) if factory in FACTORIES else ()


@attrs.frozen
class Array(Shape):
    """Like items side by side. If their number varies it comes first, and zeros fill the rest.

    A string's items are its characters, and a dict's are pairs. A set's are sorted by their leaves.
    """

    cls: type
    item: Shape
    capacity: int = -1
    """-1 until a value has been seen. Then no value fits."""
    varies: bool = False

    @property
    def width(self) -> int:
        return self.varies + max(self.capacity, 0) * self.item.width

    @property
    def sizes(self) -> tuple[int, ...]:
        return (self.capacity, self.varies, *self.item.sizes)

    def parts_of(self, value: Any) -> Sequence[Any]:
        """The items of an instance of the class."""
        return parts(value)


@attrs.frozen
class Pairs(Array):
    """In a key, a dict's pairs, sorted by their leaves. A ``Counter`` leaves out its zeros."""

    def parts_of(self, value: Any) -> Sequence[Any]:
        return [pair for pair in value.items() if self.cls is not Counter or pair[1] != 0]


@attrs.frozen(kw_only=True)
class Mask(Array):
    """A frozenset as an array of words, with a bit for each member. Its length never varies."""

    member: Shape
    universe: Universe | None = attrs.field(eq=False)
    """``None`` within the compiler."""

    @staticmethod
    def of(member: Shape, universe: Universe | None) -> Mask:
        """The shape with no words yet."""
        return Mask(cls=frozenset, item=Integer(frozenset({int})), member=member, universe=universe)
