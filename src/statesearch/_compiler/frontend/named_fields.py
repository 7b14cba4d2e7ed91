"""Making a record of fields that come in a dict or a sequence."""

from __future__ import annotations

import collections
import operator

from statesearch._compiler.frontend import records
from statesearch._compiler.frontend.arguments import (
    Keywords,
    has_dict,
    refuse_dict,
    without_dict,
)
from statesearch._compiler.ir import ABSENT, Refusal, Value, class_of, raising
from statesearch._compiler.primitives import Builder, known, sequences
from statesearch._inspect import fields, lookup, own_method, parameters

MAKE_CODE = collections.namedtuple("Example", "")._make.__code__  # type: ignore[attr-defined]
"""That of every named tuple's ``_make``."""


def make(b: Builder, owner: Value, items: Value) -> Value:
    """``_make``, which does not call the class."""
    cls = getattr(owner.type, "value", None)
    if not isinstance(cls, type) or (names := fields(cls)) is None or own_method(cls, "__len__"):
        raise Refusal("_make() of a class with its own methods", "Call the class.")
    items = b.call(tuple, items)
    is_right = b.call(operator.eq, b.call(len, items), known(len(names)))
    b.check(is_right, raising(TypeError, "_make() of the wrong number of values"))
    return b.pack(cls, sequences.unpack(b, items, len(names)))


def for_class(b: Builder, cls: type, positional: int, keywords: Keywords) -> Keywords:
    """The keywords for calling a class, with no dict among them unless its own code takes that."""
    if own_method(cls, "__init__"):
        return keywords
    if (names := parameters(cls)) is None:
        refuse_dict(keywords)
        return keywords

    def default(name: str) -> Value:
        value = b.read_of(known(cls), "field default", name, is_constant=True)
        factory = b.read_of(known(cls), "field factory", name, is_constant=True)
        return b.call(factory) if value.type == ABSENT != factory.type else value

    maker = lookup(cls, "__new__" if issubclass(cls, tuple) else "__init__")
    given = getattr(maker, "__func__", maker).__code__.co_varnames[1 : 1 + positional]
    return without_dict(b, keywords, (n for n in names.values() if n not in given), default)


def replace(b: Builder, record: Value, changes: Keywords, *, by_constructor: bool) -> Value:
    """As ``records.replace``, where the changes may come in a dict."""

    def of_option(record: Value) -> Value:
        cls = class_of(record.type)
        names = parameters(cls) if isinstance(cls, type) else None
        if names is None:
            refuse_dict(changes)
        field_of = {parameter: name for name, parameter in (names or {}).items()}
        named = without_dict(
            b, changes, field_of, lambda name: b.call(getattr, record, known(field_of[name]))
        )
        return records.replace(b, record, named, by_constructor=by_constructor)

    if not has_dict(changes):
        return records.replace(b, record, changes, by_constructor=by_constructor)
    return b.split(record, of_option)
