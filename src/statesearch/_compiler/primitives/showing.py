"""``str`` and ``repr``. What only Python can spell gives a ``LABEL``."""

from __future__ import annotations

import enum
import operator
from collections.abc import Sequence

from statesearch._compiler.ir import (
    BOOL,
    INT,
    LABEL,
    SCALARS,
    TRUE,
    Failure,
    Known,
    Object,
    Reason,
    Record,
    Symbol,
    Type,
    Value,
    class_of,
    general,
    is_tuple_class,
    raising,
)
from statesearch._compiler.primitives import instances
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, known
from statesearch._compiler.primitives.strings import any_text, joined, spelt
from statesearch._compiler.primitives.table import expands
from statesearch._compiler.runtime import cpython, float_text, floats, formatting, wide
from statesearch._inspect import fields, lookup, own_method

USES_A_LABEL, SPELLS_FLOATS = "a label is read or stored", "spells floats"
"""Spelling a float is slow, so it is done only in a program that is refused without it."""
_SAFE_MODULES = "enum", "collections", "dataclasses", "fractions", "reprlib"
_LONGEST_BY_PARTS = 3


def is_users(type_: Type, name: str) -> bool:
    """Whether the class has a method of this name that the user wrote."""
    cls = class_of(type_)
    method = own_method(cls, name) if isinstance(cls, type) else None
    return method is not None and method.__globals__.get("__name__") not in _SAFE_MODULES


def call_users(b: Builder, value: Value, name: str, *more: Value) -> Value:
    """Call such a method, which must give a string."""

    def checked(result: Value) -> Value:
        if any_text(result.type):
            return result
        if isinstance(cls := class_of(result.type), type) and not issubclass(cls, str):
            raise Failure(raising(TypeError, f"a {name} that returns no string"))
        return Value(LABEL)

    method = b.call(getattr, b.call(type, value), known(name))
    return b.split(b.call(method, value, *more), checked)


def method_of(type_: Type, name: str) -> object:
    """What the class has under this name."""
    return lookup(cls, name) if isinstance(cls := class_of(type_), type) else None


def is_member(type_: Type) -> bool:
    """Whether it is a member of an enum."""
    return isinstance(type_, Known | Symbol) and issubclass(class_of(type_), enum.Enum)


def is_number(type_: Type) -> bool:
    """Whether it is an integer that is never a bool."""
    return p.integer(type_) and not any(k.__name__.startswith("bool") for k in _kinds(type_))


def _kinds(type_: Type) -> frozenset[type]:
    return getattr(general(type_), "kinds", frozenset())


def _of_member(b: Builder, member: Value, function: str) -> Value:
    found = b.read_of(member, "built-in", function)
    return b.present(found, Reason(f"{function}() of this member of an enum"))


@expands(repr, p.anything, example="repr((t, {n: [n > 0, None]}, ('a', \"'\\n\")[n % 2], t[:n]))")
def _repr(b: Builder, value: Value) -> Value:
    type_ = value.type
    if is_users(type_, "__repr__"):
        return call_users(b, value, "__repr__")
    if isinstance(type_, Known) and type(type_.value) in SCALARS:
        return known(repr(type_.value))
    if type_ == INT:
        return b.call(formatting.decimal, value)
    if p.wide(type_):
        return b.call(wide.decimal, value)
    if type_ == BOOL:
        return b.choose(value, lambda: known("True"), lambda: known("False"))
    if p.text(type_):
        return b.call(formatting.quoted, spelt(b, value))
    if p.of_class(float, complex)(type_) and b.holds(SPELLS_FLOATS):
        b.call(floats.rule_out_numpy)
        return _str(b, value) if p.real(type_) else b.call(cpython.spelt_by, known(repr), value)
    if is_member(type_):
        return _of_member(b, value, "repr")
    if p.sequence(type_) and class_of(type_) in (tuple, list):
        return _shown_items(b, value)
    if class_of(type_) is dict:
        return joined(b, known("{"), b.call(formatting.listed_pairs, value), known("}"))
    if (labels := _labels(b, type_)) is not None:
        return _shown_fields(b, value, labels)
    _run_inner_methods(b, value)
    return Value(LABEL)


