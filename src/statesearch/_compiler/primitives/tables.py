"""What dicts and sets share: their parts, and which keys they take. See ``runtime.tables``."""

from __future__ import annotations

import enum
import operator

from statesearch._compiler.ir import (
    NONE,
    Failure,
    Known,
    Record,
    Refusal,
    Seq,
    Type,
    Value,
    class_of,
    describe,
    raising,
)
from statesearch._compiler.primitives import masks
from statesearch._compiler.primitives import patterns as p
from statesearch._compiler.primitives.builder import Builder, known
from statesearch._compiler.primitives.table import expands, runs
from statesearch._compiler.runtime import intrinsics, sets, tables
from statesearch._inspect import equality_key, lookup, own_method


@expands(intrinsics.part, lambda type_: isinstance(type_, Record), p.constant)
def _part(b: Builder, record: Value, index: Value) -> Value:
    assert isinstance(index.type, Known)
    return b.part(record, index.type.value)


def refuse_own_equality(type_: Type) -> None:
    """Refuse keys for which only Python can tell which are the same."""
    for inner in type_.walk():
        cls = class_of(inner)
        if isinstance(cls, type) and not p.fraction(inner) and (name := _own_method_of_key(cls)):
            raise Refusal(
                f"{describe(inner)} as a key, for it has its own {name}",
                "Use a tuple, or a record that compares all its fields.",
            )


def _own_method_of_key(cls: type) -> str | None:
    if own_method(cls, "__eq__"):
        return None if equality_key(cls, by_eq_alone=True) else "__eq__"
    hasher, comparer = lookup(cls, "__hash__"), lookup(cls, "__eq__")
    owner = getattr(comparer, "__objclass__", None)
    if owner is None:
        # Any function of the fields will do as the hash of a record that compares them all.
        return None if hasher is not object.__hash__ else "__hash__"
    is_standard = hasher is None or getattr(hasher, "__objclass__", None) is owner
    return None if is_standard or (owner is object and hasher is enum.Enum.__hash__) else "__hash__"


@expands(intrinsics.indexed, p.span)
def _indexed(b: Builder, keys: Value) -> Value:
    refuse_own_equality(b.item_type(keys.type))
    if isinstance(keys.type, Seq):
        b.need_index(keys.type)
    return keys


def check_hashable(b: Builder, key: Value) -> Value:
    """Fault where Python could not hash the key, and refuse one with its own equality."""
    if not isinstance(key.type, Known):
        refuse_own_equality(key.type)

    def check(key: Value) -> Value:
        cls = class_of(key.type)
        if cls is frozenset:
            return Value(NONE)
        if isinstance(cls, type) and cls.__hash__ is None:
            raise Failure(raising(TypeError, f"hashing {describe(key.type)}"))
        if isinstance(cls, type) and own_method(cls, "__eq__"):
            b.call(intrinsics.digest, key, known(0))
        elif isinstance(key.type, Record) and isinstance(key.type.cls, type):
            for part in b.parts(key):
                check_hashable(b, part)
        elif any(getattr(class_of(t), "__hash__", 0) is None for t in key.type.walk()):
            b.call(intrinsics.digest, key, known(0))
        return Value(NONE)

    return b.split(key, check)


def compared_parts(b: Builder, instance: Value, use: str) -> Value:
    """What an object's own ``__eq__`` compares, as a tuple. ``use`` is "table" or "row"."""
    key = b.read_of(known(class_of(instance.type)), "equality key", use, is_constant=True)
    found = b.call(key, instance)
    if use == "row":
        return found
    *parts, hashed = b.parts(found)
    if hashed.type != NONE:
        raise Refusal(
            f"{describe(instance.type)} as a key, for its __hash__ may differ for equal dicts",
            "Hash frozenset(the_dict.items()), and use a dict in place of a Counter.",
        )
    return b.pack(tuple, parts)


def as_table(b: Builder, mapping: Value) -> Value:
    """A dict, or the contents of an instance of a subclass that the data holds."""
    return mapping if p.a_dict(mapping.type) else b.read_of(mapping, "contents")


@expands(intrinsics.digest_compared, p.anything, p.integer)
def _digest_compared(b: Builder, value: Value, seed: Value) -> Value:
    if p.a_set(value.type):
        return b.call(sets.digest_members, masks.in_any_order(b, value), seed)
    if p.fixed(value.type):
        for part in b.parts(value):
            seed = b.call(intrinsics.digest_compared, part, seed)
        return seed
    if p.a_dict(value.type):
        return seed
    is_listed = p.a_list(value.type) or p.a_tuple(value.type)
    return b.call(tables.digest_compared_items if is_listed else intrinsics.digest, value, seed)


def frozen(b: Builder, items: Value) -> Value:
    """A part of a table that nothing will change, in the form that those in the data have."""
    items = b.call(intrinsics.view, items)
    return b.recast(Seq(list, items.type.inner[0]), items)


@expands(len, p.table, example="len({n: 1, 2: 3}), len({n, 2})")
def _length(b: Builder, table: Value) -> Value:
    return b.call(len, b.part(table, 0))


runs(operator.contains, p.table, None, body=tables.contains, example="n in set(range(-2, 30))")
