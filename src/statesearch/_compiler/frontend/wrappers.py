"""What ``functools.partial`` and ``functools.cache`` make."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from types import (
    GeneratorType,
)

from statesearch._compiler.frontend.arguments import Keywords, pack_keywords
from statesearch._compiler.ir import (
    Form,
    List,
    Mutable,
    Record,
    Refusal,
    Seq,
    Union,
    Value,
    class_of,
    describe,
)
from statesearch._compiler.primitives import (
    Builder,
    sequences,
)
from statesearch._inspect import (
    MISSING,
)

PARTIAL = Form("partial", functools.partial)
CACHE = type(functools.cache(abs))


def make_partial(
    b: Builder, function: Value, arguments: Sequence[Value], keywords: Keywords
) -> Value:
    """A function, with its first arguments and some keywords."""
    placeholder = getattr(functools, "Placeholder", MISSING)
    if any(class_of(each.type) is type(placeholder) is not object for each in arguments):
        raise Refusal("functools.Placeholder", "Write a lambda.")
    given = b.pack(tuple, list(map(b.shared, arguments)))
    return b.pack(PARTIAL, [function, given, pack_keywords(b, keywords)])


def frozen(b: Builder, value: Value) -> Value:
    """The value as data, for Python would give the very same object again."""
    type_ = value.type
    inside = [t for inner in type_.inner for t in inner.walk()]
    if isinstance(type_, List) and not any(isinstance(t, Mutable) for t in inside):
        items = sequences.view(b, value)
        return b.recast(Seq(list, items.type.inner[0]), items)
    if not any(isinstance(t, Mutable) or class_of(t) is GeneratorType for t in type_.walk()):
        return value
    if isinstance(type_, Union):
        return b.split(value, functools.partial(frozen, b))
    if isinstance(type_, Record) and class_of(type_) not in (set, frozenset, GeneratorType):
        return b.pack(type_.cls, list(map(functools.partial(frozen, b), b.parts(value))))
    if class_of(type_) is frozenset:
        return value
    raise Refusal(f"a cached function that returns {describe(type_)}", "Return a tuple.")