def _shown_items(b: Builder, items: Value) -> Value:
    inner = items.type.inner
    if p.fixed(items.type) and (len(inner) <= _LONGEST_BY_PARTS or len({*map(general, inner)}) > 1):
        pieces = [each for part in b.parts(items) for each in (known(", "), b.call(repr, part))]
        body = joined(b, *pieces[1:])
    else:
        is_plain = not _has_users_repr(b, items.type)
        body = b.call(formatting.listed_plainly if is_plain else formatting.listed, items)
    if p.a_list(items.type):
        return joined(b, known("["), body, known("]"))
    is_single = b.call(operator.eq, b.call(len, items), known(1))
    return joined(b, known("("), body, b.choose(is_single, lambda: known(",)"), lambda: known(")")))


def _labels(b: Builder, type_: Type) -> tuple[str, Sequence[str]] | None:
    """The class's name and the fields' names, if a standard ``__repr__`` shows all of those."""
    cls, method = class_of(type_), method_of(type_, "__repr__")
    if not isinstance(type_, Record | Object) or not isinstance(cls, type) or not fields(cls):
        return None
    if is_tuple_class(cls):
        is_standard = getattr(method, "__globals__", {}).get("__name__") == "collections"
        return (cls.__name__, fields(cls) or ()) if is_standard else None
    is_standard = b.read_of(known(cls), "shows every field", is_constant=True).type == TRUE
    return (cls.__qualname__, fields(cls) or ()) if is_standard else None


def _shown_fields(b: Builder, record: Value, labels: tuple[str, Sequence[str]]) -> Value:
    pieces = [
        piece
        for name, part in zip(labels[1], instances.fields_of(b, record), strict=True)
        for piece in (known(", "), known(f"{name}="), b.call(repr, part))
    ]
    return joined(b, known(f"{labels[0]}("), *pieces[1:], known(")"))


def _has_users_repr(b: Builder, type_: Type) -> bool:
    b.observe_inside(type_)
    return any(is_users(inner, "__repr__") for inner in type_.walk())


def _run_inner_methods(b: Builder, value: Value) -> None:
    """Run the ``__repr__`` methods of the user's that Python would, for one of them may raise."""
    if not _has_users_repr(b, value.type):
        return
    if isinstance(value.type, Object):
        for name in fields(value.type.cls) or ():
            b.call(repr, b.call(getattr, value, known(name)))
    elif isinstance(value.type, Record) and fields(class_of(value.type)) is not None:
        for part in b.parts(value):
            b.call(repr, part)
    else:
        b.call(formatting.show_all, b.call(dict.items, value) if p.a_dict(value.type) else value)


@expands(ascii, None, example="f'{t!a}' is None")
def _ascii(b: Builder, value: Value) -> Value:
    b.call(repr, value)
    return Value(LABEL)


@expands(str, example="str()")
def _empty(_: Builder) -> Value:
    return known("")


@expands(str, p.anything, example="str(n * 2**61), str(n > 0), str((None, 'a')[n]), str([n])")
def _str(b: Builder, value: Value) -> Value:
    type_ = value.type
    if any_text(type_):
        return value
    if is_users(type_, "__str__"):
        return call_users(b, value, "__str__")
    if is_number(type_):
        return _repr(b, b.call(int, value))
    if (p.real(type_) or p.numpy_double(type_)) and b.holds(SPELLS_FLOATS):
        return b.call(float_text.float_text, value)
    if method_of(type_, "__str__") is object.__str__:
        return _repr(b, value)
    if is_member(type_):
        return _of_member(b, value, "str")
    if isinstance(type_, Known | Symbol) and method_of(type_, "__str__") is str.__str__:
        return b.read_of(value, "contents")
    _run_inner_methods(b, value)
    return Value(LABEL)
