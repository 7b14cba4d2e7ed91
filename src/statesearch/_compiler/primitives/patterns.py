"""Tests of types, for the table's entries. None is given a union."""

from __future__ import annotations

import enum
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable
from types import GeneratorType

from statesearch._compiler import ir
from statesearch._compiler.ir import Type, class_of, general
from statesearch._state import AnyTuple

Pattern = Callable[[Type], bool]
ITERATOR: type = type(iter(()))
"""Stands for the class of each :func:`iterator`."""


def of_class(*classes: type) -> Pattern:
    """Values of exactly one of these classes."""
    return lambda type_: class_of(type_) in classes and not isinstance(type_, ir.Symbol)


def any_of(*patterns: Pattern) -> Pattern:
    """What one of the patterns matches."""
    return lambda type_: any(pattern(type_) for pattern in patterns)


def machine(cls: type) -> Pattern:
    """Addresses of a class from ``memory``, or vectors."""
    return lambda type_: isinstance(type_, ir.Machine) and issubclass(type_.cls, cls)


def anything(_: Type) -> bool:
    """Any value. Unlike ``None`` in an entry, it has a union split into its options."""
    return True


def integer(type_: Type) -> bool:
    """An int, a bool or a NumPy integer."""
    return isinstance(general(type_), ir.Int)


def index(type_: Type) -> bool:
    """An integer that Python takes as an index: any but NumPy's bool."""
    kinds = getattr(general(type_), "kinds", ())
    return integer(type_) and all(kind is bool or kind.__name__[0] != "b" for kind in kinds)


def may_be_bool(type_: Type) -> bool:
    """An integer that may be a bool, Python's or NumPy's."""
    return any(kind.__name__.startswith("bool") for kind in getattr(general(type_), "kinds", ()))


def plain_integer(type_: Type) -> bool:
    """An int or a bool."""
    return isinstance(type_ := general(type_), ir.Int) and type_.kinds <= {int, bool}


def wide(type_: Type) -> bool:
    """An int that takes more than a word. It is no :func:`integer`."""
    return ir.is_wide(general(type_))


def fraction(type_: Type) -> bool:
    """A ``Fraction``."""
    return type_ == ir.FRACTION


def real(type_: Type) -> bool:
    """A float."""
    return general(type_) == ir.FLOAT


def numpy_float(type_: Type) -> bool:
    """A NumPy ``float64`` or ``float32``."""
    return isinstance(type_, ir.NumpyFloat)


def numpy_double(type_: Type) -> bool:
    """A NumPy ``float64``."""
    return isinstance(type_, ir.NumpyFloat) and not type_.is_single


def string(type_: Type) -> bool:
    """A string that the problem or its source holds."""
    return general(type_) == ir.STR


def text(type_: Type) -> bool:
    """Any string that can be read: one that is held, or one that is spelt out."""
    return string(type_) or type_ == ir.TEXT


def constant(type_: Type) -> bool:
    """Anything known."""
    return isinstance(type_, ir.Known)


def enum_class(type_: Type) -> bool:
    """A class of enum members, with nothing special about it."""
    return isinstance(type_, ir.Known) and type(type_.value) is enum.EnumType


def fixed(type_: Type) -> bool:
    """A tuple of known length."""
    return isinstance(type_, ir.Record) and a_tuple(type_)


def local_list(type_: Type) -> bool:
    """A list that the compiled code made."""
    return isinstance(type_, ir.List)


def buffer(type_: Type) -> bool:
    """``bytes``, an ``array`` or a NumPy array."""
    return isinstance(type_, ir.Buffer)


def ndarray(type_: Type) -> bool:
    """A NumPy array that is read in place."""
    return isinstance(type_, ir.Buffer) and type_.is_strided


def span(type_: Type) -> bool:
    """A tuple or a list whose items lie side by side in memory."""
    is_own = isinstance(type_, ir.Seq) and (a_tuple(type_) or type_.cls is list)
    return is_own or local_list(type_)


def a_dict(type_: Type) -> bool:
    """A dict, or a ``Counter``, ``defaultdict`` or ``OrderedDict`` that the compiled code made."""
    is_mapping = class_of(type_) in (dict, Counter, defaultdict, OrderedDict)
    return is_mapping and isinstance(type_, ir.Record)


def data_set(type_: Type) -> bool:
    """A set or a frozenset that is sure to be one of the data."""
    is_set = isinstance(type_, ir.Record) and type_.cls in (set, frozenset)
    return is_set and type_.inner[1] == ir.TRUE


def iterator(type_: Type) -> bool:
    """An iterator that keeps its place from one loop or ``next`` to another."""
    return isinstance(type_, ir.Record) and class_of(type_) is ITERATOR


any_ndarray = ir.is_array
number = any_of(integer, real)
a_tuple = of_class(tuple, AnyTuple)
a_list = of_class(list)
a_set = of_class(set, frozenset)
a_range = of_class(range)
a_slice = of_class(slice)
generator = of_class(GeneratorType)
table = any_of(a_dict, a_set)
sequence = any_of(fixed, span)
indexable = any_of(fixed, span, buffer)
